import { jsonFiles } from "../../source-kit/catalogs/json.ts";
import { apiReader } from "../../source-kit/servers/api.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { openDataHub } from "./api.ts";
import { importAspects } from "./lineage.ts";

function recognises({ extension }: SourceFile, head: string): boolean {
  return extension === "json" && /"entityUrn"\s*:\s*"urn:li:|"proposedSnapshot"\s*:\s*\{\s*"com\.linkedin\./.test(head);
}

export const datahub: System = {
  type: "datahub",
  summary: "Lineage and owners in DataHub, from its API or the files of its file sink",
  files: { recognises, read: jsonFiles("DataHub", importAspects) },
  server: apiReader(httpOptions, openDataHub),
};
