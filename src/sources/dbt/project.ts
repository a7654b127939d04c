import { z } from "zod";
import type { AssetName, QualityCheck } from "../../model/assets.ts";
import { type Dialect, dialectNamed, platformOfDialect } from "../../model/dialects.ts";
import { distinctBy, groupBy } from "../../model/grouping.ts";
import { oncePer } from "../../model/once.ts";
import type { Settings } from "../../source-kit/source.ts";
import { acrossVersions } from "../../source-kit/versions.ts";
import { check, type Loaded } from "./artifacts.ts";
import { type SideCode, sideCodeIn } from "./hooks.ts";
import { type Macro, type MacroTexts, macroFinder, macrosIn } from "./macros.ts";
import { type Manifest, NODE, type Node, TEST, type Test } from "./manifest.ts";
import { assetOf } from "./names.ts";
import type { Origin } from "./template.ts";

/** A node that holds or shows data, with the asset that it is. */
export interface Member extends Node {
  readonly asset: AssetName;
  readonly parents: Member[];
  /** Dependencies that the manifest lists and does not describe. */
  readonly missing: string[];
  readonly checks: QualityCheck[];
  /** It is another project's model, of which this manifest has only the name. */
  readonly foreign: boolean;
  /** Absent where only a manifest tells of it. */
  readonly origin?: Origin;
}

export interface Project {
  /** The shown path of the manifest, else of `dbt_project.yml`. */
  readonly file: string;
  readonly name?: string;
  readonly namespace: string;
  readonly adapter?: string;
  readonly dialect: Dialect;
  /** Each after those that it depends on. */
  readonly members: readonly Member[];
  /** The last part of each member's name, in lower case. */
  readonly tableNames: ReadonlySet<string>;
  /** By the test's id: the check, and the members that it is on. */
  readonly tests: ReadonlyMap<string, { readonly check: QualityCheck; readonly on: readonly Member[] }>;
  readonly groupOwners: ReadonlyMap<string, unknown>;
  readonly sideCode: readonly SideCode[];
  /** Its own macros, by their names. */
  readonly macros: MacroTexts[string];
  /** The macros that a template may call. */
  macrosFor(template: string): Macro[];
  /** One of its files could not be read, so a node that seems to be missing may be in there. */
  readonly isDamaged?: boolean;
  /** It runs on dbt Cloud, which alone writes the exports of saved queries. */
  readonly inCloud?: boolean;
  readonly malformed: readonly { readonly id: string; readonly cause: string }[];
}

const WITHOUT_DATA = /^(?:test|unit_test|analysis|operation|sql_operation|rpc|function|macro)\./;

/** What a project's own files add to its manifest. */
export interface Written {
  readonly origins: ReadonlyMap<string, Origin>;
  readonly macros: MacroTexts;
  readonly isDamaged: boolean;
  /** The same for each version of the project that is read. */
  readonly versions?: object;
}

/** A project has thousands of nodes, each with some eighty fields that it mostly lacks. */
const compiled = oncePer((shape: typeof NODE) => z.compile(shape));
const checkedNode = acrossVersions<Loaded<z.infer<typeof NODE>>>();

