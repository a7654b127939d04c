import { count } from "../../model/count.ts";
import type { OutputOf } from "../../operations/all.ts";
import { bold, danger, dim, warning } from "../terminal.ts";
import { indent, type Lines, pageLine, shortTime, startOf, table } from "./layout.ts";

export function runLines({ runs, next }: OutputOf<"runs">): Lines {
  const rows = runs.map(({ time, job, state, id, outputs, error }) => [
    shortTime(time),
    job.name,
    state === "failed" ? danger(state) : state,
    dim(id),
    outputs.flatMap(({ rows: written }) => (written === undefined ? [] : count(written, "row"))).join(", "),
    startOf(error, 120),
  ]);
  return [
    rows.length === 0 ? "No runs are known." : table(rows),
    next !== null && dim(`There are more: add --offset ${next}.`),
  ];
}

export function refusedLines(refused: OutputOf<"refusedEvents">): Lines {
  if (refused.total === 0) return ["No message has been set aside."];
  return [
    refused.messages.map(({ time, where, reason, body }) => [
      `${dim(shortTime(time))}  ${bold(where)}  ${reason}`,
      indent([dim(startOf(body, 200))]),
    ]),
    pageLine(refused),
  ];
}

export function replayLines({ events, unreadable, changed }: OutputOf<"replayEvents">): Lines {
  return [
    `Read ${count(events, "event")} again, which changed the claims of ${count(changed, "record")}.`,
    unreadable > 0 && warning(`${count(unreadable, "event")} could not be read.`),
  ];
}

export function clearedLines({ cleared }: OutputOf<"clearRefused">): Lines {
  return [`Cleared ${count(cleared, "message")}.`];
}
