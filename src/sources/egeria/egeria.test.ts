import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";

const properties = (given) => ({
  instanceProperties: Object.fromEntries(
    Object.entries(given).map(([key, primitiveValue]) => [key, { primitiveValue }]),
  ),
});
const entity = (typeDefName, guid, more = {}) => ({
  guid,
  type: { typeDefName },
  properties: properties({ displayName: guid.split("/").at(-1), qualifiedName: guid, ...more }),
});
const owned = (one, owner) => ({ ...one, classifications: [{ name: "Ownership", properties: properties({ owner }) }] });
const proxy = ({ guid, type }) => ({ guid, type, uniqueProperties: properties({ qualifiedName: guid }) });
const related = (typeDefName, one, two) => ({
  guid: `${one.guid} ${two.guid}`,
  type: { typeDefName },
  entityOneProxy: proxy(one),
  entityTwoProxy: proxy(two),
});
const archive = (entities, relationships) => ({
  class: "OpenMetadataArchive",
  archiveInstanceStore: { entities, relationships },
});

const [schema, schemaType] = [entity("DeployedDatabaseSchema", "shop"), entity("RelationalDBSchemaType", "detail")];
const [orders, sales] = [entity("RelationalTable", "orders"), owned(entity("RelationalTable", "sales"), "finance")];
const [amount, total] = [entity("RelationalColumn", "orders/amount"), entity("RelationalColumn", "sales/total")];
const [file, load] = [entity("CSVFile", "drop", { pathName: "s3://lake/orders.csv" }), entity("Process", "load")];

test("flows and mappings land on the tables that SQL names, across archives, and a bad record costs no other", async () => {
  const { read, headwater } = await sourced(
    { path: ".", dialect: "postgres" },
    {
      "v.sql": "create view shop.report as select total from shop.sales",
      "assets.omarchive": archive(
        [schema, schemaType, orders, sales, amount, total, file, load],
        [
          related("AssetSchemaType", schema, schemaType),
          ...[orders, sales].map((table) => related("AttributeForSchema", schemaType, table)),
          related("NestedSchemaAttribute", orders, amount),
          related("NestedSchemaAttribute", sales, total),
        ],
      ),
      "lineage.omarchive": archive(null, [
        related("DataFlow", file, load),
        related("DataFlow", load, orders),
        related("DataMapping", amount, total),
        related("DataMapping", entity("RelationalColumn", "stray"), total),
      ]),
    },
  );
  const { edges, columns, gaps } = await read();
  expect(edges).toEqual(["/orders.csv -> shop.orders", "shop.orders -> shop.sales", "shop.sales -> shop.report"]);
  expect(columns).toEqual(["shop.orders.amount -> shop.sales.total", "shop.sales.total -> shop.report.total"]);
  expect(gaps).toEqual([expect.stringContaining("what holds the column stray")]);
  expect((await headwater.show({ name: "sales" })).owners).toEqual(["finance"]);
});
