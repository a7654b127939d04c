import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { project, write } from "../../../../test/support/scratch.ts";
import { manifestOf, modelNode } from "../fixtures/artifacts.ts";
import { SHOP } from "../fixtures/source.ts";

async function checked(changes, paths = ["."], files = {}) {
  const { folder, headwater } = await project(
    { ...SHOP, ".gitignore": "target\ndbt_packages\n.headwater", ...files },
    { db: undefined },
  );
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], { cwd: folder });
  git("init", "-qb", "main");
  git("add", ".");
  git("commit", "-qm", "start");
  write(folder, changes);
  return headwater.check({ paths, base: "main" });
}

const RENAMED = { "models/paid.sql": SHOP["models/paid.sql"].replace("as amount", "as net") };

test.each([
  ["a renamed column", RENAMED, ["."]],
  ["a renamed column, given its file alone", RENAMED, ["models/paid.sql"]],
  ["a model that has gone", { "models/paid.sql": null }, ["."]],
])("%s fails with nothing compiled", async (_what, changes, paths) => {
  const result = await checked(changes, paths);
  expect(result.verdict).toBe("fail");
  expect(JSON.stringify(result)).toContain("dw.marts.totals");
});

test.each([["."], ["macros"]])("an edited macro is followed to its models, given %s", async (path) => {
  const files = {
    "macros/money.sql": "{% macro dollars(column) %}{{ column }} / 100 as amount{% endmacro %}",
    "models/paid.sql": "select {{ dollars('cents') }} from {{ source('app', 'orders') }}",
  };
  const result = await checked(
    { "macros/money.sql": files["macros/money.sql"].replace("amount", "net") },
    [path],
    files,
  );
  expect(result.verdict).toBe("fail");
  expect(JSON.stringify(result)).toContain("models/paid.sql");
});

test("what git ignores, a manifest and installed packages, is no change", async () => {
  const totals = modelNode("totals", 'select sum(amount) as total from "dw"."me"."paid"', ["model.shop.paid"], {
    schema: "me",
    relation_name: "dw.me.totals",
    raw_code: SHOP["models/totals.sql"],
  });
  const result = await checked({}, ["."], {
    "target/manifest.json": manifestOf("shop", { "model.shop.totals": totals }),
    "dbt_packages/kit/dbt_project.yml": "name: kit",
    "dbt_packages/kit/macros/a.sql": "{% macro twice(x) %}{{ x }} * 2{% endmacro %}",
    "models/fx.sql": "select {{ kit.twice('amount') }} as rate from {{ ref('paid') }}",
  });
  expect(result).toMatchObject({ verdict: "pass", findings: [] });
});

test("a model that spells the changed table's name is found to break", async () => {
  const files = { "models/totals.sql": "select sum(amount) as total from dw.marts.paid" };
  const result = await checked(RENAMED, ["."], files);
  expect([result.verdict, result.affected.length]).toEqual(["fail", 1]);
});

test("against production's manifest, a model is changed only if its code or its macro is", async () => {
  const paid = modelNode(
    "paid",
    "select id, cents::float / 100 as amount from dw.raw.orders",
    ["source.shop.app.orders"],
    {
      raw_code: SHOP["models/paid.sql"],
    },
  );
  const orders = {
    resource_type: "source",
    name: "orders",
    database: "dw",
    schema: "raw",
    relation_name: "dw.raw.orders",
  };
  const manifest = {
    ...manifestOf("shop", { "model.shop.paid": paid }, { "source.shop.app.orders": orders }),
    macros: { "macro.shop.dollars": { macro_sql: SHOP["macros/money.sql"] } },
  };
  const { folder, headwater } = await project({ ...SHOP, "prod/manifest.json": manifest }, { db: undefined });
  const changed = async () =>
    (await headwater.check({ base: "prod/manifest.json" })).findings.filter(({ name }) => name === "dw.marts.paid");
  expect(await changed()).toEqual([]);
  write(folder, { "macros/money.sql": SHOP["macros/money.sql"].replace("100", "1000") });
  expect(await changed()).toMatchObject([{ column: "amount" }]);
});

test("a new layout of a model with two branches is no change", async () => {
  const model = (indent) => `{{ config(materialized='incremental') }}
with recent as (select id from {{ ref('paid') }}
{% if is_incremental() %}
${indent}where amount > (select max(id) from {{ this }})
{% endif %}
) select id from recent`;
  for (const [before, after] of [
    ["", "  "],
    ["\t", ""],
  ]) {
    const result = await checked({ "models/news.sql": model(after) }, ["."], { "models/news.sql": model(before) });
    expect(result.findings).toEqual([]);
  }
});

test("a script that is edited beside a model hides no break, and is itself a warning", async () => {
  const { verdict, findings } = await checked({ ...RENAMED, "export.sh": "dump dw.marts.totals" });
  expect(verdict).toBe("fail");
  expect(findings.filter(({ file }) => file === "export.sh")).toMatchObject([{ level: "warn" }]);
});

