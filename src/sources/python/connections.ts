import {
  type Connection,
  connectionOfKeys,
  connectionOfUrl,
  platformOf,
  type Warehouse,
  warehouseOf,
} from "../../source-kit/names/warehouse.ts";
import { isDatabase, type Job } from "./job.ts";
import { argument, type Call, HOLE, plain, textsOf, type Value } from "./values.ts";

const OPENS = /(?:connect\w*|create_\w*engine|Client|Hook|Operator|Sensor)$/i;
export function connectionFrom(
  product: string | undefined,
  settings: ReadonlyMap<string, Value>,
  address?: Value,
): Connection {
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
  const connection = connectionFrom(product, call.named, argument(call, 0, "url", "dsn"));
  return isDatabase(platformOf(connection.product)) ? warehouseOf(connection, job.settings) : undefined;
}

export function warehouseAmong(values: readonly (Value | undefined)[], job: Job): Warehouse {
  for (const value of values) {
    if (value?.kind === "outside" && value.warehouse) return value.warehouse;
    if (value?.kind === "text" && /^[\w+]+:\/\//.test(value.texts[0] ?? ""))
      return warehouseOf(connectionFrom(undefined, new Map(), value), job.settings);
  }
  return job.warehouse;
}

export function bigQueryOf({ named }: Call, job: Job): Warehouse {
  return warehouseOf({ product: "bigquery", database: plain(named.get("project_id")) }, job.settings);
}
