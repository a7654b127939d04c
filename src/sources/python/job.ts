import type { AssetName } from "../../model/assets.ts";
import type { Evidence } from "../../model/claims.ts";
import { ANY_DATABASE, factsOf } from "../../model/namespaces.ts";
import { addAsset, addFlow, addGap, type OpenAccount } from "../../source-kit/frames/account.ts";
import { assetKey, EMPTY, type Frame, frameOf, obscured, stacked } from "../../source-kit/frames/frame.ts";
import { fileNamed, nameParts, tableIn, type Warehouse } from "../../source-kit/names/warehouse.ts";
import type { Settings } from "../../source-kit/source.ts";
import { HOLE, type Position, textsOf, type Value } from "./values.ts";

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
  /** What it fills with values of its own, row by row. */
  readonly filled: { readonly asset: AssetName; readonly at: Position }[];
  /** The SQL that any job of the scan has run. */
  readonly ran: Set<string>;
}

export function evidenceAt(what: string, at: Position): Evidence {
  return { record: `${what} in Python code`, ...at };
}

export function innerAsset({ asset, account }: Job, name: string): AssetName {
  return { namespace: asset.namespace, name: `${asset.name}/${name} ${account.claims.length + 1}` };
}

export function runTime(job: Job, what: string, at: Position): void {
  addGap(
    job.account,
    "dynamic-sql",
    `${what} is computed at run time. A "lineage:" comment can state it.`,
    at,
    job.asset,
  );
}

/** The tables that a value names. A qualifier that is not known is left out, so that the table may still be found. */
export function tablesNamed(job: Job, name: Value | undefined, warehouse: Warehouse, at: Position): AssetName[] {
  return textsOf(name).flatMap((one) => {
    if (one.includes(HOLE)) runTime(job, `The name of the table ${one.replaceAll(HOLE, "{...}")}`, at);
    const parts = nameParts(warehouse.dialect === "bigquery" ? one.replace(":", ".") : one).map((part) =>
      part.includes(HOLE) ? "" : part,
    );
    return parts.at(-1) ? (job.views[one.toLowerCase()] ?? tableIn(warehouse, parts)) : [];
  });
}

/** The files that a value names. A part that is not known becomes `*`. */
export function filesNamed(job: Job, path: Value | undefined, at: Position): AssetName[] {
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

export function read(job: Job, assets: readonly AssetName[], at: Position): Frame {
  const frame = stacked(assets.map((asset) => frameOf(asset)));
  job.reads.push({ frame: obscured(frame), evidence: evidenceAt("read", at) });
  return frame;
}

/** A frame of unknown origin makes the job the edge's start, and a target of unknown name makes it the end. */
export function write(job: Job, frame: Frame, targets: readonly AssetName[], at: Position): void {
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

export function defineView(job: Job, name: string, frame: Frame, at: Position): void {
  const asset = innerAsset(job, name);
  const known = frame.inputs.length > 0 ? frame : obscured(frameOf(job.asset));
  addAsset(job.account, { asset, assetKind: "view", temporary: true }, known, evidenceAt("temporary view", at));
  job.views[name.toLowerCase()] = asset;
  job.feeds.set(assetKey(asset), frame.inputs);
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

/** Rows that were read and went nowhere known end at the job, and those that came from nowhere known start there. */
export function finish(job: Job): void {
  const { account, asset, reads, landed, feeds, filled } = job;
  // A file may be opened only to be given to a frame's own writer.
  const written = new Set(account.claims.flatMap((claim) => (claim.kind === "edge" ? assetKey(claim.to) : [])));
  for (const { asset: to, at } of filled) if (!written.has(assetKey(to))) write(job, EMPTY, [to], at);
  for (const key of landed) for (const input of feeds.get(key) ?? []) landed.add(assetKey(input));
  for (const { frame, evidence } of reads) {
    const inputs = frame.inputs.filter((input) => !landed.has(assetKey(input)) && !input.job);
    addFlow(account, { ...frame, inputs }, { to: asset, evidence });
  }
}
