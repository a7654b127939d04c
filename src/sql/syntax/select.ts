import { parseWindow } from "./call.ts";
import type { Cursor } from "./cursor.ts";
import { operation, parseExpression, parseKey, parseSortKey, parseTerm } from "./expression.ts";
import { RESERVED, SET_OPERATORS, words } from "./keywords.ts";
import { atBareAlias, parseAliasName, parseDottedName, parseLocation, parseNameList, parseReference } from "./names.ts";
import { parseFrom } from "./nested.ts";
import { takeResultClause, takeSort } from "./result-clauses.ts";
import { plainOperand } from "./short-cuts.ts";
import { starOfPattern } from "./star.ts";
import type { Expression } from "./tree.ts";
import {
  derived,
  type Item,
  NO_ALIAS,
  plainName,
  type Relation,
  type Select,
  STAR,
  type Term,
  type Window,
} from "./tree.ts";

const MODIFIERS = words(`ALL HIGH_PRIORITY STRAIGHT_JOIN SQL_SMALL_RESULT SQL_BIG_RESULT SQL_BUFFER_RESULT SQL_CACHE
  SQL_NO_CACHE SQL_CALC_FOUND_ROWS`);
const DISTINCTS = words("DISTINCT DISTINCTROW UNIQUE");
const TEMPORARY = words("TEMP TEMPORARY");
const KSQL_WINDOWS = words("TUMBLING HOPPING SESSION");
const AFTER_OUTFILE = words("FROM");
const AFTER_ITEMS = words("FROM ) ; UNION INTERSECT EXCEPT WHERE |>");
const ASSIGNERS = words("= += -= *= /= :=");

export function parseItem(cursor: Cursor): Item {
  const first = cursor.token;
  const after = cursor.peek().key;
  const plain = after === "," && plainOperand(cursor);
  if (plain) return { expression: plain, text: cursor.textFrom(first), line: first.line, alias: undefined };
  const leads =
    (cursor.dialect === "tsql" && after === "=" && (cursor.atName() || cursor.is("string"))) ||
    (cursor.rules.namesFirst && after === ":" && cursor.atName());
  if (leads) {
    const alias = parseAliasName(cursor);
    cursor.next();
    return { ...parseTerm(cursor), alias };
  }
  const variable = first.kind === "variable" && after === ":=" ? cursor.next().text : undefined;
  if (variable) cursor.next();
  const written = parseExpression(cursor);
  const value = (cursor.rules.patternColumns && !cursor.at("AS") && starOfPattern(written)) || written;
  const expression: Expression = variable ? { kind: "setting", variable, value } : value;
  const text = cursor.textFrom(first);
  const { line } = first;
  // Teradata names a value in a parenthesis after it: `kg (NAMED weight)`.
  if (cursor.rules.attributes && cursor.peek(-3).key === "NAMED" && cursor.peek(-1).key === ")")
    return { expression, text, line, alias: cursor.peek(-2) };
  if (cursor.at(",")) return { expression, text, line, alias: undefined };
  const marked = cursor.take("AS");
  if (marked && cursor.at("(")) return { expression, text, line, aliases: parseNameList(cursor) };
  const named = marked || (expression.kind !== "star" && (atBareAlias(cursor) || cursor.is("string")));
  return { expression, text, line, alias: named ? parseAliasName(cursor) : undefined };
}

export function parseItems(cursor: Cursor): Item[] {
  const items: Item[] = [];
  const variables: string[] = [];
  do {
    if (
      items.length > 0 &&
      (AFTER_ITEMS.has(cursor.token.key) || cursor.token.kind === "end") &&
      allowsTrailingComma(cursor)
    )
      break;
    if (cursor.dialect === "tsql" && cursor.is("variable") && ASSIGNERS.has(cursor.peek().key)) {
      const name = cursor.next().text;
      variables.push(name);
      const appends = cursor.next().key === "+=";
      const item = parseItem(cursor);
      const operands = [{ kind: "variable", name } as const, item.expression];
      items.push(appends ? { ...item, expression: { kind: "operation", operands, concatenates: true } } : item);
    } else items.push(parseItem(cursor));
  } while (cursor.take(","));
  if (variables.length > 0) cursor.into = { kind: "variables", variables };
  return items;
}

/** Hive's `TRANSFORM (...) USING 'script'`: any column that the script gives may come from any that it takes. */
function parseTransform(cursor: Cursor): Item[] | undefined {
  if (!cursor.at("TRANSFORM", "(") || !/^(USING|ROW|RECORDWRITER)$/.test(cursor.afterGroup(1).key)) return undefined;
  const first = cursor.next();
  const expression = operation(cursor.parenthesized(() => cursor.list(parseExpression)));
  const text = cursor.textFrom(first);
  while (!cursor.take("USING")) cursor.skip();
  cursor.next();
  let aliases = ["key", "value"].map(plainName);
  if (cursor.take("AS")) aliases = cursor.at("(") ? parseNameList(cursor) : cursor.list(() => cursor.name());
  cursor.skipUntil(AFTER_OUTFILE);
  return [{ expression, text, line: first.line, aliases }];
}

