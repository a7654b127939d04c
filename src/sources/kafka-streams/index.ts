import type { System } from "../../source-kit/source.ts";
import { isTopology, readTopologies } from "./read.ts";

export const kafkaStreams: System = {
  type: "kafka-streams",
  summary: "Kafka Streams applications, by the text of Topology.describe()",
  files: { recognises: isTopology, read: readTopologies },
};
