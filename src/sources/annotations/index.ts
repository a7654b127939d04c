import { onFirstUse } from "../../source-kit/first-use.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";

/** Prose shows annotations as examples, and data holds none. */
const NO_CODE = /^(?:md|mdx|markdown|rst|adoc|txt|csv|tsv|json|jsonl|ndjson|log|lock|map|svg|twb|tds|dtsx|bim)$/;
/** Only in these is a comment looked for past the file's start, so that large dumps are not read through. */
const CODE =
  /^(?:|py|ipynb|sql|hql|ddl|[cm]?[jt]sx?|java|scala|kts?|groovy|go|rs|rb|php|cs|fs|vb|c|cc|cpp|h|hpp|swift|r|jl|pl|lua|exs?|clj|sas|cbl|cob|sh|bash|ps1|bat|tf|hcl|ya?ml|toml|conf|lkml)$/;
/** A start of this length may not be all of the file. */
const LONG_START = 8000;

function recognises({ extension }: SourceFile, head: string): boolean {
  return (CODE.test(extension) && head.length > LONG_START) || (!NO_CODE.test(extension) && /lineage:/i.test(head));
}

export const annotations: System = {
  type: "annotations",
  summary: "lineage: comments in code of any language",
  files: { alongside: true, recognises, read: onFirstUse(async () => (await import("./read.ts")).readAnnotations) },
};
