import { type AssetName, PRODUCTION } from "./assets.ts";
import { type Namespace, parseNamespace, withUsualAzureHost } from "./namespaces.ts";
import { isOpaque, OPAQUE_NAMESPACE, RESTRICTED } from "./opaque.ts";
import { withoutPartitions, withoutShard } from "./partitions.ts";
import { factsOf } from "./platforms.ts";

/** A name in the one form in which it is compared. */
export interface Identity {
  /** Equal for two spellings of one name in one environment. */
  readonly key: string;
  readonly environment: string;
  readonly namespace: Namespace;
  /** As it is shown: folded where the platform folds. */
  readonly name: string;
  /** As it is compared. */
  readonly folded: string;
  readonly leaf: string;
  /** How many the name has. */
  readonly dots: number;
  readonly job: boolean;
  /** Its name says that it does not outlive a job. */
  readonly temporary: boolean;
  /** The user's patterns leave it out. */
  readonly excluded: boolean;
}

/** The user's rules for names. They apply on reading, so changing one needs no new scan. */
export interface NameRules {
  /** Namespaces that are other addresses of one system, each to its main one, in `parseNamespace`'s spelling. */
  readonly hosts: ReadonlyMap<string, string>;
  /** When there are any, a name that matches none is left out. */
  readonly include: readonly RegExp[];
  readonly exclude: readonly RegExp[];
  /** The first that matches sets the environment. */
  readonly environments: readonly { readonly pattern: RegExp; readonly environment: string }[];
}

export const NO_RULES: NameRules = { hosts: new Map(), include: [], exclude: [], environments: [] };

