import type { Column } from "../../model/columns.ts";
import { Refusal } from "../refusal.ts";
import type { Action, ColumnDefinition } from "./actions.ts";
import type { Cursor } from "./cursor.ts";
import { parseDataType } from "./data-type.ts";
import { parseTerm } from "./expression.ts";
import { words } from "./keywords.ts";
import { parseAliasName, parseReference } from "./names.ts";
import type { Reference, Term } from "./tree.ts";

const CONSTRAINTS = words("CONSTRAINT PRIMARY FOREIGN");
const UNTYPED =
  words(`, ) ; AS COMMENT OPTIONS WITH NOT NULL PRIMARY DEFAULT MASKING TAG MATERIALIZED ALIAS REFERENCES UNIQUE
  CHECK EPHEMERAL GENERATED CONSTRAINT ENCODE`);
const SIZED_TYPES =
  /^(N?(VAR)?CHAR2?|DECIMAL|NUMERIC|NUMBER|(BIG|TINY|SMALL)?INT|STRING|(VAR)?BINARY|FLOAT|TIMESTAMP)$/;

/** `key` and `index` are also common column names, so the words after them decide. */
export function atConstraint(cursor: Cursor): boolean {
  const { key } = cursor.token;
  const after = cursor.peek();
  if (CONSTRAINTS.has(key)) return key === "CONSTRAINT" || after.key === "KEY";
  if (key === "WATERMARK" || key === "PERIOD") return after.key === "FOR";
  if (!/^(UNIQUE|CHECK|KEY|INDEX|FULLTEXT|SPATIAL|EXCLUDE|PROJECTION|SUPPLEMENTAL)$/.test(key)) return false;
  if (after.key === "(" || /^(KEY|INDEX|USING|CLUSTERED|NONCLUSTERED|LOG|NULLS)$/.test(after.key)) return true;
  if (key === "INDEX" && !cursor.speaks("postgres") && !SIZED_TYPES.test(after.key) && cursor.peek(2).kind !== "symbol")
    return cursor.dialect === "clickhouse" || cursor.dialect === "tsql";
  return (
    cursor.peek(2).key === "(" &&
    !SIZED_TYPES.test(after.key) &&
    cursor.peek(3).kind !== "number" &&
    cursor.dialect !== "trino"
  );
}

export type Filling = { -readonly [Key in "filled" | "formula"]?: ColumnDefinition[Key] };

/** One formula that is not understood does not cost the table. */
export function parseFormula(cursor: Cursor): Term | undefined {
  const { index, depth } = cursor;
  try {
    return parseTerm(cursor);
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    cursor.depth = depth;
    cursor.moveTo(index);
    cursor.gap("sql-clause-skipped", { clause: "A column's formula" });
    return undefined;
  }
}

/** Reads a clause by which the engine fills the column itself, if one is here. */
export function takeFilling(cursor: Cursor, filling: Filling): boolean {
  const isClickHouse = cursor.dialect === "clickhouse";
  if (cursor.take("AS", "IDENTITY") || cursor.take("IDENTITY")) filling.filled ??= "identity";
  else if (cursor.take("INVISIBLE") || cursor.take("HIDDEN") || cursor.take("EPHEMERAL")) filling.filled = "hidden";
  else if (cursor.dialect === "flink" && cursor.take("VIRTUAL")) filling.filled = "computed";
  else if (
    cursor.at("AS") &&
    /^(ROW|TRANSACTION(_ID)?|SEQUENCE_NUMBER|VALIDTIME|TRANSACTIONTIME)$/.test(cursor.peek().key)
  )
    cursor.past().past().take("END");
  else if (cursor.take("AS") || cursor.take("SET", "USING") || cursor.take("DEFAULT", "USING")) {
    filling.filled ??= "computed";
    filling.formula = parseFormula(cursor);
  } else if (isClickHouse && cursor.take("EXPRESSION")) {
    cursor.gap("sql-clause-skipped", { clause: "A dictionary's EXPRESSION" });
  } else if (isClickHouse && (cursor.take("MATERIALIZED") || cursor.take("ALIAS"))) {
    filling.filled = "hidden";
    filling.formula = parseFormula(cursor);
  } else if (
    cursor.rules.defaultsReadColumns &&
    cursor.at("DEFAULT") &&
    cursor.peek(-1).key !== "BY" &&
    /^(word|quoted|symbol)$/.test(cursor.peek().kind) &&
    !/^(NULL|-|,|\))$/.test(cursor.peek().key)
  )
    filling.formula = parseFormula(cursor.past());
  else return false;
  return true;
}

