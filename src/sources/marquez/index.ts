import type { System } from "../../source-kit/source.ts";
import { marquezOptions, readEvents } from "./events.ts";

export const marquez: System = {
  type: "marquez",
  summary: "The OpenLineage events that a running Marquez holds",
  server: { options: marquezOptions, scan: readEvents },
};
