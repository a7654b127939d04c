import type { AssetName } from "../../model/assets.ts";
import { type Dialect, dialectNamed } from "../../model/dialects.ts";
import { factsOf } from "../../model/namespaces.ts";
import { type Row, textIn } from "../formats/rows.ts";
import { actual, hostIn, mongoAt, serverAt, snowflakeAt } from "../names/databases.ts";

/** One end of a sync: a database, or an outside service. */
export interface End {
  readonly platform: string;
  readonly namespace: string;
  /** Absent for a service. */
  readonly dialect?: Dialect;
  readonly database?: string;
  readonly schema?: string;
  /** The asset of a table, or of a service's object. */
  assetOf(name: string, schema?: string, database?: string): AssetName;
}

/** Each tool has its own names for a platform's hosted forms: `aurora_postgres`, `big_query`, `sql_server_rds`. */
const PLATFORMS: readonly (readonly [RegExp, string])[] = [
  [/snowflake(?!-cortex)/, "snowflake"],
  [/big_?query/, "bigquery"],
  [/redshift/, "redshift"],
  [/databricks/, "databricks"],
  [/postgres|alloydb/, "postgres"],
  [/mysql|^maria|^aurora/, "mysql"],
  [/mssql|sql.?server|^azure.sql|synapse/, "mssql"],
  [/^oracle(?:$|[_-](?:rds|hva|rac|ebs|enterprise|strict))/, "oracle"],
  [/clickhouse/, "clickhouse"],
  [/duckdb|motherduck/, "duckdb"],
  [/trino|starburst/, "trino"],
  [/athena/, "awsathena"],
  [/^mongo/, "mongodb"],
];
/** Their tables lie directly in a database, which these tools call a schema. */
const TWO_PARTS = ["mysql", "clickhouse", "oracle", "mongodb"];

function namespaceOf(platform: string, value: (...keys: string[]) => string | undefined): string {
  const address = value("host", "hostname", "server_hostname", "server_host_name", "server", "connection_string");
  const host = hostIn(address);
  if (platform === "bigquery" || platform === "duckdb") return platform;
  if (platform === "mongodb") return mongoAt(address);
  if (platform === "snowflake") return host ? snowflakeAt(host) : serverAt(platform, value("account"));
  // A tunnel's near end says nothing of which server it leads to.
  if (/^(?:localhost|127\.|host\.docker\.internal)/.test(host ?? "")) return platform;
  return serverAt(platform, host, platform === "databricks" ? undefined : value("port"));
}

/** The end that a connector of this type has with these settings. `name` tells a service from others of its type. */
export function endOf(type: string, name: string, config: Row): End {
  const platform = PLATFORMS.find(([spellings]) => spellings.test(type.toLowerCase()))?.[1];
  if (!platform) {
    const namespace = type.toLowerCase().replace(/[\s_]+/g, "-");
    return { platform: namespace, namespace, assetOf: (object) => ({ namespace, name: `${name}.${object}` }) };
  }
  const value = (...keys: string[]): string | undefined => actual(textIn(config, ...keys));
  const namespace = namespaceOf(platform, value);
  const database = value("project_id", "project", "catalog", "database", "database_name");
  const listed = Array.isArray(config.schemas) && config.schemas.length === 1 ? String(config.schemas[0]) : undefined;
  const schema = value("schema", "dataset_id") ?? listed;
  return {
    platform,
    namespace,
    dialect: dialectNamed(platform) ?? "ansi",
    database,
    schema,
    assetOf(table, within = schema, home = database) {
      const parts = TWO_PARTS.includes(platform) ? [within ?? home] : [within && home, within];
      const usual = factsOf(platform).defaultSchema;
      const qualifiers = !within && home && usual && !TWO_PARTS.includes(platform) ? [home, usual] : parts;
      return { namespace, name: [...qualifiers.filter(Boolean), table].join(".") };
    },
  };
}
