import { setImmediate as nextTurn } from "node:timers/promises";
import { assetsToCover, type Coverage, coverageOf } from "../../answers/health/coverage.ts";
import type { Graph } from "../../ledger/graph/graph.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { type RecordKind, readRecord, saveRecords } from "../../ledger/queries/records.ts";
import { PRODUCTION } from "../../model/assets.ts";
import { DAY, HOUR } from "../../model/time.ts";

export const WEEK = 7 * DAY;

/** What a server has noted of one week. */
export interface Week {
  readonly start: number;
  readonly lookups: number;
  readonly coverage?: Coverage;
  readonly measured?: number;
}

export const WEEKS: RecordKind<Week> = {
  kind: "week",
  idOf: ({ start }) => String(start),
  timeOf: ({ start }) => start,
};

/** Weeks start on Monday, in UTC. The first day of 1970 was a Thursday. */
export function weekOf(time: number): number {
  return Math.floor((time + 3 * DAY) / WEEK) * WEEK - 3 * DAY;
}

/** Look-ups are counted in memory, so that a question never waits for a write. */
const unsaved = new WeakMap<Ledger, number>();

export function countLookup(ledger: Ledger): void {
  unsaved.set(ledger, unsavedLookups(ledger) + 1);
}

export function unsavedLookups(ledger: Ledger): number {
  return unsaved.get(ledger) ?? 0;
}

const ASSETS_AT_ONCE = 500;

/** Requests are answered between the pieces. */
async function coverageInPieces(graph: Graph): Promise<Coverage> {
  const [assets, sum] = [assetsToCover(graph, PRODUCTION), coverageOf(graph, [])];
  for (let start = 0; start < assets.length; start += ASSETS_AT_ONCE) {
    await nextTurn();
    for (const [key, count] of Object.entries(coverageOf(graph, assets.slice(start, start + ASSETS_AT_ONCE))))
      Reflect.set(sum, key, Reflect.get(sum, key) + count);
  }
  return sum;
}

/** Adds the look-ups so far to this week's, and measures coverage every few hours. */
export async function noteWeek(ledger: Ledger): Promise<void> {
  const [now, lookups] = [ledger.clock(), unsavedLookups(ledger)];
  const start = weekOf(now);
  const known = await ledger.read((session) => readRecord(session, WEEKS, String(start)));
  const graph = now - (known?.measured ?? 0) > 6 * HOUR ? await ledger.graph() : undefined;
  if (!graph && lookups === 0) return;
  const measure = graph && { coverage: await coverageInPieces(graph), measured: now };
  await ledger.write(async (session) => {
    const week = await readRecord(session, WEEKS, String(start));
    await saveRecords(session, WEEKS, [{ ...week, ...measure, start, lookups: (week?.lookups ?? 0) + lookups }]);
  });
  unsaved.set(ledger, unsavedLookups(ledger) - lookups);
}
