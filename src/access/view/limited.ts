import { LRUCache } from "lru-cache";
import { type View, wholeView } from "../../answers/view.ts";
import type { ClaimIndex } from "../../graph/claim-index.ts";
import { Graph } from "../../graph/graph.ts";
import { Topology } from "../../graph/topology.ts";
import type { Run, RunFilter } from "../../ledger/queries/runs.ts";
import { isOpaque, RESTRICTED } from "../../model/opaque.ts";
import { PRESENT } from "../../model/time.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Caller, grantsFor } from "../roles.ts";
import { Mask } from "./mask.ts";
import { MaskedGraph } from "./masked-graph.ts";
import { MaskedListing } from "./masked-listing.ts";
import { maskIncident, maskReading, maskRun } from "./records.ts";

interface Limited {
  readonly version: number;
  readonly mask: Mask;
  readonly listing: MaskedListing;
  readonly masked: MaskedGraph;
}

const GRANTS_KEPT = 8;
const kept = new WeakMap<ClaimIndex, LRUCache<string, Limited>>();

function limitedOf({ ledger, config }: Workspace, caller: Caller, whole: Graph): Limited {
  const grants = grantsFor(caller, "reader");
  const key = JSON.stringify(grants, (_, value: unknown) => (value instanceof RegExp ? value.source : value));
  const cache = kept.get(whole.index) ?? new LRUCache<string, Limited>({ max: GRANTS_KEPT });
  const known = cache.get(key);
  if (known?.version === whole.index.version) return known;
  const now = ledger.rewind(whole, PRESENT);
  const mask = known?.mask ?? new Mask(now, grants, config.sensitiveTags);
  const listing = known?.listing ?? new MaskedListing(mask, whole.index);
  // A mask that fails half way, as when the store is down, is not used again.
  cache.delete(key);
  const changed = known ? mask.follow(now) : [];
  listing.follow(changed);
  const masked = known?.masked.catchUp(changed) ? known.masked : new MaskedGraph(mask, now, listing);
  const limited = { version: whole.index.version, mask, listing, masked };
  kept.set(whole.index, cache.set(key, limited));
  return limited;
}

/** An unsaved change to the whole graph `base`, with the same opaque nodes as the caller's view of that. */
export function limitedChange(workspace: Workspace, caller: Caller, base: Graph, changed: Graph): Graph {
  const { mask } = limitedOf(workspace, caller, base);
  return new Graph(new MaskedGraph(mask, changed).topology, changed.surroundings);
}

/** What a caller with limits may read. */
export function limitedView(workspace: Workspace, caller: Caller, whole: Graph): View {
  const {
    mask,
    masked: { topology: present },
  } = limitedOf(workspace, caller, whole);
  const all = wholeView(workspace.ledger, whole);
  const at = (time: number): Graph =>
    new Graph(time === PRESENT ? present : new Topology(present.index, time), whole.surroundings);
  const behind = <T extends Pick<RunFilter, "jobs">>(filter: T): T => ({
    ...filter,
    jobs: filter.jobs?.flatMap((job) => mask.behind(job)),
  });
  /** A hidden job is found only by following an edge to it. */
  const masked = (runs: readonly Run[], { jobs, id }: RunFilter): Run[] =>
    runs.flatMap((run) => maskRun(mask, run) ?? []).filter(({ job }) => !isOpaque(job) || (jobs && id === undefined));
  return {
    graph: at(whole.at),
    whole: false,
    at,
    async runs(filter) {
      const { limit = Infinity } = filter;
      for (let most = limit; ; most *= 4) {
        const found = await all.runs({ ...behind(filter), limit: Number.isFinite(most) ? most : undefined });
        const own = masked(found, filter);
        if (own.length >= limit || found.length < most) return own.slice(0, limit);
      }
    },
    latestRuns: async (filter, each) => masked(await all.latestRuns(behind(filter), each), filter),
    readings: async (names, since) => (await all.readings(names, since)).flatMap((one) => maskReading(mask, one) ?? []),
    // The deleted file may have been a hidden one.
    commitAt: async () => undefined,
    incidents: async () => (await all.incidents()).flatMap((one) => maskIncident(mask, one) ?? []),
    async sources() {
      const { states, turns } = await all.sources();
      const told = states.map(({ lastError, ...state }) => ({
        ...state,
        lastError: lastError && { time: lastError.time, message: RESTRICTED },
      }));
      return { states: told, turns };
    },
    weeks: async () => (await all.weeks()).map(({ start, lookups }) => ({ start, lookups })),
  };
}
