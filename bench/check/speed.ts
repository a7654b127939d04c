import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HEADWATER, percentile, timeNode } from "../measure.ts";
import { Random } from "../random.ts";
import { inScratch } from "../scratch.ts";

const RUNS = "20";

/** Seconds from the start of the command to its end. A check that fails exits 1. */
function timed(folder: string, ...args: string[]): number {
  return timeNode([HEADWATER, ...args], {}, { cwd: folder, exits: [0, 1] }).milliseconds / 1000;
}

/**
 * Pull requests that each give one dbt model other rows, which affects all that is built from it. They are checked in a
 * clone of the repository, with no store. The baseline is a first scan of that clone.
 */
export async function benchCheckSpeed(argument = ""): Promise<void> {
  const [repository, runs = RUNS] = argument.split(",");
  if (!repository) return console.log("Give a git repository with a dbt project: check-speed REPOSITORY[,RUNS]");
  return inScratch((scratch) => {
    const folder = join(scratch, "clone");
    execFileSync("git", ["clone", "--quiet", "--", repository, folder]);
    const listed = execFileSync("git", ["ls-files", "-z", ":(glob)**/models/**/*.sql"], {
      cwd: folder,
      maxBuffer: 1 << 30,
    });
    const models = String(listed).split("\0").filter(Boolean);
    const seconds = new Random(1).some(models, Number(runs)).map((model) => {
      const path = join(folder, model);
      const text = readFileSync(path, "utf8");
      writeFileSync(path, `select * from (\n${text}\n) as edited where 1 = 2\n`);
      const time = timed(folder, "check", "--base", "HEAD");
      writeFileSync(path, text);
      return time;
    });
    const [least, median, most] = [0, 0.5, 1].map((share) => percentile(seconds, share).toFixed(1));
    const scan = timed(folder, "scan", ".", "--db", join(scratch, "store.db")).toFixed(1);
    console.log(
      `${seconds.length} of ${models.length} models: median ${median} s, from ${least} to ${most}; scan ${scan} s`,
    );
  });
}
