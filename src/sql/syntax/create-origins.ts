import type { Action } from "./actions.ts";
import type { Clauses } from "./create-clauses.ts";
import type { Cursor } from "./cursor.ts";
import { executionOf } from "./execute.ts";
import { parseReference, pathReference, splitName } from "./names.ts";
import { parseOptions } from "./table-options.ts";
import type { Token } from "./tokens.ts";
import { type Name, plainName, type Reference } from "./tree.ts";

const FILE_ENGINES = /^(S3(QUEUE)?|URL|HDFS|ICEBERG\w*|DELTALAKE|HUDI)$/;
const REMOTE_ENGINES =
  /^(KAFKA|RABBITMQ|NATS|MYSQL|(MATERIALIZED)?POSTGRESQL|MONGODB|JDBC|ODBC|SQLITE|REDIS|MERGE|DICTIONARY|AZURE\w+)$/;

/** Some of ClickHouse's engines store no rows, and show those of another table, of files or of another system. */
export function parseEngine(cursor: Cursor, clauses: Clauses): void {
  cursor.take("=");
  const { key, text } = cursor.next();
  clauses.options.set("engine", text);
  const argument = (position: number): Token => cursor.peek(1 + 2 * position);
  const isPlain = (position: number): boolean => /^[,)]$/.test(cursor.peek(2 + 2 * position).key);
  const isPair = (key === "DISTRIBUTED" && [0, 1, 2].every(isPlain)) || (key === "BUFFER" && [0, 1].every(isPlain));
  const local = isPair ? (key === "BUFFER" ? [0, 1] : [1, 2]).map(argument) : undefined;
  if (local) clauses.locations.push({ kind: "table", parts: local.map((token) => plainName(cursor.keep(token))) });
  else if (FILE_ENGINES.test(key) && argument(0).kind === "string")
    clauses.locations.push(pathReference(cursor, argument(0)));
  else if (key === "DISTRIBUTED" || key === "BUFFER" || FILE_ENGINES.test(key) || REMOTE_ENGINES.test(key))
    cursor.gap("sql-filled-elsewhere", { origin: `the ${text} engine` });
  cursor.skipGroup();
}

/** Those of MySQL and MariaDB that store no rows. */
const LINKING_ENGINES = /^(FEDERATEDX?|CONNECT|SPIDER)$/;

/** The cursor is at ENGINE. */
export function noteLinkingEngine(cursor: Cursor): void {
  const { key, text } = cursor.peek(cursor.peek().key === "=" ? 2 : 1);
  if (LINKING_ENGINES.test(key)) cursor.gap("sql-filled-elsewhere", { origin: `the ${text} engine` });
}

/** A table of MySQL's MERGE engine shows the rows of those in `UNION = (a, b)`. */
export function parseMerged(cursor: Cursor, clauses: Clauses): void {
  cursor.take("=");
  cursor.parenthesized(() => cursor.at(")") || clauses.locations.push(...cursor.list(parseReference)));
}

/** A ClickHouse dictionary's `SOURCE(CLICKHOUSE(DB 'geo' TABLE 'zones'))`. */
export function parseDictionarySource(cursor: Cursor, clauses: Clauses): void {
  const end = cursor.token.close;
  const { key: origin } = cursor.peek();
  const settings = new Map<string, Token>();
  for (let at = cursor.index + 3; at < end; at++)
    if (!settings.has(cursor.tokenAt(at).key)) settings.set(cursor.tokenAt(at).key, cursor.tokenAt(at + 1));
  cursor.moveTo(end + 1);
  const [host, database, table, query, path] = ["HOST", "DB", "TABLE", "QUERY", "PATH"].map((key) => settings.get(key));
  const isLocal = origin === "CLICKHOUSE" && (!host || /^(localhost|127\.0\.0\.1)$/.test(cursor.keep(host)));
  const named = (token: Token | undefined): Name[] => (token ? splitName(cursor.keep(token)) : []);
  if (isLocal && query)
    clauses.more.push({
      kind: "query",
      query: { kind: "insert", table: clauses.table, query: executionOf(cursor, { kind: "constant", token: query }) },
    });
  else if (isLocal && table)
    clauses.locations.push({
      kind: "table",
      parts: [...(database ? named(database) : clauses.table.parts.slice(0, -1)), ...named(table)],
    });
  else if (origin === "FILE" && path) clauses.locations.push(pathReference(cursor, path));
  else if (origin !== "NULL") cursor.gap("sql-filled-elsewhere", { origin: "its source" });
}

/** A virtual table of SQLite. A full-text index with `content='notes'` shows that table's rows. */
export function parseModule(cursor: Cursor, clauses: Clauses): void {
  const { key } = cursor.next();
  const end = cursor.token.close;
  for (let at = cursor.index; at < end; at++) {
    const isContent = cursor.tokenAt(at).key === "CONTENT" && cursor.tokenAt(at + 1).key === "=";
    const name = isContent ? cursor.keep(cursor.tokenAt(at + 2)) : "";
    if (name !== "") clauses.locations.push({ kind: "table", parts: splitName(name) });
  }
  cursor.skipGroup();
  if (!/^(FTS\d|RTREE\w*|GEOPOLY|VEC\d)$/.test(key)) cursor.gap("sql-filled-elsewhere", { origin: "its module" });
}

/** What follows FROM in the definition of a table or a source of Materialize or RisingWave. */
export function parseOrigin(cursor: Cursor, clauses: Clauses): void {
  const { key } = cursor.token;
  const isConnection = cursor.peek().key === "CONNECTION" || cursor.at("SQL", "SERVER");
  if (cursor.take("LOAD", "GENERATOR")) cursor.next();
  else if (isConnection) {
    while (!cursor.take("CONNECTION")) cursor.skip();
    parseReference(cursor);
    if (cursor.at("(")) parseOptions(cursor, clauses.options);
    clauses.options.set("connector", key.toLowerCase());
  } else if (cursor.take("SOURCE") || cursor.peek().key === "TABLE" || cursor.peek(3).key === "TABLE")
    clauses.locations.push(parseReference(cursor));
  else cursor.gap("sql-filled-elsewhere", { origin: "what stands after FROM" });
  // Formats follow, and may hold AS.
  cursor.skipUntil();
}

/** The copy that system versioning keeps of a table, if the statement from `start` to the cursor names one. */
export function historyOf(cursor: Cursor, start: number, table: Reference): Action[] {
  const end = cursor.index;
  for (let at = start; at < end; at++) {
    const [{ key }, next] = [cursor.tokenAt(at), cursor.tokenAt(at + 1).key];
    if (!(key === "HISTORY_TABLE" && next === "=") && !(key === "HISTORY" && next === "TABLE")) continue;
    cursor.moveTo(at + 2);
    const to = parseReference(cursor);
    cursor.moveTo(end);
    return [{ kind: "transfer", from: [table], to }];
  }
  return [];
}
