import type { System } from "../source.ts";
import { addressOptions } from "../warehouse/address.ts";
import { exportsOf } from "../warehouse/files.ts";
import { warehouseReader } from "../warehouse/live.ts";
import { openMysql } from "./connection.ts";
import { MYSQL } from "./log.ts";

export const mysql: System = {
  type: "mysql",
  summary: "MySQL's and MariaDB's catalog, routines, grants and statement digests, and their logs",
  files: exportsOf(MYSQL),
  server: warehouseReader(addressOptions, openMysql),
};
