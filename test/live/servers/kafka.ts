import { randomBytes } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { javaProgram, mavenClasspath } from "./maven.ts";
import { freePorts, launch, run } from "./processes.ts";

const KAFKA_VERSION = "4.1.0";

export interface KafkaOptions {
  /** Broker properties, which override the fixture's. */
  readonly properties?: Readonly<Record<string, string>>;
  /** Further listeners, as name and security protocol: `{ SECURE: "SASL_PLAINTEXT" }`. */
  readonly listeners?: Readonly<Record<string, string>>;
  /** Further arguments to `kafka-storage format`, such as `--add-scram`. */
  readonly formatArguments?: readonly string[];
  /** Further lines of log4j2.properties. */
  readonly logging?: string;
}

export interface Kafka {
  /** `host:port` of the plaintext listener. */
  readonly bootstrap: string;
  /** `host:port` of each listener, by name. */
  readonly listeners: Readonly<Record<string, string>>;
  /** Holds the broker, the clients and the command-line tools. */
  readonly classpath: string;
  readonly java: string;
  log(): string;
  dispose(): Promise<void>;
}

export const KAFKA_ARTIFACTS = [
  `org.apache.kafka:kafka_2.13:${KAFKA_VERSION}`,
  `org.apache.kafka:kafka-tools:${KAFKA_VERSION}`,
  // The broker's artifact brings no logging backend, and its log is what says that it is ready.
  "org.apache.logging.log4j:log4j-slf4j-impl:2.24.3",
  "org.apache.logging.log4j:log4j-core:2.24.3",
];
const JVM = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"];
const LOGGING = `appender.out.type=Console
appender.out.name=out
rootLogger.level=warn
rootLogger.appenderRef.out.ref=out
logger.start.name=kafka.server.KafkaRaftServer
logger.start.level=info
`;

/** One node that is both broker and KRaft controller. */
export async function startKafka(options: KafkaOptions = {}): Promise<Kafka> {
  const java = await javaProgram();
  const classpath = await mavenClasspath(KAFKA_ARTIFACTS);
  const protocols = { PLAINTEXT: "PLAINTEXT", CONTROLLER: "PLAINTEXT", ...options.listeners };
  const ports = await freePorts(Object.keys(protocols).length);
  const listeners = Object.fromEntries(
    Object.keys(protocols).map((name, index) => [name, `127.0.0.1:${ports[index]}`]),
  );
  const folder = await mkdtemp(join(tmpdir(), "headwater-kafka-"));
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  const properties = {
    "process.roles": "broker,controller",
    "node.id": "1",
    "controller.quorum.voters": `1@${listeners.CONTROLLER}`,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    listeners: joined(listeners, "://", ","),
    "listener.security.protocol.map": joined(protocols, ":", ","),
    "log.dirs": join(folder, "data"),
    "offsets.topic.replication.factor": "1",
    "offsets.topic.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "transaction.state.log.num.partitions": "1",
    "share.coordinator.state.topic.replication.factor": "1",
    "share.coordinator.state.topic.min.isr": "1",
    "group.initial.rebalance.delay.ms": "0",
    "log.cleaner.dedupe.buffer.size": String(8 * 2 ** 20),
    ...options.properties,
  };

  try {
    await writeFile(join(folder, "server.properties"), joined(properties, "=", "\n"));
    await writeFile(join(folder, "log4j2.properties"), `${LOGGING}${options.logging ?? ""}`);
    const jvm = [...JVM, "-Dlog4j2.configurationFile=log4j2.properties", "-cp", classpath];
    const format = ["format", "-c", "server.properties", `--cluster-id=${randomBytes(16).toString("base64url")}`];
    await run(java, [...jvm, "kafka.tools.StorageTool", ...format, ...(options.formatArguments ?? [])], {
      cwd: folder,
    });
    const broker = await launch(java, [...jvm, "kafka.Kafka", "server.properties"], {
      cwd: folder,
      isReady: (log) => log.includes("Kafka Server started"),
      stopSignal: "SIGKILL",
    });
    const dispose = (): Promise<void> => broker.stop().then(remove);
    return { bootstrap: listeners.PLAINTEXT ?? "", listeners, classpath, java, log: broker.log, dispose };
  } catch (error) {
    await remove();
    throw error;
  }
}

function joined(pairs: Readonly<Record<string, string>>, within: string, between: string): string {
  return Object.entries(pairs)
    .map((pair) => pair.join(within))
    .join(between);
}
