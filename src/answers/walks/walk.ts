import type { Asset, Direction, Edge, Graph } from "../../graph/graph.ts";
import { farEnd } from "../../graph/look-through.ts";
import { fedBy, feeding } from "../../model/column-paths.ts";
import type { ColumnEdge } from "../../model/columns.ts";
import { oncePer } from "../../model/once.ts";
import type { Target } from "../find.ts";
import { NumberSet } from "./number-set.ts";

/** Where a walk stands: an asset, one of its columns, or (null) the choice of its rows. */
export interface Place {
  readonly asset: Asset;
  readonly column?: string | null;
}

/** One edge crossed from a place. */
export interface Move {
  readonly to: Place;
  readonly edge: Edge;
  readonly column?: ColumnEdge;
  /** A column was being followed, and the edge's columns are not known. */
  readonly unknown?: true;
}

export interface MoveOptions {
  readonly direction: Direction;
  /** Follow columns that decide rows (join keys, filters). */
  readonly rows: boolean;
  /** Also cross edges that have ended since this time. */
  readonly endedSince?: number;
}

export function placeKey({ asset, column }: Place): string {
  return column === undefined ? asset.id : `${asset.id}\t${column?.toLowerCase() ?? ""}`;
}

/** The columns of edges through hidden assets are dear to work out, and a tag is followed in many walks. */
const passedIn = oncePer((graph: Graph) => oncePer((edge: Edge) => graph.columnEdgesOf(edge)));

/** Gives the moves from a column over one edge. */
export function crosser(graph: Graph, { direction, rows }: MoveOptions): (column: string, edge: Edge) => Move[] {
  const passed = passedIn(graph);
  const columnsOf = (edge: Edge, column: string): readonly ColumnEdge[] | undefined => {
    return edge.hops ? passed(edge) : graph.columnEdgesOf(edge, graph.index.columns.near(column, direction));
  };
  return (column, edge) => {
    const [far, columns, moves] = [farEnd(edge, direction), columnsOf(edge, column), [] as Move[]];
    if (!columns) return [{ edge, to: { asset: far, column: undefined }, unknown: true }];
    for (const one of columns) {
      if (one.to === null && !rows) continue;
      const next = direction === "downstream" ? fedBy(column, one) : one.to === null ? one.from : feeding(column, one);
      if (next !== undefined) moves.push({ edge, column: one, to: { asset: far, column: next } });
    }
    return moves;
  };
}

/** Gives the moves from a place. */
export function mover(graph: Graph, start: Target, options: MoveOptions): (place: Place) => Move[] {
  const [{ direction, endedSince }, cross] = [options, crosser(graph, options)];
  // Edges through hidden assets are dear to work out too.
  const passing = new Map<Asset, readonly Edge[]>();
  const edgesOf = (asset: Asset): readonly Edge[] => {
    const known = passing.size > 0 ? passing.get(asset) : undefined;
    const edges = known ?? graph.edges(asset, direction, endedSince);
    if (!known && edges.some(({ hops }) => hops)) passing.set(asset, edges);
    return edges;
  };
  return ({ asset, column }) => {
    if (typeof column === "string") return edgesOf(asset).flatMap((edge) => cross(column, edge));
    const edges = graph.edges(asset, direction, endedSince);
    // A job adds no depth between assets, but a question about the job itself starts at what it reads or writes.
    const all = asset === start.asset ? [...edges, ...graph.edgesVia(asset)] : edges;
    return all.map((edge) => ({ edge, to: { asset: farEnd(edge, direction), column } }));
  };
}

/** A place that a walk reached, and the way there. */
export interface Step<Label> {
  readonly place: Place;
  readonly depth: number;
  readonly label: Label;
  readonly move?: Move;
  readonly before?: Step<Label>;
}

export interface Walk<Label> {
  readonly start: Place;
  readonly label: Label;
  moves(place: Place, label: Label): readonly Move[];
  /** What the walk knows after the move. Undefined stops it there. */
  advance(step: Step<Label>, move: Move): Label | undefined;
}

class Visits {
  readonly #assets = new NumberSet();
  /** By column, in lower case. Far fewer names than assets are met. */
  readonly #columns = new Map<string | null, Set<Asset>>();

  /** Whether the place is new. */
  add({ asset, column }: Place): boolean {
    if (column === undefined) return this.#assets.add(asset.serial);
    const assets = this.#having(column?.toLowerCase() || null);
    return assets.size < assets.add(asset).size;
  }

  #having(column: string | null): Set<Asset> {
    const known = this.#columns.get(column);
    if (known) return known;
    const assets = new Set<Asset>();
    this.#columns.set(column, assets);
    return assets;
  }
}

/** Every place within reach, nearest first. A place is reached once for each label, so cycles end. */
export function walk<Label extends string | number>({ start, label, moves, advance }: Walk<Label>): Step<Label>[] {
  const steps: Step<Label>[] = [{ place: start, depth: 0, label, move: undefined, before: undefined }];
  const visits = new Map<Label, Visits>();
  const isNew = (place: Place, mark: Label): boolean => {
    let own = visits.get(mark);
    if (!own) {
      own = new Visits();
      visits.set(mark, own);
    }
    return own.add(place);
  };
  isNew(start, label);
  for (const step of steps) {
    for (const move of moves(step.place, step.label)) {
      const next = advance(step, move);
      if (next !== undefined && isNew(move.to, next))
        steps.push({ place: move.to, depth: step.depth + 1, label: next, move, before: step });
    }
  }
  return steps;
}

/** The steps from the start to this one. */
export function pathTo<Label>(step: Step<Label>): Step<Label>[] {
  const path: Step<Label>[] = [];
  for (let one: Step<Label> | undefined = step; one; one = one.before) path.push(one);
  return path.reverse();
}

/** The assets that can be reached from one, itself first, each with the way there. */
export function reachable(graph: Graph, asset: Asset, direction: Direction): Step<0>[] {
  return walk<0>({
    start: { asset },
    label: 0,
    moves: mover(graph, { asset }, { direction, rows: true }),
    advance: () => 0,
  });
}

/** The asset itself, then all that can be reached from it, nearest first. */
export function assetsFrom(graph: Graph, asset: Asset, direction: Direction): Asset[] {
  return graph.reach(asset, direction);
}
