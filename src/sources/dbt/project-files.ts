import { posix } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { isUnder } from "../../model/reports.ts";
import type { SourceFile } from "../../source-kit/source.ts";

/** A dbt project as its `dbt_project.yml` lays it out. */
export interface Layout {
  readonly file: SourceFile;
  readonly folder: string;
  readonly name?: string;
  /** Where dbt writes its artifacts, from `folder`. */
  readonly target: string;
  /** The places of the folders that hold its templates and what dbt makes of them. */
  readonly codeFolders: readonly string[];
}

const folders = (...fallback: string[]): z.ZodType<string[]> => z.array(z.string()).catch(fallback);
const PROJECT = z.object({
  name: z.string().optional().catch(undefined),
  "model-paths": folders("models"),
  "macro-paths": folders("macros"),
  "analysis-paths": folders("analyses", "analysis"),
  "snapshot-paths": folders("snapshots"),
  "test-paths": folders("tests"),
  "function-paths": folders("functions"),
  "target-path": z.string().catch("target"),
  "packages-install-path": z.string().catch("dbt_packages"),
});

/** Makes a search for the nearest project above a file, which looks into each folder once. */
export function layoutFinder(): (file: SourceFile) => Promise<Layout | undefined> {
  const known = new Map<string, Promise<Layout | undefined>>();
  function search(file: SourceFile, up: string): Promise<Layout | undefined> {
    const folder = posix.join(file.place, "..", up, ".");
    const found =
      known.get(folder) ??
      file.beside(`${up}dbt_project.yml`).then((project) => {
        if (project) return readLayout(project);
        return /^\/$|^[^/]*$/.test(folder) ? undefined : search(file, `${up}../`);
      });
    known.set(folder, found);
    return found;
  }
  return (file) => search(file, "");
}

async function readLayout(file: SourceFile): Promise<Layout> {
  // Jinja can make the file invalid YAML. dbt's default folders then stand.
  const stated = await file
    .text()
    .then((text) => PROJECT.parse(parse(text, { logLevel: "error" })))
    .catch(() => PROJECT.parse({}));
  const { name, ...paths } = stated;
  const folder = posix.dirname(file.place);
  const codeFolders = Object.values(paths)
    .flat()
    .map((path) => posix.join(folder, path, "."));
  const target = /^[\w][\w./-]*$/.test(paths["target-path"]) ? paths["target-path"] : "target";
  return { file, folder, name, target, codeFolders };
}

/** Makes the test of whether a SQL file is a dbt template, or dbt's output, and so no plain SQL. */
export function projectFileTest(): (file: SourceFile, head: string) => Promise<boolean> {
  const layoutOf = layoutFinder();
  return async (file, head) => {
    if (file.extension !== "sql") return false;
    const layout = await layoutOf(file);
    if (layout?.codeFolders.some((folder) => isUnder(file.place, folder))) return true;
    if (layout && /\{\{|\{%/.test(head)) return true;
    const target = /^(.*)\/(?:compiled|run)\//.exec(file.place)?.[1];
    if (target === undefined) return false;
    const manifest = await file.beside(posix.relative(posix.dirname(file.place), `${target}/manifest.json`));
    return manifest !== undefined && (await manifest.beside("graph_summary.json")) !== undefined;
  };
}
