import { airbyte } from "./airbyte/index.ts";
import { airflow } from "./airflow/index.ts";
import { amundsen } from "./amundsen/index.ts";
import { atlas } from "./atlas/index.ts";
import { bigquery } from "./bigquery/index.ts";
import { census } from "./census/index.ts";
import { collibra } from "./collibra/index.ts";
import { databricks } from "./databricks/index.ts";
import { datahub } from "./datahub/index.ts";
import { dbtCloud } from "./dbt-cloud/index.ts";
import { duckdb } from "./duckdb/index.ts";
import { fivetran } from "./fivetran/index.ts";
import { greatExpectations } from "./great-expectations/index.ts";
import { hightouch } from "./hightouch/index.ts";
import { informatica } from "./informatica/index.ts";
import { mysql } from "./mysql/index.ts";
import { openmetadata } from "./openmetadata/index.ts";
import { postgres } from "./postgres/index.ts";
import { queryLog } from "./query-log/index.ts";
import { redshift } from "./redshift/index.ts";
import { snowflake } from "./snowflake/index.ts";
import { soda } from "./soda/index.ts";
import type { System } from "./source.ts";
import { spline } from "./spline/index.ts";
import { sqlite } from "./sqlite/index.ts";

/** Databases, what loads and checks them, and other catalogs. `queryLog` takes the exports that do not show their system. */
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
  greatExpectations,
  soda,
  datahub,
  openmetadata,
  atlas,
  spline,
  amundsen,
  collibra,
  informatica,
];
