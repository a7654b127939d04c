import { itemsOf, recordOf } from "../../../source-kit/formats/loose.ts";
import { type Draft, describedBy, draftOf, lineOfName, linksIn } from "./drafts.ts";
import type { Entry, PropertiesFile } from "./package.ts";
import { configOf, enablement, entriesIn, knownText, renderedConfig, type Scope } from "./settings.ts";

/** dbt-duckdb reads such a source from a file, and writes the path where its name would stand. */
function externalName(location: unknown, names: Entry, scope: Scope): string | undefined {
  const text = knownText(location, scope.setting)?.replace(/\{(\w+)\}/g, (_all, key: string) => String(names[key]));
  return text === undefined || /^\w+\s*\(|^'/.test(text) ? text : `'${text}'`;
}

function tableDrafts(source: Entry, file: PropertiesFile, scope: Scope): Draft[] {
  const { setting } = scope;
  const sourceName = knownText(source.name, setting) ?? String(source.name);
  const schema = knownText(source.schema ?? source.dataset ?? sourceName, setting);
  const given = source.database ?? source.project ?? source.catalog;
  const database = schema && (given === undefined ? setting.target.database : knownText(given, setting));
  return entriesIn(source.tables).flatMap((table) => {
    const name = knownText(table.name, setting);
    if (name === undefined) return [];
    const stated = [{ tags: source.tags }, source.config, table.config];
    const config = configOf(scope, "sources", [...file.folders, sourceName, name], stated);
    if (enablement(config.enabled, setting) === "no") return [];
    const identifier = knownText(table.identifier, setting) ?? name;
    const location = [table.meta, config.meta, config, source.meta]
      .map(recordOf)
      .find((level) => "external_location" in level)?.external_location;
    const freshness = [recordOf(table.config), table, config, source].find((level) => "freshness" in level)?.freshness;
    const fields = {
      ...describedBy(table, scope),
      config: renderedConfig(config, setting),
      database,
      schema,
      identifier,
      relation_name: externalName(location, { name, identifier, schema }, scope),
      source_name: sourceName,
      source_meta: source.meta,
      loader: source.loader,
      freshness,
    };
    return draftOf("source", name, file, scope, fields, {
      id: `source.${scope.own.name}.${sourceName}.${name}`,
      entry: table,
    });
  });
}

/** The entries of one section of a package's properties that are not disabled, each with a draft that lacks its own fields. */
export function sectionDrafts(kind: string, section: string, scope: Scope): (Draft & { entry: Entry })[] {
  return scope.own.properties.flatMap((file) =>
    entriesIn(file.content[section]).flatMap((entry) => {
      const name = String(entry.name);
      const config = configOf(scope, section.replace("_", "-"), [...file.folders, name], [entry.config]);
      if (enablement(config.enabled, scope.setting) === "no") return [];
      const fields = { ...entry, ...describedBy(entry, scope), config };
      const links = linksIn([entry.model, ...itemsOf(entry.depends_on)].join("\n"));
      return { ...draftOf(kind, name, file, scope, fields, { links, line: lineOfName(file, name) }), entry };
    }),
  );
}

/** A project may say where the source of a package lies: https://docs.getdbt.com/reference/resource-properties/overrides */
function overridden(source: Entry, { own, root }: Scope): Entry {
  const stated = own === root ? [] : root.properties.flatMap(({ content }) => entriesIn(content.sources));
  const override = stated.find(({ name, overrides }) => name === source.name && overrides === own.name);
  if (!override) return source;
  const tables = entriesIn(source.tables).map((table) => ({
    ...table,
    ...entriesIn(override.tables).find(({ name }) => name === table.name),
  }));
  return { ...source, ...override, tables };
}

export function sourceDrafts(scope: Scope): Draft[] {
  return scope.own.properties.flatMap((file) =>
    entriesIn(file.content.sources).flatMap((source) =>
      source.overrides ? [] : tableDrafts(overridden(source, scope), file, scope),
    ),
  );
}

export function exposureDrafts(scope: Scope): Draft[] {
  return sectionDrafts("exposure", "exposures", scope).map((draft) => {
    const metrics = itemsOf(draft.entry.depends_on).flatMap(
      (one) => /\bmetric\(.*?(\w+)['"]\s*\)/.exec(String(one))?.[1] ?? [],
    );
    const node = { ...draft.node, url: knownText(draft.entry.url, scope.setting) };
    return { ...draft, node, parents: metrics.map((name) => `metric.${scope.own.name}.${name}`) };
  });
}

/** The SQL of a package that builds no node. A singular test is a check on each node that it reads. */
export function sideDrafts(scope: Scope): Draft[] {
  const { code, layout, name: owner } = scope.own;
  const kinds = [
    ["analyses", "analysis"],
    ["functions", "function"],
    ["tests", "test"],
  ] as const;
  const files = kinds.flatMap(([folder, kind]) =>
    (code.get(folder) ?? [])
      .filter(({ file, folders }) => file.extension === "sql" && folders[0] !== "generic" && folders[0] !== "fixtures")
      .map((file) => draftOf(kind, file.name, file, scope, { raw_code: file.text }, { links: linksIn(file.text) })),
  );
  const project = { file: layout.file, path: "dbt_project.yml", folders: [], name: owner, text: "" };
  const operations = ["on-run-start", "on-run-end"].flatMap((when) =>
    itemsOf(layout.settings[when]).map((text, position) =>
      draftOf("operation", `${owner}-${when}-${position}`, project, scope, { raw_code: String(text) }),
    ),
  );
  return [...files, ...operations];
}

export function groupsOf({ own }: Scope): Entry[] {
  return own.properties.flatMap(({ content }) => entriesIn(content.groups));
}
