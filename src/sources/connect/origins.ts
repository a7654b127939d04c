import { z } from "zod";
import { literalPattern, literalReplacement } from "../../model/java-regex.ts";
import type { Step } from "../../model/relay.ts";
import { KAFKA } from "../../model/streams.ts";
import { parseJson } from "../../source-kit/formats/json.ts";
import { actual, databaseAt, hostIn, mongoAt, qualified, serverAt } from "../../source-kit/names/databases.ts";
import { type Config, isTrue, listIn, type Origin, setting } from "./connector.ts";
import { debezium } from "./debezium.ts";
import { choosing, named, namesIn, unanchored } from "./steps.ts";

/** Confluent Cloud's connectors take a host and a database where the others take a URL. */
export function jdbcUrlIn(config: Config): string | undefined {
  const name = config.get("connector.class") ?? "";
  const driver = /postgres/i.test(name)
    ? "postgresql"
    : /mysql/i.test(name)
      ? "mysql"
      : /sqlserver/i.test(name)
        ? "sqlserver"
        : undefined;
  const [host = "", port, database = ""] = ["connection.host", "connection.port", "db.name"].map((key) =>
    config.get(key),
  );
  const url =
    setting(config, "connection.url", "azure.sql.dw.url") ??
    (driver && `jdbc:${driver}://${host}${port ? `:${port}` : ""}/${database}`);
  const warehouse = config.get("azure.sql.dw.database.name");
  return url && warehouse ? `${url};database=${warehouse}` : url;
}

