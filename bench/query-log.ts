import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { toCsv } from "../src/model/csv.ts";
import { HEADWATER, timeNode } from "./measure.ts";
import { inScratch } from "./scratch.ts";

const [TABLES, SHAPES, USERS, BATCH] = [1000, 5000, 200, 10_000];
const COLUMNS = ["id", "customer_id", "amount", "status", "region", "created_at"];
const HEADER = [
  "QUERY_ID",
  "QUERY_TEXT",
  "DATABASE_NAME",
  "SCHEMA_NAME",
  "SESSION_ID",
  "USER_NAME",
  "WAREHOUSE_NAME",
  "EXECUTION_STATUS",
  "END_TIME",
];

/** One of the kinds of statement, with this row's own literals and comment. A fifth of the kinds write. */
function statement(shape: number, row: number): string {
  const [first, second] = [shape % TABLES, (shape * 7 + 1 + Math.floor(shape / TABLES)) % TABLES];
  const query = `select a.id, b.region, sum(a.amount * ${(row % 97) / 10}) as total_${shape}
    from t${first} a join t${second} b on b.id = a.customer_id
    where a.status in ('s${row}'${", 'open'".repeat(row % 4)}) and a.created_at > '2026-01-${10 + (row % 18)}'
    group by 1, 2`;
  return `/* {"run": ${row}} */ ${shape % 5 === 0 ? `insert into mart_${shape} (id, region, total) ${query}` : query}`;
}

function rowAt(row: number, now: number): string[] {
  const shape = (row * 7919) % SHAPES;
  const user = `USER_${(shape + (row % 13) * (shape % 3)) % USERS}`;
  const time = new Date(now - row * 1000).toISOString();
  return [`01b2-${row}`, statement(shape, row), "DW", "CORE", String(row >> 3), user, "BI", "SUCCESS", time];
}

/** A Snowflake export of a million queries, as CSV and as JSON lines, with the catalog of their tables. */
export function benchQueryLog(argument = "1000000"): Promise<void> {
  return inScratch((folder) => {
    const [rows, now] = [Number(argument), Date.now()];
    const catalog = join(folder, "columns.csv");
    const columns = Array.from({ length: TABLES }, (_, table) =>
      COLUMNS.map((name) => ["DW", "CORE", `T${table}`, 1, name]),
    );
    appendFileSync(
      catalog,
      toCsv([["TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME", "TABLE_SCHEMA_ID", "COLUMN_NAME"], ...columns.flat()]),
    );
    const asJson = (cells: string[]): string =>
      `${JSON.stringify(Object.fromEntries(HEADER.map((key, n) => [key, cells[n]])))}\n`;
    for (const form of ["csv", "jsonl"]) {
      const [log, peak, hook] = [
        join(folder, `history.${form}`),
        join(folder, `${form}.peak`),
        join(folder, `${form}.cjs`),
      ];
      if (form === "csv") appendFileSync(log, toCsv([HEADER]));
      for (let start = 0; start < rows; start += BATCH) {
        const batch = Array.from({ length: Math.min(BATCH, rows - start) }, (_, n) => rowAt(start + n, now));
        appendFileSync(log, form === "csv" ? toCsv(batch) : batch.map(asJson).join(""));
      }
      appendFileSync(
        hook,
        `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)))`,
      );
      const { milliseconds, stdout } = timeNode([
        "-r",
        hook,
        HEADWATER,
        "scan",
        log,
        catalog,
        "--json",
        "--db",
        join(folder, `${form}.db`),
      ]);
      const { edges, columnEdges, gaps } = JSON.parse(stdout);
      console.log(
        `${rows} rows of ${SHAPES} kinds as ${form} (${(statSync(log).size / 2 ** 20).toFixed(0)} MB): ${(milliseconds / 1000).toFixed(1)} s, ` +
          `${(Number(readFileSync(peak, "utf8")) / 1024).toFixed(0)} MB at most; ${edges} edges, ${columnEdges} column edges, ${gaps.length} gaps`,
      );
    }
  });
}
