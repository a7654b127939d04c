import type { Column } from "../../model/columns.ts";
import type { Cursor } from "./cursor.ts";
import { parseDataType } from "./data-type.ts";
import { operation, parseExpression, parseOperand, parseSortKey } from "./expression.ts";
import { jsonPath } from "./json-path.ts";
import { takeKeywordArgument } from "./keyword-arguments.ts";
import { ENDS_EXPRESSION, words } from "./keywords.ts";
import { wordOf } from "./lexemes.ts";
import { asLookup, keptString } from "./lookup.ts";
import { parseNameList } from "./names.ts";
import { atQuery, parseQuery } from "./nested.ts";
import { plainOperand } from "./short-cuts.ts";
import { parseColumnsCall } from "./star.ts";
import { type Call, CONSTANT, type Expression, type Member, type Name, plainName, type Window } from "./tree.ts";
import { asVariableCall, VARIABLE_CALLS } from "./variable-calls.ts";

const CASTS = words("CAST TRY_CAST SAFE_CAST TREAT XMLCAST");
const JSON_READERS = words(`JSON_EXTRACT JSON_EXTRACT_SCALAR JSON_EXTRACT_STRING JSON_VALUE JSON_QUERY GET_JSON_OBJECT
  JSON_EXTRACT_ARRAY JSON_QUERY_ARRAY JSON_VALUE_ARRAY JSON_EXTRACT_STRING_ARRAY EXTRACTJSONFIELD VARIANT_GET
  TRY_VARIANT_GET JSONB_PATH_QUERY_FIRST`);
const KEY_READERS =
  words(`JSON_EXTRACT_PATH JSON_EXTRACT_PATH_TEXT JSONB_EXTRACT_PATH JSONB_EXTRACT_PATH_TEXT GET_PATH GET
  STRUCT_EXTRACT JSONEXTRACTSTRING JSONEXTRACTINT JSONEXTRACTUINT JSONEXTRACTFLOAT JSONEXTRACTBOOL JSONEXTRACTRAW`);
const PARSERS = words("PARSE_JSON TRY_PARSE_JSON JSON_PARSE FROM_JSON");
const STRUCTS = words("STRUCT STRUCT_PACK ROW");
const LEADING = words("DISTINCT ALL UNIQUE BOTH LEADING TRAILING");
/** Words that stand between arguments as a comma does. */
const SEPARATORS = words("FROM FOR PLACING PASSING VALUE SEPARATOR : IS");
const XML_LEADING = words("NAME DOCUMENT CONTENT KEY");
const CLAUSES = words(", ORDER HAVING WHERE PASSING");
const FRAMES = words("ROWS RANGE GROUPS");
const MODIFIERS =
  words(`AS USING IGNORE RESPECT LIMIT ON RETURNING NULL ABSENT ERROR EMPTY DEFAULT WITH WITHOUT FORMAT TRUE FALSE
  UNKNOWN KEEP OMIT PRETTY ASCII STRICT BY COLUMNS PRESERVE WELLFORMED DETERMINISTIC ASC DESC TO ENCODING TRUNCATE INCLUDE EXCLUDE`);

/** The commonest calls, none of which has a keyword among its arguments or is simplified. */
const ORDINARY = words(`SUM COUNT AVG MIN MAX COALESCE NULLIF IFNULL NVL ROUND ABS FLOOR CEIL LOWER UPPER CONCAT SUBSTR
  SUBSTRING REPLACE LENGTH GREATEST LEAST IF IFF RANK ROW_NUMBER LAG LEAD GROUPING POWER`);

interface Arguments {
  readonly args: Expression[];
  readonly labels: (string | undefined)[];
  readonly conditions: Expression[];
  readonly order: Expression[];
}

