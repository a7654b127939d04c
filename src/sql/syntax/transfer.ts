import type { Action } from "./actions.ts";
import type { Cursor } from "./cursor.ts";
import { parseTerm } from "./expression.ts";
import { words } from "./keywords.ts";
import { atLocation, parseLocation, parseNameList, parseReference } from "./names.ts";
import { parseQuery, parseQueryOrWrite, startsQuery } from "./query.ts";
import { parseRelation } from "./relation.ts";
import { type Options, parseOptions } from "./table-options.ts";
import { type Name, type Query, type Reference, selectAll, type Term, tableRelation } from "./tree.ts";
import { parseAssignments } from "./update.ts";

const STREAMS = words("STDIN STDOUT PSTDIN PSTDOUT PROGRAM");
const LOAD_WORDS = words("INPATH INFILE INTO OVERWRITE FROM");
const FROM = words("FROM");

function parseEnd(cursor: Cursor): Reference | undefined {
  if (cursor.at("PROGRAM") && cursor.peek().kind === "string") {
    if (cursor.peek(-1).key === "TO") cursor.gap("sql-sent-elsewhere", { destination: "a program" });
    else cursor.gap("sql-filled-elsewhere", { origin: "a program" });
  }
  if (cursor.takeAny(STREAMS)) return undefined;
  return atLocation(cursor) ? parseLocation(cursor) : parseReference(cursor);
}

/** psql takes a file's name without quotes. */
function parseFarEnd(cursor: Cursor): Reference | undefined {
  if (cursor.dialect === "vertica") cursor.take("LOCAL");
  if (!cursor.speaks("postgres") || cursor.is("string") || STREAMS.has(cursor.token.key)) return parseEnd(cursor);
  const first = cursor.token;
  do cursor.skip();
  while (cursor.isGlued() && !cursor.atStatementEnd());
  return { kind: "path", parts: [{ text: cursor.textFrom(first), quoted: true }] };
}

function write(query: Query, table: Reference | undefined): Action {
  return { kind: "query", query: table ? { kind: "insert", table, query } : query };
}

function parseCopyRows(cursor: Cursor): Action[] {
  if (cursor.at("(")) {
    const query = cursor.parenthesized(parseQueryOrWrite);
    cursor.expect("TO");
    return [write(query, parseFarEnd(cursor))];
  }
  const near = parseEnd(cursor) ?? cursor.fail("a table");
  const columns = cursor.at("(") ? parseNameList(cursor) : [];
  if (cursor.take("TO")) {
    const to = parseFarEnd(cursor);
    const { line } = cursor.token;
    const items = columns.map(
      (name) => ({ expression: { kind: "column", parts: [name], line }, text: name.text, line }) as const,
    );
    return [
      write(
        items.length > 0 ? { ...selectAll(tableRelation(near), line), items } : selectAll(tableRelation(near), line),
        to,
      ),
    ];
  }
  if (!cursor.take("FROM"))
    return cursor.peek().key === "=" || cursor.atStatementEnd()
      ? [{ kind: "transfer", from: [], to: near }]
      : cursor.fail("FROM or TO");
  if (startsQuery(cursor))
    return [{ kind: "query", query: { kind: "insert", table: near, columns, query: parseQuery(cursor) } }];
  const from = cursor.list(parseFarEnd).filter((end) => end !== undefined);
  return [{ kind: "transfer", from, to: near, columns }];
}

export function parseCopy(cursor: Cursor): Action[] {
  cursor.next();
  cursor.take("FILES");
  cursor.take("INTO");
  const actions = parseCopyRows(cursor);
  cursor.skipUntil();
  return actions;
}

export function parseUnload(cursor: Cursor): Action[] {
  cursor.next();
  cursor.expect("(");
  let query: Query;
  if (cursor.is("string")) {
    const inner = cursor.inside(cursor.next());
    query = parseQuery(inner);
    if (!inner.atStatementEnd()) inner.fail("the end of the query");
    cursor.gaps.push(...inner.gaps);
  } else query = parseQuery(cursor);
  cursor.expect(")");
  cursor.expect("TO");
  const to = parseLocation(cursor);
  cursor.skipUntil();
  return [write(query, to)];
}

function parseUris(cursor: Cursor): Reference[] {
  const options: Options = new Map();
  parseOptions(cursor, options);
  const uris = (options.get("uris") ?? options.get("uri"))?.split(",") ?? [];
  return uris.map((text) => ({ kind: "path", parts: [{ text, quoted: true }] }));
}

