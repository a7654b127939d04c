import type { NameNode } from "../ledger/graph/claim-index.ts";
import type { Asset, Graph } from "../ledger/graph/graph.ts";
import { entriesNaming } from "../ledger/graph/topology.ts";
import { holdsRows, PRODUCTION } from "../model/assets.ts";
import { isStar, pathUnder, sameColumn } from "../model/column-paths.ts";
import { Failure } from "../model/failure.ts";
import { datasetName, idOf, leafOf } from "../model/names.ts";
import { didYouMean, nearest } from "../model/nearest.ts";
import { formatTime } from "../model/time.ts";
import { columnsOnEdges, knownColumns } from "./columns.ts";

/** An asset, or one of its columns. */
export interface Target {
  readonly asset: Asset;
  readonly column?: string;
}

export interface FindOptions {
  /** Without it, production comes first. */
  readonly environment?: string;
  /** What fails this test is treated as if it did not exist. */
  readonly visible?: (asset: Asset, column?: string) => boolean;
}

const CANDIDATES_SHOWN = 20;

function endsWithName(name: string, typed: string): boolean {
  const start = name.length - typed.length;
  return name.toLowerCase().endsWith(typed.toLowerCase()) && (start === 0 || "./".includes(name.charAt(start - 1)));
}

/** How well a typed name fits: 0 by id, 1 whole, 2 whole in another case, 3 by its end, 4 by a local name. */
function closenessOf(graph: Graph, node: NameNode, typed: string): number | undefined {
  const { identity } = node;
  const dataset = datasetName(typed, identity.namespace.platform);
  const qualified = `${identity.namespace.text}/${identity.name.replace(/^\/+/, "")}`;
  if (typed === idOf(identity)) return 0;
  if (dataset === identity.name) return 1;
  if ([identity.name, qualified, idOf(identity)].some((name) => sameColumn(name, dataset))) return 2;
  if (endsWithName(identity.name, dataset)) return 3;
  const local = graph
    .claimsOn(graph.topology.assetOf(node))
    .flatMap(({ claim }) => [...(claim.localNames ?? []), claim.projectId ?? ""]);
  return local.some((name) => endsWithName(name, typed)) ? 4 : undefined;
}

/** The assets that a name could mean, each with its rank: the least is meant. */
function assetsNamed(graph: Graph, typed: string, { environment, visible }: FindOptions): Map<Asset, number> {
  const spellings = [typed, typed.replace(/@[^@./]*$/, "")].flatMap((name) => [
    name,
    datasetName(name, "bigquery"),
    datasetName(name, "file"),
  ]);
  const leaves = [...new Set(spellings.map(leafOf))];
  const ranks = new Map<Asset, number>();
  for (const node of leaves.flatMap((leaf) => [
    ...(graph.index.byLeaf.get(leaf) ?? []),
    ...(graph.index.byLocalLeaf.get(leaf) ?? []),
  ])) {
    const fit = closenessOf(graph, node, typed);
    const asset = graph.topology.assetOf(node);
    if (fit === undefined || visible?.(asset) === false) continue;
    if (fit > 0 && environment !== undefined && asset.environment !== environment) continue;
    const kind = node.identity.job ? 2 : holdsRows(asset.kind) ? 0 : 1;
    // A table's dbt id is also its job's name: the table is meant.
    const rank = fit === 0 ? 0 : (asset.environment === PRODUCTION ? 0 : 100) + (fit === 4 ? 15 : kind * 10 + fit);
    ranks.set(asset, Math.min(rank, ranks.get(asset) ?? rank));
  }
  return ranks;
}

/** The column as the asset spells it, if it has it or may have it. */
function columnIn(graph: Graph, asset: Asset, typed: string): { name: string; sure: boolean } | undefined {
  const { columns, complete } = graph.schemaOf(asset);
  const spelt = (names: readonly string[]): string | undefined =>
    names.find((name) => name === typed) ?? names.find((name) => sameColumn(name, typed));
  const listed = columns.map(({ name }) => name);
  const name = spelt(listed) ?? spelt(columnsOnEdges(graph, asset));
  if (name !== undefined) return { name, sure: true };
  const edges = [...graph.edges(asset, "upstream"), ...graph.edges(asset, "downstream")];
  const open = !complete && edges.some((edge) => graph.columnEdgesOf(edge)?.some(({ from }) => isStar(from)) ?? true);
  const inOpaqueColumn = listed.some(
    (parent) => pathUnder(typed, parent) && !listed.some((other) => pathUnder(other, parent)),
  );
  return open || inOpaqueColumn ? { name: typed, sure: false } : undefined;
}

function only(typed: string, targets: readonly Target[]): Target | undefined {
  if (targets.length < 2) return targets[0];
  const shared = new Set(targets.map(({ asset }) => asset.name)).size < targets.length;
  const names = targets
    .map(({ asset, column }) => `${shared ? asset.id : asset.name}${column ? `.${column}` : ""}`)
    .sort();
  const more = names.length > CANDIDATES_SHOWN ? [`and ${names.length - CANDIDATES_SHOWN} more`] : [];
  const list = [...names.slice(0, CANDIDATES_SHOWN), ...more].map((name) => `\n  ${name}`).join("");
  throw new Failure("ambiguous", `"${typed}" could mean ${names.length} things. Type more of the name:${list}`, names);
}

