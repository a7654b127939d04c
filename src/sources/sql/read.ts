import { posix } from "node:path";
import type { Dialect } from "../../model/dialects.ts";
import { groupBy } from "../../model/grouping.ts";
import { readTexts } from "../../source-kit/files/texts.ts";
import { givenDialect } from "../../source-kit/names/warehouse.ts";
import type { Finding, ScanContext, SourceFile } from "../../source-kit/source.ts";
import { readScripts } from "../../source-kit/stream-sql/read.ts";
import { scriptsAmong } from "../../source-kit/stream-sql/recognise.ts";
import { flinkSql } from "../flink/tables.ts";
import { ksql } from "../ksqldb/tables.ts";
import { accountOf, assetOf } from "./account.ts";
import { accountsOfCallers } from "./callers.ts";
import { dialectsOf } from "./dialects.ts";
import { type Repository, repositoryOf } from "./repository.ts";
import { type Script, scriptOf } from "./script.ts";
import { claimsOfSidecar, isOfFolder, readSidecars } from "./sidecars.ts";
import { blankUndoing } from "./undo.ts";

export async function* readSqlFiles(files: readonly SourceFile[], context: ScanContext): AsyncIterable<Finding> {
  const texts = yield* readTexts(files);
  const given = givenDialect(context);
  // Their tables are local names for topics, and their scripts lie beside those of the databases around them.
  for (const engine of [flinkSql, ksql]) {
    const scripts = scriptsAmong(texts, engine, given === engine.dialect);
    yield* readScripts(engine, scripts, context);
    for (const { file } of scripts) texts.delete(file);
  }
  if (texts.size === 0) return;

  const detected = given ? undefined : dialectsOf(texts);
  const undoing = blankUndoing(texts);
  if (undoing > 0) yield { kind: "note", message: describeUndoing(undoing) };
  const scripts = [...texts].map(([file, text]) => scriptOf(file, text, given ?? detected?.get(file) ?? "ansi"));
  if (detected) yield { kind: "note", message: describeDialects(scripts) };
  const repository = await repositoryOf(scripts, context);
  const inferred = [...repository.targets.byScript.values()].filter((target) => target.inferred).length;
  if (inferred > 0) yield { kind: "note", message: describeInferred(inferred) };

  for (const script of scripts) yield await accountOf(script, repository, context);
  if (context.around) yield* accountsOfCallers(repository.find, files, context.around);
  yield* tablesWithoutQuery(scripts, repository, context);
}

/** Where each table has a folder, one that other code fills still has its owners and its schema there. */
async function* tablesWithoutQuery(
  scripts: readonly Script[],
  { targets, sidecarsOf }: Repository,
  context: ScanContext,
): AsyncIterable<Finding> {
  const dialect = [...targets.byScript.keys()][0]?.dialect;
  if (!dialect) return;
  const read = new Set(scripts.flatMap(sidecarsOf));
  const left = context.around?.files.filter((file) => isOfFolder(file) && !read.has(file)) ?? [];
  for (const files of groupBy(left, ({ place }) => posix.dirname(place)).values()) {
    const [first] = files;
    const parts = first && targets.homeOf(first);
    if (!first || !parts) continue;
    const sidecar = await readSidecars(first, files);
    const claims = claimsOfSidecar(sidecar, assetOf(parts, dialect, context));
    yield { kind: "account", scope: `file:${first.place}`, place: first.place, claims, gaps: sidecar.gaps };
  }
}

function describeDialects(scripts: readonly Script[]): string {
  const groups = [...groupBy(scripts, ({ dialect }) => dialect)].sort(([, a], [, b]) => b.length - a.length);
  const nameOf = (dialect: Dialect): string => (dialect === "ansi" ? "standard SQL" : dialect);
  const list = groups.map(([dialect, { length }]) => nameOf(dialect) + (groups.length > 1 ? ` (${length})` : ""));
  const why = groups.length === 1 && groups[0]?.[0] === "ansi" ? "as they show no dialect" : "going by their text";
  return `Read the SQL files as ${list.join(", ")}, ${why}. Set another with --dialect.`;
}

function describeUndoing(count: number): string {
  return `Left out the SQL that takes a migration back, in ${count} ${count === 1 ? "file" : "files"}.`;
}

function describeInferred(count: number): string {
  const what = count === 1 ? "1 query does not name its table" : `${count} queries do not name their tables`;
  return `${what}, so the name was taken from the path, as unconfirmed. A "target" in headwater.yaml confirms it.`;
}
