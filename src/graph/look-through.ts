import { chainEdges, columnEdgeKey } from "../model/column-paths.ts";
import type { ColumnEdge } from "../model/columns.ts";
import { byText, groupBy } from "../model/grouping.ts";
import type { Asset, Direction, Edge, Hop } from "./assets.ts";
import type { Topology } from "./topology.ts";

export function farEnd(hop: Hop, direction: Direction): Asset {
  return direction === "upstream" ? hop.from : hop.to;
}

function opposite(direction: Direction): Direction {
  return direction === "upstream" ? "downstream" : "upstream";
}

/** A temporary table whose origin is unknown stays in sight, or what it feeds would seem to have no source. */
export function isHidden(topology: Topology, asset: Asset): boolean {
  if (asset.excluded) return true;
  return asset.temporary && asset.names.some(({ ins }) => ins.some(({ entry }) => entry.since <= topology.at));
}

/** The edges that start with these hops, each carried on through hidden assets to the next one in sight. */
export function lookThrough(
  topology: Topology,
  first: readonly Hop[],
  direction: Direction,
  endedSince?: number,
): readonly Edge[] {
  const [any] = first;
  if (!any || !first.some((hop) => isHidden(topology, farEnd(hop, direction)))) return first;
  const start = farEnd(any, opposite(direction));
  const hops = [...first];
  const hidden = new Set<Asset>([start]);
  for (const hop of hops) {
    const next = farEnd(hop, direction);
    if (hidden.has(next) || !isHidden(topology, next)) continue;
    hidden.add(next);
    hops.push(...topology.hops(next, direction, endedSince));
  }
  const arriving = groupBy(hops, (hop) => farEnd(hop, direction));
  const ends = [...arriving.keys()].filter((asset) => !isHidden(topology, asset)).sort((a, b) => byText(a.id, b.id));
  return ends.map((end): Edge => {
    const way = new Set(arriving.get(end));
    for (const hop of way) {
      const before = farEnd(hop, opposite(direction));
      if (before !== start) for (const earlier of arriving.get(before) ?? []) way.add(earlier);
    }
    const [from, to] = direction === "upstream" ? [end, start] : [start, end];
    const all = [...way].sort((a, b) => byText(a.from.id, b.from.id) || byText(a.to.id, b.to.id));
    return { from, to, links: all.flatMap(({ links }) => links), ...(all.length > 1 && { hops: all }) };
  });
}

/** Paths that overlap start with the same part, unless one is a star. */
function rootOf(path: string): string {
  return path.split(".", 1)[0]?.toLowerCase() || "*";
}

/** Makes the search for those of a hop's column edges that may take a column on. What decides rows goes on with any one. */
function takersAmong(edges: readonly ColumnEdge[]): (column: string | null) => readonly ColumnEdge[] {
  let byRoot: Map<string, ColumnEdge[]> | undefined;
  return (column) => {
    if (column === null) return edges.slice(0, 1);
    byRoot ??= groupBy(edges, ({ from }) => rootOf(from));
    return rootOf(column) === "*" || byRoot.has("*") ? edges : (byRoot.get(rootOf(column)) ?? []);
  };
}

/** The column edges of an edge that passes hidden assets. Undefined when those of any hop are unknown. */
export function columnsThrough(
  edge: Edge,
  hops: readonly Hop[],
  columnsOf: (hop: Hop) => readonly ColumnEdge[] | undefined,
): ColumnEdge[] | undefined {
  const columns = new Map(hops.map((hop) => [hop, columnsOf(hop)]));
  if ([...columns.values()].includes(undefined)) return undefined;
  const leaving = groupBy(hops, ({ from }) => from);
  const takers = new Map(hops.map((hop) => [hop, takersAmong(columns.get(hop) ?? [])]));
  const known = new Map(hops.map(({ to }) => [to, new Set<string>()]));
  const reached: { readonly at: Asset; readonly column: ColumnEdge }[] = [];
  const reach = (at: Asset, column: ColumnEdge | undefined): void => {
    const keys = known.get(at);
    if (column && keys && keys.size < keys.add(columnEdgeKey(column)).size) reached.push({ at, column });
  };
  for (const hop of leaving.get(edge.from) ?? []) for (const column of columns.get(hop) ?? []) reach(hop.to, column);
  for (const { at, column } of reached) {
    if (at === edge.to) continue;
    for (const hop of leaving.get(at) ?? []) {
      for (const next of takers.get(hop)?.(column.to) ?? []) reach(hop.to, chainEdges(column, next));
    }
  }
  return reached.flatMap(({ at, column }) => (at === edge.to ? column : []));
}

/** The least cost at which the edge's end is reached, where a way costs as much as its dearest hop. */
export function costOfBestWay(edge: Edge, hops: readonly Hop[], costOf: (hop: Hop) => number): number {
  const costs = hops.map(costOf);
  const passable = (limit: number): boolean => {
    const open = groupBy(
      hops.filter((_, position) => (costs[position] ?? 0) <= limit),
      ({ from }) => from,
    );
    const reached = new Set(open.get(edge.from)?.map(({ to }) => to));
    for (const asset of reached) for (const { to } of open.get(asset) ?? []) reached.add(to);
    return reached.has(edge.to);
  };
  return [...new Set(costs)].sort((a, b) => a - b).find(passable) ?? Math.max(...costs);
}
