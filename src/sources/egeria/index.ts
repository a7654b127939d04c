import { jsonFiles } from "../../source-kit/catalogs/json.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { importArchives } from "./lineage.ts";

function recognises(_file: SourceFile, head: string): boolean {
  return /^\s*\{\s*"class"\s*:\s*"OpenMetadataArchive"/.test(head);
}

export const egeria: System = {
  type: "egeria",
  summary: "Egeria's open metadata archives",
  files: { recognises, read: jsonFiles("Egeria", importArchives) },
};
