import type { Graph } from "../graph/graph.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { readSightings } from "../ledger/queries/claims.ts";
import { INCIDENTS, type Incident } from "../ledger/queries/incidents.ts";
import { readRecords } from "../ledger/queries/records.ts";
import {
  type Run,
  type RunFilter,
  readLatestRuns,
  readReadings,
  readRuns,
  type StoredReading,
} from "../ledger/queries/runs.ts";
import { SOURCE_STATES, type SourceState, TURNS, type Turn } from "../ledger/queries/sources.ts";
import { WEEKS, type Week, withUnsaved } from "../ledger/queries/weeks.ts";
import type { Commit } from "../model/claims.ts";
import type { Identity } from "../model/names.ts";

/**
 * All that a question may read. Nothing in it is hidden from its caller: a limited view has opaque nodes in place of
 * hidden assets and columns, and lacks the prose that refers to them.
 */
export interface View {
  readonly graph: Graph;
  /** Nothing was left out. */
  readonly whole: boolean;
  /** The same graph at another time. */
  at(time: number): Graph;
  /** Newest first. */
  runs(filter: RunFilter): Promise<Run[]>;
  /** The newest so many of each job, newest first. */
  latestRuns(filter: Pick<RunFilter, "jobs" | "since" | "until">, each: number): Promise<Run[]>;
  /** Those of all names with these names' leaves, oldest first. */
  readings(names: readonly Identity[], since: number): Promise<StoredReading[]>;
  /** The commit in which one of these scopes was read at exactly this time. */
  commitAt(scopes: readonly string[], time: number): Promise<Commit | undefined>;
  incidents(): Promise<Incident[]>;
  sources(): Promise<{ states: SourceState[]; turns: Turn[] }>;
  weeks(): Promise<Week[]>;
}

export function wholeView(ledger: Ledger, graph: Graph): View {
  return {
    graph,
    whole: true,
    at: (time) => ledger.rewind(graph, time),
    runs: (filter) => ledger.read((session) => readRuns(session, filter)),
    latestRuns: (filter, each) => ledger.read((session) => readLatestRuns(session, filter, each)),
    readings: (names, since) => ledger.read((session) => readReadings(session, names, since, graph.at)),
    async commitAt(scopes, time) {
      const from = scopes.map((scope) => [scope, time] as const);
      const sightings = await ledger.read((session) => readSightings(session, from, time + 1));
      return sightings.find((one) => one.time === time && one.commit)?.commit;
    },
    incidents: () => ledger.read((session) => readRecords(session, INCIDENTS)),
    sources: () =>
      ledger.read(async (session) => ({
        states: await readRecords(session, SOURCE_STATES),
        turns: await readRecords(session, TURNS),
      })),
    weeks: async () => withUnsaved(ledger, await ledger.read((session) => readRecords(session, WEEKS))),
  };
}