const config = (settings, sql = SHOP["models/paid.sql"]) => `{{ config(${settings}) }}${sql}`;
const failures = ({ findings }) =>
  findings.flatMap(({ level, name, summary }) => (level === "fail" ? `${name}: ${summary}` : []));
const broken = ({ affected }) => affected.flatMap(({ name, effect }) => (effect === "breaks" ? name : []));

test("a source that is renamed breaks the models that still call it, and a new call of nothing is unknown", async () => {
  const renamed = await checked({ "models/sources.yml": SHOP["models/sources.yml"].replace("orders", "sales") });
  expect(failures(renamed)).toEqual([expect.stringMatching(/^dw.marts.paid: source\('app', 'orders'\) names nothing/)]);
  expect(renamed.affected).toMatchObject([{ name: "dw.marts.totals", effect: "blocked" }]);
  const added = await checked({ "models/more.sql": "select 1 as one from {{ ref('of_a_package') }}" });
  expect(added.findings).toContainEqual(expect.objectContaining({ level: "warn", kind: "unknown" }));
  expect(added.verdict).toBe("warn");
});

test.each(["a", "z"])("a second model of one name fails, in the folder %s, unless it is disabled", async (folder) => {
  const copy = (sql) => checked({ [`models/${folder}/totals.sql`]: sql });
  expect(failures(await copy(SHOP["models/totals.sql"]))).toEqual([
    expect.stringMatching(/^dw.marts.totals: models.*totals.sql defines a node of the same name/),
  ]);
  expect((await copy(config("enabled=false"))).findings).toEqual([]);
});

const REPORT = { "report.sql": "create table dw.out.report as select amount from dw.marts.paid" };

test.each([
  ["its schema", { "models/paid.sql": config("schema='core'") }],
  ["its folder's schema", { "dbt_project.yml": "name: shop\nprofile: shop\nmodels: {shop: {+schema: core}}" }],
  ["the macro that names schemas", { "macros/s.sql": "{% macro generate_schema_name(a, b) %}core{% endmacro %}" }],
  ["being ephemeral", { "models/paid.sql": config("materialized='ephemeral'") }],
])("a model whose table goes by %s breaks what spells its name, and nothing that refs it", async (_how, changes) => {
  expect(broken(await checked(changes, ["."], REPORT))).toEqual(["dw.out.report"]);
  expect(failures(await checked(changes))).toEqual([]);
});

test("a source in another schema gives its models other rows, and another target moves nothing", async () => {
  const moved = await checked({ "models/sources.yml": SHOP["models/sources.yml"].replace("raw", "landing") });
  expect(moved.affected).toMatchObject([{ name: "dw.marts.totals", effect: "rows" }]);
  const elsewhere = await checked({ "profiles.yml": SHOP["profiles.yml"].replace("marts", "pr_1") }, ["."], REPORT);
  expect(elsewhere.findings).toEqual([]);
});

const snapshot = (column) => ({
  "snapshots/kept.sql": `{% snapshot kept %}{{ config(strategy='check', unique_key='id', check_cols=['${column}']) }}
select * from {{ ref('paid') }}{% endsnapshot %}`,
  "models/totals.sql": "select 1 as total",
});

test.each([
  ["unique_key", "materialized='incremental', unique_key=['id', 'amount']"],
  ["partition_by", "materialized='table', partition_by={'field': 'amount', 'data_type': 'int64'}"],
  ["cluster_by", "materialized='table', cluster_by='amount'"],
])("a column that goes breaks the model whose %s names it", async (setting, settings) => {
  const files = { "models/totals.sql": config(settings, "select * from {{ ref('paid') }}") };
  expect(failures(await checked(RENAMED, ["."], files))).toEqual([
    `dw.marts.totals: its ${setting} names column amount, which its query does not give`,
  ]);
  const followed = { ...RENAMED, "models/totals.sql": files["models/totals.sql"].replace("amount", "net") };
  expect(failures(await checked(followed, ["."], files))).toEqual([]);
});

test("a snapshot breaks when it checks a column that goes or never was, and a view's unique_key is unused", async () => {
  const cause = (column) => [expect.stringContaining(`kept: its check_cols names column ${column}`)];
  expect(failures(await checked(RENAMED, ["."], snapshot("amount")))).toEqual(cause("amount"));
  expect(failures(await checked(snapshot("cost"), ["."], snapshot("amount")))).toEqual(cause("cost"));
  const view = { "models/totals.sql": config("unique_key='amount'", "select * from {{ ref('paid') }}") };
  expect(failures(await checked(RENAMED, ["."], view))).toEqual([]);
});

