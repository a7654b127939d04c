import { describe, expect, test } from "vitest";
import { standIn } from "../../../test/support/stand-in.ts";
import { JDBC_SINK, POSTGRES_CDC, scanned, transforms } from "../../../test/support/streaming.ts";
import { lineageOf } from "./lineage.ts";

const UNWRAP = ["io.debezium.transforms.ExtractNewRecordState"];
const DDL = `create table shop.public.customers (id serial, email text, address jsonb);
create table shop.public.orders (id serial, total int);
create table shop.audit.log (id serial);`;
const { "table.include.list": _list, ...EVERY_TABLE } = POSTGRES_CDC;

async function worker(connectors) {
  const routes = {
    "/": { kafka_cluster_id: "AbC" },
    "/connectors": () =>
      Object.fromEntries(
        Object.entries(connectors).map(([name, { config, status }]) => [name, { info: { config }, status }]),
      ),
  };
  for (const [name, { topics }] of Object.entries(connectors))
    routes[`/connectors/${name}/topics`] = topics && { [name]: { topics } };
  const server = await standIn(routes);
  return { routes, server, ...(await scanned({}, [{ type: "connect", url: server.url, retries: 0 }])) };
}

describe("faults that users report against other catalogs", () => {
  test.each([
    [{ a: ["RegexRouter", { regex: "([^.]+)\\.([^.]+)\\.([^.]+)", replacement: "$3" }] }, "customers"],
    [{ a: ["RegexRouter", { regex: "customers", replacement: "never" }] }, "cdc.public.customers"],
    [
      {
        a: ["RegexRouter", { regex: "cdc\\.(?<rest>.*)", replacement: "${rest}" }],
        b: ["RegexRouter", { regex: "public\\.(.*)", replacement: "$1_v$12" }],
      },
      "customers_vcustomers2",
    ],
    [
      {
        a: [
          "io.debezium.transforms.ByLogicalTableRouter",
          { "topic.regex": "(.*)\\.public\\.\\p{Lower}++", "topic.replacement": "$1.all" },
        ],
      },
      "cdc.all",
    ],
  ])("routing transforms apply in order, on the whole name: %j", async (chain, topic) => {
    const { edges } = await scanned({ "c.json": { ...POSTGRES_CDC, ...transforms(chain) } });
    expect(await edges()).toEqual([`shop.public.customers -> ${topic}`]);
  });

  test("a topic is linked to its own table only, and Debezium's own topics to none", async () => {
    const topics = ["cdc", "cdc.transaction", "__debezium-heartbeat.cdc", "cdc.public.customers", "cdc.public.orders"];
    const { edges, gaps } = await worker({ cdc: { config: EVERY_TABLE, topics } });
    expect(await edges()).toEqual([
      "shop.public.customers -> cdc.public.customers",
      "shop.public.orders -> cdc.public.orders",
    ]);
    expect(await gaps()).toEqual([]);
  });

  test("an outbox route is a gap in a file, and is settled by the active topics", async () => {
    const config = {
      ...POSTGRES_CDC,
      "table.include.list": "public.outbox",
      ...transforms({ o: ["io.debezium.transforms.outbox.EventRouter"] }),
    };
    const file = await scanned({
      "box.json": config,
      "sink.json": { ...JDBC_SINK, topics: "outbox.event.other", "table.name.format": "t" },
    });
    expect(await file.edges()).toEqual(["outbox.event.other -> dw.public.t", "shop.public.outbox -> box"]);
    expect(await file.gaps()).toEqual([expect.stringContaining("outbox.event.*")]);
    const live = await worker({ box: { config, topics: ["outbox.event.order"] } });
    expect(await live.reach("outbox.payload.total")).toEqual(["outbox.event.order.total"]);
    expect(await live.gaps()).toEqual([]);
  });

  test("on MySQL the database comes from the table list, not from the topic prefix", async () => {
    const config = {
      "connector.class": "io.debezium.connector.mysql.MySqlConnector",
      "database.hostname": "my",
      "topic.prefix": "prod",
      "table.include.list": "shop\\.(orders|items)",
    };
    expect(await (await scanned({ "c.json": config })).ids()).toEqual([
      "mysql://my:3306/shop.items -> kafka/prod.shop.items",
      "mysql://my:3306/shop.orders -> kafka/prod.shop.orders",
    ]);
  });

  test.each([
    [{ ...JDBC_SINK, "table.name.format": "raw.k_${topic}" }, "orders", "postgres://dw:5432/dw.raw.k_orders"],
    [JDBC_SINK, "sales.orders", "postgres://dw:5432/dw.sales.orders"],
    [
      {
        "connector.class": "io.debezium.connector.jdbc.JdbcSinkConnector",
        "connection.url": "jdbc:sqlserver://ms;databaseName=dw",
      },
      "a.b",
      "mssql://ms:1433/dw.dbo.a_b",
    ],
    [
      {
        "connector.class": "SnowflakeSink",
        "snowflake.url.name": "acme-x.snowflakecomputing.com:443",
        "snowflake.database.name": "d",
        "snowflake.schema.name": "s",
        "snowflake.topic2table.map": "a.b:t",
      },
      "a.b",
      "snowflake://acme-x/D.S.T",
    ],
    [{ "connector.class": "SnowflakeSink" }, "a-b", "snowflake/A_B_94710"],
    [
      { "connector.class": "BigQuerySinkConnector", project: "p", defaultDataset: "d", sanitizeTopics: true },
      "1a.b",
      "bigquery/p.d._1a_b",
    ],
    [
      { "connector.class": "io.confluent.connect.s3.S3SinkConnector", "s3.bucket.name": "lake" },
      "a",
      "s3://lake/topics/a",
    ],
    [{ "connector.class": "GcsSinkConnector", "gcs.bucket.name": "lake", "topics.dir": "raw" }, "a", "gs://lake/raw/a"],
    [
      { "connector.class": "org.apache.iceberg.connect.IcebergSinkConnector", "iceberg.tables": "db.t" },
      "a",
      "iceberg/db.t",
    ],
    [
      {
        "connector.class": "ElasticsearchSinkConnector",
        "connection.url": "http://u:p@es:9200",
        ...transforms({ t: ["TimestampRouter"] }),
      },
      "Logs",
      "elasticsearch://es:9200/logs-*",
    ],
    [
      {
        "connector.class": "MongoSinkConnector",
        "connection.uri": "mongodb://u:p@m",
        database: "d",
        "topic.override.a.collection": "c",
      },
      "a",
      "mongodb://m:27017/d.c",
    ],
  ])("each sink names its table by its own rule: %j", async (config, topics, table) => {
    expect(await (await scanned({ "c.json": { ...config, topics } })).ids()).toEqual([`kafka/${topics} -> ${table}`]);
  });

  test.each([
    [{ u: UNWRAP }, ["email"]],
    [{ u: UNWRAP, r: ["ReplaceField$Value", { renames: "email:id,id:email" }] }, ["id"]],
    [{ u: UNWRAP, r: ["ReplaceField$Value", { exclude: "email" }] }, []],
    [{ u: UNWRAP, r: ["ReplaceField$Value", { include: "id" }] }, []],
    [{ u: UNWRAP, r: ["ReplaceField$Key", { exclude: "email" }] }, ["email"]],
    [{ f: ["Flatten$Value", { delimiter: "_" }] }, ["after_email", "before_email"]],
    [{ e: ["ExtractField$Value", { field: "after" }], h: ["HoistField$Value", { field: "row" }] }, ["row.email"]],
    [{ u: UNWRAP, h: ["HeaderFrom$Value", { fields: "email", operation: "move" }] }, []],
  ])("a field is followed through a sink's transforms: %j", async (chain, columns) => {
    const sink = { ...JDBC_SINK, topics: "cdc.public.customers", "table.name.format": "t", ...transforms(chain) };
    const { reach } = await scanned({ "ddl.sql": DDL, "cdc.json": POSTGRES_CDC, "sink.json": sink });
    const landed = (await reach("shop.public.customers.email")).filter((name) => name.startsWith("dw."));
    expect(landed.sort()).toEqual(columns.map((column) => `dw.public.t.${column}`));
  });
});

