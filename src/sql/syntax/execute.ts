import type { Action } from "./actions.ts";
import { declared } from "./actions.ts";
import { takeLabel } from "./call.ts";
import type { Cursor } from "./cursor.ts";
import { operation, parseExpression, parseTerm } from "./expression.ts";
import { words } from "./keywords.ts";
import { parseNameList, parseReference } from "./names.ts";
import { parseRenameCall, parseScript, parseStatement } from "./nested.ts";
import { parseVariables } from "./select.ts";
import {
  type Argument,
  CONSTANT,
  type Execution,
  type Expression,
  type Invocation,
  plainName,
  type Query,
  type Reference,
  selectAll,
} from "./tree.ts";

const VERBS = words("CALL EXEC EXECUTE");
const MODES = words("IN OUT");
const OUTPUTS = words("OUTPUT OUT");
/** Procedures whose first argument is a statement to run. */
const RUNS_TEXT = /(^|\.)(sp_executesql|exec_ddl_statement|dbexecsql|admin_cmd)$/i;

export function atExecution(cursor: Cursor): boolean {
  return VERBS.has(cursor.token.key);
}

/** The name of the variable that an expression may be. */
export function variableNamed(expression: Expression): string | undefined {
  if (expression.kind === "variable") return expression.name;
  return expression.kind === "column" ? expression.parts.map(({ text }) => text).join(".") : undefined;
}

function parseArgument(cursor: Cursor): Argument {
  while (cursor.peek().kind !== "symbol" && cursor.takeAny(MODES));
  const isOutput = cursor.peek(-1).key === "OUT";
  const assigns = (cursor.is("variable") || cursor.dialect === "teradata") && cursor.peek().key === "=";
  let label = assigns ? cursor.next().text : takeLabel(cursor);
  if (assigns) cursor.next();
  const value = parseTerm(cursor);
  if (cursor.take("AS")) label = cursor.name().text;
  const receives = cursor.takeAny(OUTPUTS) || !cursor.rules.bareArguments;
  return { label, value, isOutput, receiver: receives ? variableNamed(value.expression) : undefined };
}

/** T-SQL lists them with no parentheses, and takes a bare word for a string. */
function parseArguments(cursor: Cursor): Argument[] {
  if (cursor.at("(") && !(cursor.rules.bareArguments && cursor.peek().key === "SELECT"))
    return cursor.parenthesized(() => (cursor.at(")") ? [] : cursor.list(parseArgument)));
  const isValue = cursor.is("variable") || cursor.is("string") || cursor.is("number") || cursor.at("?");
  if (!cursor.rules.bareArguments && !isValue) return [];
  if (cursor.atStatementEnd() || cursor.at("WITH") || cursor.at("}")) return [];
  return cursor.list(parseArgument).map((argument) => {
    const isWord = argument.value.expression.kind === "column";
    return isWord ? { ...argument, value: { ...argument.value, expression: CONSTANT } } : argument;
  });
}

export function executionOf(
  cursor: Cursor,
  text: Expression,
  args: readonly Argument[] = [],
  dialect = cursor.dialect,
): Execution {
  const token =
    text.kind === "constant" && text.token?.kind === "string" && !/^\?\s*$/.test(text.token.text)
      ? text.token
      : undefined;
  const inner = token && cursor.inside(token, dialect);
  return { kind: "execution", text, args, dialect, script: inner && parseScript(inner, { procedural: "if a block" }) };
}

/** `sp_executesql` takes a statement, the declaration of its parameters, and their values. */
function withDeclared(cursor: Cursor, [text, declaration, ...values]: readonly Argument[]): Execution {
  const listed = declaration?.value.expression;
  const names = listed?.kind === "constant" && listed.token ? cursor.keep(listed.token).match(/@\w+/g) : undefined;
  const args = values.map((value, at) => ({ ...value, label: value.label ?? names?.[at] }));
  return executionOf(cursor, text?.value.expression ?? CONSTANT, args);
}

