import type { System } from "../source.ts";
import { apiReader } from "../syncs/api.ts";
import { fivetranOptions, openFivetran } from "./api.ts";

export const fivetran: System = {
  type: "fivetran",
  summary: "Fivetran's connections, tables, columns and sync status",
  server: apiReader(fivetranOptions, openFivetran),
};