test("a field goes into Snowflake's JSON column and comes out again in SQL", async () => {
  const sink = {
    "connector.class": "SnowflakeSink",
    topics: "cdc.public.customers",
    "snowflake.topic2table.map": "cdc.public.customers:raw",
    "snowflake.database.name": "dw",
    "snowflake.schema.name": "k",
  };
  const view =
    "create view dw.k.people as select record_content:after.email::varchar as mail, iff(record_content:after.id > 0, 1, 0) as id from dw.k.raw qualify true;";
  const { reach } = await scanned({ "cdc.json": POSTGRES_CDC, "sink.json": sink, "view.sql": view });
  expect((await reach("shop.public.customers.email")).filter((name) => name.includes("PEOPLE"))).toEqual([
    "DW.K.PEOPLE.mail",
  ]);
});

test("masks are marked, and a predicate limits a transform to its topics", async () => {
  const chain = transforms({
    m: ["MaskField$Value", { fields: "email", predicate: "p" }],
    f: ["Filter", { predicate: "q" }],
  });
  const predicates = {
    "predicates.p.type": "TopicNameMatches",
    "predicates.p.pattern": "a",
    "predicates.q.type": "TopicNameMatches",
    "predicates.q.pattern": "c",
  };
  const { headwater, edges } = await scanned({
    "sink.json": { ...JDBC_SINK, topics: "a,b,c", ...chain, ...predicates },
  });
  expect(await edges()).toEqual(["a -> dw.public.a", "b -> dw.public.b"]);
  const masked = async (name) => (await headwater.downstream({ name })).edges.map(({ masking }) => masking ?? false);
  expect([await masked("kafka/a.email"), await masked("kafka/b.email")]).toEqual([[true], [false]]);
});

