import type { How } from "../../model/columns.ts";
import { once } from "../../model/once.ts";
import { addAsset, addGap, type OpenAccount } from "../../source-kit/frames/account.ts";
import {
  copiedFrom,
  EMPTY,
  frameOf,
  type Origin,
  originsIn,
  through,
  withOnly,
} from "../../source-kit/frames/frame.ts";
import { readExpression } from "../../source-kit/frames/queries.ts";
import { tableIn } from "../../source-kit/names/warehouse.ts";
import { missingFields } from "./explores.ts";
import { withoutRunTime } from "./liquid.ts";
import { type Block, blockAt, blocksAt, valueAt } from "./lookml.ts";
import { columnNamed, filteredFields, type Project, type View } from "./project.ts";
import { evidenceOf, renderingsIn, tableOfView } from "./tables.ts";

const SQL_KEYS = ["sql", "sql_start", "sql_end", "sql_latitude", "sql_longitude"];
const NAMING_KEYS = ["based_on", "based_on_time", "start_location_field", "end_location_field"];
const AGGREGATE = /^(?:sum|average|count|min|max|median|percentile|list)/;
const COLUMN = /^\s*\$\{TABLE\}\.["`[]?([\w$]+)["`\]]?\s*$/;
const REFERENCE = /^lookml_(\d+)/i;

function howOf(field: Block): How {
  const type = valueAt(field, "type") ?? "";
  if (field.key === "measure" && AGGREGATE.test(type)) return "aggregation";
  return field.key === "dimension_group" || /^(?:tier|bin|location)$/.test(type) ? "transformation" : "identity";
}

/** States a view as a semantic model whose columns are its fields. */
export function addView(account: OpenAccount, view: View, project: Project): void {
  const { asset, block, fields } = view;
  const unknown = new Set<string>();
  const stated = tableOfView(account, view, project);
  const array = stated ? undefined : project.unnestedFrom(block.value);
  const table = stated ?? (array ? EMPTY : frameOf(tableIn(project.warehouse, [block.value])));

  const referred = (name: string): readonly Origin[] => {
    const [field = "", owner] = name.split(".").reverse();
    const other = owner === undefined || owner === block.value ? view : project.view(owner);
    const column = other && columnNamed(other, field);
    if (other && column) return other === view ? originsOf(fields.get(column)) : [copiedFrom(other.asset, column)];
    unknown.add(name);
    return [];
  };
  const ofColumn = (column: string): readonly Origin[] =>
    array
      ? referred(array).map((origin) =>
          column === block.value ? origin : { ...origin, column: `${origin.column}.${column}` },
        )
      : originsIn(table, column);
  const ofSql = (sql: Block): Origin[] =>
    renderingsIn(account, view, sql, project.filled(sql.value)).flatMap((text) => {
      const column = COLUMN.exec(text)?.[1];
      if (column) return ofColumn(column);
      const names: string[] = [];
      const plain = withoutRunTime(text)
        .replace(new RegExp(String.raw`\$\{TABLE\}\.|(?<![\w{.])${block.value.replace(/\W/g, ".")}\.`, "g"), "")
        .replaceAll("${TABLE}", block.value)
        .replace(/\$\{\s*(\w+)\.SQL_TABLE_NAME\s*\}/g, "$1")
        .replace(/\$\{\s*([\w.]+)(?:::\w+)?\s*\}/g, (_, name: string) => `lookml_${names.push(name) - 1}`);
      if (plain.trim() === "") return [];
      const { origins, problem } = readExpression(plain, project.warehouse, (name) => {
        const reference = names[Number(REFERENCE.exec(name)?.[1])];
        return reference ? referred(reference) : ofColumn(name);
      });
      if (problem) addGap(account, "columns-not-followed", { what: `all of a field's SQL (${problem})` }, sql, asset);
      // What the engine could not read still names its fields and columns.
      const named = problem && origins.length === 0 ? [...text.matchAll(/\$\{TABLE\}\.\W?(\w+)/g)] : undefined;
      const found = named ? [...names.flatMap(referred), ...named.flatMap(([, one = ""]) => ofColumn(one))] : origins;
      return found.length === 1 && found[0]?.how === "identity" && !named
        ? found
        : through(found, named ? "transformation" : "identity", text);
    });
  const originsOf: (field: Block | undefined) => readonly Origin[] = once((field: Block | undefined) => {
    if (!field) return [];
    const sql = SQL_KEYS.flatMap((key) => blockAt(field, key) ?? []);
    const cases = blocksAt(blockAt(field, "case"), "when").flatMap((when) => blocksAt(when, "sql"));
    const named = NAMING_KEYS.flatMap((key) => valueAt(field, key) ?? []);
    const isImplied = field.key.startsWith("dimension") && sql.length + cases.length + named.length === 0;
    return [
      ...through(isImplied ? ofColumn(field.value) : sql.flatMap(ofSql), howOf(field)),
      ...through([...cases.flatMap(ofSql), ...named.flatMap(referred)], "transformation"),
      ...through(filteredFields(field).flatMap(referred), "condition"),
    ];
  }, []);

  const columns = [...fields].map(([name, field]) => ({
    name,
    type: valueAt(field, "type"),
    description: valueAt(field, "description"),
    tags: blockAt(field, "tags")?.items,
    origins: originsOf(field),
  }));
  // A view with no table of its own that only combines the fields of others reads no table.
  const frame = withOnly(stated ?? EMPTY, columns);
  addAsset(account, { asset, assetKind: "semantic-model" }, frame, evidenceOf(view));
  if (unknown.size > 0) addGap(account, "field-missing", missingFields([...unknown]), block, asset);
}
