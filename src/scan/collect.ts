import type { EventSource } from "../intake/events/translate/origin.ts";
import type { ScanCoverage } from "../intake/filing.ts";
import { threadCount } from "../intake/logic/pool.ts";
import { Failure, messageOf } from "../model/failure.ts";
import { type Gap, gap } from "../model/gaps.ts";
import type { RawEvent, Report } from "../model/reports.ts";
import { redactSecretsInCode } from "../model/secrets.ts";
import { formatDuration } from "../model/time.ts";
import { rootOf } from "../source-kit/files/remote.ts";
import { remoteTree } from "../source-kit/files/remote-tree.ts";
import { placeOf } from "../source-kit/files/tree.ts";
import { scopesApart } from "../source-kit/scopes.ts";
import { type Finding, type ScanContext, settingsOf } from "../source-kit/source.ts";
import { type FileTree, folderTree, scanFiles } from "../sources/index.ts";
import type { Connection, Source } from "./configured.ts";
import { homeOf, locateByName, locateFiles } from "./locate.ts";
import type { Planned } from "./plan.ts";
import type { Stamps } from "./state.ts";

/** All that one source handed over in one scan. It is plain data, so that it can be sent to a server. */
export interface ScanResult {
  readonly source: string;
  readonly time: number;
  readonly reports: readonly Report[];
  readonly events: readonly RawEvent[];
  readonly origin: EventSource;
  readonly coverage: readonly ScanCoverage[];
  readonly notes: readonly string[];
  /** The source's mark: up to when its history has been read. */
  readonly completeUpTo?: number;
  /** For the next scan of a large folder. They are not sent to a server. */
  readonly stamps?: Stamps;
  /** Why other paths of the same scan could not be opened. They are told, and not stored. */
  readonly unread?: readonly string[];
  /** Why the source as a whole could not be read to its end. */
  readonly error?: string;
}

export interface CollectOptions {
  /** The scan's start. */
  readonly time: number;
  /** The folder of `headwater.yaml`. */
  readonly directory: string;
  /** The folder that other paths are shown from. */
  readonly folder: string;
  /** The folder of the store, where that is a file on this machine. */
  readonly storeFolder?: string;
  /** The files are read to be compared, and nothing of them is stored. */
  readonly unstored?: boolean;
  /** The files are a change that is being checked. */
  readonly proposed?: boolean;
  /** Where files come from, if not the disk. */
  treeAt?(path: string, shownFrom: string): Promise<FileTree>;
  /** Where each source's history was last read up to. Without it, all is read. */
  marks?(): Promise<Readonly<Record<string, number>>>;
  /** What the last scan of a source saw of its files. Without it, all are read and none is stamped. */
  stamps?(source: string): Promise<Stamps | undefined>;
  onProgress?(source: string, done: number, total: number): void;
}

