import type { AssetName } from "../../model/assets.ts";
import { KAFKA } from "../../model/streams.ts";
import { EMPTY, type Frame, frameOf, obscured, selected, stacked } from "../../source-kit/frames/frame.ts";
import {
  type Connection,
  connectionOfKeys,
  connectionOfUrl,
  platformOf,
  type Warehouse,
  warehouseOf,
} from "../../source-kit/names/warehouse.ts";
import { filesNamed, isDatabase, isSql, type Job, read, runSql, sparkWarehouse, tablesNamed, write } from "./job.ts";
import { pandasRows } from "./pandas.ts";
import {
  argument,
  type Call,
  concatenated,
  HOLE,
  itemsOf,
  namesOf,
  type Outside,
  plain,
  type Rows,
  text,
  textsOf,
  UNKNOWN,
  type Value,
} from "./values.ts";

const OPENS = /(?:connect\w*|create_\w*engine|Client|Hook|Operator|Sensor)$/i;
const RUNS_SQL =
  /exec|query|sql|fetch|^run|records|get_first|pandas_df|Operator$|Sensor$|copy_expert|^read_(?:gbq|database\w*)$/i;
/** These run SQL whatever they are given, so that a text which is not known is a gap. */
const SURELY_SQL =
  /^(?:execute(?:many|script|_values|_batch|_string)?|exec_driver_sql|query|sql|get_records|get_pandas_df|run)$/;
const CONNECTION = /(?:^|[._])(?:cur|cursor|con|conn|connection|cnxn|engine|db|spark|sqlContext)(?:\(\))?$/i;
const FILE_FORMAT =
  "(?:csv|parquet|json|ndjson|excel|feather|orc|pickle|xml|avro|delta|fwf|table|hdf|sas|stata|ipc|text)";
const READS_FILE = new RegExp(`^(?:read|scan)_${FILE_FORMAT}$`);
const WRITES_FILE = new RegExp(`^(?:to|write|sink)_(?!table|text)${FILE_FORMAT}$`);
const SPARK_FILE = new RegExp(`^${FILE_FORMAT}$`);

function connectionOf(product: string | undefined, settings: ReadonlyMap<string, Value>, address?: Value): Connection {
  const first = (...keys: string[]): string | undefined => keys.map((key) => plain(settings.get(key))).find(Boolean);
  // `<>` is how a placeholder looks to the readers of addresses.
  const given = address?.kind === "text" ? address.texts[0]?.replaceAll(HOLE, "<>") : undefined;
  if (given?.includes("://")) return connectionOfUrl(given);
  if (given?.includes("=")) return connectionOfKeys(given.includes(";") ? given : given.replaceAll(" ", ";"), product);
  const database =
    product === "duckdb"
      ? /([\w-]+)\.\w+$/.exec(given ?? "")?.[1]
      : first("dbname", "database", "db", "project", "sfdatabase");
  return {
    product,
    host: first("account", "host", "server", "sfurl"),
    port: textsOf(settings.get("port"))[0],
    database,
    schema: first("schema", "sfschema"),
  };
}

/** The database that a call connects to, where it is one that does. */
export function warehouseOpened(path: string, call: Call, job: Job): Warehouse | undefined {
  if (!OPENS.test(path)) return undefined;
  const platform = platformOf(path.replace(/.*\(\)\./, ""));
  const product = isDatabase(platform) ? platform : undefined;
  const connection = connectionOf(product, call.named, argument(call, 0, "url", "dsn"));
  return isDatabase(platformOf(connection.product)) ? warehouseOf(connection, job.settings) : undefined;
}

