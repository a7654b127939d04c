import { apiReader } from "../../source-kit/servers/api.ts";
import type { System } from "../../source-kit/source.ts";
import { fivetranOptions, openFivetran } from "./api.ts";

export const fivetran: System = {
  type: "fivetran",
  summary: "Fivetran's connections, tables, columns and sync status",
  server: apiReader(fivetranOptions, openFivetran),
};
