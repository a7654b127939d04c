import type { Link } from "../ledger/graph/claim-index.ts";
import type { Asset, Edge, Graph } from "../ledger/graph/graph.ts";
import { type Part, type UnpackedPart, unpack } from "../ledger/parts/parts.ts";
import type { Basis, EdgeClaim, Evidence } from "../model/claims.ts";
import type { ColumnEdge } from "../model/columns.ts";
import type { EdgeState } from "../model/confidence.ts";
import { distinctBy } from "../model/grouping.ts";
import { FOREVER } from "../model/time.ts";

/** One claim for an edge, with the record behind it. */
export interface LinkEvidence extends Evidence {
  readonly source: string;
  readonly basis: Basis;
  readonly doubt?: string;
  readonly state: EdgeState;
  readonly from: Asset;
  readonly to: Asset;
  readonly job?: Asset;
  readonly run?: string;
  readonly since: number;
  readonly until?: number;
  readonly lastSeen: number;
  readonly through: readonly string[];
  readonly columns?: readonly ColumnEdge[];
}

/** Edges into one asset mostly share a part, so the last one unpacked is kept. */
let last: { part: Part; statement: UnpackedPart } | undefined;

/** The link's claim with its columns, expressions and text. */
export function wholeClaim({ entry: { part }, position, claim }: Link): EdgeClaim {
  if (last?.part !== part) last = { part, statement: unpack(part) };
  const edges = last.statement.claims.flatMap((one) => (one.kind === "edge" ? one : []));
  const whole = last.statement.claims[position];
  if (whole?.kind !== "edge") return claim;
  // A long statement is quoted by only one of its edges.
  const {
    line,
    record,
    text = edges.find(({ evidence }) => evidence.text && evidence.line === line && evidence.record === record)?.evidence
      .text,
  } = whole.evidence;
  return text === undefined ? whole : { ...whole, evidence: { ...whole.evidence, text } };
}

/** Without `whole`, the records' text and columns stay packed. */
export function evidenceOf(graph: Graph, link: Link, whole: boolean): LinkEvidence {
  const { entry } = link;
  const claim = whole ? wholeClaim(link) : link.claim;
  const scope = graph.index.scopes.get(entry.scope);
  const lastSeen = graph.lastSeen(entry);
  const isLatest =
    scope !== undefined && entry.until === FOREVER && scope.lastTime <= graph.at && !scope.lastHash.startsWith("3");
  return {
    ...claim.evidence,
    source: entry.part.source,
    basis: claim.basis,
    doubt: claim.doubt,
    state: graph.stateOfLink(link),
    from: graph.topology.assetOf(link.from),
    to: graph.topology.assetOf(link.to),
    job: link.via && graph.topology.assetOf(link.via),
    run: (isLatest ? scope.lastRun : entry.run) || undefined,
    since: entry.since,
    until: entry.until <= graph.at ? entry.until : undefined,
    lastSeen,
    through: claim.through ?? [],
    columns: whole ? claim.columns : undefined,
  };
}

/** The temporary and excluded assets that an edge passes. */
export function passedBy(graph: Graph, edge: Edge): string[] {
  const hidden = edge.hops?.flatMap(({ to }) => (to === edge.to ? [] : to.name)) ?? [];
  return [...new Set([...graph.linksOf(edge).flatMap(({ claim }) => claim.through ?? []), ...hidden])];
}

/** The edge between two assets with all its claims, ended ones too. */
export function edgeBetween(graph: Graph, from: Asset, to: Asset): Edge | undefined {
  const own = graph.edges(to, "upstream", 0).find((edge) => edge.from === from);
  return (
    own ??
    [
      ...graph.edgesVia(from).filter((edge) => edge.to === to),
      ...graph.edgesVia(to).filter((edge) => edge.from === from),
    ][0]
  );
}

/** The distinct texts (SQL, mostly) by which an asset is written at one time. */
export function quotedTexts(links: readonly Link[]): (Evidence & { readonly text: string; readonly source: string })[] {
  const texts = links.flatMap((link) => {
    const { text, ...evidence } = link.entry.part.texts ? wholeClaim(link).evidence : link.claim.evidence;
    return text === undefined ? [] : { ...evidence, text, source: link.entry.part.source };
  });
  return distinctBy(texts, ({ text }) => text);
}
