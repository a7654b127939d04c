import { onFirstUse } from "../../source-kit/first-use.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";

function recognises({ extension }: SourceFile, head: string): boolean {
  if (extension === "params") return head.includes("microsoft.com/SqlServer/SSIS");
  return /^(?:dtsx|ispac|conmgr)$/.test(extension) || (extension === "xml" && /<DTS:Executable\b/.test(head));
}

export const ssis: System = {
  type: "ssis",
  summary: "SQL Server Integration Services packages and projects",
  files: { recognises, read: onFirstUse(async () => (await import("./files.ts")).readSsisFiles) },
};
