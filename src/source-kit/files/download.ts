import { posix } from "node:path";
import { HttpClient } from "../servers/http.ts";
import { HttpError } from "../servers/http-error.ts";
import type { ScanContext } from "../source.ts";
import { type Remote, TOP } from "./remote.ts";
import { type FileTree, fileAt, type Storage } from "./tree.ts";

/** One file at an HTTPS address. Files beside it are fetched when a reader asks for them: a manifest's catalog. */
export async function downloadedTree(remote: Remote, root: string, context: ScanContext): Promise<FileTree> {
  const client = new HttpClient({ ...remote, url: remote.path }, context);
  const { origin } = new URL(remote.path);
  const fetched = new Map<string, Promise<Buffer>>();
  const read = (place: string): Promise<Buffer> => {
    const path = place === root ? remote.path : origin + place.slice(TOP.length);
    const bytes =
      fetched.get(place) ?? client.send({ path, headers: { accept: "*/*" } }).then((answer) => answer.bytes);
    fetched.set(place, bytes);
    return bytes;
  };
  const storage: Storage = {
    shownFrom: posix.dirname(root),
    read,
    size: async (place) => (await read(place)).length,
    has: async (place) =>
      place.startsWith(`${TOP}/`) &&
      read(place).then(
        // A site that is one page answers every path with that page.
        (bytes) => !/^\s*<(?:!doctype )?html/i.test(bytes.toString("latin1", 0, 100)),
        // Buckets answer 403 for what they lack. Any other failure is told when the file is read.
        (error: unknown) => !(error instanceof HttpError && (error.status === 404 || error.status === 403)),
      ),
  };
  const list: FileTree["list"] = async () => {
    await read(root);
    return { files: [fileAt(root, storage)], obstacles: [] };
  };
  return { root, list, close: () => client.close() };
}
