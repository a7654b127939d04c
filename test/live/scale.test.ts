import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { runOf, writeEstate, writeTable } from "../../bench/estate/history.ts";
import { estateOf } from "../../bench/estate/tables.ts";
import { MOST_RUNS } from "../../src/answers/runs/history.ts";
import { cli } from "../support/cli.ts";
import { runEvent } from "../support/events.ts";
import { repository } from "../support/git.ts";
import { edgesOf, project, START, scratch, write } from "../support/scratch.ts";
import { serverProcess } from "../support/server.ts";

const estate = estateOf(500);
const [hub] = estate.hubs;

/** One domain of the benchmark's estate, changed once, with a second spelling of its hub that is only read. */
async function domain() {
  const { folder } = await project();
  writeEstate(folder, estate);
  const opened = await project({}, { folder, db: `${folder}/store.db` });
  await opened.scan({}, {});
  for (const table of [hub, estate.tables[300], estate.tables[499]]) writeTable(folder, table, 2);
  write(folder, { "adhoc.sql": `create view report as select id from ${hub.name.replace("analytics.", "")}` });
  await opened.scan({}, { paths: ["adhoc.sql", "warehouse"], dialect: "postgres" });
  return { ...opened, folder };
}

test("a search after changes finds what a first search finds", async () => {
  const { headwater, open, scan, folder, clock } = await domain();
  const texts = ["", "id", "added_0", "stg order", "custmer", "report", "fresh", hub.name, "_"];
  const searchAll = (one) => Promise.all(texts.map((text) => one.search({ text, limit: 30 })));
  const first = await searchAll(headwater);
  writeTable(folder, estate.tables[10], 4);
  write(folder, { "adhoc.sql": "create view fresh as select 1 as id", [`warehouse/${estate.tables[499].file}`]: null });
  await scan({}, { paths: ["adhoc.sql", "warehouse"], dialect: "postgres" });
  await headwater.ingest({ events: [runOf("refresh", clock.now, [hub.name], "analytics.public.fresh")] });
  const after = await searchAll(headwater);
  expect(after).not.toEqual(first);
  expect(after).toEqual(await searchAll(await open()));
});

test("of a large folder only the changed SQL files are read, and the graph is that of a whole scan", async () => {
  const files = Array.from({ length: 5000 }, (_, number) => [
    `t/${number}.sql`,
    `insert into t${number} select a from s`,
  ]);
  const { scan, headwater, clock } = await project({ ...Object.fromEntries(files), "README.md": "x" });
  // Files that were written just now are read again.
  await sleep(60);
  await scan();
  expect(await scan()).toMatchObject({ reports: 0, nothingRead: false });

  const changes = {
    "t/1.sql": "insert into t1 select a from other",
    "t/2.sql": null,
    "t/new.sql": "insert into n select a from t1",
  };
  expect(await scan(changes)).toMatchObject({ reports: 2, changed: 3 });
  const edges = edgesOf(await headwater.export());
  expect(edges.filter((edge) => !edge.startsWith("s ->"))).toEqual(["other -> t1", "t1 -> n"]);
  expect(edges).not.toContain("s -> t2");
  expect(await scan({}, { paths: ["."], dialect: "postgres", full: true })).toMatchObject({
    reports: 5000,
    changed: 0,
  });

  expect((await scan({ "README.md": "y" })).reports).toBe(5000);
  clock.now += 86_400_000;
  expect((await scan()).reports).toBe(5000);
});

test("a large scan gives the same graph on worker threads as on one", async () => {
  const sql = (n) =>
    n < 100
      ? `create table s.t${n} (id int)`
      : `create view s.t${n} as select *, 1 as c${Math.floor(n / 1000)} from s.t${n < 1000 ? n % 100 : n - 1000}`;
  const cwd = scratch(Object.fromEntries(Array.from({ length: 3100 }, (_, n) => [`sql/${n}.sql`, sql(n)])));
  const columnEdgesOn = async (threads) => {
    await cli(["scan", "sql", "--dialect", "postgres", "--db", `${threads}.db`], {
      cwd,
      env: { HEADWATER_THREADS: threads },
    });
    const { columnEdges, gaps } = JSON.parse((await cli(["export", "--db", `${threads}.db`], { cwd })).stdout);
    expect(gaps).toEqual([]);
    return columnEdges;
  };
  const alone = await columnEdgesOn("1");
  expect(alone.length).toBeGreaterThan(3000);
  expect(await columnEdgesOn("2")).toEqual(alone);
});

