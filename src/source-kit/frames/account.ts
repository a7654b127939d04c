import type { AssetName } from "../../model/assets.ts";
import type { AssetClaim, Claim, EdgeClaim, Evidence } from "../../model/claims.ts";
import type { ColumnEdge } from "../../model/columns.ts";
import type { Gap, GapKind } from "../../model/gaps.ts";
import { addTo, distinctBy, groupBy } from "../../model/grouping.ts";
import type { Logic } from "../../model/logic.ts";
import type { Reading } from "../../model/readings.ts";
import { redactSecrets, redactSecretsInSql } from "../../model/secrets.ts";
import type { Finding } from "../source.ts";
import { assetKey, distinctOrigins, type Frame, frameOf, type Origin, stacked } from "./frame.ts";

/** An account that is being written. */
export interface Draft {
  readonly claims: Claim[];
  readonly logic: Logic[];
  readonly gaps: Gap[];
  readonly readings: Reading[];
}

export function newDraft(): Draft {
  return { claims: [], logic: [], gaps: [], readings: [] };
}

export function accountOf(draft: Draft, scope: string, place = scope): Finding {
  return { kind: "account", scope, place, ...draft, gaps: distinctBy(draft.gaps, (gap) => JSON.stringify(gap)) };
}

export function addGap(
  draft: Draft,
  kind: GapKind,
  message: string,
  { file, line }: Pick<Evidence, "file" | "line">,
  about?: AssetName,
): void {
  draft.gaps.push({ kind, message: redactSecrets(message), file, line, about });
}

const LONGEST_EXPRESSION = 400;

function columnEdgeOf({ asset: _asset, column, expression, ...rest }: Origin, to: string | null): ColumnEdge {
  const shown = expression && redactSecretsInSql(expression.trim()).slice(0, LONGEST_EXPRESSION);
  return { from: column, to, ...rest, ...(shown && { expression: shown }) };
}

/** The edges by which a frame's inputs feed an asset. */
export function addFlow(
  draft: Draft,
  frame: Frame,
  edge: Pick<EdgeClaim, "to" | "via" | "evidence"> & Partial<Pick<EdgeClaim, "basis" | "doubt">>,
): void {
  const columns = new Map<string, ColumnEdge[]>();
  for (const { name, origins } of [...frame.fields, { name: null, origins: frame.rows }])
    for (const origin of distinctOrigins(origins)) addTo(columns, assetKey(origin.asset), columnEdgeOf(origin, name));
  for (const { asset, except } of frame.rest)
    addTo(columns, assetKey(asset), { from: "*", to: "*", how: "identity", ...(except.length > 0 && { except }) });
  const blind = new Set(frame.blind.map(assetKey));
  for (const from of frame.inputs) {
    const key = assetKey(from);
    const known = !blind.has(key) && { columns: columns.get(key) ?? [] };
    draft.claims.push({ kind: "edge", from, basis: "declared", ...edge, ...known });
  }
}

export type Described = Omit<AssetClaim, "kind">;

/** An asset that shows a frame. */
export interface Shown {
  readonly asset: AssetName;
  /** Absent where they are not all known. */
  readonly columns?: readonly string[];
}

/** States an asset of a tool, its columns, and the edges into it. */
export function addAsset(draft: Draft, described: Described, frame: Frame, evidence: Evidence): Shown {
  const { asset } = described;
  const partial = frame.rest.length > 0 || frame.blind.length > 0;
  const columns = frame.fields.map(({ origins: _origins, ...column }) => column);
  draft.claims.push({ kind: "asset", ...described });
  if (columns.length > 0) draft.claims.push({ kind: "schema", asset, columns, ...(partial && { partial }) });
  const inputs = frame.inputs.filter((input) => assetKey(input) !== assetKey(asset));
  addFlow(draft, { ...frame, inputs }, { to: asset, evidence });
  return { asset, ...(!partial && { columns: columns.map(({ name }) => name) }) };
}

/** A dashboard shows every column of its charts. */
export function frameOfCharts(charts: readonly Shown[]): Frame {
  return stacked(charts.map(({ asset, columns }) => frameOf(asset, columns)));
}

/** Notes how often an asset has been opened in all. */
export function addViews(draft: Draft, asset: AssetName, value: number | null | undefined, time: number): void {
  if (typeof value === "number") draft.readings.push({ kind: "measure", measure: "reads", asset, time, value });
}

/** Each item's title, with something that tells it apart where several share one. */
export function distinctNames<T>(
  items: readonly T[],
  titleOf: (item: T) => string,
  markOf: (item: T, position: number) => string | number,
): Map<T, string> {
  return new Map(
    [...groupBy(items, (item) => titleOf(item).replace(/\s+/g, " ").trim())].flatMap(([title, same]) =>
      same.map((item, position): [T, string] => [
        item,
        same.length > 1 ? `${title} (${markOf(item, position)})` : title,
      ]),
    ),
  );
}

/** Works each key out once. A definition that leads back to itself gives `circular` there. */
export function once<Key, Value>(work: (key: Key) => Value, circular: Value): (key: Key) => Value {
  const known = new Map<Key, { value: Value }>();
  return (key) => {
    const found = known.get(key);
    if (found) return found.value;
    const entry = { value: circular };
    known.set(key, entry);
    entry.value = work(key);
    return entry.value;
  };
}
