import { expect, test } from "vitest";
import { cli } from "./support/cli.ts";
import { columnEdgesOf, edgesOf, project, scratch } from "./support/scratch.ts";

async function scanned(dialect, files) {
  const { scan, headwater } = await project();
  const again = async (changes) => {
    await scan(changes, { paths: ["."], dialect });
    const graph = await headwater.export({ format: "json" });
    return {
      edges: edgesOf(graph),
      columns: columnEdgesOf(graph),
      gaps: graph.gaps.map(({ code }) => code),
      assets: graph.assets,
    };
  };
  return { ...(await again(files)), again, headwater };
}

async function check(dialect, before, after) {
  const named = (folder, files) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
  const cwd = scratch({ ...named("old", before), ...named("new", { ...before, ...after }) });
  return (await cli(["check", "new", "--base", "old", "--dialect", dialect], { cwd })).code;
}

test("a call is followed into another file, again when that changes, and is a gap once it is gone", async () => {
  const { columns, gaps, again } = await scanned("tsql", {
    "a.sql": "create procedure etl.Fill as insert into dw.Buyer (Email) exec ETL.listed",
    "b.sql": "create procedure etl.Listed as select Email from src.Buyer",
  });
  expect(columns).toContain("src.Buyer.Email -> dw.Buyer.Email");
  expect(gaps).toEqual([]);
  const changed = await again({ "b.sql": "create procedure etl.Listed as select Phone from src.Buyer" });
  expect(changed.columns.filter((edge) => edge.includes("dw.Buyer"))).toEqual(["src.Buyer.Phone -> dw.Buyer.Email"]);
  expect((await again({ "b.sql": null })).gaps).toEqual(["sql-routine-unknown"]);
});

test("procedures in two files that call each other share a temporary table", async () => {
  const { columns } = await scanned("tsql", {
    "a.sql": "create procedure a as select kwh into #batch from readings exec b",
    "b.sql": "create procedure b as insert into usage (energy) select kwh from #batch exec a",
  });
  expect(columns).toContain("readings.kwh -> usage.energy");
});

test("a function in another file is no gap, and a trigger finds its function", async () => {
  const { columns, gaps } = await scanned("postgres", {
    "f.sql": `create function app.twice(n int) returns int language sql as 'select n * 2';
      create function price(i int) returns int language sql as 'select cents from prices where id = i';
      create function note() returns trigger language plpgsql as $$ begin insert into audit (who) values (new.email); return new; end $$;`,
    "v.sql": "create view v as select app.twice(a) as a, price(id) as p from s",
    "t.sql": "create trigger noted after insert on people for each row execute function note()",
  });
  expect(columns).toEqual(expect.arrayContaining(["s.a -> v.a", "prices.cents -> v.p", "people.email -> audit.who"]));
  expect(gaps).toEqual([]);
});

test("a write in one file obeys the identity, computed columns and synonyms of another", async () => {
  const { columns } = await scanned("tsql", {
    "ddl.sql":
      "create table tolls (id int identity, fee money, vat as (fee * 0.2), lane int)\nGO\ncreate synonym bills for tolls",
    "load.sql": "insert into tolls select charged, gate from passes; insert into bills (fee) select total from scans",
  });
  expect(columns.filter((edge) => edge.includes("-> tolls."))).toEqual([
    "passes.charged -> tolls.fee",
    "passes.gate -> tolls.lane",
    "scans.total -> tolls.fee",
    "tolls.fee -> tolls.vat",
  ]);
});

test("rows written to a partitioned table reach its partitions, and those written to one reach no other", async () => {
  const { edges } = await scanned("postgres", {
    "a.sql": "create table tides (cm int) partition by range (cm)",
    "b.sql":
      "create table low partition of tides for values from (0) to (5); create table high partition of tides default",
    "c.sql": "insert into tides select height from gauge; insert into low select cm from manual",
  });
  expect(edges).toEqual([
    "gauge -> high",
    "gauge -> low",
    "gauge -> tides",
    "high -> tides",
    "low -> tides",
    "manual -> low",
  ]);
});

test("a wildcard covers the tables of other files", async () => {
  const { edges } = await scanned("bigquery", {
    "a.sql":
      "create table p.d.sales_eu (amt int64); create table p.d.sales_us (amt int64); create table p.d.stock (amt int64)",
    "b.sql": "create table p.d.total as select sum(amt) as amt from `p.d.sales_*`",
  });
  expect(edges).toEqual(["p.d.sales_eu -> p.d.total", "p.d.sales_us -> p.d.total"]);
});

