import type { AssetName } from "../../model/assets.ts";
import type { Basis, Evidence } from "../../model/claims.ts";
import { ANY_DATABASE, factsOf } from "../../model/namespaces.ts";
import { addAsset, addFlow, addGap, type OpenAccount } from "../../source-kit/frames/account.ts";
import { assetKey, EMPTY, type Frame, frameOf, obscured, stacked } from "../../source-kit/frames/frame.ts";
import { addQuery, sqlLogic } from "../../source-kit/frames/queries.ts";
import { fileNamed, nameParts, tableIn, type Warehouse } from "../../source-kit/names/warehouse.ts";
import type { Settings } from "../../source-kit/source.ts";
import { detectDialect } from "../../sql/index.ts";
import { HOLE, textsOf, type Value } from "./values.ts";

type Place = Pick<Evidence, "file" | "line">;

/** What one file does when it is run. */
export interface Job {
  readonly asset: AssetName;
  readonly account: OpenAccount;
  readonly settings: Settings;
  /** Where tables are when no connection tells. */
  readonly warehouse: Warehouse;
  /** Temporary views and tables, by lower-case name. */
  readonly views: Record<string, AssetName>;
  readonly reads: { readonly frame: Frame; readonly evidence: Evidence }[];
  /** The assets whose rows are known to land somewhere. */
  readonly landed: Set<string>;
  /** What each of its temporary views and queries reads of the others, and of what the code has read. */
  readonly feeds: Map<string, readonly AssetName[]>;
  /** The SQL that any job of the scan has run. */
  readonly ran: Set<string>;
}

function evidenceAt(what: string, at: Place): Evidence {
  return { record: `${what} in Python code`, ...at };
}

function innerAsset({ asset, account }: Job, name: string): AssetName {
  return { namespace: asset.namespace, name: `${asset.name}/${name} ${account.claims.length + 1}` };
}

function runTime(job: Job, what: string, at: Place): void {
  addGap(
    job.account,
    "dynamic-sql",
    `${what} is computed at run time. A "lineage:" comment can state it.`,
    at,
    job.asset,
  );
}

/** The tables that a value names. A qualifier that is not known is left out, so that the table may still be found. */
export function tablesNamed(job: Job, name: Value | undefined, warehouse: Warehouse, at: Place): AssetName[] {
  return textsOf(name).flatMap((one) => {
    if (one.includes(HOLE)) runTime(job, `The name of the table ${one.replaceAll(HOLE, "{...}")}`, at);
    const parts = nameParts(warehouse.dialect === "bigquery" ? one.replace(":", ".") : one).map((part) =>
      part.includes(HOLE) ? "" : part,
    );
    return parts.at(-1) ? (job.views[one.toLowerCase()] ?? tableIn(warehouse, parts)) : [];
  });
}

/** The files that a value names. A part that is not known becomes `*`. */
export function filesNamed(job: Job, path: Value | undefined, at: Place): AssetName[] {
  const paths = (path?.kind === "list" ? path.items : [path]).flatMap(textsOf);
  return paths.flatMap((one) => {
    const shown = one.replace(new RegExp(`${HOLE}+`, "gu"), "*");
    if (one.includes(HOLE)) runTime(job, `The path ${shown}`, at);
    if (one.includes(HOLE) && !/\p{L}/u.test(shown.replace(/^\w+:|\.\w+$/g, ""))) return [];
    const asset = fileNamed(shown);
    job.account.claims.push({ kind: "asset", asset, assetKind: "file" });
    return asset;
  });
}

export function read(job: Job, assets: readonly AssetName[], at: Place): Frame {
  const frame = stacked(assets.map((asset) => frameOf(asset)));
  job.reads.push({ frame: obscured(frame), evidence: evidenceAt("read", at) });
  return frame;
}

/** A frame of unknown origin makes the job the edge's start, and a target of unknown name makes it the end. */
export function write(job: Job, frame: Frame, targets: readonly AssetName[], at: Place): void {
  const { account, asset: via } = job;
  const evidence = evidenceAt("write", at);
  for (const to of targets) {
    for (const input of frame.inputs) job.landed.add(assetKey(input));
    addFlow(account, frame, { to, via, evidence });
    if (frame.inputs.length === 0) account.claims.push({ kind: "edge", from: via, to, basis: "declared", evidence });
    if (frame.blind.length > 0)
      addGap(account, "no-column-lineage", "Its columns pass through code that is not followed.", at, to);
  }
}

export function defineView(job: Job, name: string, frame: Frame, at: Place): void {
  const asset = innerAsset(job, name);
  const known = frame.inputs.length > 0 ? frame : obscured(frameOf(job.asset));
  addAsset(job.account, { asset, assetKind: "view", temporary: true }, known, evidenceAt("temporary view", at));
  job.views[name.toLowerCase()] = asset;
  job.feeds.set(assetKey(asset), frame.inputs);
}

