import { z } from "zod";
import { anyList, anyRecord, checked, instant, label, recordOf } from "../../source-kit/formats/loose.ts";
import { checkedTable, type Results } from "../../source-kit/quality/results.ts";
import type { ScanContext } from "../../source-kit/source.ts";

const scanShape = z.object({
  scanStartTimestamp: instant,
  scanEndTimestamp: instant,
  checks: anyList,
  automatedMonitoringChecks: anyList.catch([]),
  queries: z.array(z.object({ dataSource: label, sql: label })).catch([]),
});
const checkShape = z.object({
  name: z.string(),
  dataSource: label,
  table: label,
  column: label,
  outcome: z.enum(["pass", "warn", "fail"]).nullable(),
  diagnostics: anyRecord,
});

/** A check names its table alone. The queries that ran for it have the schema too. */
function tablesRead(queries: z.output<typeof scanShape>["queries"]): (table: string, source?: string) => string {
  const read = queries.flatMap(({ dataSource, sql = "" }) =>
    [...sql.replace(/["`[\]]/g, "").matchAll(/\bfrom\s+([\w$.-]+)/gi)].map(([, name = ""]) => ({ dataSource, name })),
  );
  return (table, source) => {
    const end = `.${table.toLowerCase()}`;
    const fitting = read.filter(({ dataSource, name }) => dataSource === source && name.toLowerCase().endsWith(end));
    const [only, other] = new Set(fitting.map(({ name }) => name));
    return only !== undefined && other === undefined ? only : table;
  };
}

export function scanResults(document: unknown, context: ScanContext): Results {
  return [document].flat().flatMap((item) => {
    const scan = checked(scanShape, item);
    const fullName = tablesRead(scan.queries);
    // A check on a query of its own belongs to no table.
    const attached = [...scan.checks, ...scan.automatedMonitoringChecks].filter(
      (check) => recordOf(check).table !== null,
    );
    return attached.map((check) => () => {
      const { name, dataSource, table, column, outcome, diagnostics } = checked(checkShape, check);
      if (!table) throw new Error(`the check "${name}" names no table.`);
      const value = typeof diagnostics.value === "number" ? `: the value is ${diagnostics.value}` : "";
      const said =
        outcome === null ? "it could not be evaluated" : `${outcome === "warn" ? "warning" : "failed"}${value}`;
      return {
        kind: "check",
        asset: checkedTable(fullName(table, dataSource), context),
        time: scan.scanEndTimestamp ?? scan.scanStartTimestamp ?? context.time,
        name,
        column,
        passed: outcome === "pass" || outcome === "warn",
        message: outcome === "pass" ? undefined : said,
      };
    });
  });
}
