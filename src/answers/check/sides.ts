import type { Asset, Graph } from "../../graph/graph.ts";
import type { Link } from "../../graph/nodes.ts";
import { holdsAt, isDerived } from "../../ledger/entries.ts";
import type { AssetClaim } from "../../model/claims.ts";
import { byText, sortedSet } from "../../model/grouping.ts";
import { type QuotedText, quotedTexts } from "../evidence.ts";

export const EDIT_KINDS = [
  "drop",
  "rename",
  "retype",
  "nullable",
  "logic",
  "add",
  "required",
  "new",
  "unknown",
] as const;

export const REMARK_KINDS = [
  ...EDIT_KINDS,
  "invalid",
  "incompatible",
  "no-owner",
  "no-lineage",
  "tagged-data",
  "deprecated",
  "orphaned-test",
] as const;

/** One asset on both sides of a change. */
export interface Pair {
  readonly before?: Asset;
  readonly after?: Asset;
}

export interface Sides {
  readonly base: Graph;
  readonly head: Graph;
}

/** Something that a change does to one asset's own definition. */
export interface Edit extends Pair {
  /** A column's name changed only in its case, so a reader that was edited too is taken to have followed. */
  readonly respelt?: boolean;
  readonly kind: (typeof EDIT_KINDS)[number];
  readonly column?: string;
  readonly summary: string;
  /** Its new code was not understood. */
  readonly unread?: boolean;
  /** What its readers feel: nothing of a wider type, other values of a narrower one. */
  readonly felt?: "nothing" | "values";
  readonly logic?: { readonly before: string; readonly after: string };
}

export function counterpart(graph: Graph, asset: Asset): Asset | undefined {
  const nodes = asset.names.flatMap(({ identity }) => graph.index.named(identity) ?? []);
  return nodes.map((node) => graph.topology.assetOf(node)).find(({ present }) => present);
}

export function declaredInputs(graph: Graph, asset: Asset | undefined): Link[] {
  const links = asset?.names.flatMap(({ ins }) => ins) ?? [];
  // Code whose tables are only guessed at is code all the same.
  const isCode = ({ entry, claim }: Link): boolean =>
    claim.basis === "declared" || (claim.basis === "inferred" && isDerived(entry));
  return links.filter((link) => isCode(link) && holdsAt(link.entry, graph.at));
}

export function statementsOf(graph: Graph, asset: Asset | undefined): QuotedText[] {
  const own = quotedTexts(declaredInputs(graph, asset).filter(({ entry }) => isDerived(entry)));
  // The branches of one template start on one line, and their texts would sort by their layout.
  return own.sort(
    (a, b) =>
      byText(a.file ?? "", b.file ?? "") ||
      (a.line ?? 0) - (b.line ?? 0) ||
      byText(a.record, b.record) ||
      byText(a.text, b.text),
  );
}

/** What dbt projects say of the asset as a node of theirs. */
export function nodesOf(graph: Graph, asset: Asset | undefined): AssetClaim[] {
  return (asset ? graph.claimsOn(asset) : []).flatMap(({ claim }) => (claim.projectId ? claim : []));
}

export function isNode(graph: Graph, asset: Asset | undefined): boolean {
  return nodesOf(graph, asset).length > 0;
}

/** A dbt source only points at a table, and so does not make it. */
export function isCreated(graph: Graph, asset: Asset | undefined): boolean {
  return (asset ? graph.claimsOn(asset) : []).some(({ claim, entry }) =>
    claim.projectId ? claim.properties?.resource !== "source" : isDerived(entry) && !entry.run,
  );
}

/** All that is said of an asset and of its inputs' names. The same part has the same hash on both sides. */
function markOf(graph: Graph, asset: Asset): string {
  const marks = asset.names.flatMap(({ id, facts, ins }) => [
    id,
    ...[...facts, ...ins].flatMap(({ entry }) => (holdsAt(entry, graph.at) ? entry.scope + entry.part.hash : [])),
    ...ins.flatMap(({ entry, from }) => (holdsAt(entry, graph.at) ? graph.topology.assetOf(from).id : [])),
  ]);
  return sortedSet(marks).join();
}

export function isUntouched({ base, head }: Sides, { before, after }: Pair): boolean {
  return !!before && !!after && markOf(base, before) === markOf(head, after);
}
