import { z } from "zod";

// The fields in use, in the forms that they take from manifest v7 on: https://docs.getdbt.com/reference/artifacts/manifest-json
// A field that only describes falls back to nothing when it is odd. One that lineage rests on makes its node malformed.

export const OLDEST_VERSION = 7;
export const NEWEST_VERSION = 12;

const text = z.string().nullish();
const label = text.catch(undefined);
const words = z
  .union([z.array(z.string()), z.string().transform((word) => [word])])
  .nullish()
  .catch(undefined);
const meta = z.record(z.string(), z.unknown()).nullish().catch(undefined);
const expression = z.union([z.string(), z.number(), z.boolean()]).transform(String).nullish();
const hooks = z
  .array(z.object({ sql: z.string() }))
  .nullish()
  .catch(undefined);
const entries = z.record(z.string(), z.unknown());

export const OWNER = z.object({ name: label, email: words });

export const MANIFEST = z.object({
  metadata: z.object({ dbt_schema_version: text, adapter_type: text, project_name: text }),
  nodes: entries,
  sources: entries.nullish(),
  exposures: entries.nullish(),
  metrics: entries.nullish(),
  semantic_models: entries.nullish(),
  saved_queries: entries.nullish(),
  functions: entries.nullish().catch(undefined),
  disabled: entries.nullish().catch(undefined),
  macros: entries.nullish().catch(undefined),
  groups: z
    .record(z.string(), z.object({ name: z.string(), owner: OWNER.nullish() }))
    .nullish()
    .catch(undefined),
});
export type Manifest = z.infer<typeof MANIFEST>;

const COLUMN = z.object({
  name: z.string(),
  description: label,
  data_type: label,
  tags: words,
  meta,
  config: z.object({ tags: words, meta }).nullish().catch(undefined),
});

const PERIOD = z.object({ count: z.number().nullish(), period: text }).nullish();
const FILTER = z
  .object({ where_sql_template: text, where_filters: z.array(z.object({ where_sql_template: z.string() })).nullish() })
  .nullish();
/** A manifest spells out what YAML writes as `1 month`. */
const WINDOW = z
  .union([
    z.string(),
    z
      .object({ count: z.number(), granularity: z.string() })
      .transform(({ count, granularity }) => `${count} ${granularity}`),
  ])
  .nullish()
  .catch(undefined);
const INPUT = z.object({
  name: z.string(),
  filter: FILTER,
  alias: label,
  offset_window: WINDOW,
  offset_to_grain: label,
  fill_nulls_with: expression.catch(undefined),
});
const FIELD = z.object({
  name: z.string(),
  type: label,
  expr: expression,
  description: label,
  agg: label,
  agg_params: z.object({ percentile: z.number().nullish() }).nullish().catch(undefined),
  agg_time_dimension: label,
});

export const NODE = z.object({
  resource_type: z.string(),
  name: z.string(),
  original_file_path: label,
  package_name: label,
  description: label,
  tags: words,
  meta,
  group: label,
  depends_on: z.object({ nodes: z.array(z.string()).nullish() }).nullish(),
  config: z
    .object({
      materialized: label,
      group: label,
      tags: words,
      meta,
      unique_key: words,
      contract: z.object({ enforced: z.boolean() }).nullish().catch(undefined),
      strategy: label,
      incremental_strategy: label,
      check_cols: words,
      partition_by: z.union([z.object({ field: z.string() }).transform(({ field }) => [field]), words]),
      cluster_by: words,
      event_time: words,
      schema: label,
      database: label,
      alias: label,
      updated_at: label,
      hard_deletes: label,
      "pre-hook": hooks,
      "post-hook": hooks,
      snapshot_meta_column_names: z.record(z.string(), text).nullish().catch(undefined),
    })
    .nullish(),

  database: text,
  schema: text,
  alias: text,
  identifier: text,
  relation_name: text,
  language: label,
  checksum: z.object({ checksum: text }).nullish().catch(undefined),
  raw_code: text.catch(undefined),
  raw_sql: text.catch(undefined),
  compiled_code: text,
  compiled_sql: text,
  columns: z.record(z.string(), COLUMN).nullish().catch(undefined),
  version: expression.catch(undefined),
  access: label,
  primary_key: words,

  source_name: label,
  source_meta: meta,
  loader: label,
  freshness: z.object({ warn_after: PERIOD, error_after: PERIOD }).nullish().catch(undefined),

  type: label,
  label,
  url: label,
  maturity: label,
  owner: OWNER.nullish().catch(undefined),

  primary_entity: label,
  entities: z.array(FIELD).nullish(),
  // Metrics before dbt 1.6 list plain column names here.
  dimensions: z.array(z.union([FIELD, z.string().transform((name): Field => ({ name }))])).nullish(),
  measures: z.array(FIELD).nullish(),
  defaults: z.object({ agg_time_dimension: label }).nullish().catch(undefined),

  filter: FILTER,
  type_params: z
    .object({
      measure: INPUT.nullish(),
      input_measures: z.array(INPUT).nullish(),
      numerator: INPUT.nullish(),
      denominator: INPUT.nullish(),
      metrics: z.array(INPUT).nullish(),
      expr: expression,
      window: WINDOW,
      grain_to_date: label,
      cumulative_type_params: z.object({ window: WINDOW, grain_to_date: label }).nullish(),
      metric_aggregation_params: z
        .object({ semantic_model: text, expr: expression, agg: label, agg_time_dimension: label })
        .nullish(),
    })
    .nullish()
    .catch(undefined),
  exports: z
    .array(z.object({ name: z.string(), config: z.object({ database: text, schema_name: text, alias: text }) }))
    .nullish(),
  query_params: z.object({ group_by: words, where: FILTER }).nullish().catch(undefined),
  calculation_method: label,
  expression: expression.catch(undefined),
  timestamp: label,
  filters: z
    .array(z.object({ field: z.string(), operator: label, value: expression.catch(undefined) }))
    .nullish()
    .catch(undefined),
});
export type Field = z.infer<typeof FIELD>;
export type MetricInput = z.infer<typeof INPUT>;
export type Filter = z.infer<typeof FILTER>;
export type Node = z.infer<typeof NODE> & { readonly id: string };

export const TEST = z.object({
  name: z.string(),
  column_name: label,
  attached_node: label,
  depends_on: z.object({ nodes: z.array(z.string()).nullish() }).nullish(),
  test_metadata: z
    .object({ kwargs: z.object({ model: label }).nullish() })
    .nullish()
    .catch(undefined),
});
export type Test = z.infer<typeof TEST>;
