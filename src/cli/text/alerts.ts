import { count } from "../../model/count.ts";
import type { OutputOf } from "../../operations/all.ts";
import { dim, warning } from "../terminal.ts";
import { type Lines, pageLine, shortTime, table } from "./layout.ts";

export function sentLines({ found, sent, failed, waiting }: OutputOf<"sendAlerts">): Lines {
  return [
    `${count(found, "new message")}: ${sent} sent, ${failed} failed, ${waiting} waiting in the outbox.`,
    found + sent + failed + waiting === 0 &&
      dim('Messages are made only for the routes under "alerts" in headwater.yaml.'),
    failed > 0 && warning('"headwater alerts list" says why.'),
  ];
}

export function alertLines(answer: OutputOf<"listAlerts">): Lines {
  const rows = answer.messages.map(({ time, state, channel, kind, name, error }) => [
    dim(shortTime(time)),
    state,
    channel,
    kind,
    name,
    error && warning(error),
  ]);
  return [answer.total === 0 && "There are no messages.", table(rows), pageLine(answer)];
}
