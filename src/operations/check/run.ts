import { open, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { z } from "zod";
import { Failure } from "../../model/failure.ts";
import { describeGap } from "../../model/gaps.ts";
import { isUnder } from "../../model/reports.ts";
import { placeOf } from "../../source-kit/files/tree.ts";
import { type FileTree, gitTree } from "../../sources/index.ts";
import type { Config } from "../config/config.ts";
import type { Context, Station } from "../context.ts";
import type { HeadwaterOptions } from "../headwater.ts";
import { callServer } from "../remote.ts";
import type { Harvest } from "../scan/collect.ts";
import { configuredSources } from "../scan/configured.ts";
import { harvest } from "../scan/scan.ts";
import { openStation } from "../station.ts";
import { type checkInput, checkReports } from "./check.ts";
import { scriptIn } from "./file-names.ts";
import { comparisonOf } from "./overlay.ts";
import { type CheckResult, checkShape } from "./result.ts";
import { verdictOn } from "./verdict.ts";

interface Read {
  readonly head: readonly Harvest[];
  readonly base?: readonly Harvest[];
  readonly dialectGiven: boolean;
}

export async function judge(context: Context, { head, base, dialectGiven }: Read): Promise<CheckResult> {
  const reports = [...(base ?? []), ...head].flatMap((one) => one.reports);
  const files = new Map(
    reports.flatMap((report) =>
      scriptIn(report)?.evidence.file ? [[report.place, scriptIn(report)?.evidence.file ?? ""] as const] : [],
    ),
  );
  return verdictOn(context, await comparisonOf(context, head, base, dialectGiven), files);
}

type BaseKind = "server" | "store" | "files" | "git";
type CheckInput = z.output<typeof checkInput>;
type ScanInput = Omit<CheckInput, "base">;

async function kindOfBase(base: string, folder: string): Promise<BaseKind> {
  if (/^https?:\/\//i.test(base)) return "server";
  if (/^postgres(ql)?:\/\//i.test(base)) return "store";
  const found = await stat(resolve(folder, base)).catch(() => undefined);
  if (!found?.isFile()) return found ? "files" : "git";
  const file = await open(resolve(folder, base));
  const { buffer } = await file.read({ length: 16 }).finally(() => file.close());
  return buffer.toString("latin1", 0, 15) === "SQLite format 3" ? "store" : "files";
}

function isRead({ reports }: Harvest): boolean {
  return reports.some(({ claims, logic }) => claims?.length || logic?.length);
}

function causeIn(harvests: readonly Harvest[]): string {
  const [gap] = harvests.flatMap(({ reports }) => reports.flatMap(({ gaps = [] }) => gaps));
  return gap ? describeGap(gap) : "There is no file there of a kind that Headwater reads.";
}

type Where = Pick<Context, "config" | "caller"> &
  Pick<HeadwaterOptions, "db" | "server" | "key"> & { readonly folder: string; readonly clock: () => number };

/** A check compares claims, so events and readings need not be sent or kept. */
function claimsOnly(harvests: readonly Harvest[]): Harvest[] {
  return harvests.map((one) => ({
    ...one,
    events: [],
    reports: one.reports.map((report) => ({ ...report, readings: [] })),
  }));
}

/** With no path and no source, the files that headwater.yaml lists, else this folder. */
function requestOf(asked: ScanInput, config: Config): ScanInput {
  if (asked.paths?.length || asked.source?.length) return asked;
  const onDisk = configuredSources(config).flatMap(({ path, name }) => (path ? name : []));
  return { ...asked, ...(onDisk.length > 0 ? { source: onDisk } : { paths: ["."] }) };
}

/** The base's files may lie inside the folder that is checked. */
function without(harvest: Harvest, place: string): Harvest {
  if (isUnder(harvest.origin.place, place)) return harvest;
  return { ...harvest, reports: harvest.reports.filter((report) => !isUnder(report.place, place)) };
}

async function readSides(
  { base: given, ...asked }: CheckInput,
  kind: BaseKind,
  { config, folder, clock }: Where,
): Promise<Read> {
  const [request, options] = [requestOf(asked, config), { time: clock(), folder }];
  const basePlace = kind === "files" ? await placeOf(resolve(folder, given)) : undefined;
  const head = claimsOnly(await harvest(request, config, { ...options, proposed: true })).map((one) =>
    basePlace ? without(one, basePlace) : one,
  );
  const [refusal] = head.flatMap(({ unread = [], error }) => error ?? unread);
  if (refusal) throw new Failure("bad-input", refusal);

  const treeAt = (path: string, shownFrom: string): Promise<FileTree> => gitTree(path, given, shownFrom);
  let base: Harvest[] | undefined;
  if (kind === "files")
    base = claimsOnly(await harvest({ ...asked, source: undefined, paths: [given] }, config, options));
  if (kind === "git") base = claimsOnly(await harvest(request, config, { ...options, treeAt }));
  const failed = base?.find(({ error }) => error);
  if (failed || (kind === "files" && !base?.some(isRead)))
    throw new Failure("bad-input", `The base "${given}" cannot be read. ${failed?.error ?? causeIn(base ?? [])}`);

  // A change may remove the last file, which only a git base can show.
  const hasFailed = head.some(({ reports }) => reports.some(({ mode }) => mode === "failed"));
  const removesAll = !hasFailed && kind === "git" && base?.some(isRead);
  if (!head.some(isRead) && !removesAll)
    throw new Failure("bad-input", `Nothing could be read to check. ${causeIn(head)}`);
  return { head, base, dialectGiven: asked.dialect !== undefined };
}

/** The store that is the base; else the project's, or an empty one where there is none. */
async function stationFor(base: string, kind: BaseKind, { config, db, folder, clock }: Where): Promise<Station> {
  if (kind === "store")
    return openStation(config, { db: base.includes("://") ? base : resolve(folder, base), create: false, clock });
  return openStation(config, { db, create: false, clock }).catch((error: unknown) => {
    if (!(error instanceof Failure && error.code === "not-found")) throw error;
    return openStation(config, { db: ":memory:", create: true, clock });
  });
}

/** Reads both sides here, and compares them over the team's graph where there is one. No store is made or changed. */
export async function runCheck(asked: CheckInput, where: Where): Promise<CheckResult> {
  const kind = await kindOfBase(asked.base, where.folder);
  const sides = await readSides(asked, kind, where);
  const server = kind === "server" ? asked.base : kind === "store" ? undefined : where.server;
  if (server) return checkShape.parse(await callServer(server, where, checkReports, sides));
  const station = await stationFor(asked.base, kind, where);
  try {
    return await judge({ ...station, caller: where.caller }, sides);
  } finally {
    await station.ledger.close();
  }
}
