import type { Asset, Direction, Edge, Graph } from "../../graph/graph.ts";
import { type Gap, type GapCode, textOf } from "../../model/gaps.ts";
import { type ImpactOptions, impact } from "../impact.ts";
import { invalid, type Remark } from "./remark.ts";
import { counterpart, isNode, nodesOf, type Pair, type Sides } from "./sides.ts";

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

/** A variable with no default, or a docs block, that a node comes to lack. A new variable may be given by `--vars`. */
export function ofLacking({ base, head }: Sides, { before, after }: Pair): Remark[] {
  const [old, fresh] = [nodesOf(base, before)[0]?.properties, nodesOf(head, after)[0]?.properties];
  // A manifest does not tell what a node lacked.
  if (!after || (old && !old.file)) return [];
  const known = old?.lacks?.split(", ") ?? [];
  const calls = fresh?.lacks?.split(", ").filter((call) => !known.includes(call)) ?? [];
  return calls.map((call): Remark => {
    const summary = `it calls ${call}, which the project does not define`;
    const isSure = call.startsWith("doc(") || old?.code === fresh?.code;
    return isSure ? invalid(head, after, summary) : { kind: "unknown", graph: head, asset: after, summary };
  });
}

function isByRef(graph: Graph, edge: Edge): boolean {
  return graph.linksOf(edge).some(({ claim }) => claim.evidence.record.startsWith("dbt ref in "));
}

/** dbt refuses a model that begins to refer to one which is built from it. */
export function ofCycle({ base, head }: Sides, { before, after }: Pair): Remark[] {
  const refsOf = (graph: Graph, asset: Asset, direction: Direction): Edge[] =>
    graph.edges(asset, direction).filter((edge) => isByRef(graph, edge) && graph.standingOf(edge) !== "unconfirmed");
  const known = new Set(before ? refsOf(base, before, "upstream").map(({ from }) => from) : []);
  const added = (after ? refsOf(head, after, "upstream") : []).filter(
    ({ from }) => !known.has(counterpart(base, from) ?? from),
  );
  if (!after || added.length === 0) return [];
  const below = new Set([after]);
  for (const asset of below) for (const { to } of refsOf(head, asset, "downstream")) below.add(to);
  return added.flatMap(({ from }) =>
    below.has(from) ? invalid(head, after, `it begins to refer to ${from.name}, which is built from it`) : [],
  );
}

/** A model that becomes ephemeral loses its table, which all but dbt's own `ref` need. */
export function ofEphemeral({ base, head }: Sides, { before, after }: Pair): Remark[] {
  const isEphemeral = (graph: Graph, asset: Asset): boolean =>
    graph.claimsOn(asset).some(({ claim }) => claim.properties?.materialized === "ephemeral");
  if (!before || !after || !isEphemeral(head, after) || isEphemeral(base, before)) return [];
  const amend: ImpactOptions["amend"] = (arrival, from, { edge }) =>
    from.asset === after && isByRef(head, edge) ? undefined : arrival;
  const found = impact(head, { asset: after }, "drop", { blocked: true, amend });
  return [{ kind: "drop", graph: head, asset: after, summary: "it becomes ephemeral, and so has no table", found }];
}
