import { isStar } from "../model/column-paths.ts";
import type { Column } from "../model/columns.ts";
import { distinctBy } from "../model/grouping.ts";
import type { Asset, Graph } from "./graph.ts";

/** The asset's schema; where that is not complete, also the columns that its edges name. */
export function knownColumns(graph: Graph, asset: Asset): readonly Column[] {
  const { columns, complete } = graph.schemaOf(asset);
  if (complete) return columns;
  return distinctBy([...columns, ...columnsOnEdges(graph, asset).map((name) => ({ name }))], ({ name }) =>
    name.toLowerCase(),
  );
}

export function columnsOnEdges(graph: Graph, asset: Asset): string[] {
  const names = new Set<string | null>();
  for (const edge of graph.edges(asset, "upstream"))
    for (const { to } of graph.columnEdgesOf(edge) ?? []) names.add(to);
  for (const edge of graph.edges(asset, "downstream"))
    for (const { from } of graph.columnEdgesOf(edge) ?? []) names.add(from);
  return [...names].filter((name) => name !== null).filter((name) => !isStar(name));
}
