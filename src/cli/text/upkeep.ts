import { count } from "../../model/count.ts";
import type { OutputOf } from "../../operations/all.ts";
import { danger, warning } from "../terminal.ts";
import { indent, type Lines } from "./layout.ts";

export function retiredLines({ source, scopesEnded, stillConfigured }: OutputOf<"retireSource">): Lines {
  return [
    `Retired ${source}: the claims of ${count(scopesEnded, "record")} have ended.`,
    stillConfigured && warning("Take it out of headwater.yaml too, or the next scan brings it back."),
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

export function purgeLines({ replacement, rows }: OutputOf<"purge">): Lines {
  const touched = Object.entries(rows).flatMap(([table, number]) => (number > 0 ? `${number} in ${table}` : []));
  return [
    touched.length === 0
      ? "It stands nowhere in the store."
      : `Replaced it with ${replacement}. Rows rewritten: ${touched.join(", ")}.`,
  ];
}

export function pruneLines({ events, runs, readings, sightings, claims }: OutputOf<"prune">): Lines {
  const removed = [
    count(events, "event"),
    count(runs, "run"),
    count(readings, "reading"),
    count(claims, "ended claim"),
  ];
  return [`Removed ${removed.join(", ")}, and compacted ${count(sightings, "sighting")}.`];
}

export function verifyLines({ problems }: OutputOf<"verify">): Lines {
  return problems.length === 0
    ? ["The store is whole."]
    : [danger("The store is damaged. Restore it from a backup."), indent(problems)];
}
