import { jsonFiles } from "../../source-kit/catalogs/json.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { importLineage } from "./lineage.ts";

function recognises({ extension }: SourceFile, head: string): boolean {
  if (extension !== "json") return false;
  if (/"(?:src|trg)"\s*:\s*\{\s*"(?:nodes|parent|leaf)"|"(?:src|trg)_path"\s*:\s*\[/.test(head)) return true;
  // In the older format a long tree of assets may come before the first edge.
  return /"tree"\s*:\s*\[/.test(head) && /"leaves"\s*:\s*\[/.test(head) && /"type"\s*:\s*"column"/i.test(head);
}

export const collibra: System = {
  type: "collibra",
  summary: "Collibra's custom technical lineage files",
  files: { recognises, read: jsonFiles("Collibra", importLineage) },
};
