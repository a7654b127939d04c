import type { Cursor } from "./cursor.ts";
import { parseDataType } from "./data-type.ts";
import { jsonPath } from "./json-path.ts";
import { ENDS_EXPRESSION, PREFIX_WORDS, QUANTIFIERS, words } from "./keywords.ts";
import { parseCall, parseMethodCall, parsePrimary, parseReference, parseStar } from "./nested.ts";
import { plainOperand } from "./short-cuts.ts";
import { CONSTANT, type Expression, selectAll, type Term, tableRelation } from "./tree.ts";

const INFIX =
  words(`+ - * / % || = == <> != < > <= >= <=> <-> & | ^ ~ ~* !~ !~* ~~ ~~* !~~ !~~* && @> <@ @@ ?| ?& # ^= ^@
  := AND OR`);
const JOINERS = words("+ || CONCAT");
const EQUALITIES = new Map([
  ["=", true],
  ["<>", false],
  ["!=", false],
]);
const SPLIT = words("< > =");
const CUSTOM_STARTS = words("@ |> |= &=");
const OPERATOR_SYMBOLS = /^[-+*/<>=&|#@^~]+$/;
const COMPARISONS = words("IN BETWEEN LIKE ILIKE RLIKE REGEXP GLOB SIMILAR MATCH IREGEXP LIKEC LIKE2 LIKE4");
/** Operators that are also fine aliases, so an operand must follow. */
const SOFT_INFIX = words("XOR DIV MOD ESCAPE OVERLAPS EQ NE LT LE GT GE");
const ENDS_OPERAND = words(", ) ; FROM AS WHERE");
const PREFIX = words("- + ~ ! NOT @ ||/ <@ # |");
const ANY_PREFIX = new Set([...PREFIX, ...PREFIX_WORDS, ...QUANTIFIERS, "*"]);
const POSTFIXES = words(":: ?:: . [ : -> ->> #> #>> (");
const IS_WORDS =
  words(`NULL TRUE FALSE UNKNOWN NAN INFINITE JSON VALUE SCALAR ARRAY OBJECT NORMALIZED DOCUMENT EMPTY A SET
  PRESENT NFC NFD NFKC NFKD STRICT LAX`);
const SUBSCRIPTS = words("OFFSET ORDINAL SAFE_OFFSET SAFE_ORDINAL");
const UNITS = /^(YEAR|MONTH|DAY|HOUR|MINUTE|SECOND|MICROSECOND)S?$/;
const DURATIONS = words("DAYS MONTHS YEARS HOURS MINUTES SECONDS");

export function parseTerm(cursor: Cursor): Term {
  const first = cursor.token;
  const expression = parseExpression(cursor);
  return { expression, text: cursor.textFrom(first), line: first.line };
}

export function operation(operands: readonly Expression[]): Expression {
  return { kind: "operation", operands, concatenates: false };
}

export function parseExpression(cursor: Cursor): Expression {
  const plain = plainOperand(cursor);
  if (plain && ENDS_EXPRESSION.has(cursor.token.key)) return plain;
  cursor.enter();
  const first = plain ?? parseAnyOperand(cursor);
  const expression = ENDS_EXPRESSION.has(cursor.token.key) ? first : parseOperators(cursor, first);
  cursor.leave();
  return expression;
}

function parseOperators(cursor: Cursor, first: Expression): Expression {
  let result = first;
  let operands: Expression[] | undefined;
  let concatenates = true;
  let equals: boolean | undefined;
  for (let found = takeOperator(cursor); found !== "none"; found = takeOperator(cursor)) {
    const { key } = cursor.peek(-1);
    equals = operands ? undefined : EQUALITIES.get(key);
    operands ??= [result];
    concatenates &&= JOINERS.has(key);
    if (found === "infix") operands.push((key === "IN" && parseTableAfterIn(cursor)) || parseOperand(cursor));
  }
  if (operands) result = { kind: "operation", operands, concatenates, equals };
  if (cursor.rules.ternary && cursor.take("?")) {
    const chosen = parseExpression(cursor);
    cursor.expect(":");
    result = { kind: "case", conditions: [result], results: [chosen, parseExpression(cursor)] };
  }
  return result;
}

/** In SQLite, `x IN t` is short for `x IN (SELECT * FROM t)`. ClickHouse reads it so unless `t` is an array column. */
function parseTableAfterIn(cursor: Cursor): Expression | undefined {
  const { dialect, token } = cursor;
  if ((dialect !== "sqlite" && dialect !== "clickhouse") || !cursor.atName() || /^[([]$/.test(cursor.peek().key))
    return undefined;
  if (dialect === "clickhouse" && cursor.peek().key !== ".")
    return { kind: "set", name: cursor.next(), line: token.line };
  return { kind: "subquery", query: selectAll(tableRelation(parseReference(cursor)), token.line), exists: false };
}

function continuesOperator(cursor: Cursor): boolean {
  const { key } = cursor.token;
  if (key === "?") return cursor.peek(-1).key === "@";
  // pg_trgm has `<%`, and `<%s` compares with a parameter.
  if (key === "%") return cursor.peek(-1).key === "<" && !/^[SD]$/.test(cursor.peek().key);
  return OPERATOR_SYMBOLS.test(key) && (!/^[-+]$/.test(key) || cursor.peek().key === ">" || cursor.peek().key === "|");
}

function takeOperator(cursor: Cursor): "infix" | "postfix" | "none" {
  const { key } = cursor.token;
  if (key === "" || ENDS_EXPRESSION.has(key)) return "none";
  if ((key === "AND" || key === "=") && cursor.peek().kind !== "symbol" && cursor.take(key)) return "infix";
  if (
    INFIX.has(key) ||
    (CUSTOM_STARTS.has(key) && cursor.speaks("postgres")) ||
    (key === "?" && !cursor.rules.ternary) ||
    (key === "!" && SPLIT.has(cursor.peek().key))
  ) {
    if (key === "/" && cursor.atBatchEnd()) return "none";
    cursor.next();
    // An operator may be several symbols: shifts, powers, an extension's own, or `< =` with a space.
    while (
      cursor.token.kind === "symbol" &&
      (SPLIT.has(cursor.token.key) || (cursor.isGlued() && continuesOperator(cursor)))
    )
      cursor.next();
    return "infix";
  }
  if (key === "!" && cursor.peek().key !== "!") return cursor.take(key) ? "postfix" : "none";
  return cursor.is("word") ? takeWordOperator(cursor, key) : "none";
}

function takeWordOperator(cursor: Cursor, key: string): "infix" | "postfix" | "none" {
  const after = cursor.peek();
  if (key === "IS") return takeIs(cursor);
  if (key === "IN" && cursor.take(key)) return "infix";
  // No operator has an underscore, and many an alias does.
  if (key.includes("_")) return "none";
  if (cursor.rules.registers && UNITS.test(key) && cursor.take(key)) return "postfix";
  if (cursor.rules.registers && after.key !== "," && cursor.take("CONCAT")) return "infix";
  if (cursor.rules.attributes && cursor.take("NOT", "=")) return "infix";
  if (cursor.take("INTERPOLATE", "PREVIOUS", "VALUE") || cursor.take("INTERPOLATE", "NEXT", "VALUE")) return "infix";
  if (key === "ISNULL" || key === "NOTNULL") return cursor.take(key) ? "postfix" : "none";
  if (cursor.take("NOT", "NULL") || cursor.take("AT", "LOCAL")) return "postfix";
  if ((key === "NOT" || key === "GLOBAL") && (COMPARISONS.has(after.key) || after.key === "NOT")) {
    cursor.next();
    return takeWordOperator(cursor, cursor.token.key);
  }
  if (COMPARISONS.has(key) || SOFT_INFIX.has(key)) {
    if (ENDS_OPERAND.has(after.key) || after.kind === "end") return "none";
    cursor.next();
    if (key === "SIMILAR") cursor.take("TO");
    if (key === "BETWEEN") cursor.take("SYMMETRIC");
    return "infix";
  }
  if (cursor.take("AT", "TIME", "ZONE") || cursor.take("MEMBER", "OF") || cursor.take("SOUNDS", "LIKE")) return "infix";
  if (key === "MULTISET" && after.kind === "word") {
    cursor.moveTo(cursor.index + 2);
    if (!cursor.take("ALL")) cursor.take("DISTINCT");
    return "infix";
  }
  if (key === "COLLATE") {
    cursor.next();
    do cursor.skip();
    while (cursor.take("."));
    return "postfix";
  }
  if (cursor.at("OPERATOR", "(")) {
    cursor.past().skip();
    return "infix";
  }
  const counted = DURATIONS.has(key) && cursor.peek(-1).kind === "number" && cursor.peek(-2).key.match(/^[-+]$/);
  return counted && after.key !== "," && after.key !== "FROM" && cursor.take(key) ? "postfix" : "none";
}

function takeIs(cursor: Cursor): "infix" | "postfix" {
  cursor.next();
  cursor.take("NOT");
  if (cursor.take("DISTINCT", "FROM")) return "infix";
  if (cursor.take("NULL") || cursor.take("TRUE") || cursor.take("FALSE")) return "postfix";
  if (cursor.take("OF")) {
    cursor.take("TYPE");
    cursor.skipGroup();
    return "postfix";
  }
  if (!IS_WORDS.has(cursor.token.key)) return "infix";
  while (cursor.takeAny(IS_WORDS));
  if (cursor.take("WITH", "UNIQUE") || cursor.take("WITHOUT", "UNIQUE")) cursor.take("KEYS");
  return "postfix";
}

function takePrefix(cursor: Cursor): boolean {
  const { key } = cursor.token;
  if (PREFIX.has(key)) return cursor.take(key);
  // Snowflake's `** list` spreads an array's elements.
  if (key === "*" && cursor.dialect === "snowflake") return cursor.take("*", "*");
  if (QUANTIFIERS.has(key)) return cursor.peek().key === "(" && cursor.peek(2).key === "SELECT" && cursor.take(key);
  if (!PREFIX_WORDS.has(key)) return false;
  const after = cursor.peek();
  const called = after.kind === "word" && cursor.peek(2).key === "(" && !ENDS_OPERAND.has(after.key);
  if (key === "RUNNING" || key === "FINAL")
    return called && !INFIX.has(after.key) && after.key !== "IN" && cursor.take(key);
  return after.kind !== "symbol" && after.kind !== "end" && !ENDS_OPERAND.has(after.key) && cursor.take(key);
}

/** One value with its prefixes and postfixes, and no binary operator. */
export function parseOperand(cursor: Cursor): Expression {
  return plainOperand(cursor) ?? parseAnyOperand(cursor);
}

function parseAnyOperand(cursor: Cursor): Expression {
  let prefixed = false;
  while (ANY_PREFIX.has(cursor.token.key) && takePrefix(cursor)) prefixed = true;
  let operand = parsePrimary(cursor);
  const { depth } = cursor;
  while (POSTFIXES.has(cursor.token.key)) {
    const longer = parsePostfix(cursor, operand);
    if (!longer) break;
    operand = longer;
    cursor.enter();
  }
  cursor.depth = depth;
  return prefixed ? operation([operand]) : operand;
}

const ATTRIBUTES =
  /^(FORMAT|TITLE|NAMED|(NOT|CASESPECIFIC|CS|UPPERCASE|UC)|(VAR)?CHAR(ACTER)?|DEC(IMAL)?|(BIG|SMALL|BYTE)?INT(EGER)?|FLOAT|NUMBER|NUMERIC|DATE|TIME(STAMP)?)$/;

/** Teradata casts and formats a value in a parenthesis after it: `day (DATE, FORMAT 'YYYY')`. */
export function atAttributes(cursor: Cursor): boolean {
  if (!cursor.at("(")) return false;
  const first = cursor.peek();
  const second = cursor.peek(2);
  if (second.kind === "string" && /^(TITLE|FORMAT)$/.test(first.key)) return true;
  return (
    cursor.rules.attributes &&
    ATTRIBUTES.test(first.key) &&
    (/^([(),]|FORMAT|CS|CASESPECIFIC)$/.test(second.key) || first.key === "NAMED")
  );
}

function parsePostfix(cursor: Cursor, base: Expression): Expression | undefined {
  switch (cursor.token.key) {
    case "::":
    case "?::":
      cursor.next();
      if (cursor.dialect === "tsql" && cursor.peek().key === "(") return parseCall(cursor, [cursor.next()]);
      cursor.take("!");
      parseDataType(cursor);
      return { kind: "cast", operand: base };
    case ".":
      cursor.next();
      if (cursor.at("*")) return { ...parseStar(cursor, []), base };
      cursor.take("^");
      if (cursor.is("number")) {
        const position = cursor.next();
        const member = base.kind === "struct" ? base.members[Number(cursor.keep(position)) - 1] : undefined;
        return member?.value ?? { kind: "field", base, path: [], extracts: true };
      }
      if (cursor.peek().key === "(" && cursor.peek(2).key !== "+") return parseMethodCall(cursor, base);
      return { kind: "field", base, path: [cursor.name().text], extracts: false };
    case "[":
      return parseSubscript(cursor, base);
    case ":":
      if (!cursor.rules.colonPaths || base.kind === "constant") return undefined;
      if (cursor.peek().key === "[") {
        cursor.next();
        return base;
      }
      if (cursor.peek().kind !== "word" && cursor.peek().kind !== "quoted") return undefined;
      cursor.next();
      return { kind: "field", base, path: [cursor.next().text], extracts: true };
    case "->":
    case "->>":
    case "#>":
    case "#>>":
      return parseArrow(cursor, base);
    case "(":
      if (!atAttributes(cursor)) return cursor.take("(", "+", ")") ? base : undefined;
      cursor.skip();
      return { kind: "cast", operand: base };
    default:
      return undefined;
  }
}

function parseArrow(cursor: Cursor, base: Expression): Expression {
  const arrow = cursor.next().key;
  if (cursor.dialect === "ksql") {
    if (cursor.at("*")) return { ...parseStar(cursor, []), base };
    return { kind: "field", base, path: [cursor.name().text], extracts: false };
  }
  if (cursor.is("string")) {
    const text = cursor.keep(cursor.next());
    const listed = text.replace(/[{}" ]/g, "").split(",");
    const path = arrow.startsWith("#") ? listed.filter((key) => !/^\d*$/.test(key)) : jsonPath(text);
    return { kind: "field", base, path, extracts: true };
  }
  cursor.take("-");
  const key = parsePrimary(cursor);
  return key.kind === "constant" ? { kind: "field", base, path: [], extracts: true } : operation([base, key]);
}

function parseSubscript(cursor: Cursor, base: Expression): Expression {
  cursor.next();
  if (cursor.is("string") && cursor.peek().key === "]") {
    const path = [cursor.keep(cursor.next())];
    cursor.next();
    return { kind: "field", base, path, extracts: true };
  }
  const indexes: Expression[] = [];
  while (!cursor.take("]")) {
    if (cursor.take(":") || cursor.take("::") || cursor.take(",") || (cursor.peek().key === "]" && cursor.take("*")))
      continue;
    if (cursor.peek().key === "(") cursor.takeAny(SUBSCRIPTS);
    indexes.push(parseExpression(cursor));
  }
  const fixed = indexes.every((index) => index.kind === "constant");
  return fixed ? { kind: "field", base, path: [], extracts: true } : operation([base, ...indexes]);
}

const DIRECTIONS = words("ASC DESC");
const FILL_BOUNDS = words("FROM TO STEP STALENESS");

export function parseSortKey(cursor: Cursor): Term {
  const term = parseKey(cursor);
  const { key } = cursor.token;
  if (key === "," || key === ")" || key === "ORDER" || key === "LIMIT") return term;
  if (!cursor.takeAny(DIRECTIONS) && cursor.peek().kind === "symbol" && cursor.take("USING")) cursor.next();
  if (cursor.take("USING", "OPERATOR")) cursor.skipGroup();
  if (!cursor.take("NULLS", "FIRST")) cursor.take("NULLS", "LAST");
  if (cursor.take("COLLATE")) cursor.next();
  if (cursor.take("WITH", "FILL")) while (cursor.takeAny(FILL_BOUNDS)) parseExpression(cursor);
  return term;
}

/** A term that may be the ordinal of a select item. */
export function parseKey(cursor: Cursor): Term {
  const term = parseTerm(cursor);
  const { expression } = term;
  if (expression.kind !== "constant" || expression.token === undefined) return term;
  if (expression.token.kind !== "number" || expression.token.text.length > 5) return { ...term, expression: CONSTANT };
  cursor.keep(expression.token);
  return term;
}
