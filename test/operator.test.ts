import { describe, expect, test } from "vitest";
import { missesOfWhy } from "../bench/why.ts";
import { runEvent, WAREHOUSE } from "./support/events.ts";
import { project, START, write } from "./support/scratch.ts";
import { byLeaf, leaf, shop } from "./support/shop.ts";

describe("on the example shop", () => {
  test("impact tells breaks from changed rows and values, and leaves out what never reads the column", async () => {
    const { headwater } = await shop();
    const { affected, owners } = await headwater.impact({ name: "stg_orders.status" });
    expect(byLeaf(affected, "effect")).toMatchObject({
      fct_orders: "values",
      daily_revenue: "breaks",
      sales: "breaks",
      net_revenue: "breaks",
      monthly_revenue: "rows",
      revenue_dashboard: "rows",
    });
    expect(affected.map(leaf)).not.toContain("dim_customers");
    expect(affected.slice(0, 2).map(leaf)).toEqual(["daily_revenue", "revenue_dashboard"]);
    expect(affected[0].path.map(({ toName }) => leaf({ name: toName }))).toEqual(["fct_orders", "daily_revenue"]);
    expect(owners).toContainEqual(expect.objectContaining({ owner: "finance", contact: "finance@shop.example" }));
    const hash = await headwater.impact({ name: "campaign_audience.email_hash" });
    expect(byLeaf(hash.affected, "effect")).toMatchObject({ campaign_dashboard: "unknown" });
    expect(hash.gaps).toContainEqual(expect.objectContaining({ kind: "no-column-lineage" }));
  });

  test("why finds the column that turned nullable while every job was green, and changes lists it", async () => {
    const { headwater, edit, scan } = await shop();
    edit("service-db/schema.sql", "customer_id bigint not null", "customer_id bigint");
    edit("warehouse/raw.sql", "method       text not null", "method       text");
    await scan();
    const { causes } = await headwater.why({ name: "revenue_dashboard" });
    expect(causes).toMatchObject([
      {
        kind: "schema-change",
        name: "shop.public.orders",
        column: "customer_id",
        summary: expect.stringMatching(/became nullable.*join/),
        owners: ["checkout"],
        runbook: "https://wiki.example/runbooks/checkout-database",
      },
    ]);
    const { changes } = await headwater.changes({ name: "daily_revenue", since: "30s" });
    expect(changes.map(({ column }) => column).sort()).toEqual(["customer_id", "method"]);
  });

  test("trace tells the forms of a field apart, and a tag stops at a decision", async () => {
    const { headwater } = await shop();
    const { affected } = await headwater.trace({ name: "public.customers.email" });
    expect(byLeaf(affected, "form")).toMatchObject({
      shop_customers: "copied",
      stg_customers: "derived",
      campaign_dashboard: "unknown",
    });
    expect(byLeaf(affected, "fields").campaign_audience).toContainEqual({ column: "email_hash", form: "masked" });
    expect(affected.map(leaf)).not.toContain("daily_revenue");
    const consent = await headwater.trace({ name: "dim_customers.accepts_mail" });
    expect(byLeaf(consent.affected, "form")).toMatchObject({ campaign_audience: "filtered" });
    const tagged = async () => byLeaf((await headwater.trace({ tag: "pii" })).affected, "columns");
    expect((await tagged()).dim_customers).toContain("full_name");
    await headwater.propose({ kind: "untag", name: "stg_customers.full_name", tag: ["pii"], reason: "initials only" });
    expect((await tagged()).dim_customers).not.toContain("full_name");
    const { decisions } = await headwater.suggest();
    expect(decisions).toContainEqual(
      expect.objectContaining({ state: "proposed", summary: "tag shop.public.customers.email as pii" }),
    );
  });

  test("the plans put things in an order that works", async () => {
    const { headwater } = await shop();
    const { waves } = await headwater.planBackfill({ name: "shop_payments" });
    expect(waves.slice(0, 4).map((wave) => wave.map(leaf))).toEqual([
      ["shop_payments"],
      ["stg_payments"],
      ["order_payments"],
      ["fct_orders"],
    ]);
    const erased = (await headwater.planErase({ name: "dim_customers.email" })).places.map(({ name }) => name);
    const chain = [
      "shop.public.customers",
      "warehouse.raw.shop_customers",
      "warehouse.analytics.dim_customers",
      "warehouse.analytics.campaign_audience",
    ];
    expect(erased.filter((name) => chain.includes(name))).toEqual(chain);
    expect(await headwater.planRetire({ name: "public.payments" })).toMatchObject({
      safety: "unsafe",
      readers: expect.arrayContaining([expect.objectContaining({ lastRead: "2026-12-24T02:05:00.000Z" })]),
    });
    expect((await headwater.planRetire({ name: "calendar_days" })).safety).toBe("safe");
    expect((await headwater.planRetire({ name: "campaign_audience.segment" })).safety).toBe("unknown");
    const { groups } = await headwater.planMigrate({ system: ["postgres"] });
    const waveOf = (name) => groups.find(({ assets }) => assets.map(leaf).includes(name)).wave;
    expect(waveOf("shop_orders")).toBeLessThan(waveOf("fct_orders"));
    expect(waveOf("daily_revenue")).toBe(waveOf("monthly_revenue"));
    const { unchecked, singlePoints, slowestChain } = await headwater.planTests({ name: "revenue_dashboard" });
    expect(unchecked.map(leaf)).toContain("stg_payments");
    expect(unchecked.map(leaf)).not.toContain("fct_orders");
    expect(singlePoints.map(leaf)).toContain("fct_orders");
    expect(slowestChain.at(-1)).toMatchObject({ name: "exposure.shop.revenue_dashboard", totalSeconds: 60 });
  });

  test("an audit shows a past day, and keeps text as text", async () => {
    const { headwater, clock, edit, scan } = await shop();
    await headwater.propose({
      kind: "describe",
      name: "daily_revenue",
      description: "=cmd|<script>",
      reason: "meaning",
    });
    const at = new Date(clock.now + 1).toISOString();
    edit("warehouse/reports.sql", "analytics.daily_revenue", "analytics.other");
    await scan();
    const audit = (format, when) => headwater.audit({ name: "daily_revenue", format, at: when });
    const { sections } = await audit("json", at);
    expect(sections.readers.map(leaf)).toContain("monthly_revenue");
    expect(sections.approvals).toMatchObject([{ state: "in force" }]);
    expect(sections.principals.map(leaf)).toContain("load_orders");
    expect((await audit("json")).sections.readers.map(leaf)).not.toContain("monthly_revenue");
    expect((await audit("csv", at)).text).toContain("'=cmd");
    expect((await audit("html", at)).text).not.toContain("<script");
  });

  test("health finds late data and a failed source, and lists what a critical asset lacks", async () => {
    const { headwater, clock, edit, scan } = await shop();
    expect(byLeaf((await headwater.health()).critical, "missing").daily_revenue).toEqual(["freshness target"]);
    clock.now += 7 * 86_400_000;
    edit("dbt/artifacts/manifest.json", '"nodes"', "");
    await scan();
    const { findings, history } = await headwater.health({ weeks: 3 });
    expect(byLeaf(findings, "kind")).toMatchObject({ dbt: "failed-source", shop_orders: "late-data" });
    expect(history.map(({ coverage }) => coverage.assets > 0)).toEqual([false, true, true]);
  });
});

