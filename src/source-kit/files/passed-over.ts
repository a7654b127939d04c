import { type Gap, hidesReaders } from "../../model/gaps.ts";
import { groupBy } from "../../model/grouping.ts";
import { unreadable } from "../failure.ts";
import { parseJson } from "../formats/json.ts";
import type { Finding, ScanContext, SourceFile } from "../source.ts";
import type { Pile } from "./piles.ts";
import { HEAD_BYTES } from "./tree.ts";
import { gapOfMisnamed, gapOfUnread, mentionsOfFile } from "./unread.ts";

/** The names of more files would be forgotten before they are used. */
const MOST_AHEAD = 1000;

/** A file of the scan. */
export interface Seen {
  readonly file: SourceFile;
  /** A reader was given it. */
  readonly taken: boolean;
  /** It is code or configuration, which leaves its names if nothing reads it. */
  readonly isCode: boolean;
  /** The reader that has it, or would have it under another name. */
  readonly pile?: Pile;
}

/** Gives each gap that could hide an edge the names in its file, so that it shows only where it may matter. */
export async function withMentions(finding: Finding, seen: ReadonlyMap<string, Seen>): Promise<Finding> {
  if (finding.kind !== "account") return finding;
  const { file, isCode, pile } = seen.get(finding.place) ?? {};
  const lacks = (one: Gap): boolean =>
    one.file === file?.path && one.mentions === undefined && hidesReaders(one) && one.kind !== "dynamic-sql";
  if (!file || !isCode || !finding.gaps?.some(lacks)) return finding;
  const mentions = await file.text().then(
    (text) => mentionsOfFile(file, text, pile?.reader.refersWithin),
    () => ({}),
  );
  return { ...finding, gaps: finding.gaps.map((one) => (lacks(one) ? { ...one, ...mentions } : one)) };
}

export async function* accountsOfUnread(files: readonly Seen[], { signal }: ScanContext): AsyncIterable<Finding> {
  for (const { file, taken, pile } of files.filter(({ isCode }) => isCode)) {
    signal.throwIfAborted();
    // Its start was text. What is too large or turns binary further on is data.
    const unread = await file.text().then(
      (text) => (pile && !taken ? gapOfMisnamed(file, text, pile) : gapOfUnread(file, text)),
      () => undefined,
    );
    if (unread) yield { kind: "account", scope: `unread:${file.place}`, place: file.place, gaps: [unread] };
  }
}

/** Finding the names is most of `accountsOfUnread`'s work, and those of recent files are remembered. */
export async function findNamesAhead(files: readonly Seen[], context: ScanContext): Promise<void> {
  for await (const _account of accountsOfUnread(files.slice(0, MOST_AHEAD), context));
}

const JSON_EXTENSIONS: ReadonlySet<string> = new Set(["json", "jsonl", "ndjson"]);

/** JSON that is cut off before it shows its kind may have been anything, so what it said must not vanish. */
export function damageOf(file: SourceFile, head: string): Finding | undefined {
  const text = head.trim();
  if (!JSON_EXTENSIONS.has(file.extension) || head.length > HEAD_BYTES / 8) return undefined;
  if (text !== "" && (!/^[[{]/.test(text) || /[\]}]$/.test(text))) return undefined;
  const parsed = parseJson(head);
  return parsed.kind === "broken" ? unreadable(file, parsed.cause, parsed.line) : undefined;
}

export function describePassedOver(files: readonly SourceFile[]): string {
  const kinds = [...groupBy(files, ({ extension }) => extension)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([extension, { length }]) => `${length} ${extension ? `.${extension}` : "without extension"}`);
  const what = files.length === 1 ? "1 file of another kind" : `${files.length} files of other kinds`;
  return `Passed over ${what} (${kinds.slice(0, 5).join(", ")}${kinds.length > 5 ? ", ..." : ""}).`;
}
