import type { Asset, Graph } from "../../ledger/graph/graph.ts";
import { overlaps } from "../../model/column-paths.ts";
import { byText, distinctBy } from "../../model/grouping.ts";
import { type CompareLogic, retyping } from "../../model/logic-change.ts";
import type { ChangeKind } from "../../model/schema-change.ts";
import { DAY, HOUR } from "../../model/time.ts";
import { type Change, changesOf } from "../changes.ts";
import { knownColumns } from "../columns.ts";
import type { Target } from "../find.ts";
import { type Arrival, effectOf, impact } from "../impact.ts";
import type { History } from "../runs/history.ts";
import { SIGNAL_KINDS, type Signal, signalsOf } from "../runs/signals.ts";
import type { Reached } from "../walks/following.ts";
import { assetsFrom, pathTo } from "../walks/walk.ts";

export const CAUSE_KINDS = [...SIGNAL_KINDS, "schema-change", "logic-change", "source-change"] as const;

export interface Cause {
  readonly kind: (typeof CAUSE_KINDS)[number];
  readonly asset: Asset;
  readonly column?: string;
  readonly time: number;
  readonly summary: string;
  readonly signal?: Signal;
  readonly change?: Change;
  /** How it reaches each asset between it and the one asked about. */
  readonly reach: ReadonlyMap<Asset, Reached<Arrival>>;
  /** It may change how many rows its own asset has. */
  readonly onRows?: boolean;
  /** A job on the way to the target that has failed, one of whose other outputs it breaks. */
  readonly halts?: Asset;
  /** It orders causes, and is no probability. */
  score: number;
  readonly explains: Cause[];
  explainedBy?: Cause;
}

/** How likely each is to be where trouble starts, before time and symptoms are weighed. */
const PRIORS: Readonly<Record<Cause["kind"], number>> = {
  "failed-run": 0.9,
  "failed-connector": 0.9,
  "missing-run": 0.7,
  "slow-run": 0.5,
  late: 0.5,
  lag: 0.65,
  "failed-check": 0.6,
  "row-count": 0.55,
  "schema-change": 0.85,
  "logic-change": 0.8,
  "source-change": 0.75,
};

const DELAYS: ReadonlySet<Cause["kind"]> = new Set(["missing-run", "slow-run", "late", "lag"]);
const STOPS: ReadonlySet<Cause["kind"]> = new Set(["failed-run", "failed-connector"]);
const LOOK_BACK = 14 * DAY;

/** Everything that feeds the target, with the jobs on the way. */
export function feedersOf(graph: Graph, target: Target): Asset[] {
  const assets = assetsFrom(graph, target.asset, "upstream");
  const jobs = assets.flatMap((asset) => graph.edges(asset, "upstream").flatMap((edge) => graph.jobsOf(edge)));
  return [...new Set([...assets, ...jobs])];
}

interface Trigger {
  readonly kind: ChangeKind;
  /** Undefined stands for the rows of the whole asset. */
  readonly columns: readonly (string | undefined)[];
}

function triggerOf(graph: Graph, { kind, column, logic, asset }: Change, compare: CompareLogic): Trigger | undefined {
  if (kind === "edge") return { kind: "logic", columns: [undefined] };
  if (kind === "lifecycle") return { kind: "drop", columns: [undefined] };
  if (logic) {
    const edit = compare(logic.before, logic.after);
    const own = knownColumns(graph, asset).filter(({ name }) => edit?.columns.includes(name.toLowerCase()));
    return edit && { kind: "logic", columns: edit.rows ? [undefined] : own.map(({ name }) => name) };
  }
  if (!column || column.kind === "add" || column.kind === "required") return undefined;
  if (column.kind === "retype" && retyping(column.before ?? "", column.after ?? "") === "wider") return undefined;
  return { kind: column.kind, columns: [column.column] };
}

export interface Inquiry {
  readonly target: Target;
  readonly feeders: readonly Asset[];
  readonly history: History;
  readonly since?: number;
  readonly compare: CompareLogic;
  /** The graph at an earlier time: what a dropped column fed can only be seen before the drop. */
  before(time: number): Graph;
}

function reachOf(graph: Graph, asset: Asset, origin: Trigger, inquiry: Inquiry): Map<Asset, Reached<Arrival>> {
  const feeders = new Map(inquiry.feeders.map((one) => [one.id, one]));
  const reach = new Map<Asset, Reached<Arrival>>();
  for (const column of origin.columns) {
    const { reached } = impact(graph, { asset, column }, origin.kind, {
      first: column === undefined && origin.kind === "logic" ? "rows" : undefined,
      blocked: true,
      amend: (arrival, _from, move) => (feeders.has(move.to.asset.id) ? arrival : undefined),
    });
    for (const one of reached) {
      const own = feeders.get(one.asset.id);
      if (own && !reach.has(own)) reach.set(own, one);
    }
  }
  return reach;
}

