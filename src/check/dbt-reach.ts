import type { Graph } from "../graph/graph.ts";
import type { AssetName } from "../model/assets.ts";
import type { Claim } from "../model/claims.ts";
import { groupBy } from "../model/grouping.ts";
import type { SqlLogic } from "../model/logic.ts";
import { leafOf, nameKey } from "../model/names.ts";
import { oncePer } from "../model/once.ts";
import { areSpeltAlike } from "../model/parsed.ts";
import type { Report } from "../model/reports.ts";
import { nodeIn } from "./dbt-names.ts";
import { namesInModel, namesInScript } from "./sql-names.ts";
import { Ways } from "./ways.ts";

function saySame(a: Report, b: Report): boolean {
  return areSpeltAlike([a.mode ?? "full", a.claims, a.logic, a.gaps], [b.mode ?? "full", b.claims, b.logic, b.gaps]);
}

function sqlIn({ logic = [] }: Report): SqlLogic[] {
  return logic.filter((one) => one.kind === "sql");
}

/** A node goes by its table's name. Any other report gets a name that no table has. */
function nameOf(report: Report): string {
  return nodeIn(report)?.asset.name ?? `scope ${report.scope.replace(/[./]/g, " ")}`;
}

function assetsIn(claim: Claim): AssetName[] {
  if (claim.kind === "edge") return [claim.from, claim.to];
  if (claim.kind === "same") return [claim.asset, claim.as];
  return claim.kind === "lifecycle" && claim.previous ? [claim.asset, claim.previous] : [claim.asset];
}

/** A changed script is asked for its names twice: as a start, and as a way. */
const scriptNames = oncePer(namesInScript);

/** Such a statement may change tables that it does not name. */
const OF_MANY_TABLES =
  /\b(?:call|exec|execute|perform)\b|\b(?:drop|alter|create\s+or\s+replace)\s+(?:schema|database|owned)\b|\brename\s+(?:schema|database)\b/i;

/** The names that a change to this report may bear on directly. Undefined where that may be any. */
function startsOf(report: Report): string[] | undefined {
  const { claims = [], logic = [] } = report;
  if (nodeIn(report)) return [nameOf(report)];
  if (!logic.every((one) => one.kind === "sql" && !OF_MANY_TABLES.test(one.text))) return undefined;
  const words = sqlIn(report)
    .map(scriptNames)
    .flatMap(({ reads, writes }) => [...reads, ...writes]);
  return [nameOf(report), ...words, ...claims.flatMap(assetsIn).map(({ name }) => leafOf(name))];
}

/** Makes the test of whether a report's SQL may bear on what the changed ones do. */
function reachOf(changed: readonly Report[], reports: readonly Report[], store?: Graph): (report: Report) => boolean {
  const starts = changed.map(startsOf);
  if (starts.includes(undefined)) return () => true;
  // Changed code of another kind may mention a table that is known only from a model's SQL.
  const needsAllTables = !changed.every(nodeIn);
  const [ways, open] = [new Ways(store), new Set<Report>()];
  for (const report of reports) {
    const own = nameOf(report);
    for (const claim of report.claims ?? []) {
      if (claim.kind === "edge") ways.add(claim.from.name, claim.to.name);
      else if (claim.kind === "same") {
        ways.add(claim.asset.name, claim.as.name);
        ways.add(claim.as.name, claim.asset.name);
      }
    }
    for (const { reads, writes, isOpen } of sqlIn(report).map(nodeIn(report) ? namesInModel : scriptNames)) {
      for (const table of reads) ways.add(table, own);
      for (const table of writes) ways.add(own, table);
      if (isOpen || (needsAllTables && reads.length > 0)) open.add(report);
    }
  }
  const isReached = ways.around(starts.flatMap((names) => names ?? []));
  return (report) => open.has(report) || isReached(nameOf(report));
}

/** Whether the store was last told of the node with the same code. Its SQL then costs less to repeat than to take away. */
function isStored(report: Report, store: Graph): boolean {
  const node = nodeIn(report);
  const asset = node?.properties?.code && store.assetNamed(node.asset, report.environment);
  return !!asset && store.claimsOn(asset).some(({ claim }) => claim.properties?.code === node.properties?.code);
}

export interface Narrowed {
  readonly base: readonly Report[];
  /** A report that says what the base's does is that very object. */
  readonly head: readonly Report[];
  /** How many assets are the same on both sides, and are in neither list. */
  readonly leftOut: number;
}

/**
 * Resolving SQL is most of a check's work. This leaves out the SQL of each dbt model that is not changed, downstream of
 * a change, or upstream of one of those. `store` may know of further ways between them. Where there is none, and only
 * dbt nodes differ, such a node is left out whole.
 */
export function withinReach(base: readonly Report[], given: readonly Report[], store?: Graph): Narrowed {
  const earlier = groupBy(base, ({ scope }) => scope);
  const head = given.map(
    (report) => earlier.get(report.scope)?.find((one) => isOfPlace(one, report) && saySame(one, report)) ?? report,
  );
  const [inBase, inHead] = [new Set(base), new Set(head)];
  const all = [...new Set([...base, ...head])];
  const later = groupBy(head, ({ scope }) => scope);
  const differing = all.filter(
    (report) =>
      !(inBase.has(report) && inHead.has(report)) &&
      !(inBase.has(report) ? later : earlier).get(report.scope)?.some((other) => saySame(other, report)),
  );
  if (!all.some(nodeIn)) return { base, head, leftOut: 0 };

  const isReached = reachOf(differing, all, store);
  const needed = new Set(
    all.filter((report) => !nodeIn(report) || isReached(report) || (store && isStored(report, store))),
  );
  const mayLeaveOut = !store && differing.every(nodeIn);
  const leaves = new Set([...needed].map(leafIn));
  const narrowed = new Map(
    all.map((report): [Report, Report[]] => {
      // A namesake decides what a short name means, and a gap may hide a reader.
      const isFelt = !mayLeaveOut || leaves.has(leafIn(report)) || Boolean(report.gaps?.length);
      return [report, needed.has(report) ? [report] : isFelt ? [{ ...report, logic: [] }] : []];
    }),
  );
  const [before = [], after = []] = [base, head].map((side) => side.flatMap((report) => narrowed.get(report) ?? []));
  // A source and a model may be one asset.
  const gone = head.flatMap((report) => (narrowed.get(report)?.length ? [] : (nodeIn(report) ?? [])));
  const kept = new Set(after.flatMap((report) => nodeIn(report) ?? []).map(({ asset }) => nameKey(asset)));
  const leftOut = new Set(gone.map(({ asset }) => nameKey(asset)).filter((key) => !kept.has(key))).size;
  return { base: before, head: after, leftOut };
}

function leafIn(report: Report): string {
  return leafOf(nodeIn(report)?.asset.name ?? "");
}

function isOfPlace(a: Report, b: Report): boolean {
  return a.place === b.place && a.source === b.source && a.environment === b.environment;
}
