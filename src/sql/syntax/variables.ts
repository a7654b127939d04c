import type { Action } from "./actions.ts";
import { declared } from "./actions.ts";
import { takeLabel } from "./call.ts";
import { parseTableElements } from "./column-definition.ts";
import type { Cursor } from "./cursor.ts";
import { parseDataType } from "./data-type.ts";
import { parseExecute, parseExecutedText } from "./execute.ts";
import { parseTerm } from "./expression.ts";
import { words } from "./keywords.ts";
import { parseDottedName, parseNameList, splitName } from "./names.ts";
import { parseParameters } from "./parameters.ts";
import { atQuery, parseQuery, parseQueryOrWrite, startsQuery } from "./query.ts";
import { parseSelect, parseVariables } from "./select.ts";
import { plainName, type Query, type Reference } from "./tree.ts";

const INITIALISERS = words("= := DEFAULT");
const ASSIGNERS = words("= := += -= *= /=");
const CURSOR_BODY = words("FOR IS");
const AFTER_TYPE = words("= := DEFAULT ,");
const VARIABLE_WORDS = words("VAR VARIABLE");
const INTO = words("INTO");

/** An expression, as a query of one row. */
export function parseValue(cursor: Cursor): Query {
  if (cursor.dialect === "snowflake" && cursor.at("ASYNC", "(")) cursor.next();
  if (cursor.at("(") && /^(EXECUTE|CALL)$/.test(cursor.peek().key)) return cursor.parenthesized(parseExecute);
  if (cursor.at("SELECT") || cursor.at("FROM") || (cursor.at("WITH") && atQuery(cursor))) return parseQuery(cursor);
  const start = cursor.index;
  const term = parseTerm(cursor);
  // PL/pgSQL runs `n := count(*) FROM t` as a SELECT.
  if (cursor.at("FROM") && cursor.procedural && (cursor.speaks("postgres") || cursor.dialect === "redshift")) {
    cursor.moveTo(start);
    return parseSelect(cursor, undefined, true);
  }
  if (term.expression.kind === "subquery" && !term.expression.exists) return term.expression.query;
  return { kind: "select", items: [term] };
}

/** Reads a condition or a returned value. Only one that holds a query, a call or a trigger's row may read tables. */
export function parseTablesRead(cursor: Cursor): Action[] {
  const start = cursor.index;
  const query = parseValue(cursor);
  const mayRead = cursor.tokens
    .slice(start, cursor.index)
    .some(({ key }) => key === "FROM" || key === "(" || key === "NEW" || key === "OLD");
  return mayRead ? [declared([], query)] : [];
}

function parseCursorQuery(cursor: Cursor, name: string): Action[] {
  const parameters = parseParameters(cursor).map((parameter) => parameter.name);
  cursor.skipUntil(CURSOR_BODY);
  if (!cursor.takeAny(CURSOR_BODY)) return [declared([name])];
  if (!startsQuery(cursor)) return [{ kind: "fetch", variables: [name], cursor: cursor.name().text }];
  const earlier = cursor.placeholders.length;
  const query = parseQuery(cursor);
  // Snowflake's cursor has question marks, which `OPEN c USING (a, b)` fills.
  if (cursor.dialect === "snowflake")
    parameters.push(...cursor.placeholders.slice(earlier).filter((one) => one[0] === "?"));
  if (parameters.length > 0)
    cursor.cursors = (cursor.cursors ?? new Map()).set(name.toLowerCase(), { parameters, query });
  return [declared(parameters), declared([name], query)];
}

/** What follows a cursor's name where it is opened. With arguments, its query is run again on their values. */
export function parseCursorArguments(cursor: Cursor, name: string): Action[] {
  const known = cursor.cursors?.get(name.toLowerCase());
  if (!known || !cursor.at("(") || cursor.peek().key === ")") return [];
  const args = cursor.parenthesized(() => cursor.list(() => ({ label: takeLabel(cursor), value: parseTerm(cursor) })));
  const bound = args.map(({ label, value }, at) =>
    declared([label ?? known.parameters[at] ?? ""], { kind: "select", items: [value] }),
  );
  return [...bound, declared([name], known.query)];
}

