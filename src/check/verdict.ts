import { posix } from "node:path";
import { z } from "zod";
import type { Context } from "../access/context.ts";
import type { Remark } from "../answers/check/remark.ts";
import { review } from "../answers/check/review.ts";
import { counterpart, statementsOf } from "../answers/check/sides.ts";
import { EFFECTS, ranked } from "../answers/impact.ts";
import { wholeView } from "../answers/view.ts";
import { gapsAlong } from "../answers/walks/following.ts";
import type { Asset, Graph } from "../graph/graph.ts";
import { schemaClaims } from "../graph/schemas.ts";
import { holdsAt, isDerived } from "../ledger/entries.ts";
import { sameColumn } from "../model/column-paths.ts";
import type { Decision } from "../model/decisions.ts";
import { gap } from "../model/gaps.ts";
import { distinctBy } from "../model/grouping.ts";
import { shownColumn } from "../model/opaque.ts";
import { DAY } from "../model/time.ts";
import { Lens } from "../shapes/lens.ts";
import { ownersToTell, shapeAffected } from "../shapes/reached.ts";
import { sqlDifference } from "../sql/difference/difference.ts";
import { incompatibilities } from "./compatibility.ts";
import type { Comparison } from "./overlay.ts";
import { type CheckFinding, type CheckResult, LEVELS, type Level, POLICY, RULES, type Rule } from "./result.ts";

export const policySchema = z.partialRecord(z.enum(RULES), z.enum(LEVELS)).default({});

/** An acceptance is of one change, and must not wave through the next of its kind a year on. */
const ACCEPTED_FOR = 30 * DAY;

const OWN_RULES: Partial<Record<Remark["kind"], Rule>> = {
  invalid: "breaks",
  unknown: "unknown",
  incompatible: "incompatible",
  deprecated: "deprecated",
  "orphaned-test": "orphanedTest",
  "tagged-data": "taggedData",
  "no-owner": "noOwner",
  "no-lineage": "noLineage",
};

function rulesOf({ kind, unread }: Remark, affected: CheckFinding["affected"]): Rule[] {
  const own = unread ? "unread" : OWN_RULES[kind];
  if (own) return [own];
  return affected.flatMap(({ effect, standing, path }): Rule[] => {
    if (effect === "breaks" || effect === "blocked") return [standing === "unconfirmed" ? "unconfirmed" : "breaks"];
    // A star that gains or loses a column harms nobody by that alone.
    const passesOn =
      kind === "add" || ((kind === "drop" || kind === "rename") && path.every(({ how }) => how === "identity"));
    return effect === "values" && passesOn ? [] : [effect];
  });
}

function acceptanceOf({ graph, asset, kind, column }: Remark): Decision | undefined {
  const kinds = kind === "drop" || kind === "rename" ? ["drop", "rename"] : [kind];
  return (asset ? graph.decisionsOn(asset) : []).findLast(
    ({ correction, approved }) =>
      correction.kind === "accept-change" &&
      kinds.includes(correction.change) &&
      (sameColumn(correction.column ?? "", column ?? "") || (kind === "logic" && !correction.column)) &&
      graph.time - (approved?.time ?? 0) <= ACCEPTED_FOR,
  );
}

/** The file that a reviewer would open: a dbt model's own, and not its manifest. */
function whereIs(
  graph: Graph,
  asset: Asset,
  files: ReadonlyMap<string, string>,
  { logic, gap }: Pick<Remark, "logic" | "gap">,
): { file?: string; line?: number } {
  const statements = statementsOf(graph, asset);
  const [statement] = statements;
  const defining = schemaClaims(asset.names, graph.at).filter(({ entry }) => isDerived(entry));
  const migration = defining
    .flatMap(({ claim }) => claim.migration?.file ?? [])
    .sort()
    .at(-1);
  const node = graph.claimsOn(asset).find(({ claim }) => claim.projectId && claim.properties?.resource !== "source");
  const path = node?.claim.properties?.path;
  if (node?.claim.properties?.file) return { file: node.claim.properties.file };
  if (path)
    return { file: posix.join(posix.dirname(posix.dirname(statement?.file ?? ".")), path.replaceAll("\\", "/")) };
  // A table may be defined in one file and filled in others.
  const edited = statements.find(({ text, file }) => (logic ? !logic.before.includes(text) : gap && file === gap.file));
  if (edited?.file) return { file: edited.file, line: edited.line };
  if (migration) return { file: migration };
  const facts = asset.names.flatMap((name) => name.facts).filter(({ entry }) => holdsAt(entry, graph.at));
  const [stated] = facts.flatMap(
    ({ claim, entry }) =>
      (claim.kind === "schema" ? claim.contracts?.[0]?.file : undefined) ??
      files.get(graph.index.scopes.get(entry.scope)?.place ?? "") ??
      [],
  );
  return statement && statement.file === (stated ?? statement.file)
    ? { file: statement.file, line: statement.line }
    : { file: stated };
}

