import { annotations } from "./annotations/index.ts";
import { looker } from "./looker/index.ts";
import { metabase } from "./metabase/index.ts";
import { powerbi } from "./powerbi/index.ts";
import { python } from "./python/index.ts";
import { sheet } from "./sheet/index.ts";
import type { System } from "./source.ts";
import { ssis } from "./ssis/index.ts";
import { superset } from "./superset/index.ts";
import { tableau } from "./tableau/index.ts";

/** BI tools, code, sheets and other catalogs. */
// biome-ignore format: one line a system
export const TOOLS: readonly System[] = [
  tableau,
  looker,
  superset,
  metabase,
  powerbi,
  ssis,
  python,
  sheet,
  annotations,
];
