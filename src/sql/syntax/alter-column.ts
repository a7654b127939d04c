import { sameColumn } from "../../model/column-paths.ts";
import type { ColumnMove } from "../lineage.ts";
import type { ColumnChange } from "./actions.ts";
import {
  atConstraint,
  type Filling,
  parseColumnDefinition,
  parseFormula,
  parseTableElements,
  takeFilling,
} from "./column-definition.ts";
import type { Cursor } from "./cursor.ts";
import { parseDataType } from "./data-type.ts";
import { words } from "./keywords.ts";
import { parseDottedName, parseNameList } from "./names.ts";
import { type Name, plainName } from "./tree.ts";

const NOT_COLUMNS = words("PARTITION PARTITIONS SUBPARTITION CONSTRAINT PRIMARY FOREIGN UNIQUE CHECK DEFAULT ALL");
const INDEXES = words("INDEX KEY");
/** Objects of warehouses and of Oracle. In the other databases these are names like any other. */
const OTHER_OBJECTS = words(
  "ROW SEARCH CLUSTERING PROJECTION FEATURE STORAGE TAG PERIOD SUPPLEMENTAL FILES AGGREGATION NESTED LOB VERSIONING",
);

function atOtherObject(cursor: Cursor): boolean {
  const { key } = cursor.token;
  if (cursor.at("PERIOD", "FOR") || cursor.at("PERIOD", "IF")) return true;
  if (INDEXES.has(key)) return cursor.dialect !== "postgres";
  if (OTHER_OBJECTS.has(key)) return !/^(postgres|tsql|mysql|sqlite|duckdb)$/.test(cursor.dialect);
  return NOT_COLUMNS.has(key) || cursor.at("SYSTEM", "VERSIONING");
}

/** What may follow a column's name in a change that leaves its type alone. */
const NOT_TYPES =
  words(`SET UNSET RESET ADD DROP REMOVE MODIFY NOT NULL DEFAULT COMMENT CONSTRAINT PRIMARY UNIQUE CHECK REFERENCES GENERATED
  VISIBLE INVISIBLE ENCRYPT DECRYPT COLLATE CODEC TTL MATERIALIZED ALIAS FIRST AFTER SYNC ANNOTATIONS`);

function parseType(cursor: Cursor, verb: string, marked: boolean): string | undefined {
  if (cursor.take("TYPE") || cursor.take("SET", "DATA", "TYPE")) return parseDataType(cursor);
  // Without COLUMN, ClickHouse's MODIFY is of the table: its TTL, a setting.
  const mayBeBare = verb === "CHANGE" || (cursor.rules.bareTypeChange && (marked || cursor.dialect !== "clickhouse"));
  const isType = cursor.is("word") && !NOT_TYPES.has(cursor.token.key) && !cursor.atStatementEnd();
  return mayBeBare && isType ? parseDataType(cursor) : undefined;
}

/** Reads to the end of one column's change, and gives what that says of nulls. A new formula goes into `filling`. */
function parseNullability(cursor: Cursor, filling: Filling): boolean | undefined {
  let nullable: boolean | undefined;
  while (!cursor.at(",") && !cursor.at(")") && !cursor.atStatementEnd() && !cursor.at("USING")) {
    if (cursor.take("DROP", "NOT", "NULL")) nullable = true;
    else if (cursor.take("NOT", "NULL") || cursor.take("AUTO_INCREMENT")) nullable = false;
    else if (cursor.take("NULL")) nullable ??= true;
    else if (cursor.take("DEFAULT", "NULL") || cursor.take("ON", "NULL")) continue;
    else if ((cursor.at("DROP") || cursor.at("REMOVE")) && cursor.peek().kind === "word") cursor.past().next();
    else if (!takeFilling(cursor, filling)) cursor.skip();
    else if (cursor.peek(-2).key === "NOT" && cursor.peek(-1).key === "NULL") nullable = false;
  }
  return nullable;
}