test("patterns follow what is known, whichever is scanned first", async () => {
  const files = {
    "a/cdc.json": { ...EVERY_TABLE, "schema.include.list": "public" },
    "b/sink.json": { ...JDBC_SINK, "topics.regex": "cdc.*orders", "table.name.format": "o" },
    "c/ddl.sql": DDL,
  };
  const expected = [
    "cdc.public.orders -> dw.public.o",
    "shop.public.customers -> cdc.public.customers",
    "shop.public.orders -> cdc.public.orders",
  ];
  for (const order of ["abc", "cba", "bca"]) {
    const { scan, edges, gaps } = await scanned({ "notes.txt": "" });
    for (const folder of order) await scan(files, { paths: [folder] });
    expect(await edges()).toEqual(expected);
    await scan({ "c/ddl.sql": null }, { paths: ["c"] });
    expect(await edges()).toEqual([]);
    expect(await gaps()).toHaveLength(2);
  }
});

test.each([
  [
    {
      "connector.class": "io.debezium.connector.sqlserver.SqlServerConnector",
      "database.hostname": "ms",
      "database.names": "Shop",
      "topic.prefix": "p",
      "table.include.list": "dbo.Orders",
    },
    "mssql://ms:1433/Shop.dbo.Orders -> kafka/p.Shop.dbo.Orders",
  ],
  [
    {
      "connector.class": "io.debezium.connector.mongodb.MongoDbConnector",
      "mongodb.hosts": "rs0/m:27017",
      "topic.prefix": "p",
      "collection.include.list": "shop[.]carts",
    },
    "mongodb://m:27017/shop.carts -> kafka/p.shop.carts",
  ],
  [
    {
      "connector.class": "MongoSourceConnector",
      "connection.uri": "mongodb://m",
      database: "shop",
      collection: "carts",
      "topic.prefix": "p",
    },
    "mongodb://m:27017/shop.carts -> kafka/p.shop.carts",
  ],
  [
    {
      "connector.class": "JdbcSourceConnector",
      "connection.url": "jdbc:mysql://my/shop",
      "table.whitelist": "orders",
      "topic.prefix": "my-",
    },
    "mysql://my:3306/shop.orders -> kafka/my-orders",
  ],
  [
    {
      "connector.class": "JdbcSourceConnector",
      "connection.url": "jdbc:postgresql://db/shop",
      query: "select id from sales.orders",
      "topic.prefix": "ids",
    },
    "postgres://db:5432/shop.sales.orders -> kafka/ids",
  ],
  [
    {
      "connector.class": "MirrorSourceConnector",
      "source.cluster.alias": "eu",
      "source.cluster.bootstrap.servers": "eu:9092",
      "target.cluster.bootstrap.servers": "us:9092",
      topics: "orders",
    },
    "kafka://eu:9092/orders -> kafka://us:9092/eu.orders",
  ],
  [
    { "connector.class": "com.acme.PagerSinkConnector", name: "pager", topics: "a" },
    "kafka/a ?> job:kafka-connect/pager",
  ],
  [
    { "connector.class": "com.acme.FeedSourceConnector", name: "feed", "kafka.topic": "a" },
    "job:kafka-connect/feed ?> kafka/a",
  ],
])("a connector's config gives its edge: %j", async (config, edge) => {
  expect(await (await scanned({ "c.json": config })).ids()).toEqual([edge]);
});

