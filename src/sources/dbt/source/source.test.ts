import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { columnEdgesOf, edgesOf, project } from "../../../../test/support/scratch.ts";
import { sourced } from "../../../../test/support/stand-in.ts";
import { folderWith, scan as scanFolder } from "../../../source-kit/files/fixtures/scan.ts";
import { manifestOf, modelNode, resultsOf } from "../fixtures/artifacts.ts";
import { SHOP } from "../fixtures/source.ts";

async function opened(files = {}) {
  const store = await project({});
  const read = async (changes = {}, paths = ["."]) => {
    await store.scan(changes, { paths });
    const graph = await store.headwater.export();
    const names = graph.assets.filter(({ kind }) => kind !== "job").map(({ name }) => name);
    return {
      graph,
      names: names.sort(),
      edges: edgesOf(graph),
      columns: [...new Set(columnEdgesOf(graph))],
      gaps: graph.gaps,
    };
  };
  const given = Object.entries({ ...SHOP, ...files }).filter(([, content]) => content !== null);
  return { ...store, read, ...(await read(Object.fromEntries(given))) };
}

const COLUMNS = [
  "dw.marts.paid.amount -> dw.marts.totals.total",
  "dw.raw.orders.cents -> dw.marts.paid.amount",
  "dw.raw.orders.id -> dw.marts.paid.id",
];

test("a project with nothing compiled gives production's column lineage, and none of its files is unread", async () => {
  const { columns, gaps, graph } = await opened({
    "packages.yml": "packages:\n  - package: dbt-labs/dbt_utils # for dw.marts.paid",
    "models/schema.yml": "models:\n  - name: paid\n    description: from dw.raw.orders",
    "tests/positive.sql": "select * from {{ ref('paid') }} where amount < 0",
  });
  expect([columns, gaps]).toEqual([COLUMNS, []]);
  expect(JSON.stringify(graph.edges.map(({ evidence }) => evidence))).toContain('"file":"models/paid.sql","line":3');
});

test.each([
  ["{{ source('app', 'orders') }} as o left join {{ ref('paid') }} p on o.id = p.id"],
  ["{{ ref('paid') }} p /* ) */ join {{ source('app', 'orders') }} on orders.id = p.id"],
])("dbt_utils.star of a table with unknown columns gives none of a joined table's: %s", async (tables) => {
  const { columns } = await opened({
    "models/totals.sql": `select {{ dbt_utils.star(source('app', 'orders')) }}, (select 1) as one from ${tables}`,
  });
  expect(columns.filter((edge) => edge.includes("-> dw.marts.totals"))).toEqual([
    "dw.raw.orders.* -> dw.marts.totals.*",
  ]);
});

test("settings, aliases, versions and the project's own schema macro name the tables", async () => {
  const { edges } = await opened({
    "dbt_project.yml": "name: shop\nprofile: shop\nmodels:\n  shop:\n    crm:\n      +schema: crm\n",
    "macros/names.sql": "{% macro generate_schema_name(custom, node) %}{{ custom or target.schema }}{% endmacro %}",
    "models/crm/people.yml": "models:\n  - name: people\n    latest_version: 1\n    versions: [{ v: 1 }, { v: 2 }]",
    "models/crm/people_v1.sql": "select id from {{ ref('paid') }}",
    "models/crm/people_v2.sql": "{{ config(alias='folk') }} select id from {{ ref('people') }}",
    "models/mail.sql": "select id from {{ ref('people', v=2) }}",
  });
  expect(edges.filter((edge) => edge.includes("crm"))).toEqual([
    "dw.crm.folk -> dw.marts.mail",
    "dw.crm.people_v1 -> dw.crm.folk",
    "dw.marts.paid -> dw.crm.people_v1",
  ]);
});

test("with no profile a table goes by its bare name, unless another could have that", async () => {
  const { edges } = await opened({
    "profiles.yml": null,
    "models/orders.sql": "with totals as (select 1) select total from {{ ref('totals') }}",
  });
  expect(edges).toEqual(["paid -> totals", "raw.orders -> paid", "totals -> shop.orders"]);
});

