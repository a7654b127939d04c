import type { Cursor } from "./cursor.ts";
import { takeEarlierResult } from "./earlier-results.ts";
import { parseExpression, parseOperand, parseTerm } from "./expression.ts";
import { CLAUSE_WORDS, RESERVED, TABLE_HINTS, words } from "./keywords.ts";
import {
  atBareAlias,
  atLocation,
  atWatermark,
  parseAlias,
  parseDottedName,
  parseLocation,
  parseNameList,
  parseReference,
} from "./names.ts";
import { atQuery, parseQueryOrWrite, parseValues } from "./query.ts";
import { atResample, parsePivot, parseRecognize, parseResample, parseUnpivot } from "./reshape.ts";
import { skipSample } from "./result-clauses.ts";
import { parseItem } from "./select.ts";
import { plainAlias, plainTable } from "./short-cuts.ts";
import { functionOver, parseTableFunction } from "./table-function.ts";
import {
  type Alias,
  derived,
  type Join,
  type Name,
  NO_ALIAS,
  type Relation,
  STAR,
  selectAll,
  type Term,
  tableRelation,
} from "./tree.ts";

const JOIN_WORDS =
  words(`NATURAL INNER LEFT RIGHT FULL OUTER CROSS SEMI ANTI ASOF POSITIONAL GLOBAL ANY ALL PASTE HASH LOOP
  MERGE NULLAWARE REMOTE DIRECTED ARRAY REDUCE REPLICATE REDISTRIBUTE`);
const INDEX_HINTS = words("USE FORCE IGNORE");
const TIME_TRAVEL = words("AT BEFORE CHANGES END");
const VERSIONS = words("VERSION TIMESTAMP SYSTEM_TIME SYSTEM_VERSION");
const ENDS_RELATION = words(", ) ; WHERE ON JOIN");
const AFTER_WITHIN = words("ON");
const VERBS = words("SHOW DESCRIBE DESC SUMMARIZE EXPLAIN CALL EXECUTE EXEC PRAGMA SUBSCRIBE");
const WRITES = words("INSERT UPDATE DELETE MERGE");

export function parseFrom(cursor: Cursor): Relation {
  return parseJoins(cursor, parseRelation(cursor));
}

function crossJoin(right: Relation, line: number): Join {
  return { right, on: [], using: [], side: "inner", line };
}

function parseLateralView(cursor: Cursor): Relation {
  cursor.take("OUTER");
  const call = parseTableFunction(cursor, parseReference(cursor).parts);
  const name = atBareAlias(cursor) ? cursor.name() : undefined;
  const columns = cursor.take("AS") || atBareAlias(cursor) ? cursor.list(() => cursor.name()) : [];
  return { ...call, alias: { name, columns } };
}

function parseArrayJoin(cursor: Cursor): Relation {
  const item = parseItem(cursor);
  const name = item.alias ?? (item.expression.kind === "column" ? item.expression.parts.at(-1) : undefined);
  return functionOver("ARRAY JOIN", [item], { name, columns: [] }, item.line);
}

export function parseJoinCondition(cursor: Cursor): Pick<Join, "on" | "using"> {
  const on: Term[] = [];
  let using: Name[] = [];
  if (cursor.take("WITHIN")) cursor.skipUntil(AFTER_WITHIN);
  if (cursor.take("MATCH_CONDITION")) on.push(cursor.parenthesized(parseTerm));
  const matched = on.length;
  while (cursor.at("ON") && !/^(CONFLICT|DUPLICATE|COMMIT)$/.test(cursor.peek().key)) {
    cursor.next();
    on.push(parseTerm(cursor));
  }
  if (on.length === matched && cursor.peek().key !== "SAMPLE" && cursor.take("USING")) {
    using = cursor.at("(") ? parseNameList(cursor) : cursor.list(() => cursor.name());
    if (cursor.take("AS")) cursor.name();
  }
  return { on, using };
}

