import { expect, test } from "vitest";
import { project, write } from "./support/scratch.ts";
import { byLeaf } from "./support/shop.ts";

const START =
  "import pyspark.sql.functions as F\nfrom pyspark.sql import SparkSession\nspark = SparkSession.builder.getOrCreate()\n";
const loading = (steps) =>
  `${START}spark.table("raw.hives")${steps}.write.mode("overwrite").saveAsTable("core.hives")\n`;
const mailing = (columns) => `${START}spark.table("core.hives").select(${columns}).write.saveAsTable("mart.mail")\n`;
const BASE = {
  "load.py": loading('.select("id", "kg", "keeper", F.lit(1).alias("batch"))'),
  "mail.py": mailing('"id", "keeper", "batch"'),
};
const selecting = (columns) => ({ "load.py": loading(`.select("id", ${columns})`) });
const BATCH = 'F.lit(1).alias("batch")';

test.each([
  ["a column that is no longer written breaks its reader", selecting(`"kg", ${BATCH}`), "fail", { mail: "breaks" }],
  ["so does one that held a constant", selecting('"kg", "keeper"'), "fail", { mail: "breaks" }],
  ["one that nobody reads may go", selecting(`"keeper", ${BATCH}`), "pass", {}],
  ["a reader that follows passes", { ...selecting(`"kg", ${BATCH}`), "mail.py": mailing('"id", "batch"') }, "pass", {}],
  [
    "a column that becomes a constant is still there",
    selecting(`"kg", F.lit("x").alias("keeper"), ${BATCH}`),
    "warn",
    { mail: "values" },
  ],
  [
    "a new expression changes values",
    selecting(`"kg", F.lower("keeper").alias("keeper"), ${BATCH}`),
    "warn",
    { mail: "values" },
  ],
  [
    "a new filter changes rows",
    { "load.py": BASE["load.py"].replace(".write", '.filter("kg > 3").write') },
    "warn",
    { mail: "rows" },
  ],
  ["columns that now come through a star are not known", { "load.py": loading("") }, "warn", { mail: "unknown" }],
  ["a write that is gone leaves its readers without rows", { "load.py": START }, "warn", { mail: "rows" }],
  [
    "layout is no change",
    { "load.py": `# Hives\n${BASE["load.py"].replaceAll('"', "'").replaceAll(", ", ",\n  ")}` },
    "pass",
    {},
  ],
])("data frames: %s", async (_title, changes, verdict, effects) => {
  const under = (folder, files) => Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);
  const files = Object.fromEntries([...under("main", BASE), ...under("pr", { ...BASE, ...changes })]);
  const { headwater } = await project(files, { db: undefined });
  const result = await headwater.check({ paths: ["pr"], base: "main" });
  expect([result.verdict, byLeaf(result.affected, "effect")]).toEqual([verdict, effects]);
});

const SCALA = `import org.apache.spark.sql.SparkSession
object Load {
  val spark = SparkSession.builder().getOrCreate()
  val hives = spark.table("raw.hives").select("id", "keeper")
  hives.WRITE
}`;

test.each([
  ["Load.scala", SCALA.replace("WRITE", 'write.saveAsTable("core.hives")'), "//"],
  [
    "Load.scala",
    SCALA.replace("WRITE", 'createTempView("own")\n  spark.sql("insert into core.hives select * from own")'),
    "//",
  ],
  ["load.py", loading('.groupBy("id").pivot("keeper").count()'), "#"],
])("an edit to %s, whose columns are not followed, leaves its readers unknown", async (name, text, comment) => {
  const { headwater, scan, folder, db } = await project({ [name]: text, "mail.py": BASE["mail.py"] });
  await scan({}, { paths: ["."] });
  const check = async (edited) => {
    write(folder, { [name]: edited });
    const result = await headwater.check({ paths: ["."], base: db });
    return [result.verdict, byLeaf(result.affected, "effect").mail];
  };
  expect(await check(text.replace('"keeper"', '"yard"'))).toEqual(["warn", "unknown"]);
  expect(await check(`${comment} Hives\n\n${text}`)).toEqual(["pass", undefined]);
});

