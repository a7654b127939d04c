import { LRUCache } from "lru-cache";
import type { Scope } from "../ledger/entries.ts";
import { readScopes } from "../ledger/queries/claims.ts";
import type { Writes } from "../ledger/queries/commit.ts";
import { readStoredRuns, type StoredRun } from "../ledger/queries/runs.ts";
import type { Session, WriteSession } from "../ledger/queries/session.ts";

/** With `max`, a cache takes all its room at once, and one is made for every scan. */
const LATEST = { maxSize: 20_000, sizeCalculation: (): number => 1 };

async function throughCache<T extends { readonly id: string }>(
  cache: LRUCache<string, T>,
  ids: readonly string[],
  read: (ids: readonly string[]) => Promise<T[]>,
): Promise<Map<string, T>> {
  const found = new Map<string, T>();
  const missing: string[] = [];
  for (const id of ids) {
    const known = cache.get(id);
    if (known) found.set(id, known);
    else missing.push(id);
  }
  for (const row of await read(missing)) found.set(row.id, row);
  return found;
}

/** The rows that this process wrote last. They are the store's for as long as no one else has written. */
export class Written {
  #revision = Number.NaN;
  readonly #scopes = new LRUCache<string, Scope>(LATEST);
  readonly #runs = new LRUCache<string, StoredRun>(LATEST);
  readonly #contents = new Set<string>();

  /** Whether the transaction is the very next after the one that was noted. */
  precedes({ revision }: WriteSession): boolean {
    return revision === this.#revision + 1;
  }

  scopes(session: Session, ids: readonly string[]): Promise<Map<string, Scope>> {
    return throughCache(this.#scopes, ids, (missing) => readScopes(session, missing));
  }

  runs(session: Session, ids: readonly string[]): Promise<Map<string, StoredRun>> {
    return throughCache(this.#runs, ids, (missing) => readStoredRuns(session, missing));
  }

  /** The writes, less the contents that are stored already. */
  withoutStored(writes: Writes): Writes {
    if (this.#contents.size === 0) return writes;
    return { ...writes, contents: new Map([...writes.contents].filter(([hash]) => !this.#contents.has(hash))) };
  }

  /** Notes a transaction that has committed. A run that has ended is rarely heard of again. */
  note(revision: number, { scopes, entries, contents }: Writes, runs: readonly StoredRun[]): void {
    this.#revision = revision;
    for (const scope of scopes)
      this.#scopes.set(scope.id, entries.has(scope.id) ? { ...scope, entriesRevision: revision } : scope);
    for (const stored of runs) {
      if (stored.run.state === "running") this.#runs.set(stored.id, stored);
      else this.#runs.delete(stored.id);
    }
    if (this.#contents.size > 200_000) this.#contents.clear();
    for (const hash of contents.keys()) this.#contents.add(hash);
  }
}