test("MirrorMaker's own file gives a flow for each pair that is enabled", async () => {
  const text =
    "clusters = A, B\nA.bootstrap.servers = a:9092\nB.bootstrap.servers = b:9092\nA->B.enabled = true\nA->B.topics = x,\\\n  y\nB->A.enabled = false";
  expect(await (await scanned({ "mm2.properties": text })).edges()).toEqual(["x -> A.x", "y -> A.y"]);
});

test("an unknown transform makes the hop unconfirmed, with a gap in the answers that cross it", async () => {
  const { headwater, ids } = await scanned({
    "c.json": {
      ...JDBC_SINK,
      topics: "a",
      "errors.deadletterqueue.topic.name": "dead",
      ...transforms({ x: ["com.acme.Scrub"] }),
    },
  });
  expect(await ids()).toEqual(["kafka/a -> kafka/dead", "kafka/a ?> postgres://dw:5432/dw.public.a"]);
  expect((await headwater.downstream({ name: "kafka/a" })).gaps).toMatchObject([
    { kind: "unsupported", message: expect.stringContaining("com.acme.Scrub") },
  ]);
});

test("nothing that a connector gives holds a secret", () => {
  const secrets = {
    "database.password": "hunter2",
    "column.mask.hash.SHA-256.with.salt.hunter2": "public.customers.email",
    "connection.url": "jdbc:postgresql://u:hunter2@dw/dw?password=hunter2",
    odd: "hunter2",
  };
  for (const config of [POSTGRES_CDC, { ...JDBC_SINK, topics: "a" }, { "connector.class": "Odd" }]) {
    const said = lineageOf(
      { name: "c", config: new Map(Object.entries({ ...config, ...secrets })) },
      { cluster: "kafka", job: { namespace: "j", name: "c" } },
    );
    expect(JSON.stringify(said)).not.toContain("hunter2");
  }
});

test("a worker that tracks no topics is read from its configs, and a failed task is told by its root cause, without its secret", async () => {
  const status = {
    connector: { state: "RUNNING" },
    tasks: [
      { state: "FAILED", trace: "Exiting\n\tat Task\nCaused by: Failure\nCaused by: Bad login hunter2\n\tat Driver" },
    ],
  };
  const { headwater, summary, server } = await worker({
    s: { config: { ...JDBC_SINK, topics: "a", "connection.password": "hunter2" }, status },
  });
  expect(summary.notes).toEqual([expect.stringContaining("active topics")]);
  expect((await headwater.sinks({ name: "a" })).found).toMatchObject([
    { run: { state: "failed", error: "Bad login ***" } },
  ]);
  expect(new Set(server.requests.map(({ method }) => method))).toEqual(new Set(["GET"]));
});