const LEAD = String.raw`^(?:\s|--.*\n|/\*(?:(?!\*/)[\s\S])*\*/)*(?!\s)`;
const STATEMENT = new RegExp(
  String.raw`${LEAD}[(\s]*(?:select\b[\s\S]*\bfrom\b|with\b[\s\S]*\bselect\b|insert\s+(?:\w+\s+){0,2}(?:into|overwrite)\b|merge\s+\S+\s|update\s[\s\S]*\bset\b|delete\s+from\b|(?:create|alter|drop|truncate)\s+(?:\w+\s+){0,4}(?:table|view|procedure)\b|(?:copy|unload|load\s+data)\b[\s\S]*\b(?:from|to|into)\b|(?:call|exec(?:ute)?)\s+\S|(?:begin|use|set|declare|truncate)\b[\s\S]*;\s*\w)`,
  "i",
);
const QUERY = new RegExp(
  String.raw`${LEAD}[(\s]*(?:select|with(?![\s\S]*\)\s*(?:insert|update|merge|delete)\b))\b(?![\s\S]*;\s*\w)(?![\s\S]*\binto\s+[\w#[]+\S*\s+from\b)`,
  "i",
);
const TEMPORARY = new RegExp(
  String.raw`${LEAD}create\s+(?:or\s+replace\s+)?(?:global\s+|local\s+)?temp(?:orary)?\s+(?:view|table)\s+(?:if\s+not\s+exists\s+)?(\w+)\s+as\b(?![\s\S]*;\s*\w)`,
  "i",
);
const UNKNOWN_TABLE = "run_time_table";
const OTHER_TABLE = /\b(?:from|join|into|update|table|using)\s+(?!run_time_table|if\b|set\b|null\b)[\w"`['#]/i;

export function isSql(sql: string): boolean {
  return STATEMENT.test(sql);
}

/** Leaves out what is known only at run time: a qualifier is dropped, a table becomes the job, a value a literal. */
function withoutHoles(job: Job, sql: string, at: Place): string {
  if (!sql.includes(HOLE)) return sql;
  const named = new RegExp(
    String.raw`\b(from|join|into|update|table|exists|view|using|copy)(\s+)(?!HOLE\s*\))([\w."\x60[\]-]*HOLE[\w."\x60[\]HOLE-]*)`.replaceAll(
      "HOLE",
      HOLE,
    ),
    "giu",
  );
  const tables = sql.replace(named, (_, word: string, space: string, name: string) => {
    runTime(job, `The name of the table ${name.replaceAll(HOLE, "{...}")}`, at);
    const parts = nameParts(name);
    const known = parts.slice(parts.findLastIndex((part) => part.includes(HOLE)) + 1);
    return `${word}${space}${known.map((part) => (/^\w+$/.test(part) ? part : `"${part}"`)).join(".") || UNKNOWN_TABLE}`;
  });
  const values = new RegExp(
    String.raw`'[^']*'|--.*|((?:[=<>(]|\b(?:in|like|between|and|limit|offset|top|interval|values))\s*)?\w*HOLE[\wHOLE]*`.replaceAll(
      "HOLE",
      HOLE,
    ),
    "giu",
  );
  return tables.replace(values, (found, before: string | undefined) => {
    if (found.startsWith("'") || found.startsWith("--")) return found.replaceAll(HOLE, "*");
    if (before === undefined) runTime(job, "A part of its SQL", at);
    return before === undefined ? "null" : /\b(?:in|values)\s*$/i.test(before) ? `${before}(0)` : `${before}0`;
  });
}

function runText(job: Job, sql: string, given: Warehouse, at: Place, basis: Basis): Frame {
  job.ran.add(sql);
  if (!isSql(sql)) {
    if (new RegExp(`^\\W*${HOLE}`, "u").test(sql)) runTime(job, "Its SQL", at);
    return EMPTY;
  }
  const [head, view] = TEMPORARY.exec(sql) ?? [""];
  const text = withoutHoles(job, head.replace(/.+/g, "") + sql.slice(head.length), at);
  const warehouse = given.dialect === "ansi" ? { ...given, dialect: detectDialect([text]) } : given;
  const words = new Set(text.toLowerCase().split(/\W+/));
  // With no other table, the statement would only lead from the job to itself.
  if (words.has(UNKNOWN_TABLE) && !OTHER_TABLE.test(text)) return EMPTY;
  const all = Object.entries({ ...job.views, [UNKNOWN_TABLE]: job.asset });
  const local = all.filter(([name]) => words.has(name.split(".").at(-1) ?? name));
  const evidence = evidenceAt("SQL", at);
  const logic = { ...sqlLogic(text, warehouse, evidence, Object.fromEntries(local)), basis, via: job.asset };
  if (!view && !QUERY.test(text)) {
    job.account.logic.push(logic);
    for (const [, asset] of local) job.landed.add(assetKey(asset));
    return EMPTY;
  }
  const result = innerAsset(job, "query");
  const frame = addQuery(job.account, logic, result);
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
  at: Place,
  basis: Basis = "declared",
): Frame {
  const own = sql?.kind === "text" ? (sql.at ?? at) : at;
  return stacked(textsOf(sql).map((one) => runText(job, one, warehouse, own, basis)));
}

/** Spark's tables may be those of any catalog. */
export function sparkWarehouse({ warehouse, settings }: Job): Warehouse {
  const isGiven = settings.namespace !== undefined || settings.dialect !== undefined;
  return isGiven
    ? warehouse
    : { namespace: ANY_DATABASE, dialect: "databricks", database: settings.database, schema: settings.schema };
}

export function isDatabase(platform: string): boolean {
  return platform !== ANY_DATABASE && factsOf(platform).qualified === true;
}

/** Rows that were read and went nowhere known end at the job. */
export function finish({ account, asset, reads, landed, feeds }: Job): void {
  for (const key of landed) for (const input of feeds.get(key) ?? []) landed.add(assetKey(input));
  for (const { frame, evidence } of reads) {
    const inputs = frame.inputs.filter((input) => !landed.has(assetKey(input)) && !input.job);
    addFlow(account, { ...frame, inputs }, { to: asset, evidence });
  }
}
