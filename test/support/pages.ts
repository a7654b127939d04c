import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";

/** Every page of the manual, from the repository's root. */
export const PAGES = [
  ...readdirSync(ROOT),
  ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((path) => `docs/${path}`),
].filter((path) => path.endsWith(".md"));
