import type { Column } from "../../model/columns.ts";
import { type DbtModel, type DbtPackage, type DbtReference, referenceKey } from "../../model/dbt.ts";
import { Branches } from "../branches.ts";
import { execute } from "../execute.ts";
import { plainSink } from "../output.ts";
import { failureOf, type Rendering, renderVariants } from "../render.ts";
import { type Problem, Run, type Scope } from "../run.ts";
import { parseTemplate } from "../syntax/parse.ts";
import { textOf, toData } from "../values.ts";
import { Context, type World } from "./context.ts";
import { own } from "./macros.ts";
import { relationOf } from "./relations.ts";
import { withQualifiedStars } from "./stars.ts";
import { tableNamesIn } from "./table-names.ts";

/** dbt adds its own columns around a snapshot's query, and later models read them. The query keeps its lines. */
export function withSnapshotColumns(query: string, columns: readonly string[] | undefined): string {
  return columns
    ? `select *, ${columns.join(", ")} from (${query.trimEnd().replace(/;$/, "")}\n) snapshot_query`
    : query;
}

/** The SQL of a model. Without `incremental`, both sides of `is_incremental()` are taken. */
export function renderModel(
  text: string,
  model: DbtModel,
  columnsOf: (table: string) => readonly Column[] | undefined,
  { incremental, open }: Pick<World, "incremental" | "open"> = {},
): Rendering {
  const world: World = {
    relationOf: (reference) => own(model.relations, referenceKey(reference)),
    columnsOf,
    incremental,
    open,
  };
  // Most adapters quote a relation, so that nothing need stand between it and a keyword.
  const spaced = text.replace(/\b(?:from|join)(?=\{\{\s*(?:ref|source|this)\b)/gi, "$& ");
  const rendering = renderVariants(spaced, (run) => new Context(model, world, run).scope());
  const variants = rendering.variants.map((one) => ({
    ...one,
    sql: withSnapshotColumns(withQualifiedStars(one.sql), model.snapshotColumns),
  }));
  return { ...rendering, variants };
}

/** A model before its name and those of the others are known. */
export type UnnamedModel = Omit<DbtModel, "self" | "relations">;

function withoutNames(model: UnnamedModel): DbtModel {
  return { ...model, self: relationOf({ identifier: model.name }, model.target.type), relations: {} };
}

/** A model with what its survey has shown. */
export interface SurveyedModel extends DbtModel {
  readonly namesTables?: true;
}

/** What a template asks for and declares. */
export interface Survey {
  /** Each with the line on which it is first reached, by its key. */
  readonly references: ReadonlyMap<string, DbtReference & { readonly line: number }>;
  /** The arguments of each call of `config()`, as JSON, in the first rendering that has any. */
  readonly configs: readonly Readonly<Record<string, unknown>>[];
  readonly variables: ReadonlySet<string>;
  /** Those of the variables that are left to a default which is true, false or empty. */
  readonly switches: readonly string[];
  /** Those that have neither a value nor a default. */
  readonly lacking: ReadonlySet<string>;
  /** It may read a table that no `ref` or `source` gives it. */
  readonly namesTables: boolean;
  /** The tables of that kind in the queries that it sends to the warehouse while it is rendered. */
  readonly queried: readonly string[];
  readonly failure?: Problem;
}

/** Renders a template to learn what it depends on, as `dbt parse` does. `open` are variables to take as unknown. */
export function surveyModel(text: string, unnamed: UnnamedModel, open?: readonly string[]): Survey {
  const model = withoutNames(unnamed);
  const references = new Map<string, DbtReference & { line: number }>();
  const configs: Record<string, unknown>[] = [];
  const [variables, switches, queries] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const lacking = new Set<string>();
  const worldOf = (keepsConfig: boolean): World => ({
    relationOf(reference, line) {
      const key = referenceKey(reference);
      if (!references.has(key)) references.set(key, { ...reference, line });
      return relationOf({ identifier: reference.name }, model.target.type);
    },
    configure(settings) {
      if (keepsConfig)
        configs.push(Object.fromEntries([...settings].map(([key, value]) => [textOf(key), toData(value)])));
    },
    usesVariable(name, isSwitch) {
      variables.add(name);
      if (isSwitch) switches.add(name);
    },
    lacksVariable: (name) => lacking.add(name),
    queries: (sql) => queries.add(sql),
    open,
  });
  const scopeFor = (run: Run): Scope => new Context(model, worldOf(configs.length === 0), run).scope();
  const { problems, variants } = renderVariants(text, scopeFor, {}, "raw");
  const failure = problems.find(({ kind }) => kind === "failure");
  const given = new Set([model, ...references.values()].map(({ name }) => name.toLowerCase()));
  const namedIn = (sql: string): string[] => [...tableNamesIn(sql)].filter((name) => !given.has(name));
  const namesTables = failure !== undefined || variants.some(({ sql }) => namedIn(sql).length > 0);
  const queried = [...queries].flatMap(namedIn).filter((name) => !/\binformation_schema\./.test(name));
  return { references, configs, variables, switches: [...switches], lacking, namesTables, queried, failure };
}

/** Makes the function that does what `renderSetting` does, for several settings of one model, each with names of its own. */
export function settingRenderer(
  setting: DbtPackage | UnnamedModel,
): (text: string, names?: Readonly<Record<string, string | null>>) => string | undefined {
  const run = new Run(new Branches(), {});
  const context = new Context(
    withoutNames({ id: "", name: "", config: {}, ...setting }),
    { relationOf: () => undefined },
    run,
  );
  return (text, names = {}) => {
    const [scope, sink] = [context.scope(), plainSink()];
    for (const [name, value] of Object.entries(names)) scope.names.set(name, value);
    try {
      execute(parseTemplate(text), scope, run, sink);
      return sink.text.trim();
    } catch (thrown) {
      failureOf(thrown);
      return undefined;
    }
  };
}

/**
 * The text that a setting gives, such as `{{ env_var('DB', 'raw') }}`, with holes for what is not known.
 * Undefined when it does not render.
 */
export function renderSetting(text: string, setting: DbtPackage): string | undefined {
  return /\{[{%]/.test(text) ? settingRenderer(setting)(text) : text;
}
