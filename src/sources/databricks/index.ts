import type { System } from "../../source-kit/source.ts";
import { exportsOf } from "../../source-kit/warehouses/files.ts";
import { warehouseReader } from "../../source-kit/warehouses/live.ts";
import { databricksOptions, openDatabricks } from "./api.ts";
import { DATABRICKS } from "./lineage.ts";

export const databricks: System = {
  type: "databricks",
  summary: "Unity Catalog's tables and lineage, from a SQL warehouse or from exports",
  files: exportsOf(DATABRICKS),
  server: warehouseReader(databricksOptions, openDatabricks),
};
