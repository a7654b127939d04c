import {
  apiVersionsV3,
  type Broker,
  type Connection,
  ConnectionPool,
  createAPI,
  protocolErrors,
  Reader,
  ResponseError,
  Writer,
} from "@platformatic/kafka";
import { messageOf } from "../../model/failure.ts";
import type { ScanContext } from "../../source-kit/source.ts";
import { type ConnectionOptions, clientOptions } from "./connection.ts";

/** The innermost causes, which are the ones that say what is wrong. */
export function causesOf(error: unknown): string {
  const leaves = (one: unknown): string[] => {
    if (one instanceof AggregateError && one.errors.length > 0) return one.errors.flatMap(leaves);
    return one instanceof Error && one.cause ? leaves(one.cause) : [messageOf(one).replace(/\.$/, "")];
  };
  return [...new Set(leaves(error))].slice(0, 3).join("; ");
}

export function errorNamed(code: number): string {
  return Object.values(protocolErrors).find((error) => error.code === code)?.id ?? `error ${code}`;
}

/** The client throws when any one item of an answer has an error. The other items are still good. */
export function withErrors<T>(answer: Promise<T>): Promise<T> {
  return answer.catch((error: unknown) => {
    if (error instanceof ResponseError) return error.response;
    throw error;
  });
}

/** Connections to one cluster's brokers. Nothing here can join a group, write, or fetch a record. */
export class Wire {
  readonly #pool: ConnectionPool;
  readonly #bootstrap: Broker[];

  constructor(options: ConnectionOptions, { directory, signal }: Pick<ScanContext, "directory" | "signal">) {
    const { clientId, bootstrapBrokers, ...connection } = clientOptions(options, directory);
    this.#bootstrap = bootstrapBrokers;
    this.#pool = new ConnectionPool(clientId, { ...connection, maxInflights: 20 });
    signal.addEventListener("abort", () => void this.close(), { once: true });
  }

  any(): Promise<Connection> {
    return this.#pool.getFirstAvailable(this.#bootstrap);
  }

  to({ host, port }: Broker): Promise<Connection> {
    return this.#pool.get({ host, port });
  }

  async close(): Promise<void> {
    // A broker that has stopped answering would never finish a polite close.
    for (const [, connection] of this.#pool) connection.socket?.destroy();
    await this.#pool.close().catch(() => undefined);
  }
}

export async function versionsOf(connection: Connection): Promise<(api: { key: number; version: number }) => boolean> {
  const { apiKeys } = await apiVersionsV3.api.async(connection, "headwater", "1");
  return ({ key, version }) =>
    apiKeys.some(
      ({ apiKey, minVersion, maxVersion }) => apiKey === key && minVersion <= version && version <= maxVersion,
    );
}

export interface Member {
  readonly clientId: string;
  readonly host: string;
  readonly topics: readonly string[];
}

function assignedTopics(reader: Reader): string[] {
  const topics = reader.readArray(() => {
    reader.readUUID();
    const name = reader.readString();
    reader.readArray(() => reader.readInt32(), true, false);
    return name;
  });
  reader.readTaggedFields();
  return topics;
}

function readMember(reader: Reader): Member {
  void [reader.readString(), reader.readNullableString(), reader.readNullableString(), reader.readInt32()];
  const [clientId, host] = [reader.readString(), reader.readString()];
  const subscribed = reader.readArray(() => reader.readString(), true, false);
  reader.readNullableString();
  return { clientId, host, topics: [...subscribed, ...assignedTopics(reader), ...assignedTopics(reader)] };
}

/** ConsumerGroupDescribe v0. The client's own parser reads the list of subscribed topics as one string. */
export const describeNewGroups = createAPI<[ids: string[]], { id: string; error: number; members: Member[] }[]>(
  69,
  0,
  (ids: string[]) =>
    Writer.create()
      .appendArray(ids, (writer, id) => writer.appendString(id), true, false)
      .appendBoolean(false)
      .appendTaggedFields(),
  (_correlation, _key, _version, reader) => {
    reader.readInt32();
    return reader.readArray(() => {
      const [error, , id] = [reader.readInt16(), reader.readNullableString(), reader.readString()];
      void [reader.readString(), reader.readInt32(), reader.readInt32(), reader.readString()];
      const members = reader.readArray(() => readMember(reader));
      reader.readInt32();
      return { id, error, members };
    });
  },
);

export interface Committed {
  readonly topic: string;
  readonly partition: number;
  readonly offset: bigint;
}

/** OffsetFetch v7, for all of one group's topics. The client has only the versions that need Kafka 3. */
export const fetchOffsets = createAPI<[group: string], { error: number; offsets: Committed[] }>(
  9,
  7,
  (group: string) =>
    Writer.create().appendString(group).appendUnsignedVarInt(0).appendBoolean(false).appendTaggedFields(),
  (_correlation, _key, _version, reader) => {
    reader.readInt32();
    const topics = reader.readArray(() => {
      const topic = reader.readString();
      return reader.readArray(() => {
        const [partition, offset] = [reader.readInt32(), reader.readInt64()];
        void [reader.readInt32(), reader.readNullableString(), reader.readInt16()];
        return { topic, partition, offset };
      });
    });
    return { offsets: topics.flat().filter(({ offset }) => offset >= 0n), error: reader.readInt16() };
  },
);

/** The topics in a classic member's subscription or assignment, whose layout the consumer protocol fixes. */
export function topicsIn(bytes: Buffer, form: "subscription" | "assignment"): string[] {
  const reader = Reader.from(bytes);
  const topic = (): string => {
    const start = reader.position;
    const name = reader.readString(false);
    // Any client may write these bytes. A negative length would step back, and be read again two billion times.
    if (reader.position < start + 2 || reader.position > bytes.length) throw new Error("a name has a false length");
    if (form === "assignment") reader.readArray(() => reader.readInt32(), false, false);
    return name;
  };
  try {
    reader.readInt16();
    return reader.readArray(topic, false, false);
  } catch {
    // It is empty during a rebalance. The group's offsets name its topics too.
    return [];
  }
}