test("a connector that is removed ends its edges, and one that cannot be read keeps them", async () => {
  const connectors = {
    a: { config: { ...JDBC_SINK, topics: "a" }, topics: ["a"] },
    b: { config: { ...JDBC_SINK, topics: "b" }, topics: ["b"] },
  };
  const { routes, rescan, graph, gaps } = await worker(connectors);
  delete connectors.a;
  routes["/connectors/b/topics"] = (_request, response) => void Object.assign(response, { statusCode: 500 });
  await rescan();
  expect((await graph()).edges).toMatchObject([{ to: "postgres://dw:5432/dw.public.b", state: "stale" }]);
  expect(await gaps()).toEqual([expect.stringContaining("The connector b could not be read")]);
});

describe("the finer rules of each connector", () => {
  const aiven = { "connector.class": "io.aiven.kafka.connect.s3.AivenKafkaConnectS3SinkConnector", topics: "a" };
  const mongo = { "connector.class": "MongoSourceConnector", database: "shop", collection: "carts" };

  test.each([
    [
      "Aiven's S3 prefix turns the template off",
      { ...aiven, "aws.s3.prefix": "raw/", "file.name.template": "x/{{topic}}" },
      "a -> raw/a",
    ],
    ["Aiven's older keys count", { ...aiven, aws_s3_bucket: "lake", aws_s3_prefix: "raw/" }, "a -> raw/a"],
    [
      "Confluent's folders are parted by the delimiter",
      { "connector.class": "S3SinkConnector", topics: "a", "directory.delim": "_" },
      "a -> topics_a",
    ],
    [
      "BigQuery's map turns sanitizing off",
      { "connector.class": "BigQuerySinkConnector", topics: "a-b", topic2TableMap: "x:y", sanitizeTopics: true },
      "a-b -> a-b",
    ],
    [
      "Iceberg routes only to tables with a pattern",
      {
        "connector.class": "IcebergSinkConnector",
        topics: "a",
        "iceberg.tables": "db.t,db.u",
        "iceberg.tables.route-field": "type",
        "iceberg.table.db.t.route-regex": "x",
      },
      "a -> db.t",
    ],
    [
      "MongoDB fills in joined variables",
      { ...mongo, "topic.namespace.map": { "/.*": "{db}{sep_coll_sep}v1" } },
      "shop.carts -> shop.carts.v1",
    ],
    [
      "MongoDB passes over an empty template",
      { ...mongo, "topic.namespace.map": { "shop.carts": "", "*": "all" } },
      "shop.carts -> all",
    ],
    [
      "a JDBC catalog is MySQL's database",
      {
        "connector.class": "JdbcSourceConnector",
        "connection.url": "jdbc:mysql://my/",
        "catalog.pattern": "shop",
        "table.whitelist": "orders",
      },
      "shop.orders -> orders",
    ],
  ])("%s", async (_name, config, edge) => {
    expect(await (await scanned({ "c.json": config })).edges()).toEqual([edge]);
  });

  test.each([
    ["", ["d.c.after.email"]],
    ["com.mongodb.kafka.connect.sink.processor.BlockListValueProjector", []],
  ])("MongoDB projects only where the chain says so: %j", async (chain, reached) => {
    const sink = {
      "connector.class": "MongoSinkConnector",
      topics: "cdc.public.customers",
      database: "d",
      collection: "c",
      "value.projection.type": "BlockList",
      "value.projection.list": "after.email",
      "post.processor.chain": chain,
    };
    const { reach } = await scanned({ "ddl.sql": DDL, "cdc.json": POSTGRES_CDC, "sink.json": sink });
    expect((await reach("shop.public.customers.email")).filter((name) => name.startsWith("d.c.after"))).toEqual(
      reached,
    );
  });

  test("MirrorMaker's exclusions replace the default ones", async () => {
    const { edges } = await scanned({
      "sink.json": { ...JDBC_SINK, topics: "a.replica,b,__c", "table.name.format": "t" },
      "mirror.json": { "connector.class": "MirrorSourceConnector", topics: "[ab_].*", "topics.exclude": "b" },
    });
    expect((await edges()).filter((edge) => edge.includes("source."))).toEqual(["a.replica -> source.a.replica"]);
  });
});

