import type { System } from "../source.ts";
import { apiReader } from "../syncs/api.ts";
import { hightouchOptions, openHightouch } from "./api.ts";

export const hightouch: System = {
  type: "hightouch",
  summary: "Hightouch's models, syncs, field mappings and destinations",
  server: apiReader(hightouchOptions, openHightouch),
};
