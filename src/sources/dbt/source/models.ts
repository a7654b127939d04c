import { hash } from "node:crypto";
import { type DbtPackage, referenceKey } from "../../../model/dbt.ts";
import { byNumberedText, distinctBy } from "../../../model/grouping.ts";
import { itemsOf, recordOf } from "../../../source-kit/formats/loose.ts";
import { acrossVersions } from "../../../source-kit/versions.ts";
import {
  ADAPTER,
  blocksIn,
  holdsHole,
  settingRenderer,
  surveyModel,
  tableNamesIn,
  type UnnamedModel,
} from "../../../templates/dbt/index.ts";
import { DOUBT, type Draft, describedBy, draftOf, lineOfName, linksIn } from "./drafts.ts";
import { type CodeFile, type Entry, headerOf } from "./package.ts";
import { configOf, enablement, entriesIn, mergedConfig, renderedConfig, type Scope } from "./settings.ts";
import { enabledCodeIn, switchedLinks, turnedOn } from "./switches.ts";

/** The code of a model, a snapshot or a seed, with its properties. */
interface Definition {
  readonly kind: "model" | "snapshot" | "seed";
  readonly name: string;
  readonly code: CodeFile;
  readonly text: string;
  readonly line: number;
  readonly entry?: Entry;
  readonly version?: string;
  readonly isLatest?: boolean;
}

/** A Python model's calls of `dbt.ref`, `dbt.source` and `dbt.config` take only literals, so Jinja can read them. */
function asTemplate(python: string): string {
  const call = /(?:\bdbt\s*\.\s*((?:ref|source|config)\s*\((?:[^()]|\([^()]*\))*\)))|#[^\n]*|[^\n]/g;
  return python.replace(call, (_text, found?: string) => (found ? `{{ ${found.replace(/#[^\n'"]*$/gm, "")} }}` : ""));
}

