import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";

/** Builds the product once for a run of the tests, apart from `dist`, so that they never run an old build. */
export function setup(project) {
  const folder = join(project.config.root, "node_modules", ".cache", `headwater-${process.pid}`);
  execFileSync(process.execPath, ["--import", "tsx", "scripts/build.ts", folder], {
    cwd: project.config.root,
    stdio: "inherit",
  });
  project.provide("built", folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
