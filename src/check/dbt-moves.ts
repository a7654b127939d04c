import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { DbtModel } from "../model/dbt.ts";
import { type Earlier, earlierNodeFinder, modelsIn, nodeIn } from "./dbt-names.ts";

/** By its place, the target that each project was read for. */
function targetsIn(reports: readonly Earlier[]): Map<string, DbtModel["target"]> {
  return new Map(
    reports.flatMap((report) => {
      const target = modelsIn(report)[0]?.target;
      return target ? [[posix.dirname(report.place), target] as const] : [];
    }),
  );
}

function placementOf(report: Earlier): unknown {
  const { schema, dataset, database, project, catalog, target_schema, target_database } =
    modelsIn(report)[0]?.config ?? {};
  return [schema, dataset, database, project, catalog, target_schema, target_database];
}

/**
 * The nodes that the change itself moves to another schema or database. That can be told from a build in
 * another place only where both sides are read from source, for one target.
 */
export function movedNodes(head: readonly Earlier[], base: readonly Earlier[]): Set<Earlier> {
  const [earlierOf, targets, earlierTargets] = [earlierNodeFinder(head, base), targetsIn(head), targetsIn(base)];
  const moved = head.filter((report) => {
    const before = earlierOf(report);
    const [now, then] = [report, before ?? {}].map(nodeIn).map((node) => node?.properties?.file && node.asset);
    if (!before || !now || !then || now.name.toLowerCase() === then.name.toLowerCase()) return false;
    // A name with more or fewer parts has gained or lost a stand-in for a place that is not known.
    const isComparable = now.namespace === then.namespace && now.name.split(".").length === then.name.split(".").length;
    const [project, earlierProject] = [posix.dirname(report.place), posix.dirname(before.place)];
    // Names that come from a manifest are those of wherever it was built.
    const hasManifest = project.endsWith(".json") || earlierProject.endsWith(".json");
    return (
      isComparable &&
      isDeepStrictEqual(targets.get(project), earlierTargets.get(earlierProject)) &&
      !(hasManifest && isDeepStrictEqual(placementOf(report), placementOf(before)))
    );
  });
  return new Set(moved);
}
