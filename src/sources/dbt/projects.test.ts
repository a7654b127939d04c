import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";
import { manifestOf, modelNode, resultsOf } from "./fixtures/artifacts.ts";

const CATALOG = { nodes: {} };
const SOURCES = { "source.shop.app.orders": modelNode("orders", undefined, [], { resource_type: "source" }) };
const PAID = { "model.shop.paid": modelNode("paid", "select cents from dw.marts.orders", ["source.shop.app.orders"]) };
const NAME_ONLY = { "model.shop.paid": modelNode("paid", undefined, [], { original_file_path: "", raw_code: "" }) };

test.each([
  ["names", NAME_ONLY],
  ["leaves out", {}],
])("a ref leads into another project, whose model the manifest %s", async (_how, stub) => {
  const totals = modelNode("totals", "select * from dw.marts.paid", ["model.shop.paid"], { package_name: "finance" });
  const { read } = await sourced(
    { type: "dbt", path: "." },
    {
      "finance/manifest.json": manifestOf("finance", { ...stub, "model.finance.totals": totals }),
      "finance/catalog.json": CATALOG,
      "shop/manifest.json": manifestOf("shop", PAID, SOURCES),
      "shop/catalog.json": CATALOG,
    },
  );
  const { columns, gaps, graph } = await read();
  expect(columns).toEqual([
    "dw.marts.orders.cents -> dw.marts.paid.cents",
    "dw.marts.paid.cents -> dw.marts.totals.cents",
  ]);
  expect([gaps, graph.edges.map(({ state }) => state)]).toEqual([[], ["live", "live"]]);
});

test("tests' results are on their models' and sources' columns, and freshness on its source", async () => {
  const check = (name, id) => ({ name, column_name: '"cents"', depends_on: { nodes: [id] } });
  const tests = {
    "test.shop.a": check("positive", "model.shop.paid"),
    "test.shop.b": check("not_null", "source.shop.app.orders"),
  };
  const { read, headwater } = await sourced(
    { type: "dbt", path: "." },
    {
      "manifest.json": manifestOf("shop", { ...PAID, ...tests }, SOURCES),
      "run_results.json": resultsOf(
        "run-results",
        { unique_id: "test.shop.a", status: "fail" },
        { unique_id: "test.shop.b", status: "pass" },
      ),
      "sources.json": resultsOf("sources", {
        unique_id: "source.shop.app.orders",
        status: "error",
        max_loaded_at: "2026-02-01T00:00:00Z",
      }),
    },
  );
  await read();
  expect((await headwater.activity({ name: "paid" })).checks).toEqual([
    { name: "positive", column: "cents", passed: false },
  ]);
  const { checks, updated } = await headwater.activity({ name: "orders" });
  expect(checks).toEqual(
    expect.arrayContaining([
      { name: "not_null", column: "cents", passed: true },
      { name: "freshness", passed: false },
    ]),
  );
  expect(updated).toBe("2026-02-01T00:00:00.000Z");
});

const COPY_ROWS = "insert into audit select id from {{ this }}";
const MACROS = {
  "macro.shop.audit": { macro_sql: "{{ copy() }}", depends_on: { macros: ["macro.shop.copy", "macro.shop.audit"] } },
  "macro.shop.copy": { macro_sql: COPY_ROWS },
  "macro.shop.allow": { macro_sql: "grant select on {{ this }} to reader" },
  "macro.archive.keep": { macro_sql: COPY_ROWS },
  "macro.elementary.on_run_end": { macro_sql: COPY_ROWS },
};
const hooked = (sql) => ({
  "model.shop.a": modelNode("a", "select 1 as id", [], { config: { "post-hook": [{ sql }] } }),
});

test.each([
  ["a hook whose macro moves rows", hooked("{{ shop.audit() }}"), 1],
  ["a hook that moves rows by a package's macro", hooked("{{ archive.keep() }}"), 1],
  ["a package's hook that calls its own macro", hooked("{{ keep() }}"), 1],
  ["a package that logs runs", { "operation.elementary.end": { raw_code: "{{ elementary.on_run_end() }}" } }, 0],
  ["a hook whose macro only grants", hooked("{{ allow() }}"), 0],
  ["an operation that moves rows", { "operation.shop.end": { raw_code: COPY_ROWS } }, 1],
  ["an operation whose macro moves rows", { "operation.shop.end": { raw_code: "{{ audit() }}" } }, 1],
  ["an operation that only grants", { "operation.shop.end": { raw_code: "{{ allow() }}" } }, 0],
])("%s gives its number of gaps", async (_, nodes, count) => {
  const files = { "manifest.json": { ...manifestOf("shop", nodes), macros: MACROS }, "catalog.json": CATALOG };
  const { read } = await sourced({ type: "dbt", path: "." }, files);
  expect((await read()).gaps).toHaveLength(count);
});