/** How surely a cause bears on the target: 0 where no column of it leads there. */
function bearing({ asset, reach }: Pick<Cause, "asset" | "reach">, origin: Trigger, target: Target): number {
  const concerns = (columns: Iterable<string | undefined>): boolean =>
    [...columns].some((one) => one === undefined || target.column === undefined || overlaps(one, target.column));
  if (asset === target.asset) return concerns(origin.columns) ? 1 : 0;
  const arrival = reach.get(target.asset);
  if (!arrival || arrival.mode === "sorted") return 0;
  if (effectOf(arrival.mode) === "values" && arrival.columns.size > 0 && !concerns(arrival.columns.keys())) return 0;
  const sure = arrival.standing === "confirmed" ? 1 : 0.8;
  return sure * (arrival.mode === "unknown" || arrival.mode === "nulls" || arrival.mode === "retyped" ? 0.75 : 1);
}

/** The step at which nulls start to cost rows, in words. */
function mechanism(arrival: Reached<Arrival> | undefined): string {
  const turn = arrival && pathTo(arrival.step).find(({ move }) => move?.column?.to === null)?.move;
  return turn?.column ? `, and a ${turn.column.how} on it decides the rows of ${turn.to.asset.name}` : "";
}

/** What a failed job writes beside the target's feeders. One table that refuses a row stops the job for them all. */
interface SideOutput {
  readonly asset: Asset;
  readonly job: Asset;
  readonly error: string;
}

function sideOutputsOf(graph: Graph, inquiry: Inquiry, signals: readonly Cause[]): SideOutput[] {
  const feeders = new Set(inquiry.feeders);
  return signals.flatMap(({ kind, signal }) => {
    const job = STOPS.has(kind) ? signal?.job : undefined;
    if (!job) return [];
    const written = new Set(graph.edgesVia(job).map(({ to }) => to));
    return [...written].flatMap((asset) => (feeders.has(asset) ? [] : { asset, job, error: signal?.detail ?? "" }));
  });
}

/** A table's constraints are not always known, and then the error shows it, by naming a column that is reached. */
function isBroken({ error }: SideOutput, arrival: Reached<Arrival> | undefined): boolean {
  if (!arrival) return false;
  const words = error.toLowerCase().split(/[^\p{L}\d_]+/u);
  const named = [...arrival.columns.keys()].some((column) => words.includes(column.toLowerCase()));
  return named || effectOf(arrival.mode) === "breaks";
}

function causesOfChanges(
  graph: Graph,
  inquiry: Inquiry,
  changes: readonly Change[],
  sideOutputs: readonly SideOutput[],
): Cause[] {
  return changes.flatMap((change): Cause[] => {
    const { asset, time, column } = change;
    const origin = triggerOf(graph, change, inquiry.compare);
    if (!origin || change.discovered) return [];
    const then = column?.kind === "drop" || column?.kind === "rename" ? inquiry.before(time - 1) : graph;
    const [name] = asset.names;
    const reach = reachOf(then, name ? then.topology.assetOf(name) : asset, origin, inquiry);
    const kind = change.logic ? "logic-change" : change.kind === "edge" ? "source-change" : "schema-change";
    const halts = sideOutputs.find((output) => isBroken(output, reach.get(output.asset)))?.job;
    const weight = halts ? 1 : bearing({ asset, reach }, origin, inquiry.target);
    const nulls = column?.kind === "nullable" ? mechanism(reach.get(inquiry.target.asset)) : "";
    const summary = change.summary + (halts ? ", which breaks another output of a job on the way" : nulls);
    const score = PRIORS[kind] * weight;
    const onRows = origin.columns.includes(undefined);
    return weight > 0
      ? [{ kind, asset, column: column?.column, time, summary, change, reach, onRows, halts, score, explains: [] }]
      : [];
  });
}

function causesOfSignals(graph: Graph, inquiry: Inquiry): Cause[] {
  const signals = inquiry.feeders.flatMap((asset) => signalsOf(graph, inquiry.history, asset));
  // A job's run shows on the job and on all that it writes. The first of those is the nearest to the target.
  const once = distinctBy(signals, (one) => (one.job ? `${one.kind}\t${one.job.id}` : one));
  return once.flatMap((signal): Cause[] => {
    const { kind, asset, column, time, summary } = signal;
    const origin: Trigger = { kind: "logic", columns: [column] };
    const reach = reachOf(graph, asset, origin, inquiry);
    if (signal.job && signal.job !== asset)
      for (const [other, way] of reachOf(graph, signal.job, origin, inquiry))
        if (!reach.has(other)) reach.set(other, way);
    const weight = Math.max(0.2, bearing({ asset, reach }, origin, inquiry.target));
    const score = PRIORS[kind] * weight * (signal.abandoned ? 0.4 : 1);
    return [{ kind, asset, column, time, summary, signal, reach, score, explains: [] }];
  });
}

