import { posix } from "node:path";
import { z } from "zod";
import { once, oncePer } from "../../model/once.ts";
import { isUnder } from "../../model/reports.ts";
import { causeOf } from "../../source-kit/failure.ts";
import { recordOf } from "../../source-kit/formats/loose.ts";
import type { SourceFile } from "../../source-kit/source.ts";
import { loadYaml } from "./yaml.ts";

/** A dbt project as its `dbt_project.yml` lays it out. */
export interface Layout {
  readonly file: SourceFile;
  readonly folder: string;
  readonly name?: string;
  /** All that the file says. */
  readonly settings: Readonly<Record<string, unknown>>;
  /** Why the file cannot be read. dbt's default folders then stand. */
  readonly fault?: string;
  /** The folders of each kind of file, from `folder`. */
  readonly paths: Readonly<Record<FolderKind, readonly string[]>>;
}

export const CODE_FOLDERS = ["models", "macros", "seeds", "snapshots", "analyses", "tests", "functions"] as const;
export type FolderKind = (typeof CODE_FOLDERS)[number] | "docs" | "target" | "packages";

export const PROJECT_FILE = "dbt_project.yml";

function pathsIn(settings: Readonly<Record<string, unknown>>): Record<FolderKind, string[]> {
  const at = (given: unknown, ...usual: string[]): string[] =>
    z
      .array(z.string())
      .catch(usual)
      .parse(given)
      .map((path) => (path.includes("{{") ? (usual[0] ?? path) : path.replaceAll("\\", "/")));
  return {
    models: at(settings["model-paths"] ?? settings["source-paths"], "models"),
    macros: at(settings["macro-paths"], "macros"),
    seeds: at(settings["seed-paths"] ?? settings["data-paths"], "seeds"),
    snapshots: at(settings["snapshot-paths"], "snapshots"),
    analyses: at(settings["analysis-paths"], "analyses", "analysis"),
    tests: at(settings["test-paths"], "tests"),
    functions: at(settings["function-paths"], "functions"),
    docs: at(settings["docs-paths"]),
    target: at([settings["target-path"]], "target"),
    packages: at([settings["packages-install-path"]], "dbt_packages"),
  };
}

/** Makes a search for the nearest project above a file, which looks into each folder once. */
export function layoutFinder(): (file: SourceFile) => Promise<Layout | undefined> {
  const known = new Map<string, Promise<Layout | undefined>>();
  function search(file: SourceFile, up: string): Promise<Layout | undefined> {
    const folder = posix.join(file.place, "..", up, ".");
    const found =
      known.get(folder) ??
      file.beside(up + PROJECT_FILE).then((project) => {
        if (project) return readLayout(project);
        return /^\/$|^[^/]*$/.test(folder) ? undefined : search(file, `${up}../`);
      });
    known.set(folder, found);
    return found;
  }
  return (file) => search(file, "");
}

export async function readLayout(file: SourceFile): Promise<Layout> {
  let [text, settings, fault]: [string, Layout["settings"], string?] = ["", {}];
  try {
    text = await file.text();
    settings = recordOf(loadYaml(text));
  } catch (error) {
    fault = causeOf(error);
  }
  // The name is in every node's id, which must outlive a slip elsewhere in the file.
  const name = typeof settings.name === "string" ? settings.name : /^name:\s*['"]?(\w+)/m.exec(text)?.[1];
  return { file, folder: posix.dirname(file.place), name, settings, fault, paths: pathsIn(settings) };
}

const placesOf = oncePer(({ folder, paths }: Layout) =>
  once((kind: FolderKind) => paths[kind].map((path) => posix.join(folder, path, ".")), []),
);

export function holds(layout: Layout, kinds: readonly FolderKind[], { place }: SourceFile): boolean {
  return kinds.some((kind) => placesOf(layout)(kind).some((folder) => isUnder(place, folder)));
}

/** The folders that make a file of this kind dbt's. */
function foldersFor({ extension }: SourceFile, head: string): readonly FolderKind[] {
  if (extension === "sql") return [...CODE_FOLDERS, "target", "packages"];
  if (extension === "csv") return ["seeds"];
  if (extension === "py") return /^def model\s*\(/m.test(head) ? ["models"] : [];
  const isProperties =
    /^ya?ml$/.test(extension) &&
    /^(?:models|sources|seeds|snapshots|exposures|metrics|semantic_models|macros|groups):/m.test(head);
  return isProperties ? CODE_FOLDERS : [];
}

/** Makes the test of whether a file is part of a dbt project, or dbt's output, whatever else it looks like. */
export function projectFileTest(projects: readonly SourceFile[]): (file: SourceFile, head: string) => Promise<boolean> {
  const layoutOf = layoutFinder();
  // A project may keep files outside its own folder, which it shares with others.
  const layouts = Promise.all(projects.map(readLayout));
  return async (file, head) => {
    const kinds = foldersFor(file, head);
    if (kinds.length === 0) return false;
    if ((await layouts).some((layout) => holds(layout, kinds, file))) return true;
    const layout = await layoutOf(file);
    if (layout && holds(layout, kinds, file)) return true;
    const target = /^(.*)\/(?:compiled|run)\/.*\.sql$/i.exec(file.place)?.[1];
    if (target === undefined) return false;
    const manifest = await file.beside(posix.relative(posix.dirname(file.place), `${target}/manifest.json`));
    return manifest !== undefined && (await manifest.beside("graph_summary.json")) !== undefined;
  };
}
