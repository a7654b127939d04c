import type { AssetName } from "../../model/assets.ts";
import type { Evidence } from "../../model/claims.ts";
import { messageOf } from "../../model/failure.ts";
import { once } from "../../model/once.ts";
import { addGap, type OpenAccount } from "../../source-kit/frames/account.ts";
import { EMPTY, type Frame, frameOf, stacked } from "../../source-kit/frames/frame.ts";
import { addQuery, sqlLogic } from "../../source-kit/frames/queries.ts";
import { connectionOfKeys, fileNamed, tableIn, warehouseOf } from "../../source-kit/names/warehouse.ts";
import type { Settings } from "../../source-kit/source.ts";
import { evaluate, loaded, type Scope } from "./m-evaluate.ts";
import { parseM } from "./m-syntax.ts";
import { type Host, UNKNOWN, type Value } from "./m-values.ts";
import type { Model, ModelTable, PartitionSource } from "./tabular.ts";

/** The display name of a data source often tells an older server than its address does. */
function valueOfDataSource({
  connectionString,
  provider,
  connectionDetails: details,
}: Model["dataSources"][number]): Value {
  if (connectionString) return { kind: "server", connection: connectionOfKeys(connectionString, provider) };
  const { server: host, database, path, url } = details?.address ?? {};
  const location = path ?? url;
  return location
    ? { kind: "file", asset: fileNamed(location) }
    : { kind: "server", connection: { product: details?.protocol, host, database } };
}

/** The rows that a table's partitions load. Queries that it builds on are followed afresh, so its gaps are its own. */
export function frameOfPartitions(
  account: OpenAccount,
  model: Model,
  table: ModelTable,
  where: { readonly asset: AssetName; readonly evidence: Evidence; readonly settings: Settings },
): Frame {
  const { asset, settings } = where;
  const evidence = { ...where.evidence, line: table.partitions[0]?.line };
  const queries = new Map<string, Frame>();
  const host: Host = {
    settings,
    gap: (code, params) => addGap(account, code, params, evidence, asset),
    query(sql, connection) {
      const own = { ...asset, name: `${asset.name}/query ${queries.size + 1}` };
      const key = JSON.stringify([sql, connection]);
      const frame =
        queries.get(key) ?? addQuery(account, sqlLogic(sql, warehouseOf(connection, settings), evidence), own);
      queries.set(key, frame);
      return frame;
    },
  };
  const scope: Scope = once((name: string) => {
    const dataSource = model.dataSources.find((one) => one.name === name);
    if (dataSource) return valueOfDataSource(dataSource);
    const shared = model.expressions.find((one) => one.name === name);
    const text = (shared ?? model.tables.find((one) => one.name === name)?.partitions[0]?.source)?.expression;
    return text === undefined ? undefined : evaluate(parseM(text), scope, host);
  }, UNKNOWN);
  const frameOfSource = ({
    expression,
    query,
    dataSource,
    entityName,
    schemaName,
    expressionSource,
  }: PartitionSource): Frame => {
    if (expression) return loaded(evaluate(parseM(expression), scope, host), host);
    const server = scope(dataSource ?? expressionSource ?? "");
    if (server?.kind === "server" && query) return host.query(query, server.connection);
    if (server?.kind === "server" && entityName)
      return frameOf(tableIn(warehouseOf(server.connection, settings), [schemaName, entityName]));
    if (server?.kind === "file" && entityName)
      return frameOf({
        ...server.asset,
        name: [server.asset.name, "Tables", schemaName, entityName].filter(Boolean).join("/"),
      });
    host.gap("input-not-followed", { what: "The source of one of its partitions" });
    return EMPTY;
  };
  const sources = table.partitions
    .map(({ source }) => source)
    .filter(({ type }) => !/^(?:calculat|policyRange)/.test(type ?? ""));
  const policy = table.refreshPolicy?.sourceExpression;
  const frames = [
    ...sources.map((source) => () => frameOfSource(source)),
    ...(policy ? [() => loaded(evaluate(parseM(policy), scope, host), host)] : []),
  ];
  return stacked(
    frames.map((work) => {
      try {
        return work();
      } catch (error) {
        host.gap("language-broken", { language: "Power Query", cause: messageOf(error) });
        return EMPTY;
      }
    }),
  );
}
