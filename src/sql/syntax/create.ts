import type { Definition } from "../lineage.ts";
import type { Action, Create } from "./actions.ts";
import { generated } from "./column-definition.ts";
import { type Clauses, parseClauses } from "./create-clauses.ts";
import { historyOf } from "./create-origins.ts";
import type { Cursor } from "./cursor.ts";
import { words } from "./keywords.ts";
import { parseReference } from "./names.ts";
import { plainName, type Query, type Reference } from "./tree.ts";

const PATH_OPTIONS = ["location", "external_location", "path", "uris"];
const TEMPORARY = words("TEMP TEMPORARY VOLATILE");
const STORES_ROWS = words("MATERIALIZED LIVE PROJECTION WINDOW");
/** Options and engines by which a table shows the rows of another system. */
const REMOTE_FORMATS =
  /^(jdbc|mysql|postgresql|sqlserver|redshift|snowflake|bigquery|mongo(db)?|elasticsearch|kafka)$|storagehandler$/i;

function locationsOf(clauses: Clauses, what: Definition["kind"]): Reference[] {
  // A connector's options are left to the caller, which knows the connector.
  if (clauses.options.has("connector") || what === "view") return clauses.locations;
  const paths = PATH_OPTIONS.flatMap((key) => clauses.options.get(key)?.split(",") ?? []);
  return [
    ...clauses.locations,
    ...paths.filter(Boolean).map((text): Reference => ({ kind: "path", parts: [{ text, quoted: true }] })),
  ];
}

/** The Kafka topic at the other end of a connector. Any other connector gives a gap. */
export function topicOf(cursor: Cursor, options: ReadonlyMap<string, string>, writes: boolean): Definition["topic"] {
  const connector = options.get("connector")?.toLowerCase();
  if (!cursor.rules.connectors || connector === undefined || /^(datagen|blackhole)$/.test(connector)) return undefined;
  const name = options.get("topic");
  if (name && connector.endsWith("kafka")) return { name, writes };
  if (writes) cursor.gap("sql-sent-elsewhere", { destination: "another system" });
  else cursor.gap("sql-filled-elsewhere", { origin: "another system" });
  return undefined;
}

function refuseEmpty(cursor: Cursor, start: number, clauses: Clauses, modifiers: readonly string[]): void {
  const { what, query, like, columns, partitions, options, locations, parents, more } = clauses;
  const count =
    columns.length +
    partitions.length +
    options.size +
    locations.length +
    parents.length +
    more.length +
    cursor.gaps.length;
  if (query || like || count > 0 || what === "stage" || modifiers.includes("EVENT")) return;
  if (cursor.index === start && cursor.dialect === "databricks") return;
  const isExplained = cursor.tokens
    .slice(start, cursor.index)
    .some(({ key }) => /^(\(|USING|OF|FROM|COMMENT|STORED)$/.test(key));
  if (!isExplained || (what === "view" && !modifiers.includes("MATERIALIZED"))) cursor.fail("columns or a query");
}

function isTemporary(
  cursor: Cursor,
  { options, like, locations, what }: Clauses,
  modifiers: readonly string[],
): boolean {
  const connected = options.has("connector") || options.has("connector.type") || options.has("kafka_topic");
  if (
    connected ||
    (cursor.dialect === "flink" && like) ||
    (what === "stage" && (locations.length > 0 || options.has("path")))
  )
    return false;
  return modifiers.some((word) => TEMPORARY.has(word));
}

/** A recursive view reads itself as a recursive CTE of the same name. */
function asRecursive({ parts }: Reference, { columns }: Clauses, query: Query): Query {
  const name = parts.at(-1) ?? plainName("");
  const cte = { name, columns: columns.map(({ name: text, quoted }) => ({ text, quoted })), generated: [], query };
  return { kind: "with", recursive: true, ctes: [cte], scalars: [], body: query };
}

/** What follows `CREATE ... TABLE`, `VIEW`, `STREAM` or `STAGE`. */
export function parseCreate(cursor: Cursor, what: Definition["kind"], modifiers: readonly string[]): Action[] {
  const ifAbsent = cursor.take("IF", "NOT", "EXISTS");
  const named = parseReference(cursor);
  const table: Reference = what === "stage" ? { ...named, kind: "stage" } : named;
  const start = cursor.index;
  const clauses = parseClauses(cursor, table, what);
  const { query, like, ownOptions, options, to, parents, partitionKeys, format, more } = clauses;
  if (more[0]?.kind === "semantic") return more;
  refuseEmpty(cursor, start, clauses, modifiers);
  const isRemote =
    cursor.dialect !== "clickhouse" && !query && REMOTE_FORMATS.test(format ?? options.get("engine") ?? "");
  if (modifiers.includes("FOREIGN") || isRemote) cursor.gap("sql-filled-elsewhere", { origin: "a foreign server" });
  if (to && query) return [{ kind: "query", query: { kind: "insert", table: to, byName: true, query } }];
  const columns = query ? clauses.columns : [...clauses.columns, ...clauses.partitions];
  const create: Create = {
    kind: "create",
    table,
    what,
    ifAbsent,
    columns,
    query: query && modifiers.includes("RECURSIVE") ? asRecursive(table, clauses, query) : query,
    like,
    likeAt: clauses.likeAt,
    ownOptions,
    parents,
    partitionKeys,
    format,
    temporary: isTemporary(cursor, clauses, modifiers),
    // ksqlDB takes the value's columns from the registry when only keys are declared.
    inferred:
      cursor.dialect === "ksql" &&
      cursor.tokens.slice(start, cursor.index).filter(({ key }) => key === "KEY").length >= columns.length,
    partition: cursor.tokenAt(start).key === "PARTITION" && cursor.tokenAt(start + 1).key === "OF",
    isPlainView: what === "view" && !modifiers.some((word) => STORES_ROWS.has(word)),
    locations: locationsOf(clauses, options.has("path") ? "table" : what),
    options: Object.fromEntries(options),
    description: clauses.description ?? options.get("description") ?? options.get("comment"),
    topic: topicOf(cursor, options, false),
  };
  return [create, ...generated(table, columns), ...(query ? [] : historyOf(cursor, start, table)), ...more];
}
