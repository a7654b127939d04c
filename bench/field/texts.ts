import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { addTo, groupBy } from "../../src/model/grouping.ts";
import { once } from "../../src/model/once.ts";

/** A clone's texts, read by plain patterns that share no code with the readers. */
export interface Texts {
  /** A file less its comments. */
  codeOf(path: string): string;
  /** Its path and text, the macros and modules that it calls, the files that name it, and the settings beside it. */
  around(path: string): string[];
  /** The other names by which dbt's `ref` and `source` know a table. */
  namesFor(table: string): readonly string[];
}

const TEXT = /\.(?:sqlx?|hql|js|py|ipynb|ya?ml|sh|xml|properties)$|(?:^|\/)Makefile$/;
const MACRO = /\{%-?\s*macro\s+(?:[a-z]+__)?(\w+).*?endmacro/gs;
const ROUTINE = /\b(?:create|alter)\s+(?:proc(?:edure)?|function)\s+[\w[\]]+\.\[?(\w+)/gi;
const SETTINGS = /^(?:dbt_project\.yml|workflow_settings\.yaml)$/;

export function trackedFiles(folder: string): string[] {
  const paths = execFileSync("git", ["ls-files", "-z"], { cwd: folder, maxBuffer: 2 ** 28 }).toString();
  return paths.split("\0").filter((path) => path !== "" && existsSync(join(folder, path)));
}

/** SQL Server's tools save many scripts as UTF-16. */
export function textAt(folder: string, path: string): string {
  const bytes = readFileSync(join(folder, path));
  return bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8");
}

export function withoutComments(text: string): string {
  return text.replace(/\{#.*?#\}|\/\*.*?\*\/|(?:--|^\s*\/\/|^\s*#)[^\n]*/gms, "");
}

export function textsOf(folder: string): Texts {
  const paths = trackedFiles(folder).filter((path) => TEXT.test(path));
  const texts = new Map(paths.map((path) => [path, textAt(folder, path)]));
  const [called, callers, names] = [
    new Map<string, string[]>(),
    new Map<string, string[]>(),
    new Map<string, string[]>(),
  ];
  for (const [path, text] of texts) {
    const { name, ext } = parse(path);
    for (const { 0: body, 1: macro = "" } of text.matchAll(MACRO)) addTo(called, macro, body);
    for (const [, routine = ""] of text.matchAll(ROUTINE)) addTo(called, routine, text);
    if (ext === ".py" || ext === ".js") addTo(called, name === "__init__" ? basename(dirname(path)) : name, text);
    for (const file of new Set(text.match(/(?<![\w-])[\w-]+\.(?:sql|hql)\b/g))) addTo(callers, file, text);
    const aliases = [...text.matchAll(/\balias\s*=\s*['"](\w+)/g)].map(([, table]) => [table, name]);
    const listed = [
      ...text.matchAll(/- name: *['"]?([\w-]+)(?:(?!- name:).){0,600}?\b(?:identifier|alias): *['"]?([\w-]+)/gs),
    ];
    for (const [table = "", known = ""] of [...aliases, ...listed.map(([, known, table]) => [table, known])])
      addTo(names, table.toLowerCase(), known.toLowerCase());
  }
  const settings = groupBy(
    paths.filter((path) => SETTINGS.test(basename(path))),
    dirname,
  );
  const calledBy = once(
    (text: string) =>
      [...new Set(text.match(/\b\w+(?=['"]?\s*[(.)]| import\b)|(?<=import |\bexec\w*\s+[\w[\]]+\.\[?)\w+/gi))].flatMap(
        (word) => called.get(word) ?? [],
      ),
    [],
  );
  return {
    codeOf: once(
      (path: string) => withoutComments((texts.get(path) ?? "").replace(/# MAGIC|--\s*depends_on/g, "")).toLowerCase(),
      "",
    ),
    around(path) {
      const reached = new Set([texts.get(path) ?? ""]);
      for (const text of reached) for (const other of calledBy(text)) reached.add(other);
      const readsSettings = /\.(?:sqlx|js)$/.test(path) || [...reached].some((text) => /\bvar\s*\(/.test(text));
      const above = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
      const beside = [".", ...above].flatMap((one) => settings.get(one) ?? []).map((one) => texts.get(one) ?? "");
      const own = callers.get(basename(path)) ?? [];
      // Thousands of files may be called `query.sql`.
      return [path, ...reached, ...(readsSettings ? beside : []), ...(own.length <= 20 ? own : [])];
    },
    namesFor: (table) => names.get(table) ?? [],
  };
}