function allowsTrailingComma(cursor: Cursor): boolean {
  return cursor.at("FROM") || cursor.rules.trailingComma;
}

export function skipTop(cursor: Cursor): void {
  const after = cursor.peek();
  if (!cursor.at("TOP") || !(after.kind === "number" || after.kind === "variable" || after.key === "(")) return;
  cursor.next();
  cursor.skip();
  cursor.take("PERCENT");
  cursor.take("WITH", "TIES");
}

export function parseVariables(cursor: Cursor): string[] {
  return cursor.list(() => {
    cursor.take(":");
    return parseDottedName(cursor)
      .map((part) => part.text)
      .join(".");
  });
}

function parseInto(cursor: Cursor): void {
  const bulk = cursor.take("BULK", "COLLECT");
  if (!cursor.take("INTO")) return;
  if (cursor.take("OUTFILE") || cursor.take("DUMPFILE")) {
    cursor.take("S3");
    cursor.into = { kind: "table", table: parseLocation(cursor), temporary: false };
    cursor.skipUntil(AFTER_OUTFILE);
    return;
  }
  cursor.take("LOCAL");
  const temporary = cursor.peek().key !== "." && cursor.peek().key !== "FROM" && cursor.takeAny(TEMPORARY);
  cursor.take("UNLOGGED");
  const marked = cursor.take("TABLE") || temporary || cursor.token.text.startsWith("#") || cursor.dialect === "tsql";
  if (
    !marked &&
    (bulk || cursor.procedural || cursor.is("variable") || cursor.at(":") || cursor.dialect === "oracle")
  ) {
    cursor.take("STRICT");
    cursor.into = { kind: "variables", variables: parseVariables(cursor) };
  } else {
    cursor.into = { kind: "table", table: parseReference(cursor), temporary };
    if (cursor.take("ON")) cursor.name();
  }
}

/** ROLLUP, CUBE and grouping sets are read as the keys in them. */
function parseGroupKeys(cursor: Cursor, keys: Term[]): void {
  cursor.enter();
  do {
    const first = cursor.token;
    const plain = first.kind === "word" && cursor.peek().key === "," && plainOperand(cursor);
    if (plain) {
      keys.push({ expression: plain, text: first.text, line: first.line });
      continue;
    }
    if (
      RESERVED.has(cursor.token.key) ||
      cursor.at(")") ||
      cursor.peek().key === "BY" ||
      (keys.length > 0 && cursor.atStatementEnd())
    ) {
      if (keys.length === 0 && !cursor.at(")")) cursor.fail("a grouping key");
      break;
    }
    const wrapped =
      cursor.take("GROUPING", "SETS") || (cursor.peek().key === "(" && (cursor.take("ROLLUP") || cursor.take("CUBE")));
    if (wrapped || (cursor.at("(") && cursor.peek().key !== "SELECT" && /^[,)]$/.test(cursor.afterGroup().key))) {
      cursor.parenthesized(() => parseGroupKeys(cursor, keys));
    } else keys.push(parseSortKey(cursor));
    if (cursor.rules.namesAnyExpression && cursor.take("AS")) cursor.name();
  } while (cursor.take(",") || cursor.at("GROUPING", "SETS") || cursor.at("ROLLUP", "("));
  cursor.leave();
}

/** A template's macro may list the same columns in the select list and here. Where they are not known, it gives a star. */
function takeAll(cursor: Cursor): boolean {
  if (!cursor.at("*") && !(cursor.peek().key === "." && cursor.peek(2).key === "*")) return cursor.take("ALL");
  cursor.list(parseExpression);
  return true;
}

function parseNamedWindows(cursor: Cursor, windows: Map<string, Window>): void {
  if (cursor.dialect === "ksql") {
    if (!KSQL_WINDOWS.has(cursor.token.key)) cursor.name();
    cursor.next();
    cursor.skipGroup();
    return;
  }
  do {
    const name = cursor.name().text.toLowerCase();
    cursor.expect("AS");
    windows.set(name, parseWindow(cursor));
  } while (cursor.take(","));
}

/** Vertica's `TIMESERIES slice AS '5 seconds' OVER (ORDER BY ts)` adds a column that is worked out from the window's keys. */
function withTimeSlices(cursor: Cursor, first: Relation): Relation {
  const start = cursor.token;
  const alias = cursor.name();
  while (!cursor.take("OVER")) cursor.skip();
  const slice = {
    alias,
    expression: operation(parseWindow(cursor).keys),
    text: cursor.textFrom(start),
    line: start.line,
  };
  const right = derived({ kind: "select", items: [slice] });
  return {
    kind: "joins",
    first,
    joins: [{ right, on: [], using: [], side: "inner", line: start.line }],
    alias: NO_ALIAS,
  };
}

