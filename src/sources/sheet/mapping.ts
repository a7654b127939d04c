import type { AssetName } from "../../model/assets.ts";
import type { EdgeClaim } from "../../model/claims.ts";
import type { ColumnEdge, How } from "../../model/columns.ts";
import { messageOf } from "../../model/failure.ts";
import { redactSecretsInSql } from "../../model/secrets.ts";
import { addGap, type OpenAccount } from "../../source-kit/frames/account.ts";
import { assetKey } from "../../source-kit/frames/frame.ts";
import type { Settings } from "../../source-kit/source.ts";
import type { Grid } from "./grid.ts";
import { type Header, headerOf, isMapping, MOST_TITLE_ROWS, type Titles } from "./header.ts";
import { type Cells, cleaned, type End, endsOf, filledIn, hasNoSource } from "./rows.ts";

export interface SheetContext {
  readonly file: string;
  readonly settings: Settings;
  /** Given where a person has said that the file is a mapping sheet. */
  readonly titles?: Titles;
  readonly separator?: string;
}

interface Mapped {
  readonly claim: EdgeClaim;
  readonly columns: ColumnEdge[];
}

const COPY =
  /^(?:|-+|n\/?a|none|1\s*(?::|-?to-?)\s*1|one[ -]to[ -]one|as[ -]is|copy|rename\w*|(?:direct|straight)(?: \w+)?|pass[ -]?through|no (?:change|transformation))\.?$/i;

