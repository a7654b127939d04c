import { posix } from "node:path";
import type { AssetName } from "../model/assets.ts";
import { type AssetClaim, type Claim, HEARSAY } from "../model/claims.ts";
import type { DbtModel } from "../model/dbt.ts";
import { groupBy } from "../model/grouping.ts";
import type { Logic } from "../model/logic.ts";
import { type Account, isUnder, type Report } from "../model/reports.ts";

/** What was said before the change: by the base's files, or by one of the store's scopes. */
export type Earlier = Pick<Report, "place" | "claims" | "logic" | "environment" | "source">;

export function nodeIn({ claims = [] }: Pick<Account, "claims">): (AssetClaim & { projectId: string }) | undefined {
  return claims.find(
    (claim): claim is AssetClaim & { projectId: string } => claim.kind === "asset" && !!claim.projectId,
  );
}

export function modelsIn({ logic = [] }: Earlier): DbtModel[] {
  return logic.flatMap((one) => (one.kind === "sql" && one.dbt) || []);
}

function manifestsIn<T extends Earlier>(accounts: readonly T[]): Map<string, T[]> {
  return groupBy(accounts.filter(nodeIn), ({ place }) => posix.dirname(place));
}

/**
 * Makes the function that gives the earlier version of one of these reports' nodes. A package that several projects
 * install has the same ids in each, so a project that is on both sides keeps to its own.
 */
export function earlierNodeFinder<T extends Earlier>(
  reports: readonly Earlier[],
  earlier: readonly T[],
): (report: Earlier) => T | undefined {
  const projects = new Set(manifestsIn(reports).keys());
  const byId = groupBy(earlier.filter(nodeIn), (one) => nodeIn(one)?.projectId);
  return (report) => {
    const node = nodeIn(report);
    const all = byId.get(node?.projectId) ?? [];
    const elsewhere = all.filter(({ place }) => !projects.has(posix.dirname(place)));
    return (
      all.findLast(({ place }) => place === report.place) ??
      elsewhere.findLast((one) => nodeIn(one)?.asset.name === node?.asset.name) ??
      elsewhere.at(-1)
    );
  };
}

/** All that the earlier builds of these reports' projects said. Projects share packages, so the closest manifest is taken. */
export function earlierBuilds<T extends Earlier>(reports: readonly Earlier[], earlier: readonly T[]): T[] {
  const manifests = [...manifestsIn(earlier)];
  const places = [...manifestsIn(reports).values()].flatMap((own) => {
    const ids = new Set(own.map((one) => nodeIn(one)?.projectId));
    const shared = (others: readonly T[]): number => others.filter((one) => ids.has(nodeIn(one)?.projectId)).length;
    const scored = manifests.map(([place, others]) => ({ place, share: shared(others) / (others.length + ids.size) }));
    const [best] = scored.sort((a, b) => b.share - a.share);
    return best && best.share > 0 ? best.place : [];
  });
  return earlier.filter(({ place }) => places.some((root) => isUnder(place, root)));
}

function keyOf({ namespace, name, job }: AssetName): string {
  return `${job}\t${namespace}\t${name}`;
}

/** The earlier database and schema with the new alias: a pull request is built elsewhere, but an alias is a real change. */
function homeOf(asset: AssetName, earlier: AssetName): AssetName {
  const [own, other] = [asset.name.split("."), earlier.name.split(".")];
  if (own.at(-1)?.toLowerCase() === other.at(-1)?.toLowerCase()) return earlier;
  return own.length === other.length
    ? { ...earlier, name: [...other.slice(0, -1), ...own.slice(-1)].join(".") }
    : asset;
}

function rehoused(report: Report, homes: ReadonlyMap<string, AssetName>): Report {
  const home = (name: AssetName): AssetName => homes.get(keyOf(name)) ?? name;
  const claimAt = (claim: Claim): Claim =>
    claim.kind === "edge"
      ? { ...claim, from: home(claim.from), to: home(claim.to) }
      : { ...claim, asset: home(claim.asset) };
  const logicAt = (logic: Logic): Logic => {
    if (logic.kind !== "sql") return logic;
    const moved = (names: Readonly<Record<string, AssetName>> = {}): [string, AssetName][] =>
      Object.entries(names).map(([key, name]) => [key, home(name)]);
    // A build that defers to production spells its unbuilt parents as they are there.
    const deferred = moved(logic.tables).map(([, name]): [string, AssetName] => [name.name.toLowerCase(), name]);
    const tables = Object.fromEntries([...deferred, ...moved(logic.tables)]);
    const into = logic.into && home(logic.into);
    return { ...logic, into, tables, ctes: Object.fromEntries(moved(logic.ctes)) };
  };
  const gaps = report.gaps?.map((gap) => ({ ...gap, about: gap.about && home(gap.about) }));
  return { ...report, claims: report.claims?.map(claimAt), logic: report.logic?.map(logicAt), gaps };
}

function isCatalog({ place }: Earlier): boolean {
  return posix.basename(posix.dirname(place)) === "catalog";
}

/** Whether a manifest's SQL is what dbt makes of this template. That cannot be told of one that reads a variable. */
function compiles(built: Earlier, report: Report): boolean {
  const [[sql], [template]] = [built.logic ?? [], report.logic ?? []];
  if (sql?.kind !== "sql" || template?.kind !== "sql" || !template.dbt) return false;
  const { compiled, vars } = template.dbt;
  const tables = new Set(Object.values(sql.tables ?? {}).map(keyOf));
  return (
    compiled === undefined &&
    (!sql.dbt || sql.dbt.compiled !== undefined) &&
    Object.keys(vars).length === 0 &&
    nodeIn(built)?.properties?.file === undefined &&
    nodeIn(built)?.properties?.code === nodeIn(report)?.properties?.code &&
    Object.values(template.tables ?? {}).every((table) => tables.has(keyOf(table)))
  );
}

