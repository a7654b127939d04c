import { join } from "node:path";
import { Admin, Producer } from "@platformatic/kafka";
import { describe, expect, test } from "vitest";
import { runEvent } from "../support/events.ts";
import { faultSuite, WHOLE } from "../support/fault-suite.ts";
import { postgresStores } from "../support/postgres-stores.ts";
import { edgesOf, project, scratch } from "../support/scratch.ts";
import { serverProcess, until } from "../support/server.ts";
import { expectAllStored, killUnderLoad, serverSuite } from "../support/server-suite.ts";
import { orSkip } from "./servers/availability.ts";
import { startKafka } from "./servers/kafka.ts";

const KILLS = 20;
const postgres = postgresStores();

describe("on PostgreSQL", () => {
  serverSuite(postgres.newStore, KILLS);
  faultSuite(postgres.newStore);

  test("the database going away gives 503, and the server recovers", async (context) => {
    const { call, child } = await serverProcess(["--db", await postgres.newStore(context)]);
    const database = await postgres.server(context);
    const post = (output) => call("/api/v1/lineage", { body: runEvent({ inputs: ["x"], outputs: [output] }) });
    expect((await post("before")).status).toBe(201);
    await database.stop();
    try {
      for (const answer of [await post("during"), await call("/api/export"), await call("/healthz")]) {
        expect(answer).toMatchObject({ status: 503, json: { error: { code: "unavailable" } } });
      }
    } finally {
      await database.start();
    }
    await until(async () => (await post("after")).status === 201);
    expect(edgesOf((await call("/api/export")).json)).toEqual(["x -> after", "x -> before"]);
    expect(child.exitCode).toBeNull();
    expect((await call("/api/store/verify")).json).toEqual(WHOLE);
  });
});

test(`on SQLite, kill -9 under load, ${KILLS} times, loses no acknowledged event`, async () => {
  const db = join(scratch(), "store.db");
  const acknowledged = await killUnderLoad(db, KILLS);
  expect(acknowledged.length).toBeGreaterThanOrEqual(20 * KILLS);
  await expectAllStored(db, acknowledged);
});

test(`from a topic: kill -9, ${KILLS} times, loses nothing; a bad event is set aside; two servers give the graph of one`, async (context) => {
  const db = await postgres.newStore(context);
  const properties = { "group.min.session.timeout.ms": "1000", "group.initial.rebalance.delay.ms": "0" };
  const kafka = await orSkip(context, startKafka({ properties }));
  context.onTestFinished(kafka.dispose);
  const connection = { clientId: "test", bootstrapBrokers: [kafka.bootstrap] };
  const [admin, producer] = [new Admin(connection), new Producer(connection)];
  context.onTestFinished(() => Promise.all([admin.close(), producer.close()]));
  await admin.createTopics({ topics: ["lineage"], partitions: 4 });
  const cwd = scratch({
    "headwater.yaml": `events:\n  kafka: { brokers: "${kafka.bootstrap}", topic: lineage, sessionTimeout: 1500 }`,
  });

  const events = [];
  const produce = async (count) => {
    const fresh = Array.from({ length: count }, (_, offset) => events.length + offset).map((n) =>
      runEvent({ run: `run-${n}`, job: `job${n % 9}`, minute: n, inputs: [`in${n % 7}`], outputs: [`t${n % 50}`] }),
    );
    events.push(...fresh);
    await producer.send({
      acks: -1,
      messages: fresh.map((event, n) => ({
        topic: "lineage",
        partition: n % 4,
        value: Buffer.from(JSON.stringify(event)),
      })),
    });
  };
  const stored = async ({ call }) => (await call("/api/events/list?limit=1")).json.total;
  for (let round = 0; round < KILLS; round++) {
    const server = await serverProcess(["--db", db], { cwd });
    const before = await stored(server);
    await produce(100);
    await until(async () => (await stored(server)) > before);
    await produce(200);
    server.child.kill("SIGKILL");
    await server.ended;
  }

  const pair = [await serverProcess(["--db", db], { cwd }), await serverProcess(["--db", db], { cwd })];
  await producer.send({
    messages: ["{ not json", '{"eventTime": 3}'].map((text) => ({
      topic: "lineage",
      partition: 0,
      value: Buffer.from(text),
    })),
  });
  await produce(400);
  await until(
    async () =>
      (await stored(pair[0])) === events.length && (await pair[0].call("/api/events/refused")).json.total === 2,
  );
  await expectAllStored(
    db,
    events.map(({ run }) => run.runId),
  );
  expect((await pair[1].call("/api/events/refused")).json.messages.map(({ reason }) => reason).sort()).toEqual([
    "It is not JSON.",
    expect.stringContaining("eventTime"),
  ]);
  expect((await pair[1].call("/api/gaps")).json.gaps).toMatchObject([
    { message: expect.stringContaining("set aside") },
  ]);

  await pair[0].call("/api/events/clear-refused", { body: {} });
  const alone = await project({}, { clock: Date.now });
  await alone.headwater.ingest({ events });
  const expected = JSON.parse(JSON.stringify(await alone.headwater.export()));
  for (const { call, child, ended } of pair) {
    expect((await call("/api/export")).json).toEqual(expected);
    child.kill("SIGTERM");
    expect((await ended).code).toBe(0);
  }
});
