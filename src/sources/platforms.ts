import { airbyte } from "./airbyte/index.ts";
import { airflow } from "./airflow/index.ts";
import { bigquery } from "./bigquery/index.ts";
import { census } from "./census/index.ts";
import { databricks } from "./databricks/index.ts";
import { dbtCloud } from "./dbt-cloud/index.ts";
import { duckdb } from "./duckdb/index.ts";
import { fivetran } from "./fivetran/index.ts";
import { hightouch } from "./hightouch/index.ts";
import { mysql } from "./mysql/index.ts";
import { postgres } from "./postgres/index.ts";
import { queryLog } from "./query-log/index.ts";
import { redshift } from "./redshift/index.ts";
import { snowflake } from "./snowflake/index.ts";
import type { System } from "./source.ts";
import { sqlite } from "./sqlite/index.ts";

/** Databases, warehouses and what loads them. `queryLog` takes the exports that do not show their system. */
// biome-ignore format: one line a system
export const PLATFORMS: readonly System[] = [
  snowflake,
  bigquery,
  databricks,
  redshift,
  postgres,
  mysql,
  duckdb,
  sqlite,
  queryLog,
  dbtCloud,
  airbyte,
  fivetran,
  airflow,
  hightouch,
  census,
];