test("the identity policy copies a topic whose name begins like the target's", async () => {
  const mirror = {
    "connector.class": "MirrorSourceConnector",
    "replication.policy.class": "org.apache.kafka.connect.mirror.IdentityReplicationPolicy",
    "target.cluster.alias": "us",
    "target.cluster.bootstrap.servers": "us:9092",
    "source.cluster.bootstrap.servers": "eu:9092",
  };
  const { ids } = await scanned({
    "mirror.json": mirror,
    "app/producer.properties": "bootstrap.servers=eu:9092\nacks=all\ntopic=us.orders",
  });
  expect(await ids()).toContainEqual(expect.stringMatching(/eu:9092\/us\.orders .> kafka:\/\/us:9092\/us\.orders/));
});

test("more conditional transforms than can be told apart are a gap", async () => {
  const chain = Object.fromEntries(
    [..."abcdef"].map((name) => [name, ["MaskField$Value", { fields: name, predicate: "p" }]]),
  );
  const { gaps } = await scanned({ "c.json": { ...POSTGRES_CDC, ...transforms(chain) } });
  expect(await gaps()).toContainEqual(expect.stringContaining("taken to apply to all"));
});

test("connectors that share a name in one file keep their edges apart", async () => {
  const reader = (topic) => ({ "connector.class": "FileStreamSource", file: `/${topic}.txt`, topic });
  const { edges } = await scanned({ "all.json": [reader("a"), reader("b")] });
  expect(await edges()).toEqual(["/a.txt -> a", "/b.txt -> b"]);
});

test.each([
  [".*\\.id,public.orders.total", ["id", "total"]],
  ["public.orders.id,public\\.orders\\.total", ["id", "total"]],
  ["public.(orders|customers).id,public.orders.total", ["id", "total"]],
  ["public.ord.*\\.total,.*\\.id", ["id", "total"]],
  ["public.orders.total,public.customers.id", ["total"]],
])("the columns that %s includes of a table add up", async (list, expected) => {
  const config = { ...EVERY_TABLE, "column.include.list": list };
  const { graph } = await scanned({ "shop.sql": DDL, "cdc.json": config });
  const kept = (await graph()).columnEdges.filter(
    ({ from, to }) => from.asset.endsWith("shop.public.orders") && to.column.startsWith("after."),
  );
  expect(kept.map(({ from }) => from.column).sort()).toEqual(expected);
});

test("transforms that part the records in more ways than are followed are a gap", async () => {
  const routers = Array.from({ length: 6 }, (_, n) => [
    `r${n}`,
    ["RegexRouter", { regex: "(.*)", replacement: `$1${n}`, predicate: "some" }],
  ]);
  const config = { ...JDBC_SINK, topics: "a", ...transforms(Object.fromEntries(routers)) };
  const { gaps } = await scanned({ "sink.json": config });
  expect(await gaps()).toEqual([expect.stringContaining("apply to some records only")]);
});

test("a flow between clusters that MirrorMaker's file does not list is a gap", async () => {
  const { gaps } = await scanned({ "mm2.properties": "clusters = a, b\na->c.enabled = true" });
  expect(await gaps()).toEqual([expect.stringContaining("a->c")]);
});

test("a connector that the worker lists in an odd form costs no other", async () => {
  const good = { info: { config: { ...JDBC_SINK, topics: "a" } } };
  const { url } = await standIn({ "/": {}, "/connectors": { good, odd: { status: { connector: 1 } } } });
  const { edges, gaps } = await scanned({}, [{ type: "connect", url }]);
  expect(await edges()).toEqual(["a -> dw.public.a"]);
  expect(await gaps()).toEqual([expect.stringContaining("The connector odd")]);
});
