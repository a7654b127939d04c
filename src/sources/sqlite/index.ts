import { z } from "zod";
import { text } from "../../source-kit/options.ts";
import type { System } from "../../source-kit/source.ts";
import { warehouseReader } from "../../source-kit/warehouses/live.ts";
import { openSqlite } from "./file.ts";

export const sqlite: System = {
  type: "sqlite",
  summary: "The tables, views and triggers of a SQLite file",
  server: warehouseReader(z.strictObject({ path: text }), openSqlite),
};