test("a wildcard for a whole dataset does not cover a table whose dataset is unknown", async () => {
  const { edges } = await scanned("bigquery", {
    "a.sql": "create table p.d.sales (amt int64); create table stock (amt int64)",
    "b.sql": "create table p.e.total as select sum(amt) as amt from `p.d.*`",
  });
  expect(edges).toEqual(["p.d.sales -> p.e.total"]);
});

test("a semantic view's metrics are assets", async () => {
  const { assets, columns } = await scanned("snowflake", {
    "a.sql": "create semantic view v tables (h as hires) metrics (h.takings as sum(h.fare))",
  });
  expect(assets.map(({ name, kind }) => `${name} ${kind}`).sort()).toEqual([
    "HIRES table",
    "V semantic-model",
    "V/TAKINGS metric",
  ]);
  expect(columns.map((edge) => edge.toLowerCase())).toEqual([
    "hires.fare -> v.takings",
    "v.takings -> v/takings.takings",
  ]);
});

test("sources and sinks reach their topics", async () => {
  const { edges } = await scanned("materialize", {
    "a.sql":
      "create source s from kafka connection k (topic 'in') format json; create sink o from s into kafka connection k (topic 'out')",
  });
  expect(edges).toEqual(["in -> s", "o -> out", "s -> o"]);
});

