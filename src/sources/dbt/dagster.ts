import type { AssetName } from "../../model/assets.ts";
import type { Claim } from "../../model/claims.ts";
import { groupBy } from "../../model/grouping.ts";
import type { Account } from "../../model/reports.ts";
import { itemsOf, recordOf } from "../../source-kit/formats/loose.ts";
import { isRelation } from "./names.ts";
import type { Member, Project } from "./project.ts";

// Dagster has an asset for each of dbt's models and sources: https://docs.dagster.io/integrations/libraries/dbt/reference

interface Key {
  readonly asset: AssetName;
  /** Python code builds it, and does not only depend on it. */
  readonly isDefined: boolean;
}

export function dagsterKeys(accounts: readonly Account[]): Key[] {
  const keys = new Map<string, Key>();
  const note = (asset: AssetName, isDefined: boolean): void => {
    if (asset.namespace === "dagster" && !asset.job && !keys.get(asset.name)?.isDefined)
      keys.set(asset.name, { asset, isDefined });
  };
  for (const { claims = [] } of accounts)
    for (const claim of claims) {
      if (claim.kind === "edge") note(claim.from, false);
      else if (claim.kind === "asset") note(claim.asset, true);
    }
  return [...keys.values()];
}

function statedKey({ meta, config }: Member): string {
  return itemsOf(recordOf(config?.meta?.dagster ?? meta?.dagster).asset_key).join("/");
}

function leafOf(key: string): string {
  return key.slice(key.lastIndexOf("/") + 1);
}

/**
 * Ties the Dagster assets of the scan's Python code to the project's tables. A project may give its models any prefix,
 * so a key that no code defines is the one model of its last name. An asset that code defines is the source of its key,
 * and may feed one that only has its name.
 */
export function dagsterTies({ members, file }: Project, keys: readonly Key[]): Claim[] {
  const tables = keys.length > 0 ? members.filter(isRelation) : [];
  const [byKey, byName] = [groupBy(tables, statedKey), groupBy(tables, ({ name }) => name)];
  return keys.flatMap(({ asset, isDefined }): Claim[] => {
    const named = (byName.get(leafOf(asset.name)) ?? []).filter((one) => statedKey(one) === "");
    const sources = named.filter(({ source_name }) => source_name);
    const models = named.filter(({ source_name }) => !source_name);
    const same =
      byKey.get(asset.name)?.[0] ??
      sources.find(({ source_name, name }) => `${source_name}/${name}` === asset.name) ??
      (!isDefined && models.length === 1 ? models[0] : undefined);
    if (same) return [{ kind: "same", asset, as: same.asset }];
    return (isDefined ? sources : named).map(({ id, origin, asset: table }) => ({
      kind: "edge",
      ...(isDefined ? { from: asset, to: table } : { from: table, to: asset }),
      basis: "inferred",
      doubt: "the Dagster asset has the name of this dbt table, under another key",
      evidence: { record: id, file: origin?.file ?? file, line: origin?.line },
    }));
  });
}
