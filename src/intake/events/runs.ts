import { DORMANT_AFTER, type Sighting, sightingKey } from "../../ledger/entries.ts";
import type { LoggedEvent } from "../../ledger/queries/event-log.ts";
import type { Run, StoredRun } from "../../ledger/queries/runs.ts";
import type { Session } from "../../ledger/queries/session.ts";
import type { AssetName } from "../../model/assets.ts";
import { byText, groupBy } from "../../model/grouping.ts";
import { type Hashed, hashContent, scopeId } from "../content.ts";
import type { Filing, Filings, ScopeOrigin } from "../filing.ts";
import type { Memory } from "../memory.ts";
import type { Written } from "../written.ts";
import { contentsOf } from "./contents.ts";
import { ENDINGS, fold, isStreaming, TYPE_ORDER } from "./fold.ts";
import type { Gist } from "./gist.ts";
import type { EventSource, ReadEvent } from "./read.ts";

/** A run's events of one gist: a streaming run may send the same one for a year. */
type Repeat = readonly [gist: string, type: Gist["type"], first: number, last: number];

/** What is kept of a run's events, so that a later one, or an earlier one that comes late, can be folded in. */
interface Fold {
  readonly steps: readonly Repeat[];
  readonly sightings: readonly (readonly [scope: string, hash: string, time: number, until: number])[];
}

/** What a sequence of gists amounts to. */
export interface Outcome {
  readonly gist: Gist;
  readonly contents: readonly (Hashed & { readonly scope: string })[];
  readonly inputs: readonly AssetName[];
  readonly outputs: readonly AssetName[];
}

/** Gives what a sequence of gists, by their hashes, amounts to. */
type Outcomes = (hashes: readonly string[]) => Outcome;

function outcomeOf(gists: readonly Gist[]): Outcome {
  const gist = gists.slice(1).reduce(fold, fold(undefined, gists[0] ?? NO_GIST));
  const contents = contentsOf(gist).map(({ scope, content }) => ({
    scope: scopeId(gist.environment, scope),
    ...hashContent(content),
  }));
  const names = (side: Gist["inputs"]): AssetName[] => side.map(({ namespace, name }) => ({ namespace, name }));
  return { gist, contents, inputs: names(gist.inputs), outputs: names(gist.outputs) };
}

const NO_GIST: Gist = { source: "", environment: "", type: "OTHER", inputs: [], outputs: [], problems: [] };

function withEvents(steps: readonly Repeat[], events: readonly ReadEvent[]): Repeat[] {
  // What an event was first read as gives way to its new reading.
  const isReread = ([hash, type, first]: Repeat): boolean =>
    events.some(({ rereads, type: own, hashed }) => rereads?.time === first && own === type && hashed.hash !== hash);
  const all = new Map(steps.filter((step) => !isReread(step)).map((step) => [step[0], step]));
  for (const { hashed, type, logged } of events) {
    const [, , first = logged.time, last = logged.time] = all.get(hashed.hash) ?? [];
    all.set(hashed.hash, [hashed.hash, type, Math.min(first, logged.time), Math.max(last, logged.time)]);
  }
  return [...all.values()];
}

interface Point {
  readonly hash: string;
  readonly type: Gist["type"];
  readonly time: number;
}

function pointsOf(steps: readonly Repeat[]): Point[] {
  return steps
    .flatMap(([hash, type, first, last]) => [...new Set([first, last])].map((time) => ({ hash, type, time })))
    .sort(
      (a, b) => a.time - b.time || TYPE_ORDER.indexOf(a.type) - TYPE_ORDER.indexOf(b.type) || byText(a.hash, b.hash),
    );
}

/** A streaming run's history is told from at most this many of its newest changes. */
const MOMENTS_KEPT = 50;

/**
 * When a run said what. A batch run speaks once: at its end, or from its start while it has none. A streaming run
 * speaks whenever what it says changes.
 */
function momentsOf(points: readonly Point[], outcomes: Outcomes): { time: number; outcome: Outcome }[] {
  const hashes = points.map(({ hash }) => hash);
  const upTo = (count: number): Outcome =>
    outcomes(hashes.slice(0, count).filter((hash, position) => hash !== hashes[position - 1]));
  const whole = upTo(points.length);
  if (!isStreaming(whole.gist)) {
    return [{ time: (points.findLast(({ type }) => ENDINGS[type]) ?? points[0])?.time ?? 0, outcome: whole }];
  }
  return points.flatMap(({ time }, position) =>
    position === 0 || position >= points.length - MOMENTS_KEPT ? { time, outcome: upTo(position + 1) } : [],
  );
}

function originOf({ source, environment, place, dormantAfter = DORMANT_AFTER }: EventSource): ScopeOrigin {
  return { source, environment, place, lasting: true, dormantAfter };
}

