import { jsonFiles } from "../../source-kit/catalogs/json.ts";
import { apiReader } from "../../source-kit/servers/api.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { openAtlas } from "./api.ts";
import { importEntities } from "./lineage.ts";

function recognises({ extension, path }: SourceFile, head: string): boolean {
  // An export has files that describe it, and one named by the GUID of each entity.
  if (extension === "zip")
    return (
      /(?:^|\/)(?:atlas-[\w-]+|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.json$/m.test(head) || /atlas/i.test(path)
    );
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
    read: jsonFiles("Atlas", importEntities, (file) => (file.extension === "zip" ? unpacked(file) : undefined)),
  },
  server: apiReader(httpOptions, openAtlas),
};
