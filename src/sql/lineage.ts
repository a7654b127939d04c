import type { Alteration } from "../model/alterations.ts";
import type { Column, How } from "../model/columns.ts";
import type { RoutineText, WriteRules } from "../model/definitions.ts";
import type { Dialect } from "../model/dialects.ts";
import type { GapParams } from "../model/gaps.ts";
import type { Mentions } from "../model/mentions.ts";

/** A table, view, stage or file that a statement names. */
export interface TableName {
  /** Qualifiers, then the name: unquoted, with the defaults filled in. A path is one part. */
  readonly parts: readonly string[];
  readonly kind: "table" | "stage" | "path";
  /** It is in a database of another kind, which the statement reaches through a connection. */
  readonly foreign?: true;
}

export interface SqlOptions {
  /** Detected from the text when absent. */
  readonly dialect?: Dialect;
  readonly defaultDatabase?: string;
  readonly defaultSchema?: string;
  /** Where only the database is known, a bare name gets the usual schema (`dbo`, `public`) unless this is false. */
  readonly assumeSchema?: boolean;
  /** A table's columns in order, or undefined when they are unknown. Nested columns are dotted paths. */
  readonly schemaOf?: (table: TableName) => readonly string[] | undefined;
  /** The definitions of a procedure or function that the script calls and does not define. */
  readonly routinesOf?: (name: TableName) => readonly RoutineText[];
  /** What other scripts have said of writes to a table. */
  readonly writeRulesOf?: (table: TableName) => readonly WriteRules[];
  /** The known tables whose names start like this one, for a wildcard. */
  readonly tablesStarting?: (prefix: TableName) => readonly TableName[];
  /** The table that the script's last bare query defines, as in a dbt model. */
  readonly into?: TableName;
  /** A temporary table that the script fills and never reads counts as a result. */
  readonly unreadTemporary?: boolean;
  /** CTEs, by lower-case name, that stand for a table: their bodies are not read. dbt inlines models so. */
  readonly cteTables?: ReadonlyMap<string, TableName>;
}

export interface SqlColumnEdge {
  readonly table: TableName;
  /** `*` for a star that no schema can expand. */
  readonly from: string;
  /** Null: the column decides the rows of the whole target. */
  readonly to: string | null;
  readonly how: How;
  readonly masking?: boolean;
  readonly unconfirmed?: boolean;
  /** Columns that an unexpanded star leaves out. */
  readonly except?: readonly string[];
  /** The text that computes the target; absent for a plain copy. */
  readonly expression?: string;
  readonly line: number;
}

/** Where a statement stands in the script. Lines count from 1; `start` and `end` are offsets into the text. */
export interface Span {
  readonly line: number;
  readonly start: number;
  readonly end: number;
}

/** Data that one statement moves into one lasting target. */
export interface Flow extends Span {
  /** Absent for a bare query. */
  readonly target?: TableName;
  /** The target of an UPDATE, DELETE or MERGE is not listed for the rows that it changes, though `columns` may name it. */
  readonly inputs: readonly TableName[];
  readonly columns: readonly SqlColumnEdge[];
  /** The columns that the text names, used or not. Those that only a star carries are not among them. */
  readonly named?: readonly { readonly table: TableName; readonly column: string }[];
  /** The target's columns that the statement fills, also those that no table feeds. Absent where it defines the target. */
  readonly filled?: readonly string[];
  /** Temporary tables that were looked through. */
  readonly through: readonly string[];
  /** The procedure, function, task or pipe whose body holds the statement. */
  readonly routine?: TableName;
  /** The parser refused the statement, and its tables were picked out of the text. It has no columns. */
  readonly recovered?: boolean;
}

/** `FIRST` or `AFTER` puts a column in its place. */
export interface ColumnMove {
  readonly name: string;
  /** Absent for the first place. */
  readonly after?: string;
}

/** A lasting table or view that the script creates or alters, as it stands at the script's end. */
export interface Definition extends Span {
  readonly table: TableName;
  readonly kind: "table" | "view" | "stream" | "stage";
  readonly columns: readonly Column[];
  /** False when a star could not be expanded, so that `columns` lists only some. */
  readonly complete: boolean;
  /** The tables, asked of `schemaOf`, whose schema supplied column names of this one (by a star, LIKE or CLONE). */
  readonly inherits: readonly TableName[];
  /** The script only alters the table: `columns` lists those that it adds, and is no new schema. */
  readonly altered?: boolean;
  /** What it does to the columns of a table that it only alters. */
  readonly alterations?: readonly Alteration[];
  /** The places that it gives to columns of such a table, in order. */
  readonly moves?: readonly ColumnMove[];
  readonly description?: string;
  /** The Kafka topic that a source reads, or that a sink writes. */
  readonly topic?: { readonly name: string; readonly writes: boolean };
  /** The columns that are metrics, in a semantic view or a metric view. */
  readonly metrics?: readonly string[];
  /** `WITH (...)`, `OPTIONS (...)` and the like, keys in lower case. Flink and ksqlDB name their topics here. */
  readonly options?: Readonly<Record<string, string>>;
}

export type TableChange =
  /** `table` is the name of a schema, which goes with all that is in it. `db.*` is every schema of a database. */
  | { readonly kind: "drop-schema"; readonly table: TableName; readonly line: number }
  | { readonly kind: "drop"; readonly table: TableName; readonly line: number }
  | { readonly kind: "rename"; readonly table: TableName; readonly to: TableName; readonly line: number };

/** The script defines or drops a lasting procedure, function or trigger. A definition's span takes in its body. */
export interface RoutineStep extends Span {
  readonly parts: readonly string[];
  /** Absent for a drop. */
  readonly definition?: RoutineText;
  /** For a trigger, the last part of its table's name. It is empty where the name alone tells the trigger. */
  readonly table?: string;
  /** The function that a PostgreSQL trigger runs. */
  readonly runs?: readonly string[];
}

export interface SqlGap {
  readonly kind:
    | "parse"
    | "dynamic-sql"
    | "unexpanded-star"
    | "ambiguous-column"
    | "ambiguous-name"
    | "unknown-column"
    | "unsupported"
    | "limit";
  /** The cause, which stays the same when the message is reworded. */
  readonly code: string;
  /** The names and counts in the message. Never a literal's value. */
  readonly params: GapParams;
  readonly message: string;
  readonly line: number;
  /** The table whose lineage the gap makes incomplete, where it is known. */
  readonly target?: TableName;
  /** The hashed names in text that was not understood. Absent where a wholly computed name could be any. */
  readonly mentions?: Mentions;
}

export interface SqlLineage {
  readonly dialect: Dialect;
  readonly flows: readonly Flow[];
  readonly definitions: readonly Definition[];
  readonly changes: readonly TableChange[];
  /** The lasting procedures and functions that the script defines, as `routinesOf` takes them. */
  readonly routines: readonly RoutineText[];
  /** In the order of the script. Absent where there are none. */
  readonly routineSteps?: readonly RoutineStep[];
  /** What the script says of later writes to tables, as `writeRulesOf` takes it. */
  readonly writeRules: readonly { readonly table: TableName; readonly rules: WriteRules }[];
  readonly gaps: readonly SqlGap[];
  /** Set when nothing of the text could be read. */
  readonly error?: string;
}
