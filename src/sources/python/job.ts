import type { AssetName } from "../../model/assets.ts";
import type { Claim, Evidence } from "../../model/claims.ts";
import { gap } from "../../model/gaps.ts";
import { distinctBy } from "../../model/grouping.ts";
import type { Logic } from "../../model/logic.ts";
import { type Mentions, mentionsOfNames } from "../../model/mentions.ts";
import { isNarrow, tablePattern } from "../../model/name-patterns.ts";
import { localAsset } from "../../model/placeholders.ts";
import { ANY_DATABASE, factsOf } from "../../model/platforms.ts";
import { redactSecrets } from "../../model/secrets.ts";
import { addAsset, addFlow, type OpenAccount } from "../../source-kit/frames/account.ts";
import { assetKey, EMPTY, type Frame, frameOf, obscured, stacked } from "../../source-kit/frames/frame.ts";
import { fileNamed, nameParts, tableIn, type Warehouse } from "../../source-kit/names/warehouse.ts";
import type { Settings } from "../../source-kit/source.ts";
import { sqlLineage } from "../../sql/index.ts";
import { withoutLive } from "../sql/pipelines.ts";
import type { Definition } from "./tree.ts";
import { choicesOf, HOLE, isRepeat, type Position, textsOf, type Value } from "./values.ts";
import { ANY_WAY, anyOf, bothOf, type Way } from "./ways.ts";

export interface Dag {
  readonly id?: string;
  /** What its tasks get where they do not say. */
  readonly defaults: ReadonlyMap<string, Value>;
  readonly params: ReadonlyMap<string, Value>;
  readonly schedule?: Value;
  /** Its `user_defined_macros`. */
  readonly macros: ReadonlyMap<string, Value>;
}

/** What a job fills with values of its own, row by row. */
interface Filled {
  readonly asset: AssetName;
  readonly at: Position;
  /** The statement holds all the values, so no other code has a part in them. */
  readonly isSpeltOut?: boolean;
  /** The functions that were called before the statement. Any function may write to an open file. */
  readonly called?: readonly Definition[];
}

export interface Written {
  readonly frame: Frame;
  /** The functions that were called before the write. */
  readonly called: readonly Definition[];
}

/** What one file does when it is run. */
export interface Job {
  readonly asset: AssetName;
  readonly file: { readonly path: string; readonly code: string };
  readonly account: OpenAccount;
  readonly settings: Settings;
  /** Where tables are when no connection tells. */
  readonly warehouse: Warehouse;
  /** It is a part of one of Databricks' declarative pipelines. */
  readonly isPipeline: boolean;
  readonly borrowed?: ReadonlySet<string>;
  /** Temporary views and tables, by lower-case name. */
  readonly views: Record<string, AssetName>;
  readonly reads: { readonly frame: Frame; readonly evidence: Evidence }[];
  /** The rows of each query that it has run, by the query's place and text. */
  readonly queries: Map<string, Frame>;
  /** The assets whose rows are known to land somewhere. */
  readonly landed: Set<string>;
  /** What each of its temporary views and queries reads of the others, and of what the code has read. */
  readonly feeds: Map<string, readonly AssetName[]>;
  readonly filled: Filled[];
  /** The functions that it has called. */
  readonly called: Set<Definition>;
  /** The edges of the frames that it writes. */
  readonly writes: Map<Claim, Written>;
  /** The SQL that any job of the scan has run. */
  readonly ran: Set<string>;
  /** The ways on which the code names each asset. A frame is not written to a target of another way. */
  readonly ways: Map<string, readonly Way[]>;
  /** The names that it gives to code which is not followed, each with its line. */
  readonly given: Map<string, number>;
  /** The name that it gives its Spark application. */
  application?: string;
  /** The Airflow DAG that it defined last. */
  dag?: Dag;
}

export function evidenceAt(what: string, at: Position): Evidence {
  return { record: `${what} in Python code`, ...at };
}

