import { count } from "../../model/count.ts";
import type { OutputOf } from "../../operations/all.ts";
import { danger } from "../terminal.ts";
import { indent, type Lines } from "./layout.ts";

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
