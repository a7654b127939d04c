import { z } from "zod";
import { onFirstUse } from "../../source-kit/first-use.ts";
import { text } from "../../source-kit/options.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { delimiterOf, ROLES } from "./header.ts";

const options = z.strictObject({
  file: text,
  /** One worksheet of a workbook. */
  sheet: text.optional(),
  columns: z.partialRecord(z.enum(ROLES), text).default({}),
  /** What stands between the parts of a name, where that is no dot. */
  separator: text.optional(),
});

export type SheetOptions = z.output<typeof options>;

function recognises({ extension }: SourceFile, head: string): boolean {
  return (
    /^xls[xm]$/.test(extension) || (/^(?:csv|tsv|psv|tab|txt)$/.test(extension) && delimiterOf(head) !== undefined)
  );
}

export const sheet: System = {
  type: "sheet",
  summary: "Source-to-target mapping sheets, as CSV or Excel files",
  files: { recognises, read: onFirstUse(async () => (await import("./files.ts")).readSheetFiles) },
  server: { options, scan: onFirstUse(async () => (await import("./files.ts")).readConfiguredSheet) },
};
