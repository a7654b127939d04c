import { type Entry, holdsAt } from "../ledger/entries.ts";
import type { Link } from "../ledger/graph/claim-index.ts";
import type { Asset, Graph } from "../ledger/graph/graph.ts";
import { isHidden } from "../ledger/graph/look-through.ts";
import { mergeSchemas, schemaClaims } from "../ledger/graph/schemas.ts";
import { assetClaims, mergeTraits } from "../ledger/graph/traits.ts";
import type { Column } from "../model/columns.ts";
import { distinctBy } from "../model/grouping.ts";
import { type ColumnChange, describeColumnChange, schemaChanges } from "../model/schema-change.ts";
import { FOREVER } from "../model/time.ts";
import { type QuotedText, quotedTexts } from "./evidence.ts";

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
  /** A source told of it at its first reading, so it may have been so for long. */
  readonly discovered?: boolean;
  readonly logic?: {
    readonly before: string;
    readonly after: string;
    readonly file?: string;
    readonly commit?: string;
  };
}

type Found = Omit<Change, "asset" | "time">;

function schemaAt(asset: Asset, time: number): Found[] {
  const [old, fresh] = [schemaClaims(asset.names, time - 1), schemaClaims(asset.names, time)];
  const [before, after] = [mergeSchemas(old), mergeSchemas(fresh)];
  if (!before.complete || !after.complete) return [];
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

const firstReadings = new WeakMap<Graph, Map<string, number>>();

function firstReadingOf(graph: Graph, source: string): number | undefined {
  const firsts = firstReadings.get(graph) ?? new Map<string, number>();
  if (!firstReadings.has(graph)) {
    for (const { source: own, seen } of graph.index.scopes.values())
      firsts.set(own, Math.min(firsts.get(own) ?? FOREVER, seen[0]?.[0] ?? FOREVER));
    firstReadings.set(graph, firsts);
  }
  return firsts.get(source);
}

function edgesAt(graph: Graph, asset: Asset, time: number): Found[] {
  const links = asset.names.flatMap(({ ins }) => ins);
  const [old, fresh] = [time - 1, time].map((at) => links.filter(({ entry }) => holdsAt(entry, at)));
  if (!old || !fresh) return [];
  const only = (own: readonly Link[], at: number, others: readonly Link[], otherTime: number): [Asset, string][] => {
    const known = new Set(others.flatMap((link) => originsOf(graph, link, otherTime)));
    const all = own.flatMap((link) =>
      originsOf(graph, link, at).map((other): [Asset, string] => [other, link.entry.part.source]),
    );
    return distinctBy(all, ([other]) => other).filter(([other]) => !known.has(other));
  };
  const edges = [
    ...only(fresh, time, old, time - 1).map(([other, source]): Found => {
      const discovered = old.length === 0 && firstReadingOf(graph, source) === time;
      const summary = `${discovered ? "was first seen" : "began"} to read ${other.name}`;
      return { kind: "edge", summary, other, source, ...(discovered && { discovered }) };
    }),
    ...only(old, time - 1, fresh, time).map(
      ([other, source]): Found => ({ kind: "edge", summary: `stopped reading ${other.name}`, other, source }),
    ),
  ];
  const [ended, begun] = [old.filter((link) => !fresh.includes(link)), fresh.filter((link) => !old.includes(link))];
  // Two systems word one query differently, so where a source has both an old and a new text, only its own are compared.
  const sourcesOf = (own: readonly Link[]): string[] => own.map(({ entry }) => entry.part.source);
  const inBoth = new Set([...new Set(sourcesOf(ended))].filter((source) => sourcesOf(begun).includes(source)));
  const textsOf = (own: readonly Link[]): QuotedText[] =>
    quotedTexts(own.filter(({ entry }) => inBoth.size === 0 || inBoth.has(entry.part.source)));
  const [gone, come] = [textsOf(ended), textsOf(begun)];
  const [before, after] = [gone, come].map((texts) => texts.map(({ text }) => text).join("\n"));
  const [newest] = come;
  if (!before || !after || !newest || plainSql(before) === plainSql(after)) return edges;
  const logic = { before, after, file: newest.file, commit: newest.commit };
  return [
    {
      kind: "logic",
      summary: `its logic changed${newest.file ? ` in ${newest.file}` : ""}`,
      logic,
      source: newest.source,
    },
    ...edges,
  ];
}

function ownersAt(asset: Asset, time: number): Found[] {
  const [before, after] = [time - 1, time].map(
    (at) => mergeTraits(assetClaims(asset.names, at)).owners?.join(", ") || "nobody",
  );
  return before === after ? [] : [{ kind: "owner", summary: `its owner changed from ${before} to ${after}` }];
}

function lifecycleAt(asset: Asset, time: number): Found[] {
  return asset.names.flatMap(({ facts }) =>
    facts.flatMap(({ claim, entry }): Found[] => {
      if (claim.kind !== "lifecycle" || entry.since !== time) return [];
      const summary = claim.change === "drop" ? "it was dropped" : `it was renamed from ${claim.previous?.name}`;
      return [{ kind: "lifecycle", summary, source: entry.part.source }];
    }),
  );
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
  return [...new Set(boundsOf(own.length > 0 ? own : all))]
    .sort((a, b) => b - a)
    .flatMap((time): Change[] => {
      const [before, after] = [isThere(time - 1), isThere(time)];
      const found: Found[] =
        before && after
          ? [...schemaAt(asset, time), ...edgesAt(graph, asset, time), ...ownersAt(asset, time)]
          : [
              after
                ? { kind: "appeared", summary: "it was first seen" }
                : { kind: "vanished", summary: "no source names it any more" },
            ];
      return [...lifecycleAt(asset, time), ...found].map((change) => ({ ...change, asset, time }));
    });
}

/** When the asset was dropped, unless something has written it since. */
export function droppedAt(graph: Graph, asset: Asset): number | undefined {
  const seen = (held: readonly { entry: Entry }[]): number =>
    held.reduce(
      (latest, { entry }) => (holdsAt(entry, graph.at) ? Math.max(latest, graph.lastSeen(entry)) : latest),
      -1,
    );
  const facts = asset.names.flatMap((name) => name.facts);
  const dropped = seen(facts.filter(({ claim }) => claim.kind === "lifecycle" && claim.change === "drop"));
  const defined = seen(facts.filter(({ claim }) => claim.kind === "schema" && !claim.distance));
  return dropped > Math.max(defined, seen(asset.names.flatMap(({ ins }) => ins))) ? dropped : undefined;
}
