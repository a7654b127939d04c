import type { AssetName } from "../../model/assets.ts";
import { type DbtModel, type DbtPackage, type DbtReference, type DbtRelation, referenceKey } from "../../model/dbt.ts";
import { once, oncePer } from "../../model/once.ts";
import { isRecord } from "../../model/parsed.ts";
import { isSecretKey, redactSecretsInSql } from "../../model/secrets.ts";
import { relationOf, type SurveyedModel, surveyModel } from "../../templates/dbt/index.ts";
import { type GraphEntry, graphFields, neededEntries, readsGraph } from "./graph.ts";
import { type Macro, textsOf } from "./macros.ts";
import type { Node } from "./manifest.ts";
import { databaseOf, isRelation, unquoted } from "./names.ts";
import type { Member, Project } from "./project.ts";

/** A `ref` or a `source`, with the id of the node that it means. That is absent where no project has the node. */
export type Link = DbtReference & {
  readonly line?: number;
  readonly id?: string;
  /** It is reached only when a variable is set. */
  readonly isSwitched?: boolean;
};

/** A model's template, and what rendering it has shown. */
export interface Template {
  readonly text: string;
  readonly setting: DbtPackage;
  readonly config: Readonly<Record<string, unknown>>;
  readonly variables: ReadonlySet<string>;
  readonly switches?: readonly string[];
  readonly namesTables: boolean;
}

/** What the project's own files say of a node, beyond what a manifest would. */
export interface Origin {
  /** The shown path of its file. */
  readonly file: string;
  readonly line?: number;
  readonly links: readonly Link[];
  readonly template?: Template;
  /** The tables that it reads by name apart from its SQL: with `run_query`, or through a Python model's session. */
  readonly queried?: readonly string[];
  /** A seed's columns. Absent where its first row is no header. */
  readonly header?: readonly string[];
  /** It changes with a seed's rows. */
  readonly digest?: string;
  /** The calls of `var` and `doc` for which the project has nothing. */
  readonly lacks?: readonly string[];
  /** What other files define under its name. */
  readonly namesakes?: readonly Origin[];
  /** Why dbt may not build it. */
  readonly doubt?: string;
  /** It is built on some warehouses only, and no file says which the project's is. Another file may take its place. */
  readonly dependsOnAdapter?: boolean;
}

