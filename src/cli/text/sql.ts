import type { SqlAnswer } from "../../operations/sql.ts";
import { dim } from "../terminal.ts";
import { columnEdgeRow } from "./evidence.ts";
import { gapLine, type Lines, section, table } from "./layout.ts";

export function sqlLines({ dialect, detected, statements, gaps }: SqlAnswer): Lines {
  return [
    dim(`Dialect: ${dialect}${detected ? " (detected; set it with --dialect)" : ""}`),
    statements.length === 0 && "No statement moves data.",
    statements.map(({ line, target, inputs, columns }) =>
      section(`${target ?? "Query"} (line ${line})`, [
        `reads ${inputs.join(", ") || "no table"}`,
        table(columns.map((column) => columnEdgeRow({ ...column, from: `${column.table}.${column.from}` }))),
      ]),
    ),
    section(
      `Could not see (${gaps.length})`,
      gaps.map(({ kind, message, line }) => gapLine({ kind, message: `line ${line}: ${message}` })),
    ),
  ];
}
