import type { Asset, Graph } from "../../ledger/graph/graph.ts";
import { HOLDS_DATA, MAY_WRITE_ANYWHERE } from "../../model/streams.ts";
import type { FoundGap } from "../gaps.ts";

const MESSAGE =
  "It holds data, and no source says what writes it. Scan the producer's repository, the cluster's Connect workers or the broker's logs.";

/** Whether a topic has a producer depends on all sources at once, so no one of them can report it. */
export function producerGaps(graph: Graph, assets: readonly Asset[]): FoundGap[] {
  return assets.flatMap((about): FoundGap[] => {
    if (about.kind !== "topic" || about.temporary) return [];
    const witness = graph.claimsOn(about).find(({ claim }) => claim.properties?.[HOLDS_DATA] === "yes");
    if (!witness) return [];
    const links = graph.topology.hops(about, "upstream").flatMap((hop) => hop.links);
    if (links.some(({ claim }) => claim.doubt !== MAY_WRITE_ANYWHERE)) return [];
    return [{ kind: "unknown-producer", source: witness.entry.part.source, about, message: MESSAGE }];
  });
}
