import type { ColumnMove } from "../lineage.ts";
import type { Action, ColumnChange } from "./actions.ts";
import { movesIn, parseColumnChanges } from "./alter-column.ts";
import { generated } from "./column-definition.ts";
import { parseCreate } from "./create.ts";
import { historyOf } from "./create-origins.ts";
import type { Cursor } from "./cursor.ts";
import { parseTerm } from "./expression.ts";
import { words } from "./keywords.ts";
import { parseReference, pathReference, splitName } from "./names.ts";
import { parseQuery } from "./query.ts";
import { type Reference, tableRelation } from "./tree.ts";
import { parseAssignments } from "./update.ts";

const TABLE_MODIFIERS = words(
  "MATERIALIZED DYNAMIC EXTERNAL TEMPORARY TEMP FOREIGN ICEBERG SNAPSHOT STREAMING SEMANTIC",
);
const TABLE_WORDS = words("TABLE VIEW STREAM SYNONYM SINK");
const TABLE_CHANGES =
  words(`ADD DROP RENAME ALTER MODIFY CHANGE SET UNSET RESET SWAP SWITCH EXCHANGE REPLACE ATTACH DETACH MOVE APPEND
  UPDATE DELETE ON OWNER ENABLE DISABLE CLUSTER CLUSTERED RECLUSTER SUSPEND RESUME REFRESH VALIDATE INHERIT NO NOT OF FORCE REPLICA WITH
  CHECK NOCHECK REBUILD PARTITION RECOVER TOUCH ARCHIVE UNARCHIVE COMPACT CONCATENATE SKEWED TRUNCATE SPLIT MERGE COALESCE REORGANIZE
  ANALYZE OPTIMIZE REPAIR REMOVE CONVERT DEFAULT CHARACTER CHARSET COLLATE COMMENT ENGINE AUTO_INCREMENT ORDER DISCARD IMPORT EXECUTE
  SYNC PREDICTIVE MATERIALIZE CLEAR FREEZE UNFREEZE FETCH SHRINK COMPILE READ LOGGING NOLOGGING PARALLEL NOPARALLEL COMPRESS NOCOMPRESS
  DEPENDS AUTO ROW CREATE WRITE OPTIONS UPSERT`);
const ROUTINE_WORDS = words("PROCEDURE PROC FUNCTION ROUTINE TRIGGER");
const NEXT_CHANGE = words(", FROM WITH TO");
const WHERE = words("WHERE");
const COMMA = words(",");

function takeTableWord(cursor: Cursor): boolean {
  while (cursor.takeAny(TABLE_MODIFIERS));
  if (cursor.at("TABLE", "FUNCTION") || !cursor.takeAny(TABLE_WORDS)) return false;
  cursor.take("IF", "EXISTS");
  cursor.take("ONLY");
  return true;
}

/** A new name with no qualifiers stays in its schema, except where the session's schema takes it. */
function renamed(cursor: Cursor, table: Reference, to: Reference): Action {
  const stays = to.parts.length === 1 && !cursor.rules.renameMoves;
  return { kind: "rename", table, to: stays ? { ...to, parts: [...table.parts.slice(0, -1), ...to.parts] } : to };
}

function parseMove(cursor: Cursor, table: Reference): Action | undefined {
  const { key } = cursor.token;
  if (cursor.take("APPEND", "FROM")) return { kind: "transfer", from: [parseReference(cursor)], to: table };
  if (key === "ATTACH" && cursor.speaks("postgres") && cursor.take("ATTACH", "PARTITION"))
    return { kind: "attach", table: parseReference(cursor), parent: table, routes: true };
  if (cursor.take("INHERIT")) return { kind: "attach", table, parent: parseReference(cursor), routes: false };
  if (cursor.take("MODIFY", "QUERY"))
    return { kind: "query", query: { kind: "insert", table, byName: true, query: parseQuery(cursor) } };
  if (key !== "SWITCH" && !(/^(EXCHANGE|REPLACE|ATTACH|MOVE)$/.test(key) && cursor.peek().key === "PARTITION"))
    return undefined;
  cursor.skipUntil(NEXT_CHANGE);
  const outward = cursor.take("TO");
  if (!outward && !cursor.take("WITH", "TABLE") && !cursor.take("FROM")) return undefined;
  if (outward && !cursor.take("TABLE") && key !== "SWITCH") return undefined;
  const other = parseReference(cursor);
  return outward ? { kind: "transfer", from: [table], to: other } : { kind: "transfer", from: [other], to: table };
}

