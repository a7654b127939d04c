import type { AssetName } from "./assets.ts";
import type { SameClaim } from "./claims.ts";
import type { Identity } from "./names.ts";
import { withoutRunIds } from "./partitions.ts";
import { ANY_DATABASE, factsOf } from "./platforms.ts";
import { KAFKA_GROUPS } from "./streams.ts";

/** How much of a fuller name a shorter one is: surely it, if nothing else fits, or only perhaps. */
export type Fit = "fits" | "perhaps" | "no";

const DEFAULT_SCHEMAS: readonly string[] = ["public", "dbo", "main", "default"];

/** With no metastore, Spark names a table's catalog by a folder: `default.fines` in `s3://lake/warehouse`. */
function isTableOfFolder({ namespace: { text, platform }, name }: Identity): boolean {
  const isFolder = text.startsWith("file:/") || (factsOf(platform).paths === true && /:\/\/[^/]*\/./.test(text));
  return isFolder && /^[^/]+\.[^/]+$/.test(name);
}

export function isRelativeFile({ namespace, name }: Identity): boolean {
  return namespace.text === "file" && !name.startsWith("/");
}

/** A script knows the name of its Spark application, and not the namespace under which the runs are reported. */
const ANY_SPARK = "spark-application";

/** The job of a Spark application, with its name in snake case as OpenLineage's listener writes it. */
export function sparkApplication(appName: string): AssetName {
  const words = /[\s\-_]?((?<=.)[A-Z](?=[a-z\s\-_])|(?<=[^A-Z])[A-Z]|(?<=[\s\-_])[a-z\d])/g;
  return {
    namespace: ANY_SPARK,
    name: withoutRunIds(appName.replaceAll(".", "_").replace(words, "_$1").toLowerCase()),
    job: true,
  };
}

export function isSparkApplication({ job, namespace }: Identity): boolean {
  return job && namespace.text === ANY_SPARK;
}

/**
 * Whether `full` could be what `short` stands for: the same name with a host, a database or a default schema added.
 * A name with no schema only perhaps means a table in another schema: `staging.orders` is often built from `orders`.
 */
export function fitOf(short: Identity, full: Identity): Fit {
  if (short.key === full.key || short.job || full.job || short.environment !== full.environment) return "no";
  // A script gives a path from its working folder, and a run reports the whole of it.
  if (isRelativeFile(short))
    return full.namespace.text === "file" && full.name.startsWith("/") && full.name.endsWith(`/${short.name}`)
      ? "fits"
      : "no";
  const isOfFolder = isTableOfFolder(full);
  const facts = factsOf(isOfFolder ? "spark" : full.namespace.platform);
  const anyDatabase =
    (short.namespace.platform === ANY_DATABASE && facts.qualified === true) ||
    (isOfFolder && factsOf(short.namespace.platform).defaultSchema === "default");
  const samePlace = short.namespace.bare
    ? anyDatabase || short.namespace.platform === full.namespace.platform
    : short.namespace.text === full.namespace.text;
  if (!samePlace) return "no";
  const name = anyDatabase ? full.folded.toLowerCase() : full.folded;
  if (name === short.folded) return "fits";
  if (!facts.qualified || !name.endsWith(`.${short.folded}`)) return "no";
  if (short.folded.includes(".")) return "fits";
  const schema = name.split(".").at(-2)?.toLowerCase() ?? "";
  const isDefault =
    full.namespace.platform === ANY_DATABASE ? DEFAULT_SCHEMAS.includes(schema) : schema === facts.defaultSchema;
  return isDefault ? "fits" : "perhaps";
}

/** What two names of several parts must share for one to fit the other. Undefined for a name of one part. */
export function tailOf({ folded: whole, namespace }: Identity): string | undefined {
  const folded = namespace.text === "file" ? whole.slice(whole.lastIndexOf("/") + 1) : whole;
  const last = folded.lastIndexOf(".");
  return last <= 0 ? undefined : folded.slice(folded.lastIndexOf(".", last - 1) + 1).toLowerCase();
}

const DBT_JOB = /^(model|snapshot)\.(.+)$/;

/** What OpenLineage's `dbt-ol` calls the job that builds a table, in its default namespace: alone, and under `build`. */
export function dbtJobAliases(job: AssetName, table: AssetName): SameClaim[] {
  const [, type, path] = (job.namespace === "dbt" && DBT_JOB.exec(job.name)) || [];
  if (!path) return [];
  const stem = table.name.slice(0, table.name.lastIndexOf(".") + 1) + path;
  const endings = type === "snapshot" ? [".snapshot", ".build.snapshot"] : ["", ".build.run"];
  return endings.map((ending) => ({ kind: "same", asset: job, as: { ...job, name: stem + ending } }));
}

export function preference({ name, namespace, job }: Identity): number {
  // A consumer group that is a connector or an application goes by that one's name.
  if (namespace.platform === KAFKA_GROUPS) return namespace.bare ? -2 : -1;
  if (job && namespace.text === ANY_SPARK) return -1;
  if (namespace.text === "file" && !name.startsWith("/")) return 0;
  // A dbt job goes by its unique id, and not by one of the longer names that its runs are reported under.
  if (job && namespace.platform === "dbt" && DBT_JOB.test(name)) return 1100;
  const table = factsOf(namespace.platform).qualified === true && namespace.platform !== ANY_DATABASE;
  return (name.includes("/") ? 0 : 1000) + (table ? 100 : 0) + (namespace.bare ? 0 : 10) + name.split(".").length;
}

/** Orders an asset's names, the one to show first: a table before a path, hosted before bare, fuller before shorter. */
export function byPreference(a: Identity, b: Identity): number {
  return preference(b) - preference(a) || (a.key < b.key ? -1 : 1);
}
