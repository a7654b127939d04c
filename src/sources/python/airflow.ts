import { writtenBy } from "./job.ts";
import { either } from "./values.ts";
// https://airflow.apache.org/docs/apache-airflow/stable/core-concepts/dags.html

import type { AssetName } from "../../model/assets.ts";
import { gap } from "../../model/gaps.ts";
import { EMPTY, type Frame, obscured, stacked } from "../../source-kit/frames/frame.ts";
import { nameOfUri } from "../airflow/assets.ts";
import { renderedFor } from "./airflow-templates.ts";
import { copyOf, endOf, type Task, tablesIn, warehouseFor } from "./airflow-transfers.ts";
import { evidenceAt, filesNamed, finish, type Job, partOf, runTime, write } from "./job.ts";
import type { Decorated } from "./scope.ts";
import { isSql, runSql } from "./sql.ts";
import {
  argument,
  type Call,
  concatenated,
  HOLE,
  itemsOf,
  type Position,
  plain,
  text,
  textsOf,
  UNKNOWN,
  type Value,
} from "./values.ts";
import { noteGiven, type World } from "./world.ts";

/** What Airflow's OpenLineage provider calls it by default, so that code, runs and the API speak of the same jobs. */
const JOBS = "default";
const SQL_FILE = /^[^\s]*\.[hs]ql$|\.sql\.j2$/;
const OTHER_NAMES: Readonly<Record<string, string>> = {
  GenericTransfer: "SqlToSql",
  BigQueryCreateExternalTableOperator: "GCSToBigQuery",
  S3CopyObjectOperator: "S3ToS3",
  S3FileTransformOperator: "S3ToS3",
};

function entriesOf(value: Value | undefined): ReadonlyMap<string, Value> {
  return value?.kind === "dict" || value?.kind === "object" ? value.entries : new Map();
}

function defineDag(call: Call, job: Job, name?: string): Value {
  const [defaults, params, macros] = ["default_args", "params", "user_defined_macros"].map((key) =>
    entriesOf(call.named.get(key)),
  );
  const id = argument(call, 0, "dag_id");
  // What gave the DAG its settings has no part in what its tasks write.
  job.called.clear();
  job.dag = {
    id: id ? plain(id) : name,
    defaults: defaults ?? new Map(),
    params: params ?? new Map(),
    macros: macros ?? new Map(),
    schedule: call.named.get("schedule"),
  };
  return { kind: "outside", path: "DAG()" };
}

/** The assets among a task's inlets or outlets. A condition over assets is the list of them. */
function assetsIn(value: Value | undefined, job: Job, at: Position): AssetName[] {
  return itemsOf(value).flatMap((one) => {
    const uris = textsOf(entriesOf(one).get("uri"));
    if (uris.some((uri) => uri.includes(HOLE))) runTime(job, "An inlet or outlet", at);
    return uris.flatMap((uri) => (uri.includes(HOLE) ? [] : nameOfUri(uri)));
  });
}

function declareEnds({ job, at, first }: Task): void {
  const [inlets = [], outlets = []] = ["inlets", "outlets"].map((key) => assetsIn(first(key), job, at));
  const starters = assetsIn(
    { kind: "list", items: itemsOf(job.dag?.schedule).filter((one) => entriesOf(one).has("uri")) },
    job,
    at,
  );
  const isUnpaired = inlets.length > 1 && outlets.length > 1;
  const doubt = isUnpaired ? "the task does not say which of its inlets feeds which outlet" : undefined;
  const edge = (from: AssetName, to: AssetName, why?: string): void => {
    const via = from.job || to.job ? undefined : job.asset;
    job.account.claims.push({
      kind: "edge",
      from,
      to,
      via,
      basis: "declared",
      doubt: why,
      evidence: evidenceAt("inlets and outlets", at),
    });
  };
  for (const to of outlets.length > 0 ? outlets : [job.asset]) for (const from of inlets) edge(from, to, doubt);
  for (const to of inlets.length === 0 ? outlets : []) {
    for (const from of starters) edge(from, to, "the asset starts the DAG, which need not read it");
    if (starters.length === 0) edge(job.asset, to);
  }
}

