import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";

test("a file's views and triggers give columns, and a file that is no database retracts nothing", async () => {
  const sources = [
    { type: "sqlite", path: "shop.db" },
    { type: "sql", path: ".", dialect: "sqlite" },
  ];
  const { folder, read } = await sourced(sources, { "a.sql": "create view report as select * from paid" });
  new Database(join(folder, "shop.db"))
    .exec(`create table orders (id integer primary key autoincrement, cents int); create table audit (order_id int);
      create view [paid] as select cents / 100 as amount from orders;
      create trigger noted after insert on orders begin insert into audit values (new.id); end`)
    .close();
  const columns = [
    "main.orders.cents -> main.paid.amount",
    "main.orders.id -> main.audit.order_id",
    "main.paid.amount -> report.amount",
  ];
  expect(await read()).toMatchObject({ columns, gaps: [] });
  expect(await read({ "shop.db": "not a database at all" })).toMatchObject({
    columns,
    gaps: [expect.stringContaining("not a database")],
  });
});
