import { clusterOf } from "../../source-kit/names/kafka.ts";
import type { System } from "../../source-kit/source.ts";
import { isBrokerLog, readLogs } from "./logs.ts";
import { kafkaOptions, scanCluster } from "./scan.ts";

export const kafka: System = {
  type: "kafka",
  summary: "Kafka's topics, groups, ACLs and transactions, and its brokers' logs",
  files: {
    recognises: isBrokerLog,
    read: (files, context) => readLogs(files, { ...context, namespace: clusterOf(context), rules: [] }),
  },
  server: { options: kafkaOptions, scan: scanCluster },
};
