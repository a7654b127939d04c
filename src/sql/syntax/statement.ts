import type { Action } from "./actions.ts";
import { parseAlter, parseComment, parseDrop, parseRename, parseTruncate } from "./alter.ts";
import { parseCreate } from "./create.ts";
import { parseCreateStatement } from "./create-statement.ts";
import type { Cursor } from "./cursor.ts";
import { atMultiInsert, parseFromInserts, parseMultiInsert } from "./insert.ts";
import { words } from "./keywords.ts";
import { parseReference, splitName } from "./names.ts";
import { parseQueryBody, parseWith, parseWrite, skipLocking } from "./query.ts";
import { parseSemanticView } from "./semantic-view.ts";
import { parseApplyChanges, parseBulkInsert, parseCopy, parseExport, parseLoad, parseUnload } from "./transfer.ts";
import { type Name, plainName, type Query } from "./tree.ts";

const QUERIES = words("SELECT WITH FROM VALUES TABLE ( PIVOT UNPIVOT INSERT REPLACE UPSERT UPDATE DELETE MERGE");
/** Statements that move no data. */
const INERT =
  words(`COMMIT ROLLBACK SAVEPOINT SAVE RELEASE START ABORT SHOW DESCRIBE DESC ANALYZE ANALYSE VACUUM OPTIMIZE REFRESH
  UNCACHE CLEAR RESET UNSET ADD LIST LS MSCK REPAIR LOCK UNLOCK PRAGMA INSTALL ATTACH DETACH CHECKPOINT REINDEX CLUSTER DISCARD
  LISTEN UNLISTEN NOTIFY DEALLOCATE CLOSE PRINT RAISERROR THROW RAISE SIGNAL RESIGNAL WAITFOR DBCC BACKUP RESTORE KILL FLUSH
  SYSTEM PUT GET REMOVE RM UNDROP COMPUTE INVALIDATE COLLECT PURGE RECONFIGURE REVERT TERMINATE PAUSE RESUME FSCK ASSERT
  SECURITY REASSIGN ENABLE DISABLE MOVE CHECK CHECKSUM HELP CONVERT GENERATE DEFINE UNDEFINE WHENEVER SPOOL REORG RUNSTATS`);
/** Verbs that are as likely to start a sentence, with the words that make them SQL. */
const FOLLOWERS: ReadonlyMap<string, RegExp> = new Map([
  ["ADD", /^(JARS?|FILES?|ARCHIVES?|SIGNATURE|SENSITIVITY)$/],
  ["START", /^(TRANSACTION|REPLICA|SLAVE|GROUP_REPLICATION)$/],
  ["SAVE", /^TRAN(SACTION)?$/],
  ["LIST", /^(JARS?|FILES?|ARCHIVES?|STREAMS|TABLES|TOPICS|QUERIES|CONNECTORS|PROPERTIES|FUNCTIONS|ALL)$/],
  ["GET", /^(DIAGNOSTICS|STACKED|CURRENT)$/],
  ["PUT", /^FILE$/],
  ["REMOVE", /^(JAR|WIDGET)$/],
  ["CLEAR", /^(CACHE|SCREEN|BREAKS|COLUMNS)$/],
  ["CHECK", /^(TABLE|VIEW)$/],
  ["CONVERT", /^TO$/],
  ["HELP", /^(TABLE|COLUMN|STATISTICS)$/],
  ["COLLECT", /^STAT/],
]);
const PRIVILEGES = words("GRANT REVOKE DENY");
const GRANTEE = words("TO FROM ;");
const USE_WORDS = words("DATABASE SCHEMA CATALOG NAMESPACE");
const SESSION_WORDS = words("ROLE WAREHOUSE SECONDARY MODULES");

function wrapQuery(cursor: Cursor, query: Query): Action {
  const { into } = cursor;
  if (into?.kind === "variables") return { kind: "assign", variables: into.variables, query };
  if (!into) return { kind: "query", query };
  if (into.table.kind !== "table") return { kind: "query", query: { kind: "insert", table: into.table, query } };
  return { kind: "create", table: into.table, what: "table", temporary: into.temporary, columns: [], query };
}

