import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { DbtModel } from "../model/dbt.ts";
import { type Earlier, nodeIn } from "./dbt-names.ts";

function modelIn({ logic = [] }: Earlier): DbtModel | undefined {
  return logic.flatMap((one) => (one.kind === "sql" && one.dbt) || [])[0];
}

/** By id, the nodes that were read from source, each with the target that its project was read for. */
function writtenIn(reports: readonly Earlier[]): Map<string, { report: Earlier; target?: DbtModel["target"] }> {
  const targets = new Map<string, DbtModel["target"]>();
  for (const report of reports) {
    const target = modelIn(report)?.target;
    if (target) targets.set(posix.dirname(report.place), target);
  }
  return new Map(
    reports.flatMap((report) => {
      const node = nodeIn(report);
      const target = targets.get(posix.dirname(report.place));
      return node?.properties?.file ? [[node.projectId, { report, target }] as const] : [];
    }),
  );
}

function placementOf(report: Earlier): unknown {
  const { schema, dataset, database, project, catalog, target_schema, target_database } = modelIn(report)?.config ?? {};
  return [schema, dataset, database, project, catalog, target_schema, target_database];
}

/**
 * The ids of the nodes that the change itself moves to another schema or database. That can be told from a build in
 * another place only where both sides are read from source, for one target.
 */
export function movedNodes(head: readonly Earlier[], base: readonly Earlier[]): Set<string> {
  const earlier = writtenIn(base);
  const moved = [...writtenIn(head)].filter(([id, { report, target }]) => {
    const before = earlier.get(id);
    const [now, then] = [nodeIn(report)?.asset, before && nodeIn(before.report)?.asset];
    if (!before || !now || !then || now.name.toLowerCase() === then.name.toLowerCase()) return false;
    // A name with more or fewer parts has gained or lost a stand-in for a place that is not known.
    const isComparable = now.namespace === then.namespace && now.name.split(".").length === then.name.split(".").length;
    // Names that come from a manifest are those of wherever it was built.
    const hasManifest = [report, before.report].some(({ place }) => posix.dirname(place).endsWith(".json"));
    return (
      isComparable &&
      isDeepStrictEqual(target, before.target) &&
      !(hasManifest && isDeepStrictEqual(placementOf(report), placementOf(before.report)))
    );
  });
  return new Set(moved.map(([id]) => id));
}