test("a bare name that may be a table of the warehouse is a gap", async () => {
  const { read } = await opened({ "profiles.yml": null });
  const { gaps } = await read({ "bi/view.sql": "create view bi.v as select total from dw.marts.totals" });
  expect(gaps).toMatchObject([{ kind: "ambiguous-name", message: expect.stringContaining("dw.marts.totals") }]);
});

test("a seed's header expands a star, and a macro is told the columns", async () => {
  const { columns, read } = await opened({
    "seeds/towns.csv": 'code,"name",size\nA,Ash,3\n',
    "models/places.sql":
      "select {{ dbt_utils.star(ref('towns'), except=['size'], prefix='t_') }} from {{ ref('towns') }}",
  });
  const into = (all) => all.filter((edge) => edge.includes("places")).map((edge) => edge.split(".").at(-1));
  expect(into(columns)).toEqual(["t_code", "t_name"]);
  expect(into((await read({ "seeds/towns.csv": "code,mayor\n" })).columns)).toEqual(["t_code", "t_mayor"]);
});

test("snapshots, Python models, exposures and the semantic layer are read", async () => {
  const { edges, columns } = await opened({
    "snapshots/a.sql":
      "{% snapshot past %}{{ config(target_schema='old', unique_key='id', updated_at='seen') }} select id, seen from {{ source('app', 'orders') }}{% endsnapshot %}",
    "snapshots/b.yml": "snapshots:\n  - name: kept\n    relation: ref('paid')",
    "models/score.py": 'def model(dbt, session):\n    # dbt.ref("totals")\n    return dbt.ref("paid")\n',
    "models/uses.yml": `
exposures:
  - { name: board, type: dashboard, depends_on: ["ref('totals')", "metric('takings')"] }
semantic_models:
  - { name: sales, model: "ref('paid')", measures: [{ name: gross, expr: amount, agg: sum }] }
metrics:
  - { name: takings, type: simple, type_params: { measure: gross } }
`,
  });
  expect(edges.filter((edge) => /score|kept|board/.test(edge))).toEqual([
    "dw.marts.paid -> dw.marts.kept",
    "dw.marts.paid -> dw.marts.score",
    "dw.marts.totals -> exposure.shop.board",
    "metric.shop.takings -> exposure.shop.board",
  ]);
  expect(columns).toEqual(
    expect.arrayContaining([
      "dw.raw.orders.seen -> dw.old.past.dbt_valid_from",
      "dw.marts.paid.amount -> semantic_model.shop.sales.gross",
      "semantic_model.shop.sales.gross -> metric.shop.takings.value",
    ]),
  );
});

test("owners, tags, descriptions and tests come from the properties", async () => {
  const { headwater } = await opened({
    "models/docs.md": "{% docs paid %}Settled orders.{% enddocs %}",
    "models/schema.yml": `
groups: [{ name: money, owner: { name: finance } }]
models:
  - name: paid
    description: '{{ doc("paid") }}'
    config: { group: money, tags: [daily] }
    columns: [{ name: id, data_tests: [unique] }]
`,
  });
  const shown = JSON.stringify(await headwater.show({ name: "paid" }));
  for (const part of ["Settled orders.", "finance", "daily", "unique_paid_id"]) expect(shown).toContain(part);
});

test("a model that a default disables is unconfirmed, and one that the project disables is left out", async () => {
  const { graph, names } = await opened({
    "dbt_project.yml": "name: shop\nprofile: shop\nvars: { off: false }",
    "models/maybe.sql": "{{ config(enabled=var('extra', false)) }} select id from {{ ref('paid') }}",
    "models/perhaps.sql": "{% set on = var('extra', false) %}{{ config(enabled=on) }} select id from {{ ref('paid') }}",
    "models/never.sql": "{{ config(enabled=var('off')) }} select id from {{ ref('paid') }}",
  });
  expect(graph.edges.filter(({ status }) => status === "unconfirmed").map(({ to }) => to)).toEqual([
    "postgres/dw.marts.maybe",
    "postgres/dw.marts.perhaps",
  ]);
  expect(names).not.toContain("dw.marts.never");
});

