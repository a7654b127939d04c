import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../../model/failure.ts";
import type { ScanContext } from "../source.ts";
import { listCommit } from "./git.ts";
import { plainAddress, type Remote, TOP } from "./remote.ts";
import type { FileTree } from "./tree.ts";

/** Git's settings for one fetch. They go in its environment, where other users cannot read them. */
function settingsOf({ username, password, token, headers = {}, tls }: Remote, directory: string): NodeJS.ProcessEnv {
  const secret = token ?? password;
  const basic = secret && Buffer.from(`${username ?? "x-access-token"}:${secret}`).toString("base64");
  const sent = Object.entries({ ...(basic && { Authorization: `Basic ${basic}` }), ...headers });
  const settings = [
    ...sent.map(([name, value]) => ["http.extraHeader", `${name}: ${value}`]),
    // A header would follow a redirect to any server.
    ...(sent.length > 0 ? [["http.followRedirects", "false"]] : []),
    ...(tls?.ca ? [["http.sslCAInfo", resolve(directory, tls.ca)]] : []),
    ...(tls?.verify === false ? [["http.sslVerify", "false"]] : []),
  ];
  const numbered = settings.flatMap(([key, value], n) => [
    [`GIT_CONFIG_KEY_${n}`, key],
    [`GIT_CONFIG_VALUE_${n}`, value],
  ]);
  return {
    ...Object.fromEntries(numbered),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
  };
}

/** One commit of a repository elsewhere. Nothing is checked out, so none of its links, filters or hooks can act. */
export async function clonedTree(remote: Remote, root: string, { signal, directory }: ScanContext): Promise<FileTree> {
  const { git: address = remote.path, ref } = remote;
  const folder = await mkdtemp(join(tmpdir(), "headwater-clone-"));
  const close = (): Promise<void> => rm(folder, { recursive: true, force: true });
  // A source that times out is not read to its end.
  signal.addEventListener("abort", () => close().catch(() => undefined), { once: true });
  const env = { ...process.env, ...settingsOf(remote, directory) };
  const git = (...args: string[]): Promise<unknown> =>
    promisify(execFile)("git", args, { cwd: directory, env, signal });
  try {
    await git("init", "--quiet", "--bare", folder);
    await git("--git-dir", folder, "fetch", "--quiet", "--depth=1", "--no-tags", "--", address, `${ref}:refs/scanned`);
    const listing = await listCommit({ folder, commit: "refs/scanned", top: TOP }, root, TOP);
    if (listing.files.length + listing.obstacles.length === 0) throw new Error(`it has no file under "${remote.path}"`);
    return { root, list: async () => listing, close };
  } catch (error) {
    await close();
    const said = /^(?:fatal|error): (.*)$/m.exec(messageOf(error))?.[1] ?? messageOf(error);
    throw new Error(
      `cannot read ${ref} of ${plainAddress(address)}: ${said.replaceAll(address, plainAddress(address))}`,
    );
  }
}
