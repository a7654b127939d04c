import { z } from "zod";
import { text } from "../../source-kit/options.ts";
import type { System } from "../../source-kit/source.ts";
import { warehouseReader } from "../../source-kit/warehouses/live.ts";
import { openDuckDb } from "./file.ts";

export const duckdb: System = {
  type: "duckdb",
  summary: "The tables, views and comments of a DuckDB file",
  server: warehouseReader(z.strictObject({ path: text }), openDuckDb),
};
