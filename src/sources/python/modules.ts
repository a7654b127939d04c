import { groupBy } from "../../model/grouping.ts";
import { once } from "../../model/once.ts";
import type { FileName } from "../../source-kit/source.ts";

/** Finds the file that an import names, among those of the scan. */
export function moduleFinder(files: readonly FileName[]): (name: string, from: FileName) => FileName | undefined {
  const modulePath = (place: string): string => place.replace(/(?:\/__init__)?\.\w+$/, "").replaceAll("-", "_");
  const byPath = groupBy(files, ({ place }) => modulePath(place));
  const lookUps = once(
    (folder: string) => {
      const folders = folder.replaceAll("-", "_").split("/");
      const above = folders.map((_, up) => folders.slice(0, folders.length - up).join("/"));
      return once((name: string) => {
        const steps = /^\.*/.exec(name)?.[0].length ?? 0;
        const path = name.slice(steps).replaceAll(".", "/");
        const roots =
          steps > 0 ? above.slice(steps - 1, steps) : above.flatMap((one) => [one, `${one}/src`, `${one}/plugins`]);
        return roots.flatMap((root) => byPath.get(root && path ? `${root}/${path}` : root || path) ?? []);
      }, []);
    },
    () => [],
  );
  return (name, from) => lookUps(from.place.replace(/\/[^/]*$/, ""))(name).find((file) => file !== from);
}

/** The modules that a program's imports may name. */
export function importsIn(code: string): string[] {
  return [...code.matchAll(/^[ \t]*(?:from\s+([\w.]+)\s+)?import\s+\(?([\w., ]*)/gm)].flatMap(([, from, list = ""]) => {
    const names = list
      .split(",")
      .map((item) => item.trim().split(" ")[0] ?? "")
      .filter(Boolean);
    return from ? [from, ...names.map((name) => moduleIn(from, name))] : names;
  });
}

/** The module that `from holder import name` may mean. A holder of dots alone needs no further one. */
export function moduleIn(holder: string, name: string): string {
  return holder.endsWith(".") ? `${holder}${name}` : `${holder}.${name}`;
}
