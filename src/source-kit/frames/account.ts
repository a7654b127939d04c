import type { AssetName } from "../../model/assets.ts";
import type { AssetClaim, Claim, EdgeClaim, Evidence } from "../../model/claims.ts";
import type { ColumnEdge } from "../../model/columns.ts";
import { type Gap, type GapCode, gap, type ParamsOf } from "../../model/gaps.ts";
import { addTo, distinctBy } from "../../model/grouping.ts";
import type { Logic } from "../../model/logic.ts";
import type { Reading } from "../../model/readings.ts";
import { redactSecretsInSql } from "../../model/secrets.ts";
import type { Finding } from "../source.ts";
import { assetKey, distinctOrigins, type Frame, frameOf, type Origin, stacked } from "./frame.ts";

/** An account that is being written. */
export interface OpenAccount {
  readonly claims: Claim[];
  readonly logic: Logic[];
  readonly gaps: Gap[];
  readonly readings: Reading[];
}

export function openAccount(): OpenAccount {
  return { claims: [], logic: [], gaps: [], readings: [] };
}

export function closeAccount(account: OpenAccount, scope: string, place = scope): Finding & { kind: "account" } {
  return { kind: "account", scope, place, ...account, gaps: distinctBy(account.gaps, (gap) => JSON.stringify(gap)) };
}

export function addGap<Code extends GapCode>(
  account: OpenAccount,
  code: Code,
  params: ParamsOf<Code>,
  { file, line }: Pick<Evidence, "file" | "line">,
  about?: AssetName,
): void {
  account.gaps.push(gap(code, params, { file, line, about }));
}

const LONGEST_EXPRESSION = 400;

function columnEdgeOf({ asset: _asset, column, expression, ...rest }: Origin, to: string | null): ColumnEdge {
  const shown = expression && redactSecretsInSql(expression.trim()).slice(0, LONGEST_EXPRESSION);
  return { from: column, to, ...rest, ...(shown && { expression: shown }) };
}

/** The edges by which a frame's inputs feed an asset. */
export function addFlow(
  account: OpenAccount,
  frame: Frame,
  edge: Pick<EdgeClaim, "to" | "via" | "evidence"> & Partial<Pick<EdgeClaim, "basis" | "doubt">>,
): void {
  const columns = new Map<string, ColumnEdge[]>();
  for (const { name, origins } of [...frame.fields, { name: null, origins: frame.rows }])
    for (const origin of distinctOrigins(origins)) addTo(columns, assetKey(origin.asset), columnEdgeOf(origin, name));
  for (const { asset, except } of frame.rest)
    addTo(columns, assetKey(asset), { from: "*", to: "*", how: "identity", ...(except.length > 0 && { except }) });
  const blind = new Set(frame.blind.map(assetKey));
  const constants = frame.fields.flatMap(({ name, origins }) => (origins.length === 0 && edge.via ? name : []));
  for (const from of frame.inputs) {
    const key = assetKey(from);
    const known = !blind.has(key) && { columns: columns.get(key) ?? [], ...(constants.length > 0 && { constants }) };
    // Rows that start at the job do not also pass through it.
    const own = edge.via && assetKey(edge.via) === key && { via: undefined };
    account.claims.push({ kind: "edge", from, basis: "declared", ...edge, ...known, ...own });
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
export function addAsset(account: OpenAccount, described: Described, frame: Frame, evidence: Evidence): Shown {
  const { asset } = described;
  const partial = frame.rest.length > 0 || frame.blind.length > 0;
  const columns = frame.fields.map(({ origins: _origins, ...column }) => column);
  account.claims.push({ kind: "asset", ...described });
  if (columns.length > 0) account.claims.push({ kind: "schema", asset, columns, ...(partial && { partial }) });
  const inputs = frame.inputs.filter((input) => assetKey(input) !== assetKey(asset));
  addFlow(account, { ...frame, inputs }, { to: asset, evidence });
  return { asset, ...(!partial && { columns: columns.map(({ name }) => name) }) };
}

/** A dashboard shows every column of its charts. */
export function frameOfCharts(charts: readonly Shown[]): Frame {
  return stacked(charts.map(({ asset, columns }) => frameOf(asset, columns)));
}

/** Notes how often an asset has been opened in all. */
export function addViews(account: OpenAccount, asset: AssetName, value: number | null | undefined, time: number): void {
  if (typeof value === "number") account.readings.push({ kind: "measure", measure: "reads", asset, time, value });
}
