import { apiReader } from "../../source-kit/servers/api.ts";
import type { System } from "../../source-kit/source.ts";
import { airbyteOptions, openAirbyte } from "./api.ts";

export const airbyte: System = {
  type: "airbyte",
  summary: "Airbyte's connections, streams, fields and syncs",
  server: apiReader(airbyteOptions, openAirbyte),
};
