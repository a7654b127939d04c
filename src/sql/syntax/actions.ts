import type { Column } from "../../model/columns.ts";
import type { StatementGap } from "../gaps.ts";
import type { ColumnMove, Definition, Span } from "../lineage.ts";
import type { Expression, Join, Name, Query, Reference, Relation, Term } from "./tree.ts";

export interface ColumnDefinition extends Column {
  readonly quoted: boolean;
  /** The fields of a struct type, by their path under the column. */
  readonly nested: readonly Column[];
  /** The engine gives it its value. No dialect's INSERT counts a `hidden` one among the table's columns. */
  readonly filled?: "identity" | "computed" | "hidden";
  /** What it is worked out from. */
  readonly formula?: Term;
}

export interface Create {
  readonly kind: "create";
  readonly table: Reference;
  readonly what: Definition["kind"];
  readonly temporary: boolean;
  readonly ifAbsent?: boolean;
  /** More columns come from a schema registry. */
  readonly inferred?: boolean;
  readonly columns: readonly ColumnDefinition[];
  readonly query?: Query | undefined;
  readonly like?: Reference | undefined;
  /** How many of `columns` stand before those of `like`. */
  readonly likeAt?: number | undefined;
  /** It takes none of the options of `like`. */
  readonly ownOptions?: boolean | undefined;
  /** The table is a partition of `like`, which shows its rows. */
  readonly partition?: boolean;
  /** The tables that it inherits from, which show its rows. */
  readonly parents?: readonly Reference[];
  readonly partitionKeys?: readonly Name[];
  /** How it is stored, in lower case: `parquet`, `delta`. */
  readonly format?: string | undefined;
  readonly topic?: Definition["topic"];
  readonly isSynonym?: boolean;
  /** A view that stores no rows. */
  readonly isPlainView?: boolean;
  /** The files that an external table or a stage stands over. */
  readonly locations?: readonly Reference[];
  readonly options?: Readonly<Record<string, string>>;
  readonly description?: string | undefined;
}

export type ColumnChange =
  | { readonly kind: "add"; readonly column: ColumnDefinition }
  | { readonly kind: "drop"; readonly name: Name }
  | { readonly kind: "rename"; readonly name: Name; readonly to: Name }
  | {
      readonly kind: "amend";
      readonly name: Name;
      readonly facts: Omit<Column, "name">;
      /** The column with its new formula. */
      readonly computed?: ColumnDefinition | undefined;
    };

/** A fact, a dimension or a metric. */
export interface SemanticField {
  /** The table that it is defined on, by its name in the view. */
  readonly table: Name | undefined;
  readonly name: Name;
  readonly value: Term;
  readonly isMetric: boolean;
}

/** Snowflake's semantic view, or Databricks' metric view. */
export interface SemanticView {
  readonly kind: "semantic";
  /** Absent in a dbt model, which holds only the clauses. */
  readonly table: Reference | undefined;
  readonly tables: readonly Relation[];
  readonly joins: readonly Join[];
  readonly filters: readonly Term[];
  readonly fields: readonly SemanticField[];
}