/** Gives a model that was not compiled the SQL that its unchanged file had, and sources the columns that they had. */
export function filledIn(reports: readonly Report[], earlier: readonly Earlier[]): Report[] {
  const earlierOf = earlierNodeFinder(reports, earlier);
  const catalogs = new Map(earlier.filter(isCatalog).map((one) => [posix.basename(one.place), one]));
  for (const report of reports.filter(isCatalog)) catalogs.delete(posix.basename(report.place));
  return reports.flatMap((report): Report[] => {
    const node = nodeIn(report);
    if (!node) return [report];
    const [known, catalog] = [earlierOf(report), catalogs.get(node.projectId)];
    const checksum = known && nodeIn(known)?.properties?.checksum;
    const borrows =
      (report.mode === "partial" && known?.logic?.length && checksum === node.properties?.checksum) ||
      (known && compiles(known, report));
    const filled = borrows
      ? { logic: known.logic, gaps: report.gaps?.filter(({ kind }) => kind !== "no-column-lineage") }
      : {};
    const listed = catalog && {
      ...report,
      scope: `${report.scope}:catalog`,
      place: `${posix.dirname(report.place)}/catalog/${node.projectId}`,
      claims: catalog.claims,
      logic: [],
      gaps: [],
    };
    return [{ ...report, ...filled, mode: "full" }, ...(listed ? [listed] : [])];
  });
}

/**
 * The names that stand in for a call's node when that has gone, each with the table that it had. A model is then known by
 * its name alone, which may hold dots, and a source by its own and its table's.
 */
function formerTables(call: string, known: ReadonlyMap<string, AssetName>): [AssetName, AssetName][] {
  const [, kind, first, last, version] = /^(ref|source)\((?:'(.*)', )?'(.*)'(?:, v=(.*))?\)$/.exec(call) ?? [];
  const name = kind === "source" ? `${first}.${last}` : String(last);
  const isMeant = (id: string): boolean => {
    const [type = "", owner, ...rest] = id.split(".");
    const own = rest.join(".");
    if (kind === "source") return type === "source" && own === name;
    const isNamed = version ? own === `${name}.v${version}` : own === name || own.replace(/\.v\d+$/, "") === name;
    return isNamed && /^(?:model|seed|snapshot)$/.test(type) && (first ?? owner) === owner;
  };
  const [, asset] = [...known].findLast(([id]) => isMeant(id)) ?? [];
  return asset ? [name, `ref.${name}`].map((one) => [{ namespace: asset.namespace, name: one }, asset]) : [];
}

/** Gives each model the name that it had earlier, matched by its id, but for those that have `moved`. */
export function underEarlierNames(
  reports: readonly Report[],
  earlier: readonly Earlier[],
  moved?: ReadonlySet<Earlier>,
): Report[] {
  const known = new Map(earlier.flatMap((one) => nodeIn(one) ?? []).map((node) => [node.projectId, node.asset]));
  const earlierOf = earlierNodeFinder(reports, earlier);
  const homes = new Map(
    reports.flatMap((report): [string, AssetName][] => {
      const node = nodeIn(report);
      const before = !moved?.has(report) && nodeIn(earlierOf(report) ?? {})?.asset;
      return node && before ? [[keyOf(node.asset), homeOf(node.asset, before)]] : [];
    }),
  );
  const lost = new Set(
    reports.flatMap(({ gaps = [] }) =>
      gaps.flatMap(({ code, params }) => (code === "dbt-lost-ref" ? String(params?.call) : [])),
    ),
  );
  for (const call of lost) for (const [name, asset] of formerTables(call, known)) homes.set(keyOf(name), asset);
  if ([...homes].every(([key, home]) => key === keyOf(home))) return [...reports];
  return reports.map((report) => (nodeIn(report) || isCatalog(report) ? rehoused(report, homes) : report));
}

/** A catalog is written apart from the manifest, and may be older. Its columns then only add their types. */
export function distrustingCatalog(report: Report): Report {
  if (!nodeIn(report) || !report.logic?.length) return report;
  const doubted = (claim: Claim): Claim =>
    claim.kind === "schema" && claim.distance === HEARSAY ? { ...claim, partial: true } : claim;
  return { ...report, claims: report.claims?.map(doubted) };
}

/** Compiled SQL differs from our own rendering of the same template, so where one side has none, neither side's is used. A manifest that is read alone lacks the variables to render with. */
export function renderedAlike(reports: readonly Report[], others: readonly Earlier[]): Report[] {
  const models = others.flatMap(modelsIn);
  const uncompiled = new Set(models.flatMap(({ id, compiled }) => (compiled === undefined ? id : [])));
  const alike = (logic: Logic): Logic =>
    logic.kind === "sql" && logic.dbt?.compiled !== undefined && uncompiled.has(logic.dbt.id)
      ? { ...logic, dbt: { ...logic.dbt, compiled: undefined } }
      : logic;
  return reports.map((report) =>
    nodeIn(report)?.properties?.file && report.logic ? { ...report, logic: report.logic.map(alike) } : report,
  );
}
