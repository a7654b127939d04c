import type { AssetName } from "../model/assets.ts";
import { addTo, groupBy } from "../model/grouping.ts";
import type { SqlLogic } from "../model/logic.ts";
import { leafOf, nameKey } from "../model/names.ts";
import type { Report } from "../model/reports.ts";
import { once } from "../source-kit/once.ts";
import { nodeIn } from "./dbt-names.ts";

/** A name that a template spells in place of a `ref`: after a dot, or in quotes, as an argument of a macro. */
const SPELT = /(?<=[\w}"`\]]\.["`[]?)\w+\*?|(?<=['"])(?<!\b(?:ref|source)\s*\([^()]{0,99})\w+(?=['"])/g;
const ANY_WORD = /\w+\*?/g;
/** A template that asks the warehouse may read any table, and only its gaps tell which. */
const ASKS_WAREHOUSE = /run_query|load_result|get_(?:relations|tables)_by|list_relations/;

/** For JSON. Most texts are the very same strings, which are then not read. */
function areEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  const [own, other] = [Object.keys(a), Object.keys(b)];
  return (
    own.length === other.length &&
    own.every((key, at) => key === other[at] && areEqual(Reflect.get(a, key), Reflect.get(b, key)))
  );
}

function saySame(a: Report, b: Report): boolean {
  return areEqual([a.mode ?? "full", a.claims, a.logic, a.gaps], [b.mode ?? "full", b.claims, b.logic, b.gaps]);
}

function sqlIn({ logic = [] }: Report): SqlLogic[] {
  return logic.filter((one) => one.kind === "sql");
}

function textsOf({ text, dbt }: SqlLogic): string[] {
  return [dbt?.compiled ?? text, ...Object.values(dbt?.macros ?? {}).flatMap((texts) => Object.values(texts))];
}

function keyOf(report: Report): string {
  const asset = nodeIn(report)?.asset;
  return asset ? nameKey(asset) : report.scope;
}

function reachedFrom(start: Iterable<string>, next: ReadonlyMap<string, readonly string[]>): Set<string> {
  const reached = new Set(start);
  for (const key of reached) for (const other of next.get(key) ?? []) reached.add(other);
  return reached;
}

/** The keys of what may be downstream of these, and of all that those may be built from. */
function reachOf(changed: readonly Report[], reports: readonly Report[]): Set<string> {
  const [children, parents] = [new Map<string, string[]>(), new Map<string, string[]>()];
  const link = (from: string, to: string): void => {
    addTo(children, from, to);
    addTo(parents, to, from);
  };
  const byLeaf = new Map<string, string[]>();
  for (const { asset } of reports.flatMap((report) => nodeIn(report) ?? []))
    addTo(byLeaf, leafOf(asset.name), nameKey(asset));
  const named = (word: string): string[] =>
    word.endsWith("*")
      ? [...byLeaf].flatMap(([leaf, keys]) => (leaf.startsWith(word.slice(0, -1)) ? keys : []))
      : (byLeaf.get(word) ?? []);
  const tablesIn = (text: string, words: RegExp): string[] =>
    [...new Set(text.toLowerCase().match(words))].flatMap(named);
  // Models share their macros.
  const speltIn = once((text: string) => tablesIn(text, SPELT), []);
  // Other code may call a table by a shorter name than dbt does.
  const keysOf = ({ name }: AssetName): string[] => [leafOf(name), ...named(leafOf(name))];
  const linkAll = (from: AssetName, to: AssetName): void => {
    for (const start of keysOf(from)) for (const end of keysOf(to)) link(start, end);
  };
  for (const report of reports) {
    const [key, isNode] = [keyOf(report), nodeIn(report) !== undefined];
    for (const claim of report.claims ?? []) {
      if (claim.kind === "edge" && isNode) link(nameKey(claim.from), nameKey(claim.to));
      else if (claim.kind === "edge") linkAll(claim.from, claim.to);
      else if (claim.kind === "same" && !isNode) {
        linkAll(claim.asset, claim.as);
        linkAll(claim.as, claim.asset);
      }
    }
    for (const text of sqlIn(report).flatMap(textsOf)) {
      for (const table of isNode ? speltIn(text) : tablesIn(text, ANY_WORD)) {
        link(table, key);
        // Other SQL may fill the tables of dbt too.
        if (!isNode) link(key, table);
      }
    }
  }
  return reachedFrom(reachedFrom(changed.map(keyOf), children), parents);
}

export interface Narrowed {
  readonly base: readonly Report[];
  /** A report that says what the base's does is that very object. */
  readonly head: readonly Report[];
  /** How many nodes are the same on both sides, and are in neither list. */
  readonly leftOut: number;
}

/**
 * Resolving SQL is most of a check's work. Where only dbt nodes differ between the sides, this leaves out the SQL of
 * each model that is not changed, downstream of a change, or upstream of one of those. With `isAll`, no store knows of
 * further ways between them, and such a node is left out whole.
 */
export function withinReach(base: readonly Report[], given: readonly Report[], isAll: boolean): Narrowed {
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
  // A file that gives only gaps, such as a workflow that was edited too, changes no model's lineage.
  const isOfOtherKind = (report: Report): boolean =>
    !nodeIn(report) && Boolean(report.claims?.length || report.logic?.length);
  if (!all.some(nodeIn) || differing.some(isOfOtherKind)) return { base, head, leftOut: 0 };

  const needed = reachOf(differing, all);
  const asksWarehouse = once((text: string) => ASKS_WAREHOUSE.test(text), false);
  const mayLeaveOut = isAll && differing.every(nodeIn);
  const leaves = new Set(all.flatMap((one) => (needed.has(keyOf(one)) ? leafIn(one) : [])));
  const narrowed = new Map(
    all.map((report): [Report, Report[]] => {
      const isNeeded =
        !nodeIn(report) || needed.has(keyOf(report)) || sqlIn(report).flatMap(textsOf).some(asksWarehouse);
      // A namesake decides what a short name means, and a gap may hide a reader.
      const isFelt = !mayLeaveOut || leaves.has(leafIn(report)) || Boolean(report.gaps?.length);
      return [report, isNeeded ? [report] : isFelt ? [{ ...report, logic: [] }] : []];
    }),
  );
  const [before = [], after = []] = [base, head].map((side) => side.flatMap((report) => narrowed.get(report) ?? []));
  return { base: before, head: after, leftOut: head.length - after.length };
}

function leafIn(report: Report): string {
  return leafOf(nodeIn(report)?.asset.name ?? "");
}

function isOfPlace(a: Report, b: Report): boolean {
  return a.place === b.place && a.source === b.source && a.environment === b.environment;
}
