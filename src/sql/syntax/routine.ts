import type { Action, Routine } from "./actions.ts";
import { declared } from "./actions.ts";
import { parseTableElements } from "./column-definition.ts";
import { parseCreateHead } from "./create-statement.ts";
import type { Cursor } from "./cursor.ts";
import { words } from "./keywords.ts";
import { parseDottedName, parseNameList, parseReference } from "./names.ts";
import { parseParameters } from "./parameters.ts";
import type { Token } from "./tokens.ts";
import { type Name, plainName, type Reference, selectAll, tableRelation } from "./tree.ts";
import { parseTablesRead, parseValue } from "./variables.ts";

const KINDS = new Map<string, Routine["kind"]>([
  ...["PROCEDURE", "PROC", "TASK", "PIPE", "EVENT"].map((word) => [word, "procedure"] as const),
  ["FUNCTION", "function"],
  ["MACRO", "function"],
  ["TRIGGER", "trigger"],
  ["RULE", "trigger"],
  ["PACKAGE", "package"],
]);
const BODY_STARTS = words("BEGIN DECLARE RETURN");
const STATEMENT_STARTS = words("SELECT INSERT UPDATE DELETE MERGE SET CALL IF");
const SQL_LANGUAGES = words("SQL PLPGSQL PLVSQL");
const PLAIN_TYPES =
  /^(void|record|text|(var)?char(acter)?|bool(ean)?|(big|small)?int(eger|\d)?|numeric|decimal|real|double|float\d?|date|time(stamp)?(tz)?|interval|jsonb?|uuid|bytea)$/i;
const ROW_VERSIONS = words("NEW OLD NEW_TABLE OLD_TABLE");

export interface Header {
  readonly routine: Routine;
  /** What its body starts with: a trigger's rows, a function's table variable, a body that is one expression. */
  readonly actions: readonly Action[];
  /** A string that holds the body. */
  readonly body: Token | undefined;
  /** What follows at the cursor. A Teradata macro's statements stand in parentheses, and a compound trigger has sections. */
  readonly follows: "statements" | "declarations" | "sections" | "parenthesis" | "nothing";
  /** It only announces a routine whose body is elsewhere, as a package's specification does. */
  readonly announces?: boolean;
}

/** What a header says before the body. */
interface Clauses {
  readonly actions: Action[];
  columns: Name[];
  resultTable?: Reference;
  rowType?: Reference | undefined;
  returnsTrigger?: boolean;
}

export function atRoutine(cursor: Cursor): boolean {
  const { key } = cursor.token;
  if (key === "PROCEDURE" || key === "FUNCTION") return cursor.rules.packages;
  if (key === "ALTER") return cursor.dialect === "tsql" && KINDS.has(cursor.peek().key);
  if (key === "REPLACE") return KINDS.has(cursor.peek().key) && cursor.dialect === "teradata";
  if (key !== "CREATE") return false;
  const start = cursor.index;
  const object = parseCreateHead(cursor).at(-1) ?? "";
  const isLookalike =
    cursor.peek(-2).key === "PARTITION" ||
    (object === "EVENT" && /^(TRIGGER|SESSION|NOTIFICATION)$/.test(cursor.token.key));
  cursor.moveTo(start);
  return KINDS.has(object) && !isLookalike && (object !== "RULE" || cursor.speaks("postgres"));
}

function languageOf(cursor: Cursor): string {
  for (let at = cursor.index; at < cursor.tokens.length && cursor.tokenAt(at).key !== ";"; at++) {
    if (cursor.tokenAt(at).key === "LANGUAGE") return cursor.keep(cursor.tokenAt(at + 1)).toUpperCase();
    if (cursor.tokenAt(at).key === "BEGIN" || cursor.tokenAt(at).key === "GO") break;
  }
  return cursor.rules.doubleQuotedStrings && !cursor.speaks("mysql") && cursor.dialect !== "bigquery" ? "JAVA" : "SQL";
}

function atBody(cursor: Cursor, object: string): boolean {
  const { key } = cursor.token;
  const before = cursor.peek(-1).key;
  if (key === "AS" || (key === "IS" && cursor.rules.packages)) return before !== "EXECUTE" && before !== "EXEC";
  if (cursor.at("COMPOUND", "TRIGGER")) return true;
  if (key === "DO") return object === "EVENT" || object === "RULE";
  if (BODY_STARTS.has(key)) return key !== "RETURN" || !cursor.rules.packages;
  if (object === "TRIGGER" && (cursor.at("EXECUTE", "FUNCTION") || cursor.at("EXECUTE", "PROCEDURE"))) return true;
  const needsNoWord = cursor.speaks("mysql") || cursor.dialect === "db2" || cursor.dialect === "teradata";
  const isClause = before === "ON" || before === "CHARACTER" || before === "RESULT";
  return needsNoWord && !isClause && (STATEMENT_STARTS.has(key) || cursor.peek().key === ":");
}