function parseLambda(cursor: Cursor): Expression | undefined {
  const arrow = cursor.dialect === "ksql" ? "=>" : "->";
  const after = cursor.at("(") ? cursor.afterGroup() : cursor.peek();
  let parameters: Name[];
  if (cursor.at("LAMBDA") && cursor.peek().kind === "word" && cursor.dialect === "duckdb") {
    cursor.next();
    parameters = cursor.list(() => cursor.name());
  } else if (after.key === arrow && (cursor.rules.arrow !== "json" || arrow === "=>")) {
    const body = cursor.at("(") ? cursor.tokenAt(cursor.token.close + 2) : cursor.peek(2);
    if (
      cursor.rules.arrow === "both" &&
      (body.kind === "string" || (body.kind === "number" && cursor.peek(3).key.match(/^([,)]|->>?)$/)))
    )
      return undefined;
    parameters = cursor.at("(") ? parseNameList(cursor) : [cursor.name()];
  } else if (
    cursor.dialect === "snowflake" &&
    cursor.is("word") &&
    after.kind === "word" &&
    cursor.peek(2).key === "->"
  ) {
    parameters = [cursor.next()];
    cursor.next();
  } else return undefined;
  cursor.next();
  return { kind: "lambda", parameters, body: parseExpression(cursor) };
}

export function parseArgument(cursor: Cursor): Expression {
  if (atQuery(cursor) && !cursor.at("(") && !cursor.at("VALUES"))
    return { kind: "subquery", query: parseQuery(cursor), exists: false };
  return parseLambda(cursor) ?? parseExpression(cursor);
}

export function takeLabel(cursor: Cursor): string | undefined {
  const { key } = cursor.peek();
  if (!(key === ":=" || (key === "=>" && cursor.dialect !== "ksql")) || !cursor.atName()) return undefined;
  const { text } = cursor.next();
  cursor.next();
  return text;
}

function parseSortKeys(cursor: Cursor): Expression[] {
  return cursor.list(parseSortKey).map((term) => term.expression);
}

/** A column or a constant that is a whole argument, with its comma. */
function takePlainArgument(cursor: Cursor, { args, labels }: Arguments): boolean {
  const { key } = cursor.peek(cursor.peek().key === "." ? 3 : 1);
  const operand = (key === ")" || key === ",") && plainOperand(cursor);
  if (!operand) return false;
  args.push(operand);
  labels.push(undefined);
  cursor.take(",");
  return true;
}

function parseArguments(cursor: Cursor, name: string, found: Arguments): void {
  cursor.expect("(");
  const isOrdinary = ORDINARY.has(name);
  const isXml = !isOrdinary && name.startsWith("XML");
  while (!cursor.at(")")) {
    if (isOrdinary && takePlainArgument(cursor, found)) continue;
    const after = cursor.peek();
    const marked = after.kind !== "symbol" || after.key === "(" || after.key === "*" || after.key === "-";
    if (
      marked &&
      !cursor.takeAny(LEADING) &&
      (isXml || name.startsWith("JSON_OBJECT")) &&
      after.key !== "AS" &&
      after.key !== "VALUE"
    )
      cursor.takeAny(XML_LEADING);
    if (name === "TRIM") cursor.take("FROM");
    if (cursor.peek().kind === "word") cursor.take("VARIADIC");
    let label = takeLabel(cursor);
    const first = cursor.token;
    if (cursor.at("ORDER", "BY")) found.args.push(CONSTANT);
    else found.args.push(takeKeywordArgument(cursor, name, found.args.length) ? CONSTANT : parseArgument(cursor));
    if (cursor.at("AS") && !CASTS.has(name) && (cursor.peek(2).key === "," || cursor.peek(2).key === ")")) {
      const term = { expression: found.args.at(-1) ?? CONSTANT, text: cursor.textFrom(first), line: first.line };
      const alias = cursor.past().next();
      if (cursor.rules.namesAnyExpression) cursor.innerAliases.push({ ...term, alias });
      label = alias.text;
    }
    if (isXml && cursor.atName() && /^[,)]$/.test(cursor.peek().key)) cursor.next();
    found.labels.push(label);
    if (cursor.at(")") || !parseArgumentClauses(cursor, found)) break;
  }
  cursor.expect(")");
}

