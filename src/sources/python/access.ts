import type { AssetName } from "../../model/assets.ts";
import { assumed, EMPTY, type Frame, frameOf, obscured, stacked } from "../../source-kit/frames/frame.ts";
import type { Warehouse } from "../../source-kit/names/warehouse.ts";
import { bigQueryOf, warehouseAmong, warehouseOpened } from "./connections.ts";
import { defineView, filesNamed, type Job, ownRows, read, sparkWarehouse, tablesNamed, write } from "./job.ts";
import { frameMadeOf } from "./made-frames.ts";
import { pandasRows } from "./pandas.ts";
import { applyChanges } from "./pipelines.ts";
import { picked } from "./relational.ts";
import { FILE_FORMAT, sparkChain } from "./spark-io.ts";
import { isSql, runSql } from "./sql.ts";
import {
  argument,
  type Call,
  concatenated,
  itemsOf,
  type Outside,
  plain,
  type Rows,
  text,
  UNKNOWN,
  type Value,
} from "./values.ts";

const RUNS_SQL =
  /exec|query|sql|fetch|^run|records|get_first|pandas_df|^get_df|Operator$|Sensor$|copy_expert|^read_(?:gbq|database\w*)$/i;
/** These run SQL whatever they are given, so that a text which is not known is a gap. */
const SURELY_SQL =
  /^(?:execute(?:many|script|_values|_batch|_string)?|exec_driver_sql|query|sql|get_records|get_(?:pandas_)?df|run)$/;
const CONNECTION = /(?:^|[._])(?:cur|cursor|con|conn|connection|cnxn|engine|db|spark|sqlContext)(?:\(\))?$/i;
const FRAME_LIBRARY = /^(?:pandas|pd|polars|awswrangler|dask|geopandas|pyspark|pyarrow|modin|duckdb)\b/;
export const SURELY_WRITES = /^to_(?:sql|gbq|csv|parquet|excel)$|^write(?:To|_database)$/;
const READS_FILE = new RegExp(`^(?:read|scan)_${FILE_FORMAT}$`);
const WRITES_FILE = new RegExp(`^(?:to|write|sink)_(?!table|text)${FILE_FORMAT}$`);
/** The options of a file's reader that decide which columns it gives, and are not followed. */
const SHAPES_COLUMNS = /^(?:names|new_columns|header|skiprows|index_col|sheet_name)$/;

function inSchema(table: Value | undefined, ...qualifiers: (Value | undefined)[]): Value {
  const given = qualifiers.filter((one) => one !== undefined).filter(({ kind }) => kind !== "constant");
  return concatenated([...given.flatMap((one) => [one, text(".")]), table ?? UNKNOWN]);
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
    write(job, frame, tablesNamed(job, argument(call, 0, "destination_table"), bigQueryOf(call, job), at), at);
  } else if (name === "writeTo") write(job, frame, tablesNamed(job, call.args[0], sparkWarehouse(job), at), at);
  else if (name === "merge" && table)
    write(job, source?.kind === "rows" ? obscured(source.frame) : ownRows(job), [table], at);
  else if (WRITES_FILE.test(name) && path)
    write(job, picked(frame, named.get("columns")), filesNamed(job, path, at), at);
  else return false;
  return true;
}

