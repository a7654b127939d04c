import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Runs the built command as users will. V8's code for what ran is saved beside it, and added to by each run. */
export function compileAhead(outdir: string): void {
  const scratch = mkdtempSync(join(tmpdir(), "headwater-"));
  const run = (args: readonly string[], input?: string): void =>
    void spawnSync(process.execPath, [resolve(outdir, "headwater.js"), ...args], {
      cwd: "examples/shop",
      env: { PATH: process.env.PATH, HEADWATER_COMPILE: "1", HEADWATER_DB: join(scratch, "store.db") },
      input,
    });
  const cases = ["queries", "statements", "values", "clauses"]
    .flatMap((name) => readFileSync(`src/sql/cases/${name}.sql`, "utf8").split(/^(?=-- case: )/m))
    .map((sql) => JSON.stringify({ sql, dialect: /^-- dialect: (\w+)/m.exec(sql)?.[1], schema: { orders: ["id"] } }));
  run(["sql", "--batch"], cases.join("\n"));
  run(["sql", "--batch", "--json"], cases.join("\n"));
  run(["scan"]);
  run(["check", "--base", "."]);
  run(["search", "email"]);
  run(["impact", "dim_customers.email"]);
  run(["upstream", "dim_customers"]);
  rmSync(scratch, { recursive: true });
}
