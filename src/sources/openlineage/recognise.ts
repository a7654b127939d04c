import { firstKeys } from "../../source-kit/formats/json.ts";
import type { SourceFile } from "../../source-kit/source.ts";

const LINE_EXTENSIONS: ReadonlySet<string> = new Set(["json", "jsonl", "ndjson", "log"]);
const LINES_TRIED = 20;

export function isEventFile(file: SourceFile, head: string): boolean {
  const startsAsJson = /^\s*[[{]/.test(head);
  if (startsAsJson && startsWithEvent(head.slice(listStart(head)))) return true;
  if (!startsAsJson && !LINE_EXTENSIONS.has(file.extension)) return false;
  // The first line may be the broken one.
  return [...head.matchAll(/^\{/gm)].slice(0, LINES_TRIED).some(({ index }) => startsWithEvent(head.slice(index)));
}

/** Where the list starts in `{"events": [...]}`, the form in which Marquez serves events; 0 for any other text. */
export function listStart(text: string): number {
  return /^\s*\{\s*"events"\s*:\s*(?=\[)/.exec(text)?.[0].length ?? 0;
}

/** Only the outermost keys count: a JSON Schema of events has the same ones further in. */
function startsWithEvent(text: string): boolean {
  const keys = firstKeys(text);
  const has = (...names: string[]): boolean => names.some((name) => keys.has(name));
  if (has("eventTime") && has("job", "run", "dataset", "inputs", "outputs", "schemaURL")) return true;
  if (has("job") && has("run") && /"runId"/.test(text)) return true;
  // One large facet can fill the whole head, and a cut can come before the job.
  const ours = /"(?:_?producer|_?schemaURL)"\s*:\s*"[^"]*openlineage/i.test(text);
  return ours && has("eventTime", "eventType", "job", "run", "inputs", "outputs");
}
