import type { AssetName } from "../../model/assets.ts";
import { dialectNamed } from "../../model/dialects.ts";
import { assetTyped } from "../../source-kit/names/typed.ts";
import { nameParts, platformOf } from "../../source-kit/names/warehouse.ts";
import type { Settings } from "../../source-kit/source.ts";
import type { Role, Side } from "./header.ts";

/** A row's cells by their roles. A role that the sheet lacks is absent, and an empty cell is "". */
export type Cells = Partial<Record<Role, string>>;

export interface End {
  readonly asset: AssetName;
  readonly column?: string;
}

const DITTO = /^(?:["〃″]|''|ditto|do\.|(?:same )?as above|same)$/i;
const NOTHING =
  /^(?:[-–—]+|n\/?a|n\.a\.?|none|null|\(?(?:blank|empty)\)?|(?:system[ -]|auto[ -]?)generated|generated|derived|hard[ -]?coded?|not (?:mapped|applicable)|\((?:constant|default)\)|constant|'[^']*')$/i;
const UNDECIDED = /^(?:tb[dc]|todo|\?+|#(?:ref!|n\/a|name\?|value!))$/i;

export function cleaned(cell = ""): string {
  return cell
    .normalize("NFC")
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/[^\S\n]+/g, " ")
    .trim()
    .replace(/^'(?=[^']+$)|^="(.*)"$/, "$1");
}

/** The row with what its blank cells mean: people leave out, or merge, a name that repeats the one above. */
export function filledIn(given: Cells, above: Cells, leavesRepeatsOut: boolean): Cells {
  const row: Cells = { ...given };
  const inherit = (role: Role, isImplied: boolean): void => {
    if (DITTO.test(row[role] ?? "") || (isImplied && row[role] === "")) row[role] = above[role] ?? "";
  };
  // A row with no target is a further source of the one above, where that is the sheet's habit, and else a mistake.
  const continues = leavesRepeatsOut && !given.targetTable && !given.targetName && Boolean(given.sourceColumn);
  for (const side of ["source", "target"] as const) {
    const [table = "", column = ""] = [given[`${side}Table`], given[`${side}Column`]];
    const isUsed =
      side === "target"
        ? continues || Boolean(given.targetColumn) || given.targetColumn === undefined
        : (column !== "" && !NOTHING.test(column)) || given.sourceColumn === undefined;
    inherit(`${side}Table`, isUsed && !column.includes("."));
    inherit(`${side}Name`, isUsed && !column.includes("."));
    inherit(`${side}Column`, side === "target" && continues);
    for (const part of ["System", "Database", "Schema"] as const) inherit(`${side}${part}`, !table.includes("."));
  }
  return row;
}

function namesIn(cell = ""): string[] {
  const names = cell
    .split(/\s*(?:[,;\n+]|\|+|\s[&/]\s|\sand\s)\s*(?![^[]*\])/)
    .map((name) => name.replace(/^[-•*] /, "").trim());
  const undecided = names.find((name) => UNDECIDED.test(name));
  if (undecided) throw new Error(`"${undecided}" is no name.`);
  return names.filter((name) => name !== "" && !NOTHING.test(name));
}

/** Whether the row says that nothing feeds its target. */
export function hasNoSource(row: Cells): boolean {
  return NOTHING.test(row.sourceColumn || row.sourceTable || row.sourceName || "");
}

/** The tables and columns on one side of a row. Throws what a person must mend. */
export function endsOf(row: Cells, side: Side, settings: Settings, isColumnName: boolean): End[] {
  const system = row[`${side}System`] ?? "";
  const product = dialectNamed(platformOf(system)) || /^kafka$/i.test(system) ? system : undefined;
  const own = { ...settings, ...(system.includes("://") && { namespace: system }) };
  const assetOf = (table: string): AssetName => {
    const [database, schema] = [namesIn(row[`${side}Database`])[0], namesIn(row[`${side}Schema`])[0]];
    return assetTyped(
      table,
      {
        ...own,
        ...(product && { namespace: undefined, dialect: undefined }),
        database: database ?? own.database,
        schema: schema ?? (database ? undefined : own.schema),
      },
      product,
    );
  };
  const whole = namesIn(row[`${side}Name`]);
  const [listed, given] = [namesIn(row[`${side}Table`]), namesIn(row[`${side}Column`])];
  const isTables = row[`${side}Table`] === undefined && (row[`${side}Column`] !== undefined || !isColumnName);
  const [tables, columns] = isTables
    ? [whole, given]
    : [listed, row[`${side}Column`] === undefined && isColumnName ? whole : given];
  if (columns.length === 0) return tables.map((table) => ({ asset: assetOf(table) }));
  return columns.flatMap((typed, position): End[] => {
    if (/\w\(.*\)/.test(typed) || /\w\([^)]*$/.test(typed))
      throw new Error(`"${typed}" is a formula. Name its columns, and put it under Transformation.`);
    const parts = nameParts(typed);
    const [column = typed, qualifier] = [parts.at(-1), parts.slice(0, -1).join(".")];
    const named = tables.find((table) =>
      `.${nameParts(table).join(".")}`.toLowerCase().endsWith(`.${qualifier.toLowerCase()}`),
    );
    if (qualifier && !/\s/.test(qualifier) && column) return [{ asset: assetOf(named ?? qualifier), column }];
    const holders = tables.length === columns.length ? tables.slice(position, position + 1) : tables;
    if (holders.length === 0) throw new Error(`The ${side} column "${typed}" has no table.`);
    if (holders.length > 1 && columns.length > 1)
      throw new Error(`It is not clear which ${side} table has "${typed}". Write it as table.column.`);
    return holders.map((table) => ({ asset: assetOf(table), column: parts.length > 1 ? typed : column }));
  });
}