/** `{ projectId, datasetId, tableId }` */
function tableOf(reference: Value | undefined): Value | undefined {
  const parts = ["projectId", "datasetId", "tableId"].flatMap((key) => entriesOf(reference).get(key) ?? []);
  return parts.length > 0
    ? concatenated(parts.flatMap((part, at) => (at === 0 ? part : [text("."), part])))
    : undefined;
}

function runOperator(operator: string, task: Task, render: (value: Value) => Value, world: World): void {
  const { job, at, first } = task;
  const [, from, to] = /^(\w+?)To([A-Z]\w*?)(?:Transfer)?(?:Operator)?$/.exec(OTHER_NAMES[operator] ?? operator) ?? [];
  const warehouse = warehouseFor(from ?? operator, task);
  // BigQuery's jobs: https://cloud.google.com/bigquery/docs/reference/rest/v2/Job#JobConfiguration
  const config = new Map([...entriesOf(first("configuration")).values()].flatMap((one) => [...entriesOf(one)]));
  const tables = (value: Value | undefined): AssetName[] =>
    itemsOf(value).flatMap((one) => tablesIn(render(tableOf(one) ?? one), warehouse, task));
  const files = (value: Value | undefined): AssetName[] => (value ? filesNamed(job, render(value), at) : []);
  const run = (given: Value): Frame => {
    const path = textsOf(given).find((one) => SQL_FILE.test(one));
    const sql = path === undefined ? given : world.fileText(path);
    if (!sql)
      job.account.gaps.push(
        gap("python-sql-file", { path: path?.replaceAll(HOLE, "*") ?? "" }, { ...at, about: job.asset }),
      );
    return sql ? runSql(job, render(sql), warehouse, at) : EMPTY;
  };
  const isSqlOperator = /sql|query|snowflake|hive|redshift|athena|trino|presto|oracle|postgres/i.test(operator);
  const statements = itemsOf(config.get("query") ?? first("sql hql bql select_query") ?? first("query")).filter(
    (one) => isSqlOperator || textsOf(one).some((sql) => isSql(sql) || SQL_FILE.test(sql)),
  );
  for (const one of itemsOf(first("preoperator"))) run(one);
  const stage =
    operator.startsWith("CopyFromExternalStage") || operator.startsWith("S3ToSnowflake") ? first("stage") : undefined;
  const sources = [
    ...tables(config.get("sourceTable") ?? config.get("sourceTables")),
    ...files(config.get("sourceUris")),
    ...(stage
      ? tablesIn(stage, warehouseFor(operator, task), task)
      : from && statements.length === 0
        ? (endOf(from, "from", task) ?? [])
        : []),
  ];
  const targets = [
    ...tables(config.get("destinationTable") ?? (to ? undefined : first("destination_dataset_table"))),
    ...files(config.get("destinationUris")),
    ...((to && endOf(to, "to", task)) || []),
  ];
  const frame = stacked([...statements.map(run), copyOf(sources)]);
  if (to && (targets.length === 0 || sources.length + statements.length === 0))
    job.account.gaps.push(gap("python-library", { library: operator }, { ...at, about: targets[0] ?? job.asset }));
  job.reads.push({ frame: obscured(copyOf(sources)), evidence: evidenceAt(operator, at) });
  write(job, frame, targets, at);
}

/** Follows one task as a job of its own, named as Airflow names it. */
function asTask(
  id: Value | undefined,
  call: Call,
  world: World,
  work: (task: Task, render: (value: Value) => Value) => void,
): void {
  const { dag, asset: file, account } = world.job;
  const given = new Map([...(dag?.defaults ?? []), ...entriesOf(call.named.get("default_args")), ...call.named]);
  const name = dag?.id && plain(id) && `${dag.id}.${plain(id)}`;
  const job = partOf(world.job, name ? { namespace: JOBS, name, job: true } : file);
  const params: Value = { kind: "dict", entries: new Map([...(dag?.params ?? []), ...entriesOf(given.get("params"))]) };
  const names = new Map([...(dag?.macros ?? []), ["params", params]]);
  const render = (value: Value): Value => renderedFor(value, names, job);
  const first = (keys: string): Value | undefined => {
    const value = keys
      .split(" ")
      .map((key) => given.get(key))
      .find((one) => one && one.kind !== "constant");
    return value && render(value);
  };
  const owners = (plain(given.get("owner")) ?? "")
    .split(/\s*,\s*/)
    .filter((owner) => owner && owner.toLowerCase() !== "airflow");
  const [claimed, ran] = [account.claims.length, account.logic.length];
  const task = { job, at: call.at, first };
  const written = writtenBy(job, () => {
    work(task, render);
    declareEnds(task);
    finish(job);
  });
  if (account.claims.length === claimed && account.logic.length === ran) return;
  account.claims.push({ kind: "asset", asset: job.asset, assetKind: "job" });
  for (const asset of owners.length > 0 ? [job.asset, ...written] : [])
    account.claims.push({ kind: "asset", asset, owners });
}

