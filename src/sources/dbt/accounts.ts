import { type Claim, HEARSAY } from "../../model/claims.ts";
import { referenceKey } from "../../model/dbt.ts";
import { type Gap, gap } from "../../model/gaps.ts";
import { mentionsOfNames } from "../../model/mentions.ts";
import type { Reading } from "../../model/readings.ts";
import type { Account } from "../../model/reports.ts";
import { dbtJobAliases } from "../../model/sameness.ts";
import { ADAPTER } from "../../templates/dbt/index.ts";
import { type Catalog, catalogColumns, catalogReadings } from "./catalog.ts";
import { hookGaps } from "./hooks.ts";
import { dependencyEdge, dependencyEdges, type Lineage, modelLineage, placeOfGap } from "./lineage.ts";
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
  const lost = lostGaps(member, project);
  // What it refers to may be in the file that is broken. Its earlier lineage then stays, and no name is guessed.
  const waits = lost.length > 0 && project.isDamaged;
  const known: Lineage = { edges: member.parents.map((parent) => dependencyEdge(parent, member, project)) };
  const { edges, logic, gaps = [], uncompiled } = waits ? known : lineageOf(member, project);
  const claims: Claim[] = [assetClaim(member, project), ...edges];
  // A job on no edge is not in the graph, and its other names must not put it there.
  const job = edges.length > 0 ? jobOf(member) : undefined;
  if (job) claims.push(...dbtJobAliases(job, asset));

  const listed = catalogColumns(catalog, id);
  const header = member.origin?.header ?? [];
  if (header.length > 0 && header.join().toLowerCase() !== listed.map(({ name }) => name.toLowerCase()).join()) {
    claims.push({ kind: "schema", asset, columns: header.map((name) => ({ name })) });
  } else if (listed.length > 0 && (member.resource_type === "source" || member.resource_type === "seed")) {
    // Only the catalog knows these columns. In an account of their own, they outlive a catalog that is broken.
    yield {
      scope: `${scope}:catalog`,
      place: `${catalogPlace(place)}/${id}`,
      claims: [{ kind: "schema", asset, columns: listed }],
    };
  } else if (listed.length > 0) claims.push({ kind: "schema", asset, columns: listed, distance: HEARSAY });
  const documented = documentedColumns(member.columns ?? {});
  if (documented.length > 0) claims.push({ kind: "schema", asset, columns: documented, partial: true });
  if (member.resource_type === "metric") claims.push({ kind: "schema", asset, columns: [{ name: VALUE }] });

  yield {
    scope,
    place: `${place}/${id}`,
    mode: waits ? "additive" : uncompiled ? "partial" : "full",
    claims,
    logic: logic ? [logic] : [],
    gaps: [
      ...gaps,
      ...lost,
      ...hookGaps(member, project),
      ...(member.origin?.dependsOnAdapter
        ? [gap("template-value", { name: ADAPTER }, placeOfGap(member, project))]
        : []),
      ...(member.resource_type === "seed" && member.origin && !member.origin.header
        ? [gap("dbt-seed-header", {}, placeOfGap(member, project))]
        : []),
      ...namesakeGaps(member, project),
      ...member.missing.map((parent) => gap("dbt-missing-node", { id, parent }, placeOfGap(member, project))),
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

function lostGaps(member: Member, project: Project): Gap[] {
  return (member.origin?.links ?? []).flatMap((link) =>
    link.id
      ? []
      : gap("dbt-lost-ref", { call: referenceKey(link) }, { ...placeOfGap(member, project), line: link.line }),
  );
}

function namesakeGaps(member: Member, project: Project): Gap[] {
  return (member.origin?.namesakes ?? []).map(({ file: path, links }) => {
    const mentions = mentionsOfNames(links.map(({ name }) => name));
    return gap("dbt-namesake", { path }, { ...placeOfGap(member, project), mentions });
  });
}