function parseMutation(cursor: Cursor, table: Reference): Action {
  const assignments = cursor.next().key === "UPDATE" ? parseAssignments(cursor) : [];
  if (cursor.take("IN", "PARTITION")) cursor.skipUntil(WHERE);
  const where = cursor.take("WHERE") ? [parseTerm(cursor)] : [];
  return {
    kind: "query",
    query: { kind: "update", target: tableRelation(table), from: undefined, assignments, where, returning: undefined },
  };
}

function parseTableChange(cursor: Cursor, table: Reference): Action | undefined {
  if (cursor.take("ON", "CLUSTER")) cursor.next();
  if (cursor.take("RENAME", "TO") || cursor.take("RENAME", "AS")) return renamed(cursor, table, parseReference(cursor));
  if (cursor.speaks("mysql") && cursor.at("RENAME") && cursor.peek(3).key !== "TO")
    return renamed(cursor, table, parseReference(cursor.past()));
  if (cursor.take("SWAP", "WITH")) return { kind: "swap", table, to: parseReference(cursor) };
  if (cursor.take("SET", "SCHEMA"))
    return {
      kind: "rename",
      table,
      to: { ...table, parts: [...table.parts.slice(0, -2), cursor.name(), ...table.parts.slice(-1)] },
    };
  if (cursor.dialect === "clickhouse" && (cursor.at("UPDATE") || cursor.at("DELETE")))
    return parseMutation(cursor, table);
  if (cursor.take("REPLACE", "COLUMNS")) cursor.gap("sql-clause-skipped", { clause: "REPLACE COLUMNS" });
  const move = parseMove(cursor, table);
  if (move) return move;
  const changes: ColumnChange[] = [];
  const moves: ColumnMove[] = [];
  let verb = "";
  do {
    const start = cursor.index;
    if (/^(ADD|DROP|RENAME|ALTER|MODIFY|CHANGE)$/.test(cursor.token.key)) verb = cursor.next().key;
    else if (cursor.take("SET", "UNUSED")) verb = "DROP";
    else if (cursor.peek(-1).key !== "," || !cursor.rules.sharedVerb) verb = "";
    const own = verb === "" ? [] : parseColumnChanges(cursor, verb);
    if (verb === "") cursor.take("SET");
    changes.push(...own);
    skipChange(cursor);
    if (/^(ADD|ALTER|MODIFY|CHANGE)$/.test(verb)) moves.push(...movesIn(cursor, start, own));
  } while (cursor.take(","));
  return changes.length + moves.length > 0 ? { kind: "alter", table, changes, moves } : undefined;
}

function skipChange(cursor: Cursor): void {
  do {
    cursor.skipUntil(COMMA);
  } while (
    /^(ON|DELETE|UPDATE)$/.test(cursor.peek(-1).key) &&
    /^(DELETE|UPDATE|SET)$/.test(cursor.token.key) &&
    cursor.next()
  );
}

/** Changes of other objects that rename all the tables in them, or give them another statement to run. */
const MOVES_TABLES =
  /^(SCHEMA|DATABASE|CATALOG) .*\b(RENAME TO|SWAP WITH|MODIFY NAME)\b|^(TASK|ALERT) .*\bMODIFY (AS|ACTION)\b/;

/** T-SQL's `ALTER SCHEMA mart TRANSFER stage.yield`. */
function parseSchemaTransfer(cursor: Cursor): Action[] {
  const schema = cursor.name();
  cursor.next();
  const isObject = cursor.take("OBJECT", "::") || ![1, 3].some((ahead) => cursor.peek(ahead).key === "::");
  const table = isObject ? parseReference(cursor) : undefined;
  cursor.skipUntil();
  return table ? [{ kind: "rename", table, to: { ...table, parts: [schema, ...table.parts.slice(-1)] } }] : [];
}

/** The files that `SET LOCATION` and `ADD PARTITION ... LOCATION` put under a table. */
function filesOf(cursor: Cursor, start: number, table: Reference): Action[] {
  const paths = cursor.tokens
    .slice(start, cursor.index)
    .filter(({ kind }, at) => kind === "string" && cursor.tokenAt(start + at - 1).key === "LOCATION");
  return paths.length > 0
    ? [{ kind: "transfer", from: paths.map((token) => pathReference(cursor, token)), to: table }]
    : [];
}