test("an edit to a function that a hook creates is unknown, and no other edit is", async () => {
  const macro = (name) => `{% macro make() %}create or replace function ${name}(x text) returns text
as $$ select lower(x) $$ language sql{% endmacro %}`;
  const files = {
    "dbt_project.yml": 'name: shop\nprofile: shop\non-run-start: "{{ make() }}"',
    "macros/u.sql": macro("a"),
  };
  const { findings } = await checked({ "macros/u.sql": macro("b") }, ["."], files);
  expect(findings).toMatchObject([{ level: "warn", summary: expect.stringContaining("creates a function") }]);
  expect((await checked({ "macros/u.sql": `${macro("a")}\n{# Note #}` }, ["."], files)).findings).toEqual([]);
});

test("a model whose macro has gone is unknown, and one that begins to call a package's is not", async () => {
  const { verdict, affected } = await checked({ "macros/money.sql": null });
  expect([verdict, affected.map(({ name }) => name)]).toEqual(["warn", ["dw.marts.totals"]]);
  const calling = await checked({
    "models/totals.sql": "select {{ kit.add('amount') }} as total from {{ ref('paid') }}",
  });
  expect(calling.verdict).toBe("pass");
});

test("a metric breaks when its measure is renamed without it", async () => {
  const layer = (measure, used) => ({
    "models/layer.yml": `semantic_models:
  - { name: payments, model: ref('paid'), measures: [{ name: ${measure}, expr: amount, agg: sum }] }
metrics:
  - { name: revenue, type: simple, type_params: { measure: ${used} } }`,
  });
  expect(failures(await checked(layer("net", "gross"), ["."], layer("gross", "gross")))).toEqual([
    expect.stringContaining("revenue is built on gross, which is no measure"),
  ]);
  expect(failures(await checked(layer("net", "net"), ["."], layer("gross", "gross")))).toEqual([]);
});

test("a model breaks when its columns leave its enforced contract", async () => {
  const contract = (column, enforced = true) => ({
    "models/totals.sql": "select 1 as total",
    "models/paid.yml": `models:
  - { name: paid, config: { contract: { enforced: ${enforced} } }, columns: [{ name: id }, { name: ${column} }] }`,
  });
  expect(failures(await checked(RENAMED, ["."], contract("amount")))).toEqual([
    "dw.marts.paid: its contract has column amount, which its query does not give; its query gives column net, which its contract lacks",
  ]);
  expect(failures(await checked({ ...RENAMED, ...contract("net") }, ["."], contract("amount")))).toEqual([]);
  expect(failures(await checked(RENAMED, ["."], contract("amount", false)))).toEqual([]);
});

test("an edit far down a seed gives its readers other rows, and other line ends do not", async () => {
  const seed = (last) => `code,rate\n${"eur,1\n".repeat(20_000)}${last}\n`;
  const files = { "seeds/rates.csv": seed("gbp,2"), "models/fx.sql": "select rate from {{ ref('rates') }}" };
  const { affected } = await checked({ "seeds/rates.csv": seed("gbp,3") }, ["."], files);
  expect(affected).toMatchObject([{ name: "dw.marts.fx", effect: "rows" }]);
  const resaved = await checked({ "seeds/rates.csv": seed("gbp,2").replaceAll("\n", "\r\n") }, ["."], files);
  expect(resaved.findings).toEqual([]);
});

test("a package that two projects install is compared within each", async () => {
  const user = (name) => ({
    [`${name}/dbt_project.yml`]: `name: ${name}\nprofile: ${name}`,
    [`${name}/profiles.yml`]: `${name}:\n  outputs:\n    prod: { type: postgres, dbname: dw, schema: ${name} }`,
    [`${name}/packages.yml`]: "packages: [{ local: ../kit }]",
    [`${name}/models/top.sql`]: "select rate from {{ ref('rates') }}",
  });
  const kit = (column) => ({ "kit/models/rates.sql": `select ${column} from dw.raw.rates` });
  const files = { "kit/dbt_project.yml": "name: kit", ...kit("rate"), ...user("north"), ...user("south") };
  expect((await checked({}, ["."], files)).findings).toEqual([]);
  expect(broken(await checked(kit("fee"), ["."], files)).sort()).toEqual(["dw.north.top", "dw.south.top"]);
  expect(failures(await checked(user("east"), ["."], files))).toEqual([]);
});

test("code that copies a model under its own name is named when the model goes", async () => {
  const copy = `import pandas as pd
def copy(here, there):
    pd.read_sql("select * from marts.totals", here).to_sql("totals", there, schema="marts")`;
  const { findings } = await checked({ "models/totals.sql": null }, ["."], { "copy.py": copy });
  expect(findings).toContainEqual(
    expect.objectContaining({ level: "warn", summary: expect.stringContaining("copy.py:3") }),
  );
});

