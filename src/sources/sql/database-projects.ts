import { posix } from "node:path";
import { addTo, groupBy } from "../../model/grouping.ts";
import { oncePer } from "../../model/once.ts";
import { isUnder } from "../../model/reports.ts";
import type { SourceFile, Surroundings } from "../../source-kit/source.ts";
import { withoutComments } from "./glance.ts";

// Each `.sqlproj` of SQL Server's tools builds one database, which its scripts never name.

const NAME = String.raw`(\[[^\]\n]+\]|\w+)\.(\[[^\]\n]+\]|\w+)`;
const NAMED = new RegExp(String.raw`(?<![\w.\]])${NAME}`, "g");
const DEFINED = new RegExp(
  String.raw`\bcreate\s+(?:or\s+alter\s+)?(?:table|view|proc(?:edure)?|function)\s+${NAME}(?![\w.])`,
  "gi",
);

interface DatabaseProject {
  readonly folder: string;
  readonly database: string;
  /** By each object that it defines, the names in that object's file. */
  readonly objects: ReadonlyMap<string, readonly string[]>;
}

function namesIn(code: string, pattern: RegExp): string[] {
  return [...new Set([...code.matchAll(pattern)].map(([, schema, name]) => `${schema}.${name}`.replace(/[[\]]/g, "")))];
}

async function projectOf(project: SourceFile, files: readonly SourceFile[]): Promise<DatabaseProject> {
  const { dir: folder, name: database } = posix.parse(project.place);
  const objects = new Map<string, string[]>();
  for (const file of files.filter(({ place, extension }) => extension === "sql" && isUnder(place, folder))) {
    // A file that cannot be read is reported by the scan.
    const code = withoutComments(await file.text().catch(() => ""));
    for (const defined of namesIn(code, DEFINED))
      for (const name of namesIn(code, NAMED)) addTo(objects, defined.toLowerCase(), name);
  }
  return { folder, database, objects };
}

const projectsIn = oncePer(async ({ files }: Surroundings): Promise<DatabaseProject[]> => {
  // Several files in one folder build the same scripts for several targets.
  const byFolder = groupBy(
    files.filter(({ extension }) => extension === "sqlproj"),
    ({ place }) => posix.dirname(place),
  );
  const projects: DatabaseProject[] = [];
  for (const [first] of byFolder.size > 1 ? byFolder.values() : [])
    if (first) projects.push(await projectOf(first, files));
  return projects;
});

/**
 * Two projects may each define `Sales.Refresh`. Gives the whole name, with the project's for its database, of each such
 * object that a script names, itself or in the routines that it calls.
 */
export async function namesakesInProject(
  file: SourceFile,
  text: string,
  around: Surroundings | undefined,
): Promise<string[][]> {
  const projects = around ? await projectsIn(around) : [];
  const [own] = projects
    .filter(({ folder }) => isUnder(file.place, folder))
    .sort((a, b) => b.folder.length - a.folder.length);
  if (!own) return [];
  const reached = new Set(namesIn(withoutComments(text), NAMED));
  for (const name of reached) for (const other of own.objects.get(name.toLowerCase()) ?? []) reached.add(other);
  const isShared = (key: string): boolean =>
    own.objects.has(key) && projects.some(({ database, objects }) => database !== own.database && objects.has(key));
  return [...reached].flatMap((name) => (isShared(name.toLowerCase()) ? [[own.database, ...name.split(".")]] : []));
}
