import { posix } from "node:path";
import picomatch from "picomatch";
import { groupBy } from "../../model/grouping.ts";
import { once } from "../../model/once.ts";
import { nearestFiles } from "../../source-kit/files/nearest.ts";
import { distinctNames } from "../../source-kit/names/titles.ts";
import { type Warehouse, warehouseOf } from "../../source-kit/names/warehouse.ts";
import type { Settings, SourceFile } from "../../source-kit/source.ts";
import { detectDialect } from "../../sql/index.ts";
import { type Block, blockAt, blocksAt, overlaid, valueAt } from "./lookml.ts";
import { type Project, referencesIn, type View, viewNameOf, viewOf } from "./project.ts";

export const LOOKER = "looker";
/** Constants may name each other in a circle. */
const DEEPEST_CONSTANT = 4;

/** A block at the top of a file. */
export interface TopBlock {
  readonly file: SourceFile;
  readonly block: Block;
}

export interface Library {
  projectOf(file: SourceFile): Project;
  viewOf(entry: TopBlock): View | undefined;
  /** The blocks that it extends, and that were not read. */
  missingBases(entry: TopBlock): string[];
}

/** LookML names its connection and no more, so its tables may be those of any database unless the source says. */
function warehouseFor(entries: readonly TopBlock[], settings: Settings): Warehouse {
  const given = warehouseOf({}, settings);
  if (given.dialect !== "ansi") return given;
  const texts = entries.flatMap(({ block }) => [
    ...blocksAt(block, "sql_table_name").map(({ value }) => `select 1 from ${value}`),
    ...block.children.flatMap((child) => valueAt(child, "sql") ?? []),
  ]);
  const plain = texts.map((text) =>
    text.replace(/[$@]\{[^{}]*\}|\{%(?:(?!\{%)[\s\S])*?%\}|\{\{(?:(?!\{\{)[\s\S])*?\}\}/g, "x"),
  );
  return { ...given, dialect: detectDialect([plain.join(";\n")]) };
}

function basesOf(block: Block): string[] {
  return blocksAt(block, "extends").flatMap(({ items }) => items);
}

/** Resolves names across the files of a scan, which may hold several projects. */
export function libraryOf(entries: readonly TopBlock[], settings: Settings): Library {
  const byName = groupBy(entries, ({ block }) => `${block.key} ${block.value}`);
  const byKey = groupBy(entries, ({ block }) => block.key);
  const includes = groupBy(byKey.get("include") ?? [], ({ file }) => file);
  const joins = (byKey.get("explore") ?? []).flatMap(({ file, block }) =>
    [block, ...blocksAt(block, "join")].map((join) => ({ file, block: join })),
  );
  const joinsByAlias = groupBy(joins, ({ block }) => block.value);
  const joinsByView = groupBy(joins, ({ block }) => viewNameOf(block));
  const overrides = entries.flatMap(({ block }) => blocksAt(block, "override_constant"));
  const warehouse = warehouseFor(entries, settings);

  const find = (key: string, name: string, from: SourceFile): TopBlock | undefined => {
    const all = byName.get(`${key} ${name}`) ?? [];
    if (all.length < 2) return all[0];
    const globs = (includes.get(from) ?? []).map(({ block }) => posix.join("**", block.value.replace(/^[./]+/, "")));
    const isIncluded = picomatch(
      globs.flatMap((glob) => [glob, `${glob}.lkml`]),
      { dot: true },
    );
    const included = all.filter(({ file }) => file === from || isIncluded(file.place));
    return nearestFiles(from, included.length > 0 ? included : all)[0];
  };
  const refined = (entry: TopBlock): Block => {
    const { key, value } = entry.block;
    const layers = (byName.get(`${key} +${value}`) ?? []).filter(({ file }) => find(key, value, file) === entry);
    return { ...entry.block, children: layers.map(({ block }) => block).reduce(overlaid, entry.block).children };
  };
  const whole: (entry: TopBlock) => Block | undefined = once((entry: TopBlock) => {
    const own = refined(entry);
    const bases = basesOf(own).flatMap((name) => {
      const base = find(own.key, name, entry.file);
      return (base && whole(base)) ?? [];
    });
    return [...bases, own].reduce(overlaid);
  }, undefined);
  const names = distinctNames(
    byKey.get("view") ?? [],
    ({ block }) => block.value,
    ({ file }) => file.path,
  );
  const viewFor = once((entry: TopBlock): View | undefined => {
    const block = whole(entry);
    return block && viewOf(block, { namespace: LOOKER, name: `views/${names.get(entry)}` });
  }, undefined);

  const projectOf = (file: SourceFile): Project => {
    const constantsIn = (text: string): string[] => [...text.matchAll(/@\{(\w+)\}/g)].map(([, name = ""]) => name);
    const constant = (name: string): Block | undefined =>
      overrides.find(({ value }) => value === name) ?? find("constant", name, file)?.block;
    const filled = (text: string, depth = 0): string =>
      text.replace(/@\{(\w+)\}/g, (_, name: string) =>
        filled((depth < DEEPEST_CONSTANT ? valueAt(constant(name), "value") : undefined) ?? "{{ unknown }}", depth + 1),
      );
    return {
      warehouse,
      filled,
      placeholdersIn: (text) =>
        [...new Set(constantsIn(text))].filter((name) => valueAt(constant(name), "export") === "override_required"),
      view(name) {
        const [join] = nearestFiles(file, joinsByAlias.get(name) ?? []);
        const entry = find("view", name, file) ?? (join && find("view", viewNameOf(join.block), file));
        return entry && viewFor(entry);
      },
      explore(name, model) {
        const models = (byKey.get("connection") ?? []).filter((one) => one.file.place.endsWith(`/${model}.model.lkml`));
        const entry = find("explore", name, nearestFiles(file, models)[0]?.file ?? file);
        return entry && whole(entry);
      },
      unnestedFrom(view) {
        const texts = (joinsByView.get(view) ?? []).map(({ block }) => blockAt(block, "sql")?.value ?? "");
        return texts.flatMap((sql) => (/unnest|flatten|explode/i.test(sql) ? referencesIn(sql) : []))[0];
      },
    };
  };
  const missingBases = ({ block, file }: TopBlock): string[] => {
    const wanted = block.value.startsWith("+") ? [block.value.slice(1), ...basesOf(block)] : basesOf(block);
    return wanted.filter((name) => !find(block.key, name, file));
  };
  return { projectOf, viewOf: viewFor, missingBases };
}
