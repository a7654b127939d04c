import { count } from "../../../model/count.ts";
import { dialectNamed } from "../../../model/dialects.ts";
import { groupBy } from "../../../model/grouping.ts";
import { itemsOf, recordOf } from "../../../source-kit/formats/loose.ts";
import type { ScanContext, Settings, SourceFile } from "../../../source-kit/source.ts";
import { detectDialect } from "../../../sql/index.ts";
import { type MacroTexts, macroFinder, macrosIn } from "../macros.ts";
import { MANIFEST, type Manifest } from "../manifest.ts";
import { type Project, readProject } from "../project.ts";
import { holds } from "../project-files.ts";
import type { Origin } from "../template.ts";
import { goneTest, mergerOf, nodesIn, profileIn } from "./built.ts";
import type { Checkout } from "./checkout.ts";
import { type Draft, draftsById } from "./drafts.ts";
import { type Linker, linkerOf } from "./links.ts";
import { modelDrafts } from "./models.ts";
import type { Entry } from "./package.ts";
import type { Profile } from "./profile.ts";
import { exposureDrafts, groupsOf, sideDrafts, sourceDrafts } from "./properties.ts";
import { semanticDrafts } from "./semantic-layer.ts";
import { entriesIn, type Scope, variablesOf } from "./settings.ts";
import { placeSourceSeeds } from "./source-seeds.ts";
import { primaryKeyOf, testNodes } from "./tests.ts";

type Asked = Settings & Pick<ScanContext, "versions">;

export interface Built {
  readonly file: SourceFile;
  readonly manifest: Manifest;
}

/** A project's nodes, from its files and from its manifest where it has one. */
interface Parsed {
  readonly checkout: Checkout;
  readonly built?: Built;
  readonly profile: Profile;
  readonly macros: MacroTexts;
  readonly groups: readonly Entry[];
  readonly drafts: ReadonlyMap<string, Draft>;
  readonly nodes: Map<string, Entry>;
  readonly notes: readonly string[];
}

/** The manifest that dbt wrote for a project, else one of another project that has installed it. */
function builtFrom({ root }: Checkout, builds: readonly Built[], taken: (name: unknown) => boolean): Built | undefined {
  const own = builds.filter(({ manifest }) => manifest.metadata.project_name === root.name);
  const others = builds.filter(
    ({ manifest }) =>
      !taken(manifest.metadata.project_name) &&
      Object.keys(manifest.nodes).some((id) => id.split(".")[1] === root.name),
  );
  const all = [...own, ...others];
  return all.find(({ file }) => holds(root.layout, ["target"], file)) ?? all[0];
}

function profileFor({ root, profile }: Checkout, built: Built | undefined, settings: Settings): Profile {
  if (built) return profileIn(built.manifest, profile);
  const guessed = (): string =>
    settings.dialect ?? detectDialect((root.code.get("models") ?? []).map(({ text }) => text));
  const type = profile.type ?? guessed();
  const [database, schema] = [settings.database ?? profile.database, settings.schema ?? profile.schema];
  if (type === "ansi") return { ...profile, type: undefined, database, schema };
  return { ...profile, type, ...(!profile.type && !settings.dialect && { guessed: "type" }), database, schema };
}

function parse(checkout: Checkout, built: Built | undefined, settings: Asked): Parsed {
  const { root, packages } = checkout;
  const profile = profileFor(checkout, built, settings);
  const macros = {
    ...(built && macrosIn(built.manifest)),
    ...Object.fromEntries(packages.map((one) => [one.name, one.macros])),
  };
  const target = Object.fromEntries(
    Object.entries(profile).filter(([key, value]) => value !== undefined && key !== "file"),
  );
  const dispatch = Object.fromEntries(
    entriesIn(root.layout.settings.dispatch).map((one) => [one.macro_namespace, itemsOf(one.search_order).map(String)]),
  );
  const docs = new Map(packages.toReversed().flatMap((one) => [...one.docs]));
  const scopes = packages.map((own): Scope => {
    const setting = {
      package: own.name,
      root: root.name,
      target,
      vars: variablesOf(own, root, settings.variables),
      macros,
      dispatch,
    };
    return { own, root, docs, setting };
  });
  const all = scopes.flatMap((scope) => {
    const models = modelDrafts(scope, settings.versions);
    return [
      ...sourceDrafts(scope),
      ...models,
      ...semanticDrafts(scope, models),
      ...exposureDrafts(scope),
      ...sideDrafts(scope),
    ];
  });
  const drafts = draftsById(all);
  const isGone = goneTest(checkout, all);
  const known = nodesIn(built?.manifest);
  const nodes = new Map([...known].filter(([id, node]) => !isGone(id, node)));
  const merged = built && mergerOf(built.manifest, macroFinder(macros));
  for (const draft of drafts.values()) {
    const node = merged ? merged(draft) : draft.node;
    if (!node) continue;
    nodes.set(draft.id, { primary_key: primaryKeyOf(draft), ...node });
    if (!known.has(draft.id)) for (const [id, test] of testNodes(draft)) nodes.set(id, test);
  }
  const notes = placeSourceSeeds(drafts, nodes);
  return { checkout, built, profile, macros, groups: scopes.flatMap(groupsOf), drafts, nodes, notes };
}

