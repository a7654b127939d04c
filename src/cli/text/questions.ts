import { groupBy } from "../../model/grouping.ts";
import type { OutputOf } from "../../operations/all.ts";
import type { HopShape } from "../../operations/reached.ts";
import { bold, danger, dim, warning } from "../terminal.ts";
import { count, gapLines, indent, kindOf, type Lines, nameOf, pageLine, section, shortTime, table } from "./layout.ts";

type Impact = OutputOf<"impact">;
type Reached = Pick<Impact["affected"][number], "standing" | "path" | "owners">;

function short(name: string, column: string | null | undefined): string {
  const leaf = name.slice(name.lastIndexOf(".") + 1);
  return column ? `${leaf}.${column}` : leaf;
}

export function pathLine(path: readonly HopShape[]): string | false {
  const [first] = path;
  if (!first) return false;
  const hops = path.map(({ toName, toColumn, how, status, state }) => {
    const marks = [toColumn === null && how, status === "unconfirmed" && status, state !== "live" && state].filter(
      Boolean,
    );
    return `${short(toName, toColumn)}${marks.length > 0 ? ` (${marks.join(", ")})` : ""}`;
  });
  const { file, line, record } = path.at(-1)?.evidence ?? {};
  const where = file?.endsWith(".sql") ? `${file}:${line ?? 1}` : record;
  return dim(`${[short(first.fromName, first.fromColumn), ...hops].join(" > ")}${where ? `  [${where}]` : ""}`);
}

const APART = {
  confirmed: "",
  unconfirmed: "Over unconfirmed hops",
  dormant: "Over dormant hops",
  ended: "Over hops that have ended",
};

/** Confirmed items under their own headings, and the doubtful ones apart. */
export function reachedLines<T extends Reached>(
  items: readonly T[],
  titleOf: (item: T) => string,
  row: (item: T) => (string | undefined)[],
): Lines {
  return [...groupBy(items, (item) => APART[item.standing] || titleOf(item))].map(([title, own]) => {
    const rows = table(
      own.map((item) => [
        ...row(item),
        item.standing === "confirmed" ? "" : titleOf(item).toLowerCase(),
        item.owners.join(", "),
      ]),
    );
    return section(
      `${title} (${own.length})`,
      own.map((item, position) => [rows[position], indent([pathLine(item.path)])]),
    );
  });
}

export function ownerLines(owners: Impact["owners"]): Lines {
  return section(
    "Tell",
    table(
      owners.map(({ owner, contact, assets }) => [
        owner ?? warning("no owner"),
        contact,
        count(assets.length, "asset"),
      ]),
    ),
  );
}

export const EFFECT_TITLES = {
  breaks: "Breaks",
  blocked: "Blocked",
  rows: "Changes rows",
  values: "Changes values",
  unknown: "Unknown",
};

export function impactLines({ start, change, affected, formerly, owners, gaps }: Impact): Lines {
  const order = Object.keys(EFFECT_TITLES);
  const sure = affected
    .filter(({ standing }) => standing === "confirmed")
    .sort((a, b) => order.indexOf(a.effect) - order.indexOf(b.effect));
  return [
    `${bold(nameOf(start))}  ${change}: ${count(affected.length, "asset")} affected`,
    reachedLines(
      [...sure, ...affected.slice(sure.length), ...formerly],
      ({ effect }) => EFFECT_TITLES[effect],
      (one) => [one.name, kindOf(one), one.criticality && danger(one.criticality), one.columns.slice(0, 6).join(", ")],
    ),
    ownerLines(owners),
    gapLines(gaps),
  ];
}

const FORM_TITLES = {
  copied: "Copied",
  derived: "Derived",
  masked: "Masked",
  filtered: "Only filtered on",
  unknown: "Unknown",
};

export function traceLines({ starts, tag, affected, owners, gaps }: OutputOf<"trace">): Lines {
  return [
    `${bold(starts.length === 1 && starts[0] ? nameOf(starts[0]) : `${count(starts.length, "place")} tagged ${tag}`)}: ${count(affected.length, "asset")} reached`,
    reachedLines(
      affected,
      ({ form }) => FORM_TITLES[form],
      (one) => [
        one.name,
        kindOf(one),
        one.fields.map(({ column, form }) => (form === one.form ? column : `${column} (${form})`)).join(", "),
      ],
    ),
    ownerLines(owners),
    gapLines(gaps),
  ];
}