const TABLES = `create table db.s.a (id int, x int, y int);
  create view db.s.b as with step as (select id, x from db.s.a) select id from step;
  create view db.s.c as select * from db.s.a;
  create view db.s.d as select y from db.s.c;`;

test("a column breaks a reader that names it without using it, and not one that only has a star", async () => {
  const { headwater, scan } = await project({ "all.sql": TABLES });
  await scan();
  expect(byLeaf((await headwater.impact({ name: "a.x" })).affected, "effect")).toEqual({ b: "breaks", c: "values" });
  await scan({ "all.sql": TABLES.replace("select y from db.s.c", "select 1 as y") });
  expect(await headwater.impact({ name: "c.y" })).toMatchObject({ affected: [], formerly: [{ name: "db.s.d" }] });
  expect(byLeaf((await headwater.planErase({ name: "a.y" })).places, "standing")).toMatchObject({ d: "ended" });
});

test("a plan to erase names the reader beyond a rejected edge as a gap", async () => {
  const { headwater, scan } = await project({
    "a.sql": "create table s.a (x int); create table s.b as select x from s.a; create table s.c as select x from s.a",
  });
  await scan();
  await headwater.propose({ kind: "reject-edge", name: "b", from: "a", reason: "the job was switched off" });
  const { places, gaps } = await headwater.planErase({ name: "a.x" });
  expect(places.map(leaf)).toEqual(["a", "c"]);
  expect(gaps).toMatchObject([{ kind: "excluded", message: expect.stringMatching(/^s.b: .* from s.a was rejected/) }]);
});

