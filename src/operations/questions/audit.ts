import { z } from "zod";
import { knownColumns } from "../../answers/columns.ts";
import { evidenceOf } from "../../answers/evidence.ts";
import { lineage } from "../../answers/lineage.ts";
import type { Asset, Direction } from "../../ledger/graph/graph.ts";
import { sameColumn } from "../../model/column-paths.ts";
import { describeCorrection, inForce, namesIn } from "../../model/decisions.ts";
import { distinctBy } from "../../model/grouping.ts";
import { formatTime } from "../../model/time.ts";
import { find, lookAtAll } from "../context.ts";
import { isVisible } from "../curation/decision-shape.ts";
import { nameInput, viewInputs } from "../inputs.ts";
import { maybeTime } from "../lens.ts";
import { defineOperation } from "../operation.ts";
import { gapsShape, targetShape } from "../shapes.ts";
import { type Audit, auditAsCsv, auditAsHtml, type Row } from "./audit-formats.ts";

const rows = z.array(z.record(z.string(), z.string()));

export const audit = defineOperation({
  name: "audit",
  summary:
    "A self-contained report of origin, transformations, readers, evidence, approvals and blind spots on one day",
  example: "audit customers.email --at 2026-11-30 > report.html",
  role: "reader",
  positional: ["name"],
  input: z.object({
    name: nameInput,
    format: z.enum(["html", "csv", "json"]).default("html").describe("The report's form."),
    ...viewInputs,
  }),
  output: z.object({
    format: z.string(),
    text: z.string(),
    subject: targetShape,
    at: z.string(),
    sections: z.record(z.string(), rows),
    gaps: gapsShape,
  }),
  async run(asked, context) {
    const lens = await lookAtAll(context, asked);
    const { graph } = lens;
    const target = await find(context, lens, asked.name, asked);
    const walkOf = (direction: Direction): ReturnType<typeof lineage> =>
      lineage(graph, target, { direction, depth: Infinity, rows: direction === "downstream" });
    const [up, down] = [walkOf("upstream"), walkOf("downstream")];
    const moves = [...up.links.toReversed(), ...down.links].flatMap((link) => link.moves);
    const edges = distinctBy(
      moves.map(({ edge }) => edge),
      ({ from, to }) => `${from.id}\t${to.id}`,
    );
    const about = (asset: Asset, column?: string | null): Row => {
      const { name, kind, namespace, environment } = lens.asset(asset);
      return {
        name,
        column: column === null ? "(decides rows)" : (lens.column(asset, column) ?? ""),
        kind,
        namespace,
        environment,
        owners: lens.owners(asset).join(", "),
      };
    };
    const leading = new Set(up.links.map(({ near }) => near.asset));
    const assets = new Set([...up.nodes, ...down.nodes].map(({ asset }) => asset));
    const actors = [...new Set([...edges.flatMap((edge) => graph.jobsOf(edge)), ...assets])].filter(
      (asset) => ["job", "service", "consumer-group"].includes(asset.kind) && lens.sight.sees(asset),
    );
    const { description = "", tags = [], criticality = "" } = lens.traits(target.asset);
    const columns = knownColumns(graph, target.asset).filter(
      ({ name }) => !target.column || sameColumn(name, target.column),
    );
    const concerns = (name: Parameters<typeof graph.assetNamed>[0]): boolean =>
      assets.has(graph.assetNamed(name) ?? target.asset);
    const decisions = [...graph.index.decisions.values()].filter(
      (one) => one.proposed.time <= graph.at && isVisible(lens, one) && namesIn(one.correction).some(concerns),
    );
    const gaps = distinctBy(lens.gaps([...up.gaps, ...down.gaps]), ({ message }) => message);
    const sections: Audit["sections"] = {
      subject: [{ ...about(target.asset, target.column), description, tags: tags.join(", "), criticality }],
      columns: lens.columns(target.asset, columns).map((one) => ({
        name: one.name,
        type: one.type ?? "",
        tags: one.tags?.join(", ") ?? "",
        description: one.description ?? "",
      })),
      origins: up.nodes.filter(({ asset }) => !leading.has(asset)).map(({ asset, column }) => about(asset, column)),
      transformations: moves.map(({ edge, column, unknown }) => {
        const { status, state, jobs } = lens.edge(edge);
        const own = column && lens.columnEdge(edge, column);
        const how = own ? `${own.how}${own.masking ? ", masked" : ""}` : unknown ? "columns unknown" : "";
        const ends = {
          from: lens.name(edge.from),
          fromColumn: own?.from ?? "",
          to: lens.name(edge.to),
          toColumn: own?.to ?? "",
        };
        return { ...ends, how, jobs: jobs.join(", "), status, state };
      }),
      readers: down.nodes
        .slice(1)
        .map(({ asset, column, depth }) => ({ ...about(asset, column), hops: String(depth) })),
      principals: actors.map((asset) => {
        const { properties = {} } = lens.traits(asset);
        const named = Object.entries(properties).flatMap(([key, value]) => (/principal|user/i.test(key) ? value : []));
        return {
          name: asset.name,
          kind: asset.kind,
          namespace: asset.namespace,
          runsAs: named.join(", "),
          owners: lens.owners(asset).join(", "),
        };
      }),
      evidence: edges.flatMap((edge) =>
        lens
          .evidence(graph.linksOf(edge).map((link) => evidenceOf(graph, link, true)))
          .map(({ source, basis, record, file, line, run = "", since, lastSeen, text = "" }) => {
            const where = [file, line].filter(Boolean).join(":");
            return {
              from: lens.name(edge.from),
              to: lens.name(edge.to),
              source,
              basis,
              record,
              file: where,
              run,
              since,
              lastSeen,
              text,
            };
          }),
      ),
      approvals: decisions.map((decision) => {
        const { id, correction, reason, proposed } = decision;
        const [approved, refused, undone] = [decision.approved, decision.refused, decision.undone].map((one) =>
          one && one.time <= graph.at ? one : undefined,
        );
        const state = inForce(decision, graph.at) ? "in force" : undone ? "undone" : refused ? "refused" : "proposed";
        const settled = approved ?? refused;
        return {
          id,
          decision: describeCorrection(correction),
          reason,
          state,
          proposedBy: proposed.by,
          decidedBy: settled?.by ?? "",
          decidedAt: maybeTime(settled?.time) ?? "",
        };
      }),
      blindSpots: gaps.map(({ kind, source, message }) => ({ kind, source, message })),
    };
    const subject = lens.target(target);
    const title = [subject.name, subject.column].filter(Boolean).join(".");
    const report = {
      title,
      at: formatTime(graph.time),
      written: formatTime(context.ledger.clock()),
      by: context.caller.name,
      sections,
    };
    const writers = {
      html: auditAsHtml,
      csv: auditAsCsv,
      json: (whole: Audit): string => JSON.stringify(whole, undefined, 2),
    };
    return { format: asked.format, text: writers[asked.format](report), subject, at: report.at, sections, gaps };
  },
});