/** The columns that MySQL fills from a file: those that it lists, and those that SET works out from variables. */
function parseLoaded(cursor: Cursor): Name[] {
  while (!cursor.at("(") && !cursor.at("SET") && !cursor.atStatementEnd())
    if (cursor.take("PARTITION") || !cursor.take("CHARACTER", "SET")) cursor.skip();
  const listed = cursor.at("(") ? parseNameList(cursor).filter(({ text }) => !text.startsWith("@")) : undefined;
  const assignments = cursor.take("SET") ? parseAssignments(cursor) : [];
  if (assignments.some(({ value }) => /\bselect\b/i.test(value.text)))
    cursor.gap("sql-clause-skipped", { clause: "A query in LOAD DATA" });
  const worked = assignments.flatMap(({ columns, value }) =>
    value.text.includes("@") ? (columns[0]?.at(-1) ?? []) : [],
  );
  return listed ? [...listed, ...worked] : [];
}

/** `LOAD DATA` of Hive, MySQL and BigQuery. Any other LOAD brings in an extension. */
export function parseLoad(cursor: Cursor): Action[] {
  cursor.next();
  if (!cursor.take("DATA") && !cursor.take("XML")) {
    if (/^(LABEL|FROM|CLIENT|TABLE)$/.test(cursor.token.key))
      cursor.gap("sql-statement-skipped", { statement: "LOAD" });
    cursor.skipUntil();
    return [];
  }
  cursor.skipUntil(LOAD_WORDS);
  const from: Reference[] = [];
  if (cursor.take("INPATH") || cursor.take("INFILE") || cursor.take("FROM", "S3")) from.push(parseLocation(cursor));
  cursor.skipUntil(LOAD_WORDS);
  while (cursor.takeAny(LOAD_WORDS) || cursor.take("TEMP") || cursor.take("TABLE"));
  const to = parseReference(cursor);
  const columns = cursor.speaks("mysql") ? parseLoaded(cursor) : [];
  cursor.skipUntil(FROM);
  if (cursor.take("FROM", "FILES")) from.push(...parseUris(cursor));
  cursor.skipUntil();
  return [{ kind: "transfer", from, to, columns }];
}

export function parseBulkInsert(cursor: Cursor): Action[] {
  cursor.next();
  cursor.expect("INSERT");
  const to = parseReference(cursor);
  cursor.expect("FROM");
  const from = [parseLocation(cursor)];
  cursor.skipUntil();
  return [{ kind: "transfer", from, to }];
}

/** BigQuery's `EXPORT DATA` and Hive's `EXPORT TABLE`. */
export function parseExport(cursor: Cursor): Action[] {
  cursor.next();
  if (cursor.take("DATA")) {
    while (!cursor.take("OPTIONS")) cursor.skip();
    const [to] = parseUris(cursor);
    cursor.take("AS");
    return [write(parseQuery(cursor), to)];
  }
  const table = cursor.take("TABLE") ? parseReference(cursor) : undefined;
  if (!table && cursor.at("TO") && cursor.peek(2).key === "(") {
    const options: Options = new Map();
    parseOptions(cursor.past().past(), options);
    while (!cursor.take("AS")) cursor.skip();
    const text = options.get("directory");
    return [
      write(parseQuery(cursor), text === undefined ? undefined : { kind: "path", parts: [{ text, quoted: true }] }),
    ];
  }
  if (!table) cursor.gap("sql-statement-skipped", { statement: "EXPORT" });
  while (table && !cursor.take("TO")) cursor.skip();
  const actions: Action[] = table ? [{ kind: "transfer", from: [table], to: parseLocation(cursor) }] : [];
  cursor.skipUntil();
  return actions;
}

/** Databricks' `APPLY CHANGES INTO` and `AUTO CDC INTO`, which copy a change feed's columns by name. */
export function parseApplyChanges(cursor: Cursor): Action[] {
  const { line } = cursor.token;
  if (!cursor.take("APPLY", "CHANGES", "INTO") && !cursor.take("AUTO", "CDC", "INTO")) cursor.fail("a statement");
  const table = parseReference(cursor);
  cursor.expect("FROM");
  const all = selectAll(parseRelation(cursor), line);
  const where: Term[] = [];
  let { items } = all;
  while (!cursor.atStatementEnd()) {
    if (cursor.take("COLUMNS")) items = cursor.list(parseTerm);
    else if (cursor.take("KEYS") || cursor.take("WHEN") || cursor.take("SEQUENCE", "BY")) where.push(parseTerm(cursor));
    else cursor.skip();
  }
  return [{ kind: "query", query: { kind: "insert", table, byName: true, query: { ...all, items, where } } }];
}
