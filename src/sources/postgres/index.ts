import type { System } from "../../source-kit/source.ts";
import { addressOptions } from "../../source-kit/warehouses/address.ts";
import { exportsOf } from "../../source-kit/warehouses/files.ts";
import { warehouseReader } from "../../source-kit/warehouses/live.ts";
import { POSTGRES } from "./log.ts";
import { openPostgres } from "./views.ts";

export const postgres: System = {
  type: "postgres",
  summary: "PostgreSQL's catalog, routines, grants and statement statistics, and its logs",
  files: exportsOf(POSTGRES),
  server: warehouseReader(addressOptions, openPostgres),
};