test.each([
  ["does not parse", "select 1\n{% if %} from {{ ref('paid') }}", "template-failed"],
  ["calls itself", "select\n{{ again() }} from {{ ref('paid') }}", "template-failed"],
  ["lacks a package", "select\n{{ absent.trim('id') }} as id from {{ ref('paid') }}", "template-macro"],
  ["refers to nothing", "select 1 from {{ ref('paid') }},\n{{ ref('nothing') }}", "dbt-lost-ref"],
])("a model that %s has a gap with its line, keeps its refs, and costs no other", async (_what, text, code) => {
  const { edges, columns, gaps } = await opened({
    "macros/again.sql": "{% macro again() %}{{ again() }}{% endmacro %}",
    "models/odd.sql": text,
  });
  expect(edges).toContain("dw.marts.paid -> dw.marts.odd");
  expect(columns).toEqual(expect.arrayContaining(COLUMNS));
  expect(gaps).toMatchObject([{ code, message: expect.stringContaining("models/odd.sql:2") }]);
});

test.each(["models/sources.yml", "dbt_project.yml"])("a broken %s is a gap, and what it said stays", async (name) => {
  const { read, edges } = await opened();
  const after = await read({ [name]: "sources: [\n  password: hush-hush" });
  expect(after.edges).toEqual(edges);
  expect(after.gaps.map(({ message }) => message).join()).toMatch(
    /\.yml: Cannot be read: it is not valid YAML on line/,
  );
  expect((await read({ [name]: SHOP[name] })).gaps).toEqual([]);
});

test("installed packages, shared folders and other projects are followed", async () => {
  const { columns, gaps } = await opened({
    "dbt_packages/kit/dbt_project.yml": "name: kit",
    "dbt_packages/kit/models/rates.sql": "select rate from {{ source('bank', 'rates') }}",
    "dbt_packages/kit/models/sources.yml": "sources: [{ name: bank, tables: [{ name: rates }] }]",
    "models/bank.yml":
      "sources: [{ name: bank, overrides: kit, schema: raw, tables: [{ name: rates, identifier: fx }] }]",
    "dbt_packages/kit/macros/a.sql": "{% macro twice(x) %}{{ x }} * 2{% endmacro %}",
    "models/fx.sql": "select {{ kit.twice('rate') }} as rate from {{ ref('rates') }}",
    "other/dbt_project.yml": "name: other\nprofile: shop\nmodel-paths: [../common]",
    "common/report.sql": "select total from {{ ref('shop', 'totals') }}",
  });
  expect(gaps).toEqual([]);
  expect(columns.filter((edge) => !COLUMNS.includes(edge))).toEqual([
    "dw.marts.rates.rate -> dw.marts.fx.rate",
    "dw.marts.totals.total -> dw.marts.report.total",
    "dw.raw.fx.rate -> dw.marts.rates.rate",
  ]);
});

test("a scan of one folder reads the whole project, and ends a model that has gone", async () => {
  const { scan, headwater } = await project(SHOP);
  await scan({}, { paths: ["models"] });
  expect(columnEdgesOf(await headwater.export())).toEqual(COLUMNS);
  await scan({ "models/totals.sql": null }, { paths: ["models"] });
  expect(edgesOf(await headwater.export())).toEqual(["dw.raw.orders -> dw.marts.paid"]);
});

const BUILT = {
  "profiles.yml": null,
  "target/catalog.json": { nodes: {} },
  "target/manifest.json": {
    ...manifestOf(
      "shop",
      {
        "model.shop.paid": modelNode(
          "paid",
          "select id, built as amount from dw.raw.orders",
          ["source.shop.app.orders"],
          {
            raw_code: SHOP["models/paid.sql"],
          },
        ),
        "model.shop.totals": modelNode(
          "totals",
          "select sum(amount) as total from dw.marts.paid",
          ["model.shop.paid"],
          {
            raw_code: SHOP["models/totals.sql"],
          },
        ),
      },
      {
        "source.shop.app.orders": {
          resource_type: "source",
          source_name: "app",
          name: "orders",
          database: "dw",
          schema: "raw",
        },
      },
    ),
    macros: { "macro.shop.dollars": { macro_sql: SHOP["macros/money.sql"] } },
  },
};

test("a fresh manifest wins, and what was edited since is read from source under the same names", async () => {
  const { columns, names, read } = await opened(BUILT);
  expect(columns).toContain("dw.raw.orders.built -> dw.marts.paid.amount");
  const edited = await read({ "macros/money.sql": "{% macro dollars(column) %}{{ column }} / 100.0{% endmacro %}" });
  expect([edited.columns, edited.names]).toEqual([COLUMNS, names]);
  const added = await read({ "models/totals.sql": null, "models/ids.sql": "select id from {{ ref('paid') }}" });
  expect(added.edges).toEqual(["dw.marts.paid -> dw.marts.ids", "dw.raw.orders -> dw.marts.paid"]);
});

