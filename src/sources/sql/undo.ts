// What takes a migration back runs only when someone asks for that, so it says nothing of the database as it is.
import type { SourceFile } from "../../source-kit/source.ts";

/** golang-migrate's and Flyway's names for one. */
const SURE = /\.down\.sql$|(?:^|\/)U[\d._]+__[^/]*$/;
const UNDO_WORD = /(^|[/._-])(?:down|undo|rollback|revert)(?=[./])/gi;
/** goose, sql-migrate, dbmate, MyBatis, Play and tern keep both directions in one file. */
const DOWN =
  /^[ \t]*(?:--|#)[ \t-]*(?:\+(?:goose|migrate) down\b|migrate:down\b|\/\/ ?@undo\b|!downs\b|create above \/ drop below)/im;
const UP = /^[ \t]*(?:--|#)[ \t-]*(?:\+(?:goose|migrate) up\b|migrate:up\b|!ups\b)/im;

/** `3_scale_down.sql` is a migration like any other, unless `3_scale_up.sql` or `3_scale.sql` stands beside it. */
function isUndoScript(path: string, paths: ReadonlySet<string>): boolean {
  if (SURE.test(path)) return true;
  const found = [...path.matchAll(UNDO_WORD)].at(-1);
  if (!found) return false;
  const [before, after] = [path.slice(0, found.index), path.slice(found.index + found[0].length)];
  const twins = ["up", "do", "deploy"].map((word) => `${before}${found[1]}${word}${after}`);
  const isNumbered = /(?:^|\/)v?\d/i.test(path);
  return (
    (isNumbered && [...twins, before + after].some((twin) => paths.has(twin))) ||
    (/revert/i.test(found[0]) && paths.has(`${before}${found[1]}deploy${after}`))
  );
}

function withoutDownSection(text: string): string {
  const start = text.search(DOWN);
  if (start < 0) return text;
  const length = text.slice(start).search(UP);
  const end = length < 0 ? text.length : start + length;
  return text.slice(0, start) + text.slice(start, end).replace(/[^\n]+/g, "") + text.slice(end);
}

/** Empties the undo scripts and sections among the texts, and says how many there were. The rest keeps its lines. */
export function blankUndoing(texts: Map<SourceFile, string>): number {
  const paths = new Set([...texts.keys()].map(({ path }) => path));
  let count = 0;
  for (const [file, text] of texts) {
    const kept = isUndoScript(file.path, paths) ? "" : withoutDownSection(text);
    if (kept !== text) count++;
    texts.set(file, kept);
  }
  return count;
}