function howOf(rule: string, sources: number): How {
  if (/\b(?:sum|count|avg|min|max)\s*\(|^(?:sum|count|average|aggregat\w+)\b/i.test(rule)) return "aggregation";
  return COPY.test(rule) && sources === 1 ? "identity" : "transformation";
}

function findHeader({ rows }: Grid, titles: Titles | undefined): { header: Header; at: number } | undefined {
  for (const [at, { cells }] of rows.slice(0, MOST_TITLE_ROWS).entries()) {
    const header = headerOf(cells, rows[at - 1]?.cells, titles);
    const below = rows.slice(at + 1, at + 50).map((row) => row.cells);
    // "Source" and "Target" above the real headers look like headers too.
    if (header && (headerOf(below[0] ?? [], cells, titles)?.size ?? 0) > header.size) continue;
    if (header && (titles || isMapping(header, cells, below))) return { header, at };
  }
  return undefined;
}

const LIKE_A_COLUMN = /(?:^|_)(?:id|key|at|date|name|email|amount|price|total|status|code)$/i;

/** A whole name is a column's where the headers say so, or where one is too long for a table or ends as columns do. */
function namesColumns(header: Header, [titles, ...body]: Grid["rows"], separator = "."): boolean {
  if (header.has("sourceColumn") || header.has("targetColumn")) return true;
  if (titles?.cells.some((cell) => /table\W*column/i.test(cell))) return true;
  const names = body.map(({ cells }) => cleaned(cells[header.get("targetName") ?? -1]).split(separator));
  const ends = names.filter(({ length }) => length > 1).map((parts) => parts.at(-1)?.trim() ?? "");
  const alike = ends.filter((end) => LIKE_A_COLUMN.test(end) && !/^(?:dim|d)_/i.test(end));
  return names.some(({ length }) => length > 3) || alike.length > ends.length / 4;
}

function endsOfRow(
  row: Cells,
  { settings }: SheetContext,
  sheet: string | undefined,
  hasColumns: boolean,
): [End[], End[]] {
  const [sources, named] = [endsOf(row, "source", settings, hasColumns), row.targetTable ?? row.targetName];
  // A workbook may have a sheet for each target table.
  const own = named === undefined && sheet && !/^sheet\d*$|mapping/i.test(sheet) ? { ...row, targetTable: sheet } : row;
  const targets = endsOf(own, "target", settings, hasColumns);
  if (targets.length === 0) throw new Error("It has no target.");
  if (sources.length === 0 && !hasNoSource(row) && !row.rule)
    throw new Error("It has no source. Write N/A where there is none.");
  const isSame = ({ asset }: End): boolean => targets.some((target) => assetKey(target.asset) === assetKey(asset));
  const system = row.sourceSystem !== row.targetSystem && row.sourceSystem?.toLowerCase();
  // Only its system tells a source from a target of the same name.
  const apart = sources.map((end) =>
    system && isSame(end) ? { ...end, asset: { ...end.asset, namespace: system } } : end,
  );
  return [hasNoSource(row) ? [] : apart, targets];
}

/** States a worksheet's rows as edges, each bad row as a gap. False where it is no mapping. */
export function addMapping(account: OpenAccount, grid: Grid, context: SheetContext): boolean {
  const found = findHeader(grid, context.titles);
  if (!found) return false;
  const { file, separator } = context;
  let { header } = found;
  let above: Cells = {};
  const body = grid.rows.slice(found.at + 1);
  const hasColumns = namesColumns(header, grid.rows.slice(found.at), separator);
  const leavesRepeatsOut = body.some(({ cells }) => {
    const [table, column] = (["targetTable", "targetColumn"] as const).map((role) =>
      cells[header.get(role) ?? -1]?.trim(),
    );
    return table === "" && column;
  });
  const edges = new Map<string, Mapped>();
  for (const [at, { line, cells, fault }] of body.entries()) {
    const again = headerOf(cells, body[at - 1]?.cells, context.titles);
    const isHeader = again !== undefined && again.size >= header.size - 1 && (again.size > 2 || header.size === 2);
    if (isHeader) [header, above] = [again, {}];
    const given: Cells = Object.fromEntries(
      [...header].map(([role, position]) => {
        const cell = cleaned(cells[position]);
        return [
          role,
          separator && role !== "rule"
            ? cell
                .split(separator)
                .map((part) => part.trim())
                .join(".")
            : cell,
        ];
      }),
    );
    const names = Object.entries(given).filter(
      ([role, cell]) => /[^\s`=_*]/.test(cell) && /Table|Column|Name/.test(role),
    );
    if (isHeader || (names.length === 0 && !fault)) continue;
    const row = filledIn(given, above, leavesRepeatsOut);
    const isAlone = cells.filter((cell) => cell.trim() !== "").length === 1;
    try {
      if (fault) throw new Error(fault);
      if (isAlone && /\s|^(?:total|end)$/i.test(names[0]?.[1] ?? ""))
        throw new Error("It is a heading or a note, and no mapping.");
      above = {
        ...above,
        ...Object.fromEntries(Object.entries(row).filter(([role, cell]) => cell !== "" || role === "targetColumn")),
      };
      if (isAlone && (names[0]?.[0] === "targetTable" || (hasColumns && names[0]?.[0] === "sourceTable"))) continue;
      const [sources, targets] = endsOfRow(row, context, grid.name, hasColumns);
      const [rule, owner] = [row.rule ?? "", { source: row.sourceOwner, target: row.targetOwner }];
      const via: AssetName | undefined = row.job ? { namespace: "sheet", name: row.job, job: true } : undefined;
      for (const [ends, name] of [
        [sources, owner.source],
        [targets, owner.target],
      ] as const)
        for (const { asset } of name ? ends : []) account.claims.push({ kind: "asset", asset, owners: [name ?? ""] });
      for (const [from, to] of sources.flatMap((source) => targets.map((target) => [source, target] as const))) {
        const evidence = { record: grid.name ? `mapping sheet "${grid.name}"` : "mapping sheet", file, line };
        const key = [assetKey(from.asset), assetKey(to.asset), row.job].join("\n");
        const claim: EdgeClaim = { kind: "edge", from: from.asset, to: to.asset, via, basis: "declared", evidence };
        const edge: Mapped = edges.get(key) ?? { claim, columns: [] };
        edges.set(key, edge);
        const how = howOf(rule, sources.length);
        const expression = how === "identity" ? undefined : redactSecretsInSql(rule) || undefined;
        if (from.column && to.column) edge.columns.push({ from: from.column, to: to.column, how, expression });
      }
      const [fromColumn, toColumn] = [sources, targets].map((ends) => ends.some(({ column }) => column));
      if (sources.length > 0 && fromColumn !== toColumn)
        throw new Error(`It names no ${fromColumn ? "target" : "source"} column, so only its tables are linked.`);
    } catch (error) {
      addGap(account, "read", `${grid.name ? `Sheet "${grid.name}", row` : "Row"} ${line}: ${messageOf(error)}`, {
        file,
        line,
      });
    }
  }
  if (body.every(({ cells }) => cells.join("").trim() === ""))
    addGap(account, "unsupported", `${grid.name ? `Sheet "${grid.name}"` : "It"} has headers and no rows.`, { file });
  for (const { claim, columns } of edges.values())
    account.claims.push({ ...claim, ...(columns.length > 0 && { columns }) });
  return true;
}
