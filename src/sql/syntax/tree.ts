import type { Dialect } from "../../model/dialects.ts";
import type { TableName } from "../lineage.ts";
import type { Script } from "./actions.ts";
import type { Token } from "./tokens.ts";

export interface Name {
  readonly text: string;
  readonly quoted: boolean;
}

/** A table, stage or path as the text names it, before defaults. */
export interface Reference {
  readonly kind: TableName["kind"];
  readonly parts: readonly Name[];
}

/** Operators have no precedence here: it changes nothing about which columns feed a value. */
export type Expression =
  | { readonly kind: "constant"; readonly token?: Token }
  | { readonly kind: "column"; readonly parts: readonly Name[]; readonly line: number }
  | { readonly kind: "variable"; readonly name: string }
  /** `concatenates`: all its operators are `+` or `||`, which join strings. */
  | {
      readonly kind: "operation";
      readonly operands: readonly Expression[];
      readonly concatenates?: boolean;
      /** Its one operator, where that is `=` (true) or `<>` (false). */
      readonly equals?: boolean | undefined;
    }
  /** A value that is also given to a variable: MySQL's `@v := a`, and `SET @v = a` in T-SQL's UPDATE. */
  | { readonly kind: "setting"; readonly variable: string; readonly value: Expression }
  | { readonly kind: "cast"; readonly operand: Expression }
  | { readonly kind: "case"; readonly conditions: readonly Expression[]; readonly results: readonly Expression[] }
  /** An empty path is an element of an array. `extracts`: the value is read out of a document, not copied. */
  | { readonly kind: "field"; readonly base: Expression; readonly path: readonly string[]; readonly extracts: boolean }
  | { readonly kind: "struct"; readonly members: readonly Member[] }
  /** BigQuery's `WITH(a AS ..., body)`. Each member sees those before it. */
  | { readonly kind: "let"; readonly members: readonly Member[]; readonly body: Expression }
  /** What follows ClickHouse's IN: a table, unless the query shows it to be a column. */
  | { readonly kind: "set"; readonly name: Name; readonly line: number }
  | { readonly kind: "lambda"; readonly parameters: readonly Name[]; readonly body: Expression }
  | { readonly kind: "subquery"; readonly query: Query; readonly exists: boolean }
  | Call
  | Star;

export interface Member {
  readonly name: string | undefined;
  readonly value: Expression;
}

export interface Call {
  readonly kind: "call";
  /** In upper case, without qualifiers. */
  readonly name: string;
  /** The schema or package before the name. */
  readonly qualifier?: readonly Name[] | undefined;
  readonly args: readonly Expression[];
  /** The name that each argument was given with `=>`. */
  readonly labels: readonly (string | undefined)[];
  readonly conditions: readonly Expression[];
  readonly order: readonly Expression[];
  readonly window: Window | undefined;
}

export interface Window {
  readonly base: string | undefined;
  readonly keys: readonly Expression[];
}

export interface Star {
  readonly kind: "star";
  readonly qualifier: readonly Name[];
  /** The struct whose fields are spread, in `(expression).*`. */
  readonly base?: Expression;
  readonly except: readonly Name[];
  /** Exclusions with a qualifier: one table's column, or a field of a struct. */
  readonly exceptQualified?: readonly (readonly Name[])[];
  readonly replace: readonly Item[];
  readonly rename: readonly (readonly [Name, Name])[];
  /** A regular expression that picks columns by name. */
  readonly pattern?: string;
  /** Written `COLUMNS(...)`: the expression around it is repeated for each column. */
  readonly repeats?: boolean;
  /** The functions that are applied to each column, innermost first. A lambda's name is empty. */
  readonly applied?: readonly string[];
}

/** A whole expression, with the text and line that its edges will carry. */
export interface Term {
  readonly expression: Expression;
  readonly text: string;
  readonly line: number;
}

export interface Item extends Term {
  readonly alias?: Name | undefined;
  /** The names of a generator's columns: `explode(m) AS (k, v)`. */
  readonly aliases?: readonly Name[];
}

export interface Alias {
  readonly name: Name | undefined;
  readonly columns: readonly Name[];
}

export type Relation =
  | { readonly kind: "table"; readonly table: Reference; readonly alias: Alias }
  | { readonly kind: "derived"; readonly query: Query; readonly alias: Alias }
  | TableFunction
  | { readonly kind: "joins"; readonly first: Relation; readonly joins: readonly Join[]; readonly alias: Alias }
  | Pivot
  | Unpivot
  | Recognize;