/** dbt's own columns of a snapshot: https://docs.getdbt.com/docs/build/snapshots#snapshot-meta-fields */
export function snapshotColumns({ resource_type, config }: Node): string[] | undefined {
  if (resource_type !== "snapshot") return undefined;
  const plain = (text: string): boolean => !/[{\uE000]/.test(text);
  const time = config?.updated_at && plain(config.updated_at) ? config.updated_at : "null";
  const columns = {
    dbt_scd_id: `md5(concat(${[...(config?.unique_key ?? []).filter(plain), time].join(", ")}))`,
    dbt_updated_at: time,
    dbt_valid_from: time,
    dbt_valid_to: `nullif(${time}, ${time})`,
    ...(config?.hard_deletes === "new_record" && { dbt_is_deleted: "null" }),
  };
  return Object.entries(columns).map(
    ([name, from]) => `${from} as ${config?.snapshot_meta_column_names?.[name] ?? name}`,
  );
}

/**
 * The table that is taken to be meant by a reference to a node that no project has. It is none of the project's own,
 * so where one of those has its name, it gets a schema that keeps the two apart.
 */
export function assetOfLost(link: Link, { namespace, tableNames }: Project): AssetName {
  if (link.kind === "source") return { namespace, name: `${link.source}.${link.name}` };
  return { namespace, name: tableNames.has(link.name.toLowerCase()) ? `ref.${link.name}` : link.name };
}

/** A name with no schema could be taken for a CTE, so the text always has one. */
function relationFor(node: Node, adapter: string | undefined): DbtRelation {
  const identifier = unquoted(node.identifier ?? node.alias ?? node.name);
  if (node.schema) {
    const database = databaseOf(node);
    return relationOf({ database: database && unquoted(database), schema: unquoted(node.schema), identifier }, adapter);
  }
  const { text } = relationOf({ schema: node.source_name ?? node.package_name ?? "dbt", identifier }, adapter);
  return { identifier, text };
}

/** Logic is stored, so it holds no setting that may be a secret, and no hook. */
function withoutSecrets(record: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const kept: Record<string, unknown> = {};
  for (const key of Object.keys(record)) {
    const value = record[key];
    const isLeftOut =
      /^(?:p\w+.hook|sql_header|__proto__)$/.test(key) || (typeof value === "string" && isSecretKey(key));
    if (value !== undefined && !isLeftOut) kept[key] = valueWithoutSecrets(value);
  }
  return kept;
}

function valueWithoutSecrets(value: unknown): unknown {
  return Array.isArray(value) ? value.map(valueWithoutSecrets) : isRecord(value) ? withoutSecrets(value) : value;
}

/** A macro's argument may be named `token` and hold part of a table's name, so that word alone is no reason to redact. */
function redacted(code: string): string {
  return /passw|secret|credential|(?:api|access|private).?key|:\/\/[^\s/]*@/i.test(code)
    ? redactSecretsInSql(code)
    : code;
}

const redactedMacro = oncePer((macro: Macro): Macro => ({ ...macro, text: redacted(macro.text) }));

const wordTestOf = oncePer(({ text }: Macro) => once((word: string) => text.includes(word), false));

/** A manifest alone has the templates and macros, and lacks the variables. */
function originInManifest(member: Member, project: Project): Pick<Origin, "links" | "template"> | undefined {
  const text = member.raw_code ?? member.raw_sql;
  if (!text || member.config?.materialized !== "incremental") return undefined;
  const owner = member.package_name ?? "";
  const target = { ...(project.adapter && { type: project.adapter }) };
  const setting = {
    package: owner,
    root: project.name ?? owner,
    target,
    vars: {},
    macros: textsOf(project.macrosFor(text)),
  };
  if (![{ text }, ...project.macrosFor(text)].some((one) => one.text.includes("is_incremental"))) return undefined;
  const config = { materialized: "incremental" };
  const { references, variables, namesTables } = surveyModel(text, {
    ...setting,
    id: member.id,
    name: member.name,
    config,
  });
  const links = [...references.values()].map((link) => {
    const source = link.kind === "source" ? link.source : undefined;
    const parent = member.parents.find(
      ({ name, source_name }) => name === link.name && (source_name ?? undefined) === source,
    );
    return { ...link, id: parent?.id };
  });
  return { links, template: { text, setting, config, variables, namesTables } };
}

const graphOf = oncePer((project: Project): GraphEntry[] =>
  project.members.filter(isRelation).map((member) => {
    const relation = relationFor(member, project.adapter);
    const fields = withoutSecrets(graphFields(member, relation));
    return { member, relation, node: { ...fields, unique_id: member.id, resource_type: member.resource_type } };
  }),
);

type Stored = Pick<DbtModel, "vars" | "config" | "macros"> & { readonly text: string };

/** Two versions of a project share a template only where they have the same macros. */
const storedForms = new WeakMap<Template, Stored>();

/** A template with only the variables and macros that it may use, and without secrets. */
function storedFormOf(template: Template, project: Project): Stored {
  const known = storedForms.get(template);
  if (known) return known;
  const { text, setting, config, variables } = template;
  const given = Object.entries(setting.vars);
  const values = JSON.stringify(given.filter(([name]) => variables.has(name)));
  const macros = project.macrosFor(/\{[{%]/.test(values) ? text.trim() + values : text.trim());
  // Once the columns of a table are known, a template may reach a variable that it did not before.
  const isUsed = (name: string): boolean =>
    variables.has(name) || text.includes(name) || macros.some((macro) => wordTestOf(macro)(name));
  const stored = {
    text: redacted(text),
    vars: withoutSecrets(Object.fromEntries(given.filter(([name]) => isUsed(name)))),
    config: withoutSecrets(config),
    macros: textsOf(macros.map(redactedMacro)),
  };
  storedForms.set(template, stored);
  return stored;
}

/** All that it takes to render a model later, and the asset that each table in the result stands for. */
export function templateOf(
  member: Member,
  project: Project,
): { text: string; model: DbtModel; tables: Record<string, AssetName> } | undefined {
  const { links = [], template } = member.origin ?? originInManifest(member, project) ?? {};
  if (!template) return undefined;
  const { setting } = template;
  const { text, ...used } = storedFormOf(template, project);
  const adapter = setting.target.type;
  const tables: Record<string, AssetName> = {};
  const tied = (relation: DbtRelation, asset: AssetName): DbtRelation => {
    tables[unquoted(relation.text).toLowerCase()] = asset;
    return relation;
  };
  const relations = links.map((link) => {
    const parent = member.parents.find((one) => one.id === link.id && isRelation(one));
    const lost = { schema: link.kind === "source" ? link.source : "ref", identifier: link.name };
    const relation = parent ? relationFor(parent, adapter) : relationOf(lost, adapter);
    return [referenceKey(link), tied(relation, parent?.asset ?? assetOfLost(link, project))];
  });
  const model: SurveyedModel = {
    ...setting,
    id: member.id,
    name: member.name,
    path: member.original_file_path ?? undefined,
    ...used,
    self: tied(relationFor(member, adapter), member.asset),
    relations: Object.fromEntries(relations),
    snapshotColumns: snapshotColumns(member),
    doubt: member.origin?.doubt,
    ...(links.some(({ isSwitched }) => isSwitched) && { switches: template.switches }),
    ...(template.namesTables && { namesTables: true }),
  };
  if (!member.origin || !readsGraph(template.text, model)) return { text, model, tables };
  const entries = neededEntries(template.text, model, graphOf(project));
  for (const { member: other, relation } of entries) tied(relation, other.asset);
  return { text, model: { ...model, graph: entries.map(({ node }) => node) }, tables };
}