/** No table can have this name. */
function recordTable(type: string): Reference {
  return { kind: "table", parts: [plainName(`${type.toLowerCase()}%record`)] };
}

/** PL/SQL's `TYPE pair IS RECORD (a NUMBER, b NUMBER)` names fields as a table does. */
function parseRecordType(cursor: Cursor): Action {
  const { text } = cursor.past().next();
  const columns = parseNameList(cursor.past().past()).map(({ text: name, quoted }) => ({ name, quoted, nested: [] }));
  cursor.recordTypes = (cursor.recordTypes ?? new Set<string>()).add(text.toLowerCase());
  return { kind: "create", table: recordTable(text), what: "table", temporary: true, columns };
}

function rowTypeOf(cursor: Cursor, type: string): Reference | undefined {
  const [, table] = /^(.+?) ?% ?rowtype$/i.exec(type) ?? [];
  if (table !== undefined) return { kind: "table", parts: splitName(table) };
  return cursor.recordTypes?.has(type.toLowerCase()) ? recordTable(type) : undefined;
}

export function parseDeclaration(cursor: Cursor): Action[] {
  if (cursor.take("CURSOR")) return parseCursorQuery(cursor, cursor.name().text);
  if (cursor.at("TYPE") && cursor.peek(3).key === "RECORD" && cursor.peek(4).key === "(")
    return [parseRecordType(cursor)];
  if (/^(TYPE|SUBTYPE|PRAGMA)$/.test(cursor.token.key) && cursor.dialect === "oracle") {
    cursor.skipUntil();
    return [];
  }
  if (cursor.take("OR", "REPLACE") || cursor.dialect === "databricks" || cursor.dialect === "spark")
    if (cursor.peek().key !== ";") cursor.takeAny(VARIABLE_WORDS);
  if (cursor.peek().key === "ALIAS") {
    const { text } = cursor.next();
    cursor.moveTo(cursor.index + 2);
    return [declared([text], parseValue(cursor))];
  }
  const actions: Action[] = [];
  do {
    const names = cursor.list(() => (cursor.is("variable") ? cursor.next() : cursor.name()));
    const variables = names.map((name) => name.text);
    cursor.take("AS");
    while (/^(NO|SCROLL|INSENSITIVE|BINARY|CONSTANT)$/.test(cursor.token.key) && cursor.peek().kind === "word")
      cursor.next();
    if (cursor.take("CURSOR")) return parseCursorQuery(cursor, variables[0] ?? "");
    if (cursor.at("TABLE", "(") && cursor.take("TABLE")) {
      const { columns } = parseTableElements(cursor);
      return [{ kind: "create", table: { kind: "table", parts: names }, what: "table", temporary: true, columns }];
    }
    const isTyped = cursor.atName() && !AFTER_TYPE.has(cursor.token.key) && !cursor.atStatementEnd();
    const rowType = isTyped ? rowTypeOf(cursor, parseDataType(cursor)) : undefined;
    cursor.skipUntil(AFTER_TYPE);
    const value = cursor.takeAny(INITIALISERS) ? parseValue(cursor) : undefined;
    actions.push(
      ...variables.map(
        (name): Action => ({ kind: "assign", variables: [name], query: value, declares: true, rowType }),
      ),
    );
  } while (cursor.take(","));
  return actions;
}

/** Whether `name := ...` or `record.field = ...` starts here. */
export function atAssignment(cursor: Cursor): boolean {
  let at = cursor.at(":") ? 2 : 1;
  while (cursor.peek(at).key === ".") at += 2;
  let end = Math.max(at, cursor.peek(at).close + 1 - cursor.index);
  while (cursor.peek(end).key === ".") end += 2;
  return (
    cursor.peek(end).key === ":=" || (cursor.procedural && cursor.dialect !== "tsql" && cursor.peek(at).key === "=")
  );
}