test("against a copy in another folder, an unchanged job and its temporary views are no change", async () => {
  const job = `${START}spark.table("raw.hives").select("id").createOrReplaceTempView("recent")
spark.sql("select id from recent").write.saveAsTable("core.hives")\n`;
  const { headwater, scan } = await project({ "old/load.py": job, "new/load.py": job });
  await scan({ "other/t.sql": "create table t (id int)" }, { paths: ["other"] });
  const { findings, compared } = await headwater.check({ paths: ["new"], base: "old" });
  expect([findings, compared > 0]).toEqual([[], true]);
});

const READER = { "people.sql": "create view people as select id, email from raw.users" };
const SAVE = '.to_sql("users", con, schema="raw")';
const FILE = 'df = pd.read_csv("users.csv")';
const NAMED = 'df = pd.read_csv("users.csv")[["id", "email"]]';

/** The verdict and the effect on `people`, when each `<<before|after>>` in the files turns from one into the other. */
async function afterEdit(code: string, others: Record<string, string> = {}) {
  const all = Object.entries({ ...READER, "load.py": `import pandas as pd\n${code}\n`, ...others });
  const side = (folder: string, kept: string) =>
    all.map(([name, text]) => [`${folder}/${name}`, text.replace(/<<(.*?)\|(.*?)>>/gs, kept)]);
  const { headwater } = await project(Object.fromEntries([...side("main", "$1"), ...side("pr", "$2")]), {
    db: undefined,
  });
  const result = await headwater.check({ paths: ["pr"], base: "main" });
  return [result.verdict, byLeaf(result.affected, "effect").people];
}

test.each([
  [
    "files of unknown names that are gathered in a list",
    `frames = []\nfor url in urls():\n  frames.append(pd.read_csv(url)[["id"<<, "email"|>>]])\npd.concat(frames)${SAVE}`,
  ],
  [
    "a renaming after a file of unknown name",
    `pd.read_csv(url).rename(columns={"Mail": "<<email|mail>>"})[["id", "<<email|mail>>"]]${SAVE}`,
  ],
  ["a query that is not known", `pd.read_sql(query(), con)[["id"<<, "email"|>>]]${SAVE}`],
  ["a dictionary of columns", `pd.DataFrame({"id": ids()<<, "email": mails()|>>})${SAVE}`],
  ["rows with a list of columns", `pd.DataFrame(fetch(), columns=["id", "<<email|mail>>"])${SAVE}`],
  ["records with a list of columns", `pd.DataFrame.from_records(fetch(), columns=["id"<<, "email"|>>])${SAVE}`],
  [
    "a cursor's rows with a list of columns",
    `rows = cur.execute("select a, b from crm.leads").fetchall()\npd.DataFrame(rows, columns=["id", "<<email|mail>>"])${SAVE}`,
  ],
  [
    "Spark's rows with a list of columns",
    'spark.createDataFrame(fetch(), ["id", "<<email|mail>>"]).write.saveAsTable("raw.users")',
  ],
  ["del", `${NAMED}\n<<|del df["email"]>>\ndf${SAVE}`],
  ["pop", `${NAMED}\n<<|df.pop("email")>>\ndf${SAVE}`],
  ["drop with labels", `${NAMED}\ndf<<|.drop(labels="email", axis=1)>>${SAVE}`],
  ["reindex", `${FILE}\ndf.reindex(columns=["id"<<, "email"|>>])${SAVE}`],
  ["the columns of a table's reader", `pd.read_sql_table("leads", con, columns=["id"<<, "email"|>>])${SAVE}`],
])("a column that is lost through %s breaks its reader", async (_title, code) => {
  expect(await afterEdit(code)).toEqual(["fail", "breaks"]);
});

