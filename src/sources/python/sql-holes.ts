import { gap } from "../../model/gaps.ts";
import { nameParts } from "../../source-kit/names/warehouse.ts";
import { computedTable, type Job, runTime } from "./job.ts";
import { HOLE, type Position } from "./values.ts";

export const UNKNOWN_TABLE = "run_time_table";

const TABLE = new RegExp(
  String.raw`\b(from|join|into|update|table|exists|view|using|copy)(?<!\b(?:extract|substring|trim)\s*\([^()]{0,60}from)(\s+)(@?[\w."\x60[\]-]*HOLE[\w."\x60[\]HOLE-]*)`.replaceAll(
    "HOLE",
    HOLE,
  ),
  "giu",
);
/** DuckDB reads a file by its path in quotes. */
const PATH = new RegExp(String.raw`\b(from|join)(\s+)'${HOLE}+'`, "giu");
/** `{schema}.orders.id` loses its qualifier as the table did. */
const QUALIFIER = new RegExp(String.raw`('[^']*')|(?:\w*${HOLE}\w*\.)+(?=\w+\.[\w*"])`, "gu");
const VALUE = new RegExp(
  String.raw`'[^']*'|"[^"\n]*/[^"\n]*"|--.*|((?:[=<>(]|\b(?:in|like|between|and|limit|offset|top|interval|values))\s*)?\w*HOLE[\wHOLE]*`.replaceAll(
    "HOLE",
    HOLE,
  ),
  "giu",
);

/** Leaves out what is known only at run time: a qualifier is dropped, a table becomes the job, a value a literal. */
export function withoutHoles(job: Job, sql: string, at: Position): string {
  if (!sql.includes(HOLE)) return sql;
  const paths = sql.replace(PATH, (_, word: string, space: string) => {
    job.account.gaps.push(gap("python-path", { path: "*" }, { ...at, about: job.asset }));
    return word + space + UNKNOWN_TABLE;
  });
  const tables = paths.replace(TABLE, (_, word: string, space: string, name: string) => {
    computedTable(job, name, at);
    const parts = nameParts(name.replace("@", ""));
    const known = parts.slice(parts.findLastIndex((part) => part.includes(HOLE)) + 1);
    return `${word}${space}${name.startsWith("@") && known.length > 0 ? "@" : ""}${known.map((part) => (/^\w+$/.test(part) ? part : `"${part}"`)).join(".") || UNKNOWN_TABLE}`;
  });
  return tables.replace(QUALIFIER, "$1").replace(VALUE, (found, before: string | undefined) => {
    if (/^(?:['"]|--)/.test(found))
      return found
        .replace(new RegExp(`(?<=^.(?:\\w+:)?/*)${HOLE}+(?=.*/)`, "u"), () => "${path}")
        .replaceAll(HOLE, "*");
    if (before === undefined) runTime(job, "A part of its SQL", at);
    return before === undefined ? "null" : /\b(?:in|values)\s*$/i.test(before) ? `${before}(0)` : `${before}0`;
  });
}
