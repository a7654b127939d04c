import { posix } from "node:path";
import picomatch from "picomatch";
import type { SourceFile } from "../../source-kit/source.ts";

const PLACES = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];
const HIGHEST = 12;

function matches(pattern: string, path: string): boolean {
  const rooted = pattern.replace(/\/$/, "").includes("/");
  const glob = `${rooted ? "" : "**/"}${pattern.replace(/^\/|\/$/g, "")}`;
  // A folder's pattern takes all under it, but `docs/*` only the files in it.
  const globs = glob.endsWith("/*") && rooted ? [glob] : [glob, `${glob}/**`];
  return picomatch(globs, { dot: true })(path);
}

/** The owners that a CODEOWNERS text gives a path. The last line that fits counts. */
export function ownersIn(text: string, path: string): string[] {
  const rules = text.split("\n").map((line) =>
    line
      .replace(/(?:^|\s)#.*/, "")
      .trim()
      .split(/(?<!\\)\s+/),
  );
  const rule = rules.findLast(([pattern]) => pattern && !/^\^?\[/.test(pattern) && matches(pattern, path));
  return rule?.slice(1) ?? [];
}

/** The file's owners, by the nearest CODEOWNERS above it within its repository. */
export async function ownersOf(file: SourceFile): Promise<string[]> {
  for (let up = 0; up < HIGHEST; up++) {
    const above = "../".repeat(up);
    for (const place of PLACES) {
      const text = await (await file.beside(above + place))?.text().catch(() => undefined);
      if (text !== undefined) return ownersIn(text, posix.relative(posix.join(file.place, "..", above), file.place));
    }
    if (await file.beside(`${above}.git/HEAD`)) break;
  }
  return [];
}