export function parseAssignment(cursor: Cursor): Action[] {
  cursor.take(":");
  const parts = parseDottedName(cursor);
  // All items of a collection are one: `rows(i).total` is `rows.total`.
  if (cursor.token.close > 0) cursor.skip();
  const name = [...parts, ...(cursor.take(".") ? parseDottedName(cursor) : [])].map((part) => part.text).join(".");
  while (!cursor.takeAny(ASSIGNERS)) cursor.skip();
  if (cursor.peek(-1).key === "+=") {
    const term = parseTerm(cursor);
    const operands = [{ kind: "variable", name } as const, term.expression];
    return [
      declared([name], {
        kind: "select",
        items: [{ ...term, expression: { kind: "operation", operands, concatenates: true } }],
      }),
    ];
  }
  return cursor.take("CURSOR") ? parseCursorQuery(cursor, name) : [declared([name], parseValue(cursor))];
}

/** `SET` assigns a variable, or changes a setting whose value may be any text. */
export function parseSet(cursor: Cursor): Action[] {
  cursor.next();
  const marked = (cursor.peek().kind === "word" || cursor.peek().key === "(") && cursor.takeAny(VARIABLE_WORDS);
  const sigil = cursor.rules.dollarVariables ? "$" : "";
  if ((cursor.at("(") ? cursor.afterGroup() : cursor.peek()).key === "=" && (sigil || cursor.at("("))) {
    const variables = cursor.at("(") ? cursor.parenthesized(parseVariables) : parseVariables(cursor);
    cursor.next();
    const isRow = variables.length > 1 && cursor.at("(") && !startsQuery(cursor);
    const query: Query = isRow
      ? { kind: "select", items: cursor.parenthesized(() => cursor.list(parseTerm)) }
      : parseValue(cursor);
    return [
      declared(
        variables.map((name) => sigil + name),
        query,
      ),
    ];
  }
  if (cursor.is("variable") && cursor.peek().key === "." && cursor.peek(3).key === "(") {
    // T-SQL's `SET @doc.modify(...)` changes the variable.
    const { text } = cursor.token;
    return [declared([text], { kind: "select", items: [parseTerm(cursor)] })];
  }
  const variable =
    marked || cursor.is("variable") || cursor.procedural || cursor.dialect === "bigquery" || cursor.peek(2).key === "(";
  const ahead = cursor.procedural && cursor.peek().key === "." ? 3 : 1;
  if (variable && ASSIGNERS.has(cursor.peek(ahead).key) && cursor.peek(ahead + 1).key !== "ON")
    return cursor.list(parseAssignment).flat();
  if (cursor.atStatementEnd() && !cursor.rules.doubleQuotedStrings) cursor.fail("a setting");
  cursor.skipUntil();
  return [];
}

export function parseFetch(cursor: Cursor): Action[] {
  cursor.next();
  cursor.skipUntil(INTO);
  const name = cursor.peek(cursor.peek(-1).key === "COLLECT" ? -3 : -1).text;
  const variables = cursor.take("INTO") ? parseVariables(cursor) : [];
  cursor.skipUntil();
  return [{ kind: "fetch", variables, cursor: name }];
}

export function parseOpen(cursor: Cursor): Action[] {
  cursor.next();
  cursor.take(":");
  const name = cursor.next().text;
  cursor.take("USING");
  const opened = parseCursorArguments(cursor, name);
  cursor.skipUntil(CURSOR_BODY);
  if (!cursor.take("FOR")) return opened;
  if (startsQuery(cursor)) return [declared([name], parseQueryOrWrite(cursor))];
  cursor.take("EXECUTE");
  return [declared([name], parseExecutedText(cursor))];
}
