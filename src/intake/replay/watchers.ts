import { readLookups } from "../../ledger/queries/claims.ts";
import type { Session } from "../../ledger/queries/session.ts";
import type { Tables } from "../../ledger/store/tables.ts";
import { byText } from "../../model/grouping.ts";
import { FOREVER } from "../../model/time.ts";
import { anyTailOf, leafIn, type Watched } from "../logic/watching.ts";

/** For each key, the earliest time that it was given. */
export class Earliest extends Map<string, number> {
  lower(key: string, time: number): void {
    this.set(key, Math.min(this.get(key) ?? FOREVER, time));
  }
}

/** What the logic of one batch has looked up. */
export class Watchers {
  /** By leaf: a scope, what it watches, the next scope, and so on. */
  readonly #byLeaf = new Map<string, string[]>();
  readonly #scopes = new Set<string>();

  add(scope: string, watched: ReadonlyMap<string, Watched>): void {
    const isAgain = this.#scopes.size === this.#scopes.add(scope).size;
    for (const own of watched.values()) {
      const leaf = leafIn(own);
      const known = this.#byLeaf.get(leaf);
      if (!known) this.#byLeaf.set(leaf, [scope, own]);
      else if (!isAgain || !known.some((one, at) => one === scope && known[at + 1] === own)) known.push(scope, own);
    }
  }

  of(touched: Watched): string[] {
    const leaf = leafIn(touched);
    const [all = [], isAny] = [this.#byLeaf.get(leaf), touched === anyTailOf(leaf)];
    return all.filter((_, at) => at % 2 === 0 && (isAny || all[at + 1] === touched));
  }

  *rows(): Iterable<Tables["lookups"]> {
    for (const leaf of [...this.#byLeaf.keys()].sort()) {
      const all = this.#byLeaf.get(leaf) ?? [];
      for (let at = 0; at < all.length; at += 2) yield { leaf: all[at + 1] ?? leaf, scope: all[at] ?? "" };
    }
  }
}

/** The scopes in the store that watch any of this, each with the time from which it has changed. */
export async function storedWatchers(session: Session, touched: Earliest): Promise<Earliest> {
  const [keys, scopes] = [[...touched.keys()], new Earliest()];
  const starts = keys.filter((key) => key === anyTailOf(leafIn(key)));
  // Scopes are replayed in this order, which is the same on each store.
  const rows = (await readLookups(session, keys, starts)).sort(
    (a, b) => byText(a.leaf, b.leaf) || byText(a.scope, b.scope),
  );
  for (const { leaf, scope } of rows)
    scopes.lower(scope, Math.min(touched.get(leaf) ?? FOREVER, touched.get(anyTailOf(leafIn(leaf))) ?? FOREVER));
  return scopes;
}