/** A name pattern: `*` is any text and `?` one character, in any case. */
export function compilePattern(pattern: string): RegExp {
  const literal = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\*+/g, ".*").replaceAll("?", ".")}$`, "is");
}

/** A pattern may speak of the name alone, or of `namespace/name`. */
export function matchesAny(patterns: readonly RegExp[], namespace: string, name: string): boolean {
  return patterns.some((pattern) => pattern.test(name) || pattern.test(`${namespace}/${name}`));
}

/** OpenLineage ends the job of every dbt model so. Filed under "run", a question about one model would load them all. */
const DBT_RUN = ".build.run";

/** PostgreSQL indexes no value of more than about 2,700 bytes. */
export function fitsIndex(text: string): boolean {
  return text.length < 800 || new TextEncoder().encode(text).length <= 2400;
}

/** The last part of a name, in lower case. All names that a rule could join share it, so the store files them by it. */
export function leafOf(spelt: string): string {
  const name = spelt.endsWith(DBT_RUN) && spelt.split(".").length > 4 ? spelt.slice(0, -DBT_RUN.length) : spelt;
  const leaf = name.slice(Math.max(name.lastIndexOf("."), name.lastIndexOf("/")) + 1).toLowerCase() || "/";
  return fitsIndex(leaf) ? leaf : [...leaf].slice(0, 400).join("");
}

/** The leaf under which all of a platform's schemas and aliases are also filed, for logic that chooses by pattern. */
export function leafOfPlatform(platform: string): string {
  return `*${platform.toLowerCase().replace(/\W/g, "")}`;
}

/** BigQuery's tools write `project:dataset.table`. The colon of a project in a domain, `example.com:project`, stays. */
const PROJECT_COLON = /:(?=[^.:]+\.[^.:]+$)/;

/** The name of the dataset that this one is a partition or shard of, else the name itself, without quotes. */
export function datasetName(name: string, platform: string): string {
  const facts = factsOf(platform);
  // A typed name may be a whole address.
  if (platform === "abfss") return withoutPartitions(withUsualAzureHost(name));
  if (facts.paths || /\/[\w.-]+=/.test(name)) return withoutPartitions(name);
  const unquoted = facts.qualified && /["`[\]]/.test(name) ? name.replace(/["`]|(?<=^|\.)\[|\](?=\.|$)/g, "") : name;
  return platform === "bigquery" ? withoutShard(unquoted.replace(PROJECT_COLON, ".")) : unquoted;
}

const TEMPORARY =
  /(?:^|\.)(?:#|pg_temp(?:_\d+)?\.|global_temp\.|_session\.|_(?:script)?[0-9a-f]{40}\.)|__dbt_(?:tmp|backup)\d*$/i;

// A store holds few namespaces and very many names.
const namespaces = new Map<string, Namespace>();

function namespaceOf(spelt: string): Namespace {
  if (namespaces.size > 10_000) namespaces.clear();
  const known = namespaces.get(spelt) ?? parseNamespace(spelt);
  namespaces.set(spelt, known);
  return known;
}

function dotsIn(name: string): number {
  let count = 0;
  for (let at = name.indexOf("."); at >= 0; at = name.indexOf(".", at + 1)) count++;
  return count;
}

const OPAQUE: Namespace = { text: OPAQUE_NAMESPACE, platform: RESTRICTED, bare: false };

/** The user's rules have been applied to the name that it stands for. */
function opaqueIdentity(name: string, job: boolean, environment: string): Identity {
  const key = `${OPAQUE_NAMESPACE}${name}`;
  return {
    key,
    environment,
    namespace: OPAQUE,
    name,
    folded: name,
    leaf: key,
    dots: dotsIn(name),
    job,
    temporary: false,
    excluded: false,
  };
}

interface Identified {
  readonly namespace: string;
  readonly environment: string;
  readonly rules: NameRules;
  readonly identity: Identity;
  readonly next: Identified | undefined;
}

// Each step of a scan asks about the same few names, one scope after another.
const recent = new Map<string, Identified>();
const [MOST_RECENT, MOST_NAMESAKES] = [4000, 6];

export function identify(spelt: AssetName, given: string, rules: NameRules = NO_RULES): Identity {
  const { namespace, name, environment = given } = spelt;
  const first = recent.get(name);
  let namesakes = 0;
  for (let known = first; known; known = known.next, namesakes++) {
    const isSame = known.namespace === namespace && known.environment === environment && known.rules === rules;
    if (isSame && known.identity.job === (spelt.job === true)) return known.identity;
  }
  const identity = identityOf(spelt, environment, rules);
  if (recent.size >= MOST_RECENT) recent.clear();
  recent.set(name, { namespace, environment, rules, identity, next: namesakes < MOST_NAMESAKES ? first : undefined });
  return identity;
}

function identityOf(spelt: AssetName, environment: string, rules: NameRules): Identity {
  const job = spelt.job === true;
  if (isOpaque(spelt)) return opaqueIdentity(spelt.name, job, environment);
  const given = namespaceOf(spelt.namespace);
  const namespace = job
    ? { text: spelt.namespace, platform: given.platform, bare: false }
    : namespaceOf(rules.hosts.get(given.text) ?? given.text);
  const { caseRule, paths, qualified } = factsOf(job ? "" : namespace.platform);
  const dataset = job ? spelt.name : datasetName(spelt.name, given.platform);
  const name = caseRule === "upper" ? dataset.toUpperCase() : caseRule === "lower" ? dataset.toLowerCase() : dataset;
  const unrooted = paths && !namespace.bare ? name.replace(/^\/+/, "") : name;
  const folded = caseRule === "ignore" ? name.toLowerCase() : unrooted;
  const assigned = rules.environments.find(({ pattern }) => matchesAny([pattern], namespace.text, name));
  const home = assigned?.environment ?? environment;
  const included = job || rules.include.length === 0 || matchesAny(rules.include, namespace.text, name);
  return {
    key: `${job ? "j" : "d"}${home}\t${namespace.text}\t${folded}`,
    environment: home,
    namespace,
    name,
    folded,
    leaf: leafOf(dataset),
    dots: dotsIn(folded),
    job,
    temporary: !job && (namespace.platform === "inmemory" || (qualified === true && TEMPORARY.test(name))),
    excluded: !included || matchesAny(rules.exclude, namespace.text, name),
  };
}

/** Equal for two spellings of one name in one report, before the user's rules are applied. */
export function nameKey(spelt: AssetName): string {
  return identify(spelt, "").key;
}

/** The id that answers give an asset. It can be typed wherever a name can. */
export function idOf({ job, namespace, name, environment }: Identity): string {
  if (namespace === OPAQUE) return `${RESTRICTED}:${name}`;
  // Joined, it is one flat string, which sorts faster than the tree that a template makes.
  return [job ? "job:" : "", namespace.text, "/", name, environment === PRODUCTION ? "" : `@${environment}`].join("");
}
