import type { EdgeClaim } from "../../model/claims.ts";
import type { ColumnEdge } from "../../model/columns.ts";
import { gap } from "../../model/gaps.ts";
import { sortedSet } from "../../model/grouping.ts";
import { mentionsOfNames } from "../../model/mentions.ts";
import { dependencyEdge, dependencyEdges, type Lineage, placeOfGap, sqlLogic } from "./lineage.ts";
import type { Field } from "./manifest.ts";
import { aggregateOf, filterText, formulaOverMeasure, formulaOverMetrics, plainFilter } from "./metric-formula.ts";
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
  const uses = [metric.filter, ...inputs.map((input) => input?.filter)].flatMap((filter) =>
    usesIn(filterText(filter), "filter").map((use) => ({ ...use, expression: plainFilter(filter) })),
  );
  const measured = metric.parents.map((parent) => ({
    parent,
    columns: parent.resource_type === "metric" ? [fromMetric(metric)] : fromMeasures(metric, parent, project),
  }));
  const { edges, gaps = [] } = withUses(metric, measured, uses, project);
  const isDefined = (name: string): boolean =>
    project.members.some((one) =>
      one.resource_type === "metric"
        ? one !== metric && one.name === name
        : fieldsOf(one, project).some((field) => field.name === name),
    );
  const lost = sortedSet(inputs.flatMap((input) => (input && !isDefined(input.name) ? input.name : []))).join(", ");
  const ofLost = lost ? [gap("dbt-lost-input", { id: metric.id, inputs: lost }, placeOfGap(metric, project))] : [];
  return { edges, gaps: [...gaps, ...ofLost] };
}

/** Adds to a node's inputs the fields and metrics that it filters or groups by, which MetricFlow joins in. */
function withUses(
  member: Member,
  given: readonly { parent: Member; columns: ColumnEdge[] }[],
  uses: readonly Use[],
  project: Project,
): Lineage {
  const inputs = new Map(given.map(({ parent, columns }) => [parent, columns]));
  const lost = uses.filter((use) => {
    const holders = holdersOf(use, member, project);
    const from = use.isMetric ? VALUE : use.name;
    const edge = { from, to: null, how: use.how, expression: use.expression };
    for (const holder of holders) inputs.set(holder, [...(inputs.get(holder) ?? []), edge]);
    return holders.length === 0;
  });
  const edges = [...inputs].map(([parent, columns]) => ({
    ...dependencyEdge(parent, member, project),
    ...(columns.length > 0 && { columns }),
  }));
  const fields = lost.map(({ name }) => name).join(", ");
  return {
    edges,
    gaps: fields ? [gap("dbt-semantic-field", { id: member.id, fields }, placeOfGap(member, project))] : [],
  };
}

/** `stall__town` is the dimension `town` of the semantic model whose own entity is `stall`. */
function holdersOf({ name, entity, isMetric }: Use, user: Member, project: Project): Member[] {
  if (isMetric) return project.members.filter((one) => one.resource_type === "metric" && one.name === name);
  const holders = project.members.filter((one) => fieldsOf(one, project).some((field) => field.name === name));
  const owners = holders.filter(
    (one) =>
      one.primary_entity === entity || one.entities?.some((own) => own.name === entity && own.type !== "foreign"),
  );
  if (entity !== undefined && owners.length > 0) return owners;
  const near = new Set(user.parents);
  for (const parent of near) if (parent.resource_type === "metric") for (const one of parent.parents) near.add(one);
  return holders.filter((one) => near.has(one));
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
  const { group_by: groups, where } = query.query_params ?? {};
  const uses = [...usesIn(groups?.join(" ") ?? "", "group"), ...usesIn(filterText(where), "filter")];
  const metrics = query.parents.map((parent) => ({ parent, columns: [] }));
  const { edges, gaps = [] } = withUses(query, metrics, uses, project);
  const names = project.inCloud ? [] : (query.exports ?? []).map(({ name, config }) => config.alias ?? name);
  const place = { ...placeOfGap(query, project), mentions: mentionsOfNames(names) };
  const unseen = names.length > 0 ? [gap("dbt-exports", { id: query.id }, place)] : [];
  return { edges: [...edges, ...exported], gaps: [...gaps, ...unseen] };
}

const knownFields = new WeakMap<Member, Field[]>();

function fieldsOf(member: Member, project: Project): Field[] {
  if (member.resource_type !== "semantic_model") return [];
  const known = knownFields.get(member);
  if (known) return known;
  // In dbt's newer spec a simple metric holds its own expression, in place of a measure.
  const inline = project.members.flatMap(({ name, type_params: params }) => {
    const aggregation = params?.metric_aggregation_params;
    if (aggregation?.semantic_model !== member.name) return [];
    return [{ ...aggregation, name, expr: aggregation.expr ?? params?.expr }];
  });
  const fields = [...(member.entities ?? []), ...(member.dimensions ?? []), ...inline, ...(member.measures ?? [])];
  const distinct = [...new Map(fields.map((field) => [field.name, field])).values()];
  knownFields.set(member, distinct);
  return distinct;
}

function fromMetric(metric: Member): ColumnEdge {
  return {
    from: VALUE,
    to: VALUE,
    how: "transformation",
    expression: formulaOverMetrics(metric),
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
    ...measures.map(
      (field): ColumnEdge => ({
        from: field.name,
        to: VALUE,
        how: "aggregation",
        expression: formulaOverMeasure(metric, field),
      }),
    ),
    ...[...times].map((name): ColumnEdge => ({ from: name, to: null, how: "group" })),
  ];
}

/** What `Dimension('order__status')` or one of its kin names. */
interface Use {
  readonly name: string;
  readonly entity?: string;
  readonly isMetric: boolean;
  readonly how: "filter" | "group";
  readonly expression?: string;
}

function usesIn(text: string, how: Use["how"]): Use[] {
  return [...text.matchAll(/(Dimension|Entity|Metric)\(\s*['"](\w+)/g)].flatMap(([, kind, path = ""]): Use[] => {
    if (kind === "Metric") return [{ name: path, isMetric: true, how }];
    const [name = "", entity] = path
      .replace(/__(?:hour|day|week|month|quarter|year)$/, "")
      .split("__")
      .reverse();
    return name === "metric_time" ? [] : [{ name, entity, isMetric: false, how }];
  });
}

/** Before dbt 1.6 a metric is an aggregate on a model. */
function modelMetricLineage(metric: Member, model: Member, project: Project): Lineage {
  const method = metric.calculation_method ?? "sum";
  const filters = (metric.filters ?? []).map(
    ({ field, operator, value }) => `${field} ${operator ?? "is not"} ${value ?? "null"}`,
  );
  const groups = [metric.timestamp ?? [], (metric.dimensions ?? []).map(({ name }) => name)].flat();
  const text = [
    `select ${aggregateOf(method, `${metric.expression}`)} as ${VALUE}`,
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
