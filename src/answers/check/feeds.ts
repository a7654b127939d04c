import type { Asset, Graph } from "../../graph/graph.ts";
import type { Link } from "../../graph/nodes.ts";
import { isDerived } from "../../ledger/entries.ts";
import { isStar } from "../../model/column-paths.ts";
import { addTo, sortedSet } from "../../model/grouping.ts";
import { plainSql } from "../changes.ts";
import { wholeClaim } from "../evidence.ts";
import { counterpart, declaredInputs, type Pair, type Sides } from "./sides.ts";

export const ROWS = "";

/** The links of code that is no SQL, such as a data frame's steps. It has no text to compare, only its columns. */
export function stepsInto(graph: Graph, asset: Asset | undefined): Link[] {
  return declaredInputs(graph, asset).filter(({ entry }) => !isDerived(entry) && !entry.run);
}

/** Without its layout and its style of quotes, and under the old names of renamed columns. */
function plainCode(expression: string, formerly: (name: string) => string): string {
  return expression
    .replace(/\w+/g, (word) => (formerly(word) === word.toLowerCase() ? word : formerly(word)))
    .replace(/[\s"'\\]|,(?=\s*[)\]])/g, "");
}

/** What feeds each column, and the rows, in words that are the same on both sides. */
export function feedsOf(
  graph: Graph,
  base: Graph,
  links: readonly Link[],
  formerly: (name: string) => string = (name) => name.toLowerCase(),
): Map<string, string> {
  const feeds = new Map<string, string[]>();
  for (const link of links) {
    const input = graph.topology.assetOf(link.from);
    const id = (counterpart(base, input) ?? input).id;
    const { columns = [], constants = [], through } = wholeClaim(link);
    addTo(feeds, ROWS, id);
    for (const column of constants) addTo(feeds, formerly(column), "");
    for (const { from, to, how, expression = "" } of columns) {
      // The statements that fill a temporary table are not among the texts that are compared.
      const ofSql = through ? plainSql(expression).toLowerCase() : "";
      const detail = isDerived(link.entry) ? ofSql : plainCode(expression, formerly);
      addTo(
        feeds,
        to === null ? ROWS : formerly(to),
        isStar(from) && to !== null ? "*" : `${id}\t${formerly(from)}\t${how}\t${detail}`,
      );
    }
  }
  return new Map([...feeds].map(([column, own]) => [column, sortedSet(own).join("\n")]));
}

export function stepsDiffer({ base, head }: Sides, { before, after }: Pair): boolean {
  const [old, fresh] = [feedsOf(base, base, stepsInto(base, before)), feedsOf(head, base, stepsInto(head, after))];
  return old.size !== fresh.size || [...old].some(([column, feed]) => fresh.get(column) !== feed);
}

/** Whether every column that these links fill is known by name. */
export function areSpeltOut(links: readonly Link[]): boolean {
  return links.every((link) => wholeClaim(link).columns?.every(({ to }) => to === null || !isStar(to)));
}

/** Whether code that was and is there has another digest: of what its columns do not tell, or of its steps. */
export function digestsDiffer({ base, head }: Sides, { before, after }: Pair, kind: "digest" | "steps"): boolean {
  const digestsOf = (links: readonly Link[]): string =>
    sortedSet(links.flatMap(({ claim }) => claim[kind] ?? [])).join();
  const [old, fresh] = [digestsOf(stepsInto(base, before)), digestsOf(stepsInto(head, after))];
  return old !== "" && fresh !== "" && old !== fresh;
}
