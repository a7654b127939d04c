import type { AssetName } from "../../model/assets.ts";
import type { Claim, EdgeClaim, Evidence } from "../../model/claims.ts";
import type { Gap } from "../../model/gaps.ts";
import { distinctBy } from "../../model/grouping.ts";
import type { Logic } from "../../model/logic.ts";
import { nameKey } from "../../model/names.ts";
import { dbtJobAliases } from "../../model/sameness.ts";
import type { Content } from "../content.ts";
import { columnFeeds, explicitFeeds, type Feed } from "./feeds.ts";
import { isStreaming } from "./fold.ts";
import { type Dataset, type Gist, nameOfDataset } from "./gist.ts";
import { dbtInputs, isDbt, type SqlOutput, sqlOutputs } from "./sql.ts";
import { datasetClaims, jobClaims } from "./traits.ts";

export interface ScopedContent {
  readonly scope: string;
  readonly content: Content;
}

/** An asset that the job writes, and what the event says feeds it. */
interface Output {
  readonly asset: AssetName;
  readonly feeds?: readonly Feed[];
  /** The facet that gave the feeds. The explicit one leaves no room for others. */
  readonly by?: "lineage" | "columnLineage" | "sql";
  readonly logic?: Logic;
}

const EVERY_PAIR = "the run has several outputs, and does not say which input feeds which";
const EARLY = "An event is dated more than a day ahead, so it only adds to what is known. Check its producer's clock.";

function nameOf({ namespace, name }: Dataset): AssetName {
  return { namespace, name };
}

function changeOf({ facets }: Dataset): string | undefined {
  return facets.lifecycleStateChange?.lifecycleStateChange.toUpperCase();
}

/** Airflow's SQL parser calls a computed column `_0`, whatever the INSERT calls it. Our reading of the SQL is then better. */
function namesStrayColumn({ facets }: Dataset): boolean {
  const listed = facets.schema?.fields?.map(({ name }) => name) ?? [];
  return Object.keys(facets.columnLineage?.fields ?? {}).some((name) => /^_\d+$/.test(name) && !listed.includes(name));
}

function outputOf(dataset: Dataset, job: AssetName | undefined, sql: SqlOutput | undefined): Output {
  const asset = nameOf(dataset);
  const columns = columnFeeds(dataset.facets.columnLineage);
  if (dataset.facets.lineage)
    return { asset, by: "lineage", feeds: withColumns(explicitFeeds(dataset.facets.lineage, job), columns) };
  if (columns.length > 0 && !(sql && namesStrayColumn(dataset))) return { asset, by: "columnLineage", feeds: columns };
  return sql ? { asset, by: "sql", feeds: sql.inputs.map((from) => ({ from })), logic: sql.logic } : { asset };
}

/** The explicit facet decides which inputs count. Where it names no columns, `columnLineage` may. */
function withColumns(feeds: readonly Feed[], columns: readonly Feed[]): Feed[] {
  return feeds.map((feed) =>
    feed.columns ? feed : (columns.find(({ from }) => nameKey(from) === nameKey(feed.from)) ?? feed),
  );
}

function outputsOf(gist: Gist, job: AssetName, sql: ReadonlyMap<string, SqlOutput>): Output[] {
  const written = gist.outputs.filter((dataset) => changeOf(dataset) !== "DROP");
  const explicit = (gist.job?.facets.lineage?.entries ?? []).flatMap((entry): Output[] => {
    const named = entry.namespace != null && entry.name ? { namespace: entry.namespace, name: entry.name } : undefined;
    const asset =
      entry.type === "JOB" ? (named ? { ...named, job: true as const } : job) : named && nameOfDataset(named);
    const columns = columnFeeds(written.find((one) => asset && nameKey(one) === nameKey(asset))?.facets.columnLineage);
    return asset ? [{ asset, by: "lineage", feeds: withColumns(explicitFeeds(entry, job), columns) }] : [];
  });
  const unlisted = gist.outputs.length > 0 ? [] : [...sql.values()].map(({ output }) => ({ ...output, facets: {} }));
  const listed = [...written, ...unlisted].map((dataset) => outputOf(dataset, job, sql.get(nameKey(dataset))));
  return distinctBy([...explicit, ...listed], ({ asset }) => nameKey(asset));
}

