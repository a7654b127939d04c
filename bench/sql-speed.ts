import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { type Case, readCases } from "./sql/cases.ts";

const USAGE = "npm run build && npx tsx bench/sql-speed.ts CASES.jsonl [PYTHON_WITH_SQLGLOT]";
const PASSES = 30;
/** A whole process gets the cases so many times over, and is started so many times. */
const [COPIES, STARTS] = [5, 5];

/** sqlglot's fastest way to all columns: one call, with no copy and no trimming. */
const PEER = `
import json, sys, time, sqlglot, sqlglot.parser
from sqlglot.lineage import lineage
def columns_of(case):
    schema = {table: dict.fromkeys(columns, "unknown") for table, columns in case.get("schema", {}).items()}
    query = sqlglot.parse_one(case["sql"], read=case["dialect"])
    return lineage(None, query, schema=schema, dialect=case["dialect"], trim_selects=False, copy=False)
`;
const PEER_PASSES = `${PEER}
cases = json.load(sys.stdin)
def one_pass():
    started = time.process_time()
    for case in cases:
        columns_of(case)
    return (time.process_time() - started) * 1000
print(sqlglot.__version__, "pure Python" if sqlglot.parser.__file__.endswith(".py") else "compiled")
print(*(one_pass() for _ in range(${PASSES})))
`;
const PEER_BATCH = `${PEER}
for line in sys.stdin:
    columns = columns_of(json.loads(line))
    print(json.dumps({name: [node.name for node in root.walk() if not node.downstream] for name, root in columns.items()}))
`;

/** The engine as it ships. tsx wraps every closure to keep its name, which would be measured too. */
async function loadBundled(): Promise<typeof import("../src/sql/index.ts")> {
  const entry = fileURLToPath(new URL("../src/sql/index.ts", import.meta.url));
  const [file] = buildSync({ entryPoints: [entry], bundle: true, format: "esm", write: false }).outputFiles;
  return import(`data:text/javascript;base64,${Buffer.from(file?.text ?? "").toString("base64")}`);
}

const { answerCase } = await loadBundled();

/** CPU milliseconds of all threads, so the compiler's and the collector's work counts too. */
function onePass(cases: readonly Case[]): number {
  const before = process.cpuUsage();
  for (const one of cases) answerCase(one);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function mean(times: readonly number[]): number {
  return times.reduce((sum, time) => sum + time, 0) / times.length;
}

function describe(name: string, times: readonly number[]): string {
  const [first = 0] = times;
  return `${name}: first pass ${first.toFixed(0)} ms, mean of ${times.length} passes ${mean(times).toFixed(0)} ms, best ${Math.min(...times).toFixed(0)} ms`;
}

/** The least wall and CPU milliseconds of several starts. Only a shell tells what its child has used. */
function wholeProcess(command: readonly string[], input: string): { wall: number; cpu: number } {
  const starts = Array.from({ length: STARTS }, () => {
    const script = 'TIMEFORMAT="%R %U %S"; time "$@" >/dev/null';
    // Node parses these certificates at each start, which takes longer than the rest of its start.
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
    const { status, stderr } = spawnSync("bash", ["-c", script, "bash", ...command], { input, env, encoding: "utf8" });
    if (status !== 0) throw new Error(`${command[0]} failed: ${stderr}`);
    const [wall = 0, user = 0, system = 0] = stderr
      .trim()
      .split(/\s+/)
      .slice(-3)
      .map((seconds) => 1000 * Number(seconds.replace(",", ".")));
    return { wall, cpu: user + system };
  });
  return { wall: Math.min(...starts.map(({ wall }) => wall)), cpu: Math.min(...starts.map(({ cpu }) => cpu)) };
}

const [path, python] = process.argv.slice(2);
const cases = readCases(path, USAGE);
const ours = Array.from({ length: PASSES }, () => onePass(cases));
console.log(`${cases.length} cases, CPU time`);
console.log(describe("Headwater", ours));
const peer =
  python === undefined
    ? undefined
    : spawnSync(python, ["-c", PEER_PASSES], { input: JSON.stringify(cases), encoding: "utf8" });
if (peer?.status === 0) {
  const [version, line = ""] = peer.stdout.trim().split("\n");
  const theirs = line.split(" ").map(Number);
  const ratio = (pick: (times: readonly number[]) => number): string => `${(pick(theirs) / pick(ours)).toFixed(1)}x`;
  console.log(describe(`sqlglot ${version}`, theirs));
  console.log(
    `ratio: first pass ${ratio((times) => times[0] ?? 0)}, mean ${ratio(mean)}, best ${ratio((times) => Math.min(...times))}`,
  );
} else
  console.log(
    `sqlglot was not run: ${peer ? (peer.error?.message ?? peer.stderr) : `give a Python that has it. Usage: ${USAGE}`}`,
  );

const lines = `${cases.map((one) => JSON.stringify(one)).join("\n")}\n`.repeat(COPIES);
const command = fileURLToPath(new URL("../dist/headwater.js", import.meta.url));
const whole = wholeProcess([process.execPath, command, "sql", "--batch"], lines);
const show = (name: string, { wall, cpu }: typeof whole): void =>
  console.log(`${name}: wall ${wall.toFixed(0)} ms, CPU ${cpu.toFixed(0)} ms`);
console.log(`A whole process on ${cases.length * COPIES} cases, best of ${STARTS}`);
show("Node, with nothing to run", wholeProcess([process.execPath, "-e", ""], ""));
show("Headwater", whole);
if (python !== undefined && peer?.status === 0) {
  const theirs = wholeProcess([python, "-c", PEER_BATCH], lines);
  show("sqlglot", theirs);
  console.log(`ratio: wall ${(theirs.wall / whole.wall).toFixed(1)}x, CPU ${(theirs.cpu / whole.cpu).toFixed(1)}x`);
}
