import type { System } from "../../source-kit/source.ts";
import { readExports } from "../../source-kit/warehouses/exports.ts";
import { isExport } from "../../source-kit/warehouses/headings.ts";

export const queryLog: System = {
  type: "query-log",
  summary: "Any database's query log or information_schema, exported as CSV or JSON",
  files: { recognises: (file, head) => isExport(file, head), read: (files, context) => readExports(files, context) },
};
