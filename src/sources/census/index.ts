import { apiReader } from "../../source-kit/servers/api.ts";
import type { System } from "../../source-kit/source.ts";
import { censusOptions, openCensus } from "./api.ts";

export const census: System = {
  type: "census",
  summary: "Census's models, syncs, field mappings and destinations",
  server: apiReader(censusOptions, openCensus),
};
