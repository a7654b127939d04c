import { jsonFiles } from "../../source-kit/catalogs/json.ts";
import { apiReader } from "../../source-kit/servers/api.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { openOpenMetadata } from "./api.ts";
import { importEntities } from "./lineage.ts";

function recognises({ extension }: SourceFile, head: string): boolean {
  if (extension !== "json" || !/"fullyQualifiedName"\s*:\s*"/.test(head)) return false;
  return /"(?:upstreamEdges|downstreamEdges|fromEntity|nodes|serviceType|tableType)"\s*:/.test(head);
}

export const openmetadata: System = {
  type: "openmetadata",
  summary: "Lineage and owners in OpenMetadata, from its API or its answers saved as JSON",
  files: { recognises, read: jsonFiles("OpenMetadata", importEntities) },
  server: apiReader(httpOptions, openOpenMetadata),
};
