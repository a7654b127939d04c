import { onFirstUse } from "../documents/first-use.ts";
import type { SourceFile, System } from "../source.ts";

/** Prose shows annotations as examples, and data holds none. */
const NO_CODE = /^(?:md|mdx|markdown|rst|adoc|txt|csv|tsv|json|jsonl|ndjson|log|lock|map|svg|twb|tds|dtsx|bim)$/;
/** A start of this length may not be all of the file. */
const LONG_START = 8000;

function recognises({ extension }: SourceFile, head: string): boolean {
  return !NO_CODE.test(extension) && (head.length > LONG_START || /lineage:/i.test(head));
}

export const annotations: System = {
  type: "annotations",
  summary: "lineage: comments in code of any language",
  files: { alongside: true, recognises, read: onFirstUse(async () => (await import("./read.ts")).readAnnotations) },
};
