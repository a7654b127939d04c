import { expect, test } from "vitest";
import { standIn } from "../../../test/support/stand-in.ts";
import { scanned } from "../../../test/support/streaming.ts";

const TABLES = `CREATE TABLE src (
  id INT, email STRING, address ROW<zip STRING>,
  ts TIMESTAMP(3) METADATA FROM 'timestamp', mail AS LOWER(email)
) WITH ('connector' = 'kafka', 'topic' = 'cdc.people', 'format' = 'debezium-json',
  'properties.sasl.jaas.config' = 'Login required password="hunter2";');
CREATE TABLE dst (ident INT, contact STRING, zip STRING) WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://dw/dw', 'table-name' = 'people');
CREATE TABLE other WITH ('topic' = 'cdc.staff') LIKE src;`;

test("definitions and inserts may be in separate files, beside a database's own SQL", async () => {
  const { edges, reach, graph, headwater } = await scanned({
    "ddl/tables.sql": TABLES,
    "jobs/load.sql": "-- Loads people.\nINSERT INTO dst SELECT id, mail, address.zip FROM src WHERE ts IS NOT NULL;",
    "db/init.sql": "create table src (id serial); create view report as select id from src;",
  });
  expect(await edges()).toEqual(["cdc.people -> dw.public.people", "src -> report"]);
  expect(await reach("cdc.people.after.email")).toEqual(["dw.public.people.contact"]);
  expect(await reach("cdc.people.after.address.zip")).toEqual(["dw.public.people.zip"]);
  expect((await headwater.processors({ name: "src" })).found).toMatchObject([
    { name: "jobs/load.sql", evidence: [{ line: 2 }] },
  ]);
  expect(JSON.stringify(await graph())).not.toContain("hunter2");
});

test("a table is like another, and a view serves another file", async () => {
  const { reach } = await scanned({
    "tables.sql": `${TABLES} CREATE TEMPORARY VIEW adults AS SELECT id, mail FROM other;`,
    "load.sql": "INSERT INTO dst SELECT id, mail, 'x' FROM adults;",
  });
  expect(await reach("cdc.staff.after.email")).toEqual(["adults.mail", "dw.public.people.contact"]);
});

test("two jobs may use one table name for two topics", async () => {
  const job = (topic) => `CREATE TABLE t (a INT) WITH ('connector'='kafka', 'topic'='${topic}');
    CREATE CATALOG lake WITH ('type'='iceberg', 'uri'='thrift://hms:9083'); USE CATALOG lake; USE db;
    INSERT INTO ${topic}_copy SELECT * FROM default_catalog.default_database.t;`;
  const { ids } = await scanned({ "a.sql": job("x"), "b.sql": job("y") }, [{ type: "flink", path: "." }]);
  expect(await ids()).toEqual(["kafka/x -> hive://hms:9083/db.x_copy", "kafka/y -> hive://hms:9083/db.y_copy"]);
});

test("SQL inside a deployment is read, with its lines", async () => {
  const yaml = `kind: ConfigMap\nmetadata: { name: load }\ndata:\n  job.sql: |\n${`${TABLES}\nINSERT INTO dst SELECT id, email, email FROM src;`.replace(/^/gm, "    ")}\n`;
  const { headwater } = await scanned({ "job.yaml": yaml });
  expect((await headwater.sinks({ name: "cdc.people" })).found).toMatchObject([
    { name: "load", evidence: [{ file: "job.yaml", line: 12 }] },
  ]);
});