export function parseAlter(cursor: Cursor): Action[] {
  cursor.next();
  if (cursor.at("SCHEMA") && cursor.peek(2).key === "TRANSFER") return parseSchemaTransfer(cursor.past());
  if (cursor.at("SYNONYM") || cursor.at("SINK") || !takeTableWord(cursor)) {
    const { index, token } = cursor;
    if (!cursor.is("word")) cursor.fail("a kind of object");
    if (cursor.at("DEFAULT", "PRIVILEGES")) while (!cursor.atStatementEnd()) cursor.next();
    // T-SQL's `ALTER DATABASE x SET ...` would otherwise end at SET.
    do cursor.skipUntil();
    while (cursor.peek(-3).key === "ALTER" && cursor.take("SET"));
    const keys = cursor.tokens
      .slice(index, cursor.index)
      .map(({ key }) => key)
      .join(" ");
    if (MOVES_TABLES.test(keys)) cursor.gap("sql-statement-skipped", { statement: `ALTER ${token.key}` });
    return [];
  }
  const isView = cursor.peek(-1).key === "VIEW";
  const start = cursor.index;
  const table = parseReference(cursor);
  if (isView && (cursor.at("AS") || cursor.at("(") || (cursor.at("WITH") && cursor.peek().key !== "SCHEMA"))) {
    cursor.moveTo(start);
    return parseCreate(cursor, "view", []);
  }
  if (
    !TABLE_CHANGES.has(cursor.token.key) &&
    cursor.peek().key !== "=" &&
    !cursor.at("*") &&
    cursor.peek(-1).key !== "ALL"
  )
    cursor.fail("a change");
  const action = parseTableChange(cursor, table);
  const mutations: Action[] = [];
  while (cursor.dialect === "clickhouse" && (cursor.at(",", "UPDATE") || cursor.at(",", "DELETE")))
    mutations.push(parseMutation(cursor.past(), table));
  cursor.skipUntil();
  const columns = (action?.kind === "alter" ? action.changes : []).flatMap((change) => {
    if (change.kind === "add") return change.column;
    return change.kind === "amend" ? (change.computed ?? []) : [];
  });
  return [
    ...(action ? [action] : []),
    ...mutations,
    ...generated(table, columns),
    ...historyOf(cursor, start, table),
    ...filesOf(cursor, start, table),
  ];
}

/** Whether a later statement creates the schema again, as a script that sets a database up does. */
function isRecreated(cursor: Cursor, { parts }: Reference): boolean {
  const name = parts.at(-1)?.text.replace(/\W/g, ".");
  return new RegExp(String.raw`\bcreate\s+(schema|database)\s+(if\s+not\s+exists\s+)?(\S+\.)?\W?${name}\b`, "i").test(
    cursor.text.slice(cursor.token.start),
  );
}

/** A schema that must be empty to be dropped takes nothing with it. */
function parseSchemaDrop(cursor: Cursor): Action[] {
  const isDatabase = cursor.next().key !== "SCHEMA";
  const ifExists = cursor.take("IF", "EXISTS");
  const schemas = cursor.list(parseReference).filter((schema) => !ifExists || !isRecreated(cursor, schema));
  const cascades =
    cursor.at("CASCADE") ||
    (!cursor.at("RESTRICT") &&
      (cursor.rules.dropsCascade === "all" || (isDatabase && cursor.rules.dropsCascade === "databases")));
  cursor.skipUntil();
  return cascades ? schemas.map((schema) => ({ kind: "drop-schema", schema, isDatabase })) : [];
}

function parseRoutineDrop(cursor: Cursor): Action[] {
  const isTrigger = cursor.next().key === "TRIGGER";
  cursor.take("IF", "EXISTS");
  const names = cursor.list(() => {
    const name = parseReference(cursor);
    cursor.skipGroup();
    return name;
  });
  const table = cursor.speaks("postgres") && cursor.take("ON") ? parseReference(cursor) : undefined;
  cursor.skipUntil();
  return names.map((name) => ({ kind: "drop-routine", name, isTrigger, ...(table && { table }) }));
}

