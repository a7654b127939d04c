import { posix } from "node:path";
import { addTo, distinctBy, groupBy } from "../../model/grouping.ts";
import { nearestFiles } from "../../source-kit/files/nearest.ts";
import { gapOfUnread } from "../../source-kit/files/unread.ts";
import { nameParts } from "../../source-kit/names/warehouse.ts";
import type { Finding, SourceFile, Surroundings } from "../../source-kit/source.ts";
import { type Arguments, type Command, commandsIn, exampleIn, restOf, saysNothing } from "./commands.ts";
import { withoutComments } from "./glance.ts";
import { workflowCommands } from "./oozie.ts";
import { endOf, type Script } from "./script.ts";
import { withVariables } from "./variables.ts";

/** One way in which a script is run. */
export interface Run extends Arguments {
  /** Where the arguments come from, in the words of evidence. */
  readonly by: string;
  readonly isExample?: boolean;
}

/** How psql, sqlcmd, SQL*Plus, SQLite, DuckDB, MySQL, Hive and SnowSQL run another file. */
const INCLUDE =
  /^[ \t]*(?:(?:\\(?:ir?|include(?:_relative)?|\.)|:r|\.read|!?source|!load|start)[ \t]+|@@?)["']?([\w./\\$(){}: -]*?[\w-]\.\w+|(?<=@)[\w./-]+)["']?[ \t]*;?[ \t]*(?:--.*)?$/gim;
/** A schema that so many examples use is nobody's own. */
const USUAL = 5;
const SCRATCH = /te?mp|test|scratch|sandbox|user|dev|my/;
const SHELL = /\.(?:sh|bash|ksh|zsh|bat|cmd|ps1|mk)$|\/(?:Makefile|justfile)$/i;

/** Finds the script that a path in a file means. The folder that the path starts from is not known. */
export function scriptFinder(scripts: readonly Script[]): (path: string, from: SourceFile) => Script | undefined {
  const byName = groupBy(scripts, ({ file }) => posix.basename(file.place).toLowerCase());
  return (written, from) => {
    const path = written
      .replaceAll("\\", "/")
      .replace(/(?<!\.\w+)$/, ".sql")
      .toLowerCase();
    const named = byName.get(posix.basename(path)) ?? [];
    const beside = named.find(
      ({ file }) => file.place.toLowerCase() === posix.join(from.place.toLowerCase(), "..", path),
    );
    const end = `/${path.replace(/^.*[$)}][^/]*\/|^(?:\.*\/)+/, "")}`;
    const near = nearestFiles(
      from,
      named.filter(({ file }) => file.place.toLowerCase().endsWith(end)),
    );
    return beside ?? (near.length === 1 ? near[0] : undefined);
  };
}

export type Finder = ReturnType<typeof scriptFinder>;

/** The text without the lines that run a file which is read by itself. */
export function withoutIncludes({ text, file, dialect }: Script, find: Finder): string {
  // Outside SQL*Plus, `@total` on a line of its own is a variable, whether or not there is a `total.sql`.
  const isVariable = (line: string): boolean =>
    dialect !== "oracle" && dialect !== "ansi" && /^\s*@@?\w+(?![\w./\\-])/.test(line);
  return text.replace(INCLUDE, (line, path: string) => (!isVariable(line) && find(path, file) ? "" : line));
}

/** The runs that the repository's shell scripts, Oozie workflows and including scripts show. */
export async function runsOf(
  scripts: readonly Script[],
  others: readonly SourceFile[],
  find: Finder,
): Promise<Map<Script, Run[]>> {
  const runs = new Map<Script, Run[]>();
  for (const file of others.filter(({ place, extension }) => SHELL.test(place) || extension === "xml")) {
    // A script that cannot be read is reported by the scan.
    const commands =
      file.extension === "xml" ? await workflowCommands(file, others) : commandsIn(await file.text().catch(() => ""));
    for (const { path, given } of commands) {
      const script = find(path, file);
      if (script && !saysNothing(given)) addTo(runs, script, { ...given, by: `run by ${file.path}` });
    }
  }
  for (const script of scripts) {
    const { file, text } = script;
    for (const { 1: path = "", index } of text.matchAll(INCLUDE)) {
      const included = find(path, file);
      if (!included || included === script) continue;
      for (const outer of runs.get(script) ?? [undefined]) {
        const { variables } = withVariables(text.slice(0, index), outer?.variables ?? new Map());
        if (variables.size > 0) addTo(runs, included, { variables, by: `run by ${file.path}` });
      }
    }
  }
  const keyOf = ({ variables, table, schema }: Run): string => JSON.stringify([[...variables], table, schema]);
  return new Map([...runs].map(([script, all]) => [script, distinctBy(all, keyOf)]));
}

/** Of a shell script that runs SQL files with arguments, only the rest is unread. */
export async function* accountsOfCallers(
  find: Finder,
  own: readonly SourceFile[],
  around: Surroundings,
): AsyncIterable<Finding> {
  const others = await around.earlier((accounts) => accounts.filter(({ place }) => SHELL.test(place)));
  const read = new Set([...own, ...others].map(({ place }) => place));
  for (const file of around.files.filter(({ place }) => SHELL.test(place) && !read.has(place))) {
    const text = await file.text().catch(() => "");
    const isFollowed = ({ path, given }: Command): boolean => find(path, file) !== undefined && !saysNothing(given);
    if (!commandsIn(text).some(isFollowed)) continue;
    const unread = gapOfUnread(file, restOf(text, isFollowed));
    // Opening it tells the scan that it has been accounted for.
    await file.beside(posix.basename(file.place));
    if (unread) yield { kind: "account", scope: `unread:${file.place}`, place: file.place, gaps: [unread] };
  }
}

/**
 * The runs that scripts' comments give as examples. An example may write to its author's own schema, so a table
 * counts only in a schema that the repository shows elsewhere. Else it is the one table of that name which the
 * repository creates. Else it stays unknown, unless it is only read, another example reads what this one writes,
 * or many examples use its schema.
 */
export function examplesOf(scripts: readonly Script[]): Map<Script, Run> {
  const examples = scripts.flatMap((script) => {
    const given = /^\s*(?:--|\/\*)/.test(script.text) ? exampleIn(script.text) : undefined;
    const schema = SCRATCH.test(given?.schema ?? "") ? undefined : given?.schema;
    return given && !saysNothing(given) ? { script, given: { ...given, schema } } : [];
  });
  if (examples.length === 0) return new Map();
  const schemas = new Map(examples.map(({ script, given }) => [script, given.schema]));
  const qualified = (script: Script, parts: string[]): string[] =>
    parts.length > 1 ? parts : [schemas.get(script) ?? [], parts].flat();
  const created = scripts.flatMap((script) => script.tables().created.map((parts) => qualified(script, parts)));
  const named = [...created, ...scripts.flatMap((script) => script.tables().read)];
  const shown = new Set(named.flatMap((parts) => parts.at(-2)?.toLowerCase() ?? []));
  const byLeaf = groupBy(distinctBy(created, String), (parts) => endOf(parts, 1));
  const inExamples = groupBy(
    examples.flatMap(({ given }) => [...given.variables.values()]),
    (value) => /^(\w+)\./.exec(value)?.[1]?.toLowerCase(),
  );
  const writes = ({ text }: Script, name: string): boolean =>
    new RegExp(String.raw`\b(?:into|overwrite|table|exists)\s+\W{1,3}${name}\b`, "i").test(withoutComments(text));
  const uses = groupBy(
    examples.flatMap(({ script, given }) => [...given.variables].map(([name, value]) => ({ script, name, value }))),
    ({ value }) => value,
  );
  const checked = (script: Script, name: string, value: string): [string, string][] => {
    const parts = nameParts(value);
    const isTable = /^[a-z_]\w*(?:\.\w+){1,2}$/i.test(value) && !/\.(?:jar|[ct]sv|json|txt)$/.test(value);
    if (!isTable) return /table|dir|path|location/.test(name) ? [] : [[name, value]];
    if (shown.has(endOf(parts.slice(0, -1), 1))) return [[name, value]];
    const [only, ...more] = byLeaf.get(endOf(parts, 1)) ?? [];
    if (only && more.length === 0) return [[name, only.join(".")]];
    const schema = parts[0]?.toLowerCase() ?? "";
    const isUsual = (inExamples.get(schema)?.length ?? 0) >= USUAL || !writes(script, name);
    const isHandedOn = new Set(uses.get(value)?.map((use) => writes(use.script, use.name))).size > 1;
    return isHandedOn || (isUsual && !SCRATCH.test(schema)) ? [[name, value]] : [];
  };
  return new Map(
    examples.map(({ script, given }) => {
      const variables = new Map([...given.variables].flatMap(([name, value]) => checked(script, name, value)));
      return [script, { ...given, variables, by: "with the arguments that its comment gives", isExample: true }];
    }),
  );
}