/** Gives up on a source that hangs, even one that does not heed the signal. */
export async function* untilAborted<T>(findings: AsyncIterable<T>, signal: AbortSignal): AsyncIterable<T> {
  const iterator = findings[Symbol.asyncIterator]();
  let giveUp: ((reason: unknown) => void) | undefined;
  const abort = (): void => giveUp?.(signal.reason);
  signal.addEventListener("abort", abort);
  try {
    for (;;) {
      signal.throwIfAborted();
      const next = await new Promise<IteratorResult<T>>((done, fail) => {
        giveUp = fail;
        iterator.next().then(done, fail);
      });
      if (next.done) return;
      yield next.value;
    }
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

async function* readServer(
  { reader, options }: Connection & { kind: "server" },
  context: ScanContext,
): AsyncIterable<Finding> {
  const [apart, misfits] = [scopesApart(), new Map<string, Gap>()];
  for await (const finding of reader.scan(options, { ...context, misfits }))
    yield finding.kind === "account"
      ? { ...finding, scope: apart(finding.scope, finding.time ?? context.time) }
      : finding;
  if (misfits.size > 0)
    yield { kind: "account", scope: `encoding:${context.root}`, place: context.root, gaps: [...misfits.values()] };
}

/** The folder that a source's shown paths start from. */
export function shownFromOf({ configured }: Source, { directory, folder }: CollectOptions): string {
  return configured ? directory : folder;
}

async function* findingsOf(
  connection: Connection,
  { source, within }: Planned,
  context: ScanContext,
  options: CollectOptions,
): AsyncIterable<Finding> {
  if (connection.kind === "server") return yield* readServer(connection, context);
  const shownFrom = shownFromOf(source, options);
  const tree = await (connection.kind === "remote"
    ? remoteTree(connection.remote, context)
    : (options.treeAt ?? folderTree)(within ?? connection.path, shownFrom));
  const onProgress = (done: number, total: number): void => options.onProgress?.(source.name, done, total);
  try {
    yield* scanFiles(tree, { ...context, root: tree.root }, { ...connection, onProgress });
  } finally {
    await tree.close?.();
  }
}

/** What a source is read in. Its signal is aborted at the source's timeout, or by `end`. */
export function startContext(
  source: Source,
  where: Pick<ScanContext, "root" | "time" | "directory" | "since" | "proposed">,
): { context: ScanContext; end(): void } {
  const { timeout } = source;
  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new Error(`no answer within ${formatDuration(timeout)}`)),
    Math.min(timeout, 2 ** 31 - 1),
  );
  return {
    context: { ...where, ...settingsOf(source), signal: deadline.signal, threads: threadCount() },
    end() {
      clearTimeout(timer);
      deadline.abort();
    },
  };
}

/** Reads one source. Whatever goes wrong with it becomes a gap, and what it had handed over is kept. */
export async function collect(planned: Planned, options: CollectOptions): Promise<ScanResult> {
  const { name, environment, dormantAfter, configured } = planned.source;
  const { time, directory, proposed } = options;
  const connection = planned.source.connection();
  const real =
    connection.kind === "files"
      ? await placeOf(connection.path)
      : connection.kind === "remote"
        ? rootOf(connection.remote)
        : homeOf(planned.source);
  const within = planned.within ?? real;
  const incremental = connection.kind === "server" && connection.reader.incremental;
  const since = incremental ? (await options.marks?.())?.[name] : undefined;

  const { context, end } = startContext(planned.source, { root: real, time, directory, since, proposed });
  const stamp = { source: name, environment, time, dormantAfter };
  const [reports, events, notes]: [Report[], RawEvent[], string[]] = [[], [], []];
  let error: string | undefined;
  let completeUpTo: number | undefined;
  try {
    for await (const finding of untilAborted(findingsOf(connection, planned, context, options), context.signal)) {
      if (finding.kind === "note") notes.push(finding.message);
      else if (finding.kind === "mark") completeUpTo = finding.completeUpTo;
      else if (finding.kind === "event") events.push({ body: finding.body, file: finding.file, line: finding.line });
      else {
        const { kind: _kind, ...account } = finding;
        reports.push({ ...stamp, ...account });
      }
    }
  } catch (cause) {
    error = redactSecretsInCode(messageOf(cause));
    // A mistyped path is bad usage, and must not leave a gap in the store for ever.
    if (!configured && reports.length + events.length === 0) throw new Failure("bad-input", error);
    const gaps = [gap("source-failed", { source: name, cause: error })];
    reports.push({ ...stamp, scope: `failed:${within}`, place: within, mode: "failed", gaps });
  } finally {
    end();
  }
  const reading = { source: planned.source, real, within, time };
  const { root, ...located } =
    connection.kind === "files"
      ? await locateFiles(reports, reading, {
          storeFolder: options.storeFolder && (await placeOf(options.storeFolder)),
          shownFrom: await placeOf(shownFromOf(planned.source, options)),
          withCommits: !options.unstored,
        })
      : locateByName(reports, reading);
  return {
    source: name,
    time,
    ...located,
    events,
    origin: { source: name, environment, place: root, dormantAfter },
    notes,
    completeUpTo,
    error,
  };
}
