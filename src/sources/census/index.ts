import type { System } from "../source.ts";
import { apiReader } from "../syncs/api.ts";
import { censusOptions, openCensus } from "./api.ts";

export const census: System = {
  type: "census",
  summary: "Census's models, syncs, field mappings and destinations",
  server: apiReader(censusOptions, openCensus),
};
