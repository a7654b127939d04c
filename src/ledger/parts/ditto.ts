import type { AssetName } from "../../model/assets.ts";
import type { Claim, EdgeClaim } from "../../model/claims.ts";
import { areSpeltAlike } from "../../model/parsed.ts";

/** What the edges of one part mostly have in common. */
const REPEATED = ["to", "via", "evidence"] as const;
const DITTO = 0;

/**
 * Claims as they are stored: an edge's end, job or evidence is 0 where the edge before had the same, and its start is
 * a bare name where it lies in the namespace of its end. It saves more than half of a part's head.
 */
export function withDittos(claims: readonly Claim[]): object[] {
  let last: EdgeClaim | undefined;
  return claims.map((claim) => {
    if (claim.kind !== "edge") return claim;
    const short: Record<string, unknown> = { ...claim };
    // A part's hash is of its JSON, so even the order of keys counts.
    for (const key of REPEATED) if (claim[key] && areSpeltAlike(claim[key], last?.[key])) short[key] = DITTO;
    if (areSpeltAlike(claim.from, beside(claim.to, claim.from.name))) short.from = claim.from.name;
    last = claim;
    return short;
  });
}

function beside({ namespace }: AssetName, name: string): AssetName {
  return { namespace, name };
}

/** Spells out, in place, claims that were just parsed. */
export function spellOut(claims: readonly Claim[]): void {
  let last: EdgeClaim | undefined;
  for (const claim of claims) {
    if (claim.kind !== "edge") continue;
    const stored: { -readonly [K in keyof EdgeClaim]?: unknown } = claim;
    for (const key of REPEATED) if (stored[key] === DITTO) stored[key] = last?.[key];
    if (typeof stored.from === "string") stored.from = beside(claim.to, stored.from);
    last = claim;
  }
}
