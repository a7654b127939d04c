import type { Claim } from "../../model/claims.ts";
import type { ContractLogic } from "../../model/logic.ts";
import type { Known } from "./known.ts";
import type { Derived } from "./sql.ts";

/** Lays a schema file on each topic for which a registry holds a record of its name. Without one it stands alone. */
export function resolveContract({ namespace, schema }: ContractLogic, known: Known): Derived {
  const record = schema.contracts?.[0]?.record;
  const topics = known.namesIn(namespace).filter(({ records }) => record !== undefined && records?.includes(record));
  const landed = topics.map(
    ({ name, records = [], namespace: own }): Claim => ({
      ...schema,
      asset: { namespace: own, name },
      // The file speaks for one of the topic's record types.
      ...(records.length > 1 && { partial: true }),
    }),
  );
  const alone: Claim[] = [{ kind: "asset", asset: schema.asset, assetKind: "file" }, schema];
  return { claims: landed.length > 0 ? landed : alone, gaps: [] };
}
