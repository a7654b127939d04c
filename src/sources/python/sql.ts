import { LRUCache } from "lru-cache";
import type { AssetName } from "../../model/assets.ts";
import type { Basis } from "../../model/claims.ts";
import type { Dialect } from "../../model/dialects.ts";
import type { SqlLogic } from "../../model/logic.ts";
import { assetWithPlaceholder } from "../../model/placeholders.ts";
import { assetKey, EMPTY, type Frame, stacked } from "../../source-kit/frames/frame.ts";
import { addQuery, sqlLogic } from "../../source-kit/frames/queries.ts";
import { tableIn, type Warehouse } from "../../source-kit/names/warehouse.ts";
import { detectDialect, type SqlLineage, sqlLineage } from "../../sql/index.ts";
import { sharingTemporaries, withoutLive } from "../sql/pipelines.ts";
import { defineView, evidenceAt, innerAsset, type Job, namedOn, runTime, temporaryTable } from "./job.ts";
import { UNKNOWN_TABLE, withoutHoles } from "./sql-holes.ts";
import { choicesOf, HOLE, isRepeat, type Position, textsOf, type Value } from "./values.ts";

const LEAD = String.raw`^(?:\s|--.*\n|/\*(?:(?!\*/)[\s\S])*\*/)*(?!\s)`;
const STATEMENT = new RegExp(
  String.raw`${LEAD}[(\s]*(?:select\b[\s\S]*\bfrom\b|with\b[\s\S]*\bselect\b|insert\s+(?:\w+\s+){0,2}(?:into|overwrite)\b|merge\s+\S+\s|update\s[\s\S]*\bset\b|delete\s+from\b|(?:create|alter|drop|truncate)\s+(?:\w+\s+){0,5}(?:table|view|procedure|flow)\b|apply\s+changes\s+into\b|(?:copy|unload|load\s+data)\b[\s\S]*\b(?:from|to|into)\b|(?:call|exec(?:ute)?)\s+\S|(?:begin|use|set|declare|truncate)\b[\s\S]*;\s*\w)`,
  "i",
);
const QUERY = new RegExp(
  String.raw`${LEAD}[(\s]*(?:select|with(?![\s\S]*\)\s*(?:insert|update|merge|delete)\b))\b(?![\s\S]*;\s*\w)(?![\s\S]*\binto\s+[\w#[]+\S*\s+from\b)`,
  "i",
);
/** One call of a procedure, whose rows the code may go on with. */
const PROCEDURE = new RegExp(String.raw`${LEAD}(?:exec|\{?call)\s+[\w["][^;]*;?\s*$`, "i");
const TEMPORARY = new RegExp(
  String.raw`${LEAD}create\s+(?:or\s+replace\s+)?(?:global\s+|local\s+)?temp(?:orary)?\s+(?:view|table)\s+(?:if\s+not\s+exists\s+)?(\w+)\s+as\b(?![\s\S]*;\s*\w)`,
  "i",
);
const STARTS_UNKNOWN = new RegExp(`^\\W*${HOLE}`, "u");
/** A parameter, a part that is computed, or rows that the code sends after the statement. */
const TAKES_VALUES = new RegExp(String.raw`%[s(]|\?|(?<![:\w])[:@$]\w|\bstdin\b|\bvalues\s*$|${HOLE}`, "iu");
const COMPARED = /(?<=[=<>]\s?)(?:'[^'/]*'|\d+)/g;
const OTHER_TABLE = /\b(?:from|join|into|update|table|using)\s+(?!run_time_table|if\b|set\b|null\b)[\w"`['#]/i;

/** What a text shows by itself. */
interface Glance {
  readonly dialect: Dialect;
  readonly words: ReadonlySet<string>;
  readonly lineage: SqlLineage;
}

// A function is followed for each of its callers, and so meets the same text again and again.
const glances = new LRUCache<string, Glance>({ maxSize: 1_000_000, sizeCalculation: (_glance, key) => key.length });

function glanceAt(text: string, given: Dialect): Glance {
  const key = `${given} ${text}`;
  const known = glances.get(key);
  if (known) return known;
  const dialect = given === "ansi" ? detectDialect([text]) : given;
  const glance = { dialect, words: new Set(text.toLowerCase().split(/\W+/)), lineage: sqlLineage(text, { dialect }) };
  glances.set(key, glance);
  return glance;
}

export function isSql(sql: string): boolean {
  return STATEMENT.test(sql);
}

/** The tables that a text writes from no other table, but from the values that the code gives it. */
function filledBy(logic: SqlLogic, { flows }: SqlLineage): AssetName[] {
  return flows.flatMap(({ inputs, target, start, end }) => {
    const isDelete = /^\s*delete\b/i.test(logic.text.slice(start, end));
    if (inputs.length > 0 || target?.kind !== "table" || isDelete) return [];
    if (logic.tables?.[target.parts.join(".").toLowerCase()]) return [];
    const home = logic.evidence.file ?? logic.evidence.record;
    return assetWithPlaceholder(target.parts, logic.namespace, home) ?? tableIn(logic, target.parts);
  });
}

/** A temporary table lasts as long as its notebook, and a pipeline's as long as the pipeline: past this text's end. */
function withLastingTemporaries(job: Job, sql: string, warehouse: Warehouse): string {
  if (warehouse.dialect !== "databricks" || (!job.isPipeline && TEMPORARY.test(sql))) return sql;
  const { text, names } = sharingTemporaries(job.isPipeline ? withoutLive(sql) : sql, () => true);
  for (const name of names) temporaryTable(job, name);
  return text;
}

function runText(job: Job, written: string, given: Warehouse, at: Position, basis: Basis, wantsRows: boolean): Frame {
  job.ran.add(written);
  const sql = withLastingTemporaries(job, written, given);
  if (!isSql(sql)) {
    if (STARTS_UNKNOWN.test(sql)) runTime(job, "Its SQL", at);
    return EMPTY;
  }
  const [head, view] = TEMPORARY.exec(sql) ?? [""];
  const text = withoutHoles(job, head.replace(/.+/g, "") + sql.slice(head.length), at);
  const { dialect, words, lineage } = glanceAt(text, given.dialect);
  const warehouse = { ...given, dialect };
  // With no other table, the statement would only lead from the job to itself.
  if (words.has(UNKNOWN_TABLE) && !OTHER_TABLE.test(text)) return EMPTY;
  const all = Object.entries({
    ...job.views,
    [UNKNOWN_TABLE]: job.asset,
    ...(sql.includes(HOLE) && { null: job.asset }),
  });
  const local = all.filter(([name]) => words.has(name.split(".").at(-1) ?? name));
  const evidence = evidenceAt("SQL", at);
  const logic = { ...sqlLogic(text, warehouse, evidence, Object.fromEntries(local)), basis, via: job.asset };
  const isCall = wantsRows && PROCEDURE.test(text);
  if (!view && !QUERY.test(text) && !isCall) {
    job.account.logic.push(logic);
    for (const asset of filledBy(logic, lineage))
      job.filled.push({ asset, at, isSpeltOut: !TAKES_VALUES.test(sql), called: [...job.called] });
    for (const [, asset] of local) job.landed.add(assetKey(asset));
    return EMPTY;
  }
  // Rows that come from no table of a known name lead nowhere, and the gaps of the text are the job's.
  const { flows, gaps } = lineage;
  const isNameless = flows.every(({ inputs }) =>
    inputs.every(({ parts }) => parts.at(-1) === UNKNOWN_TABLE || parts.at(-1)?.toLowerCase() === "null"),
  );
  if (isNameless && !view && !isCall && (gaps.length > 0 || words.has(UNKNOWN_TABLE))) {
    if (!words.has(UNKNOWN_TABLE)) job.account.logic.push(logic);
    return EMPTY;
  }
  // A loop runs one query again and again, and each of its gaps would be told as often.
  const key = JSON.stringify({ ...logic, text: text.replace(COMPARED, "0") });
  const earlier = view ? undefined : job.queries.get(key);
  if (earlier) return earlier;
  const result = innerAsset(job, "query");
  const frame = addQuery(job.account, logic, result);
  job.queries.set(key, frame);
  job.feeds.set(
    assetKey(result),
    local.map(([, asset]) => asset),
  );
  job.reads.push({ frame, evidence });
  if (view) defineView(job, view, frame, at);
  return frame;
}

/** Runs SQL, and gives the rows that it returns. */
export function runSql(
  job: Job,
  sql: Value | undefined,
  warehouse: Warehouse,
  at: Position,
  basis: Basis = "declared",
  wantsRows = false,
): Frame {
  const own = sql?.kind === "text" ? (sql.at ?? at) : at;
  const frames = choicesOf(sql).map(({ text, ways }) => {
    if (isRepeat(text, textsOf(sql))) {
      withoutHoles(job, text, own);
      return EMPTY;
    }
    const frame = runText(job, text, warehouse, own, basis, wantsRows);
    for (const input of frame.inputs) namedOn(job, input, ways);
    return frame;
  });
  return stacked(frames);
}
