import { apiReader } from "../../source-kit/servers/api.ts";
import type { System } from "../../source-kit/source.ts";
import { dbtCloudOptions, openDbtCloud } from "./api.ts";

export const dbtCloud: System = {
  type: "dbt-cloud",
  summary: "The artifacts and results of dbt Cloud's production jobs",
  server: apiReader(dbtCloudOptions, openDbtCloud),
};
