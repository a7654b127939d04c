import type { System } from "../source.ts";
import { addressOptions } from "../warehouse/address.ts";
import { exportsOf } from "../warehouse/files.ts";
import { warehouseReader } from "../warehouse/live.ts";
import { openRedshift, REDSHIFT } from "./views.ts";

export const redshift: System = {
  type: "redshift",
  summary: "Redshift's catalog and query history, from a cluster or from exports",
  files: exportsOf(REDSHIFT),
  server: warehouseReader(addressOptions, openRedshift),
};
