import { onFirstUse } from "../../source-kit/first-use.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { tableauOptions } from "./options.ts";

function recognises({ extension }: SourceFile, head: string): boolean {
  if (/^(?:twb|tds)x?$/.test(extension)) return true;
  return extension === "xml" && /<(?:workbook|datasource) [^>]*tableausoftware\.com/.test(head);
}

export const tableau: System = {
  type: "tableau",
  summary: "Tableau's workbooks and data sources, from files or from its REST API",
  files: { recognises, read: onFirstUse(async () => (await import("./files.ts")).readTableauFiles) },
  server: {
    options: tableauOptions,
    scan: onFirstUse(async () => (await import("./api.ts")).scanSite),
    test: onFirstUse(async () => (await import("./api.ts")).testSite),
  },
};
