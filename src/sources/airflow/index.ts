import type { System } from "../source.ts";
import { apiReader } from "../syncs/api.ts";
import { airflowOptions, openAirflow } from "./api.ts";

export const airflow: System = {
  type: "airflow",
  summary: "Airflow's DAGs, tasks, assets, owners and runs, from its REST API",
  server: apiReader(airflowOptions, openAirflow),
};
