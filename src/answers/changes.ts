import type { Asset, Graph } from "../graph/graph.ts";
import { isHidden } from "../graph/look-through.ts";
import type { Fact, Link } from "../graph/nodes.ts";
import { isSchema, mergeSchemas, schemasAmong } from "../graph/schemas.ts";
import { byWeight, isAssetClaim, mergeTraits } from "../graph/traits.ts";
import { type Entry, holdsAt } from "../ledger/entries.ts";
import { packedLine } from "../ledger/parts/parts.ts";
import type { AssetClaim, Commit, LifecycleClaim, SchemaClaim } from "../model/claims.ts";
import type { Column } from "../model/columns.ts";
import { distinctBy } from "../model/grouping.ts";
import { type ColumnChange, describeColumnChange, schemaChanges } from "../model/schema-change.ts";
import { FOREVER, type Span } from "../model/time.ts";
import { type QuotedText, quotedTexts } from "./evidence.ts";
import { Moments } from "./moments.ts";
import type { View } from "./view.ts";

export const HISTORY_KINDS = ["appeared", "vanished", "schema", "logic", "edge", "owner", "lifecycle"] as const;

/** Something that changed about an asset. */
export interface Change {
  readonly asset: Asset;
  readonly time: number;
  readonly kind: (typeof HISTORY_KINDS)[number];
  readonly summary: string;
  readonly source?: string;
  readonly column?: ColumnChange;
  /** The other end of an edge that began or ended. */
  readonly other?: Asset;
  readonly commit?: Commit;
  /** The scopes whose claims ended with it. Where nothing began, only their sightings know the commit. */
  readonly endedIn?: readonly string[];
  /** A source told of it at its first reading, so it may have been so for long. */
  readonly discovered?: boolean;
  readonly logic?: {
    readonly before: string;
    readonly after: string;
    readonly file?: string;
  };
}

type Found = Omit<Change, "asset" | "time">;

/** All that was ever claimed of an asset and of what feeds it. */
interface Past {
  readonly graph: Graph;
  readonly own: Moments<Fact | Link>;
  readonly schemas: Moments<Fact<SchemaClaim>>;
  readonly owners: Moments<Fact<AssetClaim>>;
  /** Alike by the asset that they start at. */
  readonly links: Moments<Link>;
  readonly fromHidden: readonly Link[];
  /** The entries that no run gave. */
  readonly scanned: ReadonlySet<Entry>;
}

function pastOf(graph: Graph, { names }: Asset): Past {
  const { topology } = graph;
  const [facts, links] = [names.flatMap((name) => name.facts), names.flatMap(({ ins }) => ins)];
  const sameSchema = (fact: Fact<SchemaClaim>): unknown => {
    const { entry, position, brief, claim } = fact;
    return claim.migration
      ? fact
      : [entry.part.source, brief.partial, brief.distance, packedLine(entry.part, position)].join("\n");
  };
  const owned = facts.filter(isAssetClaim).filter(({ brief }) => brief.owners);
  return {
    graph,
    own: new Moments<Fact | Link>([...facts, ...links]),
    schemas: new Moments(facts.filter(isSchema), sameSchema),
    owners: new Moments(owned, ({ entry, brief }) => JSON.stringify([entry.part.source, brief.owners])),
    links: new Moments(links, ({ from }) => topology.assetOf(from)),
    fromHidden: links.filter(({ from }) => isHidden(topology, topology.assetOf(from))),
    scanned: new Set([...facts, ...links].flatMap(({ entry }) => (entry.run ? [] : entry))),
  };
}

function schemaAt(past: Past, time: number): Found[] {
  const { schemas } = past;
  if (!schemas.changesAt(time)) return [];
  const [old, fresh] = [schemasAmong(schemas.newest(time - 1), time - 1), schemasAmong(schemas.newest(time), time)];
  const [before, after] = [mergeSchemas(old), mergeSchemas(fresh)];
  if (!before.complete || !after.complete) return [];
  const isOfNewSource = !old.some(({ entry }) => entry.part.source === fresh[0]?.entry.part.source);
  // Another source's first word on a table differs from the last one's, which says nothing of when it came to.
  if (isOfNewSource && isFirstSighting(past, schemas, time)) return [];
  const told =
    (source: string | undefined) =>
    (column: ColumnChange): Found => ({ kind: "schema", summary: describeColumnChange(column), column, source });
  const isOfName = ({ kind }: ColumnChange): boolean => kind === "add" || kind === "drop" || kind === "rename";
  // Two systems have two words for one type, and not all tell of nulls, so those are compared only within a source.
  const withinSources = [...new Set(fresh.map(({ entry }) => entry.part.source))].flatMap((source) => {
    const columnsIn = (claims: typeof old): readonly Column[] =>
      mergeSchemas(claims.filter(({ entry }) => entry.part.source === source)).columns;
    return schemaChanges(columnsIn(old), columnsIn(fresh))
      .filter((change) => !isOfName(change))
      .map(told(source));
  });
  return [
    ...schemaChanges(before.columns, after.columns).filter(isOfName).map(told(fresh[0]?.entry.part.source)),
    ...distinctBy(withinSources, ({ column }) => `${column?.kind} ${column?.column.toLowerCase()}`),
  ];
}

