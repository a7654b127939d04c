import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { EXAMPLE, fillExample } from "../../scripts/example.ts";
import { openHeadwater } from "../../src/index.ts";
import { ROOT } from "../support/cli.ts";
import { blocksOn, PAGES } from "../support/pages.ts";
import { scratch, write } from "../support/scratch.ts";
import { serverProcess, until } from "../support/server.ts";

const STORE = ".headwater/headwater.db";
const SQL = "create view reports.daily as select order_id from analytics.fct_orders;";

/** What the pages' commands name and the example shop lacks. Any other path that is scanned gets a SQL file. */
const FILES = {
  "query.sql": SQL,
  "models/daily.sql": SQL,
  "signup.avsc": {
    type: "record",
    name: "Signup",
    fields: ["id", "email", "country"].map((name) => ({ name, type: "string" })),
  },
  "known-edges.csv": "from,to\nstg_orders,fct_orders\n",
  "export.sh": "#!/bin/sh\n",
  "target/manifest.json": readFileSync(join(EXAMPLE, "dbt/artifacts/manifest.json")),
  "prod/manifest.json": readFileSync(join(EXAMPLE, "dbt/artifacts/manifest.json")),
};

function commandsOn(page) {
  const text = readFileSync(join(ROOT, page), "utf8").replace(/\\\n\s*/g, "");
  return [...text.matchAll(/^\s*((?:[A-Z_]+=\S+ )*headwater [a-z].*)$/gm)].flatMap(([, line]) =>
    // A line with placeholders in capitals or brackets shows a form.
    /\b(KIND|NAME)\b|\[flags\]/.test(line) ? [] : line,
  );
}

const filled = join(inject("built"), "example.db");
beforeAll(() => fillExample(openHeadwater, filled, Date.now()));

/** The example with its two weeks of history, as a git repository. */
function shop() {
  const cwd = join(scratch(), "shop");
  cpSync(EXAMPLE, cwd, { recursive: true });
  cpSync(filled, join(cwd, STORE));
  write(cwd, { ...FILES, ".gitignore": ".headwater\n" });
  const git = "git init -qb main && git add . && git -c user.name=t -c user.email=t@example.com commit -qm start";
  execFileSync("sh", ["-c", `chmod +x export.sh && ${git} && git update-ref refs/remotes/origin/main HEAD`], { cwd });
  return cwd;
}

/** Every address in a command becomes one that this test has set up, and every id one that exists. */
async function madeLocal(line, cwd) {
  let local = line
    .replace(/ postgres:\/\/headwater@\S+/, " copy.db")
    .replace(/--port \d+/, "")
    .replace(/scan \/\w/, "scan x");
  // The example's past is two weeks long, and it has a headwater.yaml.
  local = local.replace(/--at \d{4}-\S+/, "--at 7d").replace(/^headwater init/, "cd warehouse && $&");
  if (/--server/.test(line)) {
    const { url } = await serverProcess([], { cwd });
    local = local.replace(/--server \S+/, `--server ${url}`);
  }
  const [, path] = /headwater scan ([^\s#-]\S*)/.exec(local) ?? [];
  if (path && !existsSync(join(cwd, path))) write(cwd, { [join(path, "daily.sql")]: SQL });
  if (/\b(ID|3f9a1c07be)\b/.test(line)) {
    const other = await openHeadwater({ folder: cwd, user: "someone", agent: !/incidents|undo/.test(line) });
    const made = line.includes("incidents")
      ? await other.openIncident({ name: "daily_revenue", title: "Late" })
      : await other.propose({ kind: "describe", name: "daily_revenue", description: line, reason: "asked" });
    await other.close();
    local = local.replace(/\b(ID|3f9a1c07be)\b/, made.id);
  }
  return local.replace(/headwater serve\b/, "$& --port 0");
}

/** Gives the exit code and what was printed on standard error. A server is stopped once it listens. */
async function run(line, cwd) {
  const headwater = `headwater() { exec "${process.execPath}" "${inject("built")}/headwater.js" "$@"; }`;
  const child = spawn("bash", ["-c", `${headwater}\n${line}`], { cwd, env: { ...process.env, HOME: cwd } });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.end();
  child.stdout.on("data", (text) => String(text).includes("is listening") && child.kill());
  const [errors, [code]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
  return { code, errors: errors.join("") };
}

test.each(PAGES.filter((page) => commandsOn(page).length > 0))("the commands of %s run as written", async (page) => {
  const cwd = shop();
  const failures = [];
  for (const line of commandsOn(page)) {
    const { code, errors } = await run(await madeLocal(line, cwd), cwd);
    // 1 is a check that has found something.
    if (code !== 0 && !(code === 1 && / (check|evaluate)/.test(line))) failures.push(`${line} -> ${code} ${errors}`);
  }
  expect(failures).toEqual([]);
});

/** Runs a page's TypeScript, which has no annotations, on the built package. Gives what it printed. */
function runSample(page, cwd, edit) {
  const entryOf = (_all, entry = "index") => `"${pathToFileURL(join(inject("built"), `${entry}.js`))}"`;
  const [sample] = blocksOn(page, "ts");
  write(cwd, { "sample.mjs": edit(sample.replace(/"headwater(?:\/(\w+))?"/g, entryOf)) });
  const env = { ...process.env, HEADWATER_SPOOL: join(cwd, "spool") };
  return execFileSync(process.execPath, ["sample.mjs"], { cwd, env, encoding: "utf8" });
}

test("the library's sample runs as written", () => {
  const cwd = scratch({ "models/open.sql": "create view open_orders as select status from orders" });
  const printing = (sample) => `${sample}console.log(affected[0].name, gaps.length);`;
  expect(runSample("docs/library.md", cwd, printing)).toBe("open_orders 0\n");
});

test("the emitter's sample runs as written", async () => {
  const cwd = scratch();
  const { url, call } = await serverProcess([], { cwd });
  const local = (sample) => `const exportContacts = () => 3;\n${sample.replace("http://localhost:5000", url)}`;
  // An event that misses the process's end is spooled, and the next process sends it.
  await until(async () => {
    runSample("docs/emit.md", cwd, local);
    return (await call("/api/upstream?name=contacts.address")).status === 200;
  });
  const { json } = await call("/api/upstream?name=contacts.address");
  expect(json.nodes.at(-1)).toMatchObject({ name: "shop.public.users", column: "email" });
});