/** The tables that a Python model names to its session, alone or in a query. */
function queriedInPython(python: string): string[] {
  const calls = python.matchAll(
    /\.(table|read_\w*table|sql|execute|query|read_sql\w*)\(\s*[rf]?("""|'''|"|')(.*?)\2/gs,
  );
  return [...calls].flatMap(([, method, , text = ""]) => [
    ...tableNamesIn(method?.endsWith("table") ? `from ${text}` : text),
  ]);
}

/** The names that the project's `generate_schema_name` and its kin give. Each is undefined where it cannot be told. */
function namesOf(model: UnnamedModel): Entry {
  const { config } = model;
  const render = settingRenderer(model);
  const generated = (part: "database" | "schema" | "alias", custom: unknown): string | undefined => {
    const text = render(`{{ generate_${part}_name(custom, model) }}`, {
      custom: typeof custom === "string" ? custom : null,
    });
    return text && text !== "None" && !holdsHole(text) ? text : undefined;
  };
  const stated = (value: unknown): unknown => (typeof value === "string" && !holdsHole(value) ? value : undefined);
  const schema = config.target_schema
    ? stated(config.target_schema)
    : generated("schema", config.schema ?? config.dataset);
  const custom = config.database ?? config.project ?? config.catalog;
  const database = config.target_database ? stated(config.target_database) : generated("database", custom);
  return { database: schema && database, schema, alias: generated("alias", config.alias) };
}

function draftOfDefinition(definition: Definition, scope: Scope): Draft[] {
  const { kind, name, code, text, line, entry = {}, version, isLatest } = definition;
  const id = `${kind}.${scope.own.name}.${name}${version ? `.v${version}` : ""}`;
  const isPython = code.file.extension === "py";
  const configWith = (stated: readonly unknown[]): Entry =>
    mergedConfig([
      { materialized: kind === "model" ? (isPython ? "table" : "view") : kind, version },
      configOf(
        scope,
        `${kind}s`,
        [...code.folders, name],
        [{ meta: entry.meta, group: entry.group }, entry.config, ...stated],
      ),
    ]);
  const source = isPython ? asTemplate(text) : text;
  const inherited = configWith([]);
  const modelWith = (setting: DbtPackage): UnnamedModel => ({
    ...setting,
    id,
    name,
    path: code.path,
    config: renderedConfig(inherited, setting),
  });
  const usualModel = modelWith(scope.setting);
  const asGiven = kind === "seed" ? undefined : surveyModel(source, usualModel);
  const isInCode = asGiven?.configs.some((one) => "enabled" in one);
  const enabledCode = isInCode ? (enabledCodeIn(text) ?? "a macro") : undefined;
  const usualConfig = asGiven?.configs.length ? configWith(asGiven.configs) : inherited;
  const { enabled: value } = usualConfig;
  const enabled = enablement(value, scope.setting, enabledCode);
  if (enabled === "no") return [];

  // With the variables that enable it left off, a model may be no query at all. One of them may also stand for a list.
  const on = enabled === "maybe" ? turnedOn(enabledCode ?? String(value), scope.setting.vars) : {};
  const enabling = { ...scope.setting, vars: { ...scope.setting.vars, ...on } };
  const asEnabled = asGiven?.switches.some((one) => one in on) ? surveyModel(source, modelWith(enabling)) : undefined;
  const { setting, survey, unnamed, stated } =
    asEnabled && !asEnabled.failure
      ? { setting: enabling, survey: asEnabled, unnamed: modelWith(enabling), stated: configWith(asEnabled.configs) }
      : { setting: scope.setting, survey: asGiven, unnamed: usualModel, stated: usualConfig };

  const config = renderedConfig(stated, setting);
  const references = survey ? [...survey.references.values(), ...switchedLinks(source, unnamed, survey)] : [];
  const reached = references.map((link) => ({ ...link, line: (link.line ?? 1) + line - 1 }));
  const fields = {
    ...describedBy(entry, scope),
    ...namesOf({ ...unnamed, config }),
    config,
    version,
    is_latest: isLatest,
    language: isPython ? "python" : "sql",
    ...(survey && {
      raw_code: text.trim(),
      checksum: { checksum: hash("sha256", text.trim(), "hex") },
    }),
  };
  const more = {
    id,
    line,
    entry: definition.entry,
    links: distinctBy([...reached, ...(survey?.failure ? linksIn(text, line) : [])], referenceKey),
    dependsOnAdapter:
      (!setting.target.type || "guessed" in setting.target) && (enabledCode ?? String(value)).includes(ADAPTER),
    queried: isPython ? queriedInPython(text) : survey?.queried,
    lacks: [...(survey?.lacking ?? [])].map((variable) => `var('${variable}')`),
    doubt: enabled === "maybe" ? DOUBT : undefined,
    ...(survey &&
      !isPython && {
        template: {
          text,
          setting,
          config,
          variables: survey.variables,
          switches: survey.switches,
          namesTables: survey.namesTables,
        },
      }),
    ...(!survey && {
      header: headerOf(code, typeof config.delimiter === "string" ? config.delimiter : ","),
      digest: code.digest,
    }),
  };
  return [draftOf(kind, name, code, scope, fields, more)];
}

const [alike, drafted] = [acrossVersions<object>(), acrossVersions<Draft[]>()];

/** Drafts a definition once for all versions of a project that have the same settings, macros and docs. */
function remembered(scope: Scope, versions: object): (definition: Definition) => Draft[] {
  const { own, root, setting, docs } = scope;
  const surroundings = [own.layout.settings, root.layout.settings, setting, [...docs]];
  const same = alike(versions, `${root.layout.folder}\t${own.name}`, surroundings, () => ({}));
  return (definition) => {
    const { code, ...rest } = definition;
    const key = `${rest.kind}\t${rest.name}\t${code.file.path}`;
    return drafted(same, key, [rest, code.path, code.folders, code.digest], () => draftOfDefinition(definition, scope));
  };
}

/** A version has its model's columns, less those that it excludes, and its own. */
function entryOfVersion(model: Entry, version: Entry): Entry {
  const own = entriesIn(version.columns);
  const { include = "all", exclude } = own.find((column) => !("name" in column)) ?? {};
  const inherited = entriesIn(model.columns).filter(
    ({ name }) => (!Array.isArray(include) || include.includes(name)) && !itemsOf(exclude).includes(name),
  );
  return {
    ...model,
    ...version,
    config: mergedConfig([model.config, version.config]),
    columns: [...inherited, ...own],
  };
}

/** By the name of its file, each version of a model: https://docs.getdbt.com/reference/resource-properties/versions */
function versionsIn(models: Iterable<Entry>, files: ReadonlySet<string>): Map<string, Partial<Definition>> {
  const found = new Map<string, Partial<Definition>>();
  for (const model of models) {
    const [name, versions] = [String(model.name), entriesIn(model.versions)];
    const all = versions.map(({ v }) => String(v)).sort(byNumberedText);
    for (const one of versions) {
      const version = String(one.v);
      const isLatest = version === String(model.latest_version ?? all.at(-1));
      const file = String(one.defined_in ?? `${name}_v${version}`);
      found.set(files.has(file) || !isLatest ? file : name, {
        name,
        version,
        isLatest,
        entry: entryOfVersion(model, one),
      });
    }
  }
  return found;
}

/** The models, snapshots and seeds of a package. */
export function modelDrafts(scope: Scope, versions?: object): Draft[] {
  const { code, properties } = scope.own;
  const described = (section: string): Map<string, Entry> =>
    new Map(
      properties.flatMap(({ content }) => entriesIn(content[section])).map((entry) => [String(entry.name), entry]),
    );
  const [models, seeds, snapshots] = [described("models"), described("seeds"), described("snapshots")];
  const modelFiles = code.get("models") ?? [];
  const ofVersions = versionsIn(models.values(), new Set(modelFiles.map(({ name }) => name)));
  const whole = (kind: Definition["kind"], file: CodeFile): Definition => {
    const { name, text } = file;
    return {
      kind,
      name,
      code: file,
      text,
      line: 1,
      entry: (kind === "seed" ? seeds.get(name) : undefined) ?? models.get(name),
    };
  };
  const inBlocks = (code.get("snapshots") ?? []).flatMap((file) =>
    blocksIn(file.text, "snapshot").map(
      ({ name, body, line }): Definition => ({
        kind: "snapshot",
        name,
        code: file,
        text: body,
        line,
        entry: snapshots.get(name),
      }),
    ),
  );
  const inYaml = properties.flatMap((file) =>
    entriesIn(file.content.snapshots).flatMap((entry): Definition[] => {
      const [name, { relation }] = [String(entry.name), recordOf(entry)];
      if (typeof relation !== "string") return [];
      return [
        {
          kind: "snapshot",
          name,
          code: file,
          text: `select * from {{ ${relation} }}`,
          line: lineOfName(file, name) ?? 1,
          entry,
        },
      ];
    }),
  );
  return [
    ...modelFiles.map((file) => ({ ...whole("model", file), ...ofVersions.get(file.name) })),
    ...(code.get("seeds") ?? []).map((file) => whole("seed", file)),
    ...inBlocks,
    ...inYaml,
  ].flatMap(versions ? remembered(scope, versions) : (definition) => draftOfDefinition(definition, scope));
}
