import { type Readings, remembering } from "../source-kit/files/readings.ts";
import { type ScanOptions, scanTree } from "../source-kit/files/scan.ts";
import type { FileTree } from "../source-kit/files/tree.ts";
import type { Finding, ScanContext, System } from "../source-kit/source.ts";
import { airbyte } from "./airbyte/index.ts";
import { airflow } from "./airflow/index.ts";
import { amundsen } from "./amundsen/index.ts";
import { annotations } from "./annotations/index.ts";
import { applications } from "./applications/index.ts";
import { atlas } from "./atlas/index.ts";
import { bigquery } from "./bigquery/index.ts";
import { census } from "./census/index.ts";
import { code } from "./code/index.ts";
import { collibra } from "./collibra/index.ts";
import { connect } from "./connect/index.ts";
import { databricks } from "./databricks/index.ts";
import { dataform } from "./dataform/index.ts";
import { datahub } from "./datahub/index.ts";
import { dbt } from "./dbt/index.ts";
import { dbtCloud } from "./dbt-cloud/index.ts";
import { duckdb } from "./duckdb/index.ts";
import { egeria } from "./egeria/index.ts";
import { fivetran } from "./fivetran/index.ts";
import { flink } from "./flink/index.ts";
import { greatExpectations } from "./great-expectations/index.ts";
import { hightouch } from "./hightouch/index.ts";
import { informatica } from "./informatica/index.ts";
import { kafka } from "./kafka/index.ts";
import { kafkaStreams } from "./kafka-streams/index.ts";
import { ksqldb } from "./ksqldb/index.ts";
import { lineageFile } from "./lineage-file/index.ts";
import { looker } from "./looker/index.ts";
import { marquez } from "./marquez/index.ts";
import { metabase } from "./metabase/index.ts";
import { mysql } from "./mysql/index.ts";
import { openlineage } from "./openlineage/index.ts";
import { openmetadata } from "./openmetadata/index.ts";
import { postgres } from "./postgres/index.ts";
import { powerbi } from "./powerbi/index.ts";
import { python } from "./python/index.ts";
import { queryLog } from "./query-log/index.ts";
import { redshift } from "./redshift/index.ts";
import { schemaRegistry } from "./schema-registry/index.ts";
import { sheet } from "./sheet/index.ts";
import { snowflake } from "./snowflake/index.ts";
import { soda } from "./soda/index.ts";
import { spline } from "./spline/index.ts";
import { sql } from "./sql/index.ts";
import { sqlite } from "./sqlite/index.ts";
import { sqlmesh } from "./sqlmesh/index.ts";
import { ssis } from "./ssis/index.ts";
import { superset } from "./superset/index.ts";
import { tableau } from "./tableau/index.ts";
import { trino } from "./trino/index.ts";

export { folderTree } from "../source-kit/files/folder.ts";
export { gitTree } from "../source-kit/files/git.ts";
export type { FileTree, ScanOptions };

/** A file goes to the first system that recognises it, so the loosest test comes last. */
// biome-ignore format: one line a system
export const SYSTEMS: readonly System[] = [
  lineageFile,
  dataform,
  sqlmesh,
  snowflake,
  bigquery,
  databricks,
  redshift,
  trino,
  postgres,
  mysql,
  duckdb,
  sqlite,
  queryLog, // The exports that do not show their system.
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
  egeria,
  collibra,
  informatica,
  tableau,
  looker,
  superset,
  metabase,
  powerbi,
  ssis,
  python,
  sheet,
  annotations,
  dbt,
  openlineage,
  marquez,
  connect,
  flink,
  ksqldb,
  kafkaStreams,
  kafka,
  code, // Before applications, which guesses from settings only what the code has not shown.
  applications,
  schemaRegistry,
  sql,
];

/** A version of a tree of which another is scanned too. What a reader has found in the first need not be found again. */
export interface Version extends FileTree {
  readonly readings?: Readings;
}

/** Reads every file of a tree that some system recognises. A file that cannot be read costs no other. */
export function scanFiles(tree: Version, context: ScanContext, options: ScanOptions = {}): AsyncIterable<Finding> {
  const { readings } = tree;
  const systems = readings
    ? SYSTEMS.map((one) => ({ ...one, files: one.files && remembering(one.files, readings) }))
    : SYSTEMS;
  return scanTree(systems, tree, { ...context, versions: readings }, options);
}
