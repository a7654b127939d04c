import { readdirSync, readFileSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { Unavailable } from "./availability.ts";
import { cached } from "./cache.ts";
import { freePorts, launch, obtain, onPath, type Running, run } from "./processes.ts";

export interface MariaDb {
  /** `root` connects with no password. */
  readonly port: number;
  /** Its general log. */
  readonly log: string;
  dispose(): Promise<void>;
}

/** Unpacks Debian's packages into the cache. Installing them would need root, and would start a server of their own. */
function unpacked(): Promise<string> {
  if (!onPath("apt-get")) throw new Unavailable("MariaDB is fetched with apt, which is not installed.");
  return cached("mariadb-debian", [], async (cwd) => {
    const needs = await obtain("MariaDB", "apt-cache", ["depends", "mariadb-server-core"]);
    const libraries = needs.match(/(?<=Depends: )lib(?:aio|uring|numa)\w*/g) ?? [];
    await obtain("MariaDB", "apt-get", ["download", "mariadb-server-core", ...libraries], { cwd });
    for (const file of readdirSync(cwd)) await run("dpkg-deb", ["-x", file, "."], { cwd });
  });
}

export async function startMariaDb(): Promise<MariaDb> {
  const root = await unpacked();
  const [port = 0] = await freePorts(1);
  const folder = await mkdtemp(join(tmpdir(), "headwater-mariadb-"));
  const libraries = readdirSync(join(root, "usr/lib")).map((name) => join(root, "usr/lib", name));
  const env = { ...process.env, LD_LIBRARY_PATH: libraries.join(":") };
  const share = join(
    root,
    "usr/share",
    readdirSync(join(root, "usr/share")).find((name) => /^(?:mysql|mariadb)$/.test(name)) ?? "",
  );
  const program = join(root, "usr/sbin/mariadbd");
  const settings = [
    "--no-defaults",
    `--user=${userInfo().username}`,
    `--datadir=${folder}`,
    `--lc-messages-dir=${share}`,
    "--innodb-log-file-size=8M",
  ];
  const log = join(folder, "general.log");
  let server: Running | undefined;
  const dispose = async (): Promise<void> => {
    await server?.stop();
    await rm(folder, { recursive: true, force: true });
  };
  try {
    // mariadb-install-db does the same, and needs programs of the client's package.
    const scripts = ["system_tables.sql", "performance_tables.sql", "system_tables_data.sql"].map((end) =>
      readFileSync(join(share, readdirSync(share).find((name) => name.endsWith(end)) ?? end), "utf8"),
    );
    await writeFile(
      join(folder, "start.sql"),
      ["create database mysql;", "use mysql;", "set @auth_root_socket = null;", ...scripts].join("\n"),
    );
    await run("sh", ["-c", '"$@" < start.sql', "sh", program, ...settings, "--bootstrap"], { env, cwd: folder });
    const serving = [
      `--port=${port}`,
      "--bind-address=127.0.0.1",
      `--socket=${folder}/socket`,
      "--performance-schema",
      "--general-log",
      `--general-log-file=${log}`,
    ];
    server = await launch(program, [...settings, ...serving], {
      env,
      isReady: (text) => text.includes("ready for connections"),
      stopSignal: "SIGKILL",
    });
  } catch (error) {
    await dispose();
    throw error;
  }
  return { port, log, dispose };
}
