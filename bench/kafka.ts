import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { AclOperations, AclPermissionTypes, Admin, ResourcePatternTypes, ResourceTypes } from "@platformatic/kafka";
import { type Kafka, startKafka } from "../test/live/servers/kafka.ts";
import { HEADWATER, percentile } from "./measure.ts";
import { inScratch } from "./scratch.ts";

const [TOPICS, GROUPS, WRITERS] = [2000, 500, 200];
const TOPICS_A_GROUP = TOPICS / GROUPS;

async function fill(admin: Admin): Promise<void> {
  const names = Array.from({ length: TOPICS }, (_, number) => `team${number % WRITERS}.events${number}`);
  for (let start = 0; start < TOPICS; start += 200)
    await admin.createTopics({ topics: names.slice(start, start + 200) });
  await admin.createAcls({
    creations: Array.from({ length: WRITERS }, (_, number) => ({
      principal: `User:team${number}`,
      host: "*",
      operation: AclOperations.WRITE,
      permissionType: AclPermissionTypes.ALLOW,
      resourceType: ResourceTypes.TOPIC,
      resourceName: `team${number}.`,
      resourcePatternType: ResourcePatternTypes.PREFIXED,
    })),
  });
  for (let group = 0; group < GROUPS; group++) {
    const own = names.slice(group * TOPICS_A_GROUP, (group + 1) * TOPICS_A_GROUP);
    const topics = own.map((name) => ({ name, partitionOffsets: [{ partition: 0, offset: 0n }] }));
    await admin.alterConsumerGroupOffsets({ groupId: `reader${group}`, topics });
  }
}

async function timed(program: string, args: readonly string[]): Promise<{ seconds: number; output: string }> {
  const start = performance.now();
  const { stdout } = await promisify(execFile)(program, args, { maxBuffer: 2 ** 28 });
  return { seconds: (performance.now() - start) / 1000, output: stdout };
}

async function median(runs: number, work: (run: number) => Promise<{ seconds: number }>): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) times.push((await work(run)).seconds);
  return percentile(times, 0.5);
}

async function measure({ bootstrap, java, classpath }: Kafka, folder: string, runs: number): Promise<void> {
  const config = join(folder, "headwater.yaml");
  await writeFile(config, `sources:\n  - type: kafka\n    brokers: ${bootstrap}\n`);
  const scan = async (store: number): Promise<{ seconds: number }> => {
    const result = await timed(process.execPath, [
      HEADWATER,
      "scan",
      "--json",
      "--config",
      config,
      "--db",
      join(folder, `${store}.db`),
    ]);
    const { edges, gaps }: { edges: number; gaps: unknown[] } = JSON.parse(result.output);
    if (edges !== 2 * TOPICS || gaps.length > 0)
      throw new Error(`The scan is incomplete: ${result.output.slice(0, 500)}`);
    return result;
  };
  const tool = (name: string, ...args: string[]): Promise<number> =>
    median(runs, () =>
      timed(java, [
        "-Xmx256m",
        "-cp",
        classpath,
        `org.apache.kafka.tools.${name}`,
        "--bootstrap-server",
        bootstrap,
        ...args,
      ]),
    );
  const own = {
    "headwater scan, new store": await median(runs, scan),
    "headwater scan, again": await median(runs, () => scan(0)),
  };
  const tools = {
    "kafka-topics --describe": await tool("TopicCommand", "--describe"),
    "kafka-get-offsets": await tool("GetOffsetShell"),
    "kafka-consumer-groups --describe --all-groups": await tool(
      "consumer.group.ConsumerGroupCommand",
      "--describe",
      "--all-groups",
    ),
    "kafka-acls --list": await tool("AclCommand", "--list"),
    "kafka-transactions list": await tool("TransactionsCommand", "list"),
  };
  const total = Object.values(tools).reduce((sum, seconds) => sum + seconds, 0);
  console.log(`${TOPICS} topics, ${GROUPS} groups, ${WRITERS} ACLs; median of ${runs}`);
  for (const [name, seconds] of Object.entries({ ...own, ...tools, "Kafka's tools together": total })) {
    console.log(`${name.padEnd(48)}${seconds.toFixed(1).padStart(6)} s`);
  }
}

/** A scan of a large cluster, beside the tools of Kafka that list the same things. */
export async function benchKafka(runs = "3"): Promise<void> {
  const kafka = await startKafka({
    properties: {
      "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
      "super.users": "User:ANONYMOUS",
      "log.index.size.max.bytes": "4096",
    },
  });
  try {
    const admin = new Admin({
      clientId: "bench",
      bootstrapBrokers: [kafka.bootstrap],
      timeout: 120_000,
      requestTimeout: 120_000,
      retries: 30,
    });
    await fill(admin).finally(() => admin.close());
    // The broker is still opening the last topics' logs when it has acknowledged them.
    await sleep(3000);
    await inScratch((folder) => measure(kafka, folder, Number(runs)));
  } finally {
    await kafka.dispose();
  }
}
