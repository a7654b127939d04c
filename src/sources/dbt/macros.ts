import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { DbtPackage } from "../../model/dbt.ts";
import { addTo } from "../../model/grouping.ts";
import type { Manifest } from "./manifest.ts";

export type MacroTexts = DbtPackage["macros"];

export interface Macro {
  readonly owner: string;
  readonly name: string;
  readonly text: string;
}

const MACRO = z.object({ macro_sql: z.string() });

/** The macros of a manifest, less those of dbt and its adapters, which need the warehouse. */
export function macrosIn({ macros, metadata }: Manifest): MacroTexts {
  const texts = new Map<string, Record<string, string>>();
  for (const [id, raw] of Object.entries(macros ?? {})) {
    const [, owner = "", name = ""] = id.split(".");
    const isBuiltIn = /^dbt(?:_postgres|_spark|_fabric)?$/.test(owner) || owner === `dbt_${metadata.adapter_type}`;
    const text = isBuiltIn && owner !== metadata.project_name ? undefined : MACRO.safeParse(raw).data?.macro_sql;
    if (text !== undefined) texts.set(owner, Object.assign(texts.get(owner) ?? {}, { [name]: text }));
  }
  return Object.fromEntries(texts);
}

export function textsOf(macros: readonly Macro[]): MacroTexts {
  const texts = new Map<string, Record<string, string>>();
  for (const { owner, name, text } of macros) texts.set(owner, Object.assign(texts.get(owner) ?? {}, { [name]: text }));
  return Object.fromEntries(texts);
}

/** Makes a search for the macros that a template may call, itself or through others. It goes by names alone. */
export function macroFinder(texts: MacroTexts): (template: string) => Macro[] {
  const byWord = new Map<string, Macro[]>();
  for (const [owner, macros] of Object.entries(texts)) {
    for (const [name, text] of Object.entries(macros)) {
      const macro = { owner, name, text };
      // `adapter.dispatch('total')` calls `postgres__total` or `default__total`.
      for (const word of new Set([name, name.replace(/^[a-z]+__/, "")])) addTo(byWord, word, macro);
    }
  }
  const shortest = [...byWord.keys()].reduce((least, word) => Math.min(least, word.length), 100);
  const longWord = new RegExp(String.raw`\b\w{${Math.max(1, shortest)},}`, "g");
  const namedIn = (text: string): Macro[] => {
    const words = text.slice(Math.max(0, text.indexOf("{"))).match(longWord) ?? [];
    return [...new Set(words.filter((word) => byWord.has(word)))].flatMap((word) => byWord.get(word) ?? []);
  };
  const calls = new Map<Macro, Macro[]>();
  // A model is asked about several times in a row, and a hook once for each model.
  const recent = new LRUCache<string, Macro[]>({ max: 50 });
  return (template) => {
    const known = recent.get(template);
    if (known) return known;
    const reached = new Set(byWord.size > 0 ? namedIn(template) : []);
    for (const macro of reached) {
      const called = calls.get(macro) ?? namedIn(macro.text);
      calls.set(macro, called);
      for (const other of called) reached.add(other);
    }
    const macros = [...reached];
    recent.set(template, macros);
    return macros;
  };
}
