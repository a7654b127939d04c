import { isCommonFunction } from "../resolve/functions.ts";
import { parseArgument, parseCall, parseWindow } from "./call.ts";
import type { Cursor } from "./cursor.ts";
import { parseDataType } from "./data-type.ts";
import { atAttributes, operation, parseExpression, parseOperand, parseTerm } from "./expression.ts";
import { hasHole } from "./holes.ts";
import {
  ARRAY_WORDS,
  CONSTANTS,
  DATE_PARTS,
  LITERAL_TYPES,
  RESERVED,
  SEQUENCE_STEPS,
  SPECIAL_WORDS,
  TSQL_STARTERS,
  TYPED_CONSTRUCTORS,
  words,
} from "./keywords.ts";
import { parseDottedName, parseNamingCall } from "./names.ts";
import { atQuery, parseQuery } from "./query.ts";
import { parseStar } from "./star.ts";
import { isTemplated, type Token } from "./tokens.ts";
import { CONSTANT, type Expression, type Member, type Name, plainName } from "./tree.ts";

const CURSOR_FACTS = words("ROWCOUNT FOUND NOTFOUND ISOPEN BULK_ROWCOUNT");

const CONTINUES_NAME = words(". .. ( %");
const TEMPLATED = /[{$]/;

export function parsePrimary(cursor: Cursor): Expression {
  const { token } = cursor;
  switch (token.kind) {
    case "word":
      return parseWord(cursor);
    case "quoted":
      return parseNamed(cursor);
    case "number":
      return { kind: "constant", token: cursor.next() };
    case "string":
      cursor.next();
      return parseString(cursor, token);
    case "variable":
      cursor.next();
      // DuckDB's `@` gives the absolute value.
      if (cursor.dialect === "duckdb" && token.text.startsWith("@")) {
        const parts = [plainName(token.text.slice(1))];
        while (cursor.take(".")) parts.push(cursor.name());
        return cursor.at("(") ? parseCall(cursor, parts) : operation([{ kind: "column", parts, line: token.line }]);
      }
      if (cursor.dialect !== "snowflake" || !token.text.startsWith("$")) return { kind: "variable", name: token.text };
      return { kind: "column", parts: [token], line: token.line };
    default:
      return parseSymbol(cursor);
  }
}

function placeholder(cursor: Cursor, name: string): Expression {
  cursor.placeholders.push(name);
  return { kind: "variable", name };
}

/** DuckDB's `*COLUMNS(...)` gives the columns to one call. */
function parseUnpacked(cursor: Cursor): Expression {
  const columns = parsePrimary(cursor.past());
  return columns.kind === "star" ? { ...columns, repeats: false } : columns;
}

function parseSymbol(cursor: Cursor): Expression {
  const after = cursor.peek();
  const glued = after.start === cursor.token.end;
  switch (cursor.token.key) {
    case "(":
      return parseParenthesized(cursor);
    case "[":
      return parseArray(cursor);
    case "{":
      return parseBraces(cursor);
    case "*":
      return after.key === "COLUMNS" ? parseUnpacked(cursor) : parseStar(cursor, []);
    case "?":
      cursor.next();
      if (glued && cursor.is("number")) cursor.next();
      return placeholder(cursor, `?${cursor.placeholders.length + 1}`);
    case ":":
    case "&":
    case "&&":
    case "%":
      if (!glued || after.kind === "symbol" || after.kind === "end") break;
      return placeholder(cursor, cursor.past().next().text);
  }
  return cursor.fail("an expression");
}

/** Strings that follow each other are one. The cursor is past the first. */
function parseString(cursor: Cursor, token: Token): Expression {
  if (cursor.token.kind === "symbol") return { kind: "constant", token };
  const operands: Expression[] = [{ kind: "constant", token }];
  while (cursor.is("string") && (cursor.token.line > token.line || cursor.rules.doubleQuotedStrings))
    operands.push({ kind: "constant", token: cursor.next() });
  if (cursor.take("UESCAPE")) cursor.next();
  return operands.length > 1 ? { kind: "operation", operands, concatenates: true } : { kind: "constant", token };
}

function parseParenthesized(cursor: Cursor): Expression {
  cursor.next();
  if (atQuery(cursor)) {
    const query = parseQuery(cursor);
    cursor.expect(")");
    return { kind: "subquery", query, exists: false };
  }
  if (cursor.take(")")) return CONSTANT;
  const members: Member[] = [];
  do {
    const term = parseTerm(cursor);
    const alias = cursor.take("AS") ? cursor.name() : undefined;
    if (alias && cursor.rules.namesAnyExpression) cursor.innerAliases.push({ ...term, alias });
    members.push({ name: alias?.text, value: term.expression });
  } while (cursor.take(",") && !cursor.at(")"));
  cursor.expect(")");
  const only = members[0];
  if (!only || members.length > 1) return { kind: "struct", members };
  if (cursor.at("DAY", "TO") || cursor.at("YEAR", "TO") || (cursor.at("DAY", "(") && cursor.dialect === "oracle"))
    takeUnits(cursor);
  return only.value;
}

function parseArray(cursor: Cursor): Expression {
  cursor.expect("[");
  const elements: Expression[] = [];
  while (!cursor.at("]")) {
    const element = parseExpression(cursor);
    if (cursor.take("FOR")) {
      const parameters = cursor.list(() => cursor.name());
      cursor.expect("IN");
      elements.push(parseExpression(cursor));
      const body = cursor.take("IF") ? operation([element, parseExpression(cursor)]) : element;
      elements.push({ kind: "lambda", parameters, body });
    } else elements.push(element);
    if (!cursor.take(",")) break;
  }
  cursor.expect("]");
  return { kind: "call", name: "ARRAY", args: elements, labels: [], conditions: [], order: [], window: undefined };
}

/** A struct or map literal, an ODBC escape such as `{fn now()}`, or a ClickHouse parameter. */
function parseBraces(cursor: Cursor): Expression {
  if (cursor.dialect === "clickhouse" && cursor.peek().kind === "word" && cursor.peek(2).key === ":") {
    cursor.skip();
    return CONSTANT;
  }
  // The key of a map is a value, where that of a struct is a name.
  const isMap = cursor.peek(-1).key === "MAP";
  cursor.next();
  const members: Member[] = [];
  if (cursor.is("word") && cursor.peek().kind !== "symbol") cursor.next();
  while (!cursor.at("}")) {
    const key = cursor.peek().key === ":" && !(isMap && cursor.atName()) ? cursor.next() : undefined;
    if (key) cursor.next();
    members.push({ name: key && cursor.keep(key), value: parseExpression(cursor) });
    if (!cursor.take(",") && !cursor.take(":")) break;
  }
  cursor.expect("}");
  if (isMap && members.some(({ name }) => name === undefined)) return operation(members.map(({ value }) => value));
  return { kind: "struct", members };
}

function parseCase(cursor: Cursor): Expression {
  cursor.next();
  const conditions = cursor.at("WHEN") ? [] : [parseExpression(cursor)];
  const results: Expression[] = [];
  if (!cursor.at("WHEN")) cursor.fail("WHEN");
  while (cursor.take("WHEN")) {
    do conditions.push(parseExpression(cursor));
    while (cursor.take(","));
    cursor.expect("THEN");
    results.push(parseExpression(cursor));
  }
  if (cursor.take("ELSE")) results.push(parseExpression(cursor));
  cursor.expect("END");
  if (cursor.dialect === "oracle" && cursor.peek().key !== ";") cursor.take("CASE");
  return { kind: "case", conditions, results };
}

function takeUnits(cursor: Cursor): boolean {
  const { key } = cursor.token;
  // One letter after an interval is more often an alias than a unit.
  if (key.length < 3 || !cursor.takeAny(DATE_PARTS)) return false;
  cursor.skipGroup();
  if (cursor.at("TO") && DATE_PARTS.has(cursor.peek().key)) return cursor.take("TO") && takeUnits(cursor);
  return true;
}

function parseInterval(cursor: Cursor): Expression {
  cursor.next();
  const operands = [cursor.is("string") ? parseOperand(cursor) : parseExpression(cursor)];
  while (takeUnits(cursor)) {
    const signed = cursor.at("-") ? 1 : 0;
    const { kind } = cursor.peek(signed);
    if ((kind !== "number" && kind !== "string") || !DATE_PARTS.has(cursor.peek(signed + 1).key)) break;
    cursor.moveTo(cursor.index + signed + 1);
  }
  return operation(operands);
}

function startsInterval(cursor: Cursor): boolean {
  const after = cursor.peek();
  if (after.kind === "word")
    return (
      !RESERVED.has(after.key) && after.key !== "END" && cursor.peek(2).key !== "," && cursor.peek(2).key !== "FROM"
    );
  if (after.key === "-" || after.key === "+")
    return DATE_PARTS.has(cursor.peek(3).key) || DATE_PARTS.has(cursor.peek(5).key) || cursor.peek(2).kind === "string";
  return after.kind === "symbol" ? after.key === "(" || after.key === "?" || after.key === ":" : after.kind !== "end";
}

function parseTypedConstructor(cursor: Cursor): Expression {
  const fields: { name: string }[] = [];
  const { index } = cursor;
  parseDataType(cursor, fields);
  // The type takes `[]` and `[1]` for its own suffix.
  if (cursor.peek(-1).key === "]" && cursor.index > index) return CONSTANT;
  const names = fields.filter((field) => !field.name.includes("."));
  const named = (element: Expression): Expression =>
    element.kind === "struct"
      ? {
          ...element,
          members: element.members.map(({ name, value }, at) => ({ name: names[at]?.name ?? name, value })),
        }
      : element;
  if (!cursor.at("(")) {
    const array = parsePrimary(cursor);
    return array.kind === "call" ? { ...array, args: array.args.map(named) } : array;
  }
  const values = cursor.parenthesized(() => (cursor.at(")") ? [] : cursor.list(parseArgument)));
  return { kind: "struct", members: values.map((value, at) => ({ name: names[at]?.name, value })) };
}

function parseLet(cursor: Cursor): Expression {
  const members: Member[] = [];
  while (cursor.peek().key === "AS") {
    members.push({ name: cursor.next().text, value: parseExpression(cursor.past()) });
    cursor.expect(",");
  }
  return { kind: "let", members, body: parseExpression(cursor) };
}

/** The words of Db2's special registers: `CURRENT TIMESTAMP`, `CURRENT QUERY OPTIMIZATION`. */
const REGISTER_WORDS =
  words(`DATE TIME TIMESTAMP TIMEZONE ZONE SCHEMA SERVER USER PATH SQLID DEGREE MEMBER ISOLATION DBPARTITIONNUM
  CLIENT_ACCTNG CLIENT_APPLNAME CLIENT_USERID CLIENT_WRKSTNNAME DECFLOAT ROUNDING MODE DEFAULT TRANSFORM EXPLAIN SNAPSHOT FEDERATED
  ASYNCHRONY IMPLICIT XMLPARSE LOCALE LC_MESSAGES LC_TIME LOCK TIMEOUT MDC ROLLOUT OPTIMIZATION PROFILE PACKAGE QUERY REFRESH AGE TEMPORAL
  BUSINESS_TIME SYSTEM_TIME`);

function parseWord(cursor: Cursor): Expression {
  const { key, text } = cursor.token;
  const after = cursor.peek();
  if (after.key === "." && !RESERVED.has(key)) return parseNamed(cursor);
  const { constants } = cursor.rules;
  const isSpecial =
    SPECIAL_WORDS.has(key) ||
    after.key === "BY" ||
    (cursor.mayBeTemplated && TEMPLATED.test(text)) ||
    (constants && (after.key === "FOR" || TSQL_STARTERS.has(key) || constants.test(key) || isTemplated(text)));
  if (!isSpecial) return parseNamed(cursor);
  if (key === "CASE") return parseCase(cursor);
  if (cursor.at("WITH", "(") && cursor.peek(3).key === "AS") return cursor.past().parenthesized(parseLet);
  if (key === "CURRENT" && (cursor.rules.registers || cursor.dialect === "ansi") && REGISTER_WORDS.has(after.key)) {
    cursor.past().next();
    while (cursor.takeAny(REGISTER_WORDS));
    cursor.skipGroup();
    return CONSTANT;
  }
  if (cursor.peek(2).key === "(" && after.kind === "word" && cursor.take("APPROXIMATE")) return parseNamed(cursor);
  if (key === "U" && after.key === "&" && after.start === cursor.token.end && cursor.take("U", "&"))
    return parsePrimary(cursor);
  if (key === "INTERVAL" && startsInterval(cursor)) return parseInterval(cursor);
  if (cursor.at("EXISTS", "(") && atQuery(cursor, cursor.index + 2)) {
    cursor.next();
    return { kind: "subquery", query: cursor.parenthesized(parseQuery), exists: true };
  }
  if (after.key === "(" && !(key === "DATE" && cursor.peek(2).key === "FORMAT")) {
    const called = !RESERVED.has(key) || cursor.dialect === "clickhouse" || key === "WITH";
    return called && key !== "SELECT" && key !== "FROM" ? parseNamed(cursor) : cursor.fail("an expression");
  }
  if (RESERVED.has(key) || after.key === "BY" || (cursor.rules.endsAtVerb && TSQL_STARTERS.has(key)))
    cursor.fail("an expression");
  if (LITERAL_TYPES.has(key) && (after.kind === "string" || cursor.peek(3).key === "ZONE") && after.key !== "AT") {
    parseDataType(cursor);
    cursor.next();
    return CONSTANT;
  }
  if (ARRAY_WORDS.has(key) && (after.key === "[" || after.key === "{")) return parseSymbol(cursor.past());
  if (after.key === "<" && TYPED_CONSTRUCTORS.has(key) && cursor.dialect === "bigquery")
    return parseTypedConstructor(cursor);
  if (
    cursor.take("NEXT", "VALUE", "FOR") ||
    cursor.take("PREVIOUS", "VALUE", "FOR") ||
    cursor.take("NEXTVAL", "FOR") ||
    cursor.take("PREVVAL", "FOR")
  ) {
    parseDottedName(cursor);
    if (!cursor.take("OVER")) return CONSTANT;
    return {
      kind: "call",
      name: "ROW_NUMBER",
      args: [],
      labels: [],
      conditions: [],
      order: [],
      window: parseWindow(cursor),
    };
  }
  if (cursor.take("CURRENT", "OF")) {
    cursor.name();
    return CONSTANT;
  }
  if (key === "NULL") return { kind: "constant", token: cursor.next() };
  const fixed = CONSTANTS.has(key) || constants?.test(key);
  if (hasHole(text)) return { kind: "constant", token: cursor.next() };
  if (text.startsWith("$") && !isTemplated(text)) return { kind: "variable", name: cursor.next().text };
  if (fixed || isTemplated(text)) {
    cursor.next();
    return CONSTANT;
  }
  return parseNamed(cursor);
}

function parseNamed(cursor: Cursor): Expression {
  const first = cursor.token;
  if (first.key === "IDENTIFIER" && cursor.peek().key === "(") {
    const { line } = first;
    const parts = parseNamingCall(cursor);
    while (cursor.take(".")) parts.push(cursor.name());
    if (cursor.at("(")) return parseCall(cursor, parts);
    return parts.some(({ text }) => hasHole(text)) ? CONSTANT : { kind: "column", parts, line };
  }
  cursor.next();
  if (!first.quoted && cursor.token.kind !== "variable" && !CONTINUES_NAME.has(cursor.token.key))
    return { kind: "column", parts: [first], line: first.line };
  const dotted = first.quoted && cursor.dialect === "bigquery" && first.text.includes(".");
  const parts: Name[] = dotted ? first.text.split(".").map((text) => ({ text, quoted: true })) : [first];
  while (cursor.token.key === "." || (cursor.token.key === ".." && cursor.dialect === "tsql")) {
    const after = cursor.peek();
    if (after.key === "*") return parseStar(cursor.past(), parts);
    if (after.kind !== "word" && after.kind !== "quoted" && after.kind !== "variable") break;
    cursor.next();
    parts.push(cursor.next());
  }
  if (cursor.rules.databaseLinks && cursor.is("variable") && cursor.isGlued()) cursor.next();
  if (
    cursor.at("(") &&
    !cursor.at("(", "+", ")") &&
    !(atAttributes(cursor) && !isCommonFunction(first.key) && !/^(TRUNC|ADD_MONTHS|LAST_DAY|TD_\w+)$/.test(first.key))
  )
    return parseCall(cursor, parts);
  // PL/SQL's `SQL%ROWCOUNT` and `rows%FOUND` tell of a cursor.
  if (cursor.rules.packages && cursor.at("%") && CURSOR_FACTS.has(cursor.peek().key)) {
    if (cursor.past().past().at("(")) cursor.skip();
    return CONSTANT;
  }
  if (parts.length > 1 && SEQUENCE_STEPS.has(cursor.peek(-1).key)) return CONSTANT;
  return { kind: "column", parts, line: first.line };
}
