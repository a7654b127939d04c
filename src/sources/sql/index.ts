import type { System } from "../../source-kit/source.ts";
import { readSqlFiles } from "./read.ts";
import { isSqlFile } from "./recognise.ts";

export const sql: System = {
  type: "sql",
  summary: "SQL scripts and DDL",
  files: { recognises: isSqlFile, read: readSqlFiles },
};