export function whyLines({ start, causes, total, examined, gaps }: OutputOf<"why">): Lines {
  return [
    `${bold(nameOf(start))}: ${total === 0 ? "no likely cause found" : count(total, "likely cause")}`,
    causes.map(
      ({ name, kind, summary, time, evidence, owners, contact, runbook, explains, explainedBy, path }, position) => [
        "",
        `${position + 1}. ${bold(name)}: ${summary}`,
        indent([
          dim(
            [
              kind,
              shortTime(time),
              evidence.source,
              evidence.file,
              evidence.commit,
              evidence.run && `run ${evidence.run}`,
            ]
              .filter(Boolean)
              .join("  "),
          ),
          evidence.message,
          evidence.diff,
          pathLine(path),
          explains.map((one) => `explains ${one}`),
          explainedBy && dim(`likely an effect of ${explainedBy}`),
          `owner: ${owners.join(", ") || warning("none")}${contact ? ` (${contact})` : ""}${runbook ? `  runbook: ${runbook}` : ""}`,
        ]),
      ],
    ),
    "",
    total > causes.length && dim(`${total - causes.length} more: raise --limit.`),
    dim(`Looked at ${count(examined.assets, "asset")}, ${examined.withRuns} of them with reported runs.`),
    gapLines(gaps),
  ];
}

export function changeLines(answer: OutputOf<"changes">): Lines {
  const rows = table(
    answer.changes.map(({ time, asset, summary, commit }) => [dim(shortTime(time)), asset.name, summary, commit]),
  );
  return [
    answer.total === 0 && `Nothing has changed since ${shortTime(answer.since)}.`,
    answer.changes.map(({ diff }, position) => [rows[position], indent([diff])]),
    pageLine(answer),
    gapLines(answer.gaps),
  ];
}

function share(part: number, whole: number): string {
  return whole === 0 ? "-" : `${Math.round((100 * part) / whole)}%`;
}

export function healthLines({
  coverage,
  counts,
  findings,
  critical,
  incidents,
  history,
  gaps,
}: OutputOf<"health">): Lines {
  const { assets, edges } = coverage;
  const weeks = history.filter((week) => week.coverage.assets > 0);
  return [
    `${count(assets, "asset")}: ${share(coverage.withLineage, assets)} with lineage, ${share(coverage.withOwner, assets)} with an owner, ${share(coverage.withSchema, assets)} with a schema`,
    `${count(edges, "edge")}: ${share(coverage.withColumns, edges)} with columns, ${share(coverage.confirmed, edges)} confirmed`,
    `${count(incidents.open, "open incident")}${incidents.minutesToResolve === null ? "" : `; ${incidents.resolved} resolved, in a median of ${incidents.minutesToResolve} min`}`,
    counts.map(({ kind, count: total }) => {
      const own = findings.filter((one) => one.kind === kind);
      return section(`${kind} (${total}${own[0]?.candidate ? ", candidates only" : ""})`, [
        table(own.map(({ name, message, owners }) => [name, message, dim(owners.join(", "))])),
        total > own.length && dim(`and ${total - own.length} more: raise --limit.`),
      ]);
    }),
    section(
      "Critical assets",
      table(
        critical.map(({ name, missing }) => [name, missing.length > 0 ? `lacks: ${missing.join(", ")}` : "complete"]),
      ),
    ),
    weeks.length > 1 &&
      section(
        "By week",
        table([
          ["week", "lineage", "columns", "look-ups", "minutes to resolve"],
          ...weeks.map(({ week, coverage: own, lookups, minutesToResolve }) => [
            week,
            share(own.withLineage, own.assets),
            share(own.withColumns, own.edges),
            String(lookups),
            String(minutesToResolve ?? "-"),
          ]),
        ]),
      ),
    gapLines(gaps),
  ];
}
