import { hash } from "node:crypto";
import { posix } from "node:path";
import { parse as parseCsv } from "csv-parse/sync";
import { type Gap, gap } from "../../../model/gaps.ts";
import { distinctBy } from "../../../model/grouping.ts";
import { isUnder } from "../../../model/reports.ts";
import { causeOf } from "../../../source-kit/failure.ts";
import { MISFIT } from "../../../source-kit/files/decode.ts";
import { recordOf } from "../../../source-kit/formats/loose.ts";
import type { ScanContext, SourceFile } from "../../../source-kit/source.ts";
import { acrossVersions } from "../../../source-kit/versions.ts";
import { blocksIn } from "../../../templates/dbt/index.ts";
import { CODE_FOLDERS, type FolderKind, type Layout } from "../project-files.ts";
import { loadYaml } from "../yaml.ts";

export type Entry = Readonly<Record<string, unknown>>;

export interface CodeFile {
  readonly file: SourceFile;
  /** From the package's folder. */
  readonly path: string;
  /** The folders between its kind's own and the file, by which `dbt_project.yml` configures it. */
  readonly folders: readonly string[];
  /** Its name less the extension. */
  readonly name: string;
  /** Of a seed, only the start. */
  readonly text: string;
  /** Of all that a seed holds. */
  readonly digest?: string;
}

export interface PropertiesFile extends CodeFile {
  readonly content: Entry;
}

/** The files of a dbt project, or of a package that one has installed. */
export interface Package {
  readonly name: string;
  readonly layout: Layout;
  readonly code: ReadonlyMap<FolderKind, readonly CodeFile[]>;
  readonly properties: readonly PropertiesFile[];
  readonly macros: Readonly<Record<string, string>>;
  readonly docs: ReadonlyMap<string, string>;
  /** The gaps of the files that cannot be read. */
  readonly faults: readonly Gap[];
}

const OWN_FILES: Partial<Record<FolderKind, RegExp>> = {
  models: /\.(?:sql|py|ya?ml|md)$/i,
  seeds: /\.(?:csv|ya?ml|md)$/i,
  tests: /\.(?:sql|csv|ya?ml|md)$/i,
  docs: /\.md$/i,
};

/** The scan has the head at hand, but only a reading of the file reports bytes that do not fit. */
async function startOf(file: SourceFile): Promise<string> {
  const head = await file.head?.();
  if (head?.includes("\n") && !head.includes(MISFIT)) return head;
  for await (const piece of file.pieces?.() ?? []) return piece;
  return file.text();
}

/** git may give a checkout other line ends than it stores. */
function digestOfRows(bytes: Buffer): string {
  return hash(
    "sha1",
    bytes.includes("\r") ? Buffer.from(bytes.toString("latin1").replaceAll("\r", ""), "latin1") : bytes,
    "hex",
  ).slice(0, 16);
}

/** A seed's columns. None where its first rows are no table with this delimiter. */
export function headerOf({ text }: CodeFile, delimiter: string): string[] | undefined {
  try {
    const options = { delimiter, to: 2, relax_quotes: true, relax_column_count: true, skip_empty_lines: true };
    const [names = [], row = []]: string[][] = parseCsv(text, options);
    const hasOtherDelimiter = names.length === 1 && /[,;\t|]/.test(names.join());
    return hasOtherDelimiter || row.length > names.length
      ? undefined
      : // dbt writes a name into its DDL as it stands, so a seed quotes one that is a keyword.
        names.map((name) => name.trim().replace(/^"(.*)"$|^`(.*)`$/, "$1$2")).filter(Boolean);
  } catch {
    // Its columns stay unknown, which a star over it reports.
    return [];
  }
}

/** As in a manifest, a materialization is a macro named `materialization_NAME_ADAPTER`. */
function macrosIn(files: readonly CodeFile[]): Package["macros"] {
  const named = files.flatMap(({ text: file }) => [
    ...blocksIn(file, "macro").map(({ name, text }) => [name, text]),
    ...(file.includes("materialization") ? blocksIn(file, "materialization") : []).map(({ name, text }) => {
      const adapter = /^[^%]*%[^%]*\badapter\s*=\s*['"](\w+)/.exec(text)?.[1] ?? "default";
      return [`materialization_${name}_${adapter}`, text];
    }),
  ]);
  return Object.fromEntries(named);
}

/** Projects may share a folder, and two versions of a project most of their files. */
const contentOf = acrossVersions<Entry>();

/** Makes the reader of one scan's packages. */
export function packageReader(context: ScanContext): (layout: Layout, isInstalled: boolean) => Promise<Package> {
  const scanned = context.around?.files ?? [];
  const versions = context.versions ?? {};
  const yamlOf = ({ place }: SourceFile, text: string): Entry =>
    contentOf(versions, place, text, () => recordOf(loadYaml(text)));

  /** The scan decides which files there are where it reaches, since it may exclude some, or have another version. */
  async function filesIn(
    { file, folder }: Layout,
    path: string,
    pattern: RegExp,
    isInstalled: boolean,
  ): Promise<SourceFile[]> {
    const top = posix.join(folder, path, ".");
    const own = scanned.filter(({ place }) => isUnder(place, top) && pattern.test(place));
    const listed = await file.filesIn?.(path, pattern);
    // To open a file is to tell the scan that it was read.
    if (!listed) for (const { place } of own) await file.beside(posix.relative(folder, place));
    if (isInstalled && own.length === 0) return listed ?? [];
    return [...own, ...(listed ?? []).filter(({ place }) => !isUnder(place, context.root))];
  }

  return async (layout, isInstalled) => {
    const code = new Map<FolderKind, CodeFile[]>();
    const properties: PropertiesFile[] = [];
    const docs = new Map<string, string>();
    const faults: Gap[] = [];

    async function add(file: SourceFile, kind: FolderKind, top: string): Promise<void> {
      const text = file.extension === "csv" ? await startOf(file) : await file.text();
      const { dir, name } = posix.parse(posix.relative(top, file.place));
      const one = {
        file,
        path: posix.relative(layout.folder, file.place),
        folders: dir ? dir.split("/") : [],
        name,
        text,
        ...(kind === "seeds" &&
          file.extension === "csv" && { digest: await file.bytes().then(digestOfRows, () => undefined) }),
      };
      if (file.extension === "md") for (const block of blocksIn(text, "docs")) docs.set(block.name, block.body.trim());
      else if (/^ya?ml$/.test(file.extension)) properties.push({ ...one, content: yamlOf(file, text) });
      else if (file.extension !== "py" || /^def model\s*\(/m.test(text)) code.get(kind)?.push(one);
    }

    for (const kind of [...CODE_FOLDERS, "docs"] as const) {
      code.set(kind, []);
      for (const path of layout.paths[kind]) {
        for (const file of await filesIn(layout, path, OWN_FILES[kind] ?? /\.(?:sql|ya?ml|md)$/i, isInstalled)) {
          context.signal.throwIfAborted();
          await add(file, kind, posix.join(layout.folder, path)).catch((error: unknown) => {
            faults.push(gap("file-unreadable", { cause: causeOf(error) }, { file: file.path }));
          });
        }
      }
    }
    return {
      name: layout.name ?? posix.basename(layout.folder),
      layout,
      code,
      properties: distinctBy(properties, ({ file }) => file.place),
      macros: macrosIn(code.get("macros") ?? []),
      docs,
      faults,
    };
  };
}