test.each([
  ["dictionaries", `pd.DataFrame([{"id": r.id<<, "email": r.mail|>>} for r in fetch()])${SAVE}`],
  ["an API", `pd.json_normalize(requests.get(url).json())[["id"<<, "email"|>>]]${SAVE}`],
  ["another library", `sheets.load("<<people|teams>>")${SAVE}`],
  ["a star over a file of unknown name", `pd.read_csv(url)<<|.drop(columns="email")>>${SAVE}`],
  ["a star that gives way to a list", `${FILE}\ndf<<|[["id"]]>>${SAVE}`],
  ["a star over a file", `${FILE}\ndf<<|.drop(columns="email")>>${SAVE}`],
  ["a star that comes to pass through another library", `${FILE}\n<<df|tidy.up(df)>>${SAVE}`],
  ["a join with rows of an API", `${FILE}\ndf.merge(pd.DataFrame(fetch("<<mail|phone>>")), on="id")${SAVE}`],
  ["a drop of computed columns", `${FILE}\ndf.drop(columns=private("<<phone|email>>"))${SAVE}`],
  ["a list that is filtered", `${FILE}\ndf[[c for c in ["id", "email"] if c != "<<x|email>>"]]${SAVE}`],
  ["a list that comes to be changed", `${FILE}\nkept = ["id", "email"]\n<<|kept.remove("email")>>\ndf[kept]${SAVE}`],
  [
    "names that are made of the old ones",
    `${FILE}\ndf.columns = [<<c.lower()|"x_" + c>> for c in df.columns]\ndf${SAVE}`,
  ],
  ["the names that a file's reader gives", `pd.read_csv("users.csv", names=["id", "<<email|mail>>"])${SAVE}`],
  ["one of two branches", `${NAMED}\nif private():\n  df = df[["id"<<, "email"|>>]]\ndf${SAVE}`],
  ["a variable that another function sets", `df = None\ndef get():\n  global df\n  df = fetch("<<a|b>>")\ndf${SAVE}`],
  [
    "a statement's parameters",
    'cur.executemany("insert into raw.users values (%s, %s)", [(r.id, r.<<mail|phone>>) for r in fetch()])',
  ],
  ["copy_from", 'cur.copy_from(buffer(fetch("<<a|b>>")), "raw.users")'],
  [
    "a temporary view",
    'spark.createDataFrame(fetch("<<a|b>>")).createTempView("own")\nspark.sql("insert into raw.users select * from own")',
  ],
])("an edit to columns that pass through %s leaves their readers unknown", async (_title, code) => {
  expect(await afterEdit(code)).toEqual(["warn", "unknown"]);
});

const HELPER = `import pandas as pd
FIELDS = ["id", "email"]
LEVEL = 1
def record(row): return shape(row, FIELDS, "lower")
def people(): return pd.DataFrame([record(row) for row in fetch()])
def notify(): send("done")
`;

test.each([
  ["the function that gives the frame", "fetch()", "fetch(1)", ["warn", "unknown"]],
  ["a function that this one calls", '"lower"', '"upper"', ["warn", "unknown"]],
  ["a constant that they use", '"email"', '"mail"', ["warn", "unknown"]],
  ["a function that is called after the write", '"done"', '"over"', ["pass", undefined]],
  ["another constant", "LEVEL = 1", "LEVEL = 2", ["pass", undefined]],
  ["the comments", "LEVEL", "# Loud\n\nLEVEL", ["pass", undefined]],
])(
  "a write that is not followed is judged by what it uses of another file: %s",
  async (_title, old, fresh, expected) => {
    const others = { "api.py": HELPER.replace(old, `<<${old}|${fresh}>>`) };
    expect(await afterEdit(`import api\napi.people()${SAVE}\napi.notify()`, others)).toEqual(expected);
  },
);

test.each([
  ["a write whose columns are followed", `${NAMED}\ndf${SAVE}`],
  ["a statement that holds its values", `cur.execute("insert into raw.users values (1, 'a')")`],
])("an edit beside %s is no change", async (_title, code) => {
  expect(await afterEdit(`${code}\nprint("<<done|over>>")`)).toEqual(["pass", undefined]);
});

const LEADS = 'df = pd.read_sql("select id, email, score from crm.leads", con)';
const inSpark = (steps) =>
  `import pyspark.sql.functions as F\nspark.table("crm.leads")${steps}.select("id", "email").write.saveAsTable("raw.users")`;

