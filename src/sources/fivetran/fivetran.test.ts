import { expect, test } from "vitest";
import { busyAtFirst, expectRefusalSurvived, refusing, sourced, standIn } from "../../../test/support/stand-in.ts";

const column = (name_in_destination, more) => ({ name_in_destination, enabled: true, ...more });
const COLUMNS = "/v1/connections/pg/schemas/public/tables/Orders/columns";

async function account() {
  const pages = {
    first: { items: [{ id: "pg" }], next_cursor: "2" },
    2: { items: [], next_cursor: "3" },
    3: { items: [{ id: "files" }] },
  };
  const set = { ssn: column("ssn", { enabled: false }), email: column("email", { hashed: true }) };
  const tables = { Orders: column("orders", { columns: set }), secrets: column("secrets", { enabled: false }) };
  const routes = {
    "/v1/connections": busyAtFirst(({ query }) => ({ data: pages[query.get("cursor") ?? "first"] })),
    "/v1/connections/pg": {
      data: {
        id: "pg",
        group_id: "g",
        service: "aurora_postgres",
        schema: "app",
        succeeded_at: "2026-02-28T00:00:00Z",
        config: { host: "db.internal", database: "shop" },
      },
    },
    "/v1/connections/pg/schemas": { data: { schemas: { public: column("app_public", { tables }) } } },
    [COLUMNS]: { data: { columns: { ...set, netCents: column("net_cents") } } },
    "/v1/connections/files": {
      data: {
        id: "files",
        group_id: "g",
        service: "s3",
        schema: "drops.rates",
        config: { bucket: "lake", prefix: "rates/" },
      },
    },
    "/v1/destinations": { data: { items: [] } },
    "/v1/destinations/g": { data: { service: "big_query", config: { project_id: "dw" } } },
  };
  const { url } = await standIn(routes);
  const files = { "a.sql": "create view dw.marts.paid as select net_cents from dw.app_public.orders" };
  return {
    ...(await sourced(
      [
        { type: "fivetran", url, username: "key", password: "hush-hush" },
        { path: ".", dialect: "bigquery" },
      ],
      files,
    )),
    routes,
  };
}

test("the tables and columns that are turned on land under Fivetran's names", async () => {
  const { read, headwater } = await account();
  expect(await read()).toMatchObject({
    columns: [
      "/rates.* -> dw.drops.rates.*",
      "dw.app_public.orders.net_cents -> dw.marts.paid.net_cents",
      "shop.public.orders.email -> dw.app_public.orders.email",
      "shop.public.orders.netCents -> dw.app_public.orders.net_cents",
    ],
    gaps: [],
  });
  expect((await headwater.runs({ name: "app_public.orders" })).runs).toMatchObject([{ state: "completed" }]);
});

test("where columns cannot be listed, a star stands for them and a gap says so", async () => {
  const { read, routes } = await account();
  routes[COLUMNS] = refusing(400);
  expect(await read()).toMatchObject({
    columns: expect.arrayContaining(["shop.public.orders.email -> dw.app_public.orders.email"]),
    gaps: [expect.stringContaining("keep their names")],
  });
});

test("columns that were listed before outlive a request that is refused", async () => {
  const { read, routes } = await account();
  const { columns } = await read();
  routes[COLUMNS] = refusing(403);
  expect(await read()).toMatchObject({
    columns: expect.arrayContaining(columns),
    gaps: [expect.stringContaining("403")],
  });
  routes[COLUMNS] = { data: { columns: { netCents: column("net_cents") } } };
  expect(await read()).toMatchObject({ columns, gaps: [] });
});

test("a refused key retracts nothing", async () => {
  const opened = await account();
  await expectRefusalSurvived(opened, opened.routes, "/v1/connections");
});
