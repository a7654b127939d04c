import { posix } from "node:path";
import { distinctBy, groupBy } from "../../model/grouping.ts";
import { nearestFiles } from "../../source-kit/files/nearest.ts";
import { fileTexts } from "../../source-kit/files/texts.ts";
import type { FileName, FileText, SourceFile } from "../../source-kit/source.ts";
import { HOLE, type Text, text } from "./values.ts";

/** The text of the SQL file that a path in a program means. The folder that the path starts from is not known. */
export type SqlFinder = (path: string, from: FileName) => Text | undefined;

export interface Code {
  readonly file: SourceFile;
  readonly code: string;
}

const SPELT = /["']([\w./-]+\.[hs]ql)["']/g;
const COMPUTED = /(?:[}"']|%s)[\w-]*\.[hs]ql["']/;
const NEAR = [".", "..", "sql", "../sql", "queries"];

/** The SQL files that programs may open: those of the scan whose names fit, and those that lie `beside` one. */
export async function sqlFilesOf(
  programs: readonly Code[],
): Promise<{ fits(name: string): boolean; beside: FileText[] }> {
  const spelt = programs.flatMap(({ file, code }) =>
    [...code.matchAll(SPELT)].map(([, path = ""]) => ({ file, path })),
  );
  const names = new Set(spelt.map(({ path }) => posix.basename(path)));
  const takesAny = programs.some(({ code }) => COMPUTED.test(code));
  // A scan of one program covers none of its SQL files.
  const beside: SourceFile[] = [];
  for (const { file, path } of spelt)
    for (const folder of NEAR) beside.push(...[(await file.beside(posix.join(folder, path))) ?? []].flat());
  return {
    fits: (name) => /\.[hs]ql$/.test(name) && (takesAny || names.has(name)),
    beside: await fileTexts(distinctBy(beside, ({ place }) => place)),
  };
}

/** Adds each file name that it is asked for to `sought`. */
export function sqlFinder(texts: readonly FileText[], sought: Set<string>): SqlFinder {
  const files = distinctBy(texts, ({ place }) => place).map((file) => ({ file }));
  const byName = groupBy(files, ({ file }) => posix.basename(file.place));
  return (path, from) => {
    const parts = path.split("/");
    const known = parts
      .slice(parts.findLastIndex((part) => part.includes(HOLE) || /^\.+$/.test(part)) + 1)
      .filter(Boolean);
    const name = known.at(-1) ?? "";
    sought.add(name);
    const named = byName.get(name) ?? [];
    // The longest end of the path that some file has.
    const ends = known.map((_, at) => named.filter(({ file }) => file.place.endsWith(`/${known.slice(at).join("/")}`)));
    const fitting = ends.find(({ length }) => length > 0) ?? [];
    const near = fitting.filter(({ file }) =>
      NEAR.some((folder) => file.place === posix.join(from.place, "..", folder, ...known)),
    );
    const [only, ...others] =
      near.length > 0 ? near.slice(0, 1) : path.includes(HOLE) ? fitting : nearestFiles(from, fitting);
    return only?.file.text && others.length === 0
      ? { ...text(only.file.text), at: { file: only.file.path, line: 1 } }
      : undefined;
  };
}
