import type { System } from "../../source-kit/source.ts";
import { exportsOf } from "../../source-kit/warehouses/files.ts";
import { warehouseReader } from "../../source-kit/warehouses/live.ts";
import { openSnowflake, snowflakeOptions } from "./api.ts";
import { SNOWFLAKE } from "./history.ts";

export const snowflake: System = {
  type: "snowflake",
  summary: "Snowflake's catalog, query history and access history, from its SQL API or from exports",
  files: exportsOf(SNOWFLAKE),
  server: warehouseReader(snowflakeOptions, openSnowflake),
};
