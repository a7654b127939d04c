import { mentionsIn } from "../../model/mentions.ts";
import type { FileName } from "../../source-kit/source.ts";
import { isSqlFile } from "../sql/recognise.ts";
import { type Job, runTime } from "./job.ts";
import { isSql, runSql } from "./sql.ts";
import { HOLE, type Text, textsOf } from "./values.ts";

/** What `format`, Jinja, `string.Template` or `%` fills in later. */
const FIELD = /\{\{[^{}]*\}\}|\$?\{[\w.:![\]]*\}|%(?:\(\w+\))?[sd]\b/g;
/** A part that is not known, and stands neither for a value nor for a table's qualifier. */
const OPEN_PART = new RegExp(
  String.raw`(?<!(?:[=<>]|\b(?:in|like|between|limit|offset|top|interval))[\s(]*)${HOLE}(?![\w"\x60\]]*\.)`,
  "iu",
);

function wasRun({ ran }: Job, sql: string): boolean {
  const pieces = sql
    .trim()
    .slice(0, 2000)
    .split(/[{}%$]\S*/);
  const known = pieces.flatMap((piece) => piece.split(HOLE));
  return [...ran].some((one) => known.every((piece) => one.includes(piece)));
}

function ctesIn(sql: string): string[] {
  return [...sql.matchAll(/(?<!\w)(\w+)\s+as\s*\(\s*select\b/gi)].map(([, name = ""]) => name.toLowerCase());
}

/** Whether it reads a CTE that another text defines, and so is only a piece of a query. */
function isPiece(sql: string, ctes: ReadonlySet<string>): boolean {
  const own = ctesIn(sql);
  const read = [...sql.matchAll(/\b(?:from|join)\s+(\w+)(?![\w.])/gi)].map(([, name = ""]) => name.toLowerCase());
  return read.some((name) => ctes.has(name) && !own.includes(name));
}

/** SQL that is kept in a variable or handed on, and that nothing is seen to run, is most likely run by code that is not followed. */
export function runLeftOver(
  { file, job, texts }: { file: FileName; job: Job; texts: ReadonlySet<Text> },
  code: string,
): void {
  const ctes = new Set(texts.size > 0 ? ctesIn(code) : []);
  for (const value of texts) {
    const at = value.at ?? { file: file.path };
    for (const written of textsOf(value)) {
      const isTemplate = written.includes("{") || written.includes(HOLE);
      const sql = isTemplate ? written.replace(FIELD, HOLE) : written;
      if (!isSql(sql) || !isSqlFile({ ...file, extension: "" }, sql.replaceAll(HOLE, "x")) || wasRun(job, sql))
        continue;
      const bare = sql.replace(/'[^']*'/g, "''");
      if (!bare.includes("{") && !OPEN_PART.test(bare) && !isPiece(bare, ctes))
        runSql(job, { kind: "text", texts: [sql], at }, job.warehouse, at, "inferred");
      else runTime(job, "A part of its SQL", at, mentionsIn(sql.replaceAll(HOLE, " "), "sql", at.line));
    }
  }
}