function parseAmendment(cursor: Cursor, name: Name, verb: string, marked: boolean): ColumnChange[] {
  const type = parseType(cursor, verb, marked);

  const restates = type !== undefined && cursor.rules.restatesColumn;
  const filling: Filling = {};
  const nullable = parseNullability(cursor, filling) ?? (restates || undefined);
  // PostgreSQL fills a retyped column from any columns of its row.
  if (type !== undefined && cursor.speaks("postgres") && cursor.take("USING")) filling.formula = parseFormula(cursor);
  const facts = { ...(type !== undefined && { type }), ...(nullable !== undefined && { nullable }) };
  const isFilled = filling.formula !== undefined || filling.filled === "hidden";
  const computed = !isFilled ? undefined : { name: name.text, quoted: name.quoted, nested: [], ...filling };
  return Object.keys(facts).length > 0 || computed ? [{ kind: "amend", name, facts, computed }] : [];
}

function parseChangeOfColumn(cursor: Cursor, verb: string, marked: boolean): ColumnChange[] {
  if (!cursor.atName()) return [];
  const name = plainName(
    parseDottedName(cursor)
      .map((part) => part.text)
      .join("."),
  );
  if (verb === "RENAME") return cursor.take("TO") ? [{ kind: "rename", name, to: cursor.name() }] : [];
  // Spark's CHANGE gives no new name.
  const renames =
    verb === "CHANGE" && cursor.peek().kind === "word" && !NOT_TYPES.has(cursor.token.key) && !cursor.at("TYPE");
  const to = renames ? cursor.name() : name;
  const renaming: ColumnChange[] = sameColumn(to.text, name.text) ? [] : [{ kind: "rename", name, to }];
  return [...renaming, ...parseAmendment(cursor, to, verb, marked)];
}

/** What follows ADD, DROP, RENAME, ALTER, MODIFY or CHANGE in an ALTER TABLE. Nothing where it is no column's. */
export function parseColumnChanges(cursor: Cursor, verb: string): ColumnChange[] {
  const marked = cursor.take("COLUMN") || cursor.take("COLUMNS");
  if (!cursor.take("IF", "NOT", "EXISTS")) cursor.take("IF", "EXISTS");
  if (cursor.take("CONSTRAINT", "IF", "EXISTS") || cursor.is("number")) return [];
  if (!marked && (atOtherObject(cursor) || atConstraint(cursor))) return [];
  if (verb === "ADD") {
    const columns = cursor.at("(") ? parseTableElements(cursor).columns : [parseColumnDefinition(cursor)];
    return columns.map((column) => ({ kind: "add", column }));
  }
  if (verb === "DROP")
    return (cursor.at("(") ? parseNameList(cursor) : [cursor.name()]).map((name) => ({ kind: "drop", name }));
  if (!cursor.at("(")) return parseChangeOfColumn(cursor, verb, marked);
  return cursor.parenthesized(() => cursor.list(() => parseChangeOfColumn(cursor, verb, cursor.take("COLUMN")))).flat();
}

/** The FIRST or AFTER that ends the change from `start` to the cursor, or ends each column of its list. */
export function movesIn(cursor: Cursor, start: number, changes: readonly ColumnChange[]): ColumnMove[] {
  const names = changes.map((change) => {
    if (change.kind === "add") return change.column.name;
    return change.kind === "rename" ? change.to.text : change.name.text;
  });
  const isList = cursor.peek(-1).key === ")" && changes.every(({ kind }) => kind === "add");
  const open = isList ? cursor.tokens.slice(start, start + 6).findIndex(({ close }) => close === cursor.index - 1) : -1;
  const ends: number[] = [];
  if (open >= 0)
    for (let at = start + open + 1; at < cursor.index - 1; at = Math.max(at, cursor.tokenAt(at).close) + 1)
      if (cursor.tokenAt(at).key === ",") ends.push(at);
  ends.push(cursor.index - Number(open >= 0));
  // Spark's `ALTER COLUMN b FIRST` changes nothing else.
  const bare = cursor.tokenAt(start + 1).key === "COLUMN" ? cursor.tokenAt(start + 2).text : undefined;
  return ends.flatMap((end, position) => {
    const name = open >= 0 ? names[position] : (names.at(-1) ?? bare);
    const [before, last] = [cursor.tokenAt(end - 2), cursor.tokenAt(end - 1)];
    if (name === undefined) return [];
    if (before.key === "AFTER" && last.text !== name && name.toUpperCase() !== "AFTER")
      return { name, after: last.text };
    return last.key === "FIRST" && last.text !== name ? { name } : [];
  });
}
