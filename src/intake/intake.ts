import type { Graph } from "../graph/graph.ts";
import type { Scope } from "../ledger/entries.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { readNews } from "../ledger/queries/claims.ts";
import { commit, type Writes } from "../ledger/queries/commit.ts";
import { readCounters } from "../ledger/queries/counters.ts";
import { deleteEvents, type LoggedEvent, saveEvents } from "../ledger/queries/event-log.ts";
import { runId, type StoredReading, type StoredRun, saveReadings, saveRuns } from "../ledger/queries/runs.ts";
import type { Session, WriteSession } from "../ledger/queries/session.ts";
import type { Report } from "../model/reports.ts";
import { redactReport } from "../secrets/report.ts";
import { fileEvents } from "./events/fold/runs.ts";
import type { ReadEvent } from "./events/translate/read.ts";
import {
  changesOf,
  type FiledReport,
  fileReport,
  fileRetired,
  fileVanished,
  type ReportHead,
  type ScanCoverage,
  type SightingChanges,
  stageReports,
} from "./filing.ts";
import { Memory } from "./memory.ts";
import { mended } from "./replay/overtaken.ts";
import { type Settled, writesOf } from "./replay/writes.ts";
import { Written } from "./written.ts";

/** What is recorded together, or not at all. */
export interface Batch {
  readonly reports?: readonly Report[];
  readonly events?: readonly ReadEvent[];
  readonly coverage?: readonly ScanCoverage[];
  /** Scopes that end now, as their source is gone for good. */
  readonly retired?: readonly Scope[];
}

/** A batch whose reports have lost their secrets, and become sightings and contents. */
export interface Filed extends Omit<Batch, "reports"> {
  readonly reports: readonly ReportHead[];
  readonly stated: SightingChanges;
  /** The store's epoch when the first of it was stored ahead. */
  readonly stagedIn?: number;
}

interface Worked extends Settled {
  readonly folded: readonly StoredRun[];
  readonly logged: readonly LoggedEvent[];
}

/** A batch, and what it comes to while the store stands at this revision. */
export interface Prepared {
  readonly batch: Filed;
  readonly revision: number;
  readonly epoch: number;
  readonly worked: Worked;
}

/** From this many reports on, a batch is stored ahead as it is worked out. */
const LARGE = 2000;

function readingsOf({ reports, events = [] }: Filed): { runs: StoredRun[]; readings: StoredReading[] } {
  const runs: StoredRun[] = [];
  const readings: StoredReading[] = events.flatMap((event) => event.readings);
  for (const { environment, time, readings: own = [] } of reports) {
    for (const reading of own) {
      if (reading.kind !== "run") readings.push({ ...reading, environment });
      else {
        const run = { ...reading, environment, time: Math.round(reading.end ?? reading.start ?? time) };
        runs.push({ id: runId(environment, reading.job, reading.id), run, fold: "" });
      }
    }
  }
  return { runs, readings };
}

/** Events have lost their secrets when they were read. */
function filed(batch: Batch, file: (report: Report) => FiledReport = fileReport): Filed {
  const all = batch.reports?.map((report) => file(report)) ?? [];
  return { ...batch, reports: all.map(({ report }) => report), stated: changesOf(all) };
}

/** The batch with nothing stored ahead. */
function unstaged(batch: Filed): Filed {
  const { added, withdrawn, stage } = batch.stated;
  return stage ? { ...batch, stated: { added, withdrawn, contents: stage.texts() } } : batch;
}

/** The one way into the ledger for reports and events. */
export class Intake {
  readonly #ledger: Ledger;
  /** The two sides of a check have most of their reports in common. */
  readonly #previewed = new WeakMap<Report, FiledReport>();
  #memory = new Memory();
  #epoch = 0;
  #written: Written | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** Records the batch in one transaction. It is durable when this resolves. */
  record(batch: Batch): Promise<Writes> {
    const recorded = this.#last.then(() => this.#recordAlone(batch));
    this.#last = recorded.catch(() => {});
    return recorded;
  }