test("a migration changes the schema of a table that another file defines", async () => {
  const { headwater, scan } = await project({
    "a.sql": "create table db.s.a (id int not null, x int);",
    "c.sql": "create view db.s.c as select * from db.s.a;",
  });
  await scan();
  await scan({
    "V2.sql": "alter table db.s.a add column z int;",
    "V10.sql": "alter table db.s.a drop column z; alter table db.s.a alter column id drop not null;",
  });
  expect((await headwater.changes({ since: "1m" })).changes.map(({ summary }) => summary)).toEqual([
    "column id became nullable",
  ]);
});

test("why names the missing run behind a late table", async () => {
  const { headwater, clock } = await project();
  const day = (number, job, inputs, outputs) => runEvent({ job, minute: number * 1440, inputs, outputs });
  const events = [0, 1, 2, 3].flatMap((number) => [
    day(number, "load", ["db.s.x"], ["db.s.a"]),
    day(number + 0.01, "build", ["db.s.a"], ["db.s.b"]),
  ]);
  clock.now = START + 4.5 * 86_400_000;
  await headwater.ingest({ events });
  await headwater.propose({ kind: "describe", name: "b", freshness: "26h", reason: "agreed" });
  const { causes } = await headwater.why({ name: "b" });
  expect(causes[0]).toMatchObject({
    kind: "missing-run",
    name: "db.s.a",
    explains: expect.arrayContaining([expect.stringContaining("against a target")]),
  });
});

test("why finds a failed connector and a growing lag until they mend", async () => {
  const { headwater, clock } = await project();
  const job = { namespace: "kafka-connect://worker", name: "sink", job: true };
  const [from, to] = [
    { namespace: "kafka://broker", name: "orders" },
    { namespace: "postgres", name: "db.s.orders" },
  ];
  const origin = { source: "connect", environment: "prod", place: "worker" };
  const kindsAfter = async (state, value) => {
    clock.now += 60_000;
    const time = clock.now;
    const claims = [{ kind: "edge", from, to, via: job, basis: "declared", evidence: { record: "connector" } }];
    const readings = [
      { kind: "run", job, id: "sink", state },
      { kind: "measure", asset: job, time, measure: "lag", value },
    ];
    const reports = [{ ...origin, scope: "sink", time, claims, readings }];
    await headwater.record({
      harvests: [{ source: "connect", time, reports, events: [], origin, coverage: [], notes: [] }],
    });
    return (await headwater.why({ name: "s.orders" })).causes.map(({ kind }) => kind);
  };
  expect(await kindsAfter("running", 3)).toEqual([]);
  expect(await kindsAfter("failed", 9000)).toEqual(["failed-connector", "lag"]);
  expect(await kindsAfter("running", 10)).toEqual([]);
});

test("why follows a failed job's other output upstream, also where only part of the graph is loaded", async () => {
  const { headwater, clock, folder } = await project({
    "raw.sql": "create table db.s.raw (id int, note text not null);",
    "stage.sql": "create view db.s.stage as select id, note from db.s.raw;",
    "log.sql": "create table db.s.log (note text not null); insert into db.s.log select note from db.s.stage;",
  });
  const scan = () => headwater.scan({ paths: ["."], namespace: WAREHOUSE, dialect: "postgres" });
  const run = (minute, type) => runEvent({ minute, type, inputs: ["db.s.stage"], outputs: ["db.s.log"] });
  const other = runEvent({ minute: 1, inputs: ["db.s.x"], outputs: ["db.s.report"] });
  await scan();
  await headwater.ingest({ events: [run(2, "COMPLETE"), other] });
  clock.now = START + 10 * 60_000;
  write(folder, { "raw.sql": "create table db.s.raw (id int, note text);" });
  await scan();
  await headwater.ingest({ events: [runEvent({ minute: 20, type: "FAIL" })] });
  clock.now = START + 30 * 60_000;
  expect((await headwater.why({ name: "report" })).causes[0]).toMatchObject({ name: "db.s.raw", column: "note" });
});

test("why puts the planted cause first in seeded incidents with noise", async () => {
  expect((await missesOfWhy(11)).length).toBeLessThanOrEqual(1);
});