export type Action =
  | SemanticView
  /** Columns of the table that the engine fills. */
  | { readonly kind: "generate"; readonly table: Reference; readonly columns: readonly ColumnDefinition[] }
  /** The table becomes a child of `parent`. With `routes` it is a partition. */
  | { readonly kind: "attach"; readonly table: Reference; readonly parent: Reference; readonly routes: boolean }
  | { readonly kind: "drop-schema"; readonly schema: Reference; readonly isDatabase: boolean }
  | { readonly kind: "query"; readonly query: Query }
  | Create
  /** Whole rows move with no query: COPY, LOAD, an exchanged partition. */
  | {
      readonly kind: "transfer";
      readonly from: readonly Reference[];
      readonly to: Reference;
      readonly columns?: readonly Name[];
    }
  | { readonly kind: "drop" | "truncate"; readonly table: Reference }
  /** `table` is a trigger's. */
  | { readonly kind: "drop-routine"; readonly name: Reference; readonly isTrigger: boolean; readonly table?: Reference }
  | { readonly kind: "rename" | "swap"; readonly table: Reference; readonly to: Reference }
  | {
      readonly kind: "alter";
      readonly table: Reference;
      readonly changes: readonly ColumnChange[];
      readonly moves?: readonly ColumnMove[];
      readonly description?: string;
    }
  | { readonly kind: "use"; readonly database?: Name | undefined; readonly schemas?: readonly Name[] }
  /** Variables take a query's columns in order; a lone one (a record, a cursor) takes them all. With none, it is only read. */
  | {
      readonly kind: "assign";
      readonly variables: readonly string[];
      readonly query?: Query | undefined;
      /** The variables are new ones of this block. */
      readonly declares?: boolean;
      /** The table in `t%ROWTYPE`. */
      readonly rowType?: Reference | undefined;
      /** It is the condition of the arm that it stands in. */
      readonly decides?: boolean;
    }
  | { readonly kind: "fetch"; readonly variables: readonly string[]; readonly cursor: string }
  | { readonly kind: "define"; readonly routine: Routine }
  /** A composite type, which names the columns of the functions that return it. */
  | { readonly kind: "type"; readonly name: Reference; readonly columns: readonly Name[] }
  /** A trigger function has `NEW` and `OLD`. */
  | { readonly kind: "rows" }
  | { readonly kind: "return"; readonly query: Query }
  /** A statement with a computed name in it, `IDENTIFIER($t)`. It is read again once its text is worked out. */
  | { readonly kind: "template"; readonly text: Expression; readonly procedural: boolean; readonly declaring: boolean }
  /** The `inserted` and `deleted` tables of a T-SQL trigger. */
  | { readonly kind: "transition"; readonly table: Reference; readonly query: Query }
  | {
      readonly kind: "recovered";
      readonly target: Reference | undefined;
      readonly temporary: boolean;
      readonly inputs: readonly Reference[];
      readonly gap: StatementGap;
    }
  | { readonly kind: "gap"; readonly gap: StatementGap };

/** The statements of one loop share this object. */
export interface Loop {
  /** How many blocks were open at its start. */
  readonly depth: number;
  /** The variables that its body assigns, in lower case. */
  readonly assigned: Set<string>;
}

/** One way through an IF, a CASE or an exception handler. */
export interface Arm {
  readonly parent: Arm | undefined;
  /** The arms of which at most one runs, this one among them. */
  readonly rivals: Arm[];
  readonly isElse: boolean;
  /** How many blocks were open at its start. */
  readonly depth: number;
  /** What ends it: `END IF`, the end of the block around it, or in T-SQL its one statement. */
  readonly closer: "word" | "block" | "statement";
}

export interface Parameter {
  /** `$1` and so on where it has none. */
  readonly name: string;
  readonly mode: "in" | "out" | "inout" | "table";
  readonly initial: Term | undefined;
}

/** A procedure, function, trigger or package. Tasks, pipes and events count as procedures, and rules as triggers. */
export interface Routine {
  readonly name: Reference;
  readonly kind: "procedure" | "function" | "trigger" | "package";
  readonly temporary: boolean;
  /** The table of a trigger. */
  readonly table: Reference | undefined;
  readonly parameters: readonly Parameter[];
  /** The columns of `RETURNS TABLE (...)`. */
  readonly columns: readonly Name[];
  /** The table or composite type whose rows it returns. */
  readonly rowType: Reference | undefined;
  /** The table variable that a T-SQL function fills and returns. */
  readonly resultTable: Reference | undefined;
  readonly body: Statement[];
  /** The whole definition. It is set once the body has been read. */
  text: string;
}

export interface Statement extends Span {
  readonly action: Action;
  readonly text: string;
  /** It stands in a routine or a block. */
  readonly procedural: boolean;
  readonly arm: Arm | undefined;
  /** The outermost loop around it. */
  readonly loop: Loop | undefined;
}

export interface Script {
  readonly statements: readonly Statement[];
  /** How many statements were understood, those that move no data included. */
  readonly understood: number;
  /** The names of its parameters (`?`, `:name`), in the order in which they stand. */
  readonly placeholders: readonly string[];
}

export function declared(variables: readonly string[], query?: Query): Action {
  return { kind: "assign", variables, query };
}
