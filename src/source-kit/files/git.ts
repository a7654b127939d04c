import { createHash } from "node:crypto";
import { posix } from "node:path";
import { isUnder } from "../../model/reports.ts";
import { git, nearestFolder } from "./repository.ts";
import {
  type Contents,
  contentCache,
  type FileTree,
  fileAt,
  inWalkOrder,
  isSkipped,
  type Listing,
  marksEnvironment,
  placeOf,
  type Storage,
  shownPath,
} from "./tree.ts";

interface Blob {
  readonly id: string;
  readonly size: number;
}

const BATCH_BYTES = 8 * 2 ** 20;

/** Puts contents under their ids, so that git need not hand them over: https://git-scm.com/book/en/v2/Git-Internals-Git-Objects */
export function addBlobs(cache: Contents, contents: Iterable<Buffer>): void {
  for (const bytes of contents)
    cache.set(createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex"), bytes);
}

/**
 * A folder or one file as it stands at a git ref, under the places that it has on disk. It is empty where the ref
 * lacks the path. Symbolic links and submodules are left out. Trees that share a `cache` fetch only what differs.
 */
export async function gitTree(path: string, ref: string, shownFrom: string, cache = contentCache()): Promise<FileTree> {
  const root = await placeOf(path);
  const top = await git(await nearestFolder(root), ["rev-parse", "--show-toplevel"]).then(
    (output) => placeOf(output.toString().trim()),
    (error: unknown) => {
      throw new Error(`Cannot read ${path} at "${ref}": it is not in a git repository, or git is missing.`, {
        cause: error,
      });
    },
  );
  const tree = await git(top, ["rev-parse", "--verify", "--end-of-options", ref]).catch((error: unknown) => {
    throw new Error(`"${ref}" is not a git ref in ${top}. In a shallow clone, fetch it first.`, { cause: error });
  });
  const commit = { folder: top, commit: tree.toString().trim(), top };
  const { files } = await listCommit(commit, root, await placeOf(shownFrom), cache);
  return { root, list: async () => ({ files, obstacles: [] }) };
}

/** The files of a commit under `root`, where `top` is the place of the commit's own root. A submodule is an obstacle. */
export async function listCommit(
  { folder, commit, top }: { readonly folder: string; readonly commit: string; readonly top: string },
  root: string,
  shownFrom: string,
  cache = contentCache(),
): Promise<Listing> {
  const { blobs, submodules } = await entriesOf(folder, commit, top);
  const placesUnder = (start: string): string[] =>
    inWalkOrder(
      withoutToolFolders(
        [...blobs.keys()].filter((place) => isUnder(place, start)),
        start,
      ),
      String,
    );
  const places = placesUnder(root);
  const storage: Storage = {
    shownFrom,
    has: async (place) => blobs.has(place),
    size: async (place) => blobs.get(place)?.size ?? 0,
    read: blobReader(folder, blobs, places, cache),
    async list(other) {
      const found = placesUnder(other);
      const within = isUnder(other, root) ? storage : { ...storage, read: blobReader(folder, blobs, found, cache) };
      return found.map((place) => fileAt(place, within));
    },
  };
  const error = "it is a submodule. Add its repository as a source, or exclude it";
  return {
    files: places.map((place) => fileAt(place, storage)),
    obstacles: withoutToolFolders(
      submodules.filter((place) => isUnder(place, root)),
      root,
    ).map((place) => ({ place, path: shownPath(place, shownFrom), error })),
  };
}

async function entriesOf(
  folder: string,
  tree: string,
  top: string,
): Promise<{ blobs: Map<string, Blob>; submodules: string[] }> {
  const blobs = new Map<string, Blob>();
  const submodules: string[] = [];
  for (const entry of (await git(folder, ["ls-tree", "-r", "-z", "--long", tree])).toString().split("\0")) {
    const [, mode = "", id = "", size, name = ""] = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(entry) ?? [];
    if (mode.startsWith("100")) blobs.set(posix.join(top, name), { id, size: Number(size) || 0 });
    else if (mode === "160000") submodules.push(posix.join(top, name));
  }
  return { blobs, submodules };
}

function withoutToolFolders(places: readonly string[], root: string): string[] {
  const environments = places
    .filter((place) => marksEnvironment(posix.basename(place)))
    .map((place) => posix.dirname(place))
    .filter((folder) => folder.length > root.length);
  return places.filter(
    (place) =>
      !place.slice(root.length).split("/").some(isSkipped) && !environments.some((folder) => isUnder(place, folder)),
  );
}

/** Files are read in the listing's order, so each miss fetches those that follow: a process a file is slow. */
function blobReader(
  top: string,
  blobs: ReadonlyMap<string, Blob>,
  order: readonly string[],
  cache: Contents,
): Storage["read"] {
  return async (place) => {
    const wanted = blobs.get(place);
    if (!wanted) throw new Error("it is not in that commit");
    const known = cache.get(wanted.id);
    if (known) return known;
    const batch = [wanted];
    let room = BATCH_BYTES - wanted.size;
    for (const next of order.slice(order.indexOf(place) + 1)) {
      const blob = blobs.get(next);
      if (!blob || cache.has(blob.id)) continue;
      if (blob.size > room) break;
      room -= blob.size;
      batch.push(blob);
    }
    const output = await git(top, ["cat-file", "--batch"], batch.map((blob) => `${blob.id}\n`).join(""));
    let offset = 0;
    const contents = batch.map((blob) => {
      const start = output.indexOf("\n", offset) + 1;
      const isMissing = output.toString("latin1", offset, start).endsWith("missing\n");
      offset = isMissing ? start : start + blob.size + 1;
      if (isMissing) return undefined;
      const content = output.subarray(start, offset - 1);
      cache.set(blob.id, content);
      return content;
    });
    if (!contents[0]) throw new Error("git lacks its content");
    return contents[0];
  };
}
