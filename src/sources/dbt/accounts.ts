import { type Claim, HEARSAY } from "../../model/claims.ts";
import type { Gap } from "../../model/gaps.ts";
import type { Reading } from "../../model/readings.ts";
import type { Account } from "../../model/reports.ts";
import { dbtJobAliases } from "../../model/sameness.ts";
import { type Catalog, catalogColumns, catalogReadings } from "./catalog.ts";
import { hookGaps } from "./hooks.ts";
import { dependencyEdges, type Lineage, modelLineage } from "./lineage.ts";
import { jobOf } from "./names.ts";
import type { Member, Project } from "./project.ts";
import { metricLineage, savedQueryLineage, semanticModelLineage, VALUE } from "./semantics.ts";
import { assetClaim, documentedColumns } from "./traits.ts";

/** Where the catalog's accounts lie. It is under the manifest, as a scan may cover nothing else. */
export function catalogPlace(manifestPlace: string): string {
  return `${manifestPlace}/catalog`;
}

export function* accountsOf(
  member: Member,
  project: Project,
  place: string,
  catalog: Catalog | undefined,
  readings: readonly Reading[],
): Iterable<Account> {
  const { id, asset } = member;
  const scope = `dbt:${project.namespace}:${id}:${asset.name}`;
  if (member.foreign) {
    // Its own project speaks for it, under the scope above.
    const user = `${scope}:used by ${project.name}`;
    yield { scope: user, place: `${place}/${id}`, claims: [{ kind: "asset", asset, localNames: [id] }], readings };
    return;
  }
  const { edges, logic, gap, uncompiled } = lineageOf(member, project);
  const claims: Claim[] = [assetClaim(member, project), ...edges];
  // A job on no edge is not in the graph, and its other names must not put it there.
  const job = edges.length > 0 ? jobOf(member) : undefined;
  if (job) claims.push(...dbtJobAliases(job, asset));

  const listed = catalogColumns(catalog, id);
  if (listed.length > 0 && (member.resource_type === "source" || member.resource_type === "seed")) {
    // Only the catalog knows these columns. In an account of their own, they outlive a catalog that is broken.
    yield {
      scope: `${scope}:catalog`,
      place: `${catalogPlace(place)}/${id}`,
      claims: [{ kind: "schema", asset, columns: listed }],
    };
  } else if (listed.length > 0) claims.push({ kind: "schema", asset, columns: listed, distance: HEARSAY });
  const documented = documentedColumns(member);
  if (documented.length > 0) claims.push({ kind: "schema", asset, columns: documented, partial: true });
  if (member.resource_type === "metric") claims.push({ kind: "schema", asset, columns: [{ name: VALUE }] });

  yield {
    scope,
    place: `${place}/${id}`,
    mode: uncompiled ? "partial" : "full",
    claims,
    logic: logic ? [logic] : [],
    gaps: [
      ...(gap ? [gap] : []),
      ...hookGaps(member, project),
      ...member.missing.map((parent) => missingGap(member, parent, project)),
    ],
    readings: [...readings, ...catalogReadings(catalog, id, asset)],
  };
}

function lineageOf(member: Member, project: Project): Lineage {
  switch (member.resource_type) {
    case "model":
    case "snapshot":
      return modelLineage(member, project);
    case "semantic_model":
      return semanticModelLineage(member, project);
    case "metric":
      return metricLineage(member, project);
    case "saved_query":
      return savedQueryLineage(member, project);
    default:
      return { edges: dependencyEdges(member, project) };
  }
}

function missingGap(member: Member, parent: string, project: Project): Gap {
  const message = `${member.id} depends on ${parent}, which the manifest does not describe. If that is of another project, scan the two together.`;
  return { kind: "read", message, file: project.file, about: member.asset };
}
