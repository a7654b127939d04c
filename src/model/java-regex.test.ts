import { expect, test } from "vitest";
import { replaceFirst, wholeMatcher } from "./java-regex.ts";

test.each([
  [String.raw`\p{Alpha}++-\Qa.b\E`, "x-a.b", "x-aXb"],
  [String.raw`a\p{Punct}b`, "a_b", "a1b"],
  [String.raw`\p{XDigit}+`, "c0ffee", "tea"],
  [String.raw`\P{Digit}+`, "abc", "a1"],
  [String.raw`\p{L}+`, "orders", "12"],
  [String.raw`a\hb`, "a b", "ahb"],
])("%s means what it does in Java", (pattern, fitting, other) => {
  expect([fitting, other].map((text) => wholeMatcher(pattern).test(text))).toEqual([true, false]);
});

test.each([String.raw`\p{IsGreek}`, "[a-z&&[^x]]", "[a-d[m-p]]"])(
  "%s is refused, and not read as something else",
  (pattern) => {
    expect(() => wholeMatcher(pattern)).toThrow("is not supported");
  },
);

test("a replacement takes digits only for as long as they name a group", () => {
  expect(replaceFirst("ab", "(a)", "$12")).toBe("a2b");
});