test.each([
  ["a factor", `${LEADS}\ndf["id"] = df["id"] * <<2|3>>\ndf${SAVE}`],
  ["an earlier step", `${LEADS}\nx = df.id <<+|->> 1\ndf["id"] = x * 2\ndf${SAVE}`],
  ["a threshold", `${LEADS}\nLEAST = <<1|2>>\ndf[df.score > LEAST]${SAVE}`],
  ["a step in place", `${LEADS}\ndf.fillna(<<0|1>>, inplace=True)\ndf${SAVE}`],
  ["a step in one branch", `${LEADS}\nif test():\n  df = df.head(<<5|6>>)\ndf${SAVE}`],
  ["a step in a function", `${LEADS}\ndef top(d): return d.head(<<5|6>>)\ndf.pipe(top)${SAVE}`],
  ["a lambda", `${LEADS}\ndf["email"] = df["email"].apply(lambda x: x.<<lower|upper>>())\ndf${SAVE}`],
  ["a query's filter", `pd.read_sql("select id, email from crm.leads where score > <<1|2>>", con)${SAVE}`],
  ["Spark's filter", inSpark('.filter(F.col("score") <<<|==>> 1)')],
  ["Spark's kind of join", inSpark('.join(spark.table("crm.teams"), "team", "<<left|inner>>")')],
])("an edit to %s changes the readers of a write whose columns stay", async (_title, code) => {
  expect(await afterEdit(code)).toEqual(["warn", "rows"]);
});

test.each([
  ["a variable's name", `${LEADS}\n<<top|best>> = df.head(5)\n<<top|best>>${SAVE}`],
  ["a chain that is split", `${LEADS}\n<<df.head(5)|df = df.head(5)\ndf>>.fillna(0)${SAVE}`],
  ["a frame that is not written", `${LEADS}\nprint(df.head(<<5|6>>))\ndf${SAVE}`],
  ["a query's layout", `pd.read_sql("""select id,<< |  -- Key\n>>email from crm.leads""", <<con|engine>>)${SAVE}`],
  ["how a frame is held", inSpark("<<|.cache().repartition(8)>>")],
  ["a column that is added", `${LEADS}\n<<|df["twice"] = df.score * 2>>\ndf${SAVE}`],
])("an edit to %s changes no reader of a write", async (_title, code) => {
  expect(await afterEdit(code)).toEqual(["pass", undefined]);
});

test("rows that a statement is given do not depend on a function that is called after it", async () => {
  const code = 'import api\ncur.executemany("insert into raw.users values (%s, %s)", api.people())\napi.notify()';
  const editing = (old: string) => afterEdit(code, { "api.py": HELPER.replace(old, `<<${old}|"other">>`) });
  expect(await editing('"lower"')).toEqual(["warn", "unknown"]);
  expect(await editing('"done"')).toEqual(["pass", undefined]);
});

test("a table that a function of another file makes is renamed in the file that names it", async () => {
  const store = `import snowflake.connector
def connect(**given):
  settings = {"schema": environment("SCHEMA")}
  settings.update(given)
  return snowflake.connector.connect(**settings)
def save(con, name):
  con.cursor().execute(f"create or replace table {con.schema}.{name} as select 1 as id, 'a' as email")`;
  const all = (name: string, folder: string) => ({
    [`${folder}/store.py`]: store,
    [`${folder}/people.py`]: `import snowflake.connector
snowflake.connector.connect().cursor().execute("create view people as select id, email from wh.raw.users")`,
    [`${folder}/load.py`]: `import store\nNAME = "${name}"\nstore.save(store.connect(schema="raw"), NAME)`,
  });
  const { headwater } = await project({ ...all("users", "main"), ...all("members", "pr") }, { db: undefined });
  const { verdict, affected, findings } = await headwater.check({ paths: ["pr"], base: "main" });
  expect([verdict, byLeaf(affected, "effect")]).toEqual(["fail", { PEOPLE: "breaks" }]);
  const cited = findings.filter(({ summary }) => summary.includes("changed lines"));
  expect(cited.map(({ file, line }) => `${file}:${line}`)).toEqual(["pr/load.py:2"]);
});

test("a column that the code reads may come out of the job under any name", async () => {
  const code = `rows = cur.execute("select id, mail from crm.leads").fetchall()\npd.DataFrame(enrich(), columns=["id", "email"])${SAVE}`;
  const { headwater, scan } = await project({ ...READER, "load.py": `import pandas as pd\n${code}` });
  await scan({}, { paths: ["."] });
  const { affected } = await headwater.impact({ name: "crm.leads.mail" });
  expect(Object.keys(byLeaf(affected, "effect"))).toContain("people");
});
