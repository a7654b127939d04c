import { count } from "../../model/count.ts";
import type { OutputOf } from "../../operations/all.ts";
import { bold, danger, dim, warning } from "../terminal.ts";
import { indent, type Lines, pageLine, section, shortTime, table } from "./layout.ts";

export function runLines({ runs, next }: OutputOf<"runs">): Lines {
  const rows = runs.map(({ time, job, state, id, outputs, error }) => [
    shortTime(time),
    job.name,
    state === "failed" ? danger(state) : state,
    dim(id),
    outputs.flatMap(({ rows: written }) => (written === undefined ? [] : count(written, "row"))).join(", "),
    error?.slice(0, 120),
  ]);
  return [
    rows.length === 0 ? "No runs are known." : table(rows),
    next !== null && dim(`There are more: add --offset ${next}.`),
  ];
}

export function sourceLines({ sources }: OutputOf<"sources">): Lines {
  if (sources.length === 0) return ['No source has been read. Run "headwater scan".'];
  const rows = sources.map(({ name, type, state, lastSuccess, completeUpTo, nextRun, lastError }) => [
    bold(name),
    type,
    state === "ok" ? state : warning(state),
    lastSuccess && `read ${shortTime(lastSuccess)}`,
    completeUpTo && `history complete up to ${shortTime(completeUpTo)}`,
    nextRun && `next ${shortTime(nextRun)}`,
    lastError && dim(`last error ${shortTime(lastError.time)}: ${lastError.message}`),
  ]);
  return table(rows);
}

function keyRow({
  name,
  role,
  only,
  except,
  hide,
  team,
  agent,
  revoked,
}: OutputOf<"revokeKey">): (string | undefined)[] {
  const limits = Object.entries({ only, except, hides: hide, for: team }).flatMap(([label, values]) =>
    values?.length ? `${label} ${values.join(", ")}` : [],
  );
  return [
    bold(name),
    role,
    [...limits, ...(agent ? ["agent"] : [])].join("; "),
    revoked && warning(`revoked ${shortTime(revoked)}`),
  ];
}

export function newKeyLines(key: OutputOf<"createKey">): Lines {
  return [table([keyRow(key)]), key.key, dim("Keep it now: it is not shown again.")];
}

export function keyLines({ keys }: OutputOf<"listKeys">): Lines {
  return keys.length === 0 ? ["There are no keys."] : table(keys.map(keyRow));
}

export function logLines(log: OutputOf<"log">): Lines {
  return [
    table(log.entries.map(({ time, by, action, detail }) => [dim(shortTime(time)), by, bold(action), detail])),
    pageLine(log),
  ];
}

export function refusedLines(refused: OutputOf<"refusedEvents">): Lines {
  if (refused.total === 0) return ["No message has been set aside."];
  return [
    refused.messages.map(({ time, where, reason, body }) => [
      `${dim(shortTime(time))}  ${bold(where)}  ${reason}`,
      indent([dim(body.slice(0, 200))]),
    ]),
    pageLine(refused),
  ];
}

export function whoamiLines({ name, roles, limited, teams, allTeams }: OutputOf<"whoami">): Lines {
  return [
    `${bold(name)}  ${roles.join(", ")}${limited ? "  (some names or texts are hidden from you)" : ""}`,
    teams.length > 0 && `You act for ${teams.join(", ")}.`,
    section("Teams", table(allTeams.map((team) => [team.name, team.contact, dim(team.aliases.join(", "))]))),
  ];
}
