import type { Cursor } from "./cursor.ts";
import { operation, parseOperand, parseSortKey, parseTerm } from "./expression.ts";
import { words } from "./keywords.ts";
import { atBareAlias, parseAlias, parseAliasName, parseNameList } from "./names.ts";
import { atQuery, parseQuery, parseRelation } from "./nested.ts";
import { parseTail } from "./result-clauses.ts";
import { parseItem } from "./select.ts";
import { type Item, type Name, NO_ALIAS, type PivotValue, plainName, type Relation, type Term } from "./tree.ts";

const RECOGNIZE_CLAUSES = words("PATTERN DEFINE SUBSET");

/** A term that stops before `IN`, or a parenthesized list of them. */
function parseOperands(cursor: Cursor): Term[] {
  if (cursor.at("(")) return cursor.parenthesized(() => cursor.list(parseTerm));
  const first = cursor.token;
  const expression = parseOperand(cursor);
  return [{ expression, text: cursor.textFrom(first), line: first.line }];
}

function parsePivotValue(cursor: Cursor): PivotValue {
  const { index } = cursor;
  parseTerm(cursor);
  const tokens = cursor.tokens.slice(index, cursor.index).filter((token) => token.kind !== "symbol");
  if (cursor.take("AS") || atBareAlias(cursor)) return { name: parseAliasName(cursor).text, literal: false };
  if (cursor.rules.pivotNames === "alias-first") {
    // https://cloud.google.com/bigquery/docs/reference/standard-sql/query-syntax#rules_for_pivot_column
    const last = tokens.at(-1);
    const written = last ? cursor.keep(last) : "";
    const sign = cursor.tokenAt(index).key === "-" ? "minus_" : "";
    return {
      name: last?.kind === "number" ? sign + written.replace(".", "_point_") : written.replaceAll("-", "_"),
      literal: false,
    };
  }
  return { name: tokens.map((token) => cursor.keep(token)).join("_"), literal: tokens[0]?.kind === "string" };
}

/** A subquery in place of the values is added to the keys, as it decides the columns too. */
function parsePivotValues(cursor: Cursor, keys: Term[]): PivotValue[] | undefined {
  if (!cursor.at("(") || cursor.peek().key === "ANY") {
    cursor.skip();
    return undefined;
  }
  if (!atQuery(cursor, cursor.index + 1)) return cursor.parenthesized(() => cursor.list(parsePivotValue));
  const { line } = cursor.token;
  keys.push({
    expression: { kind: "subquery", query: cursor.parenthesized(parseQuery), exists: false },
    text: "",
    line,
  });
  return undefined;
}

function combine(left: PivotValue[] | undefined, right: PivotValue[] | undefined): PivotValue[] | undefined {
  if (!left || !right || left.length * right.length > 10_000) return undefined;
  if (left.length === 0) return right;
  return left.flatMap((one) => right.map((other) => ({ name: `${one.name}_${other.name}`, literal: false })));
}

