import type { System } from "../../source-kit/source.ts";
import { exportsOf } from "../../source-kit/warehouses/files.ts";
import { warehouseReader } from "../../source-kit/warehouses/live.ts";
import { bigqueryOptions, openBigQuery } from "./api.ts";
import { BIGQUERY } from "./jobs.ts";

export const bigquery: System = {
  type: "bigquery",
  summary: "BigQuery's catalog and jobs, from its REST API or from exports",
  files: exportsOf(BIGQUERY),
  server: warehouseReader(bigqueryOptions, openBigQuery),
};
