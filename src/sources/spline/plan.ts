import { z } from "zod";
import type { AssetName } from "../../model/assets.ts";
import type { Claim } from "../../model/claims.ts";
import { type ColumnEdge, type How, kindOf } from "../../model/columns.ts";
import { nameOfPath } from "../../model/namespaces.ts";
import { assetOn } from "../../source-kit/catalogs/names.ts";
import { anyRecord, checked, idText, label, maybeList, recordOf } from "../../source-kit/formats/loose.ts";
import { type Row, textIn } from "../../source-kit/formats/rows.ts";
import { databaseAt, qualified } from "../../source-kit/names/databases.ts";
import type { Settings } from "../../source-kit/source.ts";

const operation = z.object({
  id: idText,
  name: label,
  childIds: maybeList(idText),
  output: z.array(idText).nullish().catch(undefined),
  params: anyRecord,
});
const derived = z.object({ id: idText, name: label, childRefs: z.unknown().optional(), extra: anyRecord });
const planShape = z.object({
  name: label,
  extraInfo: anyRecord,
  operations: z.object({
    write: operation.extend({ outputSource: z.string() }),
    reads: maybeList(operation.extend({ inputSources: z.array(z.string()) })),
    other: maybeList(operation),
  }),
  attributes: maybeList(derived),
  expressions: z.object({ functions: maybeList(derived) }).nullish(),
});
type Plan = z.output<typeof planShape>;

/** The parameters of an operation that decide its rows. */
const DECIDING: readonly (readonly [string, How])[] = [
  ["condition", "filter"],
  ["groupingExpressions", "group"],
  ["order", "sort"],
];

/** Attributes and expressions are numbered apart, so their ids are marked. */
function referencesIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  const { __attrId: attribute, __exprId: expression } = recordOf(value);
  if (attribute !== undefined && attribute !== null) return [`a${attribute}`];
  return expression !== undefined && expression !== null
    ? [`e${expression}`]
    : Object.values(value).flatMap(referencesIn);
}

function assetOf(uri: string, params: Row, context: Settings): AssetName {
  const identifier = recordOf(recordOf(params.table).identifier);
  const table = textIn(identifier, "table");
  if (table) return assetOn("hive", `${textIn(identifier, "database") ?? "default"}.${table}`, context);
  if (uri.startsWith("kafka:")) return assetOn("kafka", uri.replace(/^kafka:(?:\/\/[^/]*\/)?/, ""), context);
  // The agent puts the table after the connection's URL.
  const cut = uri.lastIndexOf(":");
  const database = databaseAt(uri.slice(0, cut));
  return database ? { namespace: database.namespace, name: qualified(uri.slice(cut + 1), database) } : nameOfPath(uri);
}

/** The attributes that are written. An operation that states no output passes its first child's on. */
function writtenBy({ write, reads, other }: Plan["operations"]): string[] {
  const unvisited = new Map([...reads, ...other].map((one) => [one.id, one]));
  for (let at = unvisited.get(write.childIds[0] ?? ""); at; at = unvisited.get(at.childIds[0] ?? "")) {
    if (at.output?.length) return at.output;
    unvisited.delete(at.id);
  }
  return [];
}

/** Every attribute or expression that decides a written column or the rows, with how. */
function usesIn({ operations, attributes, expressions }: Plan): Map<string, Omit<ColumnEdge, "from">[]> {
  const nodes = new Map<string, z.output<typeof derived>>([
    ...attributes.map((one) => [`a${one.id}`, one] as const),
    ...(expressions?.functions ?? []).map((one) => [`e${one.id}`, one] as const),
  ]);
  const uses = new Map<string, Omit<ColumnEdge, "from">[]>();
  const follow = (id: string, to: string | null, how: How): void => {
    const known = uses.get(id) ?? [];
    if (known.some((use) => use.to === to && use.how === how)) return;
    uses.set(id, [...known, { to, how }]);
    const node = nodes.get(id);
    const kind = `${node?.name} ${node?.extra.simpleClassName}`;
    const unchanged =
      id.startsWith("a") || /\b(?:alias|union)\b/i.test(kind) || how === "aggregation" || kindOf(how) === "indirect";
    const next = unchanged ? how : /aggregateexpression/i.test(kind) ? "aggregation" : "transformation";
    for (const child of referencesIn(node?.childRefs)) follow(child, to, next);
  };
  for (const id of writtenBy(operations)) follow(`a${id}`, nodes.get(`a${id}`)?.name ?? id, "identity");
  for (const { name, params } of operations.other)
    for (const [parameter, how] of DECIDING)
      for (const id of referencesIn(params[parameter])) follow(id, null, name === "Join" ? "join" : how);
  return uses;
}

/** The plan is Spark's own, so its edges carry no doubt. */
export function claimsOfPlan(value: unknown, file: string, context: Settings): Claim[] {
  const plan = checked(planShape, value);
  const { write, reads } = plan.operations;
  const to = assetOf(write.outputSource, write.params, context);
  const application = plan.name ?? textIn(plan.extraInfo, "appName") ?? to.name;
  const via: AssetName = { namespace: "spark", name: application, job: true };
  const edge = {
    kind: "edge",
    to,
    via,
    basis: "declared",
    evidence: { record: `Spline plan of ${application}`, file },
  } as const;
  const names = new Map(plan.attributes.map(({ id, name }) => [id, name]));
  const uses = usesIn(plan);
  if (reads.length === 0) return [{ ...edge, from: via }];
  return reads.flatMap(({ inputSources, output, params }) => {
    const columns =
      names.size > 0
        ? output?.flatMap((id) => (uses.get(`a${id}`) ?? []).map((use) => ({ from: names.get(id) ?? id, ...use })))
        : undefined;
    return inputSources.map((uri) => ({ ...edge, from: assetOf(uri, params, context), columns }));
  });
}
