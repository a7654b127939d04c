import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { createEmitter } from "../src/emit/index.ts";
import { run as runProgram } from "./live/servers/processes.ts";
import { cli } from "./support/cli.ts";
import { WAREHOUSE } from "./support/events.ts";
import { columnEdgesOf, edgesOf, scratch } from "./support/scratch.ts";
import { served } from "./support/server.ts";

const [users, contacts] = ["db.s.users", "db.s.contacts"].map((name) => ({ namespace: WAREHOUSE, name }));
const now = { clock: Date.now };

test("a few lines give a job's lineage, user, logic and row count, and its error stays its own", async () => {
  const { server, headwater } = await served({}, now);
  const emitter = createEmitter({ url: server.url, spool: scratch() });
  const result = await emitter.track("copy", { user: "growth" }, (run) => {
    run.extract(users);
    run.transform({ logic: "lower-case the address" });
    run.load(contacts, { rows: 3, from: { address: [[users, "email"]] } });
    return 3;
  });
  const error = new Error("disk full");
  await expect(emitter.track("broken", {}, () => Promise.reject(error))).rejects.toBe(error);
  await emitter.flush();
  expect(columnEdgesOf(await headwater.export())).toEqual(["db.s.users.email -> db.s.contacts.address"]);
  expect(await headwater.show({ name: "copy" })).toMatchObject({
    owners: ["growth"],
    properties: { code: "lower-case the address" },
  });
  expect((await headwater.runs({ name: "contacts" })).runs).toMatchObject([
    { state: "completed", outputs: [{ rows: result }] },
  ]);
  expect((await headwater.runs({ name: "broken" })).runs).toMatchObject([{ state: "failed", error: "disk full" }]);
});

test("a variable that CI has left empty does not hide the next one", async () => {
  const { server, headwater } = await served({}, now);
  vi.stubEnv("HEADWATER_SERVER", "").stubEnv("OPENLINEAGE_URL", server.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  const emitter = createEmitter({ spool: scratch() });
  await emitter.track("copy", {}, (run) => run.load(contacts));
  await emitter.flush();
  expect((await headwater.runs({ name: "copy" })).runs).toHaveLength(1);
});

test("a job ends though the server never answers, and its events are sent from the spool later", async () => {
  const silent = createServer((socket) => socket.on("error", () => {})).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  const spool = scratch();
  const job = `const { createEmitter } = await import("${pathToFileURL(join(inject("built"), "emit.js"))}");
    const emitter = createEmitter({ url: "http://127.0.0.1:${silent.address().port}", spool: ${JSON.stringify(spool)}, onProblem: console.log });
    await emitter.track("copy", {}, (run) => { run.extract(${JSON.stringify(users)}); run.load(${JSON.stringify(contacts)}); });`;
  // Had it waited for the request to time out, it would have reported that.
  expect(await runProgram(process.execPath, ["--input-type=module", "-e", job])).toBe("");
  expect(readdirSync(spool)).toHaveLength(1);

  const { server, headwater } = await served({}, now);
  await createEmitter({ url: server.url, spool }).flush();
  expect(edgesOf(await headwater.export())).toEqual(["db.s.users -> db.s.contacts"]);
  expect(readdirSync(spool)).toEqual([]);
});

test("a bad address, a spool that cannot be written and a handler that throws do not fail the job", async () => {
  const problems = [];
  const onProblem = (message) => {
    problems.push(message);
    throw new Error(message);
  };
  const emitter = createEmitter({ url: "no address", spool: join(scratch({ file: "" }), "file"), onProblem });
  expect(await emitter.track("copy", {}, () => 1)).toBe(1);
  await emitter.flush();
  expect(problems.at(-1)).toContain("events were lost");
});

test("headwater run reports a command, and passes on its output and its exit code", async () => {
  const { server, headwater, db } = await served({}, now);
  const wrap = (where, job, code) =>
    cli(
      [
        "run",
        ...where,
        "--job",
        job,
        "--input",
        `${WAREHOUSE}/db.s.users`,
        "--output",
        `s3://lake/${job}`,
        "--",
        process.execPath,
        "-e",
        `console.log("--json"); process.exit(${code})`,
      ],
      { env: { HEADWATER_SPOOL: scratch() } },
    );
  expect(await wrap(["--server", server.url], "good", 0)).toMatchObject({ code: 0, stdout: "--json\n" });
  expect((await wrap(["--db", db], "bad", 3)).code).toBe(3);
  expect(edgesOf(await headwater.export())).toEqual(["db.s.users -> /bad", "db.s.users -> /good"]);
  expect((await headwater.runs({ name: "job:default/bad" })).runs).toMatchObject([
    { state: "failed", error: expect.stringContaining("exit code 3") },
  ]);
});
