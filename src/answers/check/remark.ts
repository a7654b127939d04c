import type { Asset } from "../../graph/assets.ts";
import type { Graph } from "../../graph/graph.ts";
import type { Gap } from "../../model/gaps.ts";
import { type Arrival, impact } from "../impact.ts";
import type { Followed } from "../walks/following.ts";
import type { Edit, REMARK_KINDS } from "./sides.ts";

/** One thing that a reviewer should know of a change. */
export interface Remark extends Pick<Edit, "column" | "summary" | "logic" | "unread" | "respelt"> {
  readonly kind: (typeof REMARK_KINDS)[number];
  /** The graph that `asset` and `found` belong to. */
  readonly graph: Graph;
  readonly asset?: Asset;
  readonly found?: Followed<Arrival>;
  readonly gap?: Gap;
}

export function invalid(graph: Graph, asset: Asset, summary: string, gap?: Gap): Remark {
  return {
    kind: "invalid",
    graph,
    asset,
    summary,
    gap,
    found: impact(graph, { asset }, "logic", { first: "blocked" }),
  };
}
