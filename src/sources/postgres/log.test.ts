import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";

const TIME = "2026-02-28 01:00:00.123 UTC";
const ENTRIES = [
  ["LOG", "statement: insert into totals (total)\nselect sum(cents) from orders where buyer = 'someone'"],
  ["LOG", "statement: insert into never select id from orders"],
  ["ERROR", 'relation "never" does not exist'],
  ["LOG", "checkpoint starting: time"],
];
const FORMS = {
  "postgresql.log": ([severity, message]) => `${TIME} [71] etl@shop ${severity}:  ${message.replaceAll("\n", "\n\t")}`,
  "postgresql.csv": ([severity, message]) =>
    `${TIME},"etl","shop",71,"[local]",65a.47,1,"idle",${TIME},3/7,0,${severity},00000,"${message.replaceAll('"', '""')}",,,,,,,,,"psql"`,
  "postgresql.json": ([error_severity, message]) =>
    JSON.stringify({ timestamp: TIME, user: "etl", dbname: "shop", session_id: "65a.47", error_severity, message }),
};

test.each(Object.keys(FORMS))("%s gives the statements that did not fail", async (name) => {
  const { read } = await sourced([], { [name]: `${ENTRIES.map(FORMS[name]).join("\n")}\n` });
  const { columns, gaps, graph } = await read({}, { paths: ["."] });
  expect(columns).toEqual([
    "shop.public.orders.buyer ~> shop.public.totals.*",
    "shop.public.orders.cents -> shop.public.totals.total",
  ]);
  expect(gaps).toEqual([]);
  expect(JSON.stringify(graph)).toContain("run by etl");
  expect(JSON.stringify(graph)).not.toContain("someone");
});

test("a broken line of a JSON log is a gap, unless it is still being written", async () => {
  const [whole, cut] = [FORMS["postgresql.json"](ENTRIES[0]), '{"timestamp": "2026'];
  const { read } = await sourced([], { "postgresql.json": [whole, cut, whole, cut].join("\n") });
  expect((await read({}, { paths: ["."] })).gaps).toEqual([expect.stringMatching(/:2: .*not valid JSON/)]);
});