function least<T>(items: readonly T[], rankOf: (item: T) => number): T[] {
  const best = items.reduce((low, item) => Math.min(low, rankOf(item)), Infinity);
  return items.filter((item) => rankOf(item) === best);
}

function firstKnown(asset: Asset): number {
  return entriesNaming(asset).reduce((first, { since }) => Math.min(first, since), Infinity);
}

function absence(asset: Asset): Failure | undefined {
  if (asset.excluded)
    return new Failure("not-found", `${asset.name} is left out by the name patterns in headwater.yaml.`);
  const since = firstKnown(asset);
  return since === Infinity
    ? undefined
    : new Failure("not-found", `${asset.name} was not known at this time, only from ${formatTime(since)}.`);
}

/** What a typed name means: the longest asset name first, then columns. Undefined when no asset has a name like it. */
export function tryFind(graph: Graph, typed: string, options: FindOptions = {}): Target | undefined {
  const whole = typed.trim();
  let refusal: Failure | undefined;
  // An asset that no source names any more still has a history, and ended edges.
  let former: Target[] = [];
  for (const text of new Set([whole, whole.replace(/["`[\]]/g, "")])) {
    for (let end = text.length; end > 0; end = text.lastIndexOf(".", end - 1)) {
      const ranks = assetsNamed(graph, text.slice(0, end), options);
      const rankOf = (asset: Asset): number => ranks.get(asset) ?? 0;
      const present = [...ranks.keys()].filter((asset) => asset.present && !asset.excluded);
      const [other] = ranks.keys();
      if (!other) continue;
      if (present.length === 0) {
        const gone = least(
          [...ranks.keys()].filter((asset) => !asset.excluded && firstKnown(asset) <= graph.at),
          rankOf,
        );
        const column = text.slice(end + 1) || undefined;
        if (former.length === 0) former = gone.map((asset) => ({ asset, column }));
        if (gone.length === 0) refusal ??= absence(other);
        continue;
      }
      if (end === text.length)
        return only(
          typed,
          least(present, rankOf).map((asset) => ({ asset })),
        );
      const column = text.slice(end + 1);
      const found = present.flatMap((asset) => {
        const match = columnIn(graph, asset, column);
        return match && options.visible?.(asset, match.name) !== false
          ? { asset, column: match.name, sure: match.sure }
          : [];
      });
      const best = least(found, ({ asset, sure }) => rankOf(asset) + (sure ? 0 : 50));
      if (best.length > 0)
        return only(
          typed,
          best.map(({ asset, column: name }) => ({ asset, column: name })),
        );
      const [asset = other] = least(present, rankOf);
      const names = knownColumns(graph, asset)
        .map(({ name }) => name)
        .filter((name) => options.visible?.(asset, name) !== false);
      const near = nearest(column, names, 3);
      refusal ??= new Failure(
        "not-found",
        `${asset.name} has no column "${column}".${didYouMean(near)}`,
        near.map((name) => `${asset.name}.${name}`),
      );
    }
  }
  if (refusal) throw refusal;
  return only(typed, former);
}

/** The error for a name that means nothing, with the nearest that do. It needs the whole graph. */
export function notFound(graph: Graph, typed: string, { environment, visible }: FindOptions = {}): Failure {
  const assets = graph.assets().filter((asset) => visible?.(asset) !== false);
  if (assets.length === 0)
    return new Failure(
      "not-found",
      `Nothing is named "${typed}": the graph is empty at this time. Run "headwater scan" first.`,
    );
  const here = assets.filter((asset) => asset.environment === (environment ?? asset.environment));
  if (here.length === 0) {
    const known = [...new Set(assets.map((asset) => asset.environment))].join(", ");
    return new Failure(
      "not-found",
      `Nothing is named "${typed}" in the environment "${environment}". The environments are: ${known}.`,
    );
  }
  const namesOf = (jobs: boolean): string[] =>
    here.flatMap(({ kind, name }) => ((kind === "job") === jobs ? name : []));
  const dot = typed.lastIndexOf(".");
  const asColumn =
    dot > 0 ? nearest(typed.slice(0, dot), namesOf(false), 3).map((name) => name + typed.slice(dot)) : [];
  const near =
    [
      nearest(typed, namesOf(false)),
      asColumn,
      nearest(leafOf(typed), namesOf(false)),
      nearest(typed, namesOf(true)),
    ].find((names) => names.length > 0) ?? [];
  const where = environment === undefined ? "" : ` in the environment "${environment}"`;
  return new Failure(
    "not-found",
    `Nothing is named "${typed}"${where}.${didYouMean(near) || ' A column is named with its asset, as in "orders.email". "headwater search" finds both.'}`,
    near,
  );
}