/**
 * A table whose schema is not known goes by its name alone, and so meets the same table in a warehouse or a dashboard.
 * Where that name could be another table's, the name of its source, custom schema or project stands in for the schema.
 */
function keepApart(projects: readonly Parsed[]): void {
  const tables = projects.flatMap(({ nodes }) =>
    [...nodes].flatMap(([id, node]) => (/^(?:model|seed|snapshot|source)\./.test(id) ? { id, node, nodes } : [])),
  );
  if (tables.every(({ node }) => node.schema)) return;
  const code = tables.map(({ node }) => node.raw_code ?? "").join("\n");
  const spelt = new Set(
    [...code.matchAll(/\b(?:from|join)\s+[\w"`.-]*\.["`]?(\w+)/gi)].map(([, name]) => name?.toLowerCase()),
  );
  const defined = new Set(tables.map(({ node }) => node.name));
  for (const { name } of projects.flatMap(({ drafts }) => [...drafts.values()].flatMap(({ links }) => links)))
    if (!defined.has(name)) spelt.add(name.toLowerCase());
  const leafOf = ({ node }: { node: Entry }): string =>
    String(node.identifier ?? node.alias ?? node.name).toLowerCase();
  for (const [leaf, namesakes] of groupBy(tables, leafOf)) {
    if (namesakes.length === 1 && !spelt.has(leaf)) continue;
    for (const { id, node, nodes } of namesakes.filter((one) => !one.node.schema)) {
      const custom = String(recordOf(node.config).schema ?? "").replace(/^.*\W.*$/s, "");
      nodes.set(id, { ...node, schema: node.source_name ?? [node.package_name, custom].filter(Boolean).join("_") });
    }
  }
}

/**
 * A source in a named database fits a model of the same schema and name whose database is not known. Where that model
 * is built from the source, they are two tables, and the project's name stands in for the model's database. With a
 * further such source, which may be the model, the name stays open.
 */
function keepApartFromSources(nodes: Map<string, Entry>, all: readonly Parsed[]): string[] {
  if ([...nodes].every(([id, node]) => node.database || !/^(?:model|seed|snapshot)\./.test(id))) return [];
  const keyOf = (node: Entry): string => `${node.schema}.${node.identifier ?? node.alias ?? node.name}`.toLowerCase();
  const sources = groupBy(
    all.flatMap((project) => [...project.nodes].filter(([id, node]) => id.startsWith("source.") && node.database)),
    ([, node]) => keyOf(node),
  );
  const moved: string[] = [];
  for (const [id, node] of nodes) {
    const namesakes = id.startsWith("source.") || node.database ? undefined : sources.get(keyOf(node));
    if (!namesakes || new Set(namesakes.map(([, { database }]) => String(database).toLowerCase())).size > 1) continue;
    const upstream = new Set([id]);
    for (const one of upstream)
      for (const parent of itemsOf(recordOf(nodes.get(one)?.depends_on).nodes)) upstream.add(String(parent));
    if (!namesakes.some(([source]) => upstream.has(source))) continue;
    nodes.set(id, { ...node, database: node.package_name });
    moved.push(keyOf(node));
  }
  return moved;
}

function notesOnMoved(names: readonly string[], { root }: Checkout): string[] {
  if (names.length === 0) return [];
  return [
    `"${root.name}" stands in for the database of ${count(names.length, "model")} with the name of a source, such as ${names[0]}. Give --database for the real one.`,
  ];
}

/** Ties each draft's references, and gives its node the dependencies that follow from them. */
function originsOf({ checkout, built, drafts, nodes }: Parsed, elsewhere: Linker): Map<string, Origin> {
  const linker = linkerOf(nodes, checkout.root.name);
  const origins = new Map<string, Origin>();
  for (const { id, node: own, entry, parents = [], ...origin } of drafts.values()) {
    const node = nodes.get(id);
    if (!node) continue;
    const links = origin.links.map((link) => {
      const isOfOther = link.kind === "ref" && link.package !== undefined;
      return {
        ...link,
        id: linker(link, own.package_name) ?? (isOfOther ? elsewhere(link, own.package_name) : undefined),
      };
    });
    const stated = recordOf(node.depends_on).nodes;
    if (built && Array.isArray(stated)) {
      // dbt has built it as it stands, with variables that may not be the defaults.
      origins.set(id, {
        ...origin,
        doubt: undefined,
        links: links.flatMap((link) => (link.id && stated.includes(link.id) ? { ...link, isSwitched: false } : [])),
      });
    } else {
      origins.set(id, { ...origin, links: links.filter((link) => link.id || !link.isSwitched) });
      nodes.set(id, { ...node, depends_on: { nodes: [...links.flatMap((link) => link.id ?? []), ...parents] } });
    }
  }
  return origins;
}

/** Projects that share a file of sources each define all of them. A project keeps those that it uses, or is first to define. */
function dropShared({ drafts, nodes }: Parsed, defined: Set<string>): void {
  const used = new Set([...nodes.values()].flatMap((node) => itemsOf(recordOf(node.depends_on).nodes)));
  for (const { id, file, node } of drafts.values()) {
    if (node.resource_type !== "source") continue;
    const key = [file, node.database, node.source_name, node.name].join("\t");
    if (defined.has(key) && !used.has(id)) nodes.delete(id);
    defined.add(key);
  }
}

function notesOn({ checkout, built, profile }: Parsed, settings: Settings): string[] {
  if (built) return [];
  const project = `The dbt project ${checkout.root.name} was read from its source`;
  const dialect = dialectNamed(profile.type ?? "") ?? profile.type ?? "ansi";
  if (profile.schema === undefined)
    return [
      `${project}, as ${dialect}. No profile tells its schema: for its tables' full names, give --database and --schema.`,
    ];
  return [
    settings.schema
      ? `${project}, as ${dialect}.`
      : `${project}, as the target "${profile.name}" of ${profile.file} builds it.`,
  ];
}

function notesOnDisabled({ checkout: { root }, drafts }: Parsed): string[] {
  const read = new Set([...drafts.values()].flatMap((one) => [one, ...(one.namesakes ?? [])]).map(({ file }) => file));
  const left = (root.code.get("models") ?? []).filter(({ file }) => !read.has(file.path));
  if (left.length === 0) return [];
  const names = [...left.slice(0, 3).map(({ name }) => name), ...(left.length > 3 ? ["..."] : [])];
  return [`Left out ${count(left.length, "model")} that the dbt project ${root.name} disables (${names.join(", ")}).`];
}

/** The projects that have models of their own. Of any other, a manifest tells all that there is. */
export function projectsOf(
  checkouts: readonly Checkout[],
  builds: readonly Built[],
  settings: Asked,
): { checkout: Checkout; built?: Built; project: Project; notes: string[] }[] {
  const all: Parsed[] = [];
  for (const checkout of checkouts) {
    const free = builds.filter((one) => !all.some(({ built }) => built === one));
    const built = builtFrom(checkout, free, (name) => checkouts.some(({ root }) => root.name === name));
    if (!built || checkout.root.code.get("models")?.length) all.push(parse(checkout, built, settings));
  }
  keepApart(all);
  const everywhere = [...all.map(({ nodes }) => nodes), ...builds.map(({ manifest }) => nodesIn(manifest))];
  const elsewhere = linkerOf(all.length > 0 ? everywhere.flatMap((nodes) => [...nodes]) : []);
  const defined = new Set<string>();
  return all.map((parsed) => {
    const { checkout, built, profile, macros, groups, nodes } = parsed;
    const origins = originsOf(parsed, elsewhere);
    dropShared(parsed, defined);
    const moved = built ? [] : keepApartFromSources(nodes, all);
    const manifest = MANIFEST.parse({
      metadata: {
        adapter_type: profile.type,
        project_name: built?.manifest.metadata.project_name ?? checkout.root.name,
      },
      nodes: Object.fromEntries(nodes),
      functions: built?.manifest.functions,
      groups: { ...built?.manifest.groups, ...Object.fromEntries(groups.map((group) => [group.name, group])) },
    });
    const file = (built?.file ?? checkout.root.layout.file).path;
    const written = { origins, macros, isDamaged: checkout.faults.length > 0, versions: settings.versions };
    const project = readProject(manifest, file, settings, written);
    return {
      checkout,
      built,
      project,
      notes: [
        ...notesOn(parsed, settings),
        ...parsed.notes,
        ...notesOnMoved(moved, checkout),
        ...notesOnDisabled(parsed),
      ],
    };
  });
}
