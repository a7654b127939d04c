import { counterpart, type Pair, type Sides } from "../answers/check/sides.ts";
import type { Asset, Graph } from "../graph/graph.ts";
import { schemaClaims } from "../graph/schemas.ts";
import { type Content, scopeId } from "../intake/content.ts";
import type { ScanCoverage } from "../intake/filing.ts";
import { type Entry, holdsAt, isDerived } from "../ledger/entries.ts";
import { VANISHED } from "../ledger/hash.ts";
import { readAllScopes, readContents, readLastSighted } from "../ledger/queries/claims.ts";
import { readCounters } from "../ledger/queries/counters.ts";
import { subjectOf } from "../model/claims.ts";
import { Failure } from "../model/failure.ts";
import { distinctBy } from "../model/grouping.ts";
import { oncePer } from "../model/once.ts";
import type { Report } from "../model/reports.ts";
import type { ScanResult } from "../scan/collect.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { movedNodes } from "./dbt-moves.ts";
import {
  distrustingCatalog,
  type Earlier,
  earlierBuilds,
  filledIn,
  nodeIn,
  renderedAlike,
  underEarlierNames,
} from "./dbt-names.ts";
import { withinReach } from "./dbt-reach.ts";
import { earlierVersionsOf, readAlike, scriptIn } from "./file-names.ts";
import { type Loss, lossesIn } from "./losses.ts";

export interface Comparison extends Sides {
  readonly pairs: readonly Pair[];
  readonly losses?: readonly Loss[];
  /** How many further assets were found to be the same, and are in no pair. */
  readonly leftOut?: number;
}

/** What the store's scans last said, scope by scope. */
async function storedAccounts({ ledger }: Workspace): Promise<Earlier[]> {
  const scopes = (await ledger.read(readAllScopes)).filter(
    ({ lasting, lastHash, lastRun }) => !lasting && lastHash !== VANISHED && !lastRun,
  );
  const texts = await ledger.read((session) =>
    readContents(
      session,
      scopes.map(({ lastHash }) => lastHash),
    ),
  );
  return scopes.flatMap(({ place, source, environment, lastHash }) => {
    const content: Content | null = JSON.parse(texts.get(lastHash) ?? "null");
    return content ? { place, source, environment, claims: content.claims, logic: content.logic } : [];
  });
}

function subjectsOf(graph: Graph, entries: readonly Entry[]): Asset[] {
  const assets = new Set<Asset | undefined>();
  for (const { part } of entries)
    for (const name of new Set([...part.claims.map(subjectOf), ...part.gaps.map(({ about }) => about)]))
      assets.add(name && graph.assetNamed(name, part.environment));
  return [...assets].filter((asset) => asset !== undefined);
}

/** Where a file defines an asset anew, what older SQL says of that one asset is taken out of the overlay. */
function withNewestDefinitions(
  { ledger }: Workspace,
  graph: Graph,
  assets: readonly Asset[],
  own: ReadonlySet<string>,
): Graph {
  const { index } = graph;
  const timeOf = (scope: string): number => index.scopes.get(scope)?.lastTime ?? 0;
  const kept = new Map<string, readonly Entry[]>();
  for (const asset of assets) {
    const defining = schemaClaims(asset.names, graph.at).filter(
      ({ entry, claim }) => isDerived(entry) && !entry.run && !claim.migration,
    );
    const scopes = [...new Set(defining.map(({ entry }) => entry.scope))];
    const newest = Math.max(0, ...scopes.filter((scope) => own.has(scope)).map(timeOf));
    for (const scope of scopes.filter((one) => timeOf(one) < newest)) {
      const entries = kept.get(scope) ?? index.entriesOf(scope);
      kept.set(
        scope,
        entries.filter((entry) => !isDerived(entry) || !subjectsOf(graph, [entry]).includes(asset)),
      );
    }
  }
  if (kept.size === 0) return graph;
  index.replace(kept);
  return ledger.rewind(graph, graph.at);
}

/** A time after all that the store knows. */
export async function timeAfter({ ledger }: Workspace): Promise<number> {
  return Math.max(await ledger.peek(readLastSighted), ledger.clock()) + 1;
}

/** The store's graph with these reports, of `time` or later, in place of what `coverage` takes in. Nothing is written. */
export async function overlaid(
  workspace: Workspace,
  time: number,
  reports: readonly Report[],
  coverage: readonly Omit<ScanCoverage, "time">[],
): Promise<{ graph: Graph; touched: Asset[] }> {
  const batch = { reports, coverage: coverage.map((one) => ({ ...one, time })) };
  const preview = await (await workspace.intake()).preview(batch);
  const entries = [...preview.writes.entries.values()].flat().filter(({ until }) => until >= time);
  const own = new Set(reports.map(({ environment, scope }) => scopeId(environment, scope)));
  const holding = subjectsOf(
    preview.graph,
    entries.filter((entry) => holdsAt(entry, preview.graph.at)),
  );
  const graph = withNewestDefinitions(workspace, preview.graph, holding, own);
  return { graph, touched: subjectsOf(graph, entries) };
}

