import { jsonFiles } from "../../source-kit/catalogs/files.ts";
import { apiReader } from "../../source-kit/servers/api.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { openAtlas } from "./api.ts";
import { importEntities } from "./lineage.ts";

function recognises({ extension, path }: SourceFile, head: string): boolean {
  // An archive shows nothing of itself before it is opened.
  if (extension === "zip") return /atlas/i.test(path);
  return (
    extension === "json" &&
    /"(?:entity|entities|referredEntities)"\s*:/.test(head) &&
    /"typeName"\s*:/.test(head) &&
    /"qualifiedName"\s*:/.test(head)
  );
}

async function unpacked(file: SourceFile): Promise<unknown> {
  return (await import("./export.ts")).documentsIn(file);
}

export const atlas: System = {
  type: "atlas",
  summary: "Lineage and owners in Apache Atlas, from its API or an export",
  files: {
    recognises,
    // Any other zip is taken for a bundle of Superset's, unless the source says that it is Atlas.
    borrows: "superset",
    read: jsonFiles("Atlas", importEntities, (file) => (file.extension === "zip" ? unpacked(file) : undefined)),
  },
  server: apiReader(httpOptions, openAtlas),
};