export interface TableFunction {
  readonly kind: "function";
  readonly name: string;
  /** Its name as written, where it may be one of the user's own. */
  readonly routine?: Reference;
  readonly args: readonly Term[];
  readonly labels: readonly (string | undefined)[];
  /** Tables that are passed whole: `TABLE t`. */
  readonly tables: readonly Relation[];
  /** Columns that the call declares, as JSON_TABLE does, each with its path in the document. */
  readonly declared: readonly {
    readonly name: Name;
    readonly path: readonly string[];
    /** Its value where the document has none. */
    readonly fallback?: Term | undefined;
  }[];
  /** What its input is partitioned and ordered by. */
  readonly keys?: readonly Term[];
  readonly ordinal: Name | undefined;
  readonly alias: Alias;
  readonly line: number;
}

export interface Join {
  readonly right: Relation;
  readonly on: readonly Term[];
  readonly using: readonly Name[] | "natural";
  /** A semi or anti join gives the columns of one side only. */
  readonly side: "inner" | "left" | "right" | "full" | "semi" | "right semi";
  readonly line: number;
}

export interface Pivot {
  readonly kind: "pivot";
  readonly input: Relation;
  readonly aggregates: readonly Item[];
  readonly keys: readonly Term[];
  /** Undefined when the data decides them. */
  readonly values: readonly PivotValue[] | undefined;
  readonly groups: readonly Term[] | undefined;
  readonly alias: Alias;
}

export interface PivotValue {
  readonly name: string;
  /** A string with no alias, which some engines name with its quotes. */
  readonly literal: boolean;
}

export interface Unpivot {
  readonly kind: "unpivot";
  readonly input: Relation;
  readonly values: readonly Name[];
  readonly label: Name;
  /** Each group has one term for each of `values`. */
  readonly groups: readonly (readonly Term[])[];
  readonly alias: Alias;
}

export interface Recognize {
  readonly kind: "recognize";
  readonly input: Relation;
  readonly partition: readonly Term[];
  readonly order: readonly Term[];
  readonly measures: readonly Item[];
  readonly conditions: readonly Term[];
  readonly variables: readonly Name[];
  readonly allRows: boolean;
  readonly alias: Alias;
}

/** Writes are queries too: PostgreSQL puts them in CTEs, where `RETURNING` gives their rows. */
export type Query = Select | SetOperation | Values | With | Insert | Update | Merge | Invocation | Execution;

export interface Argument {
  /** OUT stands before it, as in `EXECUTE IMMEDIATE ... USING OUT n`. */
  readonly isOutput?: boolean;
  /** The parameter that it is given for. */
  readonly label: string | undefined;
  readonly value: Term;
  /** The variable that takes the parameter's last value, if that is an OUT parameter. */
  readonly receiver: string | undefined;
}

/** A call of a procedure, as the rows that it gives. */
export interface Invocation {
  readonly kind: "invocation";
  readonly routine: Reference;
  readonly args: readonly Argument[];
  /** What RETURN gives is wanted, and not the rows. */
  readonly returns?: boolean;
  /** A trigger calls it, and it sees `NEW` and `OLD`. */
  readonly triggered?: boolean;
}

/** SQL in a string, as the rows that it gives. */
export interface Execution {
  readonly kind: "execution";
  readonly text: Expression;
  /** Its statements, where the string is one literal. */
  readonly script: Script | undefined;
  /** The values of the text's own parameters. */
  readonly args: readonly Argument[];
  /** The linked server or connection on which it runs. */
  readonly server?: string | undefined;
  /** That server is not named as this one's databases are. */
  readonly foreign?: boolean;
  /** The text's dialect, where it is not the script's. */
  readonly dialect?: Dialect;
}

export interface Select {
  readonly kind: "select";
  readonly items: readonly Item[];
  readonly from?: Relation | undefined;
  readonly distinct?: boolean;
  readonly where?: readonly Term[];
  readonly group?: readonly Term[];
  readonly groupsByAll?: boolean;
  /** It has CONNECT BY, so `LEVEL` is no column. */
  readonly connects?: boolean;
  /** HAVING and QUALIFY: conditions that see the select list. */
  readonly having?: readonly Term[];
  readonly order?: readonly Term[];
  readonly ordersByAll?: boolean;
  readonly windows?: ReadonlyMap<string, Window> | undefined;
  /** Further names for what FROM reads. */
  readonly otherNames?: readonly Name[];
  /** Parts of its expressions that have been given names, which any other may use. */
  readonly scalars?: readonly Item[] | undefined;
  /** `SELECT AS STRUCT`. */
  readonly packs?: boolean;
  /** `SELECT AS VALUE`: its one item is the row. */
  readonly unpacks?: boolean;
}