function takeJoinWords(cursor: Cursor): string[] | undefined {
  const found: string[] = [];
  while (JOIN_WORDS.has(cursor.peek(found.length).key)) found.push(cursor.peek(found.length).key);
  const { key } = cursor.peek(found.length);
  if (key !== "JOIN" && key !== "STRAIGHT_JOIN" && !(key === "APPLY" && found.length > 0)) return undefined;
  cursor.moveTo(cursor.index + found.length + 1);
  if (cursor.dialect === "starrocks" && cursor.at("[")) cursor.skip();
  return found;
}

function sideOf(cursor: Cursor, found: readonly string[]): Join["side"] {
  const isSemi = found.includes("SEMI") || found.includes("ANTI");
  if (found.includes("RIGHT")) return isSemi && cursor.dialect !== "clickhouse" ? "right semi" : "right";
  if (isSemi) return "semi";
  return found.includes("FULL") ? "full" : found.includes("LEFT") ? "left" : "inner";
}

export function parseJoins(cursor: Cursor, start: Relation): Relation {
  let first = start;
  let joins: Join[] = [];
  const whole = (): Relation => (joins.length === 0 ? first : { kind: "joins", first, joins, alias: NO_ALIAS });
  for (;;) {
    const { line } = cursor.token;
    if (cursor.take(",")) joins.push(crossJoin(parseRelation(cursor), line));
    else if (!cursor.is("word") || cursor.at("WHERE")) break;
    else if (cursor.take("LATERAL", "VIEW")) joins.push(crossJoin(parseLateralView(cursor), line));
    else if (cursor.at("PIVOT") || cursor.at("UNPIVOT")) {
      const { index } = cursor;
      [first, joins] = [parseReshapes(cursor, whole()), []];
      if (cursor.index === index) break;
    } else {
      const found = takeJoinWords(cursor);
      if (!found) break;
      if (found.includes("ARRAY")) joins.push(...cursor.list(() => crossJoin(parseArrayJoin(cursor), line)));
      else {
        const right = parseRelation(cursor);
        const { on, using } = parseJoinCondition(cursor);
        joins.push({
          right,
          on,
          using: found.includes("NATURAL") ? "natural" : using,
          side: sideOf(cursor, found),
          line,
        });
      }
    }
  }
  return whole();
}

function takePeriod(cursor: Cursor): boolean {
  const marked = cursor.at("FOR") && VERSIONS.has(cursor.peek().key);
  if (marked || cursor.at("FOR", "SYSTEM", "TIME")) cursor.moveTo(cursor.index + (marked ? 2 : 3));
  else if (VERSIONS.has(cursor.token.key) && cursor.peek().key === "AS" && cursor.peek(2).key === "OF") cursor.next();
  else if (!cursor.at("AS", "OF") && !cursor.take("VERSIONS", "BETWEEN")) return false;
  if (cursor.take("ALL")) return true;
  const isMoment = cursor.take("AS", "OF");
  if (!isMoment && !cursor.take("FROM") && !cursor.take("BETWEEN")) cursor.take("CONTAINED", "IN");
  if (!cursor.take("SCN") && cursor.dialect === "oracle") cursor.take("TIMESTAMP");
  if (isMoment) cursor.rowChoices.push(parseTerm(cursor));
  else
    do parseExpression(cursor);
    while (cursor.take("TO"));
  return true;
}

/** `FOR PORTION OF valid FROM a TO b`, after the table that an UPDATE or a DELETE changes. */
function parsePortion(cursor: Cursor): void {
  cursor.moveTo(cursor.index + 4);
  cursor.expect("FROM");
  do parseExpression(cursor);
  while (cursor.take("TO"));
}

