import { apiReader } from "../../source-kit/servers/api.ts";
import type { System } from "../../source-kit/source.ts";
import { airflowOptions, openAirflow } from "./api.ts";

export const airflow: System = {
  type: "airflow",
  summary: "Airflow's DAGs, tasks, assets, owners and runs, from its REST API",
  server: apiReader(airflowOptions, openAirflow),
};
