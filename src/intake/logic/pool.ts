import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { Tinypool } from "tinypool";
import type { AssetName } from "../../model/assets.ts";
import type { SlimResolution } from "../staging/slim.ts";
import type { Answer } from "./known.ts";

/** A content to resolve, with the schemas that it is expected to ask for. */
export interface Task {
  /** Its JSON, which may be compressed. */
  readonly content: string | Uint8Array;
  readonly answers: readonly Answer[];
}

export interface Result {
  /** What it asked for: the place of an answer in its task, or a name that the task lacks. */
  readonly asked: readonly (number | AssetName)[];
  readonly resolution: SlimResolution;
}

/** Below this many scopes with logic, starting and warming up threads costs more than they save. */
const LARGE = 3000;
const TASKS_AT_ONCE = 25;
/** The build puts the worker beside the code that starts it. */
const WORKER = new URL("./worker.js", import.meta.url);

/** How many threads a scan may keep busy. */
export function threadCount(): number {
  return Math.min(8, Number(process.env.HEADWATER_THREADS ?? availableParallelism()));
}

/** Worker threads that resolve the logic of a large scan. They start on first use. */
export class LogicPool {
  readonly #threads = threadCount();
  #pool: Promise<Tinypool> | undefined;

  isWorthIt(scopesWithLogic: number): boolean {
    return scopesWithLogic >= LARGE && this.#threads > 1 && existsSync(WORKER);
  }

  async resolve(tasks: readonly Task[]): Promise<Result[]> {
    const threads = this.#threads;
    this.#pool ??= import("tinypool").then(
      (module) =>
        new module.Tinypool({
          filename: WORKER.href,
          minThreads: threads,
          maxThreads: threads,
          concurrentTasksPerWorker: 16,
          useAtomics: false,
          resourceLimits: { maxYoungGenerationSizeMb: 72 },
        }),
    );
    const [pool, runs] = [await this.#pool, [] as Promise<Result[]>[]];
    for (let start = 0; start < tasks.length; start += TASKS_AT_ONCE)
      runs.push(pool.run(tasks.slice(start, start + TASKS_AT_ONCE)));
    return (await Promise.all(runs)).flat();
  }

  async close(): Promise<void> {
    await (await this.#pool)?.destroy();
  }
}
