import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CORPUS, hasCorpus } from "../../../test/support/corpus.ts";
import { folderWith, scan } from "../../source-kit/files/fixtures/scan.ts";

const EVENTS = ["a", 'b"}{', "c"].map((name) => ({
  eventTime: "2026-01-01T00:00:00Z",
  job: { namespace: "n", name },
  inputs: [{}],
}));
const lines = EVENTS.map((event) => JSON.stringify(event));
const pretty = EVENTS.map((event) => JSON.stringify(event, null, 2));

test.each([
  ["lines", lines.join("\n")],
  ["objects with nothing between them", lines.join("")],
  ["pretty-printed objects", pretty.join("\n")],
  ["an array", JSON.stringify(EVENTS)],
  ["a pretty-printed array", JSON.stringify(EVENTS, null, "\t")],
  ["a page of events", JSON.stringify({ events: EVENTS, totalCount: 3 })],
])("events are read from %s", async (_, text) => {
  const { events, gaps } = await scan(folderWith({ "events.dat": text }));
  expect(events.map(({ body }) => body)).toEqual(EVENTS);
  expect(gaps).toEqual([]);
});

test("a line that is cut at any point costs no other", async () => {
  const [whole = ""] = lines;
  const cuts = Array.from({ length: whole.length - 1 }, (_, at) => whole.slice(0, at + 1));
  const { events, gaps } = await scan(folderWith({ "e.jsonl": cuts.map((cut) => `${cut}\n${whole}\n`).join("") }));
  expect(events.map(({ line }) => line)).toEqual(cuts.map((_, at) => 2 * at + 2));
  expect(gaps.map(({ line }) => line)).toEqual(cuts.map((_, at) => 2 * at + 1));
});

test("a broken event in an array is a gap at the broken line", async () => {
  const text = JSON.stringify(EVENTS, null, 2).replace('"name": "a"', '"name": oops');
  const { events, gaps } = await scan(folderWith({ "e.json": text }));
  expect(events).toHaveLength(2);
  expect(gaps).toMatchObject([{ kind: "read", file: "e.json", line: 6 }]);
});

test("an array that is cut between events is a gap", async () => {
  const { events, gaps } = await scan(folderWith({ "e.json": `[${lines[0]},` }));
  expect([events.length, gaps.length]).toEqual([1, 1]);
});

describe.skipIf(!hasCorpus)("the corpus", () => {
  test("every event file gives events", async () => {
    const { events, gaps } = await scan(`${CORPUS}/openlineage`);
    const files = readdirSync(`${CORPUS}/openlineage`, { recursive: true, encoding: "utf8" }).filter((name) =>
      /\.jsonl?$/.test(name),
    );
    expect(new Set(events.map(({ file }) => file))).toEqual(new Set(files));
    expect(gaps).toEqual([]);
  });

  test("schemas are not taken for events", async () => {
    expect((await scan(`${CORPUS}/schemas`, ".", { only: "openlineage" })).events).toEqual([]);
  });
});
