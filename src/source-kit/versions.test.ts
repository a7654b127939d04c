import { expect, test } from "vitest";
import { acrossVersions } from "./versions.ts";

test("work is done again only for other versions, another key or other things given", () => {
  const [memo, versions] = [acrossVersions(), {}];
  let count = 0;
  const ask = (key, given, among = versions) => memo(among, key, given, () => ++count);
  expect([ask("a", { list: [1] }), ask("a", { list: [1] }), ask("b", { list: [1] })]).toEqual([1, 1, 2]);
  expect([ask("a", { list: [] }), ask("a", { list: {} }), ask("a", { list: {} }, {})]).toEqual([3, 4, 5]);
  expect([memo(undefined, "a", 1, () => ++count), memo(undefined, "a", 1, () => ++count)]).toEqual([6, 7]);
});