test("a model goes quietly beside a file of settings that is edited", async () => {
  const result = await checked({ "models/totals.sql": null, "package.json": '{"a_b": 2}' }, ["."], {
    "package.json": '{"a_b": 1}',
  });
  expect(result.findings).toMatchObject([{ level: "pass", summary: "it was removed" }]);
});

test.each([
  ["get_df", "fail"],
  ["frame_of", "warn"],
])("a query that is given to a hook's %s reads the model that goes", async (method, verdict) => {
  const code = `from airflow.providers.postgres.hooks.postgres import PostgresHook
PostgresHook("dw").${method}(sql="select total from marts.totals")`;
  const result = await checked({ "models/totals.sql": null }, ["."], { "publish.py": code });
  expect([result.verdict, result.affected.length]).toEqual([verdict, 1]);
});

test("a model breaks when a column's type leaves its enforced contract", async () => {
  const typed = (given, promised) => ({
    "models/days.sql": `select cast(id as ${given}) as day from {{ ref('paid') }}`,
    "models/days.yml": `models: [{ name: days, config: { contract: { enforced: true } }, columns: [{ name: day, data_type: ${promised} }] }]`,
  });
  const after = async (...types) => failures(await checked(typed(...types), ["."], typed("date", "date")));
  expect(await after("text", "date")).toEqual([
    "dw.marts.days: its contract has column day as date, which its query gives as text",
  ]);
  expect(await after("date", "int")).toHaveLength(1);
  expect(await after("text", "varchar(9)")).toEqual([]);
});

test("another unique_key gives other rows, and the same in another order does not", async () => {
  const keyed = (key) => ({ "models/paid.sql": config(`materialized='incremental', unique_key=${key}`) });
  const after = async (key) => (await checked(keyed(key), ["."], keyed("['id', 'amount']"))).affected;
  expect(await after("'id'")).toMatchObject([{ name: "dw.marts.totals", effect: "rows" }]);
  expect(await after("['amount', 'id']")).toEqual([]);
});

test("a variable or a docs block that goes breaks what calls it, and a new variable is unknown", async () => {
  const big = { "models/big.sql": "select id from {{ ref('paid') }} where amount > {{ var('least') }}" };
  const files = {
    ...big,
    "dbt_project.yml": `${SHOP["dbt_project.yml"]}vars: { least: 1 }`,
    "models/docs.md": "{% docs key %}The key{% enddocs %}",
    "models/big.yml": `models: [{ name: big, columns: [{ name: id, description: "{{ doc('key') }}" }] }]`,
  };
  const cause = (call) => [`dw.marts.big: it calls ${call}, which the project does not define`];
  expect(failures(await checked({ "dbt_project.yml": SHOP["dbt_project.yml"] }, ["."], files))).toEqual(
    cause("var('least')"),
  );
  expect(failures(await checked({ "models/docs.md": null }, ["."], files))).toEqual(cause("doc('key')"));
  expect((await checked(big)).findings).toContainEqual(expect.objectContaining({ level: "warn", kind: "unknown" }));
  expect((await checked({}, ["."], big)).findings).toEqual([]);
});

test("a model that begins to refer to one that is built from it fails, and one that reads its own table does not", async () => {
  const reading = (table) =>
    checked({ "models/paid.sql": `${SHOP["models/paid.sql"]} where id in (select 1 from {{ ${table} }})` });
  expect(failures(await reading("ref('totals')"))).toEqual([
    "dw.marts.paid: it begins to refer to dw.marts.totals, which is built from it",
  ]);
  expect(failures(await reading("this"))).toEqual([]);
});

test("a model that comes to give a column twice fails", async () => {
  const model = (except) => ({
    "models/totals.sql": `select {{ dbt_utils.star(ref('paid'), except=[${except}]) }}, amount * 2 as amount from {{ ref('paid') }}`,
  });
  expect(failures(await checked(model(""), ["."], model("'amount'")))).toEqual([
    expect.stringContaining("gives column amount twice"),
  ]);
});

test.each([
  ["materialization mine", "{% materialization mine, default %}{{ build(this, sql) }}{% endmaterialization %}"],
  ["macro set_up", "{% macro set_up() %}{% do run_query(build('a', 'b')) %}{% endmacro %}"],
])("an edit to what the %s runs is unknown", async (name, code) => {
  const build = (extra) => ({
    "macros/build.sql": `{% macro build(to, sql) %}create table {{ to }} as select * from ({{ sql }}) ${extra}{% endmacro %}`,
  });
  const files = { ...build(""), "macros/own.sql": code, "models/paid.sql": config("materialized='mine'") };
  const { findings } = await checked(build("limit 1"), ["."], files);
  expect(findings).toMatchObject([{ level: "warn", summary: expect.stringContaining(name) }]);
  expect((await checked(build("-- Note\n"), ["."], files)).findings).toEqual([]);
});