/** SQL less its comments and layout, which change nothing. */
export function plainSql(text: string): string {
  return text
    .replace(/('(?:[^']|'')*')|--[^\n]*|\/\*.*?\*\/|\s+/gs, (_all, literal?: string) => literal ?? " ")
    .replace(/('(?:[^']|'')*')| *([(),;]) *| +/g, (_all, literal?: string, mark?: string) => literal ?? mark ?? " ")
    .replace(/;?\s*$/, "")
    .trim();
}

/** The assets in sight that feed a link at a time, past temporary tables and those that are left out. */
function originsOf(graph: Graph, link: Link, at: number): Asset[] {
  const passed = new Set([graph.topology.assetOf(link.from)]);
  const origins: Asset[] = [];
  for (const asset of passed) {
    const ins = isHidden(graph.topology, asset) ? asset.names.flatMap((name) => name.ins) : [];
    const holding = ins.filter(({ entry }) => holdsAt(entry, at));
    for (const { from } of holding) passed.add(graph.topology.assetOf(from));
    if (holding.length === 0) origins.push(asset);
  }
  return origins;
}

/**
 * Whether what began at this time was only seen for the first time, and may have been so for long: it comes from scopes
 * that had said nothing before, and takes the place of nothing. A new file is a change where the scan that found it also
 * read the asset's other code again.
 */
function isFirstSighting<T extends { readonly entry: Entry }>(
  { graph, scanned }: Past,
  held: Moments<T>,
  time: number,
): boolean {
  const seenOf = ({ scope }: Entry): readonly Span[] => graph.index.scopes.get(scope)?.seen ?? [];
  const begun = held.begun(time).map(({ entry }) => entry);
  if (held.ended(time).length > 0 || begun.some((entry) => (seenOf(entry)[0]?.[0] ?? time) < time)) return false;
  const isReadAgain = (entry: Entry): boolean =>
    entry.since < time &&
    scanned.has(entry) &&
    begun.some(({ part }) => part.source === entry.part.source) &&
    seenOf(entry).some(([from, to]) => from <= time && time <= to);
  return scanned.size === 0 || !held.all.some(({ entry }) => isReadAgain(entry));
}

function edgesAt(past: Past, time: number): Found[] {
  const { graph, links, fromHidden } = past;
  const [ended, begun] = [links.ended(time), links.begun(time)];
  const passing = (at: number): Link[] => fromHidden.filter(({ entry }) => holdsAt(entry, at));
  const only = (changed: readonly Link[], at: number, otherTime: number): [Asset, string][] => {
    const passed = new Set(passing(otherTime).flatMap((link) => originsOf(graph, link, otherTime)));
    const isKnown = (other: Asset): boolean =>
      passed.has(other) || (!isHidden(graph.topology, other) && links.holds(other, otherTime));
    const all = [...new Set([...changed, ...passing(at)])].flatMap((link) =>
      originsOf(graph, link, at).map((other): [Asset, string] => [other, link.entry.part.source]),
    );
    return distinctBy(all, ([other]) => other).filter(([other]) => !isKnown(other));
  };
  const edges = [
    ...only(begun, time, time - 1).map(([other, source]): Found => {
      const discovered = isFirstSighting(past, past.own, time);
      const summary = `${discovered ? "was first seen" : "began"} to read ${other.name}`;
      return { kind: "edge", summary, other, source, ...(discovered && { discovered }) };
    }),
    ...only(ended, time - 1, time).map(
      ([other, source]): Found => ({ kind: "edge", summary: `stopped reading ${other.name}`, other, source }),
    ),
  ];
  // Two systems word one query differently, so where a source has both an old and a new text, only its own are compared.
  const sourcesOf = (own: readonly Link[]): string[] => own.map(({ entry }) => entry.part.source);
  const inBoth = new Set([...new Set(sourcesOf(ended))].filter((source) => sourcesOf(begun).includes(source)));
  const textsOf = (own: readonly Link[]): QuotedText[] =>
    quotedTexts(own.filter(({ entry }) => inBoth.size === 0 || inBoth.has(entry.part.source)));
  if (ended.length === 0 || begun.length === 0) return edges;
  const [gone, come] = [textsOf(ended), textsOf(begun)];
  const [before, after] = [gone, come].map((texts) => texts.map(({ text }) => text).join("\n"));
  const [newest] = come;
  if (!before || !after || !newest || plainSql(before) === plainSql(after)) return edges;
  const logic = { before, after, file: newest.file };
  return [
    {
      kind: "logic",
      summary: `its logic changed${newest.file ? ` in ${newest.file}` : ""}`,
      logic,
      source: newest.source,
      ...(newest.commit && { commit: { id: newest.commit, author: newest.author } }),
    },
    ...edges,
  ];
}

