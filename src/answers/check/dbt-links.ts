import type { Asset, Edge, Graph } from "../../graph/graph.ts";
import { type Gap, type GapCode, textOf } from "../../model/gaps.ts";
import { type ImpactOptions, impact } from "../impact.ts";
import { invalid, type Remark } from "./remark.ts";
import { counterpart, isNode, type Pair, type Sides } from "./sides.ts";

/** The gaps of a name that nothing in the project defines. */
const UNDEFINED: ReadonlySet<string> = new Set<GapCode>([
  "dbt-lost-ref",
  "dbt-lost-input",
  "dbt-semantic-field",
  "template-macro",
]);

function undefinedIn(graph: Graph, asset: Asset | undefined): Gap[] {
  return (asset ? graph.gapsAbout(asset) : []).flatMap(({ claim }) => (UNDEFINED.has(claim.code) ? claim : []));
}

/** A name that a dbt node uses, and that no longer means anything. One that never did may be of a package that is not installed. */
export function ofUndefined({ base, head }: Sides, { before, after }: Pair): Remark[] {
  const gaps = undefinedIn(head, after);
  if (!after || gaps.length === 0 || !isNode(head, after)) return [];
  const known = new Set(undefinedIn(base, before).map(textOf));
  const hasLostNode = head
    .edges(after, "upstream")
    .some(({ from }) => !isNode(head, from) && isNode(base, counterpart(base, from)));
  const isEdited = !before || base.traitsOf(before).properties?.checksum !== head.traitsOf(after).properties?.checksum;
  return gaps.flatMap((gap): Remark[] => {
    // A model may well begin to call a package's macro.
    if (known.has(textOf(gap)) || (gap.code === "template-macro" && isEdited)) return [];
    const isSure = gap.code === "dbt-lost-ref" ? hasLostNode : gap.code === "dbt-lost-input" && before !== undefined;
    if (isSure) return [invalid(head, after, textOf(gap), gap)];
    const found = impact(head, { asset: after }, "logic", { first: "unknown" });
    return [{ kind: "unknown", graph: head, asset: after, summary: textOf(gap), gap, found }];
  });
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