function renameClaims(dataset: Dataset | undefined, edge: Pick<EdgeClaim, "via" | "basis" | "evidence">): Claim[] {
  const named = dataset && changeOf(dataset) === "RENAME" && dataset.facets.lifecycleStateChange?.previousIdentifier;
  if (!dataset || !named) return [];
  const [asset, previous] = [nameOf(dataset), nameOfDataset(named)];
  return [
    { kind: "lifecycle", asset, change: "rename", previous },
    { kind: "edge", from: previous, to: asset, ...edge, columns: [{ from: "*", to: "*", how: "identity" }] },
  ];
}

function gapsOf({ problems, early }: Gist, about: AssetName): Gap[] {
  const gaps = problems.map((message): Gap => ({ kind: "read", message, about }));
  return early ? [...gaps, { kind: "clock", message: EARLY, about }] : gaps;
}

/** A dataset event is declared, and speaks only for the facets that it carries. */
function contentsOfDataset(gist: Gist): ScopedContent[] {
  return gist.outputs.flatMap((dataset) => {
    const { source, environment, early } = gist;
    const { asset, feeds } = outputOf(dataset, undefined, undefined);
    const edge = { basis: "declared", evidence: { record: "OpenLineage dataset event" } } as const;
    const scoped = (aspect: string, claims: readonly Claim[], gaps: readonly Gap[] = []): ScopedContent => ({
      scope: `dataset ${nameKey(asset)} ${aspect}`,
      content: { source, environment, mode: early ? "additive" : "full", claims, logic: [], gaps, keeps: [asset] },
    });
    const contents = [
      scoped("facets", [{ kind: "asset", asset }, ...datasetClaims(dataset, "writer")], gapsOf(gist, asset)),
    ];
    if (feeds || dataset.facets.lineage === null || dataset.facets.columnLineage === null) {
      contents.push(
        scoped(
          "lineage",
          (feeds ?? []).map((feed): Claim => ({ kind: "edge", ...feed, to: asset, ...edge })),
        ),
      );
    }
    if (changeOf(dataset) === "DROP") contents.push(scoped("drop", [{ kind: "lifecycle", asset, change: "drop" }]));
    if (changeOf(dataset) === "RENAME") contents.push(scoped("rename", renameClaims(dataset, edge)));
    return contents;
  });
}

