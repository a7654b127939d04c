import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { writeDbtProject } from "../../bench/dbt-project.ts";
import { cli, start } from "../support/cli.ts";
import { runEvent } from "../support/events.ts";
import { faultSuite, WHOLE } from "../support/fault-suite.ts";
import { edgesOf, project, scratch } from "../support/scratch.ts";
import { serverProcess, until } from "../support/server.ts";
import { expectAllStored } from "../support/server-suite.ts";

const newStore = () => join(scratch(), "store.db");

faultSuite(newStore);

/** Sends runs one by one until the server refuses one. */
async function sendUntilRefused({ call }, prefix, most) {
  const acknowledged = [];
  for (let number = 0; number < most; number++) {
    const run = `${prefix}-${number}`;
    const answer = await call("/api/v1/lineage", { body: runEvent({ run, job: run, inputs: ["x"], outputs: [run] }) });
    if (answer.status !== 201) return { acknowledged, refusal: answer };
    acknowledged.push(run);
  }
  return { acknowledged };
}

test("on a full disk a server refuses with 503 and goes on answering, a scan fails cleanly, and nothing is lost", async () => {
  const db = newStore();
  const server = await serverProcess(["--db", db], { fileLimit: 1 << 20 });
  const { acknowledged, refusal } = await sendUntilRefused(server, "run", 2000);
  expect(refusal).toMatchObject({ status: 503, json: { error: { message: expect.stringContaining(db) } } });
  expect(acknowledged.length).toBeGreaterThan(2);
  expect((await server.call("/api/export")).json.edges).toHaveLength(acknowledged.length);
  expect((await server.call("/healthz")).status).toBe(503);
  expect(server.printed.stderr).toMatch(/disk|I\/O/);

  const cwd = scratch({ "v.sql": "create view v as select a from t" });
  const scanned = await cli(["scan", ".", "--db", db], { cwd, fileLimit: statSync(`${db}-wal`).size });
  expect(scanned).toMatchObject({ code: 2, stderr: expect.stringContaining(db) });
  server.child.kill("SIGKILL");
  await server.ended;
  await expectAllStored(db, acknowledged);
});

/** A server whose source `slow` takes connections and never answers. */
async function serverWithSilentSource() {
  const sockets = [];
  const silent = createServer((socket) => sockets.push(socket.resume())).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  const source = `{ name: slow, type: marquez, url: "http://127.0.0.1:${silent.address().port}" }`;
  return { ...(await serverProcess([], { cwd: scratch({ "headwater.yaml": `sources: [${source}]` }) })), sockets };
}

test("a scan that waits for its source holds up no request, and stops when its caller leaves", async () => {
  const { url, call, sockets } = await serverWithSilentSource();

  const caller = new AbortController();
  const body = JSON.stringify({ source: "slow" });
  const asked = fetch(`${url}/api/sources/refresh`, { method: "POST", body, signal: caller.signal });
  await until(() => sockets.length > 0);
  expect((await call("/api/v1/lineage", { body: runEvent({ inputs: ["x"], outputs: ["y"] }) })).status).toBe(201);
  caller.abort();
  await expect(asked).rejects.toThrow("aborted");
  await until(() => sockets[0].destroyed, 10);
  expect(sockets).toHaveLength(1);
});

test("a worker's scan ends when its server is killed", async () => {
  const { url, child, sockets } = await serverWithSilentSource();
  const asked = fetch(`${url}/api/sources/refresh`, { method: "POST", body: JSON.stringify({ source: "slow" }) });
  await until(() => sockets.length > 0);
  child.kill("SIGKILL");
  await expect(asked).rejects.toThrow("fetch failed");
  await until(() => sockets[0].destroyed, 10);
  expect(sockets).toHaveLength(1);
});

test("two servers and a scan write one SQLite file at once, and all of it lands", async () => {
  const { db, folder, headwater } = await project({ "v.sql": "create view v as select a from t" });
  const servers = await Promise.all([serverProcess(["--db", db]), serverProcess(["--db", db])]);
  const [scanned, ...sent] = await Promise.all([
    cli(["scan", "v.sql", "--db", db], { cwd: folder }),
    ...servers.map((server, number) => sendUntilRefused(server, `server${number}`, 60)),
  ]);
  expect([scanned.code, ...sent.map(({ refusal }) => refusal)]).toEqual([0, undefined, undefined]);
  for (const { call } of servers) expect(edgesOf((await call("/api/export")).json)).toHaveLength(121);
  expect(await headwater.verify()).toEqual(WHOLE);
});

test("a scan that is killed leaves the store as it was, or complete", async () => {
  const cwd = scratch({ "a.sql": "create view s.v as select id from s.orders" });
  writeDbtProject(join(cwd, "dbt"), 250, 1);
  const edges = async (db) => JSON.parse((await cli(["export", "--db", db], { cwd })).stdout).edges.length;
  for (const db of ["whole.db", "killed.db"]) await cli(["scan", "a.sql", "--db", db], { cwd });
  await cli(["scan", "dbt", "--db", "whole.db"], { cwd });

  const { child, ended } = start(["scan", "dbt", "--db", "killed.db"], { cwd });
  const logged = () => statSync(join(cwd, "killed.db-wal"), { throwIfNoEntry: false })?.size;
  while (!logged() && child.exitCode === null) await sleep(1);
  child.kill("SIGKILL");
  await ended;
  expect([1, await edges("whole.db")]).toContain(await edges("killed.db"));
  expect((await cli(["store", "verify", "--db", "killed.db"], { cwd })).code).toBe(0);
});
