import { hash } from "node:crypto";
import type { Dialect } from "../../model/dialects.ts";
import { withoutPartitions } from "../../model/partitions.ts";
import { rulesOf } from "../../sql/dialect-rules.ts";

const patterns = new Map<Dialect, RegExp>();

/** Comments, strings, numbers, and the quoted names and ordinals in which these must not be looked for. */
function piecesOf(dialect: Dialect): RegExp {
  const { backslashEscapes, hashComments } = rulesOf(dialect);
  const quoted = (mark: string): string =>
    backslashEscapes
      ? String.raw`${mark}[^${mark}\\]*(?:(?:\\[^]|${mark}${mark})[^${mark}\\]*)*${mark}`
      : `${mark}[^${mark}]*(?:${mark}${mark}[^${mark}]*)*${mark}`;
  const comments = String.raw`--.*|\/\*[^]*?\*\/${hashComments ? "|#.*" : ""}${dialect === "snowflake" ? "|(?<!:)//.*" : ""}`;
  const numbers = String.raw`(?<![\w$.@/-])-?\d[\d.]*(?![\w.])`;
  return new RegExp(`${comments}|${quoted("'")}|${quoted('"')}|\`[^\`]*\`|\\b(?:by|BY) \\d[\\d, ]*|${numbers}`, "g");
}

/** After these a string is a name, a path, a key of a JSON value, or SQL. */
const NAMING =
  /(?:\b(?:from|into|to|location|immediate|execute|as|do)|\b(?:identifier|table|read_\w+|unload)\s*\(|->>?|#>>?|\w\[)\s*$/i;
const LISTS = /\?(?: ?, ?\?)+/g;
const TUPLES = /\(\?\)(?: ?, ?\(\?\))+/g;

/** The files of one dataset differ by their partitions. */
function withoutDates(piece: string): string {
  return piece.includes("/") ? withoutPartitions(piece.slice(1, -1)) : piece;
}

/** dbt ends a temporary table's name with the time of day. */
export function withoutRunSuffixes(text: string): string {
  return text.includes("__dbt_tmp") ? text.replace(/__dbt_tmp\d+/g, "__dbt_tmp") : text;
}

/**
 * What is equal for two statements that differ only in their literals, comments and spacing. It runs on every row of
 * a log, so it does not parse; a string that could name a table or a field is kept.
 */
export function fingerprint(text: string, dialect: Dialect, context = ""): string {
  const pattern = patterns.get(dialect) ?? piecesOf(dialect);
  patterns.set(dialect, pattern);
  const { doubleQuotedStrings } = rulesOf(dialect);
  const shape = text.replace(pattern, (piece: string, at: number) => {
    const first = piece[0];
    if (first === "'" || (first === '"' && doubleQuotedStrings))
      return piece[1] === "$" || NAMING.test(text.slice(Math.max(0, at - 24), at)) ? withoutDates(piece) : "?";
    if (first === '"' || first === "`" || first === "b" || first === "B") return piece;
    return first === "/" || first === "#" || piece[1] === "-" ? " " : "?";
  });
  const plain = shape
    .replace(/\s\s+|[\n\t]/g, " ")
    .replace(LISTS, "?")
    .replace(TUPLES, "(?)")
    .trim();
  return hash("sha1", `${context}\t${plain.endsWith(";") ? plain.slice(0, -1).trimEnd() : plain}`, "hex");
}
