import type { System } from "../source.ts";
import { exportsOf } from "../warehouse/files.ts";
import { warehouseReader } from "../warehouse/live.ts";
import { bigqueryOptions, openBigQuery } from "./api.ts";
import { BIGQUERY } from "./jobs.ts";

export const bigquery: System = {
  type: "bigquery",
  summary: "BigQuery's catalog and jobs, from its REST API or from exports",
  files: exportsOf(BIGQUERY),
  server: warehouseReader(bigqueryOptions, openBigQuery),
};