/** `INTO` and `USING`, in either order. */
function parseBindings(cursor: Cursor): Argument[] {
  const args: Argument[] = [];
  for (;;) {
    if (!cursor.take("RETURNING") && cursor.peek().key === "INTO") cursor.take("RETURN");
    if (cursor.take("BULK", "COLLECT", "INTO") || cursor.take("INTO")) {
      cursor.take("STRICT");
      cursor.into = { kind: "variables", variables: parseVariables(cursor) };
    } else if (cursor.take("USING")) {
      const isListed =
        cursor.at("(") &&
        cursor.peek().key !== "SELECT" &&
        (cursor.afterGroup().kind !== "symbol" || /^[;)]$/.test(cursor.afterGroup().key));
      args.push(...(isListed ? parseArguments(cursor) : cursor.list(parseArgument)));
    } else return args;
  }
}

/** What follows `EXECUTE` or `OPEN c FOR`, where that is a statement's text. */
export function parseExecutedText(cursor: Cursor): Execution {
  const prepared = cursor.prepared.get(cursor.token.text.toLowerCase());
  if (prepared) return { ...prepared, args: [...parseArguments(cursor.past()), ...parseBindings(cursor)] };
  if (cursor.dialect === "tsql" && cursor.at("(")) {
    const [text, ...args] = parseArguments(cursor);
    if (cursor.take("AS")) cursor.moveTo(cursor.index + 3);
    const isRemote = cursor.take("AT", "DATA_SOURCE") || cursor.take("AT");
    const server = isRemote ? cursor.name().text : undefined;
    return { ...executionOf(cursor, text?.value.expression ?? CONSTANT, args), server };
  }
  return executionOf(cursor, parseExpression(cursor), parseBindings(cursor));
}

function parseCalled(cursor: Cursor): Reference {
  if (!cursor.is("variable")) return parseReference(cursor);
  const { start, end, text } = cursor.next();
  cursor.computedNames.push({ start, end, name: { kind: "variable", name: text } });
  return { kind: "table", parts: [plainName(text)] };
}

/** `CALL p(...)`, `EXEC p ...`, a bare `p(...)`, or an EXECUTE of a text. `cursor.into` says where its result goes. */
export function parseExecute(cursor: Cursor): Invocation | Execution {
  const verb = atExecution(cursor) ? cursor.next().key : "CALL";
  const { dialect } = cursor;
  const callsByExecute = dialect === "tsql" || dialect === "teradata" || (dialect === "oracle" && !cursor.procedural);
  if (cursor.take("IMMEDIATE")) return parseImmediate(cursor);
  const calls = verb !== "EXECUTE" || callsByExecute || cursor.take("TASK") || cursor.take("PROCEDURE");
  if (!calls || cursor.at("(") || cursor.is("string") || cursor.prepared.has(cursor.token.text.toLowerCase()))
    return parseExecutedText(cursor);
  const returns = (cursor.is("variable") || cursor.at("?")) && cursor.peek().key === "=";
  if (returns) cursor.into = { kind: "variables", variables: [cursor.next().text] };
  if (returns) cursor.next();
  const routine = parseCalled(cursor);
  const args = parseArguments(cursor);
  if (cursor.take("INTO")) cursor.into = { kind: "variables", variables: parseVariables(cursor) };
  if (verb === "CALL" && cursor.is("word") && !cursor.atStatementEnd()) cursor.fail("(");
  const runsText = RUNS_TEXT.test(routine.parts.map(({ text }) => text).join("."));
  return runsText ? withDeclared(cursor, args) : { kind: "invocation", routine, args, returns };
}

function parseImmediate(cursor: Cursor): Execution {
  if (!cursor.take("FROM")) return parseExecutedText(cursor);
  cursor.gap("sql-include", {});
  cursor.skipUntil();
  return { kind: "execution", text: CONSTANT, args: [], script: { statements: [], understood: 0, placeholders: [] } };
}

