import type { EdgeClaim } from "./claims.ts";

export const EDGE_STATUSES = ["confirmed", "unconfirmed"] as const;
export type EdgeStatus = (typeof EDGE_STATUSES)[number];

/** `stale`: its source failed. `dormant`: not seen for long. `ended`: no source claims it any more. */
export const EDGE_STATES = ["live", "stale", "dormant", "ended"] as const;
export type EdgeState = (typeof EDGE_STATES)[number];

export interface Confidence {
  readonly status: EdgeStatus;
  /** From 0 to 1. It orders edges by the strength of their evidence, and is no probability. */
  readonly confidence: number;
  readonly reason: string;
}

function verdict(status: EdgeStatus, confidence: number, reason: string): Confidence {
  return { status, confidence, reason };
}

const APPROVED = verdict("confirmed", 1, "approved by an owner");
const BOTH = verdict("confirmed", 1, "declared, and observed");
const OBSERVED = verdict("confirmed", 0.9, "observed");
const DECLARED = verdict("confirmed", 0.8, "declared by the system that performs it");
const INFERRED = verdict("unconfirmed", 0.3, "inferred by a rule");

/** The strongest thing that an edge's claims allow. */
export function confidenceOf(claims: readonly Pick<EdgeClaim, "basis" | "doubt">[]): Confidence {
  const sure = (basis: EdgeClaim["basis"]): boolean => claims.some((one) => one.basis === basis && !one.doubt);
  if (sure("manual")) return APPROVED;
  if (sure("observed")) return sure("declared") ? BOTH : OBSERVED;
  if (sure("declared")) return DECLARED;
  const [doubt] = claims.flatMap((claim) => claim.doubt ?? []).sort();
  if (doubt === undefined) return INFERRED;
  return verdict("unconfirmed", claims.every(({ basis }) => basis === "inferred") ? 0.3 : 0.5, doubt);
}

const SURE = { manual: APPROVED, observed: OBSERVED, declared: DECLARED, inferred: INFERRED };

/** The same for the one claim that most edges have. */
export function confidenceOfOne(claim: Pick<EdgeClaim, "basis" | "doubt">): Confidence {
  return claim.doubt === undefined ? SURE[claim.basis] : confidenceOf([claim]);
}