export function paired(sides: Sides, touched: readonly Asset[]): Comparison {
  const pairs = touched.map((asset) => ({
    before: counterpart(sides.base, asset),
    after: counterpart(sides.head, asset),
  }));
  return {
    ...sides,
    pairs: distinctBy(
      pairs.filter(({ before, after }) => before ?? after),
      ({ before, after }) => after ?? before,
    ),
  };
}

function reportsOf(results: readonly ScanResult[]): Report[] {
  return results.flatMap(({ reports }) => reports).filter(({ lasting }) => !lasting);
}

/** The base and the head as two graphs over the store's. Without `base`, the store is the base. */
export async function comparisonOf(
  workspace: Workspace,
  head: readonly ScanResult[],
  base: readonly ScanResult[] | undefined,
  dialectGiven: boolean,
): Promise<Comparison> {
  const team = await workspace.ledger.graph();
  const environments = new Set(head.map(({ origin }) => origin.environment));
  const stored = (await storedAccounts(workspace)).filter(({ environment }) => environments.has(environment));
  const heads = head.map((result) => readAlike(result, stored, dialectGiven));
  const bases = (base ?? []).map((result) => readAlike(result, reportsOf(heads), false));
  const builds = earlierBuilds(reportsOf([...heads, ...bases]), stored);
  const copies = [...heads, ...bases].map((result) => earlierVersionsOf(result, stored));
  const replaced = [
    ...builds,
    ...copies.flatMap(({ versions, removed }) => [...versions.values(), ...(base ? [] : removed)]),
  ];
  const coverage = [
    ...[...heads, ...bases].flatMap((result) => result.coverage),
    ...replaced.map(({ place, source, environment }) => ({ root: place, source, environment })),
  ];

  const named = underEarlierNames(reportsOf(bases), builds);
  const earlier = [...builds, ...named];
  const moved = movedNodes(reportsOf(heads), base ? reportsOf(bases) : builds);
  const proposed = underEarlierNames(reportsOf(heads), earlier, moved);
  // A project that is read from source may be new, where a manifest that the base lacks is only not in git.
  const isBuilt = proposed.some(nodeIn) && !proposed.some((one) => nodeIn(one)?.properties?.file);
  if (proposed.some(nodeIn) && (isBuilt || !base) && !(base ? named : builds).some(nodeIn)) {
    throw new Failure(
      "bad-input",
      base
        ? "The base has no dbt manifest that can be read: git ignores target/ in most projects. Check the project's folder, or pass production's manifest.json or a store as --base."
        : "The store holds no build of this dbt project to compare with. Scan production's manifest first, or pass that as --base.",
    );
  }
  // A manifest speaks of no other file, so those stand on both sides. Its own scopes start with "dbt:".
  const context =
    base && named.some(nodeIn) && !named.some(scriptIn) && bases.every(({ origin }) => origin.place.endsWith(".json"))
      ? proposed.filter((report) => !report.scope.startsWith("dbt:") && report.mode !== "failed")
      : [];
  const before = [
    ...filledIn(renderedAlike(named, proposed), [...builds, ...proposed]).map(distrustingCatalog),
    ...context,
  ];
  const scripts = new Set([...stored, ...before].map((one) => scriptIn(one)?.text));
  const isNew = (report: Report): boolean => scriptIn(report) !== undefined && !scripts.has(scriptIn(report)?.text);
  const after = filledIn(renderedAlike(proposed, base ? named : builds), earlier).map(distrustingCatalog);
  const time = await timeAfter(workspace);
  const store = (await workspace.ledger.peek(readCounters)).revision === 0 ? undefined : team;
  const narrowed = base ? withinReach(before, after, store) : { base: before, head: after, leftOut: 0 };
  // Intake files a report once, however many sides it is on.
  const dated = oncePer((report: Report): Report => ({ ...report, time: time + Number(isNew(report)) }));
  const old = base ? await overlaid(workspace, time, narrowed.base.map(dated), coverage) : { graph: team, touched: [] };
  const fresh = await overlaid(workspace, time, narrowed.head.map(dated), coverage);
  const losses = heads.flatMap((one) => lossesIn(earlierVersionsOf(one, base ? reportsOf(bases) : stored).versions));
  const pairs = paired({ base: old.graph, head: fresh.graph }, [...fresh.touched, ...old.touched]);
  // A node that says what the store has is on both sides, and in no pair.
  const asStored = new Set(
    narrowed.head.flatMap((report) => {
      const node = nodeIn(report);
      return (node && fresh.graph.assetNamed(node.asset, report.environment)) ?? [];
    }),
  );
  for (const { after: asset } of pairs.pairs) if (asset) asStored.delete(asset);
  return { ...pairs, losses, leftOut: narrowed.leftOut + asStored.size };
}
