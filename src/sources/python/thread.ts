import { once } from "node:events";
import { existsSync } from "node:fs";
import { Worker } from "node:worker_threads";
import type { Followed, Programs } from "./accounts.ts";

/** The build puts the worker beside the code that starts it. */
const WORKER = new URL("./python-worker.js", import.meta.url);
/** In characters. Less code is followed in the time that a thread takes to start. */
const MUCH_CODE = 100_000;
/** Beside this many other files, a thread starts while those are read, and pays for far less code. */
const [MANY_FILES, SOME_CODE] = [300, 10_000];
/** In milliseconds. A check's base, or the next commit of a history, then finds its files parsed. */
const LINGERS = 10_000;

/** The threads that have no work, each with the timer that ends it. */
const idle = new Map<Worker, NodeJS.Timeout>();

export function isWorthAThread(characters: number, otherFiles: number, threads = 1): boolean {
  return characters >= (otherFiles >= MANY_FILES ? SOME_CODE : MUCH_CODE) && threads > 1 && existsSync(WORKER);
}

function take(worker: Worker): Worker {
  clearTimeout(idle.get(worker));
  idle.delete(worker);
  return worker;
}

/** A pool would not do: it hands a thread its task only on a later turn, when this thread is busy with other readers. */
export async function followOnThread(programs: Programs, signal: AbortSignal): Promise<Followed> {
  const [waiting] = idle.keys();
  const worker = waiting ? take(waiting) : new Worker(WORKER, { resourceLimits: { maxYoungGenerationSizeMb: 72 } });
  try {
    worker.ref();
    worker.postMessage(programs);
    const [followed] = await once(worker, "message", { signal });
    worker.unref();
    idle.set(worker, setTimeout(() => take(worker).terminate(), LINGERS).unref());
    return followed;
  } catch (error) {
    await worker.terminate();
    throw error;
  }
}
