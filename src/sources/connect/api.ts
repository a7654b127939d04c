import { z } from "zod";
import type { RunReading } from "../../model/readings.ts";
import { isSecretKey, REDACTED, redactSecrets } from "../../model/secrets.ts";
import { KAFKA } from "../../model/streams.ts";
import { failedObject } from "../../source-kit/failure.ts";
import { checked } from "../../source-kit/formats/loose.ts";
import { givenCluster, namespaceOfClusterId } from "../../source-kit/names/kafka.ts";
import { HttpClient } from "../../source-kit/servers/http.ts";
import type { HttpOptions } from "../../source-kit/servers/http-options.ts";
import { inParallel } from "../../source-kit/servers/in-parallel.ts";
import type { Finding, ScanContext } from "../../source-kit/source.ts";
import { type Config, configOf } from "./connector.ts";
import { lineageOf } from "./lineage.ts";

const CAUSED_BY = "Caused by: ";

const state = z.object({ state: z.string(), trace: z.string().nullish() });
const expanded = z.object({
  info: z.object({ config: z.unknown(), type: z.string().nullish() }).nullish(),
  status: z.object({ connector: state, tasks: z.array(state).default([]) }).nullish(),
});
type Expanded = z.output<typeof expanded>;

/** Workers before Kafka 2.3 ignore `expand`, and list names. */
const listing = z.union([z.array(z.string()), z.record(z.string(), z.unknown())]);
const activeTopics = z.record(z.string(), z.object({ topics: z.array(z.string()) }));

function runOf(job: RunReading["job"], status: NonNullable<Expanded["status"]>, config: Config): RunReading {
  const all = [status.connector, ...status.tasks];
  const failed = all.find((one) => one.state === "FAILED");
  const run = { kind: "run", job, id: job.name } as const;
  if (!failed) return { ...run, state: /PAUSED|STOPPED/.test(status.connector.state) ? "aborted" : "running" };
  // An exception may quote any setting.
  const secrets = [...config].flatMap(([key, value]) => (isSecretKey(key) && value.length >= 4 ? value : []));
  // The outermost exception says only that the task ended.
  const lines = failed.trace?.split("\n") ?? [];
  const root = lines.findLast((line) => line.startsWith(CAUSED_BY))?.slice(CAUSED_BY.length) ?? lines[0] ?? "";
  const cause = secrets.reduce((text, secret) => text.replaceAll(secret, REDACTED), root);
  return { ...run, state: "failed", error: redactSecrets(cause).slice(0, 500) || undefined };
}

/** Undefined where the worker does not track topics (403), or is too old to (404). */
async function activeTopicsOf(client: HttpClient, path: string): Promise<string[] | undefined> {
  const found = await client.jsonIfAllowed(`${path}/topics`, activeTopics);
  return (
    found &&
    Object.values(found)
      .flatMap(({ topics }) => topics)
      .sort()
  );
}

/** https://kafka.apache.org/documentation/#connect_rest */
export async function* scanWorkers(options: HttpOptions, context: ScanContext): AsyncIterable<Finding> {
  const client = new HttpClient(options, context);
  try {
    const worker = await client.jsonIfFound("/", z.object({ kafka_cluster_id: z.string().nullish() }));
    const cluster =
      givenCluster(context) ?? (worker?.kafka_cluster_id ? namespaceOfClusterId(worker.kafka_cluster_id) : KAFKA);
    const listed = await client.json("/connectors?expand=info&expand=status", listing);
    const connectors = Array.isArray(listed)
      ? listed.map((name): [string, unknown] => [name, {}])
      : Object.entries(listed);
    const untracked: string[] = [];
    yield* await inParallel(connectors, async ([name, given]): Promise<Finding> => {
      const path = `/connectors/${encodeURIComponent(name)}`;
      const place = `${context.root}${path}`;
      const job = { namespace: `kafka-connect://${new URL(client.url).host}`, name, job: true } as const;
      try {
        const known = checked(expanded, given);
        const info = known.info ?? (await client.json(path, expanded.shape.info));
        const status = known.status ?? (await client.jsonIfFound(`${path}/status`, expanded.shape.status));
        const [config, active] = [configOf(info?.config), await activeTopicsOf(client, path)];
        if (!active) untracked.push(name);
        const said = lineageOf(
          { name, config, type: info?.type ?? undefined, url: `${client.url}${path}` },
          { cluster, job, active },
        );
        return { kind: "account", scope: place, place, ...said, readings: status ? [runOf(job, status, config)] : [] };
      } catch (error) {
        return failedObject(place, `The connector ${name}`, error, context);
      }
    });
    if (untracked.length > 0) {
      yield {
        kind: "note",
        message: `${client.url} does not tell the active topics of ${untracked.length} connectors, so their configs alone were read. See topic.tracking.enable.`,
      };
    }
  } finally {
    await client.close();
  }
}
