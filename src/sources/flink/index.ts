import type { System } from "../../source-kit/source.ts";
import { flinkOptions, scanFlink } from "./api.ts";
import { holdsFlinkSql, readFlinkFiles } from "./files.ts";

export const flink: System = {
  type: "flink",
  summary: "Flink's jobs, from its REST API or from SQL scripts",
  // Scripts in files of their own are told from other SQL by the `sql` system, which sees them all.
  files: { recognises: holdsFlinkSql, borrows: "sql", read: readFlinkFiles },
  server: { options: flinkOptions, scan: scanFlink },
};