export function innerAsset({ asset, account }: Job, name: string): AssetName {
  return { namespace: "python", name: `${asset.name}/${name} ${account.claims.length + 1}` };
}

/** Without `mentions`, what is computed could be any asset. */
export function runTime(job: Job, what: string, at: Position, mentions?: Mentions): void {
  job.account.gaps.push(gap("python-computed", { what: redactSecrets(what) }, { ...at, about: job.asset, mentions }));
}

/** A name that a function of another file is given stands in the job's own file, and is edited there. */
function whereSpelt({ file: { path, code } }: Job, name: string, at: Position): Position {
  if (at.file === path) return at;
  const offset = Math.max(code.indexOf(`"${name}"`), code.indexOf(`'${name}'`));
  return offset < 0 ? at : { file: path, line: code.slice(0, offset).split("\n").length };
}

/** Where only a qualifier is computed, the table is one whose name ends as spelt. Else it is one that fits what is spelt. */
export function computedTable(job: Job, name: string, at: Position): void {
  const parts = nameParts(name.replace(/^@/, ""));
  const [last = HOLE, schema = HOLE] = parts.toReversed();
  const what = `The name of the table ${name.replaceAll(HOLE, "{...}")}`;
  // A computed name may bring its own schema, so `dw.{name}` may also be in any schema of the database `dw`.
  const own = tablePattern(schema, last);
  const among = last.startsWith(HOLE) && isNarrow(schema) ? `${own}, ${tablePattern(`${schema}.*`, last)}` : own;
  const spelt = schema.includes(HOLE) ? last : `${schema}.${last}`;
  if (!last.includes(HOLE)) {
    const where = whereSpelt(job, last, at);
    runTime(job, what, where, mentionsOfNames([spelt], where.line));
  } else if (!isNarrow(among)) runTime(job, what, at);
  else {
    const found = gap("python-computed", { what: redactSecrets(what) }, { ...at, about: job.asset });
    job.account.gaps.push({ ...found, params: { ...found.params, among } });
  }
}

export function namedOn(job: Job, asset: AssetName, ways: readonly Way[]): AssetName {
  job.ways.set(assetKey(asset), anyOf([...(job.ways.get(assetKey(asset)) ?? []), ...ways]));
  return asset;
}

/** A task or an asset's function: a job of its own, in its file's account. */
export function partOf(job: Job, asset: AssetName): Job {
  return { ...job, asset, reads: [], queries: new Map(), landed: new Set(), filled: [] };
}

function goTogether({ ways }: Job, a: AssetName, b: AssetName): boolean {
  return bothOf(ways.get(assetKey(a)) ?? ANY_WAY, ways.get(assetKey(b)) ?? ANY_WAY).length > 0;
}

/** The tables that SQL reads or writes, as far as their names are known. */
export function tablesOf(logic: Logic, side: "read" | "written"): AssetName[] {
  if (logic.kind !== "sql" || (logic.into && side === "written")) return [];
  const { flows, definitions } = sqlLineage(logic.text, { dialect: logic.dialect });
  const written = [...flows.flatMap(({ target }) => target ?? []), ...definitions.map(({ table }) => table)];
  return (side === "read" ? flows.flatMap(({ inputs }) => inputs) : written).flatMap(({ kind, parts }) => {
    const name = parts.join(".").toLowerCase();
    return kind !== "path" && /^[\w.-]+$/.test(name) && !logic.tables?.[name] ? tableIn(logic, parts) : [];
  });
}

/** The tables and files that `work` makes a job write. */
export function writtenBy({ account: { claims, logic } }: Job, work: () => void): AssetName[] {
  const [claimed, ran] = [claims.length, logic.length];
  work();
  const ends = claims.slice(claimed).flatMap((claim) => (claim.kind === "edge" && !claim.to.job ? claim.to : []));
  return distinctBy([...ends, ...logic.slice(ran).flatMap((one) => tablesOf(one, "written"))], assetKey);
}

