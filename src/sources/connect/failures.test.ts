import { expect, test } from "vitest";
import { sourced, standIn } from "../../../test/support/stand-in.ts";

const CAPTURE = {
  "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
  "database.hostname": "db.example",
  "database.dbname": "shop",
  "topic.prefix": "cdc",
  "table.include.list": "public.customers,public.orders",
};
const LOAD = {
  "connector.class": "io.debezium.connector.jdbc.JdbcSinkConnector",
  "connection.url": "jdbc:postgresql://warehouse.example/dw",
  topics: "cdc.public.customers,cdc.public.orders",
  "collection.name.format": "raw.${topic}",
};

function tables(constraint) {
  return {
    "ddl/shop.sql": `create table shop.public.customers (id int, email text ${constraint});
      create table shop.public.orders (id int)`,
    "ddl/report.sql": `create view dw.marts.report as select o.id from dw.raw.cdc_public_orders o
      join shop.public.customers c on c.id = o.id`,
  };
}

test.each([
  ['null value in column "email"', ["schema-change", "failed-connector"]],
  ["Connection refused", ["failed-connector"]],
])("a sink that fails on another of its tables with %j has the causes %j", async (error, kinds) => {
  const task = { state: "RUNNING" };
  const status = { connector: { state: "RUNNING" }, tasks: [task] };
  const connectors = { capture: { info: { config: CAPTURE } }, load: { info: { config: LOAD }, status } };
  const { url } = await standIn({ "/": { kafka_cluster_id: "AbC" }, "/connectors": () => connectors });
  const sources = [
    { type: "connect", url, retries: 0 },
    { path: "ddl", dialect: "postgres" },
  ];
  const { read, headwater } = await sourced(sources, tables("not null"));
  await read();
  Object.assign(task, { state: "FAILED", trace: `Exiting\nCaused by: ${error}` });
  await read(tables(""));
  const { causes } = await headwater.why({ name: "dw.marts.report" });
  expect(causes.map(({ kind }) => kind)).toEqual(kinds);
});
