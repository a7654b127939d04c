import type { System } from "../source.ts";
import { readExports } from "../warehouse/exports.ts";
import { isExport } from "../warehouse/headings.ts";

export const queryLog: System = {
  type: "query-log",
  summary: "Any database's query log or information_schema, exported as CSV or JSON",
  files: { recognises: (file, head) => isExport(file, head), read: (files, context) => readExports(files, context) },
};