/** Reads what follows an argument, and says whether another comes. */
function parseArgumentClauses(cursor: Cursor, found: Arguments): boolean {
  for (;;) {
    if (cursor.take(",") || cursor.takeAny(SEPARATORS)) {
      if (cursor.take("BY")) cursor.next();
      return true;
    }
    if (cursor.take("ORDER", "BY")) found.order.push(...parseSortKeys(cursor));
    else if (cursor.take("USING", "PARAMETERS")) cursor.skipUntil();
    else if (cursor.take("HAVING", "MAX") || cursor.take("HAVING", "MIN") || cursor.take("WHERE")) {
      found.conditions.push(parseExpression(cursor));
    } else if (cursor.take("AS")) {
      if (cursor.is("string")) cursor.next();
      else parseCastType(cursor, found.args);
      if ((cursor.take("FORMAT") && !cursor.at("JSON")) || cursor.take("USING"))
        found.args.push(parseExpression(cursor));
      skipModifiers(cursor, found);
    } else if (cursor.take("GROUP", "BY")) found.conditions.push(...cursor.list(parseExpression));
    else if (MODIFIERS.has(cursor.token.key)) skipModifiers(cursor, found);
    else return false;
  }
}

/** A row that is cast to a row type takes the names of that type's fields. */
function parseCastType(cursor: Cursor, args: Expression[]): void {
  const nested: Column[] = [];
  parseDataType(cursor, nested);
  const row = args.at(-1);
  if (row?.kind !== "struct") return;
  const fields = nested.filter(({ name }) => !name.includes("."));
  if (fields.length !== row.members.length || row.members.some(({ name }) => name !== undefined)) return;
  args[args.length - 1] = { ...row, members: row.members.map(({ value }, at) => ({ name: fields[at]?.name, value })) };
}

/** Of the words after an argument, only `DEFAULT x ON ERROR` and its like hold a value. */
function skipModifiers(cursor: Cursor, found: Arguments): void {
  while (!CLAUSES.has(cursor.token.key) && !cursor.at(")")) {
    if (cursor.peek().key === ")" || !cursor.take("DEFAULT")) cursor.skip();
    else {
      const value = parseExpression(cursor);
      if (value.kind !== "constant") found.args.push(value);
    }
  }
}

/** The offsets in `ROWS BETWEEN n PRECEDING AND m FOLLOWING`. */
function parseFrame(cursor: Cursor, keys: Expression[]): void {
  cursor.take("BETWEEN");
  do {
    if (!cursor.at("UNBOUNDED") && !cursor.at("CURRENT")) keys.push(parseExpression(cursor));
    while (!cursor.at(")") && !cursor.at("AND") && !cursor.at("DEFINE")) cursor.skip();
  } while (cursor.take("AND"));
}

export function parseWindow(cursor: Cursor): Window {
  if (!cursor.take("(")) return { base: cursor.name().text.toLowerCase(), keys: [] };
  const named = cursor.atName() && cursor.peek().key !== "BY" && !FRAMES.has(cursor.token.key);
  const base = named ? cursor.next().text.toLowerCase() : undefined;
  const keys: Expression[] = [];
  while (cursor.is("word") && cursor.peek().key === "BY") {
    cursor.moveTo(cursor.index + 2);
    if (cursor.peek().kind === "word") cursor.take("EXCLUDING");
    keys.push(...parseSortKeys(cursor));
  }
  if (cursor.take("RESET", "WHEN")) keys.push(parseExpression(cursor));
  if (cursor.takeAny(FRAMES)) parseFrame(cursor, keys);
  cursor.expect(")");
  return { base, keys };
}

function parseSuffixes(cursor: Cursor, found: Arguments): Window | undefined {
  while (cursor.is("word") && (cursor.at("FROM") || !ENDS_EXPRESSION.has(cursor.token.key))) {
    if (cursor.take("WITHIN", "GROUP") || (cursor.at("KEEP", "(") && cursor.take("KEEP"))) {
      cursor.expect("(");
      cursor.skipUntil(CLAUSES);
      if (cursor.take("ORDER", "BY")) found.order.push(...parseSortKeys(cursor));
      cursor.expect(")");
    } else if (cursor.take("AGAINST", "(")) {
      found.args.push(parseOperand(cursor));
      cursor.skipUntil();
      cursor.expect(")");
    } else if (cursor.take("FILTER", "(")) {
      cursor.take("WHERE");
      found.conditions.push(parseExpression(cursor));
      cursor.expect(")");
    } else if (cursor.at("OVER") && cursor.peek().key !== "," && cursor.peek().key !== "FROM") {
      cursor.next();
      return parseWindow(cursor);
    } else {
      const counted = cursor.at("FROM") && /^(OVER|IGNORE|RESPECT)$/.test(cursor.peek(2).key);
      if (counted && (cursor.take("FROM", "FIRST") || cursor.take("FROM", "LAST"))) continue;
      if (!cursor.take("IGNORE", "NULLS") && !cursor.take("RESPECT", "NULLS")) break;
    }
  }
  return undefined;
}