function atRename(cursor: Cursor): boolean {
  let ahead = atExecution(cursor) ? 1 : 0;
  while (/^\.+$/.test(cursor.peek(ahead + 1).key)) ahead += 2;
  return cursor.peek(ahead).text.toLowerCase() === "sp_rename";
}

/** `WITH RESULT SETS ((a int, b int))` names the columns of a result by position. */
function withResultSets(cursor: Cursor, query: Query): Query {
  const { line } = cursor.token;
  const end = cursor.peek(3).close;
  cursor.moveTo(cursor.index + 4);
  const columns = parseNameList(cursor);
  if (end > 0) cursor.moveTo(end + 1);
  return selectAll({ kind: "derived", query, alias: { name: undefined, columns } }, line);
}

/** Oracle's procedures that write into their first argument what the others hold. */
function fillingOfLob({ routine, args: [first, ...others] }: Invocation): Action | undefined {
  const name = routine.parts.map(({ text }) => text).join(".");
  if (!first?.receiver || !/\bdbms_lob\.(append|copy|write(append)?|convertto[bc]lob)$/i.test(name)) return undefined;
  const expression = operation([first, ...others].map(({ value }) => value.expression));
  return declared([first.receiver], { kind: "select", items: [{ ...first.value, expression }] });
}

/** A call or an EXECUTE that is a statement of its own. */
export function parseExecuteStatement(cursor: Cursor): Action[] {
  if (atRename(cursor)) return parseRenameCall(cursor.past());
  const query = cursor.peek().key === "AS" && atExecution(cursor) ? undefined : parseExecute(cursor);
  if (!query) cursor.next();
  if (query && cursor.at("WITH", "RESULT", "SETS") && cursor.peek(4).key === "(")
    return [{ kind: "query", query: withResultSets(cursor, query) }];
  if (!query || cursor.at("WITH", "RESULT") || cursor.at("WITH", "RECOMPILE")) cursor.skipUntil();
  if (!query) return [];
  const filling = query.kind === "invocation" && fillingOfLob(query);
  if (filling) return [filling];
  return [cursor.into?.kind === "variables" ? declared(cursor.into.variables, query) : { kind: "query", query }];
}

/** PostgreSQL's anonymous block. */
export function parseDo(cursor: Cursor): Action[] {
  cursor.next();
  const named = (): string | undefined =>
    cursor.take("LANGUAGE") ? cursor.keep(cursor.next()).toUpperCase() : undefined;
  const [before, text, after] = [named(), parseExpression(cursor), named()];
  if (text.kind !== "constant")
    return [declared([], { kind: "select", items: [{ expression: text, text: "", line: cursor.token.line }] })];
  if (/SQL$/.test(before ?? after ?? "SQL")) return [{ kind: "query", query: executionOf(cursor, text) }];
  cursor.gap("sql-routine-not-sql", {});
  return [];
}

/** A prepared statement counts as run, since the EXECUTE may be a client's. */
export function parsePrepare(cursor: Cursor): Action[] | undefined {
  const name = cursor.past().name().text.toLowerCase();
  while (!cursor.take("AS") && !cursor.take("FROM")) cursor.skip();
  const first = cursor.token;
  const isText = first.kind !== "word" ? first.key !== "(" : cursor.peek().key === ";";
  if (isText) {
    const query = executionOf(cursor, parseExpression(cursor));
    cursor.prepared.set(name, query);
    return [{ kind: "query", query }];
  }
  const actions = parseStatement(cursor) ?? cursor.fail("a statement");
  const place = { ...cursor.locate(first.start, cursor.peek(-1).end), line: first.line, text: cursor.textFrom(first) };
  const statements = actions.map((action) => ({
    ...place,
    action,
    procedural: cursor.procedural,
    arm: undefined,
    loop: undefined,
  }));
  const script = { statements, understood: 1, placeholders: [...cursor.placeholders] };
  cursor.prepared.set(name, { kind: "execution", text: CONSTANT, args: [], script });
  return actions;
}
