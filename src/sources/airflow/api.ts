import { z } from "zod";
import type { AssetName } from "../../model/assets.ts";
import type { Claim } from "../../model/claims.ts";
import type { RunReading } from "../../model/readings.ts";
import type { ReportMode } from "../../model/reports.ts";
import { checked, instant, label } from "../../source-kit/formats/loose.ts";
import { text } from "../../source-kit/options.ts";
import { accessToken } from "../../source-kit/servers/access-token.ts";
import { type Api, checkedItems, eachItem, listByOffset, runState, runsOrGap } from "../../source-kit/servers/api.ts";
import type { HttpClient, HttpRequest } from "../../source-kit/servers/http.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { Finding, ScanContext } from "../../source-kit/source.ts";
import { assetShape, type Declared, edgesOfDag } from "./assets.ts";

export const airflowOptions = httpOptions.extend({
  /** Airflow's `[openlineage] namespace`, so that its events and its API speak of the same jobs. */
  jobNamespace: text.default("default"),
  /** How many of each DAG's latest runs are read. */
  runs: z.number().int().min(0).max(100).default(3),
});
type Options = z.output<typeof airflowOptions>;

// https://airflow.apache.org/docs/apache-airflow/stable/stable-rest-api-ref.html
const flag = z.boolean().nullish();
const dagShape = z.object({
  dag_id: z.string(),
  description: label,
  owners: z.array(z.string()).catch([]),
  tags: z.array(z.object({ name: z.string() })).catch([]),
  timetable_description: label,
  is_paused: flag,
  is_stale: flag,
  is_active: flag,
  has_import_errors: flag,
});
const tasksShape = z.object({
  tasks: z.array(
    z.object({
      task_id: z.string(),
      owner: label,
      operator_name: label,
      doc_md: label,
      downstream_task_ids: z.array(z.string()).catch([]),
    }),
  ),
});
const timed = { state: label, start_date: instant, end_date: instant };
const runsShape = z.object({ dag_runs: z.array(z.object({ dag_run_id: z.string(), ...timed })) });
const instanceShape = z.object({ task_id: z.string(), map_index: z.number().catch(-1), ...timed });

/** "airflow" is the owner of whatever has none. */
function ownersIn(given: readonly (string | undefined)[]): string[] | undefined {
  const owners = given.flatMap((one) => one?.split(",") ?? []).map((one) => one.trim());
  const real = owners.filter((one) => one !== "" && one !== "airflow");
  return real.length > 0 ? real.sort() : undefined;
}

