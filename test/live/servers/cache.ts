import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "headwater-live");

/**
 * A folder that `fill` has filled once for this recipe. It is filled where it stays, because environments cannot be
 * moved, and so is marked when complete: an interrupted fill starts again.
 */
export async function cached(
  name: string,
  recipe: unknown,
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  const folder = join(
    CACHE,
    `${name}-${createHash("sha256").update(JSON.stringify(recipe)).digest("hex").slice(0, 12)}`,
  );
  const mark = join(folder, ".complete");
  if (existsSync(mark)) return folder;
  await mkdir(CACHE, { recursive: true });
  await lock(`${folder}.lock`);
  try {
    if (existsSync(mark)) return folder;
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
    await fill(folder);
    await writeFile(mark, JSON.stringify(recipe));
    return folder;
  } finally {
    await rm(`${folder}.lock`, { force: true });
  }
}

async function lock(path: string): Promise<void> {
  for (;;) {
    try {
      return await writeFile(path, String(process.pid), { flag: "wx" });
    } catch (error) {
      if (!(error instanceof Error && "code" in error && error.code === "EEXIST")) throw error;
    }
    await sleep(500);
    const holder = Number(await readFile(path, "utf8").catch(() => ""));
    if (!isAlive(holder)) await rm(path, { force: true });
  }
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}
