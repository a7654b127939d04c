// A view or a routine may be defined both by a migration and by a file that is none. That file may be the present
// schema or the one that the migrations started from, and nothing shows which.
import { hashOf } from "../../ledger/hash.ts";
import { sortedSet } from "../../model/grouping.ts";
import { sqlGap } from "../../sql/gaps.ts";
import type { Flow, SqlGap, TableName } from "../../sql/index.ts";

function leafOf(table: TableName | undefined): string {
  return table?.parts.at(-1) ?? "";
}

/** The same for two definitions that give the same edges, however they are written. */
export function digestOf(flows: readonly Flow[]): string {
  const edges = flows.flatMap(({ target, inputs, columns, filled = [] }) =>
    [...inputs.map(leafOf), ...filled, ...columns.map(({ table, from, to }) => `${leafOf(table)}.${from} ${to}`)].map(
      (edge) => `${edge} ${leafOf(target)}`.toLowerCase(),
    ),
  );
  return hashOf(sortedSet(edges).join("\n"));
}

/** For a migration that drops the object, or gives it other edges than `file` does. */
export function rivalGap(parts: readonly string[], file: string, drops: boolean, line: number): SqlGap {
  return sqlGap(drops ? "sql-dropped-yet-defined" : "sql-defined-twice", { name: parts.join("."), other: file }, line);
}
