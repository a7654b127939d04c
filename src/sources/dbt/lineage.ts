import type { AssetName } from "../../model/assets.ts";
import type { EdgeClaim } from "../../model/claims.ts";
import { SWITCHED_OFF } from "../../model/dbt.ts";
import { type Gap, type GapPlace, gap } from "../../model/gaps.ts";
import type { SqlLogic } from "../../model/logic.ts";
import { mentionsIn } from "../../model/mentions.ts";
import { withoutHoles, withSnapshotColumns } from "../../templates/dbt/index.ts";
import { databaseOf, externalLocation, isEphemeral, jobOf, spelling } from "./names.ts";
import type { Member, Project } from "./project.ts";
import { assetOfLost, type Link, snapshotColumns, templateOf } from "./template.ts";

/** Where one node's data comes from. */
export interface Lineage {
  readonly edges: readonly EdgeClaim[];
  readonly logic?: SqlLogic;
  readonly gaps?: readonly Gap[];
  /** dbt did not compile the node this time, so its earlier column edges stand. */
  readonly uncompiled?: boolean;
}

function edgeInto(member: Member, from: AssetName, how: string, link: Link | undefined, project: Project): EdgeClaim {
  const { id, origin, original_file_path: path } = member;
  const doubt = origin?.doubt ?? (link?.isSwitched ? SWITCHED_OFF : undefined);
  const record = `dbt ${how} in ${id}`;
  return {
    kind: "edge",
    from,
    to: member.asset,
    via: jobOf(member),
    basis: "declared",
    ...(doubt && { doubt }),
    evidence: origin
      ? { record, file: origin.file, line: link?.line ?? origin.line }
      : { record: path ? `${record} (${path})` : record, file: project.file },
  };
}

export function dependencyEdge(parent: Member, member: Member, project: Project): EdgeClaim {
  const link = member.origin?.links.find(({ id }) => id === parent.id);
  return edgeInto(member, parent.asset, parent.resource_type === "source" ? "source" : "ref", link, project);
}

export function dependencyEdges(member: Member, project: Project): EdgeClaim[] {
  const lost = member.origin?.links.filter(({ id }) => id === undefined) ?? [];
  return [
    ...member.parents.map((parent) => dependencyEdge(parent, member, project)),
    ...lost.map((link) => edgeInto(member, assetOfLost(link, project), link.kind, link, project)),
  ];
}

/** Where a gap about a node is. */
export function placeOfGap({ origin, asset }: Member, project: Project): GapPlace {
  return { file: origin?.file ?? project.file, about: asset };
}

export function modelLineage(member: Member, project: Project): Lineage {
  const { id, origin } = member;
  const edges = dependencyEdges(member, project);
  const queried = origin?.queried?.map((name) => `from ${withoutHoles(name)}`).join(" ");
  const place = { ...placeOfGap(member, project), ...(queried && { mentions: mentionsIn(queried) }) };
  if (member.language === "python") return { edges, gaps: [gap("dbt-python", { id }, place)] };
  const code = member.compiled_code ?? member.compiled_sql;
  const compiled = code?.trim() ? asStatement(withSnapshotColumns(code, snapshotColumns(member)), member) : undefined;
  const template = templateOf(member, project);
  const built = compiled === undefined ? undefined : sqlLogic(member, project, compiled, `compiled SQL of ${id}`);
  if (template && (built || origin)) {
    const { text, model, tables } = template;
    const plain = built ?? sqlLogic(member, project, text, `SQL of ${id}`);
    const evidence = built || !origin ? plain.evidence : { ...plain.evidence, file: origin.file, line: origin.line };
    const whole = { text: asStatement(text, member), tables: { ...plain.tables, ...tables }, evidence };
    const gaps = queried ? [gap("template-value", { name: "run_query" }, place)] : [];
    return { edges, gaps, logic: { ...plain, ...whole, dbt: { ...model, compiled } } };
  }
  if (built) return { edges, logic: built };
  return { edges, uncompiled: true, gaps: [gap("dbt-uncompiled", { id }, placeOfGap(member, project))] };
}

/** The code of a semantic view is not a query, but what follows its name in Snowflake's statement. */
function asStatement(code: string, member: Member): string {
  const isSemantic = member.config?.materialized === "semantic_view";
  return isSemantic ? `create semantic view ${member.relation_name ?? member.asset.name} ${code}` : code;
}

/** A query that defines the node, with each name that dbt may have written in it tied to its node's asset. */
export function sqlLogic(member: Member, project: Project, text: string, record: string): SqlLogic {
  const tables: Record<string, AssetName> = {};
  const ctes: Record<string, AssetName> = {};
  const reached = new Set([member, ...member.parents]);
  for (const node of reached) {
    if (node !== member && isEphemeral(node)) {
      // The CTE is named for the model up to dbt 1.7, and for its alias after.
      for (const name of [node.name, node.alias ?? node.name]) ctes[`__dbt__cte__${name.toLowerCase()}`] = node.asset;
      for (const parent of node.parents) reached.add(parent);
    }
    const written = spelling(node);
    if (written === undefined || externalLocation(node) !== undefined) continue;
    tables[written] = node.asset;
    tables[node.asset.name.toLowerCase()] = node.asset;
  }
  return {
    kind: "sql",
    text,
    dialect: project.dialect,
    namespace: project.namespace,
    database: databaseOf(member),
    schema: member.schema ?? undefined,
    into: member.asset,
    via: jobOf(member),
    tables,
    ctes,
    basis: "declared",
    evidence: { record, file: project.file },
  };
}
