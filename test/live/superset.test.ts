import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { columnEdgesOf, project, scratch } from "../support/scratch.ts";
import { orSkip } from "./servers/availability.ts";
import { startSuperset } from "./servers/superset.ts";

const EXPECTED = [
  "charts/By country.country -> dashboards/Sales.country",
  "charts/By country.revenue -> dashboards/Sales.revenue",
  "charts/Largest.top -> dashboards/Sales.top",
  "datasets/orders.country -> charts/By country.country",
  "datasets/orders.revenue -> charts/By country.revenue",
  "datasets/paid.total -> charts/Largest.top",
  "main.orders.amount -> datasets/orders.amount",
  "main.orders.amount -> datasets/orders.revenue",
  "main.orders.amount -> datasets/paid.total",
  "main.orders.country -> datasets/orders.country",
  "main.orders.status -> datasets/orders.status",
  "main.orders.status ~> datasets/paid.*",
];

test("a real Superset's API and its own export give the same column edges", async (context) => {
  const superset = await orSkip(context, startSuperset());
  context.onTestFinished(superset.dispose);
  const { url, username, password, send } = superset;
  const file = join(scratch(), "shop.db");
  new Database(file)
    .exec("create table orders (amount int, country text, status text); insert into orders values (1, 'NO', 'paid')")
    .close();

  const make = async (kind, body) => (await send("POST", `${kind}/`, body)).id;
  const database = await make("database", { database_name: "shop", sqlalchemy_uri: `sqlite:///${file}` });
  const orders = await make("dataset", { database, schema: "main", table_name: "orders" });
  await send("PUT", `dataset/${orders}`, { metrics: [{ metric_name: "revenue", expression: "sum(amount)" }] });
  const sql = "select amount as total from orders where status = 'paid'";
  const paid = await make("dataset", { database, schema: "main", table_name: "paid", sql });
  const dashboard = await make("dashboard", { dashboard_title: "Sales" });
  const chart = (name, id, params) =>
    make("chart", {
      slice_name: name,
      viz_type: "table",
      datasource_id: id,
      datasource_type: "table",
      params: JSON.stringify(params),
      dashboards: [dashboard],
    });
  await chart("By country", orders, { groupby: ["country"], metrics: ["revenue"] });
  await chart("Largest", paid, { metrics: [{ expressionType: "SQL", sqlExpression: "max(total)", label: "top" }] });

  const live = await project({
    "headwater.yaml": { sources: [{ type: "superset", url, username, password, pageSize: 1 }] },
  });
  expect((await live.scan({}, {})).gaps).toEqual([]);
  expect(columnEdgesOf(await live.headwater.export({}))).toEqual(EXPECTED);
  expect((await live.headwater.show({ name: "dashboards/Sales" })).owners).toEqual(["Site Admin"]);

  const exported = await project({ "export.zip": await send("GET", `dashboard/export/?q=!(${dashboard})`) });
  expect((await exported.scan({}, { paths: ["export.zip"] })).gaps).toEqual([]);
  expect(columnEdgesOf(await exported.headwater.export({}))).toEqual(EXPECTED);
});