test("much Python gives the same graph and the same check on a second thread as on one", async () => {
  const job = (n) => `import psycopg2
cursor = psycopg2.connect("dbname=dw").cursor()
cursor.execute(open("sql/${n}.sql").read())
${"# A line that makes the program long.\n".repeat(100)}`;
  const files = Array.from({ length: 40 }, (_, n) => [
    [`jobs/${n}.py`, job(n)],
    [`sql/${n}.sql`, `create table s.t${n + 1} as select id, amount from s.t${n}`],
  ]);
  const { folder: cwd } = repository({ ...Object.fromEntries(files.flat()), "jobs/cut.py": "import psycopg2\ndef (" });
  write(cwd, { "sql/38.sql": "create table s.t39 as select id from s.t38" });
  const answersOn = async (threads) => {
    const run = async (...args) => JSON.parse((await cli(args, { cwd, env: { HEADWATER_THREADS: threads } })).stdout);
    const db = `${scratch()}/store.db`;
    await run("scan", ".", "--db", db, "--json");
    const { columnEdges, gaps } = await run("export", "--db", db);
    const { verdict, affected } = await run("check", "--base", "main", "--format", "json");
    return { columnEdges, gaps: gaps.map(({ message }) => message), verdict, affected };
  };
  const alone = await answersOn("1");
  expect([alone.columnEdges.length, alone.verdict]).toEqual([79, "fail"]);
  expect(await answersOn("2")).toEqual(alone);
});

test("a job with very many runs does not hide that another has failed", async () => {
  const { headwater, clock } = await project();
  const origin = { source: "scheduler", environment: "prod", place: "scheduler" };
  const busy = { namespace: "jobs", name: "busy", job: true };
  const failed = runEvent({ job: "quiet", type: "FAIL", inputs: ["db.s.a"], outputs: ["db.s.b"] });
  await headwater.ingest({ events: [failed, runEvent({ job: "busy", inputs: ["db.s.b"], outputs: ["db.s.c"] })] });
  const readings = Array.from({ length: MOST_RUNS }, (_, number) => {
    return { kind: "run", job: busy, id: String(number), state: "completed", end: START + 1 + number };
  });
  clock.now = START + 3_600_000;
  const reports = [{ ...origin, scope: "runs", time: clock.now, readings }];
  await headwater.record({
    harvests: [{ ...origin, time: clock.now, reports, events: [], origin, coverage: [], notes: [] }],
  });
  expect((await headwater.why({ name: "c" })).causes).toMatchObject([{ kind: "failed-run", name: "db.s.b" }]);
});

test("a server leaves a long answer, and a limited caller of a large store, to a worker, with the same result", async () => {
  const view = (n) => `create view s.${n % 2 ? "pay" : "open"}_${n} as select id from s.hub;`;
  const files = Object.fromEntries(Array.from({ length: 2600 }, (_, n) => [`${n}.sql`, view(n)]));
  const { scan, headwater, folder, db } = await project({ ...files, "hub.sql": "create table s.hub (id int);" });
  await scan();
  const admin = await headwater.createKey({ name: "admin", role: "admin" });
  const limited = await headwater.createKey({ name: "limited", except: ["*pay*"] });
  const { call, child } = await serverProcess(["--db", db], { cwd: folder });
  const workers = () => readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8");

  const page = await call("/api/impact?name=s.hub.id&limit=5", { key: admin.key });
  expect(page.json.totals.affected).toBe(2600);
  const whole = await call("/api/impact?name=s.hub.id", { key: admin.key });
  expect(whole.json).toEqual(JSON.parse(JSON.stringify(await headwater.impact({ name: "s.hub.id" }))));
  if (process.platform === "linux") expect(workers()).not.toBe("");

  const masked = await call("/api/impact?name=s.hub.id&limit=3000", { key: limited.key });
  expect(masked.json.affected.filter(({ name }) => name === "restricted")).toHaveLength(1300);
  expect(masked.text).not.toContain("pay_");

  const ask = (cursor = "") => call(`/api/impact?name=s.hub&limit=5${cursor}`, { key: limited.key });
  const first = await ask();
  await scan({ "late.sql": view(2600) }, { paths: ["late.sql"], dialect: "postgres" });
  const later = await Promise.all([1, 2, 3].map(() => ask(`&cursor=${first.json.cursor}`)));
  expect(later.map(({ json }) => json.totals)).toEqual(later.map(() => first.json.totals));
  expect((await ask()).json.totals).not.toEqual(first.json.totals);

  const missing = await call("/api/show?name=s.pay_1", { key: limited.key });
  expect(missing.status).toBe(404);
  const marquez = await call("/api/v1/search?q=open_10&limit=1", { key: limited.key });
  expect(marquez.json.results[0].name).toContain("open_10");
});