function warehouseAmong(values: readonly (Value | undefined)[], job: Job): Warehouse {
  for (const value of values) {
    if (value?.kind === "outside" && value.warehouse) return value.warehouse;
    if (value?.kind === "text" && /^[\w+]+:\/\//.test(value.texts[0] ?? ""))
      return warehouseOf(connectionOf(undefined, new Map(), value), job.settings);
  }
  return job.warehouse;
}

function inSchema(table: Value | undefined, ...qualifiers: (Value | undefined)[]): Value {
  const given = qualifiers.filter((one) => one !== undefined).filter(({ kind }) => kind !== "constant");
  return concatenated([...given.flatMap((one) => [one, text(".")]), table ?? UNKNOWN]);
}

/** The end of a chain such as `spark.read.format(...).option(...)`. Undefined while the chain goes on. */
function sparkEnd(
  { options = new Map(), rows }: Outside,
  name: string,
  call: Call,
  job: Job,
): { assets: AssetName[]; query?: Frame } | undefined {
  const { args, at } = call;
  const option = (...keys: string[]): Value | undefined => keys.map((key) => options.get(key)).find(Boolean);
  if (/^(?:table|saveAsTable|save_as_table|insertInto|toTable)$/.test(name))
    return { assets: tablesNamed(job, argument(call, 0, "name", "tableName"), sparkWarehouse(job), at) };
  if (!SPARK_FILE.test(name) && !/^(?:load|save|start|jdbc)$/.test(name)) return undefined;
  const format = plain(option("format") ?? call.named.get("format")) ?? "";
  if (format === "kafka") {
    const [servers, topics] = [plain(option("kafka.bootstrap.servers")), plain(option("subscribe", "topic"))];
    if (!topics) return { assets: tablesNamed(job, undefined, job.warehouse, at) };
    return {
      assets: topics
        .split(",")
        .map((topic) => ({ namespace: servers ? `kafka://${servers}` : KAFKA, name: topic.trim() })),
    };
  }
  const table =
    name === "jdbc"
      ? argument(call, 1, "table")
      : (option("dbtable", "table") ?? (format === "bigquery" ? args[0] : undefined));
  if (table ?? option("query")) {
    const address = name === "jdbc" ? argument(call, 0, "url") : option("url");
    const warehouse = warehouseOf(connectionOf(format || "jdbc", options, address), job.settings);
    const inner =
      /^\s*\(/.test(textsOf(table)[0] ?? "") && table ? concatenated([text("select * from "), table]) : option("query");
    return inner && !rows
      ? { assets: [], query: runSql(job, inner, warehouse, at) }
      : { assets: tablesNamed(job, table, warehouse, at) };
  }
  if (/^(?:console|memory|noop|rate)$/.test(format) || option("foreachbatch")) return { assets: [] };
  return { assets: filesNamed(job, argument(call, 0, "path") ?? option("path"), at) };
}

/** A call on a Spark reader or writer. */
function sparkChain(of: Outside, name: string, call: Call, job: Job): Value {
  const { rows } = of;
  const end = sparkEnd(of, name, call, job);
  if (end && rows) write(job, rows.frame, end.assets, call.at);
  if (end)
    return rows ? UNKNOWN : { kind: "rows", library: "spark", frame: end.query ?? read(job, end.assets, call.at) };
  const [first, second] = call.args;
  if (name === "foreachBatch" && first?.kind === "function" && rows) first.call({ ...call, args: [rows, UNKNOWN] });
  const set: [string, Value | undefined][] =
    name === "option" ? [[plain(first) ?? "", second]] : name === "options" ? [...call.named] : [[name, first]];
  const added = set.flatMap(([key, value]): [string, Value][] => (value ? [[key.toLowerCase(), value]] : []));
  return { ...of, options: new Map([...(of.options ?? []), ...added]) };
}

/** Writes the frame, if that is what the method does. */
export function writeRows({ frame, table }: Rows, name: string, call: Call, job: Job): boolean {
  const { named, at } = call;
  const warehouse = (): Warehouse => warehouseAmong([argument(call, 1, "con", "connection")], job);
  const path = argument(call, 0, "path", "path_or_buf", "excel_writer", "file");
  const source = argument(call, 0, "source");
  if (name === "to_sql" || name === "write_database")
    write(
      job,
      frame,
      tablesNamed(job, inSchema(argument(call, 0, "name", "table_name"), named.get("schema")), warehouse(), at),
      at,
    );
  else if (name === "to_gbq") {
    const bigquery = warehouseOf({ product: "bigquery", database: plain(named.get("project_id")) }, job.settings);
    write(job, frame, tablesNamed(job, argument(call, 0, "destination_table"), bigquery, at), at);
  } else if (name === "writeTo") write(job, frame, tablesNamed(job, call.args[0], sparkWarehouse(job), at), at);
  else if (name === "merge" && table) write(job, source?.kind === "rows" ? obscured(source.frame) : EMPTY, [table], at);
  else if (WRITES_FILE.test(name) && path) write(job, frame, filesNamed(job, path, at), at);
  else return false;
  return true;
}

function callLoader(of: Outside, name: string, call: Call, job: Job): Value | undefined {
  const { args, named, at } = call;
  const frameAt = (position: number): Frame => {
    const given = argument(call, position, "df", "dataframe");
    return given?.kind === "rows" ? given.frame : EMPTY;
  };
  if (name === "write_pandas") {
    const table = inSchema(argument(call, 2, "table_name"), named.get("database"), named.get("schema"));
    write(job, frameAt(1), tablesNamed(job, table, warehouseAmong([argument(call, 0, "conn")], job), at), at);
  } else if (name === "load_table_from_dataframe" || name === "load_table_from_uri") {
    const frame = name.endsWith("uri") ? obscured(read(job, filesNamed(job, args[0], at), at)) : frameAt(0);
    write(job, frame, tablesNamed(job, argument(call, 1, "destination"), warehouseAmong([of], job), at), at);
  } else if (/^(?:apply_changes|create_auto_cdc_flow)$/.test(name)) {
    const [source, target] = [argument(call, 1, "source"), argument(call, 0, "target")].map((table) =>
      tablesNamed(job, table, sparkWarehouse(job), at),
    );
    write(job, read(job, source ?? [], at), target ?? [], at);
  } else if (/^(?:awswrangler|pandas_gbq)/.test(of.path) && name.startsWith("to_")) {
    const isFirst = args[0]?.kind === "rows";
    const table = named.get("table");
    writeRows(pandasRows(frameAt(0)), name, { ...call, args: table ? [table] : args.slice(isFirst ? 1 : 0) }, job);
  } else return undefined;
  return UNKNOWN;
}

/** What a call to code outside gives, where it reads or writes data. Undefined for any other. */
export function access(of: Outside, name: string, call: Call, job: Job): Value | undefined {
  const { args, named, at } = call;
  const given = [...args, ...named.values()];
  const isSpark = /spark|snowpark|sqlContext|hiveContext/i.test(of.path);
  const spark = (frame: Frame, table?: AssetName): Rows => ({ kind: "rows", library: "spark", frame, table });
  const loaded = (frame: Frame): Rows => (of.path.startsWith("polars") ? spark(frame) : pandasRows(frame));
  if (of.options) return sparkChain(of, name, call, job);
  if ((isSpark && name === "table") || (of.path === "dlt" && /^read(?:_stream|Stream)?$/.test(name)))
    return spark(read(job, tablesNamed(job, args[0], sparkWarehouse(job), at), at));
  if (isSpark && name === "createDataFrame") return spark(args[0]?.kind === "rows" ? args[0].frame : EMPTY);
  if (of.path.endsWith("DeltaTable") && (name === "forName" || name === "forPath")) {
    const assets =
      name === "forName" ? tablesNamed(job, args[1], sparkWarehouse(job), at) : filesNamed(job, args[1], at);
    return spark(stacked(assets.map((asset) => frameOf(asset))), assets[0]);
  }
  if (
    READS_FILE.test(name) &&
    /^(?:pandas|pd|polars|awswrangler|dask|geopandas|pyspark|pyarrow|modin|duckdb)\b/.test(of.path)
  ) {
    const frame = read(job, filesNamed(job, argument(call, 0, "path", "filepath_or_buffer", "io", "source"), at), at);
    const columns = namesOf([named.get("usecols") ?? named.get("columns") ?? UNKNOWN]);
    return loaded(columns ? selected(frame, columns) : frame);
  }
  if (/^read_(?:sql\w*|gbq|database\w*)$/.test(name)) {
    const sql = argument(call, 0, "sql", "query", "table_name");
    const product = name === "read_gbq" ? { product: "bigquery", database: plain(named.get("project_id")) } : undefined;
    const warehouse = product
      ? warehouseOf(product, job.settings)
      : warehouseAmong(
          given.filter((one) => one !== sql),
          job,
        );
    const isTable = name === "read_sql_table" || /^[\w.-]+$/.test(plain(sql) ?? "");
    return loaded(
      isTable
        ? read(job, tablesNamed(job, inSchema(sql, named.get("schema")), warehouse, at), at)
        : runSql(job, sql, warehouse, at),
    );
  }
  const done = callLoader(of, name, call, job);
  if (done) return done;
  // A frame of unknown origin is told by what is done with it. Many things have a `to_json`, and take no path there.
  const isWrite = /^to_(?:sql|gbq|csv|parquet|excel)$|^writeTo$/.test(name);
  if (isWrite && writeRows(pandasRows(EMPTY), name, call, job)) return UNKNOWN;
  if (!RUNS_SQL.test(name)) return undefined;
  const statements = given.flatMap(itemsOf).filter((one) => one.kind === "text" && one.texts.some(isSql));
  const isSure =
    SURELY_SQL.test(name) && args.length > 0 && (of.warehouse !== undefined || isSpark || CONNECTION.test(of.path));
  const all = statements.length > 0 ? statements : isSure && (name !== "query" || of.warehouse) ? args.slice(0, 1) : [];
  const opened = warehouseOpened(`${of.path}.${name}`, call, job);
  const warehouse = opened ?? (isSpark ? sparkWarehouse(job) : warehouseAmong([of, ...given], job));
  const frame = stacked(all.map((sql) => runSql(job, sql, warehouse, at)));
  return all.length === 0 ? undefined : isSpark ? spark(frame) : pandasRows(frame);
}
