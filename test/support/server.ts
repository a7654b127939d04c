import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { serve } from "../../src/index.ts";
import { start } from "./cli.ts";
import { project } from "./scratch.ts";

/** Calls a server. A `body` makes it a POST. */
function clientOf(url) {
  return async (path, { key, body, headers, method = body === undefined ? "GET" : "POST" } = {}) => {
    const response = await fetch(url + path, {
      method,
      redirect: "manual",
      headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
      body: body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const json = response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, json };
  };
}

/** A project with a server in this process, on its store and its clock. */
export async function served(files = {}, options = {}) {
  const opened = await project(files, options);
  const { folder, db, clock } = opened;
  const server = await serve({ folder, db, clock: () => clock.now, port: 0, logLevel: "silent", ...options });
  onTestFinished(() => server.close());
  return { ...opened, server, call: clientOf(server.url) };
}

/** The built command's server, as a process of its own. */
export async function serverProcess(args, options) {
  const running = start(["serve", "--port", "0", "--json", ...args], options);
  onTestFinished(() => void running.child.kill("SIGKILL"));
  await until(() => running.printed.stdout.includes("\n") || running.child.exitCode !== null);
  if (running.child.exitCode !== null) throw new Error(running.printed.stderr);
  const { url } = JSON.parse(running.printed.stdout);
  return { ...running, url, call: clientOf(url) };
}

/** Waits for something that happens in the background. */
export async function until(check, seconds = 90) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Still not true after ${seconds} s: ${check}`);
    await sleep(25);
  }
}