  /** The first step of a long write. The result holds no text of a large batch's reports. */
  async file(batch: Batch): Promise<Filed> {
    const { reports = [], events, coverage, retired } = batch;
    if (reports.length < LARGE || this.#ledger.store.address === ":memory:") return filed(batch);
    const { epoch } = await this.#ledger.peek(readCounters);
    const heads = reports.map(({ environment, scope, place, time, mode, readings }) =>
      redactReport({ environment, scope, place, time, mode, readings }),
    );
    return {
      events,
      coverage,
      retired,
      reports: heads,
      stated: await stageReports(this.#ledger, reports),
      stagedIn: epoch,
    };
  }

  /** Works a batch out without the write lock, and again if history was pruned meanwhile. `recordIn` then publishes it. */
  async prepare(batch: Filed): Promise<Prepared> {
    const prepared = await this.#prepareOnce(batch);
    const [{ epoch }, { stage }] = [await this.#ledger.peek(readCounters), batch.stated];
    if (epoch === prepared.epoch) return prepared;
    return this.#prepareOnce({ ...batch, stated: { ...batch.stated, stage: stage?.anew() }, stagedIn: epoch });
  }

  #prepareOnce(batch: Filed): Promise<Prepared> {
    return this.#ledger.read(async (session) => {
      const { revision, epoch } = await readCounters(session);
      this.#enter(epoch);
      return {
        batch,
        revision,
        epoch: batch.stagedIn ?? epoch,
        worked: await this.#work(session, batch, new Written()),
      };
    });
  }

  /** What was prepared is worked out again as far as another writer has since changed what it rests on. */
  async recordIn(session: WriteSession, given: Batch | Prepared): Promise<Writes> {
    if (!("worked" in given)) return (await this.#write(session, filed(given), new Written())).writes;
    const [{ batch, worked }, news] = [given, await readNews(session, given.revision)];
    const mayStand = news.epoch === given.epoch && (news.scopes.length === 0 || !batch.events?.length);
    const left = mayStand ? await mended(session, worked, news) : undefined;
    if (!left) return (await this.#write(session, unstaged(batch), new Written())).writes;
    await this.#write(session, batch, new Written(), { ...worked, writes: left.writes });
    if (left.replays.size === 0) return left.writes;
    const stated = { added: [], withdrawn: [], contents: new Map(), replays: left.replays };
    const { writes } = await this.#write(session, { reports: [], stated }, new Written());
    return { ...left.writes, entries: new Map([...left.writes.entries, ...writes.entries]) };
  }

  #enter(epoch: number): void {
    if (epoch !== this.#epoch) [this.#memory, this.#epoch] = [new Memory(), epoch];
  }

  async #recordAlone(batch: Batch): Promise<Writes> {
    const before = this.#written;
    // A commit that fails may yet have happened.
    this.#written = undefined;
    const { revision, written, writes, folded } = await this.#ledger.write(async (session) => {
      const known = before?.precedes(session) ? before : new Written();
      return { revision: session.revision, written: known, ...(await this.#write(session, filed(batch), known)) };
    });
    written.note(revision, writes, folded);
    // A report's runs are written over only where they are newer, which the store decides.
    if (!batch.reports?.length) this.#written = written;
    return writes;
  }

  async #write(session: WriteSession, batch: Filed, written: Written, ready?: Worked): Promise<Worked> {
    this.#enter(session.epoch);
    const worked = ready ?? (await this.#work(session, batch, written));
    const { runs, readings } = readingsOf(batch);
    const reread = batch.events?.flatMap(({ rereads }) => rereads ?? []) ?? [];
    await commit(session, written.withoutStored(worked.writes));
    if (reread.length > 0) await deleteEvents(session, reread);
    await saveEvents(session, worked.logged);
    await saveRuns(session, [...runs, ...worked.folded]);
    await saveReadings(session, readings);
    return worked;
  }

  /** The graph as it would be with the batch in it. The store is left as it is. */
  async preview(batch: Batch): Promise<{ graph: Graph; writes: Writes }> {
    const ready = filed(batch, (report) => {
      const known = this.#previewed.get(report) ?? fileReport(report);
      this.#previewed.set(report, known);
      return known;
    });
    const { writes } = await this.#ledger.read((session) => this.#work(session, ready, new Written(), "whole"));
    return { graph: this.#ledger.overlay(await this.#ledger.graph(), writes), writes };
  }

  async #work(
    session: Session,
    batch: Filed,
    written: Written,
    history: "changed" | "whole" = "changed",
  ): Promise<Worked> {
    const { reports, stated, events = [], coverage = [] } = batch;
    const vanished = await fileVanished(session, coverage, reports);
    const observed = await fileEvents(session, this.#memory, written, events);
    const settled = await writesOf(
      session,
      this.#memory,
      written,
      this.#ledger.rules,
      {
        ...stated,
        added: [
          ...stated.added,
          ...vanished,
          ...fileRetired(batch.retired ?? [], this.#ledger.clock()),
          ...observed.added,
        ],
        withdrawn: observed.withdrawn,
        contents: new Map([...stated.contents, ...observed.contents]),
      },
      history,
    );
    return { ...settled, folded: observed.runs, logged: observed.logged };
  }
}
