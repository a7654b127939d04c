import type { AssetName } from "../../model/assets.ts";
import { nameOfPath } from "../../model/namespaces.ts";
import type { Node } from "./manifest.ts";

/** The namespace of dbt's jobs, and of what exists only in dbt: exposures, metrics, semantic models. */
const DBT = "dbt";
const RELATIONS: ReadonlySet<string> = new Set(["model", "seed", "snapshot", "source"]);

export function isRelation(node: Node): boolean {
  return RELATIONS.has(node.resource_type);
}

export function isEphemeral(node: Node): boolean {
  return node.config?.materialized === "ephemeral";
}

/** The job that builds a node, where dbt builds it. */
export function jobOf(node: Node): AssetName | undefined {
  const built = isRelation(node) && node.resource_type !== "source" && !isEphemeral(node);
  return built ? { namespace: DBT, name: node.id, job: true } : undefined;
}

export function assetOf(node: Node, namespace: string): AssetName {
  if (!isRelation(node)) return { namespace: DBT, name: node.id };
  const location = externalLocation(node);
  if (location !== undefined) return nameOfPath(location);
  const parts = [databaseOf(node), node.schema, node.identifier ?? node.alias ?? node.name];
  return { namespace, name: unquoted(parts.filter(Boolean).join(".")) };
}

/** Adapters with two-part names leave the database empty, or repeat the schema in it. */
export function databaseOf(node: Node): string | undefined {
  if (!node.database) return undefined;
  const repeated = node.database === node.schema && spelling(node)?.split(".").length === 2;
  return repeated ? undefined : node.database;
}

/** The name by which compiled SQL knows the node, unquoted and in lower case. */
export function spelling(node: Node): string | undefined {
  return node.relation_name ? unquoted(node.relation_name).toLowerCase() : undefined;
}

/** dbt-duckdb writes a source with an `external_location` as the path itself, or as a call that reads it. */
export function externalLocation(node: Node): string | undefined {
  return /^(?:\w+\s*\(\s*\[?\s*)?'([^']+)'/.exec(node.relation_name ?? "")?.[1];
}

export function unquoted(name: string): string {
  return name.replace(/["`[\]]/g, "");
}
