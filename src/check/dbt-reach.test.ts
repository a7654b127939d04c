import { expect, test } from "vitest";
import { repository } from "../../test/support/git.ts";
import { project, write } from "../../test/support/scratch.ts";
import { SHOP } from "../sources/dbt/fixtures/source.ts";
import type { CheckResult } from "./result.ts";

type Files = Readonly<Record<string, string | null>>;

const FILES: Files = {
  ...SHOP,
  ".gitignore": ".headwater",
  "models/totals.sql": null,
  "models/apart.sql": "select 1 as one",
};
const PAID = SHOP["models/paid.sql"] ?? "";
const RENAMED: Files = { "models/paid.sql": PAID.replace("as amount", "as net") };

/** `stored` are files outside the repository that were scanned earlier. */
async function checked(files: Files, changes: Files = RENAMED, stored?: Files): Promise<CheckResult> {
  const { folder } = repository(Object.fromEntries(Object.entries({ ...FILES, ...files }).filter(([, text]) => text)));
  const { headwater, open, scan, db } = await project(stored);
  if (stored) await scan();
  await headwater.close();
  write(folder, changes);
  return (await open({ folder, db: stored && db })).check({ paths: ["."], base: "main" });
}

function effectsIn({ affected }: CheckResult): Record<string, string> {
  return Object.fromEntries(affected.map(({ name, effect }) => [name.split(".").at(-1), effect]));
}

const TOTALS = { "models/totals.sql": "select sum(amount) as total from {{ ref('paid') }}" };
const AFTER = { "models/after.sql": "select amount from {{ ref('reader') }}" };

test.each<[string, string, Files?]>([
  ["its quoted name", 'select amount from "dw"."marts"."paid"'],
  ["its bare name", "select amount from paid"],
  ["its bare name after a comment", "select amount from -- the model\n paid"],
  ["its bare name after a comma", "select p.amount from {{ ref('apart') }} a, paid p"],
  ["its bare name in a CTE of that name", "with paid as (select amount from paid) select amount from paid"],
  ["the target's schema", "select amount from {{ target.schema }}.paid"],
  ["a name in a branch", "select amount from {% if true %} paid {% endif %}"],
  ["a name that a loop puts together", "{% for end in ['id'] %}select amount from dw.marts.pa{{ end }}{% endfor %}"],
  ["a name that is joined", "{% set name = 'marts.pa' ~ 'id' %}select amount from {{ name }}"],
  ["a macro's text", "select amount from {{ table() }}", { "macros/t.sql": "{% macro table() %}paid{% endmacro %}" }],
  [
    "a variable",
    "select amount from {{ var('table') }}",
    { "dbt_project.yml": "name: shop\nprofile: shop\nvars:\n  table: dw.marts.paid\n" },
  ],
  [
    "adapter.get_relation",
    "{% set one = adapter.get_relation(this.database, this.schema, 'pa' ~ 'id') %}select amount from {{ one }}",
  ],
  [
    "dbt's graph",
    `{% for node in graph.nodes.values() if node.name.startswith('pa') %}
select amount from {{ node.schema }}.{{ node.name }}{% endfor %}`,
  ],
  [
    "its name, beside a query of the warehouse",
    "{% set rows = run_query('select 1') %}select amount from marts.pa{{ 'id' }}",
  ],
])("a model that reads the changed one by %s breaks, and blocks the next", async (_how, sql, files) => {
  const result = await checked({ "models/reader.sql": sql, ...AFTER, ...files });
  expect(effectsIn(result)).toEqual({ reader: "breaks", after: expect.stringMatching(/breaks|blocked/) });
});

test.each(["paid-eu", "payé", "paid$eu"])("a table called %s is found by its quoted name", async (alias) => {
  const config = `{{ config(alias='${alias}') }}`;
  const result = await checked(
    { "models/paid.sql": config + PAID, "models/reader.sql": `select amount from marts."${alias}"` },
    { "models/paid.sql": config + RENAMED["models/paid.sql"] },
  );
  expect(effectsIn(result)).toEqual({ reader: "breaks" });
});

test.each(["paid_*", "paid_20260102"])("a shard is read as %s", async (name) => {
  const config = "{{ config(alias='paid_20260101') }}";
  const result = await checked(
    {
      "profiles.yml": "shop:\n  outputs:\n    prod: { type: bigquery, project: dw, dataset: marts }\n",
      "models/paid.sql": config + PAID,
      "models/reader.sql": `select amount from \`dw.marts.${name}\``,
    },
    { "models/paid.sql": config + RENAMED["models/paid.sql"] },
  );
  expect(effectsIn(result)).toEqual({ reader: "breaks" });
});

test.each([
  ["a name that is known only at run time", "select amount from dw.marts.pa{{ env_var('END') }}"],
  ["a table that is known only at run time", "select amount from {{ env_var('TABLE') }}"],
  [
    "a listing of tables",
    "{% for one in dbt_utils.get_relations_by_pattern('marts', 'pa%') %}select amount from {{ one }}{% endfor %}",
  ],
  ["a table in a template that does not render", "select amount {% if %} from paid"],
  ["a table in run_query", "select {{ run_query('select max(amount) from marts.paid').rows[0][0] }} as most"],
])("a model that reads %s is named as a possible reader", async (_what, sql) => {
  const { findings, gaps } = await checked({ "models/reader.sql": sql });
  expect([...findings, ...gaps].map(({ file }) => file)).toContain("models/reader.sql");
});

