import { count } from "../../model/count.ts";
import { groupBy } from "../../model/grouping.ts";
import type { OutputOf } from "../../operations/all.ts";
import { bold, dim, warning } from "../terminal.ts";
import { gapLines, kindOf, type Lines, nameOf } from "./layout.ts";

type Lineage = OutputOf<"upstream">;
type Link = Lineage["edges"][number];

/** Deeper than this the tree stops moving right, and each line gives its depth. */
const DEEPEST_INDENT = 40;

function keyOf(id: string, column: string | null | undefined): string {
  return column === undefined ? id : `${id}\t${column?.toLowerCase() ?? ""}`;
}

function marksOf(links: readonly Link[]): string[] {
  const marks = links.flatMap(({ how, masking, unknown, status, state, via, through, hidden }) => [
    dim(how ?? ""),
    masking ? dim("masked") : "",
    unknown ? warning("columns unknown") : "",
    status === "unconfirmed" ? warning(status) : "",
    state === "live" ? "" : warning(state),
    via && !how ? dim(`via ${via.replace(/^job:/, "")}`) : "",
    through ? dim(`through ${through.join(", ")}`) : "",
    hidden ? dim(`over ${count(hidden.length, "hidden hop")}`) : "",
  ]);
  return [...new Set(marks)].filter(Boolean);
}

/** Each node's branches are drawn once, where it is nearest to the start. */
export function lineageLines({ direction, nodes, edges, omitted, gaps }: Lineage): Lines {
  const ends = (link: Link): string[] => {
    const both = [keyOf(link.from, link.fromColumn), keyOf(link.to, link.toColumn)];
    return direction === "upstream" ? both.reverse() : both;
  };
  const byKey = new Map(nodes.map((node) => [keyOf(node.id, node.column), node]));
  const leaving = groupBy(edges, (link) => ends(link)[0]);
  const [root = ""] = byKey.keys();
  const parents = new Map<string, string | undefined>([[root, undefined]]);
  for (const key of parents.keys()) {
    for (const link of leaving.get(key) ?? [])
      if (!parents.has(ends(link)[1] ?? "")) parents.set(ends(link)[1] ?? "", key);
  }

  const lines: string[] = [];
  const stack: { key: string; parent?: string; links: readonly Link[]; lead: string; below: string; depth: number }[] =
    [{ key: root, links: [], lead: "", below: "", depth: 0 }];
  for (let item = stack.pop(); item; item = stack.pop()) {
    const { key, parent, links, lead, below, depth } = item;
    const node = byKey.get(key);
    if (!node) continue;
    const branches = [...groupBy(leaving.get(key) ?? [], (link) => ends(link)[1] ?? "")];
    const here = parents.get(key) === parent;
    const note = here ? node.beyond > 0 && `${node.beyond} more beyond` : branches.length > 0 && "continued elsewhere";
    const name = depth === 0 ? bold(nameOf(node)) : nameOf(node);
    lines.push(
      [
        `${lead}${name}`,
        kindOf(node),
        ...marksOf(links),
        depth > DEEPEST_INDENT && dim(`depth ${depth}`),
        note && dim(`(${note})`),
      ]
        .filter(Boolean)
        .join("  "),
    );
    for (const [position, [far, own]] of (here ? branches : []).toReversed().entries()) {
      const deeper = depth < DEEPEST_INDENT ? (position === 0 ? "   " : "│  ") : "";
      stack.push({
        key: far,
        parent: key,
        links: own,
        lead: below + (position === 0 ? "└─ " : "├─ "),
        below: below + deeper,
        depth: depth + 1,
      });
    }
  }
  return [
    lines,
    edges.length === 0 && omitted.beyondDepth + omitted.filtered === 0 && `Nothing is known ${direction} of it.`,
    omitted.beyondDepth > 0 &&
      dim(`Not shown: ${count(omitted.beyondDepth, "edge")} beyond this depth. Raise --depth.`),
    omitted.filtered > 0 && dim(`Not shown: ${count(omitted.filtered, "asset")} that the filter hides.`),
    omitted.rowEdges > 0 &&
      dim(`Not shown: ${count(omitted.rowEdges, "join or filter column")} along the way. Add --rows.`),
    gapLines(gaps),
  ];
}
