import { type Dialect, platformOfDialect } from "../../model/dialects.ts";
import type { SqlLogic } from "../../model/logic.ts";
import { readTexts } from "../../source-kit/files/texts.ts";
import { givenDialect } from "../../source-kit/names/warehouse.ts";
import type { Finding, ScanContext, Settings, SourceFile } from "../../source-kit/source.ts";
import { readScripts } from "../../source-kit/stream-sql/read.ts";
import { scriptsAmong } from "../../source-kit/stream-sql/recognise.ts";
import { detectDialect } from "../../sql/index.ts";
import { flinkSql } from "../flink/tables.ts";
import { ksql } from "../ksqldb/tables.ts";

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

  // One vote for the whole scan: a dialect for each file would put one table on several platforms.
  const dialect = given ?? detectDialect([...texts.values()]);
  if (!given) yield { kind: "note", message: describeVote(dialect) };

  for (const [file, text] of texts) {
    const logic = text.trim() === "" ? [] : [logicOf(file, text, dialect, context)];
    yield { kind: "account", scope: `file:${file.place}`, place: file.place, logic };
  }
}

function describeVote(dialect: Dialect): string {
  const found = dialect === "ansi" ? "standard SQL, as they show no dialect" : `${dialect}, going by their text`;
  return `Read the SQL files as ${found}. Set another with --dialect.`;
}

function logicOf(file: SourceFile, text: string, dialect: Dialect, settings: Settings): SqlLogic {
  return {
    kind: "sql",
    text,
    dialect,
    namespace: settings.namespace ?? platformOfDialect(dialect),
    database: settings.database,
    schema: settings.schema,
    reader: { namespace: "sql-files", name: file.path, job: true },
    basis: "declared",
    evidence: { record: "SQL file", file: file.path },
  };
}