export function parseQueries(cursor: Cursor): Action[] {
  const under = parseWith(cursor);
  const inserts = atMultiInsert(cursor) ? parseMultiInsert(cursor) : cursor.at("FROM") ? parseFromInserts(cursor) : [];
  const queries = inserts.length > 0 ? inserts : [parseWrite(cursor) ?? parseQueryBody(cursor)];
  return queries.map((query) => wrapQuery(cursor, under(query)));
}

function parseUse(cursor: Cursor): Action[] {
  cursor.next();
  if (cursor.peek().kind !== "symbol" && cursor.peek().kind !== "end" && cursor.takeAny(SESSION_WORDS)) {
    cursor.skipUntil();
    return [];
  }
  const word =
    USE_WORDS.has(cursor.token.key) && cursor.peek().kind !== "symbol" && cursor.peek().kind !== "end"
      ? cursor.next().key
      : "";
  const { parts } = parseReference(cursor);
  if (parts.length > 1) return [{ kind: "use", database: parts[0], schemas: parts.slice(1) }];

  const isSchema = word === "SCHEMA" || word === "NAMESPACE" || (word !== "CATALOG" && cursor.rules.useSetsSchema);
  return [isSchema ? { kind: "use", schemas: parts } : { kind: "use", database: parts[0] }];
}

/** `SET search_path`, `SET SCHEMA` and `ALTER SESSION SET CURRENT_SCHEMA`. */
export function parseSearchPath(cursor: Cursor): Action[] | undefined {
  const setting = /^@@dataset_(project_)?id$/i.exec(cursor.peek().text);
  if (setting && cursor.peek(3).kind === "string" && cursor.peek(4).key !== "||") {
    const name = plainName(cursor.keep(cursor.past().past().past().next()));
    return [setting[1] ? { kind: "use", database: name } : { kind: "use", schemas: [name] }];
  }
  const offset = cursor.at("ALTER", "SESSION") ? 3 : cursor.at("SET", "LOCAL") || cursor.at("SET", "SESSION") ? 2 : 1;
  if (!/^(SEARCH_PATH|SCHEMA|CURRENT_SCHEMA)$/.test(cursor.peek(offset).key) || (cursor.at("ALTER") && offset === 1))
    return undefined;
  cursor.moveTo(cursor.index + offset + 1);
  if (!cursor.take("TO")) cursor.take("=");
  const read = (): Name[] =>
    cursor.is("string")
      ? cursor
          .keep(cursor.next())
          .split(/\s*,\s*/)
          .flatMap(splitName)
      : [cursor.name()];
  const schemas = cursor.list(read).flat();
  return [
    { kind: "use", schemas: schemas.filter(({ text }) => !/^(\$user|default|pg_catalog|pg_temp|)$/i.test(text)) },
  ];
}

function skipInert(cursor: Cursor): Action[] {
  const { key } = cursor.next();
  if (cursor.is("word") && FOLLOWERS.get(key)?.test(cursor.token.key) === false) cursor.fail("SQL");
  const restoresElsewhere = key === "RESTORE" && cursor.at("TABLE") && cursor.dialect === "clickhouse";
  if (restoresElsewhere || ((key === "PUT" || key === "GET") && cursor.rules.stages))
    cursor.gap("sql-statement-skipped", { statement: key });
  while (PRIVILEGES.has(key) && !GRANTEE.has(cursor.token.key)) {
    if (cursor.next().kind === "end") cursor.fail("a grantee");
  }
  if (/^(ASSERT|PUT|GET|DESC|DESCRIBE)$/.test(key)) while (!cursor.atStatementEnd()) cursor.next();
  do cursor.skipUntil();
  while (cursor.peek(-1).key === "WITH" && cursor.take("GRANT"));
  return [];
}

/** Steps to a write that EXPLAIN ANALYZE runs, if one follows. */
function takeAnalyze(cursor: Cursor): boolean {
  if (!cursor.rules.explainRuns) return false;
  const start = cursor.index;
  let runs = false;
  cursor.next();
  while ((cursor.at("(") || !QUERIES.has(cursor.token.key)) && !cursor.at("CREATE") && !cursor.atStatementEnd())
    if (/^ANALY[SZ]E$/.test(cursor.next().key)) runs = !/^(FALSE|OFF|0)$/.test(cursor.token.key);
  if (runs && /^(INSERT|UPDATE|DELETE|MERGE|CREATE)$/.test(cursor.token.key)) return true;
  cursor.moveTo(start);
  return false;
}

