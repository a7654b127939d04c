import { expect, test } from "vitest";
import { columns, dataset, jsonLines, runEvent, WAREHOUSE } from "../../../test/support/events.ts";
import { sourced } from "../../../test/support/stand-in.ts";
import { manifestOf, modelNode, resultsOf } from "./fixtures/artifacts.ts";

const SQL = "select cents from dw.marts.orders";
const SOURCES = { "source.shop.app.orders": modelNode("orders", undefined, [], { resource_type: "source" }) };
const MANIFEST = manifestOf("shop", { "model.shop.paid": modelNode("paid", SQL, ["source.shop.app.orders"]) }, SOURCES);
const DBT = { name: "dbt", type: "dbt", path: "target", namespace: WAREHOUSE };
const EVENTS = { name: "events", type: "openlineage", path: "events" };

/** A model's run as dbt-ol reports it. */
function reported({ job = "dw.marts.shop.paid", query = SQL, ...more } = {}) {
  const facets = { jobType: { integration: "DBT", jobType: "MODEL" }, sql: { query } };
  const event = runEvent({ job, facets, inputs: ["dw.marts.orders"], outputs: ["dw.marts.paid"], ...more });
  return { ...event, job: { ...event.job, namespace: "dbt" } };
}

test.each([
  ["with", columns({ cents: ["dw.marts.orders", "cents"] })],
  ["without", {}],
])(
  "a source that dbt-ol lists by its name is the table that the SQL reads, %s column lineage",
  async (_how, facets) => {
    const event = reported({ inputs: ["dw.marts.purchases"], outputs: [dataset("dw.marts.paid", facets)] });
    const { edges, columns, graph } = await (await sourced(EVENTS, { "events/a.json": event })).read();
    expect(edges).toEqual(["dw.marts.orders -> dw.marts.paid"]);
    expect(columns).toEqual(["dw.marts.orders.cents -> dw.marts.paid.cents"]);
    expect(graph.assets.map(({ name }) => name)).not.toContain("dw.marts.purchases");
  },
);

test("an ephemeral model, and a parent that the SQL does not read, stay inputs", async () => {
  const query = `with __dbt__cte__fresh as (${SQL}) select cents from __dbt__cte__fresh`;
  const event = reported({ query, inputs: ["dw.marts.fresh", "dw.raw.rates"] });
  const { edges } = await (await sourced(EVENTS, { "events/a.json": event })).read();
  expect(edges).toEqual(["dw.marts.fresh", "dw.marts.orders", "dw.raw.rates"].map((one) => `${one} -> dw.marts.paid`));
});

test("a model's job is one, and its failure is told once, whether dbt's results or its events give it", async () => {
  const at = { started_at: "2026-03-01T00:00:00Z", completed_at: "2026-03-01T00:00:00Z" };
  const { read, headwater } = await sourced([DBT, EVENTS], {
    "target/manifest.json": MANIFEST,
    "target/run_results.json": resultsOf("run-results", {
      unique_id: "model.shop.paid",
      status: "error",
      timing: [at],
    }),
    "events/a.jsonl": jsonLines([
      reported({ minute: -60 }),
      reported({ job: "dw.marts.shop.paid.build.run", type: "FAIL" }),
    ]),
  });
  const { graph } = await read();
  expect(graph.assets.filter(({ kind }) => kind === "job").map(({ name }) => name)).toEqual(["model.shop.paid"]);
  const { causes } = await headwater.why({ name: "dw.marts.paid" });
  expect(causes.map(({ summary }) => summary)).toEqual([expect.stringMatching(/ failed$/)]);
});

test("what a source tells at its first reading is no cause, though it words a query differently", async () => {
  const query = "select * from dw.marts.orders";
  const { read, headwater } = await sourced([EVENTS, { name: "ddl", path: "ddl", namespace: WAREHOUSE }], {
    "events/a.json": reported({ query }),
    "ddl/all.sql": `create table dw.marts.orders (cents int);
      insert into dw.marts.orders select cents from dw.raw.orders;
      create view dw.marts.paid as ${SQL}`,
  });
  await read({}, { source: ["events"] });
  await read();
  expect((await headwater.why({ name: "dw.marts.paid" })).causes).toEqual([]);
  expect((await headwater.changes({ name: "dw.marts.orders" })).changes.map(({ summary }) => summary)).toContain(
    "was first seen to read dw.raw.orders",
  );
});

test("a model that is built under a temporary name has not begun to read another table", async () => {
  const swap = { outputs: ["dw.marts.paid"], inputs: ["dw.marts.paid__dbt_tmp"], job: "swap", minute: 90 };
  const fill = { outputs: swap.inputs, inputs: ["dw.marts.orders"], job: "fill", minute: 90 };
  const { read, headwater } = await sourced([DBT, EVENTS], { "target/manifest.json": MANIFEST, "events/a.jsonl": "" });
  await read();
  await read({ "events/a.jsonl": jsonLines([runEvent(fill), runEvent(swap)]) });
  expect((await headwater.why({ name: "dw.marts.paid" })).causes).toEqual([]);
});