test("a job's plan gives its fields where its tables are defined, and a gap where they are not", async () => {
  const description = [
    "[1]:TableSourceScan(table=[[default_catalog, default_database, src, watermark=[-(ts, 1)]]], fields=[id, email, address])",
    "+- [2]:Calc(select=[id, CONCAT(email, 'id, (') AS EXPR$1, address.zip AS zip], where=[(id &gt; 1)])",
    "   +- [3]:Sink(table=[default_catalog.default_database.dst], fields=[id, EXPR$1, zip])",
  ].join("<br/>");
  const { url } = await standIn({
    "/jobs/overview": { jobs: [{ jid: "1", name: "load", state: "RUNNING", "start-time": 1, "end-time": -1 }] },
    "/jobs/1/plan": { plan: { nodes: [{ id: "a", description }] } },
  });
  const defined = await scanned({ "tables.sql": TABLES }, [{ type: "flink", url, ddl: "tables.sql" }]);
  expect(await defined.reach("cdc.people.after.email")).toEqual(["dw.public.people.contact"]);
  expect((await defined.reach("cdc.people.after.id")).sort()).toEqual(["dw.public.people", "dw.public.people.ident"]);
  const bare = await scanned({}, [{ type: "flink", url }]);
  expect(await bare.ids()).toEqual(["flink/src -> flink/dst"]);
  expect(await bare.gaps()).toHaveLength(2);
});

async function running(descriptions, tables, files = {}) {
  const { url } = await standIn({
    "/jobs/overview": { jobs: [{ jid: "1", name: "load", state: "RUNNING", "start-time": 1, "end-time": -1 }] },
    "/jobs/1/plan": { plan: { nodes: descriptions.map((description, id) => ({ id: String(id), description })) } },
  });
  return scanned({ "ddl/tables.sql": tables, ...files }, [
    { type: "flink", url, ddl: "ddl" },
    { path: ".", include: ["*.avsc"] },
  ]);
}

const COPY = "[1]:TableSourceScan(table=[[c, d, a]], fields=[id])<br/>+- [2]:Sink(table=[b], fields=[id])";
const TO_TOPIC = "create table b (id int) with ('connector' = 'kafka', 'topic' = 'out');";

test("a running job's table whose connector is not known is a gap", async () => {
  const { gaps } = await running([COPY], `create table a (id int) with ('connector' = 'own'); ${TO_TOPIC}`);
  expect(await gaps()).toEqual([expect.stringContaining('"own"')]);
});

test("a running job reads the known topics that fit its table's pattern", async () => {
  const schema = { type: "record", name: "R", fields: [{ name: "id", type: "int" }] };
  const tables = `create table a (id int) with ('connector' = 'kafka', 'topic-pattern' = 'in-.*'); ${TO_TOPIC}`;
  const { edges } = await running([COPY], tables, { "in-1-value.avsc": schema });
  expect(await edges()).toEqual(["in-1 -> out"]);
});

test("a sink that no table feeds starts at the job, with a gap", async () => {
  const fed = "Source: numbers<br/>+- [3]:Calc(select=[id])<br/>   +- [4]:Sink(table=[e], fields=[id])";
  const tables = `create table a (id int) with ('connector' = 'kafka', 'topic' = 'in'); ${TO_TOPIC}
    create table e (id int) with ('connector' = 'kafka', 'topic' = 'extra');`;
  const { edges, gaps } = await running([COPY, fed], tables);
  expect(await edges()).toEqual(["in -> out", "load -> extra"]);
  expect(await gaps()).toEqual([expect.stringContaining("what feeds")]);
});

test("each document of a YAML file keeps its own script", async () => {
  const script = (from, to) => `sql: |
  create table ${from} (x int) with ('connector' = 'kafka', 'topic' = '${from}');
  create table ${to} (x int) with ('connector' = 'kafka', 'topic' = '${to}');
  insert into ${to} select x from ${from};\n`;
  const { edges } = await scanned({ "jobs.yaml": `${script("a", "b")}---\n${script("c", "d")}` });
  expect(await edges()).toEqual(["a -> b", "c -> d"]);
});

test("a job that is listed in an unknown form is a gap, and costs no other", async () => {
  const job = { jid: "1", name: "load", state: "RUNNING", "start-time": 1, "end-time": -1 };
  const { url } = await standIn({
    "/jobs/overview": { jobs: [{ ...job, jid: "2", name: "odd", state: null }, job] },
    "/jobs/1/plan": { plan: { nodes: [{ id: "a", description: COPY }] } },
  });
  const { edges, gaps } = await scanned({}, [{ type: "flink", url }]);
  expect(await edges()).toEqual(["c.d.a -> b"]);
  expect(await gaps()).toContainEqual(expect.stringContaining("The Flink job odd could not be read"));
});
