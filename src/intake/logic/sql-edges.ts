import type { AssetName } from "../../model/assets.ts";
import type { EdgeClaim } from "../../model/claims.ts";
import { isStar, sameColumn } from "../../model/column-paths.ts";
import type { ColumnEdge } from "../../model/columns.ts";
import { distinctBy, groupBy, sortedSet } from "../../model/grouping.ts";
import { onceInARow } from "../../model/in-a-row.ts";
import type { SqlLogic } from "../../model/logic.ts";
import { nameKey } from "../../model/names.ts";
import { mayHoldSecrets, redactSecretsInSql } from "../../model/secrets.ts";
import { withoutRows } from "../../sql/gaps.ts";
import type { Flow, SqlColumnEdge, TableName } from "../../sql/index.ts";

export const RECOVERED = "picked out of a statement that did not parse";

function withoutTable(edge: SqlColumnEdge, redact: (text: string) => string): ColumnEdge {
  const { from, to, how, masking, unconfirmed, except, line, expression } = edge;
  return { from, to, how, masking, unconfirmed, except, line, expression: expression && redact(expression) };
}

/** A statement with many inputs is quoted once for each. Past this length only the first edge carries it. */
const QUOTED_EVERYWHERE = 4000;

function edgesOf(flow: Flow, logic: SqlLogic, assetOf: (table: TableName) => AssetName, isClean: boolean): EdgeClaim[] {
  const routine = flow.routine && { ...assetOf(flow.routine), job: true as const };
  const to = flow.target ? assetOf(flow.target) : (routine ?? logic.reader ?? logic.via);
  if (!to) return [];
  const via = flow.target && (routine ?? logic.via);
  const keys = new Map<TableName, string>();
  const keyOf = (table: TableName): string => {
    const key = keys.get(table) ?? nameKey(assetOf(table));
    keys.set(table, key);
    return key;
  };
  const columns = groupBy(flow.columns, ({ table }) => keyOf(table));
  const mentions = flow.named && groupBy(flow.named, ({ table }) => keyOf(table));
  const statement = logic.text.slice(flow.start, flow.end);
  const text = isClean ? statement : redactSecretsInSql(statement);
  // The edges into one column follow each other, and share its expression.
  const redact = isClean ? (given: string): string => given : onceInARow<string, string>(redactSecretsInSql);
  const line = (logic.evidence.line ?? 1) + flow.line - 1;
  const own = (flow.target && columns.get(keyOf(flow.target))) ?? [];
  const job = flow.target && flow.filled && logic.basis !== "observed" ? (via ?? logic.reader) : undefined;
  const touches =
    job &&
    sortedSet(
      [...(flow.filled ?? []), ...own.map(({ from }) => from)].filter(
        (name) => !isStar(name) && !name.startsWith("_col_"),
      ),
    );
  const evidence = { ...logic.evidence, line, textLine: flow.line };
  // A column that is worked out from another of its row, by a formula, a trigger or an UPDATE.
  const inner = flow.inputs.some((input) => input === flow.target)
    ? []
    : own.filter(({ from, to }) => to !== null && !sameColumn(from, to));
  const more: EdgeClaim[] = [];
  if (inner.length > 0)
    more.push({
      kind: "edge",
      from: to,
      to,
      ...(via && { via }),
      basis: logic.basis,
      columns: inner.map((edge) => withoutTable(edge, redact)),
      evidence: { ...evidence, text },
    });
  if (job && flow.inputs.length === 0)
    more.push({
      kind: "edge",
      from: job,
      to,
      basis: logic.basis,
      columns: [],
      touches,
      evidence: { ...evidence, text: withoutRows(text).slice(0, QUOTED_EVERYWHERE) },
    });
  const edges = [...groupBy(flow.inputs, keyOf)].flatMap(([key, [input]], position): EdgeClaim[] => {
    if (!input) return [];
    const quoted = position === 0 || text.length < QUOTED_EVERYWHERE;
    const named = mentions && sortedSet(mentions.get(key)?.map(({ column }) => column) ?? []);
    const read = columns.get(key) ?? [];
    const used = named && new Set(read.map(({ from }) => from).filter((from) => !isStar(from)));
    const namesOthers = used && (used.size !== named.length || !named.every((name) => used.has(name)));
    return [
      {
        kind: "edge",
        from: assetOf(input),
        to,
        ...(via && { via }),
        basis: logic.basis,
        ...(flow.recovered ? { doubt: RECOVERED } : { columns: read.map((edge) => withoutTable(edge, redact)) }),
        ...(namesOthers && { named }),
        ...(via && touches && position === 0 && { touches }),
        ...(flow.through.length > 0 && { through: flow.through }),
        evidence: { ...evidence, ...(quoted && { text }) },
      },
    ];
  });
  return [...edges, ...more];
}

/** A file of seed data fills one table by thousands of statements. */
export function edgesOfFlows(
  flows: readonly Flow[],
  logic: SqlLogic,
  assetOf: (table: TableName) => AssetName,
): EdgeClaim[] {
  const keyOf = (flow: Flow, position: number): string =>
    flow.inputs.length + flow.columns.length > 0
      ? `${position}`
      : `${flow.routine?.parts} ${flow.target?.parts} ${flow.filled}`;
  const isClean = !mayHoldSecrets(logic.text);
  const keyed = flows.map((flow, position) => ({ flow, key: keyOf(flow, position) }));
  return distinctBy(keyed, ({ key }) => key).flatMap(({ flow }) => edgesOf(flow, logic, assetOf, isClean));
}