export interface SetOperation {
  readonly kind: "set";
  readonly first: Query;
  readonly rest: readonly Branch[];
  readonly order: readonly Term[];
}

export interface Branch {
  readonly operator: "union" | "intersect" | "except";
  readonly all: boolean;
  readonly byName: boolean;
  /** Where columns are paired by name: those that the result has, if not all of both sides. */
  readonly keeps?: "left" | "shared" | readonly Name[] | undefined;
  readonly query: Query;
}

export interface Values {
  readonly kind: "values";
  readonly rows: readonly (readonly Term[])[];
}

export interface With {
  readonly kind: "with";
  readonly recursive: boolean;
  readonly ctes: readonly Cte[];
  /** ClickHouse names expressions here too. */
  readonly scalars: readonly Item[];
  readonly body: Query;
}

export interface Cte {
  readonly name: Name;
  readonly columns: readonly Name[];
  /** The columns that SEARCH and CYCLE add, each with those of the result that it is made of. */
  readonly generated: readonly { readonly name: Name; readonly of: readonly Name[] }[];
  readonly query: Query;
}

export interface Assignment {
  /** Several for `(a, b) = (SELECT ...)`. Each may be qualified. */
  readonly columns: readonly (readonly Name[])[];
  readonly value: Term;
  /** The value names a record that fills the whole row: PL/SQL's `SET ROW = r`. */
  readonly record?: boolean;
  /** The column's old value goes into its new one, as in `total += 1`. */
  readonly amends?: boolean;
}

export interface Returning {
  readonly items: readonly Item[];
  readonly into: Reference | undefined;
  readonly columns: readonly Name[];
}

export interface Insert {
  readonly kind: "insert";
  readonly table: Reference;
  readonly alias?: Name | undefined;
  readonly columns?: readonly Name[];
  readonly byName?: boolean;
  /** Columns that the query does not supply, such as partition columns with a fixed value. */
  readonly fixed?: readonly Name[];
  /** Partition columns that the query's last columns fill. */
  readonly dynamic?: readonly Name[];
  readonly query: Query;
  /** The variable that holds the whole row, in PL/SQL's `VALUES record`. */
  readonly record?: string;
  /** MySQL's name for the proposed row. */
  readonly rowAlias?: Name | undefined;
  /** What chooses the rows of the table that the new ones replace. */
  readonly replaces?: readonly Term[];
  readonly upsert?: readonly Assignment[];
  readonly upsertWhere?: readonly Term[];
  readonly returning?: Returning | undefined;
}

/** A DELETE is an update that assigns nothing. */
export interface Update {
  readonly kind: "update";
  readonly target: Relation;
  readonly from: Relation | undefined;
  readonly assignments: readonly Assignment[];
  readonly where: readonly Term[];
  readonly returning: Returning | undefined;
}

export interface Merge {
  readonly kind: "merge";
  readonly target: Relation;
  readonly join: Join;
  readonly actions: readonly MergeAction[];
  readonly returning: Returning | undefined;
}

export interface MergeAction {
  /** Whose columns the action can see. */
  readonly sees: "both" | "source" | "target";
  readonly conditions: readonly Term[];
  readonly assignments: readonly Assignment[];
  readonly insert?: { readonly columns: readonly Name[]; readonly byName: boolean; readonly values: readonly Item[] };
}

export const CONSTANT: Expression = { kind: "constant" };
export const STAR: Star = { kind: "star", qualifier: [], except: [], replace: [], rename: [] };
export const NO_ALIAS: Alias = { name: undefined, columns: [] };

export function plainName(text: string): Name {
  return { text, quoted: false };
}

export function selectAll(from: Relation, line: number): Select {
  return { kind: "select", items: [{ expression: STAR, text: "*", line }], from };
}

export function tableRelation(table: Reference): Relation {
  return { kind: "table", table, alias: NO_ALIAS };
}

export function derived(query: Query): Relation {
  return { kind: "derived", query, alias: NO_ALIAS };
}
