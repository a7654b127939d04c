import { expect, test } from "vitest";
import { scanned } from "../../../test/support/tools.ts";

const schema = (more) => ({ $schema: "https://json-schema.org/draft/2020-12/schema", ...more });

test("a JSON Schema is found by its $id, wherever its file lies", async () => {
  const { graph, gaps } = await scanned({
    "topics/people-value.json": schema({ properties: { home: { $ref: "https://shop.example/address" } } }),
    "types/a.json": schema({ $id: "https://shop.example/address", properties: { land: { $ref: "land" } } }),
    "types/b.json": schema({ $id: "https://shop.example/land", properties: { code: { type: "string" } } }),
  });
  const { columns } = graph.assets.find(({ name }) => name === "people");
  expect(columns.map(({ name }) => name)).toEqual(["home", "home.land", "home.land.code"]);
  expect(gaps).toEqual([]);
});