/** The type after RETURNS, where it may be a table's or a composite one. */
function parseRowType(cursor: Cursor): Reference | undefined {
  const isSet = cursor.take("SETOF");
  if (!cursor.atName()) return undefined;
  const parts = parseDottedName(cursor);
  const isPlain = !isSet && PLAIN_TYPES.test(parts.at(-1)?.text ?? "");
  return isPlain || /^[([%]$/.test(cursor.token.key) ? undefined : { kind: "table", parts };
}

/** Reads a routine's header, up to the word before its body or the body's first word. */
function parseClauses(cursor: Cursor, object: string, clauses: Clauses): void {
  while (!cursor.at(";") && !cursor.is("end") && !cursor.atBatchEnd() && !atBody(cursor, object)) {
    if (cursor.is("variable") && cursor.peek().key === "TABLE") {
      const table: Reference = { kind: "table", parts: [cursor.next()] };
      const { columns } = parseTableElements(cursor.past());
      clauses.actions.push({ kind: "create", table, what: "table", temporary: true, columns });
      clauses.resultTable = table;
    } else if (cursor.at("RETURNS", "TABLE", "(")) clauses.columns = parseNameList(cursor.past().past());
    else if (cursor.take("RETURNS", "TRIGGER")) clauses.returnsTrigger = true;
    else if (cursor.speaks("postgres") && cursor.take("RETURNS")) {
      // Dumps write `"trigger"` and `pg_catalog.trigger`.
      const type = parseRowType(cursor);
      if (type?.parts.at(-1)?.text.toLowerCase() === "trigger") clauses.returnsTrigger = true;
      else clauses.rowType = type;
    } else if (cursor.take("WHEN")) clauses.actions.push(...parseTablesRead(cursor));
    else if (object === "RULE" && cursor.take("WHERE")) clauses.actions.push(...parseTablesRead(cursor));
    else cursor.skip();
  }
}

function parseTriggerTable(cursor: Cursor, object: string): Reference | undefined {
  while (!cursor.take(object === "RULE" ? "TO" : "ON")) if (!cursor.take("SELECT")) cursor.skip();
  return /^(DATABASE|ALL|SCHEMA)$/.test(cursor.token.key) ? undefined : parseReference(cursor);
}

/** PostgreSQL tells a trigger's function the table's name, and the arguments of the call. */
function parseTriggerCall(cursor: Cursor, table: Reference | undefined): Action[] {
  const routine = parseReference(cursor);
  const first = cursor.token;
  const given =
    first.close === cursor.index + 2 && cursor.peek().kind === "string" ? cursor.keep(cursor.peek()) : undefined;
  cursor.skipGroup();
  const name = table?.parts.at(-1)?.text;
  const texts = { tg_table_name: name, tg_relname: name, tg_table_schema: table?.parts.at(-2)?.text, tg_argv: given };
  const variables = Object.entries(texts).flatMap(([variable, text]) => {
    if (text === undefined) return [];
    const expression = { kind: "constant", token: { ...first, kind: "string", key: "", text } } as const;
    return declared([variable], { kind: "select", items: [{ expression, text: "", line: first.line }] });
  });
  return [...variables, declared([], { kind: "invocation", routine, args: [], triggered: true })];
}

/** The names by which a trigger's or a rule's body reads the changed rows of its table. */
function parseTriggerRows(cursor: Cursor, table: Reference): Action[] {
  const query = selectAll(tableRelation(table), cursor.token.line);
  const asTable = (name: Name): Action => ({ kind: "transition", table: { kind: "table", parts: [name] }, query });
  if (cursor.dialect === "tsql") {
    // The events are keywords that would otherwise start the body.
    while (!cursor.at("AS") || /^EXEC/.test(cursor.peek(-1).key)) cursor.skip();
    return ["inserted", "deleted"].map(plainName).map(asTable);
  }
  const actions = [declared(["new"], query), declared(["old"], query)];
  if (!cursor.take("REFERENCING")) return actions;
  while (ROW_VERSIONS.has(cursor.token.key)) {
    const isTable = cursor.next().key.endsWith("TABLE") || cursor.take("TABLE");
    cursor.take("ROW");
    cursor.take("AS");
    actions.push(isTable ? asTable(cursor.name()) : declared([cursor.name().text], query));
  }
  return actions;
}

/** ClickHouse writes a function as a lambda: `AS (x, k) -> k * x`. */
function parseLambdaBody(cursor: Cursor): Pick<Routine, "parameters"> {
  const names = cursor.at("(") ? parseNameList(cursor) : [cursor.name()];
  cursor.expect("->");
  return { parameters: names.map(({ text }) => ({ name: text, mode: "in", initial: undefined })) };
}

function parseStoredBody(cursor: Cursor, { kind }: Routine, language: string): Token | undefined {
  const body = cursor.is("string") ? cursor.token : undefined;
  cursor.skipUntil();
  if (body && SQL_LANGUAGES.has(language)) return body;
  // Only in PostgreSQL can a function in another language run SQL.
  const runsSql = cursor.speaks("postgres") && /\b(plpy\.|plv8\.execute|spi_)/.test(body?.text ?? "");
  if (kind !== "function" || runsSql) cursor.gap("sql-routine-not-sql", {});
  return undefined;
}

/** `within` is the package whose member it is. */
export function parseRoutine(cursor: Cursor, within: Reference | undefined): Header {
  const head = KINDS.has(cursor.token.key) ? [cursor.next().key] : parseCreateHead(cursor);
  const object = head.at(-1) ?? "";
  const isMacro = object === "MACRO" && cursor.dialect === "teradata";
  const kind = isMacro ? "procedure" : (KINDS.get(object) ?? "procedure");
  cursor.take("BODY");
  cursor.take("IF", "NOT", "EXISTS");
  const own = parseReference(cursor);
  const parameters = parseParameters(cursor);
  const table = kind === "trigger" ? parseTriggerTable(cursor, object) : undefined;
  const clauses: Clauses = { actions: table ? parseTriggerRows(cursor, table) : [], columns: [] };
  const language = head.includes("EXTERNAL") ? "EXTERNAL" : languageOf(cursor);
  parseClauses(cursor, object, clauses);
  const { actions, columns, rowType, resultTable } = clauses;
  // Which table's rows they are is only known where a trigger calls the function.
  if (clauses.returnsTrigger) actions.push({ kind: "rows" });
  const name = within ? { ...own, parts: [...within.parts, ...own.parts] } : own;
  const temporary = head.includes("TEMP") || head.includes("TEMPORARY");
  const routine: Routine = {
    name,
    kind,
    temporary,
    table,
    parameters,
    columns,
    rowType,
    resultTable,
    body: [],
    text: "",
  };
  const done = { routine, actions, body: undefined, follows: "nothing" } as const;
  if (cursor.take("EXECUTE", "FUNCTION") || cursor.take("EXECUTE", "PROCEDURE")) {
    actions.push(...parseTriggerCall(cursor, table));
    return done;
  }
  if (cursor.take("COMPOUND", "TRIGGER")) return { ...done, follows: "sections" };
  const introduced = cursor.take("AS") || cursor.take("IS") || cursor.take("DO");
  if (object === "RULE" && !cursor.take("INSTEAD")) cursor.take("ALSO");
  if (object === "RULE" && cursor.take("NOTHING")) return done;
  const isOver = cursor.at(";") || cursor.is("end");
  if (cursor.is("string") || cursor.at("EXTERNAL") || cursor.at("LANGUAGE") || (isOver && !SQL_LANGUAGES.has(language)))
    return { ...done, body: parseStoredBody(cursor, routine, language) };
  if (isOver) return { ...done, announces: cursor.rules.packages };
  if ((isMacro || object === "RULE") && cursor.take("(")) return { ...done, follows: "parenthesis" };
  const hasBlock = cursor.dialect === "tsql" || cursor.rules.packages || BODY_STARTS.has(cursor.token.key);
  if (kind !== "function" || !introduced || hasBlock)
    return { ...done, follows: introduced && cursor.rules.packages ? "declarations" : "statements" };
  const lambda = cursor.dialect === "clickhouse" ? parseLambdaBody(cursor) : undefined;
  cursor.take("TABLE");
  actions.push({ kind: "return", query: parseValue(cursor) });
  cursor.skipUntil();
  return { ...done, routine: { ...routine, ...lambda } };
}
