import type { AssetName } from "../../model/assets.ts";
import type { Claim } from "../../model/claims.ts";
import { copyOf } from "../../model/columns.ts";
import { isInSchema } from "../../model/definitions.ts";
import type { Gap } from "../../model/gaps.ts";
import { hidesClaims } from "../../model/gaps.ts";
import { distinctBy } from "../../model/grouping.ts";
import type { SqlLogic } from "../../model/logic.ts";
import { nameKey } from "../../model/names.ts";
import { nameOfPath } from "../../model/namespaces.ts";
import { assetWithPlaceholder, pathWithPlaceholder } from "../../model/placeholders.ts";
import { ANY_DATABASE } from "../../model/platforms.ts";
import { redactSecrets } from "../../model/secrets.ts";
import { rulesOf } from "../../sql/dialect-rules.ts";
import { isUnread } from "../../sql/gaps.ts";
import { type SqlLineage, sqlLineage, type TableName } from "../../sql/index.ts";
import type { Known } from "./known.ts";
import { inPlace } from "./moved-columns.ts";
import { withoutOutdated } from "./outdated.ts";
import { callable } from "./routine-versions.ts";
import { claimsOfBehaviour, claimsOfDefinition } from "./sql-definitions.ts";
import { edgesOfFlows } from "./sql-edges.ts";
import { storedGap } from "./sql-gaps.ts";

export interface Derived {
  readonly claims: readonly Claim[];
  readonly gaps: readonly Gap[];
}

function sameAsset(a: AssetName, b: AssetName): boolean {
  return nameKey(a) === nameKey(b);
}

