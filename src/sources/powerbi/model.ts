import type { Evidence } from "../../model/claims.ts";
import { sameColumn } from "../../model/column-paths.ts";
import { once } from "../../model/once.ts";
import { addAsset, addGap, type OpenAccount } from "../../source-kit/frames/account.ts";
import {
  alsoReading,
  decidedBy,
  type Frame,
  frameOf,
  frameOfFields,
  type Origin,
  originsIn,
  through,
  withOnly,
} from "../../source-kit/frames/frame.ts";
import type { Settings } from "../../source-kit/source.ts";
import { aggregates, definitionIn } from "./dax.ts";
import { isAutomaticCalendar, type Names, VALUE } from "./names.ts";
import { frameOfPartitions } from "./partitions.ts";
import type { Model, ModelTable } from "./tabular.ts";

type Column = ModelTable["columns"][number];

export function originsOfDax(dax: string, names: Names, home?: string): Origin[] {
  const origins = names.referencesIn(dax).flatMap((reference) => names.originOf(reference, home) ?? []);
  return through(origins, aggregates(dax) ? "aggregation" : "transformation", dax);
}

/** The tables that a formula names as a whole, as `COUNTROWS(Sales)` does. */
function tablesOfDax(dax: string, names: Names): ModelTable[] {
  return names.referencesIn(dax).flatMap(({ table, field }) => (field === undefined && names.table(table)) || []);
}

function readsOfDax(dax: string, names: Names): Frame[] {
  return tablesOfDax(dax, names).map(({ name }) => frameOf(names.tableAsset(name), []));
}

/** A column of a calculated table is a copy, or is defined by name, or may come from anything in the formula. */
function originsInCalculated(dax: string, { name, sourceColumn = name }: Column, names: Names): Origin[] {
  const [reference] = sourceColumn.includes("[") ? names.referencesIn(sourceColumn) : [];
  const field = reference?.field ?? sourceColumn;
  const definition = reference?.table ? undefined : definitionIn(dax, field);
  if (definition) return originsOfDax(definition, names, tablesOfDax(dax, names)[0]?.name);
  const holders = [reference?.table ?? [], names.referencesIn(dax).flatMap(({ table }) => table ?? [])].flat();
  const copies = holders.flatMap((table) => names.originOf({ table, field }) ?? []);
  return copies.length > 0 ? copies.slice(0, reference?.table ? 1 : undefined) : originsOfDax(dax, names);
}

function addTable(
  account: OpenAccount,
  model: Model,
  table: ModelTable,
  names: Names,
  file: string | undefined,
  settings: Settings,
): void {
  const asset = names.tableAsset(table.name);
  const evidence: Evidence = { record: `Power BI table "${table.name}"`, file: table.file ?? file, line: table.line };
  const loaded = frameOfPartitions(account, model, table, { asset, evidence, settings });
  const formula = table.partitions.find(({ source }) => source.type === "calculated")?.source.expression;
  const items = table.calculationGroup?.calculationItems.map(({ expression }) => expression).join("\n");
  const flattened = (origins: readonly Origin[]): Origin[] =>
    origins.flatMap((origin) => {
      const own = origin.asset.name === asset.name && table.columns.find(({ name }) => sameColumn(name, origin.column));
      return own ? through(originsOf(own), origin.how, origin.expression) : origin;
    });
  const originsOf: (column: Column) => readonly Origin[] = once((column: Column) => {
    if (column.expression) return flattened(originsOfDax(column.expression, names, table.name));
    if (items) return originsOfDax(items, names);
    return formula
      ? originsInCalculated(formula, column, names)
      : originsIn(loaded, column.sourceColumn ?? column.name);
  }, []);
  const columns = table.columns.filter(({ name }) => !name.startsWith("RowNumber-"));
  const fields = columns.map((one) => ({
    name: one.name,
    type: one.dataType,
    description: one.description,
    origins: originsOf(one),
  }));
  const fed = new Set(fields.flatMap(({ origins }) => origins.map((one) => `${one.asset.name}\t${one.column}`)));
  const deciding = originsOfDax(formula ?? "", names).filter((one) => !fed.has(`${one.asset.name}\t${one.column}`));
  const frame = decidedBy(alsoReading(withOnly(loaded, fields), readsOfDax(formula ?? "", names)), deciding, "filter");
  // A table that only holds measures has no data of its own.
  if (columns.length > 0 || frame.inputs.length > 0)
    addAsset(account, { asset, assetKind: "semantic-model", description: table.description }, frame, evidence);

  for (const { name, expression = "", description, ...where } of table.measures) {
    const metric = names.measureAsset(name);
    const at = { record: `DAX measure "${name}"`, file: where.file ?? file, line: where.line };
    const value = frameOfFields([{ name: VALUE, origins: originsOfDax(expression, names, table.name) }]);
    addAsset(
      account,
      { asset: metric, assetKind: "metric", description },
      alsoReading(value, readsOfDax(expression, names)),
      at,
    );
    for (const one of names.referencesIn(expression)) {
      if (!one.field || !names.table(one.table) || names.originOf(one)) continue;
      addGap(account, "field-missing", { fields: `${one.table}[${one.field}]`, model: "the model" }, at, metric);
    }
  }
}

/** States each table as a semantic model, and each measure as a metric. */
export function addModel(
  account: OpenAccount,
  model: Model,
  names: Names,
  file: string | undefined,
  settings: Settings,
): void {
  for (const table of model.tables)
    if (!isAutomaticCalendar(table.name)) addTable(account, model, table, names, file, settings);
}
