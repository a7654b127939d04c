import type { System } from "../../source-kit/source.ts";
import { addressOptions } from "../../source-kit/warehouses/address.ts";
import { exportsOf } from "../../source-kit/warehouses/files.ts";
import { warehouseReader } from "../../source-kit/warehouses/live.ts";
import { openMysql } from "./connection.ts";
import { MYSQL } from "./log.ts";

export const mysql: System = {
  type: "mysql",
  summary: "MySQL's and MariaDB's catalog, routines, grants and statement digests, and their logs",
  files: exportsOf(MYSQL),
  server: warehouseReader(addressOptions, openMysql),
};
