import { expect, it } from "vitest";
import { judge, openDatabase } from "../bench/sql/execution.ts";
import { randomQuery, SCHEMA, tableStatements } from "../bench/sql/random-queries.ts";

it("reports every dependency that running 80 random queries shows, and few others", async () => {
  const trials = Array.from({ length: 80 }, (_, seed) => ({
    id: `seed ${seed}`,
    sql: randomQuery(seed),
    schema: SCHEMA,
  }));
  const verdict = await judge(await openDatabase(tableStatements()), trials);
  expect(verdict).toMatchObject({ ran: 80, missed: [] });
  expect(verdict.explained).toBeGreaterThan(80);
  expect(verdict.unshown.length / verdict.direct).toBeLessThan(0.1);
});