function callLoader(of: Outside, name: string, call: Call, job: Job): Value | undefined {
  const { args, named, at } = call;
  const frameAt = (position: number): Frame => {
    const given = argument(call, position, "df", "dataframe", "data");
    return given?.kind === "rows" ? given.frame : ownRows(job);
  };
  if (name === "write_pandas") {
    const table = inSchema(argument(call, 2, "table_name"), named.get("database"), named.get("schema"));
    write(job, frameAt(1), tablesNamed(job, table, warehouseAmong([argument(call, 0, "conn")], job), at), at);
  } else if (name === "load_table_from_dataframe" || name === "load_table_from_uri") {
    const frame = name.endsWith("uri") ? obscured(read(job, filesNamed(job, args[0], at), at)) : frameAt(0);
    write(job, frame, tablesNamed(job, argument(call, 1, "destination"), warehouseAmong([of], job), at), at);
  } else if (name === "copy_from" && (of.warehouse || CONNECTION.test(of.path))) {
    const frame = args[0]?.kind === "rows" ? obscured(args[0].frame) : EMPTY;
    write(job, frame, tablesNamed(job, argument(call, 1, "table"), warehouseAmong([of], job), at), at);
  } else if (/^(?:apply_changes(?:_from_snapshot)?|create_auto_cdc_(?:from_snapshot_)?flow)$/.test(name)) {
    applyChanges(call, job);
  } else if (of.path.startsWith("pyarrow") && /^write_(?:table|csv|feather|dataset|to_dataset)$/.test(name)) {
    write(
      job,
      frameAt(0),
      filesNamed(job, argument(call, 1, "where", "output_file", "dest", "base_dir", "root_path"), at),
      at,
    );
  } else if (/^(?:awswrangler|pandas_gbq)/.test(of.path) && name.startsWith("to_")) {
    const isFirst = args[0]?.kind === "rows";
    const table = named.get("table");
    writeRows(pandasRows(frameAt(0)), name, { ...call, args: table ? [table] : args.slice(isFirst ? 1 : 0) }, job);
  } else return undefined;
  return UNKNOWN;
}

function sparkRows(frame: Frame, table?: AssetName): Rows {
  return { kind: "rows", library: "spark", frame, table };
}

function isSpark({ path }: Outside): boolean {
  return /spark|snowpark|sqlContext|hiveContext/i.test(path);
}

function callSpark(of: Outside, name: string, call: Call, job: Job): Value | undefined {
  const {
    args: [first, second],
    at,
  } = call;
  if ((isSpark(of) && name === "table") || (of.path === "dlt" && /^read(?:_stream|Stream)?$/.test(name)))
    return sparkRows(read(job, tablesNamed(job, first, sparkWarehouse(job), at), at));
  if (isSpark(of) && name === "createDataFrame") {
    const schema = argument(call, 1, "schema");
    return sparkRows(frameMadeOf(first, schema, job));
  }
  if (!of.path.endsWith("DeltaTable") || (name !== "forName" && name !== "forPath")) return undefined;
  const assets = name === "forName" ? tablesNamed(job, second, sparkWarehouse(job), at) : filesNamed(job, second, at);
  return sparkRows(stacked(assets.map((asset) => frameOf(asset))), assets[0]);
}

/** DuckDB's `register` lets SQL read a frame by a name, which is no table of the database. */
function callRegister(of: Outside, name: string, { args: [first, rows], at }: Call, job: Job): Value | undefined {
  const view = name === "register" && rows && rows.kind !== "function" ? plain(first) : undefined;
  if (!view || !(of.warehouse || of.path.startsWith("duckdb") || CONNECTION.test(of.path))) return undefined;
  defineView(job, view, rows?.kind === "rows" ? rows.frame : EMPTY, at);
  return UNKNOWN;
}

/** `read_sql` and its kin, which take a query or a table's name. */
function readFromDatabase(name: string, call: Call, job: Job): Frame {
  const { args, named, at } = call;
  const sql = argument(call, 0, "sql", "query", "table_name");
  const others = [...args, ...named.values()].filter((one) => one !== sql);
  const warehouse = name === "read_gbq" ? bigQueryOf(call, job) : warehouseAmong(others, job);
  const isTable = name === "read_sql_table" || /^[\w.-]+$/.test(plain(sql) ?? "");
  if (isTable)
    return picked(
      read(job, tablesNamed(job, inSchema(sql, named.get("schema")), warehouse, at), at),
      named.get("columns"),
    );
  const frame = runSql(job, sql, warehouse, at, "declared", true);
  return frame.inputs.length + frame.fields.length > 0 ? frame : read(job, [], at);
}

