import { distinctBy } from "../../model/grouping.ts";
import type { TableName } from "../../sql/index.ts";
import type { SourceFile } from "../source.ts";
import { type Script, type StreamEngine, scriptOf, tablesIn } from "./scripts.ts";
import { withoutComments } from "./statements.ts";

/** The engine's scripts among SQL files: those that show it, and then those that use mostly what these define. */
export function scriptsAmong(texts: ReadonlyMap<SourceFile, string>, engine: StreamEngine, given: boolean): Script[] {
  const shows = (file: SourceFile, text: string): boolean =>
    given || file.extension === engine.dialect || (engine.signs.test(text) && engine.signs.test(withoutComments(text)));
  const scripts = [...texts].flatMap(([file, text]) => (shows(file, text) ? scriptOf(file, text, engine) : []));
  const defined = new Set(scripts.flatMap(({ creations }) => creations.map(({ name }) => name)));
  const mentions = (text: string): boolean =>
    (text.toLowerCase().match(/\w+/g) ?? []).some((word) => defined.has(word));
  const waiting = new Map(
    scripts.length > 0 ? [...texts].filter(([file]) => !scripts.some((one) => one.file === file)) : [],
  );
  for (let before = 0; scripts.length > before; ) {
    before = scripts.length;
    for (const [file, text] of waiting) {
      if (!mentions(text)) continue;
      const script = scriptOf(file, text, engine);
      // A table with columns and no connector is a database's.
      if (script.creations.some(({ what, derived }) => what === "table" && !derived)) continue;
      const own = new Set(script.creations.map(({ name }) => name));
      const { read, written } = tablesIn(text, engine);
      // A table is known by its own name, or by its catalog's.
      const isDefined = ({ parts }: TableName): boolean =>
        (parts.length === 1 || parts.length === 3) && defined.has(parts[0]?.toLowerCase() ?? "");
      const others = distinctBy([...read, ...written], ({ parts }) => parts.join(".")).filter(
        ({ parts }) => !own.has(parts.at(-1)?.toLowerCase() ?? ""),
      );
      if (!read.some(isDefined) || others.filter(isDefined).length * 2 <= others.length) continue;
      scripts.push(script);
      waiting.delete(file);
      for (const name of own) defined.add(name);
    }
  }
  return scripts;
}
