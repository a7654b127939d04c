import type { System } from "../source.ts";
import { apiReader } from "../syncs/api.ts";
import { airbyteOptions, openAirbyte } from "./api.ts";

export const airbyte: System = {
  type: "airbyte",
  summary: "Airbyte's connections, streams, fields and syncs",
  server: apiReader(airbyteOptions, openAirbyte),
};
