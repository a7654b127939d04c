import type { AssetKind, AssetName } from "../../model/assets.ts";
import type { Claim, EdgeClaim } from "../../model/claims.ts";
import { isStar } from "../../model/column-paths.ts";
import type { SqlLogic } from "../../model/logic.ts";
import type { End } from "./ends.ts";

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

/** The query that a reverse ETL tool's model runs on a warehouse. */
export function modelLogic(text: string, into: AssetName, end: End, record: string): SqlLogic {
  const { namespace, dialect = "ansi", database, schema } = end;
  return { kind: "sql", text, dialect, namespace, database, schema, into, basis: "declared", evidence: { record } };
}

/** The columns that a Liquid template takes from its row: `{{ row['a'] }}`, `{{ record.b }}`. */
export function columnsInTemplate(template: string): string[] {
  const uses = template.matchAll(/\b(?:row|record)(?:\.(\w+)|\[\s*['"]([^'"]+)['"]\s*\])/g);
  return [...new Set([...uses].flatMap(([, plain, quoted]) => plain ?? quoted ?? []))];
}