test("two files that compute a table's name share no table", async () => {
  const { edges, gaps } = await scanned("snowflake", {
    "a.sql": "insert into identifier($x) (a) select a from s",
    "b.sql": "insert into t (a) select a from identifier($x)",
  });
  expect(edges).toEqual([expect.stringMatching(/^S -> a\.sql\//), expect.stringMatching(/^b\.sql\/.* -> T$/)]);
  expect(gaps).toEqual(["sql-computed-name", "sql-computed-name"]);
});

const MEMBERS = {
  "t.sql": "create table shop.Member (ID int, Nick varchar(9), Gone bit)",
  "p.sql": `create procedure shop.Name @n varchar(9) as update shop.Member set Nick = @n
GO
create procedure shop.Purge as delete from shop.Member where Gone = 1`,
};

test("a routine that only writes or deletes breaks when its column goes", async () => {
  const { headwater } = await scanned("tsql", MEMBERS);
  const broken = async (column) =>
    (await headwater.impact({ name: `shop.Member.${column}` })).affected.map(({ name }) => name);
  expect([await broken("Nick"), await broken("Gone"), await broken("ID")]).toEqual([["shop.Name"], ["shop.Purge"], []]);
  expect(await check("tsql", MEMBERS, { "t.sql": "create table shop.Member (ID int, Nick varchar(9))" })).toBe(1);
  expect(await check("tsql", MEMBERS, { "t.sql": "create table shop.Member (Nick varchar(9), Gone bit)" })).toBe(0);
});

const SHOP = { "t.sql": "create table shop.t (total int)", "v.sql": "create view rpt.v as select total from shop.t" };

test("check sees a schema dropped with what is in it", async () => {
  expect(await check("postgres", SHOP, { "z.sql": "drop schema shop cascade" })).toBe(1);
  expect(await check("postgres", SHOP, { "z.sql": "drop schema other cascade" })).toBe(0);
});

test("check sees a change of case that the engine would not fold", async () => {
  const quoted = { "t.sql": 'create table shop.t ("Total" int)' };
  expect(await check("postgres", SHOP, quoted)).toBe(1);
  expect(
    await check("postgres", SHOP, { ...quoted, "v.sql": 'create view rpt.v as select "Total" as total from shop.t' }),
  ).toBe(0);
  expect(await check("postgres", SHOP, { "t.sql": 'create table shop.t ("total" int)' })).toBe(0);
  expect(await check("snowflake", SHOP, { "t.sql": 'create table shop.t ("total" int)' })).toBe(1);
});

test("Python is followed through the procedures that it calls", async () => {
  const { columns, edges, gaps } = await scanned("tsql", {
    "p.sql":
      "create procedure etl.Listed as select Email from src.Buyer\nGO\ncreate procedure etl.Fill as insert into dw.t (a) select a from src.s",
    "job.py": `import pandas as pd, pyodbc
con = pyodbc.connect("DRIVER={ODBC Driver 18 for SQL Server};SERVER=db")
pd.read_sql("EXEC etl.Listed", con)[["Email"]].to_csv("out.csv")
con.cursor().callproc("etl.Fill")`,
  });
  expect(columns).toContain("src.Buyer.Email -> out.csv.Email");
  expect(edges).toContain("src.s -> dw.t");
  expect(gaps).toEqual([]);
});

test("a generated column that another file drops loses its formula's edge, for as long as that file is there", async () => {
  const { columns, again } = await scanned("postgres", {
    "tables.sql":
      "create table jars (g int, kg int generated always as (g / 1000) stored, oz int generated always as (g / 28) stored)",
    "changes.sql": "alter table jars drop column kg",
  });
  expect(columns).toEqual(["jars.g -> jars.oz"]);
  expect((await again({ "changes.sql": null })).columns).toEqual(["jars.g -> jars.kg", "jars.g -> jars.oz"]);
});

test("a column that is dropped and added again has only its last formula", async () => {
  const { columns } = await scanned("postgres", {
    "migrations/1_jars.sql": "create table jars (g int, lb int, kg int generated always as (g / 1000) stored)",
    "migrations/2_drop.sql": "alter table jars drop column kg",
    "migrations/10_add.sql": "alter table jars add column kg int generated always as (lb / 2) stored",
  });
  expect(columns).toEqual(["jars.lb -> jars.kg"]);
});

test("a view has the columns and edges of its last migration, which no undo script replaces", async () => {
  const { columns, again } = await scanned("postgres", {
    "migrations/9_sold.up.sql": "create view sold as select g from jars",
    "migrations/10_sold.up.sql": "drop view sold; create view sold as select lb from tins",
    "migrations/10_sold.down.sql": "drop view sold; create view sold as select g from jars",
    "report.sql": "create table report as select * from sold",
  });
  expect(columns).toEqual(["sold.lb -> report.lb", "tins.lb -> sold.lb"]);
  const undone = await again({ "migrations/10_sold.up.sql": null, "migrations/10_sold.down.sql": null });
  expect(undone.columns).toEqual(["jars.g -> sold.g", "sold.g -> report.g"]);
});

test("a routine has the body of its last migration, and an overload replaces nothing", async () => {
  const define = (type, column) =>
    `create or replace function weight(n ${type}) returns int language sql as 'select max(${column}) from jars'`;
  const { columns } = await scanned("postgres", {
    "db/V1__weight.sql": define("int", "g"),
    "db/V1_1__weight.sql": define("int", "kg"),
    "db/V2__weight.sql": define("text", "oz"),
    "report.sql": "create view report as select weight(1) as most",
  });
  expect(columns.filter((edge) => edge.endsWith("report.most"))).toEqual([
    "jars.kg -> report.most",
    "jars.oz -> report.most",
  ]);
  expect(columns.join()).not.toContain("jars.g ");
});

test("a definition outside the migrations, or in those of another database, is kept, and a difference is a gap", async () => {
  const { columns, gaps, again } = await scanned("postgres", {
    "schema.sql": "create view sold as select g from jars",
    "shop/migrations/1.sql": "create view sold as select g from tins",
    "farm/migrations/2.sql": "create view sold as select g from tubs",
  });
  expect(columns).toEqual(["jars.g -> sold.g", "tins.g -> sold.g", "tubs.g -> sold.g"]);
  expect(gaps).toEqual(["sql-defined-twice", "sql-defined-twice"]);
  const caughtUp = await again({
    "farm/migrations/2.sql": null,
    "shop/migrations/3.sql": "CREATE OR REPLACE VIEW sold AS SELECT j.g FROM jars j",
  });
  expect([caughtUp.columns, caughtUp.gaps]).toEqual([["jars.g -> sold.g"], []]);
  expect((await again({ "shop/migrations/4.sql": "drop view sold" })).gaps).toEqual(["sql-dropped-yet-defined"]);
});

test("where a project's file and the last migration agree, the evidence is the file that one edits", async () => {
  const fill = (column) => `create procedure fill as insert into sold (g) select ${column} from jars`;
  const view = "create view light as select g from jars";
  const { columns, gaps, again, headwater } = await scanned("tsql", {
    "db/fill.sql": fill("g"),
    "db/light.sql": view,
    "migrations/1.sql": `${fill("lb")}\nGO\ncreate procedure gone as exec ('select ' + @x)`,
    "migrations/2.sql": `drop procedure if exists fill, gone\nGO\n${fill("jars.g")}\nGO\n${view}`,
  });
  expect([columns, gaps]).toEqual([["jars.g -> light.g", "jars.g -> sold.g"], []]);
  for (const to of ["sold", "light"]) {
    const evidence = JSON.stringify(await headwater.evidence({ from: "jars", to }));
    expect(evidence).toContain("db/");
    expect(evidence).not.toContain("migrations/");
  }
  expect((await again({ "db/fill.sql": fill("oz") })).gaps).toEqual(["sql-defined-twice"]);
});

test("what a later migration drops is gone: a view, the views on it, one overload, and one table's trigger", async () => {
  const log = (name, type, column) =>
    `create function ${name}(${type}) returns void language sql as 'insert into log (v) select ${column} from jars';`;
  const trigger = (table, runs) =>
    `create trigger audit after insert on ${table} for each row execute function ${runs}();`;
  const noting = (name) =>
    `create function ${name}() returns trigger language plpgsql as $$ begin insert into seen (v) values (new.g); end $$;`;
  const { columns, gaps, again } = await scanned("postgres", {
    "migrations/1.sql": [
      "create view a as select g from jars; create view b as select g from a; create view c as select g from b;",
      log("note", "n numeric(4, 1)", "g"),
      log("note", "t text", "lb"),
      noting("audit"),
      noting("other"),
      trigger("tins", "audit"),
      trigger("tubs", "audit"),
      trigger("pots", "other"),
    ].join("\n"),
    "migrations/2.sql": `drop view a cascade; drop function note(numeric);
      drop trigger audit on tins; drop function other cascade;`,
  });
  expect([columns, gaps]).toEqual([["jars.lb -> log.v", "tubs.g -> seen.v"], []]);
  expect((await again({ "migrations/2.sql": null })).columns).toHaveLength(8);
});

test("a star that an old migration expands is the same view as the star in the present schema", async () => {
  const { columns, gaps } = await scanned("postgres", {
    "migrations/1.sql": "create table jars (g int); create view sold as select * from jars",
    "migrations/2.sql": "alter table jars add column lb int",
    "schema/sold.sql": "CREATE VIEW sold AS\n  SELECT * FROM jars",
  });
  expect([columns, gaps]).toEqual([["jars.g -> sold.g", "jars.lb -> sold.lb"], []]);
});

test("an INSERT by position finds the columns where migrations have put them", async () => {
  const { columns } = await scanned("mysql", {
    "migrations/1.sql": "create table jars (a int, b int)",
    "migrations/2.sql": "alter table jars add c int after a, add d int first",
    "migrations/10.sql": "alter table jars rename column a to e",
    "fill.sql": "insert into jars select p, q, r, s from t",
  });
  expect(columns).toEqual(["t.p -> jars.d", "t.q -> jars.e", "t.r -> jars.c", "t.s -> jars.b"]);
});

test("what a write returns into a variable is an edge from its table", async () => {
  const { columns } = await scanned("oracle", {
    "take.sql": `create procedure take is v number; begin
      delete from queue where id = 1 returning kg into v; insert into done (kg) values (v); end;`,
  });
  expect(columns).toContain("QUEUE.kg -> DONE.kg");
});

test("a variable on a line of its own does not run the file of its name", async () => {
  const { columns, gaps } = await scanned("tsql", {
    "Total.sql": "create table Total (kg int)",
    "fill.sql": "declare @Total int = (select sum(kg) from jars)\ninsert Total (kg) values (\n  @Total\n)",
  });
  expect([columns, gaps]).toEqual([["jars.kg -> Total.kg"], []]);
});

test("CASCADE spares a view that no longer reads what is dropped", async () => {
  const { columns } = await scanned("postgres", {
    "migrations/1.sql": "create view a as select g from jars; create view b as select g from a",
    "migrations/2.sql": "create or replace view b as select g from tins",
    "migrations/3.sql": "drop view a cascade",
  });
  expect(columns).toEqual(["tins.g -> b.g"]);
});

test("a migration still follows its call of a routine that a later one drops, and other files do not", async () => {
  const { columns, gaps } = await scanned("mysql", {
    "db/V1__add.sql": "create procedure backfill() insert into sold (g) select g from jars",
    "db/V2__run.sql": "call backfill()",
    "db/V3__drop.sql": "drop procedure backfill",
    "nightly.sql": "call backfill()",
  });
  expect([columns, gaps]).toEqual([["jars.g -> sold.g"], ["sql-routine-unknown"]]);
});

test("what takes a migration back moves no data, and a repeatable script comes last", async () => {
  const { columns } = await scanned("postgres", {
    "migrations/1_a/up.sql": "insert into sold (g) select g from jars",
    "migrations/1_a/down.sql": "insert into jars (g) select g from sold",
    "migrations/2_b.sql": "-- +goose Up\ncreate view v as select g from tins;\n-- +goose Down\ndrop view v;",
    "migrations/3_scale_down.sql": "update tubs set g = kg",
    "db/V9__w.sql": "create view w as select g from jars",
    "db/R__w.sql": "create or replace view w as select g from pots",
  });
  expect(columns).toEqual(["jars.g -> sold.g", "pots.g -> w.g", "tins.g -> v.g", "tubs.kg -> tubs.g"]);
});
