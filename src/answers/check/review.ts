import type { Asset, Edge } from "../../graph/graph.ts";
import { schemaClaims } from "../../graph/schemas.ts";
import { isDerived } from "../../ledger/entries.ts";
import { isStar, overlaps, sameColumn } from "../../model/column-paths.ts";
import type { CompareLogic } from "../../model/logic-change.ts";
import { wholeClaim } from "../evidence.ts";
import { type ImpactOptions, impact } from "../impact.ts";
import { ofContract, ofKeys, ofNamedColumns } from "./dbt-columns.ts";
import { ofCycle, ofEphemeral, ofLacking, ofUndefined } from "./dbt-links.ts";
import { type Edits, editsOf } from "./edits.ts";
import { newFaults, ofFaults } from "./faults.ts";
import { ofNewAsset, ofNewEdges, ofTag } from "./house-rules.ts";
import { invalid, type Remark } from "./remark.ts";
import { counterpart, declaredInputs, type Edit, isUntouched, type Pair, type Sides } from "./sides.ts";
import { freshGaps, ofFreshGaps, ofOtherFiles, ofUnseenReaders } from "./unread.ts";

/** Whether the reader, as the change leaves it, still needs the input or its column. */
function stillNeeds(sides: Sides, { from, to }: Edge, column: string | undefined): "by name" | "by star" | undefined {
  const { head } = sides;
  const [input, reader] = [counterpart(head, from), counterpart(head, to)];
  const links = declaredInputs(head, reader).filter((link) => head.topology.assetOf(link.from) === input);
  if (column === undefined || !reader) return links.length > 0 ? "by name" : undefined;
  const claims = links.map(wholeClaim);
  const read = claims.flatMap(({ columns = [] }) => columns.map((one) => one.from));
  const named = claims.flatMap((claim) => claim.named ?? claim.columns?.map((one) => one.from) ?? []);
  const missed = newFaults(sides, reader).some(({ params }) =>
    sameColumn(
      String(params?.column ?? "")
        .split(".")
        .at(-1) ?? "",
      column,
    ),
  );
  if (missed || named.some((name) => !isStar(name) && overlaps(name, column))) return "by name";
  return read.some(isStar) ? "by star" : undefined;
}

/** What goes away is followed through the base, where its readers still show. All else is followed through the head. */
function remarkOf(sides: Sides, edit: Edit, { edits, rewritten }: Edits): Remark {
  const { base, head } = sides;
  const { kind, column, before, after, felt } = edit;
  const hasEdit = (asset: Asset, wanted: Edit["kind"]): boolean =>
    rewritten.has(asset.id) &&
    edits.some((one) => one.before === asset && one.kind === wanted && one.column === undefined);
  if (before && (kind === "drop" || kind === "rename")) {
    const amend: ImpactOptions["amend"] = (arrival, from, { edge, to }, leaving) => {
      if (hasEdit(to.asset, "drop")) return undefined;
      if (leaving !== "gone") return arrival;
      if (hasEdit(to.asset, "unknown")) return "unknown";
      if (rewritten.has(to.asset.id)) {
        if (edit.respelt) return undefined;
        const need = stillNeeds(sides, edge, from.column ?? undefined);
        return need === "by name" ? "named" : need && "gone";
      }
      const reader = arrival === "gone" ? counterpart(head, to.asset) : undefined;
      const [best] = reader ? schemaClaims(reader.names, head.at) : [];
      const kept =
        reader && best?.claim.distance && isDerived(best.entry) && !best.claim.partial
          ? head.schemaOf(reader).columns
          : [];
      return kept.some(({ name }) => sameColumn(name, to.column ?? "")) ? "values" : arrival;
    };
    return {
      ...edit,
      graph: base,
      asset: before,
      found: impact(base, { asset: before, column }, kind, { blocked: true, amend }),
    };
  }
  const [graph, asset] = after ? [head, after] : [base, before];
  if (!asset || kind === "new" || felt === "nothing") return { ...edit, graph, asset };
  const first = kind === "unknown" ? "unknown" : kind === "logic" && column === undefined ? "rows" : undefined;
  const change = felt === undefined && (kind === "retype" || kind === "nullable") ? kind : "logic";
  const amend: ImpactOptions["amend"] = (arrival, _from, move) => {
    if (kind === "unknown") return "unknown";
    // No reader that was written before a column came can name it.
    if (kind === "add" && (move.unknown || rewritten.has(move.to.asset.id))) return undefined;
    // A reader whose use of the column was edited too has presumably been fitted to the new type.
    const isFitted = (one: Edit): boolean =>
      one.after === move.to.asset && (one.column === undefined || sameColumn(one.column, move.to.column ?? ""));
    return arrival === "misfit" && edits.some(isFitted) ? "values" : arrival;
  };
  return { ...edit, graph, asset, found: impact(graph, { asset, column }, change, { first, blocked: true, amend }) };
}