/** `given` is the FROM clause that Hive puts before several inserts. PL/pgSQL leaves the word SELECT out of a value. */
export function parseSelect(cursor: Cursor, given?: Relation, isWordless = false): Select {
  const { line } = cursor.token;
  const outerAliases = cursor.innerAliases.length;
  const outerChoices = cursor.rowChoices.length;
  let from = cursor.take("FROM") ? parseFrom(cursor) : given;
  let items: Item[] = [{ expression: STAR, text: "*", line }];
  let distinct = false;
  let packs = false;
  let unpacks = false;
  let groupsByAll = false;
  let ordersByAll = false;
  const where: Term[] = [];
  const group: Term[] = [];
  const having: Term[] = [];
  const order: Term[] = [];
  let windows: Map<string, Window> | undefined;
  if (isWordless || cursor.take("SELECT") || cursor.take("PERFORM")) {
    if (cursor.at("WITH") && cursor.peek(2).key === "OPTIONS") cursor.moveTo(cursor.peek(3).close + 1 || cursor.index);
    while (cursor.takeAny(MODIFIERS));
    if (cursor.take("DISTINCT", "ON")) group.push(...cursor.parenthesized(() => cursor.list(parseKey)));
    else distinct = cursor.takeAny(DISTINCTS);
    while (cursor.takeAny(MODIFIERS));
    skipTop(cursor);
    distinct ||= cursor.take("DISTINCT");
    packs = cursor.take("AS", "STRUCT");
    unpacks = cursor.take("AS", "VALUE");
    if (cursor.procedural) parseInto(cursor);
    items =
      cursor.speaks("postgres") && (cursor.at("FROM") || cursor.at(";"))
        ? []
        : (parseTransform(cursor) ?? parseItems(cursor));
    if (cursor.rules.excludesLast && cursor.take("EXCLUDE")) {
      const except = cursor.at("(") ? parseNameList(cursor) : cursor.list(() => cursor.name());
      items = items.map((item) =>
        item.expression.kind === "star" ? { ...item, expression: { ...item.expression, except } } : item,
      );
    }
    parseInto(cursor);
    if (cursor.take("FROM")) from = parseFrom(cursor);
    else if (!from && cursor.depth < 2 && items[0]?.expression === STAR && !cursor.at("INTO")) cursor.fail("FROM");
  }
  let connects = false;
  while (cursor.is("word")) {
    if (SET_OPERATORS.has(cursor.token.key)) break;
    if (cursor.take("WHERE") || cursor.take("PREWHERE") || cursor.take("START", "WITH")) where.push(parseTerm(cursor));
    else if (cursor.take("CONNECT", "BY")) {
      cursor.take("NOCYCLE");
      connects = true;
      where.push(...cursor.list(parseTerm));
    } else if (cursor.take("GROUP", "BY")) {
      cursor.take("DISTINCT");
      groupsByAll = takeAll(cursor);
      const more = cursor.dialect === "tsql" || cursor.at("ROLLUP") || cursor.at("CUBE") || cursor.at("GROUPING");
      if (!groupsByAll || more) parseGroupKeys(cursor, group);
      while (cursor.take("WITH", "ROLLUP") || cursor.take("WITH", "CUBE") || cursor.take("WITH", "TOTALS"));
    } else if (cursor.take("HAVING") || cursor.take("QUALIFY")) having.push(parseTerm(cursor));
    else if (cursor.take("WINDOW")) {
      windows ??= new Map();
      parseNamedWindows(cursor, windows);
    } else if (takeSort(cursor)) {
      ordersByAll = takeAll(cursor);
      if (!ordersByAll) order.push(...cursor.list(parseSortKey));
      else
        while (
          cursor.take("ASC") ||
          cursor.take("DESC") ||
          cursor.take("NULLS", "FIRST") ||
          cursor.take("NULLS", "LAST")
        );
    } else if (from && cursor.peek(2).key === "AS" && cursor.take("TIMESERIES")) from = withTimeSlices(cursor, from);
    else if (cursor.at("INTO") && !cursor.into) parseInto(cursor);
    else if (!takeResultClause(cursor, order)) break;
  }
  if (cursor.rowChoices.length > outerChoices) where.push(...cursor.rowChoices.splice(outerChoices));
  return {
    kind: "select",
    items,
    from,
    distinct,
    where,
    group,
    groupsByAll,
    connects,
    having,
    order,
    ordersByAll,
    windows,
    packs,
    unpacks,
    scalars: cursor.innerAliases.length > outerAliases ? cursor.innerAliases.splice(outerAliases) : undefined,
  };
}