/** The action for the columns that the engine fills, if there are any. */
export function generated(table: Reference, all: readonly ColumnDefinition[]): Action[] {
  const columns = all.filter(({ filled, formula }) => filled || formula);
  return columns.length > 0 ? [{ kind: "generate", table, columns }] : [];
}

/** The name of a table or a constraint may be a word that otherwise starts a clause: `REFERENCES comment (id)`. */
function skipName(cursor: Cursor): void {
  if (cursor.peek(-1).key === "CONSTRAINT" && /^(PRIMARY|NOT|CHECK|UNIQUE)$/.test(cursor.token.key)) return;
  if (cursor.atName())
    do cursor.next();
    while (cursor.take("."));
}

export function parseColumnDefinition(cursor: Cursor): ColumnDefinition {
  const { text: name, quoted } = parseAliasName(cursor);
  const nested: Column[] = [];
  const filling: Filling = {};
  const facts: { type?: string; nullable?: boolean; description?: string } = {};
  if (cursor.atName() && !UNTYPED.has(cursor.token.key)) facts.type = parseDataType(cursor, nested, `${name}.`);
  while (!cursor.at(",") && !cursor.at(")") && !cursor.at(";") && !cursor.is("end")) {
    if (takeFilling(cursor, filling)) {
      if (cursor.peek(-2).key === "NOT" && cursor.peek(-1).key === "NULL") facts.nullable = false;
    } else if (cursor.take("NOT", "HIDDEN")) continue;
    else if (cursor.take("REFERENCES") || cursor.take("CONSTRAINT")) skipName(cursor);
    else if (cursor.take("NOT", "NULL") || cursor.take("PRIMARY", "KEY")) facts.nullable = false;
    else if (cursor.take("DEFAULT", "NULL") || cursor.take("NULL")) facts.nullable ??= true;
    else if (cursor.take("COMMENT")) facts.description = cursor.next().text;
    else if (cursor.at("OPTIONS", "(", "DESCRIPTION")) facts.description = cursor.past().peek(3).text;
    else if (cursor.take("ON"))
      cursor.moveTo(cursor.index + (cursor.peek().key === "SET" ? 3 : cursor.peek().kind === "symbol" ? 0 : 1));
    else if (cursor.atStatementEnd()) break;
    else cursor.skip();
  }
  return { name, quoted, nested, ...facts, ...filling };
}

export interface TableElements {
  readonly columns: ColumnDefinition[];
  like: Reference | undefined;
  likeAt?: number;
}

export function parseTableElements(cursor: Cursor): TableElements {
  const elements: TableElements = { columns: [], like: undefined };
  const keys = new Set<string>();
  cursor.expect("(");
  while (!cursor.at(")")) {
    if (cursor.take("LIKE")) {
      if (elements.like) cursor.gap("sql-clause-skipped", { clause: "A further LIKE" });
      Object.assign(elements, { like: parseReference(cursor), likeAt: elements.columns.length });
    } else if (!atConstraint(cursor)) elements.columns.push(parseColumnDefinition(cursor));
    while (!cursor.at(",") && !cursor.at(")")) {
      if (cursor.at(";")) cursor.fail(")");
      if (cursor.at("PRIMARY", "KEY", "(")) {
        for (let ahead = 3; cursor.peek(ahead - 1).key === (ahead === 3 ? "(" : ","); ahead += 2)
          keys.add(cursor.peek(ahead).text.toLowerCase());
      }
      cursor.skip();
    }
    if (!cursor.take(",")) break;
  }
  cursor.expect(")");
  const keyed = (column: ColumnDefinition): ColumnDefinition =>
    keys.has(column.name.toLowerCase()) ? { ...column, nullable: false } : column;
  return keys.size > 0 ? { ...elements, columns: elements.columns.map(keyed) } : elements;
}
