import { count } from "../../model/count.ts";
import type { OutputOf } from "../../operations/all.ts";
import type { ScanSummary } from "../../operations/scan/scan.ts";
import type { ChangeShape, ColumnEdgeShape, EvidenceShape } from "../../operations/shapes.ts";
import { bold, dim, warning } from "../terminal.ts";
import {
  fileOf,
  gapLine,
  gapLines,
  indent,
  kindOf,
  type Lines,
  nameOf,
  pageLine,
  section,
  shortTime,
  table,
} from "./layout.ts";

function historyLines(changes: readonly ChangeShape[]): Lines {
  return table(
    changes.map(({ time, summary, commit }) => [dim(shortTime(time)), summary, commit && dim(`commit ${commit}`)]),
  );
}

export function showLines(asset: OutputOf<"show">): Lines {
  const { deprecated } = asset;
  const facts = Object.entries({
    id: asset.id,
    aliases: asset.aliases.map(({ namespace, name }) => `${namespace}/${name}`).join(", "),
    "local names": asset.localNames.join(", "),
    sources: asset.sources.join(", "),
    owners: asset.owners.join(", ") || "none",
    tags: asset.tags.join(", "),
    criticality: asset.criticality,
    grain: asset.grain,
    keys: asset.keys?.join(", "),
    freshness: asset.freshness,
    runbook: asset.runbook,
    url: asset.url,
    checks: asset.checks.map(({ name, column }) => (column ? `${name} (${column})` : name)).join(", "),
    dropped: shortTime(asset.dropped),
    deprecated:
      deprecated &&
      `from ${shortTime(deprecated.date)}${deprecated.replacement ? `, use ${deprecated.replacement}` : ""}: ${deprecated.reason}`,
    "out of scope": asset.outOfScope,
    ...asset.properties,
  });
  const neighbours = (all: typeof asset.upstream): Lines =>
    table(
      all.map(({ edge, ...one }) => [
        one.name,
        kindOf(one),
        warning(edge.status === "confirmed" ? "" : edge.status),
        warning(edge.state === "live" ? "" : edge.state),
      ]),
    );
  const columns = asset.columns.map(({ name, type, nullable, tags, description }) => [
    name,
    dim(type ?? ""),
    dim(nullable === false ? "not null" : ""),
    warning(tags?.join(", ") ?? ""),
    description?.split("\n")[0],
  ]);
  return [
    `${bold(nameOf(asset))}  ${kindOf(asset)}`,
    asset.description,
    indent(table(facts.flatMap(([name, value]) => (value ? [[dim(name), value]] : [])))),
    section(asset.columnsComplete ? "Columns" : "Columns (there may be more)", table(columns)),
    asset.logic.map((logic) => section(`Logic: ${fileOf(logic) ?? logic.record}`, [logic.text.trim()])),
    section("Reads from", neighbours(asset.upstream)),
    section("Read by", neighbours(asset.downstream)),
    section("History", historyLines(asset.history)),
    gapLines(asset.gaps),
  ];
}

export function searchLines(found: OutputOf<"search">): Lines {
  const rows = found.results.map((hit) => [
    nameOf(hit),
    hit.column ? dim("column") : kindOf(hit),
    hit.owners.join(", "),
    dim(hit.description?.split("\n")[0]?.slice(0, 80) ?? ""),
  ]);
  return [
    rows.length === 0 ? "Nothing matches." : table(rows),
    pageLine(found),
    found.gaps.length > 0 && gapLines(found.gaps),
  ];
}

export function columnEdgeRow({
  from,
  to,
  how,
  masking,
  unconfirmed,
  expression,
  line,
}: ColumnEdgeShape): (string | undefined)[] {
  const marks = [how, masking && "masked", unconfirmed && "unconfirmed"].filter(Boolean).join(", ");
  return [
    to ?? "(rows)",
    `<- ${from}`,
    dim(marks),
    dim(line ? `line ${line}` : ""),
    dim(expression?.replace(/\s+/g, " ").slice(0, 100) ?? ""),
  ];
}

function recordLines(one: EvidenceShape): Lines {
  const when = one.until
    ? `${shortTime(one.since)} to ${shortTime(one.until)}`
    : `since ${shortTime(one.since)}, last seen ${shortTime(one.lastSeen)}`;
  const details = [
    fileOf(one),
    one.job && `job ${one.job.replace(/^job:/, "")}`,
    one.run && `run ${one.run}`,
    one.commit && `commit ${one.commit}`,
    one.url,
  ];
  const text = one.text
    ?.split("\n")
    .map((line, offset) => `${dim(String((one.textLine ?? 1) + offset).padStart(4))}  ${line}`);
  return [
    "",
    `${one.basis} by ${one.source}: ${one.record}${one.state === "live" ? "" : `  ${warning(one.state)}`}`,
    indent([
      details.filter(Boolean).join(", ") || false,
      dim(when),
      one.doubt && warning(one.doubt),
      one.through && `through ${one.through.join(", ")}`,
    ]),
    indent(one.until ? [] : [table(one.columns?.map(columnEdgeRow) ?? []), text]),
  ];
}

export function evidenceLines({ edges, gaps }: OutputOf<"evidence">): Lines {
  return [
    edges.map((edge, position) => [
      position > 0 && "",
      `${bold(`${edge.fromName} -> ${edge.toName}`)}  ${edge.status}, ${edge.state}  ${dim(`confidence ${edge.confidence}: ${edge.reason}`)}`,
      indent([
        edge.notes.map(({ by, time, note }) => `note by ${by}, ${shortTime(time)}: ${note}`),
        edge.evidence.map(recordLines),
      ]),
    ]),
    gapLines(gaps),
  ];
}

export function allGapLines(found: OutputOf<"gaps">): Lines {
  return found.total === 0 ? ["No gaps."] : [found.gaps.map(gapLine), pageLine(found)];
}

export function scanLines(summary: ScanSummary): Lines {
  const { reports, events, assets, edges, columnEdges, changed, notes, gaps, nothingRead } = summary;
  if (nothingRead) return [notes.map(dim), gaps.length > 0 ? gapLines(gaps) : "Found nothing to read."];
  const read = [reports > 0 && count(reports, "record"), events > 0 && count(events, "event")]
    .filter(Boolean)
    .join(" and ");
  return [
    notes.map(dim),
    read === ""
      ? "Found nothing to read."
      : `Read ${read}: ${count(assets, "asset name")}, ${count(edges, "edge")}, ${count(columnEdges, "column edge")}.`,
    read !== "" && changed === 0 && "Nothing has changed since the last scan.",
    gapLines(gaps),
  ];
}
