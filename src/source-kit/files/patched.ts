import { posix } from "node:path";
import { isUnder } from "../../model/reports.ts";
import { type FileTree, inWalkOrder, shownPath, type TreeFile } from "./tree.ts";

/** A tree in which the files at and under each patch's root are the patch's. An empty patch takes them away. */
export function patchedTree(tree: FileTree, patches: readonly FileTree[]): FileTree {
  const isPatched = ({ place }: { readonly place: string }): boolean =>
    patches.some(({ root }) => isUnder(place, root));
  return {
    root: tree.root,
    async list() {
      const { files, obstacles } = await tree.list();
      const listings = await Promise.all(patches.map((patch) => patch.list()));
      const patched = new Map(listings.flatMap((one) => one.files).map((file) => [file.place, file]));
      const kept = files.filter((file) => !isPatched(file));
      const seeing = (file: TreeFile): TreeFile => ({
        ...file,
        async beside(path: string): Promise<TreeFile | undefined> {
          const place = posix.join(file.place, "..", path);
          const other = isPatched({ place })
            ? (patched.get(place) ?? (isPatched(file) ? await file.beside(path) : undefined))
            : await (kept[0] ?? file).beside(posix.relative(posix.dirname((kept[0] ?? file).place), place));
          return other && seeing(other);
        },
      });
      const laid = [...patched.values()].filter(({ place }) => isUnder(place, tree.root));
      return {
        files: inWalkOrder([...kept, ...laid], ({ place }) => place).map(seeing),
        obstacles: obstacles.filter((one) => !isPatched(one)),
      };
    },
  };
}

export function emptyTree(root: string): FileTree {
  return { root, list: async () => ({ files: [], obstacles: [] }) };
}

/** A copy of the folder at `root`, with its paths shown as they are there. Jobs and temporary tables are named by those. */
export function shownAsCopyOf(root: string, tree: FileTree, shownFrom: string): FileTree {
  const shown = (file: TreeFile): TreeFile => ({
    ...file,
    path: isUnder(file.place, tree.root) ? shownPath(root + file.place.slice(tree.root.length), shownFrom) : file.path,
    beside: (path) => file.beside(path).then((other) => other && shown(other)),
    filesIn: async (folder) => (await file.filesIn?.(folder))?.map(shown),
  });
  return {
    root: tree.root,
    async list() {
      const { files, obstacles } = await tree.list();
      return { files: files.map(shown), obstacles };
    },
  };
}