export function parseDrop(cursor: Cursor): Action[] {
  cursor.next();
  // A name that is only known at run time is stepped over, as no rows move.
  if (ROUTINE_WORDS.has(cursor.token.key) && !cursor.hasHoles) return parseRoutineDrop(cursor);
  if (
    cursor.at("SCHEMA") ||
    (cursor.at("DATABASE") &&
      !/^(LINK|ROLE|SCOPED|AUDIT|ENCRYPTION|;|)$/.test(cursor.peek().kind === "quoted" ? "NAME" : cursor.peek().key))
  )
    return parseSchemaDrop(cursor);
  const tables = takeTableWord(cursor) ? cursor.list(parseReference) : [];
  if (tables.length === 0 && (!cursor.is("word") || cursor.peek().kind === "end"))
    cursor.fail("a kind of object and its name");
  const ahead = [1, 2, 3, 4].find(
    (at) => cursor.peek(at).key === "IF" && cursor.peek(at + 1).key === "EXISTS" && cursor.peek(at + 2).key !== "(",
  );
  if (tables.length === 0 && ahead && cursor.peek(ahead).line === cursor.token.line)
    cursor.moveTo(cursor.index + ahead + 1);
  cursor.skipUntil();
  return tables.map((table) => ({ kind: "drop", table }));
}

export function parseTruncate(cursor: Cursor): Action[] {
  cursor.next();
  takeTableWord(cursor);
  cursor.take("ONLY");
  const tables = cursor.list(parseReference);
  cursor.skipUntil();
  return tables.map((table) => ({ kind: "truncate", table }));
}

/** `RENAME TABLE a TO b` and ClickHouse's `EXCHANGE TABLES a AND b`. */
export function parseRename(cursor: Cursor): Action[] {
  const kind = cursor.next().key === "RENAME" ? "rename" : "swap";
  if (!cursor.take("TABLE") && !cursor.take("TABLES") && !cursor.take("OBJECT") && cursor.peek().key !== "TO") {
    cursor.skipUntil();
    return [];
  }
  const actions = cursor.list((): Action => {
    const table = parseReference(cursor);
    cursor.expect(kind === "rename" ? "TO" : "AND");
    return { kind, table, to: parseReference(cursor) };
  });
  cursor.skipUntil();
  return actions;
}

const RENAME_PARAMETERS = ["@objname", "@newname", "@objtype"];

/** The strings from `start` to the cursor, each at the position of its parameter. */
function renameArguments(cursor: Cursor, start: number): (string | undefined)[] {
  const values: (string | undefined)[] = [];
  for (let at = start, position = 0; at < cursor.index; at++) {
    const token = cursor.tokenAt(at);
    if (token.key === ",") position++;
    else if (token.key === "=") position = RENAME_PARAMETERS.indexOf(cursor.tokenAt(at - 1).text.toLowerCase());
    else if (token.kind === "string") values[position] = cursor.keep(token);
    else if (token.kind === "word" && position === 2) values[position] = token.text;
  }
  return values;
}

/** The arguments of T-SQL's `sp_rename`. */
export function parseRenameCall(cursor: Cursor): Action[] {
  const start = cursor.index;
  cursor.skipUntil();
  const [from, to, what] = renameArguments(cursor, start);
  if (from === undefined || to === undefined) {
    cursor.computed("table");
    return [];
  }
  const parts = splitName(from);
  const [name, newName] = [parts.at(-1), splitName(to).at(-1)];
  if (!name || !newName) return [];
  // A database's name is seldom given, as it must be the present one. So of three parts the last is a column.
  const thing =
    what?.toLowerCase() ?? (parts.length > 2 && parts[1]?.text.toLowerCase() !== "dbo" ? "column" : "object");
  if (thing === "object") return [renamed(cursor, { kind: "table", parts }, { kind: "table", parts: [newName] })];
  if (thing !== "column") return [];
  return [
    {
      kind: "alter",
      table: { kind: "table", parts: parts.slice(0, -1) },
      changes: [{ kind: "rename", name, to: newName }],
    },
  ];
}

export function parseComment(cursor: Cursor): Action[] {
  cursor.next();
  cursor.take("IF", "EXISTS");
  cursor.expect("ON");
  const onColumn = cursor.take("COLUMN");
  const named = onColumn || takeTableWord(cursor) ? parseReference(cursor) : undefined;
  const description = cursor.take("IS") && cursor.is("string") ? cursor.token.text : undefined;
  cursor.skipUntil();
  const name = named?.parts.at(-1);
  if (!named || !name || description === undefined) return [];
  if (!onColumn) return [{ kind: "alter", table: named, changes: [], description }];
  return [
    {
      kind: "alter",
      table: { ...named, parts: named.parts.slice(0, -1) },
      changes: [{ kind: "amend", name, facts: { description } }],
    },
  ];
}