/** Hints, samples and time travel: none changes which table is read. */
function skipTableOptions(cursor: Cursor): void {
  for (;;) {
    const { key } = cursor.token;
    const after = cursor.peek();
    if (key === "(" && TABLE_HINTS.has(after.key)) cursor.skip();
    else if (key === "FOR" && after.key === "PORTION") parsePortion(cursor);
    else if (key === "FOR" && after.key === "PATH") cursor.moveTo(cursor.index + 2);
    else if (atWatermark(cursor)) {
      while (!cursor.take("DELAY", "OF")) cursor.skip();
      parseOperand(cursor);
    } else if (cursor.is("variable") && cursor.isGlued()) cursor.next();
    else if (!cursor.is("word")) return;
    else if (
      after.key === "(" &&
      (key === "PARTITION" ||
        key === "SUBPARTITION" ||
        TIME_TRAVEL.has(key) ||
        (key === "WITH" && cursor.peek(2).key !== "SELECT"))
    ) {
      cursor.next();
      cursor.skip();
    } else if (
      key === "TABLESAMPLE" ||
      (key === "SAMPLE" && (after.key === "(" || after.kind === "number" || cursor.peek(2).key === "("))
    ) {
      cursor.next();
      skipSample(cursor);
    } else if (INDEX_HINTS.has(key) && (after.key === "INDEX" || after.key === "KEY")) {
      while (!cursor.at("(")) cursor.skip();
      cursor.skip();
    } else if (cursor.take("INDEXED", "BY")) cursor.name();
    else if (
      !takePeriod(cursor) &&
      !cursor.take("NOT", "INDEXED") &&
      !(cursor.dialect === "clickhouse" && cursor.take("FINAL"))
    )
      return;
  }
}

export function parseReshapes(cursor: Cursor, input: Relation): Relation {
  let relation = input;
  const { depth } = cursor;
  for (;;) {
    const opens = cursor.peek().key === "(" || /^(INCLUDE|EXCLUDE|XML)$/.test(cursor.peek().key);
    if (!opens) break;
    if (cursor.take("PIVOT")) relation = parsePivot(cursor, relation);
    else if (cursor.take("UNPIVOT")) relation = parseUnpivot(cursor, relation);
    else if (cursor.take("MATCH_RECOGNIZE")) relation = parseRecognize(cursor, relation);
    else if (atResample(cursor)) relation = parseResample(cursor, relation);
    else break;
    cursor.enter();
    skipTableOptions(cursor);
  }
  cursor.depth = depth;
  return relation;
}

function parseNested(cursor: Cursor): Relation {
  cursor.next();
  if (
    VERBS.has(cursor.token.key) &&
    cursor.peek().kind === "word" &&
    !atQuery(cursor) &&
    !/^(JOIN|AS)$/.test(cursor.peek().key)
  )
    cursor.fail("a query or a table");
  const inner =
    atQuery(cursor) || WRITES.has(cursor.token.key) ? derived(parseQueryOrWrite(cursor)) : parseFrom(cursor);
  if (cursor.take("WITH", "CHECK") || cursor.take("WITH", "READ")) cursor.skipUntil();
  cursor.expect(")");
  return inner;
}

function parseBase(cursor: Cursor): Relation {
  const { line } = cursor.token;
  // Db2 reads the rows that a write changes: `FINAL TABLE (INSERT ...)`.
  if (cursor.peek().key === "TABLE" && cursor.peek(2).key === "(" && /^(FINAL|NEW|OLD)$/.test(cursor.token.key)) {
    const write = cursor.past().past().parenthesized(parseQueryOrWrite);
    const returning = { items: [{ expression: STAR, text: "*", line }], into: undefined, columns: [] };
    return derived(
      write.kind === "insert" || write.kind === "update" || write.kind === "merge" ? { ...write, returning } : write,
    );
  }
  if (cursor.at("(")) return parseNested(cursor);
  const earlier = takeEarlierResult(cursor);
  if (earlier) return earlier;
  if (cursor.at("VALUES") && (cursor.dialect !== "clickhouse" || cursor.peek(2).kind !== "string"))
    return derived(parseValues(cursor));
  if (cursor.take("{", "OJ")) {
    const inner = parseFrom(cursor);
    cursor.expect("}");
    return inner;
  }
  if (atLocation(cursor) && !(cursor.is("string") && cursor.dialect === "bigquery")) {
    const files = tableRelation(parseLocation(cursor));
    cursor.skipGroup();
    return files;
  }
  if (cursor.take("ROWS", "FROM"))
    return functionOver(
      "UNNEST",
      cursor.parenthesized(() => cursor.list(parseTerm)),
      NO_ALIAS,
      line,
    );
  if (cursor.dialect === "redshift" && cursor.take("UNPIVOT"))
    return functionOver("UNNEST", [parseTerm(cursor)], NO_ALIAS, line);
  if (cursor.at("VALUES")) return parseTableFunction(cursor, parseDottedName(cursor));
  if (
    cursor.peek().kind === "word" &&
    !RESERVED.has(cursor.peek().key) &&
    !CLAUSE_WORDS.has(cursor.peek().key) &&
    !cursor.rules.endsAtVerb
  )
    cursor.take("TABLE");
  const start = cursor.index;
  const table = parseReference(cursor);
  if (cursor.at("(") && !TABLE_HINTS.has(cursor.peek().key)) return parseTableFunction(cursor, table.parts);
  if (cursor.at("[")) {
    cursor.moveTo(start);
    return functionOver("UNNEST", [{ expression: parseOperand(cursor), text: "", line }], NO_ALIAS, line);
  }
  if (cursor.speaks("postgres")) cursor.take("*");
  return tableRelation(table);
}

