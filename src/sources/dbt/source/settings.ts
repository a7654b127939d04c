import type { DbtPackage } from "../../../model/dbt.ts";
import { oncePer } from "../../../model/once.ts";
import { isRecord } from "../../../model/parsed.ts";
import { itemsOf, recordOf } from "../../../source-kit/formats/loose.ts";
import { holdsHole, renderSetting, withoutHoles } from "../../../templates/dbt/index.ts";
import { loadYaml } from "../yaml.ts";
import type { Entry, Package } from "./package.ts";

// How dbt configures a node: https://docs.getdbt.com/reference/define-configs#config-inheritance

/** A package, with what its templates and settings can see. */
export interface Scope {
  readonly own: Package;
  readonly root: Package;
  readonly setting: DbtPackage;
  /** The text of each `docs` block. */
  readonly docs: ReadonlyMap<string, string>;
}

/** The text of a setting, which may be a template. Undefined where a part of it is known only at run time. */
export function knownText(value: unknown, setting: DbtPackage): string | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const text = renderSetting(String(value), setting);
  return text && !holdsHole(text) ? text : undefined;
}

const DOC = /\{\{-?\s*doc\(\s*(?:['"]\w+['"]\s*,\s*)?['"](\w+)['"]\s*\)\s*-?\}\}/g;

/** The calls of `doc`, in the descriptions of a node and its columns, that find no block. */
export function lackingDocs(entry: Entry, { docs }: Scope): string[] {
  const texts = [entry, ...entriesIn(entry.columns)].map(({ description }) => description).join("\n");
  return [...texts.matchAll(DOC)].flatMap(([, name = ""]) => (docs.has(name) ? [] : `doc('${name}')`));
}

export function descriptionOf(value: unknown, { docs, setting }: Scope): string | undefined {
  if (typeof value !== "string") return undefined;
  if (!value.includes("{")) return withoutHoles(value);
  const text = value.replace(DOC, (_call, name: string) => docs.get(name) ?? "");
  return withoutHoles(renderSetting(text, setting) ?? text);
}

export function entriesIn(list: unknown): Entry[] {
  return itemsOf(list).filter(isRecord);
}

function valueIn(text: string): unknown {
  try {
    return loadYaml(text) ?? text;
  } catch {
    return text;
  }
}

/** `given` stands for dbt's `--vars`, whose values are YAML. */
export function variablesOf(own: Package, root: Package, given: Readonly<Record<string, string>> = {}): Entry {
  const levels = [own, root].map(({ layout }) => recordOf(layout.settings.vars));
  const all = Object.assign({}, ...levels.flatMap((vars) => [vars, recordOf(vars[own.name])]));
  for (const [name, text] of Object.entries(given)) all[name] = valueIn(text);
  return Object.fromEntries(Object.entries(all).filter(([name, value]) => !(name === own.name && isRecord(value))));
}

const HOOK = /^(pre|post)[-_]hook$/;

function mergedSetting(key: string, earlier: unknown, value: unknown): unknown {
  if (key === "meta") return { ...recordOf(earlier), ...recordOf(value) };
  if (key === "tags") return [...itemsOf(earlier), ...itemsOf(value).map(String)];
  if (key !== "pre-hook" && key !== "post-hook") return value;
  return [...itemsOf(earlier), ...itemsOf(value).map((hook) => ({ sql: String(isRecord(hook) ? hook.sql : hook) }))];
}

/** A later level replaces an earlier one, but for tags, hooks and `meta`, which add up. */
export function mergedConfig(levels: readonly unknown[]): Entry {
  const config: Record<string, unknown> = {};
  for (const level of levels) {
    if (!isRecord(level)) continue;
    for (const given of Object.keys(level)) {
      const value = level[given];
      const key = /^\+|\s|hook/.test(given) ? given.replace(/^\+/, "").trim().replace(HOOK, "$1-hook") : given;
      if (value !== undefined && key !== "__proto__") config[key] = mergedSetting(key, config[key], value);
    }
  }
  return config;
}

function isSetting([key, value]: [string, unknown]): boolean {
  return key.startsWith("+") || key === "meta" || HOOK.test(key) || (value !== null && !isRecord(value));
}

/** One level may list hundreds of folders, and is asked about for each node under it. */
const settingsAt = oncePer((level: Entry): Entry => Object.fromEntries(Object.entries(level).filter(isSetting)));

/** What a section of `dbt_project.yml` sets at each step of a node's path. */
function levelsIn({ layout }: Package, section: string, path: readonly string[]): Entry[] {
  const levels: Entry[] = [];
  let level: unknown = layout.settings;
  for (const step of [section, ...path]) {
    level = recordOf(level)[step];
    if (isRecord(level)) levels.push(settingsAt(level));
  }
  return levels;
}

/** `stated` is what the node's own files set. The project has the last word on the nodes of its packages. */
export function configOf(
  { own, root }: Scope,
  section: string,
  path: readonly string[],
  stated: readonly unknown[],
): Entry {
  const full = [own.name, ...path];
  return mergedConfig([
    ...levelsIn(own, section, full),
    ...stated,
    ...(own === root ? [] : levelsIn(root, section, full)),
  ]);
}

/** A config whose templates are rendered. Those of hooks are for later, and `enabled` is for `enablement`. */
export function renderedConfig(config: Entry, setting: DbtPackage): Entry {
  const rendered = { ...config };
  for (const key of Object.keys(config)) {
    const value = config[key];
    if (typeof value === "string" && value.includes("{")) rendered[key] = renderSetting(value, setting) ?? value;
  }
  return rendered;
}

/**
 * Whether dbt builds a node. It is "maybe" where only a default, or the target that was chosen, disables it. `code` is
 * the text that gave the value, where that is not the value itself.
 */
export function enablement(enabled: unknown, setting: DbtPackage, code?: string): "yes" | "maybe" | "no" {
  const value = typeof enabled === "string" ? renderSetting(enabled, setting) : enabled;
  if (!/^(?:false|no|off|0|none|null|\[\]|)$/i.test(String(value).trim()) || enabled === null) return "yes";
  const text = code ?? String(enabled);
  const names = [...text.matchAll(/\bvar\s*\(\s*['"]([^'"]+)/g)].map(([, name = ""]) => name);
  const isLiteral = /^\s*['"]?(?:false|no|off|0|none)?['"]?\s*$/i.test(text);
  const isOpen =
    /\btarget\b|\b(?!var\b)\w+\s*\(/.test(text) ||
    (names.length === 0 ? !isLiteral : names.some((name) => !Object.hasOwn(setting.vars, name)));
  return isOpen ? "maybe" : "no";
}
