import { firstKeys } from "../../source-kit/formats/json.ts";
import { resultFiles } from "../../source-kit/quality/results.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { scanResults } from "./scans.ts";

function recognises({ extension }: SourceFile, head: string): boolean {
  if (extension !== "json") return false;
  if (/"outcomeReasons"\s*:/.test(head) && /"dataSource"\s*:/.test(head)) return true;
  return head.includes('"scanStartTimestamp"') && firstKeys(head).has("scanStartTimestamp");
}

export const soda: System = {
  type: "soda",
  summary: "Soda's scan results",
  files: { recognises, read: resultFiles(scanResults) },
};
