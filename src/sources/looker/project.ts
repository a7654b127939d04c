import type { AssetName } from "../../model/assets.ts";
import type { Warehouse } from "../../source-kit/names/warehouse.ts";
import { type Block, blockAt, blocksAt, valueAt } from "./lookml.ts";

/** A view with all that extends and refines it. */
export interface View {
  readonly asset: AssetName;
  readonly block: Block;
  /** The block of each column. A dimension group has a column for each timeframe. */
  readonly fields: ReadonlyMap<string, Block>;
}

/** What the names in one file, or one explore of the API, stand for. */
export interface Project {
  readonly warehouse: Warehouse;
  /** By its own name, or by the name under which an explore joins it. */
  view(name: string): View | undefined;
  explore(name: string, model?: string): Block | undefined;
  /** The field whose array a view's rows are unnested from, as `view.field`. */
  unnestedFrom(view: string): string | undefined;
  /** The text with its `@{constants}` filled in. */
  filled(text: string): string;
  /** The constants in the text whose values are placeholders. */
  placeholdersIn(text: string): string[];
}

const TIMEFRAMES = ["raw", "time", "date", "week", "month", "quarter", "year"];
const INTERVALS = ["second", "minute", "hour", "day", "week", "month", "quarter", "year"];

function columnsOf(field: Block): string[] {
  if (/^(?:dimension|measure|filter|parameter)$/.test(field.key)) return [field.value];
  if (field.key !== "dimension_group") return [];
  if (valueAt(field, "type") === "duration")
    return (blockAt(field, "intervals")?.items ?? INTERVALS).map((interval) => `${interval}s_${field.value}`);
  const timeframes = blockAt(field, "timeframes")?.items ?? TIMEFRAMES;
  return timeframes.map((timeframe) => (timeframe === "yesno" ? field.value : `${field.value}_${timeframe}`));
}

export function viewOf(block: Block, asset: AssetName): View {
  const fields = block.children.flatMap((field) => columnsOf(field).map((name): [string, Block] => [name, field]));
  return { asset, block, fields: new Map(fields) };
}

/** The column that a name stands for: itself, the field that it is an alias of, or another timeframe of its group. */
export function columnNamed({ fields }: View, name: string): string | undefined {
  if (fields.has(name)) return name;
  const all = [...fields];
  const found =
    all.find(([column]) => column.toLowerCase() === name.toLowerCase()) ??
    all.find(([, field]) => blockAt(field, "alias")?.items.includes(name)) ??
    all
      .filter(([, { key, value }]) => key === "dimension_group" && `${name}_`.startsWith(`${value}_`))
      .sort(([, a], [, b]) => b.value.length - a.value.length)[0];
  return found?.[0];
}

/** The name of the view that an explore or a join reads. */
export function viewNameOf(block: Block): string {
  return valueAt(block, "from") ?? valueAt(block, "view_name") ?? block.value;
}

/** The fields that a `filters` names, in its present form and its older one. */
export function filteredFields(block: Block | undefined): string[] {
  return blocksAt(block, "filters").flatMap(
    (filter) => valueAt(filter, "field") ?? filter.children.map(({ key }) => key),
  );
}

/** What the `${...}` in a text name. */
export function referencesIn(text: string | undefined): string[] {
  const names = [...(text ?? "").matchAll(/\$\{\s*([\w.]+)(?:::\w+)?\s*\}/g)].map(([, name = ""]) => name);
  return names.filter((name) => !/^TABLE$|SQL_TABLE_NAME$/.test(name));
}
