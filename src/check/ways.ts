import type { Graph } from "../graph/graph.ts";
import { holdsAt } from "../ledger/entries.ts";
import { addTo } from "../model/grouping.ts";
import { leafOf } from "../model/names.ts";
import { withoutShard } from "../model/partitions.ts";

type Direction = "upstream" | "downstream";

function plain(name: string): string {
  return withoutShard(name.replace(/["`[\]]/g, "")).toLowerCase();
}

function mayBeSame(a: string, b: string): boolean {
  const [short, full] = a.length < b.length ? [a, b] : [b, a];
  return full.endsWith(short) && /^$|[./:]$/.test(full.slice(0, -short.length));
}

/**
 * The ways that data may take between names, which are more than it does take: a name stands for each that it is the
 * end of, and the other way round. The edges and aliases of `store` are ways too.
 */
export class Ways {
  readonly #store: Graph | undefined;
  /** By the leaf of the name that they leave. */
  readonly #steps: Record<Direction, Map<string, [from: string, to: string][]>> = {
    upstream: new Map(),
    downstream: new Map(),
  };

  constructor(store?: Graph) {
    this.#store = store;
  }

  add(from: string, to: string): void {
    const [start, end] = [plain(from), plain(to)];
    addTo(this.#steps.downstream, leafOf(start), [start, end]);
    addTo(this.#steps.upstream, leafOf(end), [end, start]);
  }

  /** Makes the test of whether a name may be downstream of one of these, or upstream of such a one. */
  around(starts: readonly string[]): (name: string) => boolean {
    const byLeaf = new Map<string, string[]>();
    for (const name of this.#reached(this.#reached(starts.map(plain), "downstream"), "upstream"))
      addTo(byLeaf, leafOf(name), name);
    return (spelt) => {
      const name = plain(spelt);
      return byLeaf.get(leafOf(name))?.some((other) => mayBeSame(name, other)) ?? false;
    };
  }

  #reached(starts: Iterable<string>, direction: Direction): Set<string> {
    const reached = new Set(starts);
    for (const name of reached) {
      for (const [from, to] of this.#steps[direction].get(leafOf(name)) ?? [])
        if (mayBeSame(name, from)) reached.add(to);
      for (const other of this.#stored(name, direction)) reached.add(plain(other));
    }
    return reached;
  }

  *#stored(name: string, direction: Direction): Iterable<string> {
    const store = this.#store;
    if (!store) return;
    for (const node of store.index.withLeaf(leafOf(name))) {
      if (!mayBeSame(name, plain(node.identity.name))) continue;
      for (const { other } of node.aliases) yield other.identity.name;
      for (const { from, to, entry } of direction === "downstream" ? node.outs : node.ins)
        if (holdsAt(entry, store.at)) yield (direction === "downstream" ? to : from).identity.name;
    }
  }
}
