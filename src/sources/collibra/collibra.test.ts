import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";

const nested = (schema, table, column) => ({
  nodes: [
    { name: "Main", type: "System" },
    { name: "dw", type: "Database" },
    { name: schema, type: "Schema" },
  ],
  parent: { name: table, type: "Table" },
  leaf: { name: column, type: "Column" },
});
const flat = (schema, table, column) => [{ system: "Main" }, { database: "dw" }, { schema }, { table }, { column }];

test.each([
  ["batch", [{ src: nested("raw", "users", "mail"), trg: nested("marts", "people", "email") }, {}]],
  [
    "single-file",
    { lineages: [{ src_path: flat("raw", "users", "mail"), trg_path: flat("marts", "people", "email") }, {}] },
  ],
])("the %s format lands on SQL's tables, and a bad edge is named", async (_format, content) => {
  const files = { "lineage.json": content, "a.sql": "create table dw.marts.people (email text)" };
  const found = await (await sourced({ path: ".", dialect: "postgres" }, files)).read();
  expect(found).toMatchObject({
    columns: ["dw.raw.users.mail -> dw.marts.people.email"],
    gaps: [expect.stringContaining("edge 2")],
  });
  expect(found.graph.assets).toHaveLength(2);
});

test("a file in a bucket is named by its address", async () => {
  const src = {
    nodes: [
      { name: "cloud", type: "GCS File System" },
      { name: "lake", type: "GCS Bucket" },
      { name: "/", type: "Directory" },
    ],
    parent: { name: "in", type: "Directory" },
    leaf: { name: "users.csv", type: "File" },
  };
  const { read } = await sourced({ path: "." }, { "lineage.json": [{ src, trg: nested("raw", "users", "mail") }] });
  expect((await read()).graph.edges).toMatchObject([{ from: expect.stringMatching(/^gs:\/\/lake\/+in\/users.csv$/) }]);
});
