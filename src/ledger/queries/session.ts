import type { Database, StoreDialect } from "../store/dialect.ts";

/** An open transaction. */
export interface Session {
  readonly db: Database;
  readonly store: StoreDialect;
}

/** A write transaction, which holds the store's one write lock. */
export interface WriteSession extends Session {
  readonly revision: number;
  readonly epoch: number;
}

export const KEEP_EXISTING = "on conflict do nothing";

export function overwriting(key: string, columns: readonly string[]): string {
  return `on conflict (${key}) do update set ${columns.map((name) => `${name} = excluded.${name}`).join(", ")}`;
}
