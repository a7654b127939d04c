import type { AssetKind, AssetName } from "../../model/assets.ts";
import type { Claim, EdgeClaim } from "../../model/claims.ts";
import { isStar } from "../../model/column-paths.ts";

export const PAUSED = "the sync is paused";

/** A sync's edge, with its two ends. Their columns are those that it moves, so they are listed as only some. */
export function copyClaims(edge: Omit<EdgeClaim, "kind" | "basis">, fromKind?: AssetKind, toKind?: AssetKind): Claim[] {
  const { from, to, columns = [] } = edge;
  const about = (asset: AssetName, assetKind: AssetKind | undefined, names: readonly (string | null)[]): Claim[] => {
    const listed = [...new Set(names)].flatMap((name) => (name === null || isStar(name) ? [] : { name }));
    const schema: Claim[] = listed.length > 0 ? [{ kind: "schema", asset, columns: listed, partial: true }] : [];
    // What a table is and holds is for its own system to say.
    return assetKind ? [{ kind: "asset", asset, assetKind }, ...schema] : [];
  };
  return [
    ...about(
      from,
      fromKind,
      columns.map((column) => column.from),
    ),
    ...about(
      to,
      toKind,
      columns.map((column) => column.to),
    ),
    { kind: "edge", basis: "declared", ...edge },
  ];
}
