import type { System } from "./source.ts";

/** BI tools, code, sheets and other catalogs. */
// biome-ignore format: one line a system
export const TOOLS: readonly System[] = [
];
