import { posix } from "node:path";
import { distinctBy } from "../../model/grouping.ts";
import { nearestFiles } from "../../source-kit/files/nearest.ts";
import { textsByName } from "../../source-kit/files/texts.ts";
import type { FileText, SourceFile, Surroundings } from "../../source-kit/source.ts";
import { HOLE, type Text, text } from "./values.ts";

/** The text of the SQL file that a path in a program means. The folder that the path starts from is not known. */
export type SqlFinder = (path: string, from: SourceFile) => Text | undefined;

const SPELT = /["']([\w./-]+\.[hs]ql)["']/g;
const COMPUTED = /(?:[}"']|%s)[\w-]*\.[hs]ql["']/;
const NEAR = [".", "..", "sql", "../sql", "queries"];

export async function sqlFinder(
  programs: readonly (readonly [SourceFile, string])[],
  around: Surroundings | undefined,
): Promise<SqlFinder> {
  const spelt = programs.flatMap(([file, code]) => [...code.matchAll(SPELT)].map(([, path = ""]) => ({ file, path })));
  const names = new Set(spelt.map(({ path }) => posix.basename(path)));
  const takesAny = programs.some(([, code]) => COMPUTED.test(code));
  const scanned = await around?.textsByName((name) => /\.[hs]ql$/.test(name) && (takesAny || names.has(name)));
  // A scan of one program covers none of its SQL files.
  const beside: SourceFile[] = [];
  for (const { file, path } of spelt)
    for (const folder of NEAR) beside.push(...[(await file.beside(posix.join(folder, path))) ?? []].flat());
  const nearby = await textsByName(beside, () => true);
  const filesNamed = (name: string): { file: FileText }[] =>
    distinctBy([...(scanned?.(name) ?? []), ...nearby(name)], ({ place }) => place).map((file) => ({ file }));
  return (path, from) => {
    const parts = path.split("/");
    const known = parts
      .slice(parts.findLastIndex((part) => part.includes(HOLE) || /^\.+$/.test(part)) + 1)
      .filter(Boolean);
    const named = filesNamed(known.at(-1) ?? "");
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