/** How the tables that a text names become assets, and back. */
export function namingOf(logic: SqlLogic): {
  assetOf(table: TableName): AssetName;
  tableOf(asset: AssetName): TableName;
} {
  const local = new Map(Object.entries(logic.tables ?? {}));
  const given = new Map<string, AssetName>();
  const schema = logic.schema ?? (logic.database && rulesOf(logic.dialect).usualSchema);
  const defaults = [logic.database, schema].flatMap((part) => part?.toLowerCase() ?? []);
  const home = logic.evidence.file ?? (logic.via ?? logic.into ?? logic.reader)?.name ?? logic.evidence.record;
  return {
    tableOf(asset) {
      given.set(asset.name.toLowerCase(), asset);
      return { kind: "table", parts: asset.name.split(".") };
    },
    assetOf({ kind, parts, foreign }) {
      const name = parts.join(".");
      const path = kind === "path" && redactSecrets(name).replace(/\?.*$/s, "");
      if (path !== false) return pathWithPlaceholder(path, home) ?? nameOfPath(path);
      if (foreign) return assetWithPlaceholder(parts, ANY_DATABASE, home) ?? { namespace: ANY_DATABASE, name };
      const lower = name.toLowerCase();
      const bound = local.get(lower) ?? given.get(lower);
      if (bound) return bound;
      // The engine has filled in the defaults, which a local name may lack.
      for (let count = 1; local.size > 0 && count < parts.length && count <= defaults.length; count++) {
        const qualifiers = parts.slice(0, count).map((part) => part.toLowerCase());
        const short =
          qualifiers.every((part) => defaults.includes(part)) && local.get(parts.slice(count).join(".").toLowerCase());
        if (short) return short;
      }
      // In Snowflake, `@%orders` is the stage of the table `orders`.
      if (kind === "stage" && /^[^{$&]*%\w\w+$/.test(name)) return { namespace: logic.namespace, name };
      return assetWithPlaceholder(parts, logic.namespace, home) ?? { namespace: logic.namespace, name };
    },
  };
}

function gapsOf(lineage: SqlLineage, logic: SqlLogic, assetOf: (table: TableName) => AssetName): Gap[] {
  const fallback = logic.into ?? logic.only;
  return lineage.gaps.map((gap) => {
    const job = isUnread(gap) ? undefined : (logic.reader ?? logic.via);
    const stored = storedGap(gap, logic.evidence, gap.target ? assetOf(gap.target) : (fallback ?? job));
    // A text of which nothing could be read must not end the edges that it gave before.
    return lineage.error !== undefined && gap === lineage.gaps[0] && !hidesClaims(gap)
      ? { ...stored, kind: "parse" }
      : stored;
  });
}

function ownersOfWritten(claims: readonly Claim[], { codeOwners }: SqlLogic): Claim[] {
  if (!codeOwners) return [];
  const written = claims.flatMap((claim) =>
    claim.kind === "edge" ? claim.to : claim.kind === "asset" ? claim.asset : [],
  );
  return distinctBy(written, nameKey).map((asset) => ({ kind: "asset", asset, codeOwners }));
}

/** The claims that SQL text gives, with the schemas that are known. */
export function resolveSql(logic: SqlLogic, known: Known): Derived {
  const { assetOf, tableOf } = namingOf(logic);
  const distances = new Map<string, number>();
  const knownTables = (start = ""): TableName[] =>
    known
      .namesIn(logic.namespace)
      .filter(({ name }) => name.includes(start))
      .map(({ name }): TableName => ({ kind: "table", parts: name.split(".") }))
      .filter(({ parts }) => parts.at(-1)?.startsWith(start));
  const written = sqlLineage(logic.text, {
    dialect: logic.dialect,
    defaultDatabase: logic.database,
    defaultSchema: logic.schema,
    into: logic.into && tableOf(logic.into),
    cteTables: new Map(Object.entries(logic.ctes ?? {}).map(([name, asset]) => [name, tableOf(asset)])),
    schemaOf: (table) => {
      const asset = assetOf(table);
      const schema = known.schemaOf(asset);
      if (schema) distances.set(table.parts.join("."), schema.distance);
      return schema && inPlace(schema.columns, known.writeRulesOf(asset)).map(({ name }) => name);
    },
    writeRulesOf: (table) => known.writeRulesOf(assetOf(table)),
    routinesOf: (name) => callable(known.routinesOf({ ...assetOf(name), job: true }), logic.evidence.file),
    tablesStarting: ({ parts }) => knownTables(parts.at(-1)),
  });
  const lineage = withoutOutdated(written, logic, known, assetOf);
  const definitions = lineage.definitions.flatMap((definition) => {
    const distance = Math.max(-1, ...definition.inherits.map(({ parts }) => distances.get(parts.join(".")) ?? 0)) + 1;
    return claimsOfDefinition(definition, assetOf(definition.table), logic, distance);
  });
  const changes = lineage.changes.flatMap((change): Claim[] => {
    if (change.kind === "drop-schema") {
      const remade = lineage.definitions.map(({ table }) => assetOf(table));
      const inside = knownTables()
        .filter(({ parts }) => isInSchema(parts, change.table.parts))
        .map(assetOf);
      return inside.flatMap((asset) =>
        remade.some((one) => sameAsset(one, asset)) ? [] : { kind: "lifecycle", asset, change: "drop" },
      );
    }
    if (change.kind === "drop") return [{ kind: "lifecycle", asset: assetOf(change.table), change: "drop" }];
    const [asset, previous] = [assetOf(change.to), assetOf(change.table)];
    const renamed: Claim = { kind: "lifecycle", asset, change: "rename", previous };
    // Where the text itself fills the table, its flows already end at the new name.
    if (lineage.flows.some(({ target }) => target && sameAsset(assetOf(target), asset))) return [renamed];
    const { via, basis, evidence } = logic;
    const columns = [copyOf("*")];
    return [renamed, { kind: "edge", from: previous, to: asset, ...(via && { via }), basis, columns, evidence }];
  });
  const claims = [
    ...edgesOfFlows(lineage.flows, logic, assetOf),
    ...definitions,
    ...changes,
    ...claimsOfBehaviour(lineage, assetOf),
  ];
  claims.push(...ownersOfWritten(claims, logic));
  const gaps = gapsOf(lineage, logic, assetOf);
  const { only } = logic;
  if (!only) return { claims, gaps };
  return {
    claims: claims.filter((claim) => sameAsset(claim.kind === "edge" ? claim.to : claim.asset, only)),
    gaps: gaps.filter(({ about }) => !about || sameAsset(about, only)),
  };
}
