import { csvFiles } from "../../source-kit/catalogs/csv.ts";
import type { System } from "../../source-kit/source.ts";
import { rowReader } from "./rows.ts";

const KINDS = [
  ["source_table_key", "target_table_key"],
  ["source_column_key", "target_column_key"],
  ["db_name", "schema", "table_name", "owners"],
  ["database", "cluster", "schema", "name", "is_view"],
  ["database", "cluster", "schema", "table_name", "col_type"],
  ["start_key", "start_label", "end_key", "reverse_type"],
];

export const amundsen: System = {
  type: "amundsen",
  summary: "Lineage and owners in the CSV files of Amundsen's databuilder",
  files: csvFiles("Amundsen", KINDS, rowReader),
};
