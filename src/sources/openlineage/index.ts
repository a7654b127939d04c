import type { System } from "../../source-kit/source.ts";
import { readEventFiles } from "./read.ts";
import { isEventFile } from "./recognise.ts";

export const openlineage: System = {
  type: "openlineage",
  summary: "Files of OpenLineage events",
  files: { recognises: isEventFile, read: readEventFiles },
};