/** Gives owners to a job, and to what `work` makes it write. */
export function owning(job: Job, owners: readonly string[], work: () => void): void {
  if (owners.length === 0) work();
  else
    for (const asset of [job.asset, ...writtenBy(job, work)]) job.account.claims.push({ kind: "asset", asset, owners });
}

/** The tables that a value names. A qualifier that is not known is left out, so that the table may still be found. */
export function tablesNamed(job: Job, name: Value | undefined, warehouse: Warehouse, at: Position): AssetName[] {
  return choicesOf(name).flatMap(({ text: written, ways }) => {
    const one = job.isPipeline ? withoutLive(written) : written;
    if (one.replace(/(?<=\w)\$.*/s, "").includes(HOLE)) computedTable(job, one, at);
    if (isRepeat(written, textsOf(name))) return [];
    const parts = nameParts(warehouse.dialect === "bigquery" ? one.replace(":", ".").replace(/\$.*/s, "") : one).map(
      (part) => (part.includes(HOLE) ? "" : part),
    );
    return parts.at(-1) ? namedOn(job, job.views[one.toLowerCase()] ?? tableIn(warehouse, parts), ways) : [];
  });
}

/** What is given in place of a path, and is no file. */
export const IN_MEMORY = /\bstd(?:in|out|err)\b|(?:String|Bytes)IO|Buffer(?:OutputStream|Reader)/;

/** The files that a value names. A part that is not known becomes `*`. */
export function filesNamed(job: Job, path: Value | undefined, at: Position): AssetName[] {
  if (path?.kind === "outside" && IN_MEMORY.test(path.path)) return [];
  const paths = (path?.kind === "list" ? path.items : [path]).flatMap(choicesOf);
  return paths.flatMap(({ text: one, ways }) => {
    const shown = one.replace(new RegExp(`${HOLE}+`, "gu"), "*");
    const last = one.replace(/\/+$/, "").split("/").at(-1) ?? "";
    const isTold = /\p{L}/u.test(last.replace(/\.\w+$/, ""));
    if (one.includes(HOLE)) {
      const mentions = isTold ? mentionsOfNames([last.replaceAll(HOLE, " ")], at.line) : undefined;
      job.account.gaps.push(gap("python-path", { path: redactSecrets(shown) }, { ...at, about: job.asset, mentions }));
    }
    if (one === "") return [];
    if (one.includes(HOLE) && !/\p{L}/u.test(shown.replace(/^\w+:|\.\w+$/g, ""))) return [];
    // A path whose start is not known may lie anywhere, so no other file shares it.
    const isLocal = new RegExp(`^(?:\\w+:)?/*${HOLE}`, "u").test(one);
    const asset = isLocal ? localAsset(shown, at.file ?? job.asset.name) : fileNamed(shown);
    namedOn(job, asset, ways);
    job.account.claims.push({ kind: "asset", asset, assetKind: "file" });
    return asset;
  });
}

/** Rows of no known asset, such as those of an API, start at the job. Without `columns`, theirs are not followed. */
export function ownRows(job: Job, columns?: readonly string[]): Frame {
  return columns ? frameOf(job.asset, columns) : obscured(frameOf(job.asset));
}

/** Where no asset is known, the rows start at the job, and their columns are followed from there. */
export function read(job: Job, assets: readonly AssetName[], at: Position, columns?: readonly string[]): Frame {
  if (assets.length === 0) return frameOf(job.asset, columns);
  const frame = stacked(assets.map((asset) => frameOf(asset, columns)));
  job.reads.push({ frame: obscured(frame), evidence: evidenceAt("read", at) });
  return frame;
}

/** Notes the edges that `work` states for a frame, so that they can be signed once the file has been followed. */
function noteWrite({ account, called, writes }: Job, frame: Frame, work: () => void): void {
  const start = account.claims.length;
  work();
  const written = { frame, called: [...called] };
  for (const claim of account.claims.slice(start)) if (claim.kind === "edge") writes.set(claim, written);
}

