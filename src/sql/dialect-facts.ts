import type { Dialect } from "../model/dialects.ts";

/** `none`: case never matters. `upper`, `lower`: unquoted names fold and quoted ones stay. `exact`: it always matters. */
export type CaseRule = "none" | "upper" | "lower" | "exact";

/** How a text falls into tokens. */
interface Spelling {
  readonly doubleQuotedStrings: boolean;
  /** Double quotes mark a name, but a setting or a fallback can make them mark a string. */
  readonly looseQuotes: boolean;
  readonly bracketNames: boolean;
  readonly backslashEscapes: boolean;
  readonly dollarStrings: boolean;
  readonly hashComments: boolean;
  readonly nestedComments: boolean;
  /** `SEL`, `INS`, `UPD`, `DEL`, `CT` and `CV` stand for the full verbs. */
  readonly shortVerbs: boolean;
  /** One pair of quotes may hold several parts of a name. */
  readonly dottedQuotes: boolean;
  /** A name may hold dashes and end in a star, with no quotes. */
  readonly dashedNames: boolean;
}

interface Grammar {
  /** The dialect whose own syntax this one has too. */
  readonly builtOn: Dialect | undefined;
  /** A statement needs no semicolon: the next one's verb ends it. */
  readonly endsAtVerb: boolean;
  /** IF and WHILE govern one statement or block, with no THEN, LOOP or END IF. */
  readonly bareControl: boolean;
  /** A procedure's parameters and arguments need no parentheses, and OUTPUT marks those that come back. */
  readonly bareArguments: boolean;
  /** Routines are written as in PL/SQL: in packages, with IS, and called by their name alone. */
  readonly packages: boolean;
  /** `t@link` is a table of another database. */
  readonly databaseLinks: boolean;
  /** `@name` is a stage. */
  readonly stages: boolean;
  /** Any part of an expression, and an item of WITH, may be given a name that the whole select can use. */
  readonly namesAnyExpression: boolean;
  /** An INSERT with no list of columns must fill them all. */
  readonly insertsEveryColumn: boolean;
  /** `a ? b : c` chooses a value. */
  readonly ternary: boolean;
  /** `name: value` gives an alias. */
  readonly namesFirst: boolean;
  /** EXCLUDE follows the whole select list. */
  readonly excludesLast: boolean;
  /** `column:path` reads JSON. */
  readonly colonPaths: boolean;
  /** What `->` means. */
  readonly arrow: "json" | "lambda" | "both";
  /** A select list may end in a comma, whatever follows. */
  readonly trailingComma: boolean;
  /** `CONVERT` takes its type first. */
  readonly typeFirst: boolean;
  /** `DATEADD` and its like never take a column first. */
  readonly datePartFirst: boolean;
  /** `CURRENT DATE`, `amount DAYS`: values and durations are written in two words. */
  readonly registers: boolean;
  /** Values that are written like a column. */
  readonly constants: RegExp | undefined;
  /** A parenthesis after a value may hold its type or format: `day (DATE, FORMAT 'YYYY')`. */
  readonly attributes: boolean;
  /** `CREATE TABLE a AS b` takes the columns of `b`. */
  readonly copiesByName: boolean;
  /** Sources and sinks name the system at their other end. */
  readonly connectors: boolean;
  /** `FROM STREAM t` reads `t`. */
  readonly streamReads: boolean;
  /** `PARTITION (p)` in an INSERT names a partition, and no column. */
  readonly namedPartitions: boolean;
  /** In ALTER TABLE a new type follows the column's name, with no word between. */
  readonly bareTypeChange: boolean;
  /** A changed column is defined anew, so one that no longer says NOT NULL lets nulls in. */
  readonly restatesColumn: boolean;
  /** In `ADD a int, b int` the verb goes for both columns. */
  readonly sharedVerb: boolean;
  /** `EXPLAIN ANALYZE` runs its statement. */
  readonly explainRuns: boolean;
  /** One `DECLARE` opens a list of declarations, which `BEGIN` ends. */
  readonly declareSection: boolean;
  /** `SET x = 1` makes a variable that is read as `$x`. */
  readonly dollarVariables: boolean;
}

interface Meaning {
  readonly columnCase: CaseRule;
  readonly tableCase: CaseRule;
  /** False where a database holds tables directly. */
  readonly schemas: boolean;
  /** The schema of a bare name when only the database is known. */
  readonly usualSchema: string | undefined;
  /** `USE x` sets what others call the schema. */
  readonly useSetsSchema: boolean;
  /** A table that is renamed to a bare name moves to the session's schema. */
  readonly renameMoves: boolean;
  /** In a join, a column's name gets its source's alias before it. */
  readonly prefixesJoined: boolean;
  /** An UPDATE may change several tables, and an upsert sees the tables of its query. */
  readonly writesJoined: boolean;
  /** A select list may use its own earlier aliases. */
  readonly lateralAliases: boolean;
  /** A CTE may refer to itself without `RECURSIVE`. */
  readonly implicitRecursion: boolean;
  /** `a.b` may be field `b` of column `a`. */
  readonly dottedFields: boolean;
  /** Names that the engine gives every table, which are none of its data. In lower case. */
  readonly pseudoColumns: RegExp | undefined;
  /** What procedural code is told of its own run, such as an error's text. In lower case. */
  readonly statusNames: RegExp | undefined;
  /** When a bare name means a variable: before any column, after the known ones, or only where no table may have it. */
  readonly bareVariables: "first" | "after columns" | "outside queries";
  /** A table's name or alias is a value: its whole row. */
  readonly rowValues: boolean;
  /** A quoted name in a select list may be a regular expression over the columns. */
  readonly patternColumns: boolean;
  /** The name of the first column of `VALUES`. The others count on from it. */
  readonly firstValue: readonly [prefix: string, number: number];
  /** A call with no alias is named after its function. */
  readonly namedByFunction: boolean;
  /** A column that `USING` shares stays where the left table has it. Elsewhere it comes first. */
  readonly sharedInPlace: boolean;
  /** `COLUMNS(...)` repeats the expression around it. */
  readonly repeatsColumns: boolean;
  /** A table cannot be made from a query that gives a name twice. DuckDB and SQLite number the second. */
  readonly refusesNamesakes: boolean;
  /** How a pivot's column is named after a string and an aggregate's alias: `a_x`, `'a'_x`, `a` or `x_a`. */
  readonly pivotNames: "plain" | "quoted" | "value-only" | "alias-first";
  /** `UNPIVOT` gives the value before its label. */
  readonly unpivotValueFirst: boolean;
  /** Partition columns move to the end of a table that is made in one of these formats. */
  readonly partitionsLast: RegExp | undefined;
  /** What DROP ends with all that is in it, without being told to CASCADE. */
  readonly dropsCascade: "all" | "databases" | "none";
  /** A write to a plain view lands in its table. */
  readonly updatableViews: boolean;
  /** An INSERT with no column list passes over these columns. */
  readonly insertSkips: "nothing" | "computed" | "identity and computed";
  /** A column's DEFAULT may be worked out from other columns of its row. */
  readonly defaultsReadColumns: boolean;
  /** A function of the user's own can be called with no schema. */
  readonly bareFunctions: boolean;
  /** A procedure's temporary tables end with it. */
  readonly localTemporaries: boolean;
}

/** All that the engine knows of a dialect, but for syntax that only one has. */
export interface DialectRules extends Spelling, Grammar, Meaning {}