test.each(["table('dw.marts.paid')", 'sql("""select amount\nfrom paid""")'])(
  "a Python model that calls session.%s is named as a possible reader",
  async (call) => {
    const result = await checked({ "models/reader.py": `def model(dbt, session):\n    return session.${call}\n` });
    expect(result).toMatchObject({ verdict: "warn", findings: [{ file: "models/reader.py" }, { level: "pass" }] });
  },
);

test("a listing of other tables is no possible reader", async () => {
  const sql = "{% for one in dbt_utils.get_relations_by_pattern('marts', 'log%') %}select 1 from {{ one }}{% endfor %}";
  expect(await checked({ "models/reader.sql": sql })).toMatchObject({ verdict: "pass" });
});

test.each<[string, string, Files?]>([
  ["marts.rates", "'marts.rates'"],
  ["rates", "'shop', 'rates'"],
  ["rates_v1", "'rates', v=1", { "models/v.yml": "models:\n  - { name: rates, versions: [{ v: 1 }] }\n" }],
  ["rates_v1", "'rates'", { "models/v.yml": "models:\n  - { name: rates, versions: [{ v: 1 }] }\n" }],
])("deleting %s breaks the model that calls ref(%s)", async (file, args, files) => {
  const model = `models/${file}.sql`;
  const result = await checked(
    {
      [model]: "{{ config(alias='fx') }} select id from {{ ref('paid') }}",
      "models/reader.sql": `select id from {{ ref(${args}) }}`,
      ...files,
    },
    { [model]: null },
  );
  expect([result.verdict, effectsIn(result)]).toEqual(["fail", { reader: "breaks" }]);
});

const BACK = {
  "models/back.yml": "sources:\n  - name: ops\n    tables:\n      - name: second\n",
  "models/reader.sql": "select amount from {{ source('ops', 'second') }}",
};
const FIRST = "create view dw.ops.first as select * from dw.marts.paid;";
const SECOND = "create view dw.ops.second as select * from dw.ops.first;";
const executed = (sql: string): string => `do $$ begin execute '${sql}'; end $$;`;
const python = (sql: string): string =>
  `import psycopg2\ncursor = psycopg2.connect("dbname=dw").cursor()\ncursor.execute("${sql}")\n`;

test.each<[string, Files, Files?]>([
  ["two SQL files", { "ops/first.sql": FIRST, "ops/second.sql": SECOND }],
  ["Python and SQL", { "ops/first.py": python(FIRST), "ops/second.sql": SECOND }],
  [
    "a view that the model spells",
    { "ops/first.sql": FIRST, "models/reader.sql": "select amount from dw.ops.first", "models/back.yml": null },
  ],
  [
    "views that a template names",
    {
      "ops/first.sql": FIRST,
      "ops/second.sql": SECOND.replace("second", "sec{% if true %}ond{% endif %}"),
    },
  ],
  [
    "views that SQL in a string makes",
    { "ops/first.sql": FIRST, "ops/second.sql": executed(SECOND.replace("second", "sec' || 'ond")) },
  ],
  ["views that only the store knows", {}, { "first.sql": FIRST, "second.sql": SECOND }],
])("a change is followed out of dbt and back, through %s", async (_way, files, stored) => {
  expect(effectsIn(await checked({ ...BACK, ...files }, RENAMED, stored))).toMatchObject({ reader: "breaks" });
});

const ORDERS = "create table dw.raw.orders as select id, cents from dw.app.carts";

test.each<[string, string, (sql: string) => string]>([
  ["a SQL file", "load.sql", (sql) => sql],
  ["Python", "load.py", python],
  [
    "a template's loop",
    "load.sql",
    (sql) => `{% for end in ['ers'] %}${sql.replace("orders", "ord{{ end }}")}{% endfor %}`,
  ],
  ["SQL in a string", "load.sql", (sql) => executed(sql.replace("orders", "ord' || 'ers"))],
])("a column that %s no longer gives to a source breaks the models that read it", async (_what, file, code) => {
  const result = await checked({ [file]: code(ORDERS), ...TOTALS }, { [file]: code(ORDERS.replace(", cents", "")) });
  expect(effectsIn(result)).toEqual({ paid: "breaks", totals: expect.stringMatching(/breaks|blocked/) });
});

test("a dropped schema breaks the models that read any of its tables", async () => {
  const reader = { "models/reader.sql": "select id from dw.old.carts", "1.sql": "create table dw.old.carts (id int)" };
  const result = await checked(reader, { "2.sql": "drop schema dw.old cascade" });
  expect(effectsIn(result)).toEqual({ reader: "breaks" });
});