function jdbc(config: Config): Origin {
  const reached = databaseAt(jdbcUrlIn(config)) ?? { namespace: "sql", qualifiers: [] };
  const schema = namesIn(config.get("schema.pattern") ?? "")?.[0];
  const isMySql = reached.namespace.split(":")[0] === "mysql";
  // MySQL's databases are JDBC's catalogs, and it has no schemas.
  const catalog = isMySql ? namesIn(config.get("catalog.pattern") ?? "")?.[0] : undefined;
  const inSchema = schema && !isMySql ? [...reached.qualifiers.slice(0, -1), schema] : reached.qualifiers;
  const qualifiers = catalog ? [catalog] : inSchema;
  const database = { ...reached, qualifiers };
  const { namespace } = database;
  const prefix = config.get("topic.prefix") ?? "";
  const text = setting(config, "query", "query.masked");
  if (text)
    return {
      from: { namespace, names: [] },
      query: { text, qualifiers },
      steps: [named(prefix)],
      keys: ["topic.prefix"],
    };

  const steps: Step[] = [{ kind: "route", pattern: "^.*?([^.]+)$", replacement: `${literalReplacement(prefix)}$1` }];
  const keys = ["table.whitelist", "table.include.list", "topic.prefix"];
  const names = listIn(config, "table.whitelist").map((name) => qualified(name.replace(/["`]/g, ""), database));
  if (names.length > 0) return { from: { namespace, names }, steps, keys };
  const patterns = listIn(config, "table.include.list");
  const anywhere = (pattern: string): string => `(?:.*\\.)?${unanchored(pattern)}`;
  const home = (schema ? qualifiers : qualifiers.slice(0, 1)).map((part) => `${literalPattern(part)}\\.`).join("");
  const selection = {
    include: [[`${home}.*`], ...(patterns.length > 0 ? [patterns.map(anywhere)] : [])],
    exclude: [...listIn(config, "table.blacklist").map(literalPattern), ...listIn(config, "table.exclude.list")].map(
      anywhere,
    ),
    qualifiers,
    // Without a prefix, every topic would look like one of its own.
    ...(prefix && {
      fromTopic: {
        pattern: `^${literalPattern(prefix)}([^.]+)$`,
        replacement: [...qualifiers.map(literalReplacement), "$1"].join("."),
      },
    }),
  };
  const listed = patterns.flatMap((pattern) => namesIn(pattern) ?? []).map((name) => qualified(name, database));
  return { from: { namespace, names: listed, selection }, steps, keys };
}

function mongo(config: Config): Origin {
  const [database, collection] = [actual(config.get("database")), actual(config.get("collection"))];
  const separator = config.get("topic.separator") ?? ".";
  const [prefix, suffix] = [config.get("topic.prefix"), config.get("topic.suffix")];
  const [before, after] = [prefix ? prefix + separator : "", suffix ? separator + suffix : ""];
  const parsed = parseJson(config.get("topic.namespace.map") ?? "{}");
  const map = Object.entries(
    z
      .record(z.string(), z.string())
      .catch({})
      .parse(parsed.kind === "value" && parsed.value),
  );
  // A whole namespace is looked up first, then its database, then the wildcard.
  const rank = (key: string): number => (key === "*" ? 3 : key.startsWith("/") ? 2 : key.includes(".") ? 0 : 1);
  const cases = map
    .filter(([, topic]) => topic !== "")
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(([key, topic]): [string, string] => {
      const spelt = literalReplacement(topic);
      if (rank(key) === 1) return [`${literalPattern(key)}\\.(.*)`, `${spelt}${separator}$1`];
      if (rank(key) !== 2) return [key === "*" ? ".*" : literalPattern(key), spelt];
      const filled = spelt
        .replaceAll("{db}", "$1")
        .replace(/\{(sep|coll|sep_coll|coll_sep|sep_coll_sep)\}/g, (_all, variable: string) =>
          variable
            .split("_")
            .map((part) => (part === "sep" ? separator : "$2"))
            .join(""),
        );
      return [`(?=([^.]+)\\.(.*))${unanchored(key.slice(1))}`, filled];
    });
  const selection = {
    include: [[`${database ? literalPattern(database) : "[^.]+"}\\..+`]],
    exclude: [],
    qualifiers: [],
    ...((prefix || database) && {
      fromTopic: {
        pattern: `^${literalPattern(before)}([^.]+)${literalPattern(separator)}(.+)${literalPattern(after)}$`,
        replacement: "$1.$2",
      },
    }),
  };
  const namespace = mongoAt(setting(config, "connection.uri", "connection.host"));
  return {
    from:
      database && collection
        ? { namespace, names: [`${database}.${collection}`] }
        : { namespace, names: [], selection },
    steps: [
      ...(isTrue(config, "publish.full.document.only")
        ? []
        : [{ kind: "move", moves: [["", "fullDocument"]] } as const]),
      ...choosing(cases, [{ kind: "route", pattern: "^([^.]+)\\.(.*)", replacement: `$1${separator}$2` }]),
      named(`${before}\${topic}${after}`),
    ],
    keys: ["database", "collection", "topic.prefix", "topic.namespace.map"],
  };
}

/** MirrorMaker 2. `active` is what it was seen to write, which names the source's topics without a scan of that cluster. */
function mirror(config: Config, active: readonly string[]): Origin {
  const cluster = (side: string): string =>
    serverAt(KAFKA, hostIn(setting(config, `${side}.cluster.bootstrap.servers`, `${side}.bootstrap.servers`)));
  const separator = config.get("replication.policy.separator") ?? ".";
  const policy = config.get("replication.policy.class") ?? "DefaultReplicationPolicy";
  const prefix = /Identity|Legacy/.test(policy) ? "" : `${config.get("source.cluster.alias") ?? "source"}${separator}`;
  const patterns = config.has("topics") ? listIn(config, "topics") : [".*"];
  const excluded = listIn(config, "topics.exclude", "topics.blacklist");
  // Only a policy that prefixes names can tell a topic that came from the target.
  const returning = `(?:.*${literalPattern(separator)})?${literalPattern(`${config.get("target.cluster.alias") ?? "target"}${separator}`)}.*`;
  // A list of exclusions replaces the default one, but the policy's internal topics are never copied.
  const unwanted = config.has("topics.exclude") || config.has("topics.blacklist") ? excluded : [".*\\.replica"];
  const exclude = [...unwanted, ".*[-.]internal|__.*|\\..*", ...(prefix ? [returning] : [])];
  const seen = active.flatMap((topic) => (topic.startsWith(prefix) ? topic.slice(prefix.length) : []));
  const names = [...new Set([...patterns.flatMap((pattern) => namesIn(pattern) ?? []), ...seen])];
  const known = /(?:Identity|Legacy|Default)ReplicationPolicy$/.test(policy);
  return {
    from: { namespace: cluster("source"), names, selection: { include: [patterns], exclude } },
    steps: [
      named(`${prefix}\${topic}`),
      ...(known ? [] : [{ kind: "opaque", doubt: `${policy} may name the copy otherwise` } as const]),
    ],
    keys: ["topics", "source.cluster.alias", "target.cluster.alias"],
    cluster: cluster("target") === KAFKA ? undefined : cluster("target"),
    housekeeping: ["heartbeats", `${prefix}heartbeats`],
  };
}

function file(config: Config): Origin {
  const from = { namespace: "file", names: [config.get("file") ?? "/dev/stdin"] };
  return { from, steps: [named(config.get("topic") ?? "")], keys: ["file", "topic"] };
}

const ORIGINS: readonly (readonly [RegExp, (config: Config, active: readonly string[]) => Origin])[] = [
  [/^Postgres(?:Connector|CdcSource\w*)$/, (config) => debezium("postgres", config)],
  [/^(?:MySql|MariaDb)(?:Connector|CdcSource\w*)$/i, (config) => debezium("mysql", config)],
  [/^SqlServer(?:Connector|CdcSource\w*)$/, (config) => debezium("mssql", config)],
  [/^OracleConnector$/, (config) => debezium("oracle", config)],
  [/^Db2Connector$/, (config) => debezium("db2", config)],
  [/^MongoDbConnector$/, (config) => debezium("mongodb", config)],
  [/^(?:Jdbc|Postgres|MySql|MicrosoftSqlServer)Source(?:Connector)?$/, jdbc],
  [/^(?:Mongo|MongoDbAtlas)Source(?:Connector)?$/, mongo],
  [/^MirrorSource(?:Connector)?$/, mirror],
  [/^FileStreamSource(?:Connector)?$/, file],
];

/** Undefined for a connector that is not known. */
export function originOf(className: string, config: Config, active: readonly string[]): Origin | undefined {
  return ORIGINS.find(([pattern]) => pattern.test(className))?.[1](config, active);
}