export function parsePivot(cursor: Cursor, input: Relation): Relation {
  cursor.take("XML");
  cursor.expect("(");
  const aggregates = cursor.list(parseItem);
  cursor.expect("FOR");
  const keys: Term[] = [];
  let values: PivotValue[] | undefined = [];
  do {
    do keys.push(...parseOperands(cursor));
    while (cursor.take(",") || cursor.take("||"));
    cursor.expect("IN");
    values = combine(values, parsePivotValues(cursor, keys));
  } while (cursor.atName() && cursor.peek().key === "IN");
  if (cursor.take("DEFAULT", "ON", "NULL") && cursor.parenthesized(parseTerm).text.match(/^(?!null$)[a-z_"]/i))
    cursor.gap("sql-clause-skipped", { clause: "A pivot's DEFAULT ON NULL" });
  const groups = cursor.take("GROUP", "BY") ? cursor.list(parseTerm) : undefined;
  cursor.expect(")");
  return { kind: "pivot", input, aggregates, keys, values, groups, alias: parseAlias(cursor) };
}

function parseUnpivotGroup(cursor: Cursor): Term[] {
  const terms = parseOperands(cursor);
  if (cursor.take("AS") || (!cursor.is("symbol") && (cursor.is("string") || atBareAlias(cursor)))) cursor.skip();
  return terms;
}

export function parseUnpivot(cursor: Cursor, input: Relation): Relation {
  if (!cursor.take("INCLUDE", "NULLS")) cursor.take("EXCLUDE", "NULLS");
  cursor.expect("(");
  const values = cursor.at("(") ? parseNameList(cursor) : cursor.list(() => cursor.name());
  cursor.expect("FOR");
  const label = (cursor.at("(") ? parseNameList(cursor)[0] : undefined) ?? cursor.name();
  cursor.expect("IN");
  const groups = cursor.parenthesized(() => cursor.list(parseUnpivotGroup));
  cursor.expect(")");
  return { kind: "unpivot", input, values, label, groups, alias: parseAlias(cursor) };
}

/** DuckDB's `PIVOT t ON ... USING ...` and `UNPIVOT t ON ... INTO ...`. */
export function parsePivotStatement(cursor: Cursor): Relation {
  const { key } = cursor.next();
  const input = parseRelation(cursor);
  if (key === "UNPIVOT") {
    cursor.expect("ON");
    const groups = cursor.list(parseUnpivotGroup);
    const label = cursor.take("INTO", "NAME") ? cursor.name() : plainName("name");
    const values =
      cursor.take("VALUE") || cursor.take("VALUES") ? cursor.list(() => cursor.name()) : [plainName("value")];
    return { kind: "unpivot", input, values, label, groups, alias: NO_ALIAS };
  }
  const keys: Term[] = [];
  let values: PivotValue[] | undefined = [];
  while (cursor.take(keys.length === 0 ? "ON" : ",")) {
    do keys.push(...parseOperands(cursor));
    while (cursor.take("||"));
    values = combine(values, cursor.take("IN") ? parsePivotValues(cursor, keys) : undefined);
  }
  const aggregates = cursor.take("USING") ? cursor.list(parseItem) : [];
  const groups = cursor.take("GROUP", "BY") ? cursor.list(parseTerm) : undefined;
  parseTail(cursor);
  return { kind: "pivot", input, aggregates, keys, values, groups, alias: NO_ALIAS };
}

export function parseRecognize(cursor: Cursor, input: Relation): Relation {
  cursor.expect("(");
  const partition = cursor.take("PARTITION", "BY") ? cursor.list(parseTerm) : [];
  const order = cursor.take("ORDER", "BY") ? cursor.list(parseSortKey) : [];
  const measures: Item[] = cursor.take("MEASURES") ? cursor.list(parseItem) : [];
  const allRows = cursor.at("ALL", "ROWS");
  cursor.skipUntil(RECOGNIZE_CLAUSES);
  const start = cursor.index;
  while (!cursor.at("DEFINE") && !cursor.at(")")) cursor.skip();
  const variables: Name[] = cursor.tokens
    .slice(start, cursor.index)
    .filter((token) => token.kind === "word" || token.quoted);
  const parseDefinition = (): Term => {
    cursor.name();
    cursor.expect("AS");
    return parseTerm(cursor);
  };
  const conditions = cursor.take("DEFINE") ? cursor.list(parseDefinition) : [];
  cursor.expect(")");
  return {
    kind: "recognize",
    input,
    partition,
    order,
    measures,
    conditions,
    variables,
    allRows,
    alias: parseAlias(cursor),
  };
}

export function atResample(cursor: Cursor): boolean {
  return cursor.at("RESAMPLE", "(") && cursor.peek(2).key === "USING";
}

/** Snowflake fills the holes of a time series. For lineage that is a match of all rows, in the order of their time. */
export function parseResample(cursor: Cursor, input: Relation): Relation {
  cursor.take("RESAMPLE", "(", "USING");
  const time = parseTerm(cursor);
  if (!cursor.take("INCREMENT", "BY")) cursor.fail("INCREMENT BY");
  parseTerm(cursor);
  const partition = cursor.take("PARTITION", "BY") ? cursor.list(parseTerm) : [];
  const parseMeasure = (): Item => {
    const name = cursor.name();
    cursor.skipGroup();
    return { ...time, expression: operation([time.expression]), alias: parseAlias(cursor).name ?? name };
  };
  const measures = cursor.take("METADATA_COLUMNS") ? cursor.list(parseMeasure) : [];
  cursor.expect(")");
  const rows = { partition, order: [time], conditions: [], variables: [], allRows: true };
  return { kind: "recognize", input, ...rows, measures, alias: parseAlias(cursor) };
}
