import { posix } from "node:path";
import type { ScanCoverage } from "../intake/filing.ts";
import { isUnder, type Report } from "../model/reports.ts";
import { workTreeOf } from "../source-kit/files/repository.ts";
import { FILES, type Source } from "./configured.ts";
import { Places } from "./places.ts";

/** The reports of one source as the ledger files them, and what the scan has thereby looked at. */
export interface Located {
  readonly root: string;
  readonly reports: Report[];
  readonly coverage: ScanCoverage[];
}

export interface Reading {
  readonly source: Source;
  /** The source's own root, and the part of it that was read, as the reports give them. */
  readonly real: string;
  readonly within: string;
  readonly time: number;
}

/** The place of a source that is known by its name. */
export function homeOf({ name }: Source): string {
  return `source:${encodeURIComponent(name)}`;
}

/** A server, or files that were fetched from elsewhere. */
export function locateByName(reports: readonly Report[], { source, real, time }: Reading): Located {
  const root = homeOf(source);
  const moved = (text: string): string => text.replace(real, () => root);
  return {
    root,
    reports: reports.map((report) => ({ ...report, scope: moved(report.scope), place: moved(report.place) })),
    coverage: [{ environment: source.environment, root, time, source: source.name }],
  };
}

type Covered = Omit<ScanCoverage, "environment" | "time">;

/** What a scan has looked at, under each name that the ledger may have for it. The first is the scan's root. */
function coveredBy(places: Places, plain: Places, { source, real, within }: Reading): Covered[] {
  const roots = [
    within,
    ...places.anchors.flatMap((one) => (one.real !== within && isUnder(one.real, within) ? one.real : [])),
  ];
  const own = roots.flatMap((place): Covered[] => {
    const root = places.named(place);
    const earlier = source.configured ? [homeOf(source) + place.slice(real.length)] : places.earlierNames(place);
    const others = (places.anchorOf(place)?.others ?? []).map(
      (other) => other + place.slice(places.anchorOf(place)?.real.length),
    );
    const names = [...new Set([root, ...earlier, ...others])];
    return names.map((name) => ({ root: name, source: source.name, nowCalled: root }));
  });
  if (!source.configured) return own;
  const repository = places.anchorOf(real);
  // Its `path` may have been another. And what was scanned by its path before it was configured is its own now.
  const moved = within === real && repository?.isRepository ? [{ root: repository.name, source: source.name }] : [];
  const byPath = [plain.named(within), ...plain.earlierNames(within)];
  return [...own, ...moved, ...byPath.map((root) => ({ root, source: FILES, nowCalled: places.named(within) }))];
}

/** The real path of the file that holds a report's code, where that is not its place: a dbt node lies under its project. */
export function ownFileOf({ claims = [] }: Report, shownFrom: string): string | undefined {
  const [file] = claims.flatMap((claim) => (claim.kind === "asset" && claim.projectId && claim.properties?.file) || []);
  return file && posix.resolve(shownFrom, file);
}

export interface LocateOptions {
  /** The real folder that shown paths start from. */
  readonly shownFrom: string;
  readonly storeFolder?: string;
  /** Ask git for each file's commit, and for the folders that are gone. */
  readonly withCommits: boolean;
}

/** Files on this machine. */
export async function locateFiles(
  found: readonly Report[],
  reading: Reading,
  options: LocateOptions,
): Promise<Located> {
  const { source, real, within, time } = reading;
  const plain = new Places(options.storeFolder);
  for (const place of new Set([within, ...found.map((report) => report.place)])) await plain.find(place);
  const places = new Places(source.configured ? undefined : options.storeFolder);
  for (const anchor of plain.anchors) if (anchor.isRepository) places.add(anchor);
  if (source.configured) places.add({ real, name: homeOf(source), others: [] });

  const repositories = places.anchors.filter(({ isRepository }) => isRepository && options.withCommits);
  const trees = new Map(await Promise.all(repositories.map(async (one) => [one, await workTreeOf(one.real)] as const)));
  const reports = found.map((report): Report => {
    const anchor = places.anchorOf(report.place);
    const scope = places.named(report.scope, report.place);
    // Two sources may read one file, each with settings of its own.
    const isOwn = source.configured && anchor?.isRepository && scope !== report.scope;
    const file = trees.size > 0 ? (ownFileOf(report, options.shownFrom) ?? report.place) : report.place;
    const holder = places.anchorOf(file);
    const commit = holder && trees.get(holder)?.commitOf(file.slice(holder.real.length + 1));
    return {
      ...report,
      scope: isOwn ? `${homeOf(source)} ${scope}` : scope,
      place: places.named(report.place),
      commit,
    };
  });
  const removed = [...trees].flatMap(([{ name }, tree]) =>
    tree.removed.map((folder) => ({ root: `${name}/${folder}` })),
  );
  const covered: Covered[] = [...coveredBy(places, plain, reading), ...removed];
  const coverage = covered.map((one) => ({ ...one, environment: source.environment, time }));
  return { root: places.named(within), reports, coverage };
}