export function readProject(manifest: Manifest, file: string, settings: Settings, written?: Written): Project {
  const adapter = manifest.metadata.adapter_type ?? "";
  const own = dialectNamed(adapter);
  const dialect = own ?? settings.dialect ?? (adapter === "glue" ? "spark" : "ansi");
  const namespace = settings.namespace ?? (own || adapter === "" ? platformOfDialect(dialect) : adapter);

  const members = new Map<string, Member>();
  const rawTests = new Map<string, Test>();
  const malformed: { id: string; cause: string }[] = [];
  const { nodes, sources, semantic_models, metrics, saved_queries, exposures } = manifest;
  for (const section of [sources, nodes, semantic_models, metrics, saved_queries, exposures]) {
    for (const [id, raw] of Object.entries(section ?? {})) {
      if (id.startsWith("test.")) {
        const test = check(raw, TEST);
        if (test.kind === "value") rawTests.set(id, test.value);
        else malformed.push({ id, cause: test.cause });
      } else if (!WITHOUT_DATA.test(id)) {
        const loaded = checkedNode(written?.versions, `${file}\t${id}`, raw, () => check(raw, compiled(NODE)));
        if (loaded.kind === "broken") malformed.push({ id, cause: loaded.cause });
        else {
          const node = { ...loaded.value, id };
          members.set(id, {
            ...node,
            asset: assetOf(node, namespace),
            parents: [],
            missing: [],
            checks: [],
            foreign: isForeign(node, manifest),
            origin: written?.origins.get(id),
          });
        }
      }
    }
  }

  for (const member of members.values()) {
    for (const id of new Set(member.depends_on?.nodes)) {
      const parent = members.get(id);
      if (parent) member.parents.push(parent);
      else if (!WITHOUT_DATA.test(id)) member.missing.push(id);
    }
  }
  const tests = new Map([...rawTests].map(([id, test]) => [id, { check: checkOf(test), on: tested(test, members) }]));
  for (const test of tests.values()) for (const member of test.on) member.checks.push(test.check);
  const groupOwners = new Map(Object.values(manifest.groups ?? {}).map((group) => [group.name, group.owner]));
  const macros = written?.macros ?? macrosIn(manifest);
  return {
    file,
    name: manifest.metadata.project_name ?? undefined,
    namespace,
    dialect,
    members: inDependencyOrder([...members.values()]),
    tableNames: new Set([...members.values()].map(({ asset }) => asset.name.replace(/.*\./, "").toLowerCase())),
    tests,
    groupOwners,
    adapter: adapter || undefined,
    sideCode: sideCodeIn(manifest),
    macros: macros[manifest.metadata.project_name ?? ""] ?? {},
    macrosFor: macroFinder(macros),
    isDamaged: written?.isDamaged,
    malformed,
  };
}

/** dbt Cloud and dbt-loom put a model of another project into a manifest with no file and no code. */
function isForeign(node: Node, { metadata }: Manifest): boolean {
  const isOwn = (node.package_name ?? metadata.project_name) === metadata.project_name;
  return node.resource_type === "model" && !isOwn && !node.original_file_path && !node.raw_code && !node.compiled_code;
}

/** Ties each dependency that a manifest does not describe to the one model of that id in the other projects. */
export function linkProjects(projects: readonly Project[]): void {
  const all = projects.flatMap(({ members }) => members);
  const byId = groupBy(
    all.filter(({ foreign }) => !foreign),
    ({ id }) => id,
  );
  for (const member of all) {
    for (const id of member.missing.splice(0)) {
      const [only, other] = distinctBy(byId.get(id) ?? [], ({ asset }) => asset.name);
      if (only && !other) member.parents.push(only);
      else member.missing.push(id);
    }
  }
}

function checkOf(test: Test): QualityCheck {
  return { name: test.name, ...(test.column_name ? { column: test.column_name.replace(/["`[\]]/g, "") } : {}) };
}

/** A generic test is on one node, though it may read others. Only newer manifests say which, and not for sources. */
function tested(test: Test, members: ReadonlyMap<string, Member>): Member[] {
  const attached = members.get(test.attached_node ?? "");
  if (attached) return [attached];
  const read = [...new Set(test.depends_on?.nodes)].flatMap((id) => members.get(id) ?? []);
  const model = test.test_metadata?.kwargs?.model ?? "";
  const named = read.filter(({ name }) => model.includes(`'${name}'`) || model.includes(`"${name}"`));
  const ofKind = named.filter((member) => (member.resource_type === "source") === model.includes("source("));
  return ofKind.length > 0 ? ofKind : read;
}

function inDependencyOrder(members: readonly Member[]): Member[] {
  const ordered: Member[] = [];
  const seen = new Set<Member>();
  const stack = members.toReversed().map((member) => ({ member, parentsDone: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { member, parentsDone } = top;
    if (parentsDone) ordered.push(member);
    else if (!seen.has(member)) {
      seen.add(member);
      stack.push(
        { member, parentsDone: true },
        ...member.parents.map((parent) => ({ member: parent, parentsDone: false })),
      );
    }
  }
  return ordered;
}
