import { count } from "../../model/count.ts";
import { groupBy } from "../../model/grouping.ts";
import { formatDuration, SECOND } from "../../model/time.ts";
import type { OutputOf } from "../../operations/all.ts";
import { bold, danger, dim, warning } from "../terminal.ts";
import { gapLines, kindOf, type Lines, nameOf, section, shortTime, table } from "./layout.ts";
import { doubt, ownerLines } from "./reached.ts";

export function backfillLines({ start, since, waves, untouched, owners, gaps }: OutputOf<"planBackfill">): Lines {
  return [
    `${bold(nameOf(start))}: ${count(waves.flat().length, "asset")} in ${count(waves.length, "wave")}${since ? `, from ${shortTime(since)}` : ""}`,
    waves.map((wave, number) =>
      section(
        `Wave ${number + 1}`,
        table(
          wave.map((one) => [
            one.action,
            one.name,
            one.runs === undefined ? "" : count(one.runs, "run"),
            one.cycle ? warning("in a cycle") : "",
            doubt(one.standing),
            one.owners.join(", "),
            dim(one.jobs.join(", ")),
          ]),
        ),
      ),
    ),
    section(
      "Not written since then",
      untouched.map(({ name }) => name),
    ),
    ownerLines(owners),
    gapLines(gaps),
  ];
}

export function retireLines({
  start,
  safety,
  reason,
  readers,
  beyond,
  deprecated,
  owners,
  gaps,
}: OutputOf<"planRetire">): Lines {
  const mark = { safe: bold, unsafe: danger, unknown: warning }[safety];
  return [
    `${bold(nameOf(start))}: ${mark(safety)}, as ${reason}`,
    deprecated &&
      `Deprecated as of ${deprecated.date.slice(0, 10)}${deprecated.replacement ? `, in favour of ${deprecated.replacement}` : ""}.`,
    section("Readers", [
      table(
        readers.map((one) => [
          one.name,
          kindOf(one),
          one.lastRead ? `last read ${shortTime(one.lastRead)}` : one.basis.join(", "),
          doubt(one.standing),
          one.owners.join(", "),
        ]),
      ),
      beyond > 0 && dim(`and ${beyond} further downstream: see "headwater impact".`),
    ]),
    ownerLines(owners),
    gapLines(gaps),
  ];
}

export function eraseLines({ start, places, owners, gaps }: OutputOf<"planErase">): Lines {
  return [
    `${bold(nameOf(start))}: ${count(places.length, "place")} may hold it`,
    [...groupBy(places, ({ wave }) => wave)].map(([wave, own]) =>
      section(
        `Wave ${wave}`,
        table(
          own.map((one) => [
            one.action,
            one.name,
            kindOf(one),
            one.fields.map(({ column, form }) => `${column} (${form})`).join(", ") || warning("columns unknown"),
            doubt(one.standing),
            one.owners.join(", "),
          ]),
        ),
      ),
    ),
    ownerLines(owners),
    gapLines(gaps),
  ];
}

export function migrateLines({ groups, gaps }: OutputOf<"planMigrate">): Lines {
  return [
    `${count(groups.length, "group")} in ${count(groups.at(-1)?.wave ?? 0, "wave")}`,
    groups.map(({ wave, owners, assets, reads, feeds }) =>
      section(`Wave ${wave}: ${owners.join(", ") || "no owner"}`, [
        table(assets.map((one) => [one.name, kindOf(one)])),
        reads.length > 0 && dim(`reads ${reads.join(", ")}`),
        feeds.length > 0 && dim(`feeds ${feeds.join(", ")}`),
      ]),
    ),
    gapLines(gaps),
  ];
}

export function testLines({ unchecked, singlePoints, slowestChain, gaps }: OutputOf<"planTests">): Lines {
  const spots = (all: typeof unchecked): string[] =>
    table(
      all.map(({ name, ends, columns, owners }) => [
        name,
        `feeds ${count(ends, "end")}`,
        columns.length > 0 ? `keys: ${columns.join(", ")}` : "",
        owners.join(", "),
      ]),
    );
  const total = formatDuration((slowestChain.at(-1)?.totalSeconds ?? 0) * SECOND);
  return [
    unchecked.length === 0 ? "Every table has a quality check." : "Add quality checks in this order.",
    section("Without a check", spots(unchecked)),
    section("Single points of failure", spots(singlePoints)),
    section(
      `Slowest chain (${total})`,
      table(
        slowestChain.map(({ name, seconds, jobs }) => [
          name,
          seconds === undefined ? dim("no runs") : formatDuration(seconds * SECOND),
          dim(jobs.join(", ")),
        ]),
      ),
    ),
    gapLines(gaps),
  ];
}
