// Installs the dependencies unless they are there, up to date and built for this Node.
// It is plain JavaScript because it runs before anything that could compile TypeScript is installed.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** @param {string} file @returns {Record<string, { version?: string, optional?: boolean }>} */
function packagesIn(file) {
  try {
    return JSON.parse(readFileSync(file, "utf8")).packages;
  } catch {
    return {};
  }
}

const installed = packagesIn("node_modules/.package-lock.json");
const upToDate = Object.entries(packagesIn("package-lock.json")).every(
  ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
);
const loadsSqlite = () =>
  spawnSync(process.execPath, ["-e", "new (require('better-sqlite3'))(':memory:')"]).status === 0;

if (!upToDate || !loadsSqlite()) {
  console.error("Installing dependencies. Where SQLite has to be compiled, this takes a few minutes.");
  const { status } = spawnSync("npm ci --include=dev", { stdio: ["ignore", 2, 2], shell: true });
  process.exitCode = status ?? 1;
}