/** Whether `cause` could have brought `effect` about: it leads there, came first, and is of a kind that does that. */
function couldExplain(cause: Cause, effect: Cause): boolean {
  if (cause.halts && cause.halts === effect.signal?.job && STOPS.has(effect.kind))
    return cause.time >= (effect.signal.lastWell ?? 0) && cause.time <= effect.time + HOUR;
  const way = cause.reach.get(effect.asset);
  const here = cause.asset === effect.asset;
  if (cause === effect || (!here && !way) || (way && effect.reach.has(cause.asset) && cause.time >= effect.time))
    return false;
  if (effect.change) {
    if (!cause.change || cause.time !== effect.time) return false;
    return here
      ? cause.kind === "logic-change" && effect.kind !== "logic-change"
      : !!effect.column && !!way?.columns.has(effect.column);
  }
  const stops = STOPS.has(cause.kind);
  if (DELAYS.has(effect.kind)) {
    if (here) return effect.kind === "late" && (stops || (DELAYS.has(cause.kind) && cause.kind !== "late"));
    return stops || DELAYS.has(cause.kind);
  }
  if (cause.time > effect.time + HOUR) return false;
  if (STOPS.has(effect.kind)) {
    if (!cause.change) return stops && !here;
    const sinceWell = cause.time >= (effect.signal?.lastWell ?? 0);
    return sinceWell && (here || (way !== undefined && ["breaks", "blocked"].includes(effectOf(way.mode))));
  }
  // What was followed by a good result did not spoil the next one.
  if (cause.change && cause.time < (effect.signal?.lastWell ?? 0) - HOUR) return false;
  if (here)
    return cause.kind === "lag" || (cause.change !== undefined && (!!cause.onRows || effect.kind !== "row-count"));
  if (cause.kind === "slow-run" || cause.kind === "late") return false;
  if (way && effectOf(way.mode) !== "values") return true;
  return effect.kind === "failed-check" && (!effect.column || !!way?.columns.has(effect.column));
}

/** The likely causes of trouble with an asset, the likeliest first. */
export function why(graph: Graph, inquiry: Inquiry): Cause[] {
  const signals = causesOfSignals(graph, inquiry);
  const sideOutputs = sideOutputsOf(graph, inquiry, signals);
  const beside = sideOutputs.flatMap(({ asset }) => feedersOf(graph, { asset }));
  const feeders = [...new Set([...inquiry.feeders, ...beside])];
  const changes = feeders.flatMap((asset) => changesOf(graph, asset, inquiry.since ?? 0));
  const ran = inquiry.feeders.flatMap((asset) => inquiry.history.runs(asset).at(-1)?.time ?? []);
  const latestOf = (times: readonly number[]): number => times.reduce((a, b) => Math.max(a, b), 0);
  // Ages count from the last news, so that a pipeline which stopped long ago is still explained.
  const latest = latestOf([...changes.map(({ time }) => time), ...ran]);
  const since = inquiry.since ?? Math.min(latest, latestOf(ran) || latest) - LOOK_BACK;
  const isUndone = (change: Change): boolean =>
    changes.some(
      ({ asset, time, column, logic }) =>
        asset === change.asset &&
        time > change.time &&
        ((!!change.column && column?.column === change.column.column && ["required", "add"].includes(column.kind)) ||
          (!!logic && !!change.logic && !inquiry.compare(change.logic.before, logic.after))),
    );
  const recent = changes.filter((change) => change.time >= since && !isUndone(change));
  const causes = [...causesOfChanges(graph, { ...inquiry, feeders }, recent, sideOutputs), ...signals];
  for (const cause of causes) cause.score *= 0.4 + 0.6 * 0.5 ** (Math.max(0, latest - cause.time) / (3 * DAY));
  for (const effect of causes) {
    const explaining = causes.filter((cause) => couldExplain(cause, effect));
    for (const cause of explaining) cause.explains.push(effect);
    effect.explainedBy = explaining.sort((a, b) => b.score - a.score)[0];
  }
  // Most edits are meant. One that accounts for nothing is an unlikely cause while other trouble is in plain sight.
  const inSight = signals.some(({ kind, score, signal }) => kind !== "late" && !signal?.abandoned && score > 0.3);
  for (const cause of causes) {
    const isEdit = cause.kind === "logic-change" || cause.kind === "source-change";
    if (inSight && isEdit && !cause.explains.some(({ signal }) => signal)) cause.score *= 0.5;
    const symptoms = cause.explains.filter(({ signal }) => signal && !signal.abandoned).length;
    cause.score *= (cause.explainedBy ? 0.4 : 1) * (2 - 0.6 ** symptoms) * 0.55;
  }
  return causes.sort((a, b) => b.score - a.score || a.time - b.time || byText(a.asset.id, b.asset.id));
}
