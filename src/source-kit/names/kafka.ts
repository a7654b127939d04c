import type { AssetName } from "../../model/assets.ts";
import { parseNamespace } from "../../model/namespaces.ts";
import { KAFKA, KAFKA_GROUPS } from "../../model/streams.ts";
import type { Settings } from "../source.ts";

const ADDRESS = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/i;
const DEVELOPERS_OWN = /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::9092)?$/i;

export function namespaceAt(address: string): string {
  return parseNamespace(`${KAFKA}://${address}`).text;
}

/** The name that a cluster has under any address. Connect and ksqlDB know their cluster by this id alone. */
export function namespaceOfClusterId(id: string): string {
  return namespaceAt(`cluster-${id}`);
}

/** The source's `namespace`, where that is a cluster's and not a database's. */
export function givenCluster({ namespace }: Settings): string | undefined {
  const parsed = namespace === undefined ? undefined : parseNamespace(namespace);
  return parsed?.platform === KAFKA ? parsed.text : undefined;
}

/** The cluster that `bootstrap.servers` names. A placeholder, or the default on a developer's machine, names none. */
function clusterAt(servers: string | undefined): string {
  const first =
    servers
      ?.trim()
      .split(/[\s,]+/)[0]
      ?.replace(/^\w+:\/\//, "") ?? "";
  return ADDRESS.test(first) && !DEVELOPERS_OWN.test(first) ? namespaceAt(first) : KAFKA;
}

/** The cluster of the topics that a file names. */
export function clusterOf(settings: Settings, servers?: string): string {
  return givenCluster(settings) ?? clusterAt(servers);
}

export function groupIn(cluster: string, id: string): AssetName {
  return { namespace: cluster.replace(KAFKA, KAFKA_GROUPS), name: id };
}

export function serviceNamed(name: string): AssetName {
  return { namespace: "service", name };
}

export function isTopicName(name: string): boolean {
  return /^[\w.-]{1,249}$/.test(name);
}

/** Topics in which Kafka and the tools around it keep their own state. */
export function isPlumbing(topic: string): boolean {
  return /^(?:__consumer_offsets|__transaction_state|__share_group_state|__cluster_metadata|_schemas)$|^(?:_confluent|__debezium-heartbeat|__strimzi|__amazon_msk|__CruiseControl|__KafkaCruiseControl|mm2-.*\.internal$)|(?:^|[-_.])connect[-_](?:cluster-)?(?:configs?|offsets?|status(?:es)?)$|\.checkpoints\.internal$/.test(
    topic,
  );
}

/** Whether Kafka Streams made the topic for the application with this id. */
export function isInternalTo(application: string, topic: string): boolean {
  const made = /-(?:changelog|repartition|subscription-(?:registration|response)(?:-\d+)?-topic)$/i;
  return topic.startsWith(`${application}-`) && made.test(topic);
}
