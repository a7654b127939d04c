import { delimiter } from "node:path";
import { type JavaServer, LOG4J, startJava } from "./java.ts";
import { mavenClasspath } from "./maven.ts";
import { freePorts } from "./processes.ts";

/** From 4.2 the JSON converter can be given a schema, which a JDBC sink needs for Flink's plain JSON. */
export const CONNECT = [
  "org.apache.kafka:connect-runtime:4.2.0",
  "org.apache.kafka:connect-file:4.2.0",
  "org.apache.kafka:kafka-streams:4.2.0",
  ...LOG4J,
];
const DEBEZIUM = [
  "io.debezium:debezium-connector-postgres:3.3.1.Final",
  "io.debezium:debezium-connector-jdbc:3.3.1.Final",
];

export interface Connect extends JavaServer {
  readonly url: string;
  add(name: string, config: Readonly<Record<string, string>>): Promise<void>;
}

/** One distributed worker, with Debezium's PostgreSQL source and its JDBC sink. */
export async function startConnect(bootstrap: string): Promise<Connect> {
  const classpath = [await mavenClasspath(CONNECT), await mavenClasspath(DEBEZIUM)].join(delimiter);
  const url = `http://127.0.0.1:${(await freePorts(1))[0]}`;
  const stores = ["config", "offset", "status"].flatMap((store) => [
    `${store}.storage.topic=connect-${store}`,
    `${store}.storage.replication.factor=1`,
    `${store}.storage.partitions=1`,
  ]);
  const properties = [
    `bootstrap.servers=${bootstrap}`,
    `listeners=${url}`,
    "group.id=workers",
    "plugin.discovery=service_load",
    "key.converter=org.apache.kafka.connect.json.JsonConverter",
    "value.converter=org.apache.kafka.connect.json.JsonConverter",
    "offset.flush.interval.ms=1000",
    "consumer.metadata.max.age.ms=1000",
    ...stores,
  ];
  const server = await startJava({
    args: ["-cp", classpath, "org.apache.kafka.connect.cli.ConnectDistributed", "worker.properties"],
    files: { "worker.properties": properties.join("\n") },
    logger: "org.apache.kafka.connect.runtime.distributed.DistributedHerder",
    ready: "Finished starting connectors and tasks",
  });
  async function add(name: string, config: Readonly<Record<string, string>>): Promise<void> {
    const request = { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(config) };
    for (let tries = 0; ; tries++) {
      const answer = await fetch(`${url}/connectors/${name}/config`, request);
      if (answer.ok) return;
      // The routes come up after the worker does, and each new connector starts a rebalance.
      if (![404, 409].includes(answer.status) || tries > 100) throw new Error(`${name}: ${await answer.text()}`);
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
  }
  return { ...server, url, add };
}