/** The explained statement does not run. */
function skipExplain(cursor: Cursor): Action[] {
  const start = cursor.index;
  let explains = false;
  while (!cursor.at(";") && !cursor.is("end")) {
    const { key } = cursor.next();
    explains ||=
      QUERIES.has(key) ||
      /^(CREATE|ALTER|DROP|TRUNCATE|LOAD|USE|SET|EXECUTE|FOR|DECLARE|COPY)$/.test(key) ||
      INERT.has(key);
  }
  return explains || cursor.index === start + 2 ? [] : cursor.fail("a statement to explain");
}

function parseCache(cursor: Cursor): Action[] {
  cursor.next();
  cursor.take("LAZY");
  if (!cursor.take("TABLE")) return skipInert(cursor);
  const start = cursor.index;
  parseReference(cursor);
  if (cursor.take("OPTIONS")) cursor.skipGroup();
  if (cursor.atStatementEnd()) return [];
  cursor.moveTo(start);
  return parseCreate(cursor, "view", ["TEMPORARY"]);
}

/** Statements that one dialect has, and whose first word means something else in others. */
function parseDialectStatement(cursor: Cursor): Action[] | undefined {
  const { key } = cursor.token;
  if (cursor.at("TABLES", "(")) return [parseSemanticView(cursor, undefined)];
  if (key === "SUMMARIZE") return parseQueries(cursor);
  if (cursor.take("DECLARE", "GLOBAL", "TEMPORARY")) return parseCreate(cursor.past(), "table", ["TEMPORARY"]);
  if (cursor.take("SUBMIT", "TASK")) {
    while (!cursor.take("AS")) cursor.skip();
    return parseStatement(cursor);
  }
  if (cursor.dialect === "tsql" && (key === "SEND" || key === "RECEIVE")) {
    cursor.gap("sql-statement-skipped", { statement: key });
    return skipInert(cursor);
  }
  if (!cursor.rules.shortVerbs) return undefined;
  if (key === "CT" || key === "CV") return parseCreate(cursor.past(), key === "CT" ? "table" : "view", []);
  if (key === "DATABASE") return parseUse(cursor);
  return key === "BT" || key === "ET" ? skipInert(cursor) : undefined;
}

/** Any statement that is not control flow. Undefined when its first word starts none. */
export function parseStatement(cursor: Cursor): Action[] | undefined {
  skipLocking(cursor);
  const { key } = cursor.token;
  const own = parseDialectStatement(cursor);
  if (own) return own;
  if (cursor.at("UPDATE", "STATISTICS")) return skipInert(cursor);
  if (cursor.at("REPLACE", "TABLE") || cursor.at("REPLACE", "VIEW") || cursor.at("REPLACE", "RECURSIVE"))
    return parseCreateStatement(cursor);
  if (cursor.take("USING", "EXTERNAL")) while (!cursor.at("SELECT") && !cursor.at("WITH")) cursor.skip();
  if (QUERIES.has(cursor.token.key)) return parseQueries(cursor);
  if (INERT.has(key) || PRIVILEGES.has(key)) return skipInert(cursor);
  switch (key) {
    case "CREATE":
      return parseCreateStatement(cursor);
    case "ALTER":
      return parseSearchPath(cursor) ?? parseAlter(cursor);
    case "DROP":
      return parseDrop(cursor);
    case "TRUNCATE":
      return parseTruncate(cursor);
    case "RENAME":
    case "EXCHANGE":
      return parseRename(cursor);
    case "COMMENT":
      return parseComment(cursor);
    case "USE":
      return parseUse(cursor);
    case "COPY":
      return parseCopy(cursor);
    case "UNLOAD":
      return parseUnload(cursor);
    case "LOAD":
      return parseLoad(cursor);
    case "BULK":
      return parseBulkInsert(cursor);
    case "EXPORT":
      return parseExport(cursor);
    case "APPLY":
      return parseApplyChanges(cursor);
    case "CACHE":
      return parseCache(cursor);
    case "EXPLAIN":
      return takeAnalyze(cursor) ? parseStatement(cursor) : skipExplain(cursor);
    default:
      return undefined;
  }
}
