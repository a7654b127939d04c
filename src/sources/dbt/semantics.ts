import type { EdgeClaim } from "../../model/claims.ts";
import type { ColumnEdge } from "../../model/columns.ts";
import { columnGap, dependencyEdge, dependencyEdges, type Lineage, sqlLogic } from "./lineage.ts";
import type { Field, Filter } from "./manifest.ts";
import { isRelation } from "./names.ts";
import type { Member, Project } from "./project.ts";

/** The one column of a metric. */
export const VALUE = "value";

/** A semantic model's columns are its entities, dimensions and measures, each an expression on its model. */
export function semanticModelLineage(member: Member, project: Project): Lineage {
  const edges = dependencyEdges(member, project);
  const model = member.parents.find(isRelation);
  const items = fieldsOf(member, project).map((field) => `  ${field.expr ?? field.name} as ${field.name}`);
  if (!model || items.length === 0) return { edges };
  const text = `select\n${items.join(",\n")}\nfrom ${relationText(model)}`;
  return { edges, logic: sqlLogic(member, project, text, `fields of ${member.id}`) };
}

export function metricLineage(metric: Member, project: Project): Lineage {
  const model = metric.parents.find(isRelation);
  if (model && metric.expression) return modelMetricLineage(metric, model, project);

  const params = metric.type_params;
  const inputs = [
    params?.measure,
    params?.numerator,
    params?.denominator,
    ...(params?.metrics ?? []),
    ...(params?.input_measures ?? []),
  ];
  const filtered = new Set([metric.filter, ...inputs.map((input) => input?.filter)].flatMap(fieldsInFilter));
  const followed = new Set<string>();
  const edges = metric.parents.map((parent) => {
    const columns = parent.resource_type === "metric" ? [fromMetric(metric)] : fromMeasures(metric, parent, project);
    if (columns.length === 0) return dependencyEdge(parent, metric, project);
    for (const { name } of fieldsOf(parent, project).filter((field) => filtered.has(field.name))) {
      followed.add(name);
      columns.push({ from: name, to: null, how: "filter" });
    }
    return { ...dependencyEdge(parent, metric, project), columns };
  });
  const lost = [...filtered].filter((name) => !followed.has(name));
  if (lost.length === 0) return { edges };
  const message = `${metric.id} filters on ${lost.join(", ")}, which dbt joins from another semantic model at query time. That join is not followed.`;
  return { edges, gap: columnGap(metric, project, message) };
}

export function savedQueryLineage(query: Member, project: Project): Lineage {
  const exported = ((project.inCloud && query.exports) || []).map(({ name, config }): EdgeClaim => {
    const parts = [config.database, config.schema_name, config.alias ?? name];
    return {
      kind: "edge",
      from: query.asset,
      to: { namespace: project.namespace, name: parts.filter(Boolean).join(".") },
      basis: "declared",
      doubt: "an export is written only where a job runs it",
      evidence: { record: `dbt export ${name} of ${query.id}`, file: project.file },
    };
  });
  return { edges: [...dependencyEdges(query, project), ...exported] };
}

function fieldsOf(member: Member, project: Project): Field[] {
  if (member.resource_type !== "semantic_model") return [];
  // In dbt's newer spec a simple metric holds its own expression, in place of a measure.
  const inline = project.members.flatMap(({ name, type_params: params }) => {
    const aggregation = params?.metric_aggregation_params;
    if (aggregation?.semantic_model !== member.name) return [];
    return [{ name, expr: aggregation.expr ?? params?.expr, agg_time_dimension: aggregation.agg_time_dimension }];
  });
  const fields = [...(member.entities ?? []), ...(member.dimensions ?? []), ...inline, ...(member.measures ?? [])];
  return [...new Map(fields.map((field) => [field.name, field])).values()];
}

function fromMetric(metric: Member): ColumnEdge {
  return {
    from: VALUE,
    to: VALUE,
    how: "transformation",
    expression: metric.type_params?.expr ?? metric.expression ?? undefined,
  };
}

function fromMeasures(metric: Member, parent: Member, project: Project): ColumnEdge[] {
  const params = metric.type_params;
  const names = [params?.measure, ...(params?.input_measures ?? [])].map((measure) => measure?.name);
  if (params?.metric_aggregation_params) names.push(metric.name);
  const measures = fieldsOf(parent, project).filter((field) => names.includes(field.name));
  const times = new Set(
    measures.flatMap((field) => field.agg_time_dimension ?? parent.defaults?.agg_time_dimension ?? []),
  );
  return [
    ...measures.map(({ name }): ColumnEdge => ({ from: name, to: VALUE, how: "aggregation" })),
    ...[...times].map((name): ColumnEdge => ({ from: name, to: null, how: "group" })),
  ];
}

/** The fields that `{{ Dimension('order__status') }}` and its kin name, without their entity path. */
function fieldsInFilter(filter: Filter): string[] {
  const templates = [filter, ...(filter?.where_filters ?? [])].map((part) => part?.where_sql_template ?? "");
  return [...templates.join(" ").matchAll(/(?:Dimension|Entity|Metric)\(\s*['"](\w+)/g)]
    .map(([, path = ""]) => path.replace(/__(?:hour|day|week|month|quarter|year)$/, "").replace(/^.*__/, ""))
    .filter((name) => name !== "metric_time");
}

/** Before dbt 1.6 a metric is an aggregate on a model. Which aggregate it is does not change its lineage. */
function modelMetricLineage(metric: Member, model: Member, project: Project): Lineage {
  const method = metric.calculation_method ?? "sum";
  const aggregate = method.startsWith("count") ? "count" : method === "average" ? "avg" : method;
  const filters = (metric.filters ?? []).map(({ field }) => `${field} is not null`);
  const groups = [metric.timestamp ?? [], (metric.dimensions ?? []).map(({ name }) => name)].flat();
  const text = [
    `select ${aggregate}(${metric.expression}) as ${VALUE}`,
    `from ${relationText(model)}`,
    ...(filters.length > 0 ? [`where ${filters.join(" and ")}`] : []),
    ...(groups.length > 0 ? [`group by ${groups.join(", ")}`] : []),
  ].join("\n");
  const logic = sqlLogic(metric, project, text, `columns that ${metric.id} names, as a query`);
  return { edges: dependencyEdges(metric, project), logic };
}

function relationText(model: Member): string {
  return model.relation_name ?? model.asset.name;
}
