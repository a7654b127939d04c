import { expect, test } from "vitest";
import { flatMapped, newList } from "../scripts/quick-forms.ts";
import { withoutSlowForms } from "../scripts/slow-forms.ts";

const run = (code) => new Function("$flatMapped", "$newList", code)(flatMapped, newList);

test.each([
  "return [1, 2, 3].flatMap((n, at, all) => (n > 1 ? [n, [at], all.length] : n));",
  "return [[1, 2], [3]].flatMap((row) => row.flatMap((n) => [n, n])).flatMap((n) => ({ ...{ n }, m: 1 }));",
  "const holes = [1, , 2]; return[...holes.flatMap(() => holes)];",
  "return new Array(2).fill(1)\n  .flatMap((n) => `${[n].flatMap((m) => m)}`).length;",
  `const a = JSON.parse('{"__proto__": 1, "z": 2}'); return Object.entries({ ...a, y: 1, z: 3 });`,
  "const make = () => ({ a: [], b: [] }); make().a.push(1); return make();",
  "let n = 0; const [a, b, c] = [n++, [n++, (n++, 9)].flatMap((m) => m), { list: [] }]; return [a, b, c];",
])("respelt code gives what it gave: %s", (code) => {
  expect(withoutSlowForms(code)).not.toBe(code);
  expect(run(withoutSlowForms(code))).toEqual(run(code));
});

test.each([
  "const none = undefined; return none?.list.filter(Boolean).flatMap((n) => n);",
  "const none = undefined; return none?.flatMap((n) => n);",
  "const { a, ...rest } = { a: 1 }; return { ...rest };",
  "return '{ ...a, b } and list.flatMap(f)';",
  "return { ...a, b } +;",
  "let [a, b] = [1]; [a, b] = [b, a]; return [a, b];",
  "const [a, b] = [...'xy', 1], [c = 1, d] = [undefined, 2]; return [a, b, c, d];",
  "const [a, b] = [, 1]; const { list = [] } = {}; return [a, b, list];",
])("other code is left alone: %s", (code) => {
  expect(withoutSlowForms(code)).toBe(code);
});
