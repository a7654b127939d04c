import type { CheckResult } from "../../operations/check/result.ts";
import { bold, danger, dim, warning } from "../terminal.ts";
import { count, gapLines, indent, type Lines, table } from "./layout.ts";
import { ownerLines, pathLine } from "./questions.ts";

const MARKS = { fail: danger("FAIL"), warn: warning("WARN"), pass: "pass" };
const SHOWN = 25;

export function checkLines({ verdict, compared, findings, affected, owners, gaps }: CheckResult): Lines {
  return [
    `${bold(MARKS[verdict])}  ${count(compared, "asset")} compared, ${count(findings.length, "finding")}, ${affected.length} affected downstream`,
    findings.map(({ level, name, summary, file, line, accepted, affected: own }) => {
      const shown = own.slice(0, SHOWN);
      const rows = table(
        shown.map((one) => [
          one.effect,
          one.name,
          one.standing === "confirmed" ? "" : warning(one.standing),
          one.owners.join(", "),
        ]),
      );
      return [
        "",
        `${MARKS[level]}  ${bold(name)}: ${summary}  ${dim(file ? `${file}${line ? `:${line}` : ""}` : "")}`.trimEnd(),
        indent([
          accepted && `accepted by ${accepted.by}: ${accepted.reason}`,
          shown.map((one, position) => [rows[position], one.effect === "breaks" && indent([pathLine(one.path)])]),
          own.length > SHOWN && dim(`and ${own.length - SHOWN} more: add --json.`),
        ]),
      ];
    }),
    ownerLines(owners),
    gapLines(gaps),
  ];
}
