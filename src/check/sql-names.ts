import type { Dialect } from "../model/dialects.ts";
import type { SqlLogic } from "../model/logic.ts";
import { sqlLineage, type TableName } from "../sql/index.ts";
import { renderModel, type SurveyedModel, tableNamesIn } from "../templates/dbt/index.ts";

/** The tables that SQL may read and write, as far as that shows without resolving it. Each may be any end of a name. */
export interface SqlNames {
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** It may read others too, and only the gaps of its resolution tell which. */
  readonly isOpen: boolean;
}

/** What a dbt model reads beside its `ref`s and `source`s. */
export function namesInModel(logic: SqlLogic): SqlNames {
  const { text, tables = {} } = logic;
  const dbt: SurveyedModel | undefined = logic.dbt;
  const rendering = dbt?.namesTables ? renderModel(text, dbt, () => undefined) : undefined;
  const texts = [(dbt ? dbt.compiled : text) ?? [], rendering?.variants.map(({ sql }) => sql) ?? []].flat();
  const reads = texts.flatMap((sql) => [...tableNamesIn(sql)]).filter((name) => !Object.hasOwn(tables, name));
  const hasFailed = rendering?.problems.some(({ kind }) => kind === "failure") ?? false;
  return { reads, writes: [], isOpen: hasFailed || reads.some((name) => /[{}@]/.test(name)) };
}

const WORD = /[\p{L}\p{N}_$]+(?:-[\p{L}\p{N}_$]+)*/gu;
const WRITTEN =
  /\b(?:into|insert|overwrite|update|merge|copy|table|view|exists|to|stream|synonym|function|procedure|proc)(?=\s+([^\s(),;]+))/g;
const NO_NAME = /^(?:into|overwrite|table|if|set|select)$/;

const RUNS_TEXT = /\b(?:exec(?:ute)?|sp_executesql|prepare|identifier)\b/i;

/** A name that a script puts together from pieces is none of its words. */
function builtIn(sql: string, dialect: Dialect): Pick<SqlNames, "reads" | "writes"> {
  if (!RUNS_TEXT.test(sql)) return { reads: [], writes: [] };
  const { flows, definitions, changes } = sqlLineage(sql, { dialect });
  const named = (table: TableName): string => table.parts.at(-1) ?? "";
  return {
    reads: flows.flatMap(({ inputs }) => inputs).map(named),
    writes: [
      ...flows.flatMap(({ target }) => target ?? []),
      ...[...definitions, ...changes].map(({ table }) => table),
    ].map(named),
  };
}

/** A script may build its statements from texts, so each of its words may be a table. */
export function namesInScript({ text, dialect, includes = {}, into, via, reader, tables = {} }: SqlLogic): SqlNames {
  const built = builtIn(text, dialect);
  const code = [text, ...Object.values(includes)].join("\n").toLowerCase();
  const words = [...new Set(code.match(WORD))].flatMap((word) =>
    word.includes("-") ? [word, ...word.split("-")] : word,
  );
  const written = [...code.matchAll(WRITTEN)].flatMap(([, name = ""]) => name.match(WORD)?.at(-1) ?? []);
  const given = Object.values(tables).map(({ name }) => name);
  const ends = [into, via, reader].flatMap((asset) => asset?.name ?? []);
  return {
    reads: [...words, ...built.reads, ...given],
    writes: [...written.filter((name) => !NO_NAME.test(name)), ...built.writes, ...given, ...ends],
    isOpen: false,
  };
}
