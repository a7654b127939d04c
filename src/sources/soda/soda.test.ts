import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";
import { scanResults } from "./scans.ts";

const check = (name, outcome, table = "people", column = null) => ({
  name,
  outcome,
  table,
  column,
  dataSource: "dw",
  diagnostics: { value: 3 },
});
const scan = {
  scanStartTimestamp: "2026-02-27T10:15:00+00:00",
  checks: [
    check("missing_count(email) = 0", "fail", "people", "email"),
    check("row_count > 5", "warn"),
    check("own query", "pass", null),
  ],
  queries: [{ dataSource: "dw", sql: 'SELECT COUNT(*)\nFROM "marts"."people"' }],
};

test("a failure fails, a warning passes with a message, and the queries give the schema", () => {
  expect(scanResults(scan, {}).map((read) => read())).toMatchObject([
    { asset: { name: "marts.people" }, column: "email", passed: false, time: Date.parse("2026-02-27T10:15:00Z") },
    { name: "row_count > 5", passed: true, message: "warning: the value is 3" },
  ]);
});

test("checks land on the table that SQL defines", async () => {
  const files = { "a.sql": "create table dw.marts.people (email text)", "scan.json": scan };
  const { read, headwater } = await sourced({ path: ".", dialect: "postgres" }, files);
  expect(await read()).toMatchObject({ graph: { assets: [{ name: "dw.marts.people" }] }, gaps: [] });
  expect(JSON.stringify(await headwater.show({ name: "people" }))).toContain("missing_count(email) = 0");
});