test("a test that is left on a column which goes is a warning, also behind a star", async () => {
  const tested = (column: string): string =>
    `models:\n${["paid", "reader"].map((name) => `  - { name: ${name}, columns: [{ name: ${column}, tests: [not_null] }] }\n`).join("")}`;
  const files = { "models/reader.sql": "select * from {{ ref('paid') }}", "models/tests.yml": tested("amount") };
  const { verdict, findings } = await checked(files);
  expect([verdict, findings.flatMap(({ rule, summary }) => (rule === "orphanedTest" ? summary : []))]).toEqual([
    "warn",
    ["paid", "reader"].map((name) => `column amount goes, and is still tested by not_null_${name}_amount`),
  ]);
  for (const column of ["net", "id"])
    expect((await checked(files, { ...RENAMED, "models/tests.yml": tested(column) })).verdict).toBe("pass");
});

test("snapshots, Python models, metrics and exposures are reached", async () => {
  const result = await checked({
    "snapshots/kept.sql": "{% snapshot kept %}select id, amount from {{ ref('paid') }}{% endsnapshot %}",
    "models/scored.py": "def model(dbt, session):\n    return dbt.ref('paid')\n",
    "models/uses.yml": `semantic_models:
  - { name: payments, model: ref('paid'), measures: [{ name: amount, agg: sum }] }
metrics:
  - { name: revenue, type: simple, type_params: { measure: amount } }
exposures:
  - { name: board, type: dashboard, depends_on: ["metric('revenue')"] }
`,
  });
  expect(Object.keys(effectsIn(result)).sort()).toEqual(["board", "kept", "payments", "revenue", "scored"]);
});

test.each([
  ["marts", "warn"],
  ["raw", "pass"],
])("a script that reads any table of %s makes a rename in marts a %s", async (schema, verdict) => {
  const result = await checked({
    "profiles.yml": "shop:\n  outputs:\n    prod: { type: postgres, schema: marts }\n",
    "count.py": `import sys, psycopg2\npsycopg2.connect("").cursor().execute(f"select * from ${schema}.{sys.argv[1]}")\n`,
  });
  expect(result.verdict).toBe(verdict);
});

test("tagged data is followed from far upstream to the models that newly get it", async () => {
  const { findings } = await checked(
    {
      "models/sources.yml": `${SHOP["models/sources.yml"]}        columns: [{ name: cents, tags: [pii] }]\n`,
      "models/reader.sql": "select id from {{ ref('paid') }}",
      "models/after.sql": "select * from {{ ref('reader') }}",
    },
    { "models/reader.sql": "select id, amount from {{ ref('paid') }}" },
  );
  const tagged = findings.filter(({ kind }) => kind === "tagged-data").map(({ name }) => name);
  expect(tagged.sort()).toEqual(["dw.marts.after", "dw.marts.reader"]);
});

test("the assets that are out of reach count as compared", async () => {
  const [near, far] = [await checked({}), await checked({ "models/far.sql": "select one from {{ ref('apart') }}" })];
  const twice = await checked({ "models/own.yml": "sources:\n  - { name: marts, tables: [{ name: apart }] }\n" });
  expect([near.compared, far.compared, twice.compared]).toEqual([3, 4, 3]);
});

test.each<[string, Files, Files]>([
  [
    "a macro that names its table",
    {},
    {
      "macros/alias.sql":
        "{% macro generate_alias_name(custom, node) %}{{ node.name | replace('paid', 'settled') }}{% endmacro %}",
    },
  ],
  [
    "a variable",
    {
      "dbt_project.yml": "name: shop\nprofile: shop\nvars: { name: paid }\n",
      "models/paid.sql": `{{ config(alias=var('name')) }}${PAID}`,
    },
    { "dbt_project.yml": "name: shop\nprofile: shop\nvars: { name: settled }\n" },
  ],
  [
    "its properties",
    { "models/paid.yml": "models:\n  - { name: paid, config: { alias: paid } }\n" },
    { "models/paid.yml": "models:\n  - { name: paid, config: { alias: settled } }\n" },
  ],
  [
    "its folder's settings",
    {},
    { "dbt_project.yml": "name: shop\nprofile: shop\nmodels: {shop: {paid: {+alias: settled}}}" },
  ],
])("a model whose file is the same is read anew after an edit to %s", async (_what, files, changes) => {
  const result = await checked({ ...TOTALS, "models/reader.sql": "select id from dw.marts.paid", ...files }, changes);
  expect(effectsIn(result)).toMatchObject({ reader: "breaks" });
});

test("with the project in the store, the answer is the same, also where the store is out of date", async () => {
  const { folder, commit } = repository({ ...SHOP, ".gitignore": ".headwater", "models/apart.sql": "select 1 as one" });
  const { headwater, scan } = await project({}, { folder });
  await scan();
  commit({ "models/apart.sql": "select 2 as two", "models/reader.sql": "select amount from paid" });
  write(folder, RENAMED);
  const result = await headwater.check({ paths: ["."], base: "main" });
  expect(result.findings).toMatchObject([{ name: "dw.marts.paid", kind: "rename" }]);
  expect(effectsIn(result)).toEqual({ totals: "breaks", reader: "breaks" });
  expect(result.compared).toBe(5);
});