function runOf(
  known: Run | undefined,
  events: readonly ReadEvent[],
  points: readonly Point[],
  outcome: Outcome,
): Run | undefined {
  const told = events.flatMap(({ run }) => run ?? []);
  const [first] = told;
  const ending = points.findLast(({ type }) => ENDINGS[type]);
  // Of several errors the longest is kept, which does not depend on the order of arrival.
  const [error] = [known, ...told]
    .flatMap((run) => run?.error ?? [])
    .sort((a, b) => b.length - a.length || byText(a, b));
  return (
    first && {
      kind: "run",
      job: first.job,
      id: first.id,
      environment: outcome.gist.environment,
      time: points.at(-1)?.time ?? 0,
      state: (ending && ENDINGS[ending.type]) ?? "running",
      start: points.find(({ type }) => !ENDINGS[type])?.time,
      end: ending?.time,
      error,
      parent: known?.parent ?? told.find(({ parent }) => parent)?.parent,
      inputs: outcome.inputs,
      outputs: outcome.outputs,
    }
  );
}

/** Folds events into their runs, and gives the sightings that this adds and withdraws. */
export async function fileEvents(
  session: Session,
  memory: Memory,
  written: Written,
  events: readonly ReadEvent[],
): Promise<Filings & { runs: StoredRun[]; logged: LoggedEvent[] }> {
  const byRun = groupBy(events, ({ logged }) => logged.run);
  const stored = await written.runs(session, [...byRun.keys()].filter(Boolean));
  const folds = new Map(
    [...stored].map(([id, run]): [string, Fold] => [id, JSON.parse(run.fold || '{"steps":[],"sightings":[]}')]),
  );
  const gists = new Map(events.map(({ hashed }) => [hashed.hash, hashed.text]));
  const texts = await memory.texts(
    session,
    [...folds.values()].flatMap(({ steps }) => steps.flatMap(([hash]) => (gists.has(hash) ? [] : hash))),
  );
  const gistOf = (hash: string): Gist => JSON.parse(gists.get(hash) ?? texts.get(hash) ?? "");

  const contents = new Map<string, string>();
  for (const { template } of events) if (template) contents.set(template.hash, template.text);
  const [added, withdrawn, runs]: [Filing[], Sighting[], StoredRun[]] = [[], [], []];
  const outcomes: Outcomes = (hashes) => memory.outcome(hashes.join(), () => outcomeOf(hashes.map(gistOf)));
  const log = events.flatMap(({ logged }) => (logged.run === "" ? [] : logged));
  for (const { hashed, logged, origin, rereads } of byRun.get("") ?? []) {
    const filed = outcomes([hashed.hash]).contents;
    const { time } = logged;
    for (const { scope, hash, text } of filed) {
      contents.set(hash, text);
      added.push({ scope, hash, time, until: time, run: "", origin: originOf(origin) });
    }
    const earlier: [scope: string, hash: string][] = JSON.parse(rereads?.filed || "[]");
    for (const [scope, hash] of earlier) {
      if (!filed.some((one) => one.scope === scope && one.hash === hash))
        withdrawn.push({ scope, hash, time, until: time, run: "" });
    }
    log.push({ ...logged, filed: JSON.stringify(filed.map(({ scope, hash }) => [scope, hash])) });
  }
  for (const [id, own] of byRun) {
    const [first] = own;
    if (!first?.run) continue;
    const before = folds.get(id);
    const steps = withEvents(before?.steps ?? [], own);
    const points = pointsOf(steps);
    const moments = momentsOf(points, outcomes);
    const outcome = moments.at(-1)?.outcome;
    const run = outcome && runOf(stored.get(id)?.run, own, points, outcome);
    if (!outcome || !run) continue;

    const origin = originOf(first.origin);
    const sightings: Filing[] = [];
    for (const { scope } of outcome.contents) {
      let said = "";
      for (const moment of moments) {
        const content = moment.outcome.contents.find((one) => one.scope === scope);
        if (!content || content.hash === said) continue;
        said = content.hash;
        contents.set(content.hash, content.text);
        sightings.push({ scope, hash: content.hash, time: moment.time, until: run.time, run: run.id, origin });
      }
    }
    const earlier =
      before?.sightings.map(([scope, hash, time, until]) => ({ scope, hash, time, until, run: run.id })) ?? [];
    const current = new Set(sightings.map(sightingKey));
    for (const sighting of earlier) if (!current.has(sightingKey(sighting))) withdrawn.push(sighting);
    for (const sighting of sightings) added.push(sighting);
    for (const { hashed } of own) contents.set(hashed.hash, hashed.text);
    const next: Fold = {
      steps,
      sightings: sightings.map(({ scope, hash, time, until }) => [scope, hash, time, until]),
    };
    runs.push({ id, run, fold: JSON.stringify(next) });
  }
  return { added, withdrawn, contents, runs, logged: log };
}
