import type { Asset, Edge, Graph } from "../../graph/graph.ts";
import { type Gap, textOf } from "../../model/gaps.ts";
import { type ImpactOptions, impact } from "../impact.ts";
import { invalid, type Remark } from "./remark.ts";
import { counterpart, type Pair, type Sides } from "./sides.ts";

function lostCalls(graph: Graph, asset: Asset | undefined): Gap[] {
  return (asset ? graph.gapsAbout(asset) : []).flatMap(({ claim }) => (claim.code === "dbt-lost-ref" ? claim : []));
}

/** A `ref` or `source` that no longer names a node. One that never did may be of a package that is not installed. */
export function ofLostCalls({ base, head }: Sides, { before, after }: Pair): Remark[] {
  const lost = lostCalls(head, after);
  if (!after || lost.length === 0) return [];
  const known = new Set(lostCalls(base, before).map(textOf));
  const isNode = (graph: Graph, asset: Asset | undefined): boolean =>
    asset !== undefined && graph.claimsOn(asset).some(({ claim }) => claim.projectId);
  const wasNode = head
    .edges(after, "upstream")
    .some(({ from }) => !isNode(head, from) && isNode(base, counterpart(base, from)));
  return lost
    .filter((gap) => !known.has(textOf(gap)))
    .map((gap) =>
      wasNode
        ? invalid(head, after, textOf(gap), gap)
        : { kind: "unknown", graph: head, asset: after, summary: textOf(gap), gap },
    );
}

/** A model that becomes ephemeral loses its table, which all but dbt's own `ref` need. */
export function ofEphemeral({ base, head }: Sides, { before, after }: Pair): Remark[] {
  const isEphemeral = (graph: Graph, asset: Asset): boolean =>
    graph.claimsOn(asset).some(({ claim }) => claim.properties?.materialized === "ephemeral");
  if (!before || !after || !isEphemeral(head, after) || isEphemeral(base, before)) return [];
  const isByRef = (edge: Edge): boolean =>
    head.linksOf(edge).some(({ claim }) => claim.evidence.record.startsWith("dbt ref in "));
  const amend: ImpactOptions["amend"] = (arrival, from, { edge }) =>
    from.asset === after && isByRef(edge) ? undefined : arrival;
  const found = impact(head, { asset: after }, "drop", { blocked: true, amend });
  return [{ kind: "drop", graph: head, asset: after, summary: "it becomes ephemeral, and so has no table", found }];
}
