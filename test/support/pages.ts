import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";

/** Every page of the manual, from the repository's root. */
export const PAGES = [
  ...readdirSync(ROOT),
  "examples/shop/README.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((path) => `docs/${path}`),
].filter((path) => path.endsWith(".md"));

/** The text of each fenced block of this language on a page. */
export function blocksOn(page, language) {
  const fenced = new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms");
  return [...readFileSync(join(ROOT, page), "utf8").matchAll(fenced)].map(([, text]) => text);
}