/** A column that goes also breaks the statements that still write it. */
function ofWriters({ head }: Sides, { kind, column, after, respelt }: Edit): Remark[] {
  if (!after || respelt || !column || (kind !== "drop" && kind !== "rename")) return [];
  const writer = declaredInputs(head, after)
    .map(wholeClaim)
    .find(
      ({ columns, evidence, touches }) =>
        touches?.some((name) => sameColumn(name, column)) ||
        (/^\s*(insert|merge|update)\b/i.test(evidence.text ?? "") &&
          columns?.some(({ to }) => sameColumn(to ?? "", column))),
    );
  if (!writer) return [];
  const { file, line } = writer.evidence;
  return [invalid(head, after, `the statement at ${file}:${line} still writes column ${column}`)];
}

/** Code that copies a table to another database under the same name gives only an edge from the table to itself. */
function ofCopiers({ head }: Sides, { kind, column, before }: Edit): Remark[] {
  const asset = kind === "drop" && !column && before ? counterpart(head, before) : undefined;
  const own = declaredInputs(head, asset).find(({ from }) => head.topology.assetOf(from) === asset);
  if (!own) return [];
  const { file, line } = wholeClaim(own).evidence;
  return [
    { kind: "unknown", graph: head, asset, summary: `it goes away, and ${file}:${line} still reads and writes it` },
  ];
}

const OF_NODES = [ofEphemeral, ofContract, ofKeys, ofLacking, ofCycle];

export interface ReviewOptions {
  readonly compare: CompareLogic;
  readonly tags: readonly string[];
}

/** What a change does, and to whom. `pairs` are the assets of which either side says something. */
export function review(sides: Sides, pairs: readonly Pair[], { compare, tags }: ReviewOptions): Remark[] {
  const { head } = sides;
  const fresh = freshGaps(sides);
  const touched = pairs.filter((pair) => !isUntouched(sides, pair));
  const all = editsOf(sides, touched, fresh, compare);
  const ofEdits = all.edits.map((edit) => remarkOf(sides, edit, all));
  const explained = new Set([
    ...ofEdits.flatMap(
      ({ found }) => found?.reached.flatMap(({ asset, mode }) => (mode === "named" ? asset.id : [])) ?? [],
    ),
    ...ofEdits.flatMap(({ kind, asset }) => (kind === "unknown" && asset ? asset.id : [])),
  ]);
  const unread = new Set(ofEdits.flatMap((one) => (one.unread ? one.asset?.id : [])));
  const removed = new Set(
    all.edits.flatMap(({ kind, column, before }) => ((kind === "drop" || kind === "rename") && !column ? before : [])),
  );
  const unexplained = pairs.filter(({ after }) => after && !explained.has(after.id));
  return [
    ...ofEdits,
    ...all.edits.flatMap((edit) => [...ofWriters(sides, edit), ...ofCopiers(sides, edit)]),
    ...ofNamedColumns(sides, pairs, ofEdits),
    ...touched.flatMap((pair) => OF_NODES.flatMap((rule) => rule(sides, pair))),
    ...unexplained.flatMap(({ after }) => (after ? ofFaults(sides, after) : [])),
    ...unexplained.flatMap((pair) => ofUndefined(sides, pair)),
    ...ofFreshGaps(sides, fresh).filter(({ asset }) => !asset || !unread.has(asset.id)),
    ...ofOtherFiles(sides),
    ...ofUnseenReaders(sides, all.edits, fresh),
    ...pairs.flatMap((pair) => ofNewEdges(sides, pair, removed)),
    ...all.edits.flatMap(({ kind, after }) => (kind === "new" && after ? ofNewAsset(head, after) : [])),
    ...(all.edits.length > 0 ? tags.flatMap((tag) => ofTag(sides, tag)) : []),
  ];
}
