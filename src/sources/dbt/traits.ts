import { hash } from "node:crypto";
import type { AssetKind } from "../../model/assets.ts";
import type { AssetClaim } from "../../model/claims.ts";
import type { Column } from "../../model/columns.ts";
import { COLUMN_SETTINGS } from "../../model/dbt.ts";
import { byText } from "../../model/grouping.ts";
import { oncePer } from "../../model/once.ts";
import { acrossVersions } from "../../source-kit/versions.ts";
import { codeOf, squeezed } from "./edited.ts";
import type { Macro } from "./macros.ts";
import { type Node, OWNER } from "./manifest.ts";
import { externalLocation } from "./names.ts";
import type { Member, Project } from "./project.ts";

const EXPOSURE_KINDS: ReadonlyMap<unknown, AssetKind> = new Map([
  ["notebook", "notebook"],
  ["analysis", "notebook"],
  ["ml", "ml-model"],
  ["application", "service"],
]);
const MILLISECONDS: ReadonlyMap<unknown, number> = new Map([
  ["minute", 60_000],
  ["hour", 3_600_000],
  ["day", 86_400_000],
]);

export function assetClaim(member: Member, project: Project): AssetClaim {
  const { config } = member;
  const meta = { ...member.source_meta, ...config?.meta, ...member.meta };
  const group = member.group ?? config?.group;
  const stated = ownersIn([member.owner, meta.owner, meta.owners]);
  const facts = {
    resource: member.resource_type,
    materialized: config?.materialized,
    path: member.original_file_path,
    file: member.origin?.file,
    label: member.label,
    version: member.version,
    access: member.access,
    loader: member.loader,
    maturity: member.maturity,
    group,
    ...columnSettings(member),
    contract: config?.contract?.enforced && config.materialized !== "ephemeral" ? "enforced" : undefined,
    data: member.origin?.digest,
    lacks: member.origin?.lacks?.join(", "),
    ...digestsOf(member, project),
  };
  return {
    kind: "asset",
    asset: member.asset,
    assetKind: kindOf(member),
    projectId: member.id,
    description: member.description?.trim() || undefined,
    owners: distinct(stated.length > 0 ? stated : ownersIn(project.groupOwners.get(group ?? ""))),
    tags: distinct([...(member.tags ?? []), ...(config?.tags ?? []), ...piiTag(meta)]),
    keys: distinct(member.primary_key ?? []) ?? distinct(config?.unique_key ?? []),
    freshness: freshnessOf(member),
    url: member.url ?? undefined,
    checks: member.checks.length > 0 ? member.checks.toSorted((a, b) => (a.name < b.name ? -1 : 1)) : undefined,
    localNames: member.asset.name === member.id ? undefined : [member.id],
    properties: Object.fromEntries(Object.entries(facts).filter((fact): fact is [string, string] => Boolean(fact[1]))),
  };
}

/** Those that dbt uses for such a node, without what is an expression. A snapshot's `unique_key` is part of its SQL. */
function columnSettings({ resource_type, config }: Node): Record<string, string> {
  const { materialized, strategy, incremental_strategy: adding, check_cols: checked } = config ?? {};
  const isTable = resource_type === "snapshot" || materialized === "table" || materialized === "incremental";
  const isUsed = {
    unique_key: materialized === "incremental" && !/^(?:append|insert_overwrite|microbatch)$/.test(adding ?? ""),
    check_cols: strategy === "check" && checked?.join() !== "all",
    partition_by: isTable,
    cluster_by: isTable,
    event_time: materialized === "incremental" && adding === "microbatch",
  };
  const named = COLUMN_SETTINGS.filter((setting) => isUsed[setting]).map((setting) => {
    const columns = (config?.[setting] ?? []).map((name) => name.trim().replace(/^["`](.*)["`]$/, "$1"));
    // BigQuery itself gives `_PARTITIONTIME` and `_PARTITIONDATE`.
    return [setting, columns.filter((name) => /^(?!_partition)[\p{L}_][\p{L}\p{N}_]*$/iu.test(name)).join(", ")];
  });
  return Object.fromEntries(named);
}

/** It changes with the node's own file, whether or not dbt has compiled that. */
function checksumOf({ checksum, raw_code, raw_sql }: Node): string | undefined {
  const text = `${checksum?.checksum ?? ""}${raw_code ?? raw_sql ?? ""}`;
  return text === "" ? undefined : hash("sha256", text, "hex").slice(0, 16);
}

const squeezedText = oncePer(({ text }: Macro) => squeezed(text));

/** It is the same from a manifest as from the source, and changes with the node's code or a macro of its package. */
function digestOfCode(member: Member, { macrosFor }: Project): string | undefined {
  const code = codeOf(member);
  if (code === undefined) return undefined;
  const macros = macrosFor(code).filter(({ owner }) => owner === member.package_name);
  const texts = [squeezed(code), ...macros.sort((a, b) => byText(a.text, b.text)).map(squeezedText)];
  return hash("sha256", texts.join(" ").trim(), "hex").slice(0, 16);
}

type Digests = Readonly<Record<"checksum" | "code", string | undefined>>;

/** Two versions of a project share a template only where they have the same macros. */
const digested = acrossVersions<Digests>();

function digestsOf(member: Member, project: Project): Digests {
  const { id, origin, checksum, raw_code, raw_sql } = member;
  return digested(origin?.template, id, [checksum, raw_code, raw_sql], () => ({
    checksum: checksumOf(member),
    code: digestOfCode(member, project),
  }));
}

export const documentedColumns = oncePer((columns: NonNullable<Node["columns"]>): Column[] =>
  Object.values(columns).map((column) => ({
    name: column.name.replace(/^["`[](.*)["`\]]$/, "$1"),
    type: column.data_type ?? undefined,
    description: column.description?.trim() || undefined,
    tags: distinct([
      ...(column.tags ?? []),
      ...(column.config?.tags ?? []),
      ...piiTag({ ...column.config?.meta, ...column.meta }),
    ]),
  })),
);

function kindOf(node: Node): AssetKind {
  if (node.resource_type === "exposure") return EXPOSURE_KINDS.get(node.type) ?? "dashboard";
  if (node.resource_type === "metric") return "metric";
  if (node.resource_type === "semantic_model") return "semantic-model";
  if (node.resource_type === "saved_query") return "view";
  if (externalLocation(node) !== undefined) return "file";
  return /view|ephemeral/.test(node.config?.materialized ?? "") ? "view" : "table";
}

/** `meta` is free-form: an owner is a string, a list, or dbt's own object with a name and an email. */
function ownersIn(value: unknown): string[] {
  if (typeof value === "string") return value.trim() ? [value.trim()] : [];
  if (Array.isArray(value)) return value.flatMap(ownersIn);
  const owner = value ? OWNER.safeParse(value).data : undefined;
  return owner ? ownersIn(owner.name || owner.email) : [];
}

/** `contains_pii` is the key that dbt's own documentation uses. */
function piiTag(meta: Readonly<Record<string, unknown>>): string[] {
  return meta.contains_pii === true || meta.pii === true ? ["pii"] : [];
}

function freshnessOf({ freshness }: Node): number | undefined {
  const limit = [freshness?.warn_after, freshness?.error_after].find((period) => period?.count);
  const unit = MILLISECONDS.get(limit?.period);
  return limit?.count && unit ? limit.count * unit : undefined;
}

function distinct(values: readonly string[]): string[] | undefined {
  return values.length > 0 ? [...new Set(values)] : undefined;
}
