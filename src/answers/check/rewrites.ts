import type { Asset, Graph } from "../../graph/graph.ts";
import { knownColumns } from "../../graph/known-columns.ts";
import { isStar, sameColumn } from "../../model/column-paths.ts";
import { sortedSet } from "../../model/grouping.ts";
import { type CompareLogic, type LogicChange, retyping } from "../../model/logic-change.ts";
import { typesInText } from "../../sql/difference/difference.ts";
import { plainSql } from "../changes.ts";
import { wholeClaim } from "../evidence.ts";
import { mover, walk } from "../walks/walk.ts";
import { areSpeltOut, feedsOf, ROWS, stepsDiffer, stepsInto } from "./feeds.ts";
import { counterpart, declaredInputs, type Edit, type Pair, type Sides, statementsOf } from "./sides.ts";

/** The old name of each renamed column, by its new one, in lower case. */
export type Renames = Map<string, string>;

/** A column's stated or evident type, or that of the column which it copies. */
function typeOf(graph: Graph, asset: Asset, column: string): string | undefined {
  const start = { asset, column };
  const moves = mover(graph, start, { direction: "upstream", rows: false });
  const copied = walk<0>({
    start,
    label: 0,
    moves,
    advance: (_, move) => (move.column?.how === "identity" ? 0 : undefined),
  });
  for (const { place } of copied) {
    const name = place.column ?? "";
    const type =
      graph.schemaOf(place.asset).columns.find((one) => sameColumn(one.name, name))?.type ??
      statementsOf(graph, place.asset)
        .map(({ text }) => typesInText(text).get(name.toLowerCase()))
        .find(Boolean);
    if (type) return type;
  }
  return undefined;
}

function isNamed(text: string, column: string): boolean {
  return plainSql(text)
    .toLowerCase()
    .split(/[^\p{L}\p{N}_]+/u)
    .includes(column);
}

/** The new text under the old names, so that following a rename is no change. */
function underOldNames(before: string, after: string, renames: Renames): string {
  const old = new Set(before.toLowerCase().match(/\w+/g));
  return after.replace(/'(?:[^']|'')*'|\w+/g, (word) =>
    old.has(word.toLowerCase()) ? word : (renames.get(word.toLowerCase()) ?? word),
  );
}

/** The columns that a frame's write has lost. One is gone for sure where nothing else could give it to the table. */
function noLongerWritten({ base, head }: Sides, pair: Required<Pair>, isFed: (column: string) => boolean): Edit[] {
  if (stepsInto(head, pair.after).length === 0) return [];
  const written = stepsInto(base, pair.before)
    .map(wholeClaim)
    .flatMap(({ columns = [], constants = [] }) => [...columns.flatMap(({ to }) => to ?? []), ...constants]);
  const lost = sortedSet(written.filter((column) => !isStar(column) && !isFed(column)));
  if (lost.length === 0) return [];
  const [listed, isSpeltOut] = [head.schemaOf(pair.after).columns, areSpeltOut(declaredInputs(head, pair.after))];
  return lost.map((column) => {
    const isSure = isSpeltOut && !listed.some(({ name }) => sameColumn(name, column));
    return isSure
      ? { ...pair, kind: "drop", column, summary: `column ${column} is no longer written` }
      : { ...pair, kind: "unknown", column, summary: `its code is no longer seen to fill column ${column}` };
  });
}

/** The columns, or the rows, that an asset's new logic works out differently. */
export function rewrites(sides: Sides, pair: Required<Pair>, renames: Renames, compare: CompareLogic): Edit[] {
  const { base, head } = sides;
  const [old, fresh] = [
    statementsOf(base, pair.before).map(({ text }) => text),
    statementsOf(head, pair.after).map(({ text }) => text),
  ];
  const logic = { before: old.join(";\n"), after: fresh.join(";\n") };
  const inputsOf = (graph: Graph, asset: Asset): string =>
    sortedSet(
      declaredInputs(graph, asset).map(
        ({ from }) => (counterpart(base, graph.topology.assetOf(from)) ?? graph.topology.assetOf(from)).id,
      ),
    ).join();
  const isWhole = declaredInputs(head, pair.after).every(({ claim }) => !claim.through);
  const hasSameInputs = inputsOf(base, pair.before) === inputsOf(head, pair.after);
  if (logic.before === logic.after && isWhole && hasSameInputs && !stepsDiffer(sides, pair)) return [];

  const formerly = (name: string): string => renames.get(name.toLowerCase()) ?? name.toLowerCase();
  const [fed, feeds] = [
    feedsOf(base, base, declaredInputs(base, pair.before), formerly),
    feedsOf(head, base, declaredInputs(head, pair.after), formerly),
  ];
  const differences = old.flatMap(
    (text, position): LogicChange | [] => compare(text, underOldNames(text, fresh[position] ?? "", renames)) ?? [],
  );
  const rows = old.length !== fresh.length || differences.some((one) => one.rows) || fed.get(ROWS) !== feeds.get(ROWS);
  const hasSql = old.length + fresh.length > 0;
  const shown = hasSql ? logic : undefined;
  const ofInputs = feeds.size > 0 ? "its inputs changed" : "the code that filled it is gone";
  const summary = hasSql || hasSameInputs ? "its logic changed, and may give other rows" : ofInputs;
  const edits: Edit[] = [
    ...(rows ? [{ ...pair, kind: "logic", summary, logic: shown } as const] : []),
    ...noLongerWritten(sides, pair, (column) => feeds.has(formerly(column))),
  ];

  const earlier = new Map(knownColumns(base, pair.before).map((one) => [formerly(one.name), one]));
  const recomputed = new Set(differences.flatMap(({ columns }) => columns).map(formerly));
  for (const { name: column } of knownColumns(head, pair.after)) {
    const key = formerly(column);
    if (!earlier.has(key)) continue;
    const cast = differences.findLast(({ casts }) => casts.has(key))?.casts.get(key);
    const type = cast?.before ?? (cast?.after && typeOf(base, pair.before, earlier.get(key)?.name ?? column));
    const refed = fed.get(key) !== feeds.get(key) && ![fed.get(key), feeds.get(key)].includes(undefined);
    // A schema beside the query, or a star that cannot be expanded, may hide that the query has stopped giving it.
    const isUnfed =
      fed.has(key) &&
      !feeds.has(key) &&
      !recomputed.has(key) &&
      isNamed(logic.before, key) &&
      !isNamed(logic.after, key);
    if (isUnfed)
      edits.push({ ...pair, kind: "unknown", column, summary: `its query no longer names column ${column}`, logic });
    else if (cast?.after && type && retyping(type, cast.after) === "other")
      edits.push({
        ...pair,
        kind: "retype",
        column,
        summary: `column ${column} changed from ${type} to ${cast.after}`,
        logic,
      });
    else if (!rows && (recomputed.has(key) || refed))
      edits.push({
        ...pair,
        kind: "logic",
        column,
        summary: `column ${column} is worked out differently`,
        logic: shown,
      });
  }
  return edits;
}
