import { spawnSync } from "node:child_process";
import { cpus, loadavg, totalmem } from "node:os";
import { resolve } from "node:path";

/** The built command. `npm run bench` builds it first. */
export const HEADWATER: string = resolve(process.env.HEADWATER_BUILD ?? "dist", "headwater.js");

/** Flags for the Node of a measured server, such as `--cpu-prof`. */
export const NODE_FLAGS: readonly string[] = process.env.BENCH_NODE_FLAGS?.split(" ") ?? [];

export function describeMachine(): string {
  return `${cpus().length} x ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)}`;
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;
}

/** Milliseconds from the start of a new Node process to its end. */
export function timeNode(
  args: readonly string[],
  env: NodeJS.ProcessEnv = {},
  { cwd, exits = [0] }: { cwd?: string; exits?: readonly (number | null)[] } = {},
): { milliseconds: number; stdout: string } {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd,
    encoding: "utf8",
    maxBuffer: 1 << 30,
    env: { ...process.env, ...env },
  });
  if (!exits.includes(status)) throw new Error(`node ${args.join(" ")} failed: ${stderr}`);
  return { milliseconds: performance.now() - started, stdout };
}