/** Calls that only build, convert or open a value become the nodes that say so. */
function simplify(cursor: Cursor, call: Call): Expression {
  const { name, args } = call;
  const base = args[0];
  if (!base || ORDINARY.has(name)) return call;
  const lookup = asLookup(cursor, call);
  if (lookup) return lookup;
  // In MySQL's upsert, `VALUES(a)` is the proposed row's column.
  if (name === "VALUES" && base.kind === "column" && cursor.speaks("mysql"))
    return { ...base, parts: [plainName("excluded"), ...base.parts.slice(-1)] };
  // DuckDB's `UNPACK(COLUMNS(...))` gives the columns to one call.
  if (name === "UNPACK" && base.kind === "star") return { ...base, repeats: false };
  if (CASTS.has(name))
    return { kind: "cast", operand: args.slice(1).every(({ kind }) => kind === "constant") ? base : operation(args) };
  const withVariables = VARIABLE_CALLS.has(name) && asVariableCall(cursor, call);
  if (withVariables) return withVariables;
  if (PARSERS.has(name)) return { kind: "field", base, path: [], extracts: true };
  if (STRUCTS.has(name))
    return { kind: "struct", members: args.map((value, at) => ({ name: call.labels[at], value })) };
  if (name === "NAMED_STRUCT" || name === "OBJECT_CONSTRUCT") {
    const members: Member[] = [];
    for (let at = 0; at < args.length; at += 2) {
      const key = keptString(cursor, args[at]);
      members.push({
        name: key,
        value: key === undefined ? operation(args.slice(at, at + 2)) : (args[at + 1] ?? CONSTANT),
      });
    }
    return { kind: "struct", members };
  }
  const reads = JSON_READERS.has(name) ? args.length === 2 : KEY_READERS.has(name) && args.length > 1;
  if (!reads || !args.slice(1).every((key) => key.kind === "constant")) return call;
  const keys = args.slice(1).flatMap((key) => keptString(cursor, key) ?? []);
  const dotted = cursor.dialect === "snowflake" && name !== "GET";
  return { kind: "field", base, path: keys.flatMap((key) => jsonPath(dotted ? `$.${key}` : key)), extracts: true };
}

function finishCall(cursor: Cursor, name: string, receiver?: Expression, qualifier?: readonly Name[]): Expression {
  const found: Arguments = { args: [], labels: [], conditions: [], order: [] };
  parseArguments(cursor, name, found);
  if (cursor.dialect === "clickhouse" && cursor.at("(")) parseArguments(cursor, name, found);
  if (receiver) found.args.unshift(receiver);
  const window = parseSuffixes(cursor, found);
  const { args, labels, conditions, order } = found;
  return simplify(cursor, { kind: "call", name, qualifier, args, labels, conditions, order, window });
}

const TSQL_METHODS = /^(value|query|exist|nodes|ST[A-Z]\w+|ToString|GetAncestor|GetLevel|IsDescendantOf)$/;

export function parseCall(cursor: Cursor, parts: readonly Name[]): Expression {
  const spelt = parts.at(-1)?.text ?? "";
  const name = wordOf(spelt).key;
  if (name === "COLUMNS" && parts.length === 1) return parseColumnsCall(cursor);
  const chained =
    parts.length > 1 &&
    (cursor.dialect === "tsql"
      ? TSQL_METHODS.test(spelt)
      : cursor.dialect === "duckdb" &&
        !/^(main|pg_catalog)$/i.test(parts[0]?.text ?? "") &&
        cursor.peek().kind !== "word");
  if (chained) return finishCall(cursor, name, { kind: "column", parts: parts.slice(0, -1), line: cursor.token.line });
  return finishCall(cursor, name, undefined, parts.length > 1 ? parts.slice(0, -1) : undefined);
}

export function parseMethodCall(cursor: Cursor, receiver: Expression): Expression {
  return finishCall(cursor, cursor.name().text.toUpperCase(), receiver);
}