test("no secret of a profile, a variable or a failed run is stored", async () => {
  const failure = { unique_id: "model.shop.paid", status: "error", message: "refused password=hush-hush" };
  const { headwater, db } = await opened({
    ...BUILT,
    "profiles.yml": SHOP["profiles.yml"],
    "dbt_project.yml": "name: shop\nprofile: shop\nvars: { api_key: hush-hush }",
    "models/keyed.sql": "select '{{ var('api_key') }}' as k from {{ ref('paid') }}",
    "target/run_results.json": resultsOf("run-results", failure),
  });
  expect((await headwater.activity({ name: "paid" })).troubles).toEqual(["model.shop.paid failed"]);
  for (const file of [db, `${db}-wal`]) expect(readFileSync(file, "latin1")).not.toContain("hush-hush");
});

test("dbt 2's statuses count: a capitalised freshness, and a model that built with a warning", async () => {
  const { headwater } = await opened({
    ...BUILT,
    "target/sources.json": resultsOf("sources", { unique_id: "source.shop.app.orders", status: "Error" }),
    "target/run_results.json": resultsOf("run-results", { unique_id: "model.shop.paid", status: "warn" }),
  });
  expect((await headwater.activity({ name: "raw.orders" })).checks).toMatchObject([
    { name: "freshness", passed: false },
  ]);
  expect((await headwater.activity({ name: "paid" })).updated).toBe("2026-02-28T00:00:00.000Z");
});

test("a source's variables stand for dbt's --vars", async () => {
  const model = "select {{ 'amount' if var('wide', false) else 'id' }} as it from {{ ref('paid') }}";
  const { read } = await sourced(
    { type: "dbt", path: ".", variables: { wide: "true" } },
    { ...SHOP, "models/one.sql": model },
  );
  expect((await read()).columns).toContain("dw.marts.paid.amount -> dw.marts.one.it");
});

test("a model that is its own semantic model, as in dbt's newer spec, leads to its metrics", async () => {
  const { columns } = await opened({
    "models/schema.yml": `
models:
  - name: paid
    semantic_model: { enabled: true }
    columns: [{ name: id, entity: { type: primary, name: sale } }]
    metrics: [{ name: takings, type: simple, agg: sum, expr: amount }]
`,
  });
  expect(columns.filter((edge) => !COLUMNS.includes(edge))).toEqual([
    "dw.marts.paid.amount -> semantic_model.shop.paid.takings",
    "dw.marts.paid.id -> semantic_model.shop.paid.sale",
    "semantic_model.shop.paid.takings -> metric.shop.takings.value",
  ]);
});

test("the logic of a model holds no secret of its text, its hooks or its macros", async () => {
  const { accounts } = await scanFolder(
    folderWith({
      ...SHOP,
      "macros/link.sql": "{% macro far() %}dblink('host=h password=hush-hush', 'x'){% endmacro %}",
      "models/far.sql": `{{ config(post_hook="call f('postgres://u:hush-hush@h/d')") }} select {{ far() }} as a from {{ ref('paid') }}`,
    }),
  );
  expect(JSON.stringify(accounts)).toContain("dblink");
  expect(JSON.stringify(accounts)).not.toContain("hush-hush");
});

test("the gap of an analysis points to the line that names the model", async () => {
  const { gaps } = await opened({ "analyses/sums.sql": "select 1\nfrom {{ ref('totals') }}\nwhere true\n" });
  expect(gaps.map(({ message }) => message)).toEqual([expect.stringMatching(/^analyses\/sums\.sql:2 mentions/)]);
});

