import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Admin, Producer } from "@platformatic/kafka";
import pg from "pg";
import { vi } from "vitest";
import { type Connect, startConnect } from "../servers/connect.ts";
import { type Flink, startFlink } from "../servers/flink.ts";
import type { Kafka } from "../servers/kafka.ts";
import { type Postgres, startPostgres } from "../servers/postgres.ts";
import { startStreams } from "../servers/streams.ts";
import { ACLS, startSecuredKafka } from "./cluster.ts";
import { connectors, repository, SHOP_TABLES } from "./repository.ts";
import { startServices } from "./services.ts";

export interface Estate {
  readonly folder: string;
  readonly kafka: Kafka;
  readonly admin: Admin;
  readonly postgres: Postgres;
  readonly connect: Connect;
  readonly flink: Flink;
}

const TOPICS =
  `cdc.public.customers cdc.public.orders cdc.public.payments customers.clean orders.paid order-counts clicks click-counts
search.queries search.results search.archive ledger.entries emails.sent fraud.alerts reports.daily audit-lines outbox.event.refund mystery`.split(
    /\s+/,
  );

/** Flink joins no group: each of these comes to be only when its job commits offsets, at a checkpoint. */
const FLINK_GROUPS = ["flink-customers", "flink-orders", "flink-payments"];

export const PATIENCE = { timeout: 150_000, interval: 500 };

export async function query(postgres: Postgres, database: string, sql: string): Promise<unknown[]> {
  const client = new pg.Client(postgres.url.replace(/postgres$/, database));
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

/** Builds the estate of known-edges.csv, and waits until data has run through it. `disposals` stops it, last first. */
export async function buildEstate(disposals: (() => Promise<unknown>)[]): Promise<Estate> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "headwater-estate-")));
  disposals.push(() => rm(folder, { recursive: true, force: true }));
  const kept = async <T extends { dispose(): Promise<void> }>(starting: Promise<T>): Promise<T> => {
    const server = await starting;
    disposals.push(server.dispose);
    return server;
  };
  const postgres = await kept(startPostgres({ logicalWal: true }));
  for (const name of ["shop", "warehouse"]) await query(postgres, "postgres", `create database ${name}`);
  await query(postgres, "shop", SHOP_TABLES);
  await query(postgres, "warehouse", "create schema raw");

  const kafka = await kept(startSecuredKafka(folder));
  const client = { clientId: "estate", bootstrapBrokers: [kafka.bootstrap] };
  const admin = new Admin(client);
  disposals.push(() => admin.close());
  await admin.createTopics({ topics: TOPICS });
  await admin.createAcls({ creations: ACLS });
  const producer = new Producer(client);
  await producer.send({ messages: [{ topic: "mystery", value: Buffer.from("?") }] }).finally(() => producer.close());

  const files = Object.entries(repository(kafka.bootstrap)).map(([name, text]) => [join("repo", name), text] as const);
  for (const [name, text] of [...files, ["audit.txt", "a line\n"] as const]) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
  const connect = await kept(startConnect(kafka.bootstrap));
  for (const [name, config] of Object.entries(connectors(postgres.port, folder))) await connect.add(name, config);
  const counted = { "cdc.public.orders": "order-counts", clicks: "click-counts" };
  await kept(startStreams(kafka.bootstrap, "counter", join(folder, "repo", "counter.txt"), counted));
  const scripts = ["tables", "clean", "paid"].map((name) => join(folder, "repo", "flink", `${name}.sql`));
  const flink = await kept(startFlink(kafka.bootstrap, scripts, "search.queries"));
  await kept(startServices(kafka));

  await vi.waitFor(async () => {
    const rows = await query(
      postgres,
      "warehouse",
      "select from raw.shop_customers, raw.stock_items, raw.stock_depots",
    ).catch(() => []);
    const used = await (await fetch(`${connect.url}/connectors/shop-outbox/topics`)).text();
    if (rows.length === 0 || !/shipment/.test(used) || !/refund/.test(used))
      throw new Error(`No data has arrived.\n${connect.log().slice(-6000)}`);
    const groups = await admin.listGroups();
    const awaited = FLINK_GROUPS.filter((group) => !groups.has(group));
    if (awaited.length > 0) throw new Error(`Flink has committed no offsets for ${awaited.join(", ")}.`);
  }, PATIENCE);
  return { folder, kafka, admin, postgres, connect, flink };
}
