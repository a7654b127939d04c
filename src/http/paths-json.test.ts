import { expect, test } from "vitest";
import { jsonWithPaths } from "./paths-json.ts";

test("an answer with many paths reads back as it was, whatever its text and however long", () => {
  const hops = ["é\n", '"]}', "😀".repeat(4000), "a"].map((from) => ({ from, via: null }));
  const affected = Array.from({ length: 300 }, (_, number) => ({ name: `n${number}`, path: hops.slice(number % 5) }));
  for (const answer of [{ affected, gaps: [] }, { affected: affected.map(({ path }) => ({ path })) }])
    expect(JSON.parse(jsonWithPaths(answer).toString())).toEqual(answer);
  expect(jsonWithPaths({ affected: affected.slice(0, 3) })).toBeUndefined();
});