test("a model is enabled by variables however deeply they nest, and is read with them on", async () => {
  const { graph, columns, gaps } = await opened({
    "models/maybe.sql": `{{ config(enabled=(var('a', var('all', False)) | as_bool) or var('b', false), tags=['x']) }}
select id from ({% if var('a', false) %} select id from {{ ref('paid') }} {% endif %}) as one`,
    "models/listed.sql": `{{ config(enabled=true if var('names', false) else false) }}
select id {% for name in var('names', []) %}, {{ name }}{% endfor %} from {{ ref('paid') }}`,
  });
  expect(columns).toEqual(
    expect.arrayContaining(["dw.marts.paid.id -> dw.marts.maybe.id", "dw.marts.paid.id -> dw.marts.listed.id"]),
  );
  expect(graph.edges.find(({ to }) => to.endsWith("maybe")).status).toBe("unconfirmed");
  expect(gaps).toEqual([]);
});

test("a table that a model reads only when a variable is set feeds it, unconfirmed", async () => {
  const { graph, columns, gaps } = await opened({
    "dbt_project.yml": "name: shop\nprofile: shop\nvars: { off: false }",
    "models/wide.sql": `select id {% if var('sums', false) %}, total {% endif %} from {{ ref('paid') }}
{% if var('sums', false) %} cross join {{ ref('totals') }} {% endif %}
{% if var('more', false) %} cross join {{ ref('absent') }} {% endif %}
{% if var('off') %} cross join {{ source('app', 'orders') }} {% endif %}`,
  });
  const into = graph.edges.filter(({ to }) => to.endsWith("wide")).map(({ from, status }) => `${from} ${status}`);
  expect(into.sort()).toEqual(["postgres/dw.marts.paid confirmed", "postgres/dw.marts.totals unconfirmed"]);
  expect(columns).toContain("dw.marts.totals.total -> dw.marts.wide.total");
  expect(gaps).toEqual([]);
});

test("a ref to nothing is not the model that has its name as an alias", async () => {
  const { edges } = await opened({
    "models/taken.sql": "select id from {{ ref('people') }}",
    "models/final.sql": "{{ config(alias='people') }} select id from {{ ref('taken') }}",
  });
  expect(edges.filter((edge) => edge.includes("people"))).toEqual([
    "dw.marts.taken -> dw.marts.people",
    "ref.people -> dw.marts.taken",
  ]);
});

test("a model with no known database is not the source that it is built from", async () => {
  const { edges } = await opened({
    "profiles.yml": "shop: { outputs: { prod: { type: postgres, schema: marts } } }",
    "models/hub.yml": "sources: [{ name: hub, database: hub, schema: marts, tables: [{ name: rates }] }]",
    "models/copied.sql": "select rate from{{ source('hub', 'rates') }}",
    "models/rates.sql": "select rate from {{ ref('copied') }}",
  });
  expect(edges.filter((edge) => edge.includes("rates"))).toEqual([
    "hub.marts.rates -> marts.copied",
    "marts.copied -> shop.marts.rates",
  ]);
});

test("columns that a macro names from the warehouse are one gap, and no fault of the query", async () => {
  const { gaps } = await opened({
    "models/wide.sql": `with sums as (
  select {{ dbt_utils.pivot('id', dbt_utils.get_column_values(ref('paid'), 'id'), prefix='n_', quote_identifiers=false) }}
  from {{ ref('paid') }})
select n_one, absent from sums`,
  });
  expect(gaps.map(({ code, params }) => `${code} ${params.name ?? params.column}`).sort()).toEqual([
    "sql-column-nowhere absent",
    "template-value dbt_utils.get_column_values",
  ]);
});

test("a union that follows a comment with no line break between is read", async () => {
  const { columns } = await opened({
    "models/both.sql": "-- all\n{%- set all = [ref('paid')] -%}\n{{ dbt_utils.union_relations(all) }}",
  });
  expect(columns).toContain("dw.marts.paid.id -> dw.marts.both.id");
});

test.each([
  ["semicolons", "code;name\nA;Ash\n"],
  ["a title", "Towns\ncode,name\nA,Ash\n"],
])("a seed with %s has a gap, and no invented column", async (_what, text) => {
  const { columns, gaps } = await opened({
    "seeds/towns.csv": text,
    "models/places.sql": "select * from {{ ref('towns') }}",
  });
  expect(gaps.map(({ code }) => code).sort()).toEqual(["dbt-seed-header", "sql-star"]);
  expect(columns.join()).not.toMatch(/code|Towns/);
});

