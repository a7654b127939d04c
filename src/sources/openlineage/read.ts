import type { Gap } from "../../model/gaps.ts";
import { unreadable } from "../../source-kit/failure.ts";
import type { Finding, SourceFile } from "../../source-kit/source.ts";
import { splitObjects } from "./split.ts";

const MAX_GAPS_A_FILE = 100;

export async function* readEventFiles(files: readonly SourceFile[]): AsyncIterable<Finding> {
  for (const file of files) {
    try {
      yield* eventsOf(file, await file.text());
    } catch (error) {
      yield unreadable(file, error);
    }
  }
}

function* eventsOf(file: SourceFile, text: string): Iterable<Finding> {
  const gaps: Gap[] = [];
  let skipped = 0;
  for (const piece of splitObjects(text)) {
    const where = { file: file.path, line: piece.line };
    if (piece.kind === "value") yield { kind: "event", body: piece.value, ...where };
    else if (++skipped <= MAX_GAPS_A_FILE)
      gaps.push({ kind: "read", message: `Skipped an event: ${piece.cause}.`, ...where });
  }
  if (skipped > MAX_GAPS_A_FILE) {
    gaps.push({ kind: "read", message: `Skipped ${skipped - MAX_GAPS_A_FILE} more broken events.`, file: file.path });
  }
  if (gaps.length > 0) yield { kind: "account", scope: `file:${file.place}`, place: file.place, gaps };
}
