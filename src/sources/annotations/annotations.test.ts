import { expect, test } from "vitest";
import { scanned } from "../../../test/support/tools.ts";

test("comments of any language state edges and columns, however far down the file", async () => {
  const { edges, columns, gaps, again } = await scanned({
    "a.go": `${"x := 1\n".repeat(9000)}// lineage: shop.orders(price, count) -> mart.sales(amount)\n`,
    "b.sh": "# lineage: reads mart.sales, kafka:clicks\nrun # lineage: writes s3://out/report\n",
    "c.sql": "create table shop.orders (price int); /* lineage: in/orders.csv -> shop.orders */",
    "d.ts": "// lineage: this is only prose\n// lineage: a b -> c",
    "README.md": "# lineage: x -> y",
  });
  expect(edges).toEqual([
    "clicks -> /report",
    "in/orders.csv -> shop.orders",
    "mart.sales -> /report",
    "shop.orders -> mart.sales",
  ]);
  expect(columns).toEqual(["shop.orders.count -> mart.sales.amount", "shop.orders.price -> mart.sales.amount"]);
  expect(gaps).toEqual([expect.stringContaining("d.ts:2: The lineage comment is not understood")]);
  expect((await again({ "b.sh": "run" })).edges).toHaveLength(2);
});