export function airflowTask(operator: string, call: Call, world: World): Value {
  const { named, at } = call;
  asTask(named.get("task_id"), call, world, (task, render) => {
    runOperator(operator, task, render, world);
    const callable = named.get("python_callable");
    const given = {
      args: itemsOf(named.get("op_args")).map(render),
      named: new Map([...entriesOf(named.get("op_kwargs"))].map(([key, one]) => [key, render(one)])),
      at,
    };
    if (callable?.kind === "function") world.within(task.job, () => callable.call(given));
    noteGiven(
      [...named].flatMap(([key, value]) =>
        /^(?:task_id|sql|hql|query|configuration|dag)$|conn_id$/.test(key) ||
        task.job.reads.some(({ frame }) => frame.inputs.length > 0)
          ? []
          : value,
      ),
      at,
      task.job,
    );
  });
  return { kind: "outside", path: `${operator}()` };
}

/** What a call of one of Airflow's classes gives. Undefined for any other call. */
export function callAirflow(path: string, call: Call, world: World): Value | undefined {
  const name =
    path
      .replace(/\.partial$/, "")
      .split(".")
      .at(-1) ?? "";
  const holding = (uri: Value | undefined): Value => ({ kind: "object", entries: new Map([["uri", uri ?? UNKNOWN]]) });
  if (call.named.has("task_id") && /^[A-Z]/.test(name)) return airflowTask(name, call, world);
  if (!path.startsWith("airflow")) return undefined;
  if (name === "DAG") return defineDag(call, world.job);
  if (name === "Param") return argument(call, 0, "default");
  if (/^(?:Dataset|Asset|File)$/.test(name))
    return holding(call.named.get("uri") ?? call.args.at(-1) ?? argument(call, 0, "url", "name"));
  return /^(?:Dataset|Asset)(?:All|Any)$/.test(name) ? { kind: "list", items: call.args.flatMap(itemsOf) } : undefined;
}

/** `@dag`, `@task` and `@asset`. A task is followed where its DAG calls it, so that frames pass from one to the next. */
export function airflowDecorator({ path, call, definition, value, session }: Decorated): Value {
  if (value.kind !== "function") return value;
  const { name } = definition;
  if (path.endsWith(".dag")) {
    const start = (given: Call): Value => {
      defineDag(call, session.job, name);
      return value.call(given);
    };
    session.defined(definition, () => void start({ args: [], named: new Map(), at: call.at }));
    return { ...value, call: start };
  }
  const own: Value = { kind: "object", entries: new Map([["uri", call.named.get("uri") ?? text(name)]]) };
  const isAsset = path.endsWith(".asset");
  const named = new Map(isAsset ? [...call.named, ["outlets", own]] : call.named);
  const start = (given: Call): Value => {
    if (isAsset) defineDag(call, session.job, name);
    asTask(named.get("task_id") ?? text(name), { ...call, named }, session, () => undefined);
    return value.call(given);
  };
  session.defined(definition, () => void start({ args: [], named: new Map(), at: call.at }));
  const task: Value = { ...value, call: start, members: new Map() };
  for (const method of ["override", "partial"]) task.members?.set(method, { kind: "function", call: () => task });
  task.members?.set("expand", {
    kind: "function",
    call: (given) =>
      start({ ...given, named: new Map([...given.named].map(([key, one]) => [key, either(itemsOf(one))])) }),
  });
  return isAsset ? own : task;
}