test.each([
  "bigquery",
  "snowflake",
  "postgres",
  "redshift",
  "duckdb",
  "databricks",
  "trino",
  "clickhouse",
  "sqlserver",
  "mysql",
])("in %s, the date part that a macro is given is no column", async (type) => {
  const { columns, gaps } = await opened({
    "profiles.yml": `shop:\n  outputs:\n    prod: { type: ${type}, schema: marts }`,
    "models/days.sql": `{{ dbt_utils.date_spine(datepart="day", start_date="'2020-01-01'", end_date="current_date") }}`,
    "models/ages.sql": `select {{ dbt.dateadd("week", 1, "at") }} as a, {{ dbt.datediff("at", "at", "'hour'") }} as b,
  {{ dbt.date_trunc("month", "at") }} as c, {{ fivetran_utils.timestamp_add("minute", 1, "at") }} as d,
  {{ fivetran_utils.timestamp_diff("at", "at", "second") }} as e from {{ source('app', 'orders') }}`.replaceAll(
      '"at"',
      '"paid_on"',
    ),
  });
  expect(gaps).toEqual([]);
  expect(columns.filter((one) => /\.ages\./i.test(one)).map((one) => one.toLowerCase().replace(/\w+\./g, ""))).toEqual(
    [..."abcde"].map((name) => `paid_on -> ${name}`),
  );
});

const asking = (query) => `{% call statement('found', fetch_result=True) %}${query}{% endcall %}
{% for row in load_result('found').table %}select id from {{ row.table_schema }}.{{ row.table_name }}{% endfor %}`;

test.each([
  [
    "{{ dbt_utils.union_relations(dbt_utils.get_relations_by_pattern('ra%', '%'), include=['id']) }}",
    ["dw.raw.orders"],
  ],
  ["{{ dbt_utils.union_relations(dbt_utils.get_relations_by_prefix('marts', 'tot'), include=['id']) }}", ["totals"]],
  [asking("select * from information_schema.tables where table_schema ilike 'RAW'"), ["dw.raw.orders"]],
  [asking("select * from information_schema.tables where table_schema = 'raw' or true"), ["dw.raw.orders", "totals"]],
  [asking("select * from control.wanted where table_schema = 'raw'"), ["dw.raw.orders", "totals"]],
])("a model that lists its tables may be a reader only of those that fit: %s", async (model, expected) => {
  const { headwater } = await opened({ "models/everything.sql": model, "models/totals.sql": "select 1 as total" });
  const doubted = [];
  for (const name of ["dw.raw.orders", "totals"])
    if (JSON.stringify((await headwater.downstream({ name })).gaps).includes("everything.sql")) doubted.push(name);
  expect(doubted).toEqual(expected);
});

test("a template finds models and sources in dbt's graph, and follows one that is added", async () => {
  const { columns, gaps, read } = await opened({
    "models/paid.sql": "{{ config(tags=['money']) }} select id, cents as amount from {{ source('app', 'orders') }}",
    "models/ledger.sql": `{% for node in graph.nodes.values() | selectattr('resource_type', 'equalto', 'model') if 'money' in node.tags %}
select amount from {{ adapter.get_relation(node.database, node.schema, node.alias) }} union all
{% endfor %}{% for node in graph['sources'].values() if node.source_name == 'app' %}
select tax from {{ node.relation_name }}{% endfor %}`,
  });
  const into = (all) => all.filter((one) => one.endsWith("ledger.amount")).map((one) => one.split(" ")[0]);
  expect([into(columns), gaps]).toEqual([["dw.marts.paid.amount", "dw.raw.orders.tax"], []]);
  const later = await read({ "models/fees.sql": "{{ config(tags='money') }} select 1 as amount" });
  expect(into(later.columns)).toContain("dw.marts.fees.amount");
});

test("a template that looks for tests in the graph has a gap", async () => {
  const { gaps } = await opened({
    "models/checks.sql":
      "select 1 as a {% for n in graph.nodes.values() if n.resource_type == 'test' %}, 1 as {{ n.name }}{% endfor %}",
  });
  expect(gaps.map(({ code }) => code)).toContain("template-loop");
});

const SEEDED = {
  "profiles.yml": null,
  "seeds/orders.csv": 'id,cents,"""from"""\n1,2,3\n',
  "models/paid.sql": "select * from {{ source('app', 'orders') }}",
  "models/totals.sql": null,
};

