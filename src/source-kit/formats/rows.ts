import { isRecord } from "../../model/parsed.ts";
import { parseInstant } from "../../model/time.ts";

/** One row of a system view, from a server or an export, under lower-case column names. */
export type Row = Readonly<Record<string, unknown>>;

/** A column's name, however an export heads it: `Query Text`, `queryText` and `QUERY_TEXT` are one. */
export function columnKey(heading: string): string {
  return heading
    .trim()
    .replace(/^"|"$/g, "")
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

export function rowOf(keys: readonly string[], values: readonly unknown[]): Row {
  const row: Record<string, unknown> = {};
  for (let position = 0; position < keys.length; position++) row[keys[position] ?? ""] = values[position];
  return row;
}

/** The first of these columns that has a value. Exports spell a null in several ways. */
export function textIn(row: Row, ...keys: readonly string[]): string | undefined {
  for (const key of keys) {
    const value = row[key];
    if (value === undefined || value === null) continue;
    const text = (
      typeof value === "string" ? value : value instanceof Date ? value.toISOString() : String(value)
    ).trim();
    if (text !== "" && text !== "\\N" && text !== "\\\\N" && text !== "NULL" && text !== "null") return text;
  }
  return undefined;
}

export function numberIn(row: Row, ...keys: readonly string[]): number | undefined {
  const number = Number(textIn(row, ...keys)?.replace(/[, ](?=\d{3}(?!\d))/g, ""));
  return Number.isNaN(number) ? undefined : number;
}

/** A time as text, or since 1970 in seconds or any finer unit. Snowflake's API adds the zone after a space. */
export function timeIn(row: Row, ...keys: readonly string[]): number | undefined {
  const text = textIn(row, ...keys);
  if (text === undefined) return undefined;
  if (!/^\d[\d.]{8,}(?: \d+)?$|^\d\.\d+e\+?\d+$/i.test(text)) {
    const dashed = text.replace(/^(\d{4})\/(\d\d)\//, "$1-$2-").replace(/ (?=\d:)/, " 0");
    return parseInstant(dashed.length === 10 ? `${dashed} 00:00` : dashed);
  }
  let time = Number.parseFloat(text);
  if (time < 1e11) time *= 1000;
  while (time > 1e14) time /= 1000;
  return time > 1e11 ? Math.round(time) : undefined;
}

/** A nested value, which CSV and most APIs give as JSON text. Throws where that is broken. */
export function nestedIn(row: Row, key: string): unknown {
  if (typeof row[key] !== "string") return row[key] ?? undefined;
  const text = textIn(row, key);
  try {
    const value: unknown = text === undefined ? undefined : JSON.parse(text);
    // BigQuery's console wraps a nested cell in an object with the column's name.
    return isRecord(value) && key in value ? value[key] : value;
  } catch {
    throw new Error(`its ${key} is not valid JSON`);
  }
}
