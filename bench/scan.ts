import { statSync } from "node:fs";
import { join } from "node:path";
import { writeDbtProject } from "./dbt-project.ts";
import { HEADWATER, percentile, timeNode } from "./measure.ts";
import { inScratch } from "./scratch.ts";

const REPEATS = 11;

function median(args: readonly string[]): string {
  return `${percentile(
    Array.from({ length: REPEATS }, () => timeNode(args).milliseconds),
    0.5,
  ).toFixed(0)} ms`;
}

/** A generated dbt project: its first scan, a repeated one, and questions from a cold start. */
export function benchScan(models = 2000): Promise<void> {
  return inScratch((folder) => {
    const [project, db] = [join(folder, "dbt"), join(folder, "store.db")];
    writeDbtProject(project, models, 1);
    const scan = (store: string, env?: NodeJS.ProcessEnv): { milliseconds: number; stdout: string } =>
      timeNode([HEADWATER, "scan", project, "--json", "--db", store], env);
    const seconds = ({ milliseconds }: { milliseconds: number }): string => `${(milliseconds / 1000).toFixed(1)} s`;
    const first = scan(db);
    const { edges, columnEdges, gaps } = JSON.parse(first.stdout);
    console.log(
      `${models} models, ${edges} edges, ${columnEdges} column edges, ${gaps.length} gaps; store ${(statSync(db).size / 2 ** 20).toFixed(0)} MB`,
    );
    console.log(
      `first scan ${seconds(first)}; on one thread ${seconds(scan(join(folder, "one.db"), { HEADWATER_THREADS: "1" }))}; unchanged ${seconds(scan(db))}`,
    );

    const ask = (...args: string[]): string[] => [HEADWATER, ...args, "--db", db];
    const { assets } = JSON.parse(timeNode(ask("export")).stdout);
    const tables: { name: string; columns: { name: string }[] }[] = assets.filter(
      ({ kind }: { kind: string }) => kind === "table",
    );
    const middle = tables[tables.length >> 1];
    const [name, column] = [middle?.name ?? "", `${middle?.name}.${middle?.columns[1]?.name}`];
    console.log(`median of ${REPEATS} cold starts; Node with nothing to do: ${median(["-e", ""])}`);
    for (const question of [
      ["upstream", name],
      ["downstream", name],
      ["upstream", column],
      ["downstream", column],
      ["show", name],
      ["search", "amount"],
      ["gaps"],
    ]) {
      const lines = timeNode(ask(...question)).stdout.split("\n").length;
      console.log(`  ${question.join(" ")} (${lines} lines): ${median(ask(...question))}`);
    }
  });
}
