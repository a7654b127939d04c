import type { System } from "./source.ts";

/** Databases, warehouses and what loads them. */
// biome-ignore format: one line a system
export const PLATFORMS: readonly System[] = [
];
