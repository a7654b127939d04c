import dagre from "@dagrejs/dagre";
import type { OutputOf } from "../api.ts";

export type Drawing = Pick<OutputOf<"drawing">, "nodes" | "edges" | "folds" | "columnEdges">;
export type DrawnAsset = Drawing["nodes"][number];
export type Fold = Drawing["folds"][number];

export const WIDTH = 232;
export const HEAD = 52;
const FOOT = 26;
export const ROW = 22;

export interface Point {
  readonly x: number;
  readonly y: number;
}

interface Box extends Point {
  readonly height: number;
}

export interface Layout {
  readonly boxes: ReadonlyMap<string, Box>;
  /** Where an edge enters each stack of boxes that it passes, in the room left for it there. */
  lanesOf(from: string, to: string): Point[];
}

export function hasFoot({ owners, run, updated }: DrawnAsset): boolean {
  return owners.length > 0 || run !== undefined || updated !== undefined;
}

function heightOf(asset: DrawnAsset): number {
  return HEAD + asset.columns.length * ROW + (hasFoot(asset) ? FOOT : 0);
}

export function endsOf({ id, of, direction }: Fold): { from: string; to: string } {
  return direction === "upstream" ? { from: id, to: of } : { from: of, to: id };
}

/** Past this many boxes, the layout does not search for the order with the fewest crossings. */
const LARGE = 120;
const GAP = 22;

/** Each stack of boxes in its order, with no room left for the edges that pass it: a large graph would drift apart. */
function packed(boxes: ReadonlyMap<string, Box>): Map<string, Box> {
  const heights = new Map<number, number>();
  const stacked = [...boxes]
    .sort(([, a], [, b]) => a.y - b.y)
    .map(([id, box]) => {
      const y = heights.get(box.x) ?? 0;
      heights.set(box.x, y + box.height + GAP);
      return { id, box: { ...box, y } };
    });
  const tallest = Math.max(...heights.values());
  return new Map(stacked.map(({ id, box }) => [id, { ...box, y: box.y + (tallest - (heights.get(box.x) ?? 0)) / 2 }]));
}

/** Where each asset and fold stands, left to right. */
export function layOut({ nodes, edges, folds, columnEdges }: Drawing): Layout {
  const graph = new dagre.graphlib.Graph();
  const large = nodes.length > LARGE;
  graph
    .setGraph({
      rankdir: "LR",
      nodesep: GAP,
      ranksep: columnEdges.length > 2 * nodes.length ? 200 : 72,
      edgesep: 8,
      ranker: large ? "tight-tree" : "network-simplex",
    })
    .setDefaultEdgeLabel(() => ({}));
  // The layout keeps nodes in plain objects, so it is given numbers and not names from outside.
  const heights = new Map([
    ...nodes.map((asset) => [asset.id, heightOf(asset)] as const),
    ...folds.map(({ id }) => [id, HEAD] as const),
  ]);
  const numbers = new Map([...heights.keys()].map((id, number) => [id, `n${number}`]));
  for (const [id, height] of heights) graph.setNode(numbers.get(id) ?? "", { width: WIDTH, height });
  for (const { from, to } of [...edges, ...folds.map(endsOf)])
    if (from !== to) graph.setEdge(numbers.get(from) ?? "", numbers.get(to) ?? "");
  dagre.layout(graph, { disableOptimalOrderHeuristic: large });
  const boxes = new Map(
    [...heights].map(([id, height]): [string, Box] => {
      const { x, y } = graph.node(numbers.get(id) ?? "");
      return [id, { x: x - WIDTH / 2, y: y - height / 2, height }];
    }),
  );
  if (large) return { boxes: packed(boxes), lanesOf: () => [] };
  const stacks = new Set([...boxes.values()].map(({ x }) => x));
  const lanesOf = (from: string, to: string): Point[] => {
    const [start = 0, end = 0] = [from, to].map((id) => boxes.get(id)?.x);
    const points: Point[] = graph.edge(numbers.get(from) ?? "", numbers.get(to) ?? "")?.points ?? [];
    return points.map(({ x, y }) => ({ x: x - WIDTH / 2, y })).filter(({ x }) => stacks.has(x) && start < x && x < end);
  };
  return { boxes, lanesOf };
}

/** An edge's SVG path. It keeps to its lanes: one that ran behind a box would seem to feed it. */
export function pathOf(start: Point, lanes: readonly Point[], end: Point): string {
  const curve = (a: Point, b: Point): string => {
    const bend = Math.max(32, (b.x - a.x) / 2);
    return `C${a.x + bend} ${a.y} ${b.x - bend} ${b.y} ${b.x} ${b.y}`;
  };
  const exits = [start, ...lanes.map(({ x, y }) => ({ x: x + WIDTH, y }))];
  const stretches = [...lanes, end].map((entry, turn) => curve(exits[turn] ?? start, entry));
  return `M${start.x} ${start.y}${stretches.join(`h${WIDTH}`)}`;
}
