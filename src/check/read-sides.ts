import { existsSync, statSync } from "node:fs";
import { open, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { z } from "zod";
import type { Context } from "../access/context.ts";
import type { Config } from "../config/config.ts";
import { folderOfStore, storeOf } from "../config/config.ts";
import { Failure, messageOf } from "../model/failure.ts";
import { describeGap } from "../model/gaps.ts";
import { isUnder } from "../model/reports.ts";
import type { ScanResult } from "../scan/collect.ts";
import { configuredSources } from "../scan/configured.ts";
import { readSources } from "../scan/read.ts";
import { folderTree } from "../source-kit/files/folder.ts";
import { addBlobs } from "../source-kit/files/git.ts";
import { namesNonProduction } from "../source-kit/files/not-production.ts";
import { emptyTree, patchedTree, shownAsCopyOf } from "../source-kit/files/patched.ts";
import type { Readings } from "../source-kit/files/readings.ts";
import { isRemote } from "../source-kit/files/remote.ts";
import { repositoryFinder } from "../source-kit/files/repository.ts";
import { contentCache, placeOf } from "../source-kit/files/tree.ts";
import type { Version } from "../sources/index.ts";
import { type FileTree, gitTree } from "../sources/index.ts";
import type { checkInput } from "./request.ts";

export interface Read {
  readonly head: readonly ScanResult[];
  readonly base?: readonly ScanResult[];
  readonly dialectGiven: boolean;
}

export type BaseKind = "server" | "store" | "files" | "git";
export type CheckInput = z.output<typeof checkInput>;
type TreeAt = (path: string, shownFrom: string) => Promise<FileTree>;
type ScanInput = Omit<CheckInput, "base">;

export async function kindOfBase(base: string, folder: string): Promise<BaseKind> {
  if (/^https?:\/\//i.test(base)) return "server";
  if (/^postgres(ql)?:\/\//i.test(base)) return "store";
  const found = await stat(resolve(folder, base)).catch(() => undefined);
  if (!found?.isFile()) return found ? "files" : "git";
  const file = await open(resolve(folder, base));
  const { buffer } = await file.read({ length: 16 }).finally(() => file.close());
  return buffer.toString("latin1", 0, 15) === "SQLite format 3" ? "store" : "files";
}

function isRead({ reports }: ScanResult): boolean {
  return reports.some(({ claims, logic }) => claims?.length || logic?.length);
}

function causeIn(results: readonly ScanResult[]): string {
  const [gap] = results.flatMap(({ reports }) => reports.flatMap(({ gaps = [] }) => gaps));
  return gap ? describeGap(gap) : "There is no file there of a kind that Headwater reads.";
}

export type Where = Pick<Context, "config" | "caller"> & {
  readonly db?: string;
  readonly server?: string;
  readonly key?: string;
  readonly folder: string;
  readonly clock: () => number;
};

/** A check compares claims, so events and readings need not be sent or kept. */
function claimsOnly(results: readonly ScanResult[]): ScanResult[] {
  return results.map((one) => ({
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

/**
 * A change to some files breaks readers in others, so against a git ref the rest of the repository is read too, as it is
 * now, on both sides. Undefined where the paths are to be read alone: a manifest holds its whole project.
 */
async function surroundingsOf(
  paths: readonly string[],
  ref: string,
  folder: string,
): Promise<{ paths: string[]; places: string[] } | undefined> {
  const places = await Promise.all(paths.map((path) => placeOf(resolve(folder, path))));
  const [top, ...others] = new Set(places.map(repositoryFinder()));
  if (
    !top ||
    others.length > 0 ||
    places.includes(top) ||
    paths.some((path) => isRemote(path) || /manifest.*\.json$/.test(path))
  )
    return undefined;
  const patches = await Promise.all(places.map((place) => gitTree(place, ref, folder))).catch((error: unknown) => {
    throw new Failure("bad-input", messageOf(error));
  });
  for (const [position, patch] of patches.entries())
    if (!existsSync(patch.root) && (await patch.list()).files.length === 0)
      throw new Failure("bad-input", `Cannot read ${paths[position]}: no such file or folder, here or at "${ref}".`);
  const named = places.filter((place) => namesNonProduction(place.slice(top.length)) && existsSync(place));
  return { paths: [top, ...named], places };
}

export async function readSides(
  { base: given, ...asked }: CheckInput,
  kind: BaseKind,
  { config, folder, clock, db, server }: Where,
): Promise<Read> {
  const around = kind === "git" ? await surroundingsOf(asked.paths ?? [], given, folder) : undefined;
  const request = requestOf({ ...asked, paths: around?.paths ?? asked.paths }, config);
  const store = kind === "store" ? (given.includes("://") ? given : resolve(folder, given)) : (db ?? storeOf(config));
  const storeFolder = server || kind === "server" ? undefined : folderOfStore(store);
  const options = { time: clock(), folder, storeFolder, unstored: true };
  const basePlace = kind === "files" ? await placeOf(resolve(folder, given)) : undefined;
  const readings = new Map<string, Readings>();
  const asVersion =
    (treeAt: TreeAt): TreeAt =>
    async (path, shownFrom): Promise<Version> => {
      const own = readings.get(path) ?? new Map();
      readings.set(path, own);
      return { ...(await treeAt(path, shownFrom)), readings: kind === "git" ? own : undefined };
    };
  // Most files are the same on both sides, and are then read once.
  const [onDisk, blobs] = [contentCache(), contentCache()];
  const openBase: TreeAt = async (path, shownFrom) => {
    if (!around) return gitTree(path, given, shownFrom, blobs);
    const patches = await Promise.all(around.places.map((place) => gitTree(place, given, shownFrom, blobs)));
    return patchedTree(await folderTree(path, shownFrom, onDisk), patches);
  };
  const bases = new Map<string, Promise<FileTree>>();
  const treeAt: TreeAt = (path, shownFrom) => bases.get(`${shownFrom}\0${path}`) ?? openBase(path, shownFrom);
  const roots: string[] = [];
  const headAt = async (path: string, shownFrom: string): Promise<FileTree> => {
    if (kind === "git") {
      // git lists the base while the head is read. A failure shows when the base is.
      const opening = openBase(path, shownFrom);
      opening.catch(() => {});
      bases.set(`${shownFrom}\0${path}`, opening);
    }
    const tree = await folderTree(path, shownFrom, kind === "git" ? onDisk : undefined);
    roots.push(tree.root);
    // The base's files may lie inside the folder that is checked.
    return basePlace && !isUnder(tree.root, basePlace) ? patchedTree(tree, [emptyTree(basePlace)]) : tree;
  };
  const head = claimsOnly(
    await readSources(request, config, { ...options, treeAt: asVersion(headAt), proposed: true }),
  );
  const [refusal] = head.flatMap(({ unread = [], error }) => error ?? unread);
  if (refusal) throw new Failure("bad-input", refusal);

  const copyAt: TreeAt = async (path, shownFrom) => {
    const [tree, [root, other]] = [await folderTree(path, shownFrom), roots];
    const isCopy = root && !other && [root, tree.root].every((place) => statSync(place).isDirectory());
    return isCopy ? shownAsCopyOf(root, tree, await placeOf(shownFrom)) : tree;
  };
  let base: ScanResult[] | undefined;
  if (kind === "files")
    base = claimsOnly(
      await readSources({ ...asked, source: undefined, paths: [given] }, config, { ...options, treeAt: copyAt }),
    );
  if (kind === "git") {
    addBlobs(blobs, onDisk.values());
    base = claimsOnly(await readSources(request, config, { ...options, treeAt: asVersion(treeAt) }));
  }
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
