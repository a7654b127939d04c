import type { System } from "../../source-kit/source.ts";
import { readLineageFiles } from "./read.ts";

export const lineageFile: System = {
  type: "lineage-file",
  summary: "lineage.yaml files: owners, meaning, and readers that no other source sees",
  files: { recognises: ({ place }) => /(^|[/.])lineage\.ya?ml$/i.test(place), read: readLineageFiles },
};
