import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Starts the built command. `ended` gives its exit code and all that it printed. No file grows past `fileLimit` bytes. */
export function start(args, { cwd, input = "", env = {}, fileLimit } = {}) {
  // Node reads extra certificates at every start, which can take longer than the command.
  const inherited = Object.entries(process.env).filter(([name]) => !/^HEADWATER_|^NODE_EXTRA_CA_CERTS$/.test(name));
  const limited = fileLimit ? ["sh", "-c", `ulimit -f ${fileLimit >> 9} && exec "$@"`, "sh"] : [];
  const [program, ...rest] = [...limited, process.execPath, join(inject("built"), "headwater.js"), ...args];
  const child = spawn(program, rest, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
  });
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      printed[stream] += text;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  return { child, printed, ended: once(child, "close").then(([code]) => ({ code, ...printed })) };
}

export function cli(args, options) {
  return start(args, options).ended;
}