function readFromFile(call: Call, job: Job): Frame {
  const { named, at } = call;
  const frame = read(job, filesNamed(job, argument(call, 0, "path", "filepath_or_buffer", "io", "source"), at), at);
  const chosen = picked(frame, named.get("usecols") ?? named.get("columns"));
  return [...named.keys()].some((option) => SHAPES_COLUMNS.test(option)) ? assumed(chosen) : chosen;
}

function callReader({ path }: Outside, name: string, call: Call, job: Job): Value | undefined {
  const rowsOf = path.startsWith("polars") ? sparkRows : pandasRows;
  if (READS_FILE.test(name) && FRAME_LIBRARY.test(path)) return rowsOf(readFromFile(call, job));
  return /^read_(?:sql\w*|gbq|database\w*)$/.test(name) ? rowsOf(readFromDatabase(name, call, job)) : undefined;
}

/** A frame of unknown origin is told by what is done with it. Many things have a `to_json`, and take no path there. */
function callWriter(name: string, call: Call, job: Job): Value | undefined {
  return SURELY_WRITES.test(name) && writeRows(pandasRows(ownRows(job)), name, call, job) ? UNKNOWN : undefined;
}

function callWithSql(of: Outside, name: string, call: Call, job: Job): Value | undefined {
  const [procedure] = name === "callproc" ? call.args : [];
  if (procedure?.kind === "text") {
    const statement = { ...procedure, texts: procedure.texts.map((text) => `call ${text}()`) };
    return callWithSql(of, "execute", { ...call, args: [statement] }, job);
  }
  // The code source reads PyFlink's statements, whose tables are local to the job.
  if (!RUNS_SQL.test(name) || of.path.startsWith("pyflink")) return undefined;
  const given = [...call.args, ...call.named.values()];
  const shown = given.flatMap(itemsOf).filter((one) => one.kind === "text" && one.texts.some(isSql));
  // Many things have a `query`, so only that of a known database counts.
  const isConnection = of.warehouse !== undefined || (name !== "query" && (isSpark(of) || CONNECTION.test(of.path)));
  const statements = shown.length === 0 && isConnection && SURELY_SQL.test(name) ? call.args.slice(0, 1) : shown;
  if (statements.length === 0) return undefined;
  const opened = warehouseOpened(`${of.path}.${name}`, call, job);
  const warehouse = opened ?? (isSpark(of) ? sparkWarehouse(job) : warehouseAmong([of, ...given], job));
  const frame = stacked(statements.map((sql) => runSql(job, sql, warehouse, call.at)));
  const config = call.named.get("job_config") ?? call.args[1];
  const destination = config?.kind === "object" ? config.entries.get("destination") : undefined;
  if (destination && destination.kind !== "constant")
    write(job, frame, tablesNamed(job, destination, warehouse, call.at), call.at);
  return isSpark(of) ? sparkRows(frame) : pandasRows(frame);
}

/** BigQuery's client spells a table in steps, and keeps a query's destination in an object. */
function callBigQuery(of: Outside, name: string, { args: [first, second], named }: Call): Value | undefined {
  if (!/bigquery/i.test(of.path)) return undefined;
  if (name === "QueryJobConfig") return { kind: "object", entries: new Map(named) };
  if (name === "from_string" && of.path.endsWith("TableReference")) return first;
  if (name !== "dataset" && name !== "DatasetReference") return undefined;
  const dataset = name === "dataset" ? inSchema(first, second ?? named.get("project")) : inSchema(second, first);
  const table: Value = { kind: "function", call: ({ args }) => inSchema(args[0], dataset) };
  return { kind: "object", entries: new Map([["table", table]]) };
}

/** What a call to code outside gives, where it reads or writes data. Undefined for any other. */
export function access(of: Outside, name: string, call: Call, job: Job): Value | undefined {
  if (of.options) return sparkChain(of, name, call, job);
  return (
    callSpark(of, name, call, job) ??
    callRegister(of, name, call, job) ??
    callBigQuery(of, name, call) ??
    callReader(of, name, call, job) ??
    callLoader(of, name, call, job) ??
    callWriter(name, call, job) ??
    callWithSql(of, name, call, job)
  );
}
