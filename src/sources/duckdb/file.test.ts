import { join } from "node:path";
import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";
import { loadDriver } from "./file.ts";

test("a file's views give columns, on the tables that a SQL file names", async () => {
  const sources = [
    { type: "duckdb", path: "shop.duckdb" },
    { type: "sql", path: ".", dialect: "duckdb" },
  ];
  const { folder, read } = await sourced(sources, {
    "a.sql": "create view shop.main.report as select * from shop.main.paid",
  });
  const instance = await (await loadDriver()).DuckDBInstance.create(join(folder, "shop.duckdb"));
  const connection = await instance.connect();
  await connection.run("create table orders (cents int); create view paid (amount) as select cents / 100 from orders");
  connection.closeSync();
  instance.closeSync();
  expect(await read()).toMatchObject({
    columns: ["shop.main.orders.cents -> shop.main.paid.amount", "shop.main.paid.amount -> shop.main.report.amount"],
    gaps: [],
  });
});

test("without its driver, the error says how to install it", async () => {
  await expect(loadDriver("a-driver-that-is-absent")).rejects.toThrow("npm install @duckdb/node-api");
});