function addWrite(job: Job, frame: Frame, to: AssetName, at: Position): void {
  const { account, asset: via } = job;
  const evidence = evidenceAt("write", at);
  for (const input of frame.inputs) job.landed.add(assetKey(input));
  const onItsWay = frame.inputs.filter((input) => goTogether(job, input, to));
  const inputs = onItsWay.length > 0 ? onItsWay : frame.inputs;
  // A star over rows that start at the job says nothing of their columns.
  const blind = [...frame.blind, ...frame.rest.flatMap(({ asset }) => (asset.job ? asset : []))];
  addFlow(account, { ...frame, inputs, blind }, { to, via, evidence });
  if (inputs.length === 0) account.claims.push({ kind: "edge", from: via, to, basis: "declared", evidence });
  if (frame.blind.length > 0) account.gaps.push(gap("python-columns", {}, { ...at, about: to }));
}

/** A frame of unknown origin makes the job the edge's start, and a target of unknown name makes it the end. */
export function write(job: Job, frame: Frame, targets: readonly AssetName[], at: Position): void {
  noteWrite(job, frame, () => {
    for (const to of targets) addWrite(job, frame, to, at);
  });
}

export function defineView(job: Job, name: string, frame: Frame, at: Position): void {
  const asset = innerAsset(job, name);
  const known = frame.inputs.length > 0 ? frame : ownRows(job);
  noteWrite(job, known, () =>
    addAsset(job.account, { asset, assetKind: "view", temporary: true }, known, evidenceAt("temporary view", at)),
  );
  job.views[name.toLowerCase()] = asset;
  job.feeds.set(assetKey(asset), frame.inputs);
}

/** The asset of a temporary table that outlasts its statement. It is the file's own, unless its pipeline shares it. */
export function temporaryTable(job: Job, name: string): AssetName {
  const isShared = job.isPipeline && job.borrowed?.has(name.toLowerCase());
  const asset = isShared ? tableIn(sparkWarehouse(job), [name]) : innerAsset(job, name);
  if (!isShared) job.views[name.toLowerCase()] = asset;
  job.account.claims.push({ kind: "asset", asset, assetKind: "view", temporary: true });
  return asset;
}

/** Spark's tables may be those of any catalog. */
export function sparkWarehouse({ warehouse, settings, isPipeline }: Job): Warehouse {
  const isGiven = settings.namespace !== undefined || settings.dialect !== undefined;
  return isGiven
    ? warehouse
    : {
        namespace: isPipeline ? "databricks" : ANY_DATABASE,
        dialect: "databricks",
        database: settings.database,
        schema: settings.schema,
      };
}

export function isDatabase(platform: string): boolean {
  return platform !== ANY_DATABASE && factsOf(platform).qualified === true;
}

/** Rows that were read and went nowhere known end at the job, and those that came from nowhere known start there. */
export function finish(job: Job, end: AssetName = job.asset): void {
  const { account, asset, reads, landed, feeds, filled } = job;
  // A file may be opened only to be given to a frame's own writer.
  const written = new Set(account.claims.flatMap((claim) => (claim.kind === "edge" ? assetKey(claim.to) : [])));
  for (const { asset: to, at, isSpeltOut, called = job.called } of filled) {
    if (written.has(assetKey(to))) continue;
    if (isSpeltOut) addWrite(job, EMPTY, to, at);
    else write({ ...job, called: new Set(called) }, EMPTY, [to], at);
  }
  for (const key of landed) for (const input of feeds.get(key) ?? []) landed.add(assetKey(input));
  for (const { frame, evidence } of reads) {
    const inputs = frame.inputs.filter(
      (input) => !landed.has(assetKey(input)) && !input.job && assetKey(input) !== assetKey(end),
    );
    addFlow(account, { ...frame, inputs }, { to: end, ...(end !== asset && { via: asset }), evidence });
  }
}
