import { expect, test } from "vitest";
import { scanned } from "../../../test/support/tools.ts";
import { parsePython } from "./syntax.ts";

test.each([
  "with a() as (b, c): pass",
  "async def f():\n  async with a() as [b, (c, *d)], e as f.g: pass",
  'with a() as b["c"]: pass',
  'with (folder / "a").open() as f: pass',
  "with (a if b else\n      c) as f: pass",
  "with (\n  a() as (b, c),  # as d:\n  e('''as\n''') as f,\n): pass",
  "with (\n  a(),\n  b(),\n):\n  pass",
  "with a as (b, c), \\\r\n  d as e:\r\n  pass\r\n",
  "def f():\n  yield  # here\n  x = yield\n  g((yield))",
  "x = 20. + 1.e3",
  "match a, b:\n  case Point(): pass\n  case [] | {}: pass\n  case {Key.A: 1,\n    **rest} if c: pass",
  "@buttons[0].clicked.connect\ndef f(): pass",
  "f = lambda a, /, b,: a",
  "for x in *a, *b: pass",
  "class C(Generic[*Ts]):\n  def f(*args: *Ts): pass",
  'print(f"{title:=^20}")',
  "a = 1\n\f\nif a:\n  pass",
])("%j is valid Python, and what follows it keeps its line", (code) => {
  const { statements, fault } = parsePython(`${code}\nlast()`);
  expect(fault).toBeUndefined();
  expect(statements.at(-1)).toMatchObject({ value: { kind: "call", line: code.split("\n").length + 1 } });
});

test("what is not Python is a fault at its line, also after a form that is respelt", () => {
  expect(parsePython("with a as (b, c): pass\nx = = 1\n").fault).toBe(2);
});

test("texts and variables that look like a respelt form are left alone", () => {
  const code = 'x = """\nwith a as (select 1. from b):\n"""\ncase = lambda: 1\nmatch: int = 2\ny = a[b * c], [*d]';
  const { statements } = parsePython(`${code}\nz = 1.`);
  expect(statements.slice(0, -1)).toEqual(parsePython(code).statements);
});

test.each([
  [
    "a tuple after `as`",
    "def get(path):\n  with Cursor() as (_, con):\n    return pd.read_csv(path)\ndf = get('a.csv')",
  ],
  [
    "what `__enter__` gives",
    "class Paths:\n  def __enter__(self): return 1, 'a.csv'\nwith Paths() as (_, p): df = pd.read_csv(p)",
  ],
  ["a starred target", "first, *others, last = 'x.csv', 'y.csv', 'z.csv', 'a.csv'\ndf = pd.read_csv(last)"],
  ["a starred value", "_, _, p = *['x', 'y'], 'a.csv'\ndf = pd.read_csv(p)"],
  ["a comprehension with two loops", "df = pd.concat([pd.read_csv(f'{n}.{e}') for n in ['a'] for e in ['csv']])"],
  ["`finally`", "p = 'x.csv'\ntry: pass\nexcept Error: pass\nfinally: p = 'a.csv'\ndf = pd.read_csv(p)"],
  ["a `yield` that is assigned", "def get():\n  sent = yield pd.read_csv('a.csv')\nfor df in get(): pass"],
])("a value is followed through %s", async (_title, code) => {
  const { edges, gaps } = await scanned({ "etl.py": `import pandas as pd\n${code}\ndf.to_csv("out.csv")` });
  expect({ edges, gaps }).toEqual({ edges: ["a.csv -> out.csv"], gaps: [] });
});