function ownersAt({ owners }: Past, time: number): Found[] {
  if (!owners.changesAt(time)) return [];
  const [before, after] = [time - 1, time].map(
    (at) => mergeTraits(owners.newest(at).sort(byWeight), "brief").owners?.join(", ") || "nobody",
  );
  return before === after ? [] : [{ kind: "owner", summary: `its owner changed from ${before} to ${after}` }];
}

function lifecycleAt({ own }: Past, time: number): Found[] {
  const lifecycles = (held: readonly (Fact | Link)[]): { claim: LifecycleClaim; entry: Entry }[] =>
    held.flatMap((one) =>
      "from" in one || one.brief.kind !== "lifecycle" || one.claim.kind !== "lifecycle"
        ? []
        : { claim: one.claim, entry: one.entry },
    );
  return lifecycles(own.begun(time)).flatMap(({ claim, entry }): Found[] => {
    // A file that has moved says it again.
    if (lifecycles(own.ended(time)).some((one) => one.claim.change === claim.change)) return [];
    const summary = claim.change === "drop" ? "it was dropped" : `it was renamed from ${claim.previous?.name}`;
    return [{ kind: "lifecycle", summary, source: entry.part.source }];
  });
}

/** A table that is only read comes and goes with an edit to one of its readers. */
function commitAt({ own }: Past, { names }: Asset, time: number, cameOrWent: boolean): Commit | undefined {
  const commitOf = (held: readonly (Fact | Link)[]): Commit | undefined =>
    held.find(({ entry }) => entry.since === time && entry.commit)?.entry.commit;
  const commit = commitOf(own.begun(time));
  if (commit || !cameOrWent) return commit;
  const reads = names.flatMap(({ outs }) => outs).filter(({ entry }) => entry.since === time || entry.until === time);
  return commitOf(reads.flatMap(({ to }) => [...to.ins, ...to.facts]));
}

/** What changed about an asset after `since`, newest first. */
export function changesOf(graph: Graph, asset: Asset, since: number): Change[] {
  const own = asset.names.flatMap(({ facts, ins }) => [...facts, ...ins]).map(({ entry }) => entry);
  const boundsOf = (entries: readonly Entry[]): number[] =>
    entries
      .flatMap((entry) => [entry.since, entry.until])
      .filter((time) => time >= since && time <= graph.at && time < FOREVER);
  const all = [...own, ...asset.names.flatMap(({ outs, vias }) => [...outs, ...vias]).map(({ entry }) => entry)];
  const isThere = (at: number): boolean => all.some((entry) => holdsAt(entry, at));
  const times = [...new Set(boundsOf(own.length > 0 ? own : all))];
  if (times.length === 0) return [];
  const past = pastOf(graph, asset);
  return times
    .sort((a, b) => b - a)
    .flatMap((time): Change[] => {
      const [before, after] = [isThere(time - 1), isThere(time)];
      const found: Found[] =
        before && after
          ? [...schemaAt(past, time), ...edgesAt(past, time), ...ownersAt(past, time)]
          : [
              after
                ? { kind: "appeared", summary: "it was first seen" }
                : { kind: "vanished", summary: "no source names it any more" },
            ];
      const commit = commitAt(past, asset, time, before !== after);
      // A script that drops a table and makes it again says nothing new at the first scan.
      const discovered = !before && own.every(({ run }) => !run) ? { discovered: true } : {};
      const ended = commit ? [] : (after ? own : all).filter(({ until }) => until === time);
      return [...lifecycleAt(past, time), ...found].map((change) => ({
        commit,
        ...(ended.length > 0 && { endedIn: [...new Set(ended.map(({ scope }) => scope))] }),
        ...discovered,
        ...change,
        asset,
        time,
      }));
    });
}

/** The change, with the commit that deleted its file where that is all that happened. */
export async function withCommit(view: View, change: Change): Promise<Change> {
  const { commit, endedIn, time } = change;
  return commit || !endedIn ? change : { ...change, commit: await view.commitAt(endedIn, time) };
}

/** When the asset was dropped, unless something has written it since. */
export function droppedAt(graph: Graph, asset: Asset): number | undefined {
  const seen = (held: readonly { entry: Entry }[]): number =>
    held.reduce(
      (latest, { entry }) => (holdsAt(entry, graph.at) ? Math.max(latest, graph.lastSeen(entry)) : latest),
      -1,
    );
  const facts = asset.names.flatMap((name) => name.facts);
  const dropped = seen(
    facts.filter(
      (one) => one.brief.kind === "lifecycle" && one.claim.kind === "lifecycle" && one.claim.change === "drop",
    ),
  );
  const defined = seen(facts.filter(({ brief }) => brief.kind === "schema" && !brief.distance));
  return dropped > Math.max(defined, seen(asset.names.flatMap(({ ins }) => ins))) ? dropped : undefined;
}