function facts(given: Readonly<Record<string, string | false | null | undefined>>): Record<string, string> {
  return Object.fromEntries(Object.entries(given).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

export async function openAirflow(client: HttpClient, options: Options, context: ScanContext): Promise<Api> {
  const { username, password, token, jobNamespace: namespace } = options;
  const isThree = (await client.jsonIfFound("/api/v2/version", z.unknown())) !== undefined;
  const signIn = { path: "/auth/token", body: { username, password } };
  if (isThree && username && !token)
    await client.signIn(() => accessToken({ ...options, username: undefined }, context, signIn));
  const [api, assets] = isThree ? ["/api/v2", "assets"] : ["/api/v1", "datasets"];

  function list(path: string, field: string, query?: HttpRequest["query"]): Promise<unknown[]> {
    const page = z
      .looseObject({ total_entries: z.number().nullish() })
      .refine((answer) => Array.isArray(answer[field]), `expected a list of ${field}`)
      .transform((answer) => ({ items: [answer[field]].flat(), total: answer.total_entries ?? undefined }));
    return listByOffset(client, { path: api + path, query }, page);
  }

  async function runsOf(
    path: string,
    jobOf: (task?: string) => AssetName,
    edges: ReturnType<typeof edgesOfDag>,
  ): Promise<RunReading[]> {
    if (options.runs === 0) return [];
    const query = { limit: options.runs, order_by: isThree ? "-run_after" : "-execution_date" };
    const readings: RunReading[] = [];
    for (const run of (await client.json({ path: `${api}${path}/dagRuns`, query }, runsShape)).dag_runs) {
      const parent = { job: jobOf(), id: run.dag_run_id };
      const reading = ({ state = "", start_date, end_date }: z.output<z.ZodObject<typeof timed>>): RunReading => ({
        kind: "run",
        ...parent,
        state: runState(state),
        start: start_date,
        end: end_date,
      });
      readings.push(reading(run));
      for (const item of await list(
        `${path}/dagRuns/${encodeURIComponent(parent.id)}/taskInstances`,
        "task_instances",
      )) {
        const task = checked(instanceShape, item);
        const job = jobOf(task.task_id);
        const outputs = edges.flatMap(({ from, to, via }) => ((via ?? from).name === job.name && !to.job ? to : []));
        const id = task.map_index < 0 ? parent.id : `${parent.id} ${task.map_index}`;
        // A task that waits for its turn has no state yet.
        if (task.state) readings.push({ ...reading(task), job, id, parent, outputs });
      }
    }
    return readings;
  }

  async function readDag(
    dag: z.output<typeof dagShape>,
    declared: readonly Declared[],
    place: string,
    mode: ReportMode,
  ): Promise<Finding[]> {
    const { dag_id: id, description, owners, tags, is_paused, timetable_description: schedule } = dag;
    if (dag.has_import_errors) throw new Error("its file has an import error.");
    if (dag.is_stale || dag.is_active === false) return [];
    const jobOf = (task?: string): AssetName => ({
      namespace,
      name: task === undefined ? id : `${id}.${task}`,
      job: true,
    });
    const path = `/dags/${encodeURIComponent(id)}`;
    const job = { kind: "asset", assetKind: "job", url: client.url + path } as const;
    const { tasks } = await client.json(`${api}${path}/tasks`, tasksShape);
    const edges = edgesOfDag(id, declared, jobOf, job.url);
    const claims: Claim[] = [
      {
        ...job,
        asset: jobOf(),
        description,
        owners: ownersIn(owners),
        tags: tags.map(({ name }) => name).sort(),
        properties: facts({ schedule, paused: is_paused && "true" }),
      },
      ...tasks.map(({ task_id, owner, operator_name: operator, doc_md, downstream_task_ids: next }) => ({
        ...job,
        asset: jobOf(task_id),
        description: doc_md,
        owners: ownersIn([owner]),
        properties: facts({ operator, "followed by": next.toSorted().join(", ") }),
      })),
      ...edges,
    ];
    const { runs: readings, gaps } = await runsOrGap(jobOf(), runsOf(path, jobOf, edges), context);
    return [{ kind: "account", scope: place, place, mode, claims, readings, gaps }];
  }

  const need = (what: string, path: string): Api["needs"][number] => ({
    need: `list ${what}`,
    request: { path: api + path, query: { limit: 1 } },
    advice: `The user needs "can read" on ${what}, as the Viewer role has.${isThree ? "" : " Airflow 2 also needs basic_auth among its auth_backends."}`,
  });
  return {
    needs: [
      need("DAGs", "/dags"),
      need(assets, `/${assets}`),
      need("DAG runs", "/dags/~/dagRuns"),
      need("task instances", "/dags/~/dagRuns/~/taskInstances"),
    ],
    async *scan() {
      // A DAG whose file no longer imports is listed as gone, and must not lose its lineage for that.
      const dags = await list("/dags", "dags", {
        order_by: "dag_id",
        [isThree ? "exclude_stale" : "only_active"]: false,
      });
      const { items: declared, failures } = await checkedItems(await list(`/${assets}`, assets), assetShape, {
        ...context,
        what: "Airflow asset",
        idField: "id",
      });
      yield* failures;
      // An asset that could not be read may have been any DAG's.
      const mode = failures.length > 0 ? "additive" : "full";
      yield* await eachItem(dags, { ...context, what: "Airflow DAG", idField: "dag_id" }, (item, place) =>
        readDag(checked(dagShape, item), declared, place, mode),
      );
    },
  };
}
