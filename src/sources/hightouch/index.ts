import { apiReader } from "../../source-kit/servers/api.ts";
import type { System } from "../../source-kit/source.ts";
import { hightouchOptions, openHightouch } from "./api.ts";

export const hightouch: System = {
  type: "hightouch",
  summary: "Hightouch's models, syncs, field mappings and destinations",
  server: apiReader(hightouchOptions, openHightouch),
};
