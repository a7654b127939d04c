import { readTexts } from "../../source-kit/files/texts.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { Finding, Settings, SourceFile, System } from "../../source-kit/source.ts";
import { readScripts } from "../../source-kit/stream-sql/read.ts";
import { scriptsAmong } from "../../source-kit/stream-sql/recognise.ts";
import { scanKsqlServer } from "./api.ts";
import { ksql } from "./tables.ts";

async function* readKsqlFiles(files: readonly SourceFile[], settings: Settings): AsyncIterable<Finding> {
  const texts = yield* readTexts(files);
  yield* readScripts(ksql, scriptsAmong(texts, ksql, true), settings);
}

export const ksqldb: System = {
  type: "ksqldb",
  summary: "ksqlDB's streams, tables and queries, from its REST API or from scripts",
  // Its scripts are told from other SQL files by the `sql` system, which sees them all.
  files: { recognises: () => false, borrows: "sql", read: readKsqlFiles },
  server: { options: httpOptions, scan: scanKsqlServer },
};
