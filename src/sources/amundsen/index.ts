import { csvFiles, headersIn } from "../../source-kit/catalogs/files.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { rowReader } from "./rows.ts";

const KINDS = [
  ["source_table_key", "target_table_key"],
  ["source_column_key", "target_column_key"],
  ["db_name", "schema", "table_name", "owners"],
  ["database", "cluster", "schema", "name", "is_view"],
  ["database", "cluster", "schema", "table_name", "col_type"],
  ["start_key", "start_label", "end_key", "reverse_type"],
];

function recognises(file: SourceFile, head: string): boolean {
  const headers = headersIn(file, head);
  return KINDS.some((needed) => needed.every((header) => headers.includes(header)));
}

export const amundsen: System = {
  type: "amundsen",
  summary: "Lineage and owners in the CSV files of Amundsen's databuilder",
  files: { recognises, read: csvFiles("Amundsen", rowReader) },
};