/** Judges a change by the policy. `files` gives the shown path of each place. */
export async function verdictOn(
  context: Context,
  comparison: Comparison,
  files: ReadonlyMap<string, string> = new Map(),
): Promise<CheckResult> {
  const { config } = context;
  const { base, head, pairs, losses = [], leftOut = 0 } = comparison;
  const policy: Record<Rule, Level> = { ...POLICY, ...config.document.read(["check"], policySchema) };
  const remarks = review(comparison, pairs, { compare: sqlDifference, tags: config.sensitiveTags });
  for (const { file, line, columns } of losses) {
    const summary = `its result no longer has ${columns.join(", ")}, and it is not known where that goes. Name its table with "target" or "variables"`;
    remarks.push({
      kind: "unknown",
      unread: true,
      graph: head,
      summary,
      gap: gap("result-unplaced", {}, { file, line }),
    });
  }
  for (const { before, after } of pairs) {
    if (before?.kind !== "topic") continue;
    for (const summary of await incompatibilities(base, head, before))
      remarks.push({ kind: "incompatible", graph: after ? head : base, asset: after ?? before, summary });
  }
  const lensOn = (graph: Graph): Lens => new Lens(wholeView(context.ledger, graph));
  const lenses = new Map([base, head].map((graph) => [graph, lensOn(graph)]));
  const shape = (remark: Remark, lens: Lens): CheckFinding => {
    const { kind, graph, asset, column, summary, logic, gap, found } = remark;
    const affected = ranked(graph, found?.reached ?? []).map((one) => shapeAffected(lens, one));
    const gravity = (rule: Rule): number => LEVELS.indexOf(policy[rule]) * 100 + RULES.indexOf(rule);
    const [rule] = [...new Set(rulesOf(remark, affected))].sort((a, b) => gravity(a) - gravity(b));
    const decision = acceptanceOf(remark);
    const now = asset && counterpart(head, asset);
    const where = [now && whereIs(head, now, files, remark), asset && whereIs(graph, asset, files, remark), gap].find(
      (one) => one?.file,
    );
    return {
      level: rule && !decision ? policy[rule] : "pass",
      rule,
      kind,
      name: asset ? asset.name : (gap?.file ?? "a source"),
      asset: asset && lens.asset(asset),
      column: asset && shownColumn(column),
      summary,
      file: where?.file,
      line: where?.file === gap?.file ? gap?.line : where?.line,
      diff: asset && logic && lens.change({ asset, time: 0, kind: "logic", summary, logic }).diff,
      accepted: decision && { id: decision.id, by: decision.approved?.by ?? "", reason: decision.reason },
      affected,
    };
  };
  const findings = remarks
    .map((remark) => shape(remark, lenses.get(remark.graph) ?? lensOn(remark.graph)))
    .sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  const gravestFirst = findings
    .flatMap((one) => one.affected)
    .sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect));
  const affected = distinctBy(gravestFirst, ({ id }) => id);
  const gaps = [...lenses].flatMap(([graph, lens]) => {
    const own = remarks.filter((remark) => remark.graph === graph);
    const starts = graph === head ? own.flatMap(({ asset }) => asset ?? []) : [];
    const all = gapsAlong(
      graph,
      starts,
      own.flatMap(({ found }) => found ?? []),
    );
    return lens.gaps(graph === head ? all : all.filter(({ about }) => about));
  });
  return {
    verdict: findings[0]?.level ?? "pass",
    compared: leftOut + pairs.filter(({ before, after }) => (after ?? before)?.kind !== "job").length,
    findings,
    affected,
    owners: ownersToTell(config, affected),
    gaps: distinctBy(
      gaps,
      ({ kind, asset, message, file }) => `${kind}\t${asset}\t${file ? message.replace(file, "") : message}`,
    ),
  };
}
