import { sql } from "kysely";
import type { TABLE_NAMES, Tables } from "../store/tables.ts";
import type { Session } from "./session.ts";

export type TableName = (typeof TABLE_NAMES)[number];

const PRIMARY_KEYS: { readonly [T in TableName]: readonly (keyof Tables[T] & string)[] } = {
  contents: ["hash"],
  sightings: ["scope", "time", "hash", "run"],
  scopes: ["id"],
  parts: ["hash"],
  entries: ["scope", "key", "since"],
  mentions: ["leaf", "shapes", "part"],
  lookups: ["leaf", "scope"],
  events: ["time", "hash"],
  runs: ["id"],
  readings: ["leaf", "time", "hash"],
  records: ["kind", "id"],
};

const ROWS_AT_ONCE = 1000;

/** All rows of a table in the order of its key, a page at a time. */
export async function* pagesOf<T extends TableName>({ db }: Session, table: T): AsyncIterable<Tables[T][]> {
  const names: readonly (keyof Tables[T] & string)[] = PRIMARY_KEYS[table];
  const key = sql.raw(names.join(", "));
  let after = sql``;
  for (;;) {
    const { rows } = await sql<
      Tables[T]
    >`select * from ${sql.table(table)} ${after} order by ${key} limit ${ROWS_AT_ONCE}`.execute(db);
    const last = rows.at(-1);
    if (!last) return;
    after = sql`where (${key}) > (${sql.join(names.map((name) => last[name]))})`;
    yield rows;
  }
}

export async function deleteRow<T extends TableName>({ db }: Session, table: T, row: Tables[T]): Promise<void> {
  const names: readonly (keyof Tables[T] & string)[] = PRIMARY_KEYS[table];
  await sql`delete from ${sql.table(table)} where (${sql.raw(names.join(", "))}) = (${sql.join(names.map((name) => row[name]))})`.execute(
    db,
  );
}
