import { open, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { z } from "zod";
import { Failure } from "../../model/failure.ts";
import { describeGap } from "../../model/gaps.ts";
import { isUnder } from "../../model/reports.ts";
import { placeOf } from "../../source-kit/files/tree.ts";
import { type FileTree, gitTree } from "../../sources/index.ts";
import { storeOf } from "../config/config.ts";
import type { Context } from "../context.ts";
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
import { withStaleModels } from "./stale-manifest.ts";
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

async function kindOfBase(base: string, folder: string): Promise<"server" | "store" | "files" | "git"> {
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

async function read(asked: z.output<typeof checkInput>, kind: string, { config, folder, clock }: Where): Promise<Read> {
  const { base: given, ...rest } = asked;
  const onDisk = configuredSources(config).flatMap(({ path, name }) => (path ? name : []));
  const isOpen = !rest.paths?.length && !rest.source?.length;
  const request = { ...rest, ...(isOpen && (onDisk.length > 0 ? { source: onDisk } : { paths: ["."] })) };
  const options = { time: clock(), folder };
  const lean = (harvests: readonly Harvest[]): Harvest[] =>
    harvests.map((one) => ({
      ...one,
      events: [],
      reports: one.reports.map((report) => ({ ...report, readings: [] })),
    }));
  const place = kind === "files" ? await placeOf(resolve(folder, given)) : undefined;
  // The base's files may lie inside the folder that is checked.
  const head = lean(await harvest(request, config, options)).map((one) =>
    place && !isUnder(one.origin.place, place)
      ? { ...one, reports: one.reports.filter((report) => !isUnder(report.place, place)) }
      : one,
  );
  const [refusal] = head.flatMap(({ unread = [], error }) => error ?? unread);
  if (refusal) throw new Failure("bad-input", refusal);
  const dialectGiven = asked.dialect !== undefined;
  const trees: FileTree[] = [];
  const treeAt = async (path: string, shownFrom: string): Promise<FileTree> => {
    const tree = await gitTree(path, given, shownFrom);
    trees.push(tree);
    return tree;
  };
  const base =
    kind === "files"
      ? lean(await harvest({ ...rest, source: undefined, paths: [given] }, config, options))
      : kind === "git"
        ? lean(await harvest(request, config, { ...options, treeAt }))
        : undefined;
  const failed = base?.find(({ error }) => error);
  if (failed || (kind === "files" && !base?.some(isRead)))
    throw new Failure("bad-input", `The base "${given}" cannot be read. ${failed?.error ?? causeIn(base ?? [])}`);
  const hasGaps = head.some(({ reports }) => reports.some(({ mode }) => mode === "failed"));
  if (!head.some(isRead) && (hasGaps || kind !== "git" || !base?.some(isRead)))
    throw new Failure("bad-input", `Nothing could be read to check. ${causeIn(head)}`);
  return { head: await withStaleModels(head, base ?? [], trees), base, dialectGiven };
}

/** Reads both sides here, and compares them over the team's graph where there is one. No store is made or changed. */
export async function runCheck(asked: z.output<typeof checkInput>, where: Where): Promise<CheckResult> {
  const { config, caller, folder, clock } = where;
  const kind = await kindOfBase(asked.base, folder);
  const sides = await read(asked, kind, where);
  const server = kind === "server" ? asked.base : kind === "store" ? undefined : where.server;
  if (server) return checkShape.parse(await callServer(server, where, checkReports, sides));
  const named =
    kind !== "store"
      ? (where.db ?? storeOf(config))
      : asked.base.includes("://")
        ? asked.base
        : resolve(folder, asked.base);
  const station = await openStation(config, { db: named, create: false, clock }).catch((error: unknown) => {
    if (kind === "store" || !(error instanceof Failure && error.code === "not-found")) throw error;
    return openStation(config, { db: ":memory:", create: true, clock });
  });
  try {
    return await judge({ ...station, caller }, sides);
  } finally {
    await station.ledger.close();
  }
}
