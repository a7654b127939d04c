import type { AssetName } from "../../model/assets.ts";
import { sameColumn } from "../../model/column-paths.ts";
import { once } from "../../model/once.ts";
import { copiedFrom, type Origin } from "../../source-kit/frames/frame.ts";
import { type Reference, referencesIn } from "./dax.ts";
import type { Model, ModelTable } from "./tabular.ts";

export const POWER_BI = "powerbi";
/** The one column of a measure. */
export const VALUE = "value";

/** What the names in DAX and in reports stand for in one model. Case is ignored, as Power BI ignores it. */
export interface Names {
  tableAsset(table: string): AssetName;
  measureAsset(measure: string): AssetName;
  table(name: string | undefined): ModelTable | undefined;
  /** The references of a formula, and of the model's functions that it calls. */
  referencesIn(dax: string): Reference[];
  /** `home` is the table whose columns need no qualifier. */
  originOf(reference: Reference, home?: string): Origin | undefined;
  /** The keys of the relationships that connect the tables behind these fields. */
  keysBetween(references: readonly Reference[]): Origin[];
}

/** Power BI makes one for each date column, and hides it. */
export function isAutomaticCalendar(table: string): boolean {
  return /^(?:LocalDateTable|DateTableTemplate)_/.test(table);
}

export function namesOf(model: Model, name: string, namespace = POWER_BI): Names {
  const byName = <T extends { name: string }>(items: readonly T[]): Map<string | undefined, T> =>
    new Map(items.map((item) => [item.name.toLowerCase(), item]));
  const tables = byName(model.tables.filter((one) => !isAutomaticCalendar(one.name)));
  const measures = byName(model.tables.flatMap((one) => one.measures));
  const functions = byName(model.functions);
  const table = (given: string | undefined): ModelTable | undefined => tables.get(given?.toLowerCase());
  const tableAsset = (given: string): AssetName => ({ namespace, name: `${name}/${given}` });
  const measureAsset = (given: string): AssetName => tableAsset(`measures/${given}`);
  const references: (dax: string) => Reference[] = once(
    (dax: string) =>
      referencesIn(dax).flatMap((one) => {
        const body = one.field === undefined ? functions.get(one.table?.toLowerCase())?.expression : undefined;
        return body ? references(body) : one;
      }),
    [],
  );
  const tablesOfMeasure: (measure: string) => string[] = once((measure: string) => {
    return [...new Set(references(measures.get(measure)?.expression ?? "").flatMap(tablesBehind))];
  }, []);
  const tablesBehind = ({ table: owner, field = "" }: Reference): string[] => {
    const isColumn = table(owner)?.columns.some((column) => sameColumn(column.name, field));
    return !isColumn && measures.has(field.toLowerCase())
      ? tablesOfMeasure(field.toLowerCase())
      : [table(owner)?.name ?? []].flat();
  };
  const active = model.relationships.filter((one) => one.isActive !== "false");
  return {
    table,
    tableAsset,
    measureAsset,
    referencesIn: references,
    originOf({ table: owner, field = "" }, home) {
      const [holder, measure] = [table(owner ?? home), measures.get(field.toLowerCase())];
      const column = holder?.columns.find((one) => sameColumn(one.name, field));
      if (holder && column && (owner || !measure)) return copiedFrom(tableAsset(holder.name), column.name);
      return measure && copiedFrom(measureAsset(measure.name), VALUE);
    },
    keysBetween(used) {
      const [first, ...others] = new Set(used.flatMap(tablesBehind));
      const ways = new Map<string | undefined, Model["relationships"]>([[first, []]]);
      for (const [from, way] of ways) {
        for (const link of active) {
          const next = link.fromTable === from ? link.toTable : link.toTable === from ? link.fromTable : undefined;
          if (next && !ways.has(next)) ways.set(next, [...way, link]);
        }
      }
      return others
        .flatMap((other) => ways.get(other) ?? [])
        .flatMap((link) => [
          copiedFrom(tableAsset(link.fromTable), link.fromColumn),
          copiedFrom(tableAsset(link.toTable), link.toColumn),
        ]);
    },
  };
}
