import { onceInARow } from "../../model/in-a-row.ts";
import { firstKeys } from "../formats/json.ts";
import { WRAPPER } from "../formats/records.ts";
import { columnKey } from "../formats/rows.ts";
import type { SourceFile } from "../source.ts";
import { TEXT_COLUMNS } from "./history.ts";
import type { Platform } from "./platform.ts";

/** How an export is laid out. It is JSON where it has no delimiter. */
export interface Heading {
  readonly holds: "catalog" | "history";
  readonly columns: ReadonlySet<string>;
  readonly delimiter?: string;
}

const EXTENSIONS: ReadonlySet<string> = new Set(["csv", "tsv", "tab", "txt", "json", "jsonl", "ndjson", ""]);
const STATED = ["objects_modified", "direct_objects_accessed", "source_table_full_name", "referenced_tables"];
const LOOKS_LIKE_SQL =
  /\bselect\b[\s\S]*?\bfrom\b|\b(?:insert|merge|copy)(?:\s|\\n)+into\b|\bcreate\b[\w\s]+\b(?:table|view)\b/i;
/** Other things have a `query` too: a dashboard, a search log, a sheet of mappings. */
const OF_A_LOG =
  /^(?:query_text|statement_text|querytxt|sql_text|digest_text)$|time|_at$|user|^calls$|^(?:query|job|session)_?id$/;
const OF_A_MAPPING = /^(?:source|target|src|tgt|upstream|downstream)_?(?:table|column|field|schema|dataset|$)/;
const [TITLE_LINES, FIRST_ROWS] = [10, 20];

export function holdingOf(columns: ReadonlySet<string>): Heading["holds"] | undefined {
  const has = (...names: readonly string[]): boolean => names.some((name) => columns.has(name));
  if (has(...STATED)) return "history";
  if (has("table_name") && has("table_schema") && has("column_name", "table_type", "view_definition")) return "catalog";
  return has(...TEXT_COLUMNS) ? "history" : undefined;
}

export function headingOf(head: string): Heading | undefined {
  if (/^\s*[[{]/.test(head)) {
    // Some exports leave a row's nulls out.
    const columns = new Set([...firstKeys(head.replace(WRAPPER, ""), FIRST_ROWS)].map(columnKey));
    const holds = holdingOf(columns);
    return holds && { holds, columns };
  }
  for (const line of head.split("\n", TITLE_LINES)) {
    const [delimiter = ","] = [",", "\t", ";", "|"].sort((a, b) => line.split(b).length - line.split(a).length);
    const columns = new Set(line.split(delimiter).map(columnKey));
    const holds = holdingOf(columns);
    if (holds) return { holds, columns, delimiter };
  }
  return undefined;
}

// Each platform asks about a file in turn.
const headingOfLast = onceInARow(headingOf);

/** Whether a file is an export of this platform's views; with no platform, of anyone's. */
export function isExport(file: SourceFile, head: string, platform?: Platform): boolean {
  if (platform?.isLog?.(head)) return true;
  const heading = EXTENSIONS.has(file.extension) ? headingOfLast(head) : undefined;
  if (!heading) return false;
  const { columns, holds } = heading;
  if (platform) return platform.signs.some((sign) => sign.every((column) => columns.has(column)));
  if ([...columns].some((name) => OF_A_MAPPING.test(name))) return false;
  return holds === "catalog" || ([...columns].some((name) => OF_A_LOG.test(name)) && LOOKS_LIKE_SQL.test(head));
}
