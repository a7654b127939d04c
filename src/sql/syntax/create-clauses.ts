import type { Definition } from "../lineage.ts";
import type { Action, ColumnDefinition } from "./actions.ts";
import { parseTableElements } from "./column-definition.ts";
import {
  noteLinkingEngine,
  parseDictionarySource,
  parseEngine,
  parseMerged,
  parseModule,
  parseOrigin,
} from "./create-origins.ts";
import type { Cursor } from "./cursor.ts";
import { parseExecutedText } from "./execute.ts";
import { words } from "./keywords.ts";
import { parseMetricView } from "./metric-view.ts";
import { atLocation, parseLocation, parseReference } from "./names.ts";
import { atQuery, parseQuery, parseQueryOrWrite, skipLocking, startsQuery } from "./query.ts";
import { type Options, parseOption, parseOptions } from "./table-options.ts";
import { type Name, type Query, type Reference, selectAll, tableRelation } from "./tree.ts";

const OPTION_GROUPS = words("WITH OPTIONS TBLPROPERTIES PROPERTIES SERDEPROPERTIES");
const AFTER_QUERY =
  words(`TARGET WITH DISTRIBUTED OPTION COMMENT ON PRIMARY UNIQUE NO DATA DEFINITION SEGMENTED UNSEGMENTED ENCODED KSAFE
  IN NOT FORMAT INCLUDING EXCLUDING`);
const STREAM_SOURCES = words("EXTERNAL DYNAMIC EVENT TABLE VIEW STAGE");
/** Before these, AS starts no query. */
const BEFORE_AS = words("STORED STORE RETURN DEFINED NULL EXECUTE");

/** What the clauses of a CREATE have said so far. */
export interface Clauses {
  readonly table: Reference;
  readonly what: Definition["kind"];
  columns: ColumnDefinition[];
  /** Partition columns that Hive declares apart from the others. */
  readonly partitions: ColumnDefinition[];
  readonly partitionKeys: Name[];
  readonly parents: Reference[];
  format?: string;
  query?: Query;
  like?: Reference | undefined;
  likeAt?: number;
  ownOptions?: boolean;
  /** The table into which a ClickHouse view or a RisingWave sink writes. */
  to?: Reference;
  description?: string;
  readonly locations: Reference[];
  readonly options: Options;
  /** What the statement does besides defining the table. */
  readonly more: Action[];
}

function parseBody(cursor: Cursor, clauses: Clauses): void {
  if (cursor.take("NODE") || cursor.take("EDGE") || cursor.take("FILETABLE")) return;
  skipLocking(cursor);
  const { line } = cursor.token;
  if (cursor.take("REPLICA", "OF") || cursor.take("CLONE", "OF"))
    clauses.query = selectAll(tableRelation(parseReference(cursor)), line);
  else if (cursor.take("EXECUTE")) clauses.query = parseExecutedText(cursor);
  else if (cursor.is("string")) clauses.more.push(parseMetricView(cursor, clauses.table));
  else if (cursor.rules.copiesByName && !startsQuery(cursor)) {
    const model = parseReference(cursor);
    if (cursor.at("(")) cursor.gap("sql-filled-elsewhere", { origin: "a table function" });
    else if (cursor.take("WITH", "DATA")) clauses.query = selectAll(tableRelation(model), line);
    else clauses.like = model;
    if (clauses.query) cursor.skipUntil();
    else cursor.skipGroup();
    return;
  } else clauses.query = parseQuery(cursor);
  // An ON that belongs to the query shows that it was not read to its end.
  if (cursor.at("ON") && !/^(COMMIT|CLUSTER)$/.test(cursor.peek().key)) cursor.fail("the end of the query");
  if (!clauses.query || AFTER_QUERY.has(cursor.token.key)) cursor.skipUntil();
}

/** Hive declares further columns here. Other systems name existing ones, or functions of them. */
function parsePartitionColumns(cursor: Cursor, clauses: Clauses): void {
  if (!cursor.at("(")) return;
  const listed = cursor.tokens.slice(cursor.index + 1, cursor.token.close);
  if (listed[0]?.kind !== "symbol" && listed[1]?.kind === "word")
    clauses.partitions.push(...parseTableElements(cursor).columns);
  else if (!listed.some(({ key }) => key === "("))
    clauses.partitionKeys.push(...listed.filter(({ key }) => key !== ","));
}

