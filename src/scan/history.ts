import { hashOf } from "../ledger/hash.ts";
import { count } from "../model/count.ts";
import type { Report } from "../model/reports.ts";
import { formatTime } from "../model/time.ts";
import { gitTree } from "../source-kit/files/git.ts";
import { namesNonProduction } from "../source-kit/files/not-production.ts";
import { type LoggedCommit, logOf, repositoryFinder } from "../source-kit/files/repository.ts";
import { contentCache, placeOf } from "../source-kit/files/tree.ts";
import { type CollectOptions, collect, type ScanResult, shownFromOf } from "./collect.ts";
import { ownFileOf } from "./locate.ts";
import { Places } from "./places.ts";
import type { Planned } from "./plan.ts";

/** No reader takes these, so a commit that changes nothing else changes no lineage. */
const INERT = /\.(?:md|mdx|rst|txt|png|jpe?g|gif|svg|ico|pdf|lock|s?css|html)$/i;

/** The commits of the main line since a time, oldest first, after the one that they start from. */
async function commitsSince(top: string, folder: string, since: number): Promise<LoggedCommit[]> {
  const recent = await logOf(top, "--first-parent", `--since=${formatTime(since)}`);
  const log = await logOf(top, "--first-parent", `--max-count=${recent.length + 1}`);
  const matters = (path: string): boolean =>
    `${top}/${path}/`.startsWith(`${folder}/`) &&
    !INERT.test(path) &&
    !namesNonProduction(`${top}/${path}`.slice(folder.length));
  let last = 0;
  return log.toReversed().flatMap((commit, position) => {
    // A rebase can leave a commit dated before its parent.
    last = Math.max(last + 1, commit.time);
    if (position === 0)
      return { ...commit, author: log.length > recent.length ? undefined : commit.author, changed: [] };
    const changed = commit.changed.filter(matters);
    return changed.length > 0 ? { ...commit, time: last, changed } : [];
  });
}

/**
 * A file's meaning may depend on others, so each reading is of a whole tree. To need few, commits are taken together
 * until one changes a file for the second time: every version of every file is then still read.
 */
function stretchesOf([first, ...rest]: readonly LoggedCommit[]): LoggedCommit[][] {
  const stretches: LoggedCommit[][] = first ? [[first]] : [];
  let changed: Set<string> | undefined;
  for (const commit of rest) {
    if (!changed || commit.changed.some((path) => changed?.has(path))) {
      changed = new Set();
      stretches.push([]);
    }
    for (const path of commit.changed) changed.add(path);
    stretches.at(-1)?.push(commit);
  }
  return stretches;
}

interface Said {
  readonly hash: string;
  /** The place of the file that says it. */
  readonly file: string;
  readonly hasLogic: boolean;
  /** The same scope, saying nothing. */
  readonly silence: Report;
}

function saidIn(
  { reports, time }: ScanResult,
  fileOf: (report: Report) => string,
): Map<string, Said & { readonly report: Report }> {
  const own = reports.filter((report) => report.time === time && !report.lasting);
  return new Map(
    own.map(({ readings: _readings, ...report }) => {
      const { scope, place, source, environment, mode, claims, logic, gaps } = report;
      const silence = { scope, place, source, environment, time };
      return [
        scope,
        {
          report,
          silence,
          file: fileOf(report),
          hasLogic: Boolean(logic?.length),
          hash: hashOf(JSON.stringify([mode, claims, logic, gaps])),
        },
      ];
    }),
  );
}

/** The commit of a stretch that changed a report's file; else the last that changed a file which may have borne on it. */
function causeOf(
  place: string,
  stretch: readonly LoggedCommit[],
  root: string,
  owned: ReadonlySet<string>,
): LoggedCommit | undefined {
  const isOwn = (path: string): boolean => `${place}/`.startsWith(`${root}/${path}/`);
  const shared = (path: string): number => {
    if (owned.has(`${root}/${path}`)) return 0;
    const [a, b] = [place.split("/"), `${root}/${path}`.split("/")];
    return (
      1 +
      Math.max(
        0,
        a.findIndex((part, at) => part !== b[at]),
      )
    );
  };
  const nearness = ({ changed }: LoggedCommit): number =>
    changed.reduce((best, path) => Math.max(best, shared(path)), 0);
  return (
    stretch.find(({ changed }) => changed.some(isOwn)) ?? stretch.toSorted((a, b) => nearness(a) - nearness(b)).at(-1)
  );
}

/** A source's files as they are now, and before that what each commit since `since` changed, dated by the commit. */
export async function collectWithHistory(
  planned: Planned,
  options: CollectOptions,
  since: number,
): Promise<ScanResult> {
  const now = await collect(planned, options);
  const { path, name } = planned.source;
  const folder = planned.within ?? (path && (await placeOf(path)));
  const top = folder && repositoryFinder()(folder);
  const commits = top ? (await commitsSince(top, folder, since)).filter(({ time }) => time < options.time) : [];
  const [oldest] = commits;
  if (!top || !oldest) {
    const note = `"${path ?? name}" has no commits to read: --history reads files in a git repository on this machine.`;
    return planned.source.connection().kind === "server" ? now : { ...now, notes: [...now.notes, note] };
  }
  const places = new Places(undefined);
  await places.find(top);
  const [root, cache, stretches] = [places.named(top), contentCache(), stretchesOf(commits)];
  const shownFrom = await placeOf(shownFromOf(planned.source, options));
  const fileOf = (report: Report): string => {
    const file = ownFileOf(report, shownFrom);
    return file ? places.named(file) : report.place;
  };
  const reports: Report[] = [];
  const notes = [...now.notes];
  let before = new Map<string, Said>();
  for (const [position, stretch] of stretches.entries()) {
    options.onProgress?.(`${name}, earlier versions`, position, stretches.length);
    const { id } = stretch.at(-1) ?? oldest;
    const treeAt: CollectOptions["treeAt"] = (at, shownFrom) => gitTree(at, id, shownFrom, cache);
    const then = await collect(planned, { ...options, treeAt, unstored: true, onProgress: undefined });
    if (then.error) {
      notes.push(`Commit ${id} could not be read, so its changes are dated by a later one: ${then.error}`);
      continue;
    }
    const said = saidIn(then, fileOf);
    const owned = new Set(
      [...before.values(), ...said.values()].flatMap(({ hasLogic, file }) => (hasLogic ? file : [])),
    );
    const changed = [
      ...[...said].flatMap(([scope, { hash, report, file }]) =>
        before.get(scope)?.hash === hash ? [] : { report, file },
      ),
      ...[...before].flatMap(([scope, { silence, file }]) => (said.has(scope) ? [] : { report: silence, file })),
    ];
    for (const { report, file } of changed) {
      const { time, id: commit, author } = causeOf(file, stretch, root, owned) ?? oldest;
      reports.push({ ...report, time, commit: { id: commit, author } });
    }
    before = new Map([...said].map(([scope, { report: _report, ...rest }]) => [scope, rest]));
  }
  const present = saidIn(now, fileOf);
  const ended = [...before].flatMap(([scope, { silence }]) => (present.has(scope) ? [] : silence));
  notes.push(
    `Read the past from ${formatTime(oldest.time).slice(0, 10)} on: ${count(commits.length - 1, "commit")} with changes to code.`,
  );
  return { ...now, reports: [...reports, ...ended, ...now.reports], notes };
}
