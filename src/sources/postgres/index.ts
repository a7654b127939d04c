import type { System } from "../source.ts";
import { addressOptions } from "../warehouse/address.ts";
import { exportsOf } from "../warehouse/files.ts";
import { warehouseReader } from "../warehouse/live.ts";
import { POSTGRES } from "./log.ts";
import { openPostgres } from "./views.ts";

export const postgres: System = {
  type: "postgres",
  summary: "PostgreSQL's catalog, routines, grants and statement statistics, and its logs",
  files: exportsOf(POSTGRES),
  server: warehouseReader(addressOptions, openPostgres),
};