/** What a folded run, a job event or a dataset event says, scope by scope. */
export function contentsOf(gist: Gist): ScopedContent[] {
  if (!gist.job) return contentsOfDataset(gist);
  const { source, environment, type } = gist;
  const { facets } = gist.job;
  const job: AssetName = { namespace: gist.job.namespace, name: gist.job.name, job: true };
  const basis = type === "JOB" ? "declared" : "observed";
  const location = facets.sourceCodeLocation;
  const origin = {
    file: location?.path ?? undefined,
    url: location?.url ?? undefined,
    commit: location?.version ?? undefined,
  };
  const evidence = (facet: string, text?: string): Evidence => ({
    record: `OpenLineage ${type === "JOB" ? "job" : "run"} event of ${job.name} (${facet})`,
    ...origin,
    text,
  });
  const sql = sqlOutputs(gist, job, basis, evidence("sql"));
  const outputs = outputsOf(gist, job, sql);
  const inputs = isDbt(gist) ? dbtInputs(gist, sql.values()) : gist.inputs;
  const placed = new Set(outputs.flatMap(({ feeds = [] }) => feeds.map(({ from }) => nameKey(from))));
  const unplaced = inputs.map(nameOf).filter((input) => !placed.has(nameKey(input)));

  const edgesInto = ({ asset, feeds, by }: Output): EdgeClaim[] => {
    const edge = (from: AssetName, facet: string): EdgeClaim => {
      const via = !(asset.job || from.job) && { via: job };
      return { kind: "edge", from, to: asset, ...via, basis, evidence: evidence(facet, facets.sql?.query) };
    };
    const stated = by === "sql" ? [] : (feeds ?? []).map((feed) => ({ ...edge(feed.from, by ?? ""), ...feed }));
    if (by === "lineage") return stated;
    // An input that no facet places may still decide rows, as the far side of a join does.
    const others = !feeds ? inputs.map(nameOf) : outputs.every((one) => one.feeds) ? unplaced : [];
    const doubt = outputs.length > 1 && ({ basis: type === "JOB" ? "inferred" : basis, doubt: EVERY_PAIR } as const);
    const all = [...stated, ...others.map((from) => ({ ...edge(from, "inputs and outputs"), ...doubt }))];
    return all.length > 0 || feeds?.length ? all : [edge(job, "outputs")];
  };
  const replaces =
    !gist.early &&
    (type === "JOB" || type === "COMPLETE" || (isStreaming(gist) && inputs.length > 0 && outputs.length > 0));
  const content = (own: readonly Output[], claims: readonly Claim[], about: AssetName, dropped?: Dataset): Content => {
    const named = new Set(
      [
        ...own.flatMap(({ asset, feeds = [] }) => [asset, ...feeds.map(({ from }) => from)]),
        ...claims.flatMap((claim) => (claim.kind === "edge" ? claim.from : [])),
      ].map(nameKey),
    );
    const written = dropped
      ? [dropped]
      : gist.outputs.filter((dataset) => own.some(({ asset }) => nameKey(asset) === nameKey(dataset)));
    const read = inputs.filter((dataset) => named.has(nameKey(dataset)));
    const traits = [
      ...jobClaims(job, facets),
      ...read.flatMap((dataset) => datasetClaims(dataset, isDbt(gist) ? "dbt" : "reader")),
      ...written.flatMap((dataset) => [
        { kind: "asset" as const, asset: nameOf(dataset) },
        ...datasetClaims(dataset, isDbt(gist) ? "dbt" : dropped ? "reader" : "writer"),
      ]),
    ];
    const logic = own.flatMap((output) => output.logic ?? []);
    const keeps = [job, ...read.map(nameOf), ...written.map(nameOf)];
    return {
      source,
      environment,
      mode: replaces ? "full" : "additive",
      claims: [...claims, ...traits],
      logic,
      gaps: gapsOf(gist, about),
      keeps,
    };
  };
  const claimsOf = (output: Output): Claim[] => {
    const renamed = renameClaims(
      gist.outputs.find((one) => nameKey(one) === nameKey(output.asset)),
      { via: job, basis, evidence: evidence("rename") },
    );
    return [...edgesInto(output).filter(({ from }) => renamed.length === 0 || from !== job), ...renamed];
  };

  const drops = gist.outputs
    .filter((dataset) => changeOf(dataset) === "DROP")
    .map((dataset) => ({
      scope: `drop ${nameKey(job)} ${nameKey(dataset)}`,
      content: content([], [{ kind: "lifecycle", asset: nameOf(dataset), change: "drop" }], nameOf(dataset), dataset),
    }));
  // Inputs that feed no output end at the job.
  const ending = outputs.every(({ by }) => by === "lineage") ? unplaced : [];
  const reads = ending.map(
    (from): Claim => ({ kind: "edge", from, to: job, basis, evidence: evidence("inputs", facets.sql?.query) }),
  );
  if (type === "JOB") {
    // No facet gives a job's other names, so those of an exported dbt job are worked out again.
    const aliases = outputs.flatMap(({ asset }) => dbtJobAliases(job, asset));
    const claims = [...outputs.flatMap(claimsOf), ...reads, ...aliases];
    return [
      {
        scope: `job ${nameKey(job)}${claims.length + outputs.length > 0 ? "" : " facets"}`,
        content: content(outputs, claims, job),
      },
      ...drops,
    ];
  }
  const alone = reads.length > 0 || outputs.length + drops.length === 0;
  return [
    ...outputs.map((output) => ({
      scope: `run ${nameKey(job)} ${nameKey(output.asset)}`,
      content: content([output], claimsOf(output), output.asset),
    })),
    ...(alone ? [{ scope: `run ${nameKey(job)}`, content: content([], reads, job) }] : []),
    ...drops,
  ];
}

/** The assets that an event writes, drops or gives another name; its job, where there are none. */
export function outputsNamedBy(gist: Gist): AssetName[] {
  const names = contentsOf(gist).flatMap(({ content: { claims, logic } }) => [
    ...claims.flatMap((claim) => (claim.kind === "edge" ? claim.to : claim.kind === "same" ? claim.as : [])),
    ...logic.flatMap((one) => ("only" in one && one.only) || []),
  ]);
  const written = [...gist.outputs.map(nameOf), ...names].filter((name) => !name.job || name.name !== gist.job?.name);
  return written.length > 0 || !gist.job
    ? written
    : [{ namespace: gist.job.namespace, name: gist.job.name, job: true }];
}