function withAlias(relation: Relation, alias: Alias, line: number): Relation {
  if (alias === NO_ALIAS) return relation;
  if (relation.kind === "table" && relation.alias === NO_ALIAS) return { kind: "table", table: relation.table, alias };
  return relation.alias === NO_ALIAS
    ? { ...relation, alias }
    : { kind: "derived", query: selectAll(relation, line), alias };
}

function parseOrdinal(cursor: Cursor): Name | undefined {
  if (cursor.take("WITH", "ORDINALITY")) return { text: "ordinality", quoted: false };
  if (cursor.take("WITH", "OFFSET")) return parseAlias(cursor).name ?? { text: "offset", quoted: false };
  return cursor.dialect === "redshift" && cursor.peek().key !== "TIME" && cursor.take("AT") ? cursor.name() : undefined;
}

export function parseRelation(cursor: Cursor): Relation {
  const { line } = cursor.token;
  const table = plainTable(cursor);
  if (table) return ENDS_RELATION.has(cursor.token.key) ? table : parseSuffixes(cursor, table, undefined, line);
  cursor.enter();
  const leading = cursor.rules.namesFirst && cursor.peek().key === ":" ? cursor.name() : undefined;
  if (leading) cursor.next();
  if (!cursor.take("LATERAL")) cursor.take("::");
  const opens = cursor.peek().key === "(" || (cursor.peek().kind !== "symbol" && cursor.peek().kind !== "end");
  if (opens && !cursor.take("ONLY") && cursor.rules.streamReads && !/^(AS|WHERE)$/.test(cursor.peek().key))
    cursor.take("STREAM");
  const base = parseBase(cursor);
  const relation = !leading && ENDS_RELATION.has(cursor.token.key) ? base : parseSuffixes(cursor, base, leading, line);
  cursor.leave();
  return relation;
}

/** What may follow a table: options, its alias, an ordinal and pivots. */
function parseSuffixes(cursor: Cursor, base: Relation, leading: Name | undefined, line: number): Relation {
  const alias = leading ? undefined : plainAlias(cursor);
  if (alias) return withAlias(base, alias, line);
  let relation = base;
  let ordinal = parseOrdinal(cursor);
  skipTableOptions(cursor);
  if (!atResample(cursor))
    relation = withAlias(relation, leading ? { name: leading, columns: [] } : parseAlias(cursor), line);
  if (!ordinal && ENDS_RELATION.has(cursor.token.key)) return relation;
  ordinal ??= parseOrdinal(cursor);
  if (ordinal && relation.kind === "function") relation = { ...relation, ordinal };
  else if (ordinal && relation.kind === "table") {
    const array: Term = { expression: { kind: "column", parts: relation.table.parts, line }, text: "", line };
    relation = { ...functionOver("UNNEST", [array], relation.alias, line), ordinal };
  }
  skipTableOptions(cursor);
  if (cursor.dialect === "oracle" && cursor.take("PARTITION", "BY")) cursor.rowChoices.push(parseTerm(cursor));
  return parseReshapes(cursor, relation);
}
