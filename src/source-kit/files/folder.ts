import { createReadStream, readFileSync, statSync } from "node:fs";
import { open, readdir, readFile, stat } from "node:fs/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isUnder } from "../../model/reports.ts";
import { causeOf } from "../failure.ts";
import type { Contents, FileTree, Listing, Obstacle, Storage, TreeFile } from "./tree.ts";
import { fileAt, isSkipped, marksEnvironment, placeOf, shownPath } from "./tree.ts";

/** A folder or one file on disk. Paths are shown from `shownFrom` where they lie under it. With `kept`, a file is read once. */
export async function folderTree(path: string, shownFrom: string, kept?: Contents): Promise<FileTree> {
  const found = await stat(path).catch((error: unknown) => {
    throw new Error(`Cannot read ${path}: ${causeOf(error)}.`, { cause: error });
  });
  if (!found.isFile() && !found.isDirectory()) throw new Error(`Cannot read ${path}: it is not a file or a folder.`);
  const root = await placeOf(path);
  const storage = disk(await placeOf(shownFrom), kept);
  return {
    root,
    list: async () => (found.isFile() ? { files: [fileAt(root, storage)], obstacles: [] } : walk(root, storage)),
  };
}

/** Milliseconds of reading between two chances for a server's requests. */
const STRETCH = 10;

const SMALL = 2 ** 20;

function isFile(place: string): boolean {
  try {
    return statSync(place, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

/** Small files are read without the thread pool, whose round trips take ten times as long as the reading. */
function disk(shownFrom: string, kept?: Contents): Storage {
  let pauseAt = 0;
  return {
    shownFrom,
    has: async (place) => isFile(place),
    size: async (place) => kept?.peek(place)?.length ?? statSync(place).size,
    async read(place, length) {
      if (performance.now() > pauseAt) {
        await nextTurn();
        pauseAt = performance.now() + STRETCH;
      }
      const known = kept?.get(place);
      if (known) return known;
      const { size } = statSync(place);
      if (length !== undefined && size > (kept ? SMALL : length)) return readStart(place, length);
      if (size > SMALL) return readFile(place);
      const bytes = readFileSync(place);
      kept?.set(place, bytes);
      return bytes;
    },
    list: async (folder) => (await walk(folder, disk(shownFrom, kept))).files,
    stream: (place) => createReadStream(place),
  };
}

async function readStart(place: string, length: number): Promise<Buffer> {
  const handle = await open(place);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

async function walk(root: string, storage: Storage): Promise<Listing> {
  const files: TreeFile[] = [];
  const obstacles: Obstacle[] = [];
  const covered = [root];

  async function visitFolder(folder: string): Promise<void> {
    const entries = await readdir(folder, { withFileTypes: true });
    if (folder !== root && entries.some((entry) => marksEnvironment(entry.name))) return;
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (isSkipped(entry.name)) continue;
      const place = `${folder === "/" ? "" : folder}/${entry.name}`;
      if (entry.isFile()) files.push(fileAt(place, storage));
      else if (entry.isDirectory()) await noteFailure(place, visitFolder);
      else if (entry.isSymbolicLink()) await noteFailure(place, visitLink);
    }
  }

  async function visitLink(link: string): Promise<void> {
    const target = await stat(link);
    const real = await placeOf(link);
    // What a link leads to is read once, and a link to a folder above the scan does not widen it.
    if (covered.some((place) => isUnder(real, place)) || isUnder(root, real)) return;
    covered.push(real);
    if (target.isFile()) files.push(fileAt(link, storage));
    else if (target.isDirectory()) await visitFolder(link);
  }

  async function noteFailure(place: string, visit: (place: string) => Promise<void>): Promise<void> {
    await visit(place).catch((error: unknown) => {
      obstacles.push({ place, path: shownPath(place, storage.shownFrom), error });
    });
  }

  await noteFailure(root, visitFolder);
  return { files, obstacles };
}