const LIKE_STRATEGIES = words("INCLUDING EXCLUDING OVERWRITING");

/** In Flink's `LIKE t (EXCLUDING ALL INCLUDING OPTIONS)`, a feature's own strategy overrules that for `ALL`. */
function parseLike(cursor: Cursor, clauses: Clauses): void {
  clauses.like = parseReference(cursor);
  if (!cursor.at("(") || !LIKE_STRATEGIES.has(cursor.peek().key)) return;
  const strategies = new Map<string, string>();
  cursor.expect("(");
  while (LIKE_STRATEGIES.has(cursor.token.key)) {
    const strategy = cursor.next().key;
    strategies.set(cursor.next().key, strategy);
    cursor.take(",");
  }
  cursor.expect(")");
  clauses.ownOptions = (strategies.get("OPTIONS") ?? strategies.get("ALL")) === "EXCLUDING";
}

function atBareQuery(cursor: Cursor): boolean {
  if (cursor.rules.endsAtVerb) return false;
  if (cursor.at("WITH"))
    return cursor.peek(2).key === "AS" && cursor.peek(3).key === "(" && atQuery(cursor, cursor.index + 4);
  return cursor.at("SELECT") || (cursor.at("(") && /^(SELECT|WITH|\()$/.test(cursor.peek().key) && startsQuery(cursor));
}

/** A dynamic table's own way to refresh, in which `SELF` is the table. */
function parseRefresh(cursor: Cursor, clauses: Clauses): void {
  cursor.self = clauses.table;
  try {
    clauses.more.push({ kind: "query", query: cursor.parenthesized(parseQueryOrWrite) });
  } finally {
    cursor.self = undefined;
  }
}

/** Reads a clause that says where the table's rows or columns come from, if one is here. */
function takeLineageClause(cursor: Cursor, clauses: Clauses): boolean {
  const { key, line } = cursor.token;
  const after = cursor.peek();
  if (atBareQuery(cursor) || cursor.take("AS")) parseBody(cursor, clauses);
  else if (cursor.dialect === "clickhouse" && cursor.take("ENGINE")) parseEngine(cursor, clauses);
  else if (cursor.speaks("mysql") && key === "UNION" && cursor.take("UNION")) parseMerged(cursor, clauses);
  else if (cursor.at("SOURCE", "(")) parseDictionarySource(cursor.past(), clauses);
  else if (cursor.dialect === "sqlite" && cursor.take("USING")) parseModule(cursor, clauses);
  else if (cursor.take("LIKE")) parseLike(cursor, clauses);
  else if (cursor.take("PARTITION", "OF")) clauses.like = parseReference(cursor);
  else if (cursor.take("INHERITS")) clauses.parents.push(...cursor.parenthesized(() => cursor.list(parseReference)));
  else if (
    (key === "COPY" && cursor.dialect === "bigquery") ||
    key === "CLONE" ||
    (key === "ON" && clauses.what === "stream" && STREAM_SOURCES.has(after.key))
  ) {
    cursor.next();
    while (key === "ON" && cursor.takeAny(STREAM_SOURCES));
    if (cursor.dialect === "clickhouse") cursor.take("AS");
    clauses.query = selectAll(tableRelation(parseReference(cursor)), line);
    cursor.skipUntil();
  } else if (cursor.take("PARTITIONED", "BY")) parsePartitionColumns(cursor, clauses);
  else if (cursor.take("WITH", "PARTITION", "COLUMNS")) parsePartitionColumns(cursor, clauses);
  else if (cursor.take("LOCATION") || cursor.take("URL")) {
    cursor.take("=");
    if (cursor.at("(")) clauses.locations.push(...cursor.parenthesized(() => cursor.list(parseLocation)));
    else if (atLocation(cursor)) clauses.locations.push(parseLocation(cursor));
  } else if (cursor.take("USING", "TEMPLATE")) clauses.query = parseQuery(cursor);
  else if (cursor.take("BACKFILL", "FROM"))
    clauses.more.push({ kind: "transfer", from: [parseReference(cursor)], to: clauses.table });
  else if (cursor.at("REFRESH", "USING", "(")) parseRefresh(cursor.past().past(), clauses);
  else if (key === "FROM" && after.kind !== "symbol" && cursor.peek(-1).key !== "VALUES")
    parseOrigin(cursor.past(), clauses);
  else return false;
  return true;
}

/** Reads one clause, and says whether the list of columns may still follow it. */
function parseClause(cursor: Cursor, clauses: Clauses): boolean {
  const { key } = cursor.token;
  const after = cursor.peek();
  if (key === "ENGINE" && cursor.speaks("mysql")) noteLinkingEngine(cursor);
  if (BEFORE_AS.has(key) && after.key === "AS" && !atQuery(cursor, cursor.index + 2)) {
    if (key === "STORED") clauses.format ??= cursor.peek(2).key === "ICEBERG" ? "iceberg" : "hive";
    cursor.past().past().skip();
  } else if (cursor.rules.connectors && cursor.take("INCLUDE")) {
    while (!/^(INCLUDE|WITH|FORMAT|ENVELOPE)$/.test(cursor.token.key) && !cursor.atStatementEnd()) cursor.skip();
  } else if (takeLineageClause(cursor, clauses)) return false;
  else if (OPTION_GROUPS.has(key) && after.key === "(") parseOptions(cursor.past(), clauses.options);
  else if (cursor.take("USING") || cursor.take("STORED", "BY")) clauses.format = cursor.token.text.toLowerCase();
  else if (cursor.take("COMMENT")) {
    cursor.take("=");
    clauses.description = cursor.next().text;
    return true;
  } else if (
    key === "TO" &&
    clauses.what === "view" &&
    cursor.dialect === "clickhouse" &&
    !/^(DISK|VOLUME)$/.test(after.key)
  ) {
    clauses.to = parseReference(cursor.past());
    return true;
  } else if (
    cursor.take("ON", "CLUSTER") ||
    cursor.take("IN", "CLUSTER") ||
    cursor.take("CLUSTER", "BY") ||
    cursor.take("UUID")
  ) {
    cursor.take("LINEAR");
    cursor.skip();
    return true;
  } else if (cursor.take("COPY", "GRANTS")) return true;
  else if (cursor.is("word") && after.key === "=") {
    parseOption(cursor, clauses.options);
    return key !== "ENGINE";
  } else cursor.skip();
  return false;
}

/** Teradata's options, and the schedule of a ClickHouse view, stand between the name and the columns. */
function skipLeadingOptions(cursor: Cursor): void {
  if (!cursor.at(",") && !(cursor.at("REFRESH") && cursor.dialect === "clickhouse")) return;
  while (!/^(\(|AS|TO|ENGINE|ORDER|PARTITION|PRIMARY)$/.test(cursor.token.key) && !cursor.atStatementEnd())
    cursor.skip();
}

/** Reads all that follows the name in a CREATE. Only at the start is a parenthesis the list of columns. */
export function parseClauses(cursor: Cursor, table: Reference, what: Definition["kind"]): Clauses {
  const clauses: Clauses = {
    table,
    what,
    columns: [],
    partitions: [],
    partitionKeys: [],
    parents: [],
    locations: [],
    options: new Map(),
    more: [],
  };
  let listMayFollow = true;
  skipLeadingOptions(cursor);
  while (!clauses.query && !cursor.atStatementEnd() && !cursor.at("CREATE")) {
    if (listMayFollow && !cursor.at(",")) skipLeadingOptions(cursor);
    if (listMayFollow && cursor.at("(") && !atBareQuery(cursor)) {
      Object.assign(clauses, parseTableElements(cursor));
      listMayFollow = false;
    } else if (!cursor.atStatementEnd()) listMayFollow = parseClause(cursor, clauses) && listMayFollow;
  }
  return clauses;
}
