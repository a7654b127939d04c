import type { Asset, Graph } from "../../graph/graph.ts";
import { sameColumn } from "../../model/column-paths.ts";
import { distinctBy, sortedSet } from "../../model/grouping.ts";
import type { Remark } from "./remark.ts";
import { counterpart } from "./sides.ts";

interface Gone {
  readonly asset: Asset;
  readonly column: string;
}

/** The column that an edit takes away, and those that go with it through stars. */
function goneWith({ kind, asset, column, found }: Remark): Gone[] {
  if (!asset || !column || (kind !== "drop" && kind !== "rename")) return [];
  const starred = (found?.reached ?? []).flatMap((one) =>
    [...one.columns].flatMap(([name, mode]) => (mode === "gone" ? { asset: one.asset, column: name } : [])),
  );
  return [{ asset, column }, ...starred];
}

/** A dbt test that is left on a column which goes fails the next build. Results of other tools only tell what once ran. */
export function ofOrphanedTests(head: Graph, ofEdits: readonly Remark[]): Remark[] {
  const gone = distinctBy(ofEdits.flatMap(goneWith), ({ asset, column }) => `${asset.id}\t${column.toLowerCase()}`);
  return gone.flatMap(({ asset: before, column }): Remark[] => {
    const asset = counterpart(head, before);
    const tests = (asset ? head.claimsOn(asset) : [])
      .flatMap(({ claim }) => (claim.projectId ? (claim.checks ?? []) : []))
      .filter((test) => test.column !== undefined && sameColumn(test.column, column));
    if (tests.length === 0) return [];
    const summary = `column ${column} goes, and is still tested by ${sortedSet(tests.map(({ name }) => name)).join(", ")}`;
    return [{ kind: "orphaned-test", graph: head, asset, column, summary }];
  });
}
