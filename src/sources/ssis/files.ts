import { posix } from "node:path";
import { groupBy } from "../../model/grouping.ts";
import { unreadable } from "../../source-kit/failure.ts";
import { membersOf, stemOf } from "../../source-kit/files/archive.ts";
import { type Element, readXml } from "../../source-kit/formats/xml.ts";
import { closeAccount, openAccount } from "../../source-kit/frames/account.ts";
import type { Finding, ScanContext, SourceFile } from "../../source-kit/source.ts";
import { addPackage } from "./package.ts";
import { projectParameters } from "./settings.ts";

function folderOf({ place }: SourceFile): string {
  return posix.dirname(place);
}

function isPackage({ extension }: SourceFile): boolean {
  return extension !== "conmgr" && extension !== "params";
}

/** The project's files that a package needs, found beside it even where the scan is of that package alone. */
async function neededBy(file: SourceFile, text: string): Promise<SourceFile[]> {
  const managers = [...text.matchAll(/Project\.ConnectionManagers\[([^\]/\\]+)\]/g)].map(
    ([, name]) => `${name}.conmgr`,
  );
  const found = await Promise.all([...new Set(["Project.params", ...managers])].map((name) => file.beside(name)));
  return found.filter((one) => one !== undefined);
}

async function* readProject(
  folder: string,
  files: readonly SourceFile[],
  context: ScanContext,
): AsyncIterable<Finding> {
  const shared = new Map<string, Element>();
  for (const file of files.filter((one) => !isPackage(one))) {
    try {
      shared.set(file.place, readXml(await file.text()));
    } catch (error) {
      yield unreadable(file, error);
    }
  }
  // An archive's members have their names escaped as addresses do.
  const nameOf = ({ path }: SourceFile): string => posix.basename(path).replaceAll("%20", " ");
  const packages = new Set(files.map((file) => nameOf(file).toLowerCase()));
  const projectName = /\.ispac$/i.test(folder) ? stemOf(folder) : posix.basename(folder);
  for (const file of files.filter(isPackage)) {
    try {
      const [text, account] = [await file.text(), openAccount()];
      for (const other of await neededBy(file, text))
        if (!shared.has(other.place)) shared.set(other.place, readXml(await other.text()));
      const roots = [...shared.values()];
      const managers = roots.filter(({ name }) => name === "ConnectionManager");
      const project = {
        managers,
        packages,
        parameters: projectParameters(roots.find(({ name }) => name === "Parameters")),
      };
      const job = { namespace: "ssis", name: `${projectName}/${stemOf(nameOf(file))}`, job: true } as const;
      addPackage(account, readXml(text), { job, file: file.path, project, settings: context });
      yield closeAccount(account, `file:${file.place}`, file.place);
    } catch (error) {
      yield unreadable(file, error);
    }
  }
}

export async function* readSsisFiles(given: readonly SourceFile[], context: ScanContext): AsyncIterable<Finding> {
  const projects = new Set(given.filter(({ extension }) => extension === "dtsx").map(folderOf));
  const isBuilt = ({ place }: SourceFile): boolean => projects.has(/^(.*)\/(?:bin|obj)\//.exec(place)?.[1] ?? "");
  const built = given.filter(isBuilt).length;
  if (built > 0)
    yield { kind: "note", message: `Passed over ${built} SSIS files in bin and obj, as their projects were read.` };
  const files: SourceFile[] = [];
  for (const file of given.filter((one) => !isBuilt(one))) {
    try {
      files.push(...(file.extension === "ispac" ? await membersOf(file, /\.(?:dtsx|conmgr|params)$/i) : [file]));
    } catch (error) {
      yield unreadable(file, error);
    }
  }
  for (const [folder, own] of groupBy(files, folderOf)) yield* readProject(folder, own, context);
}
