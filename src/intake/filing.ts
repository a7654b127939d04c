import { DORMANT_AFTER, type Scope, type Sighting } from "../ledger/entries.ts";
import { VANISHED } from "../ledger/hash.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { readScopes, readScopesFrom } from "../ledger/queries/claims.ts";
import type { Session } from "../ledger/queries/session.ts";
import { isUnder, type Report } from "../model/reports.ts";
import { redactReport } from "../secrets/report.ts";
import { contentOf, hashContent, scopeId } from "./content.ts";
import { guessWiring, type Wiring } from "./replay/wiring.ts";
import { Stage } from "./staging/stage.ts";

/** Where a scope's reports come from. */
export type ScopeOrigin = Pick<Scope, "source" | "environment" | "place" | "lasting" | "dormantAfter">;

export interface NewSighting extends Sighting {
  readonly origin: ScopeOrigin;
}

export interface SightingChanges {
  readonly added: readonly NewSighting[];
  /** Sightings of runs that further events have changed. */
  readonly withdrawn: readonly Sighting[];
  readonly contents: ReadonlyMap<string, string>;
  /** Of a large batch: what has its other contents. */
  readonly stage?: Stage;
  /** By the hash of a content, a guess at its wiring. */
  readonly guesses?: Map<string, Wiring | undefined>;
  /** Other scopes to replay, each from its time. */
  readonly replays?: ReadonlyMap<string, number>;
}

/** What is needed of a report once its content has been filed. */
export type ReportHead = Pick<Report, "environment" | "scope" | "place" | "time" | "mode" | "readings">;

/** A scan has looked at everything under `root`, apart from the places that its reports say failed. */
export interface ScanCoverage {
  readonly environment: string;
  readonly root: string;
  readonly time: number;
  /** Only this source's scopes are covered. Without it, the root is gone for every source. */
  readonly source?: string;
  /** The root is an earlier name of the place that is now called this. */
  readonly nowCalled?: string;
}

function sightingOf(report: Report, hash: string): NewSighting {
  const { source, environment, place, time, commit, lasting = false, dormantAfter = DORMANT_AFTER } = report;
  const origin = { source, environment, place, lasting, dormantAfter };
  return { scope: scopeId(environment, report.scope), time, until: time, hash, run: "", commit, origin };
}

/** A report without its secrets, as a sighting of a content. */
export interface FiledReport {
  readonly report: Report;
  readonly sighting: NewSighting;
  readonly text: string;
  readonly guess: Wiring | undefined;
}

export function fileReport(given: Report): FiledReport {
  const report = redactReport(given);
  const content = contentOf(report);
  const { hash, text } = hashContent(content);
  return { report, sighting: sightingOf(report, hash), text, guess: guessWiring(content) };
}

export function changesOf(filed: readonly FiledReport[]): SightingChanges {
  return {
    added: filed.map(({ sighting }) => sighting),
    withdrawn: [],
    contents: new Map(filed.map(({ sighting, text }) => [sighting.hash, text])),
    guesses: new Map(filed.map(({ sighting, guess }) => [sighting.hash, guess])),
  };
}

const STAGED_AT_ONCE = 500;

/** Files very many reports. Their contents go to the stage. */
export async function stageReports(ledger: Ledger, reports: readonly Report[]): Promise<SightingChanges> {
  const [stage, added, guesses] = [new Stage(ledger), [] as NewSighting[], new Map<string, Wiring | undefined>()];
  for (let start = 0; start < reports.length; start += STAGED_AT_ONCE) {
    const some = reports.slice(start, start + STAGED_AT_ONCE).map(redactReport);
    const ids = some.map(({ environment, scope }) => scopeId(environment, scope));
    // What a scope said last is never pruned.
    const kept = new Set((await ledger.peek((session) => readScopes(session, ids))).map(({ lastHash }) => lastHash));
    for (const report of some) {
      const content = contentOf(report);
      const { hash, text } = hashContent(content);
      added.push(sightingOf(report, hash));
      if (kept.has(hash)) continue;
      stage.addContent(hash, text);
      guesses.set(hash, guessWiring(content));
    }
    await stage.flush();
  }
  return { added, withdrawn: [], contents: new Map(), stage, guesses };
}

/** Ends scopes whatever their kind, after the last that each has said. */
export function fileRetired(scopes: readonly Scope[], now: number): NewSighting[] {
  return scopes.flatMap((scope) => {
    const time = Math.max(now, scope.lastTime + 1);
    return scope.lastHash === VANISHED
      ? []
      : { scope: scope.id, time, until: time, hash: VANISHED, run: "", origin: scope };
  });
}

/** Ends the scopes that a scan could have found and did not. */
export async function fileVanished(
  session: Session,
  coverage: readonly ScanCoverage[],
  reports: readonly ReportHead[],
): Promise<NewSighting[]> {
  if (coverage.length === 0) return [];
  const found = new Set(reports.map(({ environment, scope }) => scopeId(environment, scope)));
  const failed = reports.filter(({ mode }) => mode === "failed");
  const vanished: NewSighting[] = [];
  for (const { environment, root, time, source, nowCalled = root } of coverage) {
    for (const scope of await readScopesFrom(session, environment, root)) {
      const covered = isUnder(scope.place, root) && (source ?? scope.source) === scope.source;
      if (!covered || found.has(scope.id) || scope.lastHash === VANISHED || scope.lastTime >= time) continue;
      const place = nowCalled + scope.place.slice(root.length);
      if (failed.some((one) => one.environment === environment && isUnder(place, one.place))) continue;
      found.add(scope.id);
      vanished.push({ scope: scope.id, time, until: time, hash: VANISHED, run: "", origin: scope });
    }
  }
  return vanished;
}
