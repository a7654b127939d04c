import { csvFiles, headersIn } from "../../source-kit/catalogs/files.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { rowReader } from "./rows.ts";

function recognises(file: SourceFile, head: string): boolean {
  const headers = headersIn(file, head);
  return ["association", "from object", "to object"].every((header) => headers.includes(header));
}

export const informatica: System = {
  type: "informatica",
  summary: "The custom lineage CSV files of Informatica's Enterprise Data Catalog",
  files: { recognises, read: csvFiles("Informatica", rowReader) },
};
