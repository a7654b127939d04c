import type { Causes } from "./cause.ts";

const MEND_SQL =
  "Mend it, or set the right dialect with --dialect. If it is valid, state its lineage in a lineage file.";
const SCAN_ROUTINE = "Scan the file that defines it, or its database.";
const ONE_DEFINITION = "Bring the outdated file up to date, or leave it out of the scan.";
const QUALIFY = "Qualify it, or scan the tables' DDL.";

/** What the SQL engine cannot see. */
export const SQL_CAUSES = {
  "sql-syntax": {
    kind: "parse",
    text: "A statement did not parse: expected {expected} but found {found}.",
    remedy: MEND_SQL,
    many: "SQL statements did not parse",
  },
  "sql-clause-skipped": {
    kind: "parse",
    text: "{clause} was stepped over, and may name a table or a column.",
    many: "SQL clauses were stepped over",
  },
  "sql-statement-skipped": {
    kind: "parse",
    text: "The data that {statement} moves is not followed.",
    many: "SQL statements are of a kind that is not followed",
  },
  "sql-target-no-table": { kind: "parse", text: "The statement changes something that is no table.", remedy: MEND_SQL },
  "sql-failed": { kind: "parse", text: "The SQL could not be resolved, by a fault in Headwater ({fault})." },
  "sql-limit": {
    kind: "limit",
    text: "The {part} has more than {limit} {things}.",
    many: "SQL texts are past a limit",
  },
  "sql-too-deep": { kind: "limit", text: "The statement is nested too deeply." },
  "sql-loop-limit": {
    kind: "limit",
    text: "A loop carries more than {limit} temporary tables, and its later rounds are not followed.",
  },

  "sql-computed-statement": {
    kind: "dynamic-sql",
    text: "The statement is built at run time.",
    many: "SQL statements are built at run time",
  },
  "sql-computed-part": {
    kind: "dynamic-sql",
    text: "Part of the statement is built at run time, and only the rest was read.",
    many: "SQL statements are partly built at run time",
  },
  "sql-computed-name": {
    kind: "dynamic-sql",
    text: "The name of a {thing} is computed at run time.",
    many: "names in SQL are computed at run time",
  },
  "sql-placeholder": {
    kind: "dynamic-sql",
    text: "The table name {name} is filled in at run time.",
    many: "table names are placeholders",
  },
  "sql-template": {
    kind: "dynamic-sql",
    text: "Template tags were stepped over: what they put in is not known, and every branch was read as if it ran.",
    many: "SQL texts hold template tags",
  },
  "sql-include": {
    kind: "dynamic-sql",
    text: "A file that the client runs or imports is not followed.",
    remedy: "Scan that file too.",
    many: "included SQL files are not followed",
  },
  "sql-routine-unknown": {
    kind: "dynamic-sql",
    text: "The body of {routine} is not known.",
    remedy: SCAN_ROUTINE,
    many: "calls are of routines whose body is not known",
  },
  "sql-routine-not-sql": {
    kind: "dynamic-sql",
    text: "The routine's body is not SQL.",
    many: "routines are not written in SQL",
  },
  "sql-function-unknown": {
    kind: "unsupported",
    text: "What the function {routine} reads besides its arguments is not known.",
    remedy: SCAN_ROUTINE,
    many: "calls are of functions whose body is not known",
  },
  "sql-filled-elsewhere": {
    kind: "unsupported",
    text: "Its rows come from {origin}, which is not followed.",
    many: "tables are filled by another system",
  },
  "sql-sent-elsewhere": {
    kind: "unsupported",
    text: "Its rows go to {destination}, which is not followed.",
    many: "tables are sent to another system",
  },

  "sql-defined-twice": {
    kind: "ambiguous-name",
    text: "This migration and {other} give {name} different lineage. Nothing shows which is newer, so both count.",
    remedy: ONE_DEFINITION,
    many: "views and routines differ between a migration and another file",
  },
  "sql-dropped-yet-defined": {
    kind: "ambiguous-name",
    text: "This migration drops {name}, and {other} defines it. Nothing shows which is newer, so it still counts.",
    remedy: ONE_DEFINITION,
    many: "views and routines are dropped by a migration and defined in another file",
  },

  "sql-star": {
    kind: "unexpanded-star",
    text: "{star} cannot be expanded, as its columns are not known.",
    many: "stars cannot be expanded",
  },
  "sql-natural-join": {
    kind: "unexpanded-star",
    text: "The keys of a natural join cannot be told without the tables' schemas.",
  },
  "sql-pivot-columns": {
    kind: "unexpanded-star",
    text: "A pivot's columns depend on the data.",
    remedy: "List the pivot's values.",
  },
  "sql-column-pattern": {
    kind: "unexpanded-star",
    text: "The columns that a pattern or a function picks cannot be told, so all are taken.",
    remedy: "List the columns.",
  },
  "sql-stars-limit": {
    kind: "unexpanded-star",
    text: "The script's results have more than {limit} columns in all, so stars are not expanded from here on.",
    remedy: "Split the script.",
  },

  "sql-column-ambiguous": {
    kind: "ambiguous-column",
    text: "Column {column} could come from {tables}.",
    remedy: QUALIFY,
    many: "columns could come from several tables",
  },
  "sql-column-missing": {
    kind: "unknown-column",
    text: "Column {column} is not in the schema of {tables}.",
    remedy: "Mend the query, or scan the table's present DDL.",
    many: "columns are not in their table's schema",
  },
  "sql-column-nowhere": {
    kind: "unknown-column",
    text: "Column {column} is not in anything that the query reads.",
    remedy: "Mend the query, or set the right dialect with --dialect.",
    many: "columns are in nothing that their query reads",
  },
  "sql-qualifier-unknown": { kind: "unknown-column", text: "{column} names no table that the query reads." },
  "sql-column-twice": {
    kind: "ambiguous-column",
    text: "The query gives column {column} twice, which a table cannot hold.",
    remedy: "Rename one of the two, or leave it out.",
    many: "queries give a column twice",
  },
  "sql-union-widths": {
    kind: "unknown-column",
    text: "The sides of a {operator} have {left} and {right} columns.",
    remedy: "Mend the query, or scan the tables' present DDL.",
  },
  "sql-insert-too-wide": {
    kind: "unknown-column",
    text: "The query gives more columns than the schema of {table} lists.",
  },
  "sql-insert-too-narrow": {
    kind: "unknown-column",
    text: "The query gives fewer columns than the schema of {table} lists.",
  },
  "sql-insert-unnamed": {
    kind: "unknown-column",
    text: "The columns of {table} are not known, so unnamed values go by their position.",
  },
  "sql-temporary-unfilled": {
    kind: "unknown-column",
    text: "The temporary table {table} is filled outside this script.",
    remedy: "Scan the script that fills it and calls this one.",
    many: "temporary tables are filled outside their script",
  },
} as const satisfies Causes;