test("with no profile, a seed that no model refers to gives its columns to the source of its name", async () => {
  const { columns, gaps } = await opened(SEEDED);
  expect([columns, gaps]).toEqual([["cents", "from", "id"].map((name) => `raw.orders.${name} -> paid.${name}`), []]);
});

test.each([
  ["a profile puts it elsewhere", { "profiles.yml": SHOP["profiles.yml"] }],
  ["a model refers to it", { "models/fixed.sql": "select id from {{ ref('orders') }}" }],
  ["it has another custom schema", { "dbt_project.yml": "name: shop\nseeds:\n  +schema: samples" }],
  ["only a variable enables it", { "dbt_project.yml": `name: shop\nseeds:\n  +enabled: "{{ var('ci', false) }}"` }],
])("a seed is not the source of its name when %s", async (_why, files) => {
  const { gaps } = await opened({ ...SEEDED, ...files });
  expect(gaps.map(({ kind }) => kind)).toContain("unexpanded-star");
});

const BY_ADAPTER = "{% if target.type == 'bigquery' %}id{% else %}cents{% endif %}";

test.each([
  ["asks for it", `select ${BY_ADAPTER} as n`, ["target.type"]],
  [
    "asks for it, and its SQL suggests one",
    `select ${BY_ADAPTER} as n, id::jsonb ->> 'a' as m, distinct_on(id) ilike 'a' as o`,
    ["target.type"],
  ],
  ["calls a macro that has a version for one", "select {{ adapter.dispatch('pick')() }} as n", ["target.type"]],
  [
    "calls a known macro that differs by it",
    "select {{ fivetran_utils.percentile('cents', 'id', 0.5) }} as n",
    ["target.type"],
  ],
  ["it alone enables", "{{ config(enabled=target.type == 'spark') }} select id", ["target.type"]],
  ["asks for it to no effect", "select id::{{ 'int64' if target.type == 'bigquery' else 'int' }} as n", []],
])("with no file that names the adapter, the gaps of a model that %s", async (_what, select, names) => {
  const { gaps } = await opened({
    "profiles.yml": null,
    "macros/pick.sql": "{% macro default__pick() %}id{% endmacro %}{% macro spark__pick() %}cents{% endmacro %}",
    "models/paid.sql": `${select} from {{ source('app', 'orders') }}`,
    "models/totals.sql": null,
  });
  expect(gaps.map(({ params }) => params?.name)).toEqual(names);
});

test("on Snowflake a macro is told the names of columns in upper case", async () => {
  const { columns } = await opened({
    "profiles.yml": SHOP["profiles.yml"]?.replaceAll("postgres", "snowflake"),
    "models/totals.sql": `select {% for one in adapter.get_columns_in_relation(ref('paid')) if one.name != 'ID' %}
      {{ one.name }}, {% endfor %} 1 as one from {{ ref('paid') }}`,
  });
  expect(columns.map((edge) => edge.toLowerCase()).filter((edge) => edge.includes("totals"))).toEqual([
    "dw.marts.paid.amount -> dw.marts.totals.amount",
  ]);
});

test("Fivetran's macros for JSON and for calculated fields keep their columns", async () => {
  const { columns, gaps } = await opened({
    "dbt_project.yml": "name: shop\nprofile: shop\nvars:\n  more: [{ name: twice, transform_sql: amount * 2 }]",
    "models/totals.sql": `select {{ fivetran_utils.json_parse('id', ['a', 'b']) }} as part
      {{ fivetran_utils.calculated_fields('more') }} from {{ ref('paid') }}`,
  });
  expect([columns.filter((edge) => edge.includes("totals")), gaps]).toEqual([
    ["dw.marts.paid.amount -> dw.marts.totals.twice", "dw.marts.paid.id.a.b -> dw.marts.totals.part"],
    [],
  ]);
});

test.each([
  ["delete from {{ this }} where id in (select id from {{ ref('paid') }})", ["dbt-hook"]],
  ["delete from {{ this }} where id < 0", []],
])("a hook that deletes is a gap only where another table chooses the rows: %s", async (hook, codes) => {
  const { gaps } = await opened({ "models/totals.sql": `{{ config(post_hook="${hook}") }} select 1 as id` });
  expect(gaps.map(({ code }) => code)).toEqual(codes);
});
