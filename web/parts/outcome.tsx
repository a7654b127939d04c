import type { ReactNode } from "react";
import { Link } from "wouter";
import type { OutputOf } from "../api.ts";

/** What became of a correction that was just made. */
export function Outcome({ decision }: { decision: OutputOf<"propose"> | undefined }): ReactNode {
  if (!decision) return null;
  return (
    <p className="notice" role="status">
      {decision.state === "approved"
        ? "Saved. "
        : `Proposed. It waits for ${decision.approvers.join(" or ") || "an admin"}. `}
      <Link href={decision.state === "approved" ? "/proposals?state=approved" : "/proposals"}>See it</Link>
    </p>
  );
}
