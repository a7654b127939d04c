import { realpath } from "node:fs/promises";
import path from "node:path";
import { pipeline, Readable } from "node:stream";
import { constants, createGunzip, gunzipSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import type { SourceFile } from "../source.ts";

/** A file as a tree holds it: bytes. `textFile` makes it one that a reader is given. */
export interface TreeFile extends Pick<SourceFile, "path" | "place" | "extension" | "bytes"> {
  /** Its first bytes. */
  start(): Promise<Buffer>;
  chunks(): AsyncIterable<Buffer>;
  beside(path: string): Promise<TreeFile | undefined>;
  filesIn?(folder: string): Promise<readonly TreeFile[] | undefined>;
}

/** A folder or link that could not be followed. */
export interface Obstacle extends Pick<SourceFile, "path" | "place"> {
  readonly error: unknown;
}

export interface Listing {
  readonly files: readonly TreeFile[];
  readonly obstacles: readonly Obstacle[];
}

/** A folder or one file, wherever its bytes are kept. */
export interface FileTree {
  /** Its place: the real absolute path, with `/`. */
  readonly root: string;
  list(): Promise<Listing>;
  /** Lets go of what a tree from elsewhere holds: a connection, a clone. */
  close?(): Promise<void>;
}

/** Where a tree's bytes come from. */
export interface Storage {
  /** The real absolute folder that shown paths start from. */
  readonly shownFrom: string;
  has(place: string): Promise<boolean>;
  size(place: string): Promise<number>;
  /** At least the first `length` bytes; all of them when it is absent. */
  read(place: string, length?: number): Promise<Buffer>;
  /** The files under a folder, whether or not the tree covers it. */
  list?(folder: string): Promise<readonly TreeFile[]>;
  stream?(place: string): AsyncIterable<Buffer>;
}

/** Files' bytes, by their places or their ids in git. */
export type Contents = LRUCache<string, Buffer>;

export function contentCache(): Contents {
  return new LRUCache({ maxSize: 256 * 2 ** 20, sizeCalculation: (bytes) => bytes.length + 1 });
}

export const HEAD_BYTES = 32 * 1024;
// Just under the longest string that V8 can hold.
export const MAX_BYTES = 500 * 1024 * 1024;

const SKIPPED_FOLDERS: ReadonlySet<string> = new Set([
  ".git",
  ".hg",
  ".svn",
  ".headwater",
  ".idea",
  ".vs",
  ".gradle",
  ".terraform",
  ".ipynb_checkpoints",
  ".mypy_cache",
  ".pytest_cache",
  ".ruff_cache",
  ".tox",
  ".nox",
  ".venv",
  "__MACOSX",
  "__pycache__",
  "node_modules",
  "site-packages",
  // Installed dbt packages ship the manifests of their own test projects.
  "dbt_packages",
  "dbt_modules",
  "dbt_internal_packages",
]);

/** Whether a folder or file of this name belongs to a tool and not to the project. */
export function isSkipped(name: string): boolean {
  return SKIPPED_FOLDERS.has(name) || name.startsWith("._") || name.startsWith(".#");
}

/** Whether an entry of this name makes its folder a Python environment. */
export function marksEnvironment(name: string): boolean {
  return name === "pyvenv.cfg" || name === "conda-meta";
}

/** The real absolute path, with `/`. The part of it that does not exist is kept as given. */
export async function placeOf(given: string): Promise<string> {
  const absolute = path.resolve(given);
  const parent = path.dirname(absolute);
  const real = await realpath(absolute).catch(async () =>
    parent === absolute ? absolute : path.join(await placeOf(parent), path.basename(absolute)),
  );
  return real.replaceAll(path.sep, "/");
}

export function shownPath(place: string, shownFrom: string): string {
  const prefix = shownFrom.endsWith("/") ? shownFrom : `${shownFrom}/`;
  return place.startsWith(prefix) ? place.slice(prefix.length) : place;
}

/** The order in which a folder is walked. git's is another: it has `a.py` before `a/b.py`. */
export function inWalkOrder<File>(files: readonly File[], placeOfFile: (file: File) => string): File[] {
  const keyed = files.map((file) => ({ file, key: placeOfFile(file).replaceAll("/", "\0") }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ file }) => file);
}

/** Warehouses zip what they unload, and servers their old logs. */
const ZIPPED = /(?<=\.(?:csv|tsv|json|jsonl|ndjson|log))\.gz$/i;

function unzipped(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_BYTES });
  } catch (error) {
    throw error instanceof RangeError ? new Error(`it unzips to more than ${MAX_BYTES / 2 ** 20} MB`) : error;
  }
}

export function fileAt(place: string, storage: Storage): TreeFile {
  const zipped = ZIPPED.test(place);
  async function stored(): Promise<Buffer> {
    if ((await storage.size(place)) > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 2 ** 20} MB`);
    return storage.read(place);
  }
  async function bytes(): Promise<Buffer> {
    return zipped ? unzipped(await stored()) : stored();
  }
  return {
    place,
    bytes,
    path: shownPath(place, storage.shownFrom),
    extension: path.posix.extname(place.replace(ZIPPED, "")).slice(1).toLowerCase(),
    async start(): Promise<Buffer> {
      const read = await storage.read(place, HEAD_BYTES);
      const start = read.length > HEAD_BYTES ? read.subarray(0, HEAD_BYTES) : read;
      return zipped ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, HEAD_BYTES) : start;
    },
    async *chunks(): AsyncIterable<Buffer> {
      const chunks = storage.stream?.(place) ?? Readable.from(await stored());
      // An error of either stream reaches the reader of the last.
      yield* zipped ? pipeline(chunks, createGunzip(), () => undefined) : chunks;
    },
    filesIn: async (folder) => storage.list?.(path.posix.join(place, "..", folder, ".")),
    async beside(relative: string): Promise<TreeFile | undefined> {
      const other = path.posix.join(place, "..", relative);
      return (await storage.has(other)) ? fileAt(other, storage) : undefined;
    },
  };
}
