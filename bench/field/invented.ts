import { parse } from "node:path";
import { addTo } from "../../src/model/grouping.ts";
import { literalPattern } from "../../src/model/java-regex.ts";
import { once } from "../../src/model/once.ts";
import type { Random } from "../random.ts";
import type { Exported } from "./exported.ts";
import type { Texts } from "./texts.ts";

/** An edge between tables, with the files that its evidence points to. An end that is a job is left out. */
interface Claimed {
  readonly from?: Table;
  readonly to?: Table;
  readonly files: readonly string[];
}

interface Table {
  readonly name: string;
  readonly schema?: string;
  readonly leaf: string;
  /** The names of the files that build it, by which a `ref` knows it. */
  readonly models: string[];
}

export interface Invention {
  readonly edges: number;
  /** The edges that their files do not bear out, each in words. */
  readonly unsupported: readonly string[];
  /** Of as many false edges, made by giving each another input at random, how many are not borne out either. */
  readonly planted: number;
  readonly caught: number;
}

const CODE = /\.(?:sqlx?|hql|js|py|ipynb)$/;
/** SQL without a placeholder or a template's tag can read only what it spells. */
const COMPUTES = /\{[{%]|\$[{(]|(?<!:):['"]?[a-z_]|@\w|\bexec/;
const SPELT_OUT = /\{\{\s*(?:ref|source)\((?:\s*['"][\w.-]+['"]\s*,?)+\s*\)\s*\}\}|\{\{\s*config\s*\(.*?\}\}/gs;
const NO_NAME = /^(?:null|none|undefined|select|from|where|unnest|lateral|values|table|dual|\d*)$/;

function claimedIn({ assets, edges }: Exported): { tables: Table[]; claimed: Claimed[] } {
  const builders = new Map<string, string[]>();
  for (const { to, evidence } of edges)
    for (const { file } of evidence) if (file) addTo(builders, to, parse(file).name.toLowerCase());
  const tables = new Map(
    assets
      .filter(({ kind }) => kind === "table" || kind === "view")
      .map(({ id, name }): [string, Table] => {
        // A name with a placeholder in it ends in the file that it belongs to, and a date shard stands for its table.
        const [leaf = "", schema] = name
          .toLowerCase()
          .replace(/ \(.*\)$|_?\*$/, "")
          .split(/[./]/)
          .reverse();
        return [id, { name, leaf, schema, models: [...new Set(builders.get(id))] }];
      }),
  );
  const claimed = edges.flatMap(({ from, to, evidence }) => {
    const files = [...new Set(evidence.flatMap(({ file = "" }) => (CODE.test(file) ? file : [])))];
    const edge = { from: tables.get(from), to: tables.get(to), files };
    return files.length > 0 && (edge.from || edge.to) ? edge : [];
  });
  return { tables: [...tables.values()], claimed };
}

/** Whether code that spells a table's last name means something else by it each time: a CTE, or another schema's table. */
function meansAnother({ leaf, schema }: Table, code: string): boolean {
  const name = literalPattern(leaf);
  const isCte = new RegExp(String.raw`(?:\bwith|,)\s*${name}\s+as\s*\(`).test(code);
  if (isCte && !new RegExp(String.raw`[.'"\x60[]${name}\b`).test(code)) return true;
  const uses = [
    ...code.matchAll(new RegExp(String.raw`(?<![\w$-])(?:([\w$-]+)["\x60\]]?\.["\x60[]?)?\b${name}\b`, "g")),
  ];
  return (
    schema !== undefined &&
    /^\w+$/.test(schema) &&
    uses.length > 0 &&
    uses.every(([, own]) => own && own !== schema && !/^(?:\$|live$)/.test(own))
  );
}

/** BigQuery's `logs.events_*`. */
function fitsWildcard({ leaf, schema }: Table, code: string): boolean {
  const wildcards = [...code.matchAll(/\.`?([\w-]+)`?\.`?(\w*)\*`|`([\w-]+)\.(\w*)\*`/g)];
  return wildcards.some(
    (found) => (found[1] ?? found[3]) === schema && `${leaf}_`.startsWith(found[2] ?? found[4] ?? ""),
  );
}

function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/[a-z]+|\d{3,}/g) ?? [];
}

/**
 * Looks for each end of each edge in the files of its evidence. A name counts where the file spells it, or else where
 * each of its words is in the file or around it, since macros and callers put names together.
 */
export function inventionIn(graph: Exported, texts: Texts, random: Random): Invention {
  const wordsOf = once((text: string) => new Set(wordsIn(text)), new Set<string>());
  const around = once((file: string) => texts.around(file).map(wordsOf), []);
  const isNamed = (table: Table, file: string, isInput: boolean): boolean => {
    if (NO_NAME.test(table.leaf)) return false;
    const code = texts.codeOf(file);
    const spells = (name: string): boolean => new RegExp(String.raw`(?<!\w)${literalPattern(name)}(?!\w)`).test(code);
    const others = [...table.models, ...texts.namesFor(table.leaf)].filter((name) => name !== table.leaf);
    if (others.some((name) => new RegExp(`['"]${literalPattern(name)}['"]`).test(code))) return true;
    const { schema, leaf } = table;
    if (isInput && fitsWildcard(table, code)) return true;
    if (/\$\{/.test(code) && texts.around(file).some((text) => text.includes(`${schema}.${leaf}`))) return true;
    if (isInput && spells(table.leaf)) return !meansAnother(table, code);
    if (isInput && /\.[sh]ql$/.test(file) && !COMPUTES.test(code.replace(SPELT_OUT, ""))) return false;
    const isPieced = (name: string): boolean =>
      wordsIn(name).every((word) => around(file).some((words) => words.has(word)));
    return [table.leaf, ...others].some(
      (name) => name.length > 0 && isPieced(name) && name !== "query" && name !== "view",
    );
  };
  const isBorneOut = ({ from, to, files }: Claimed): boolean => {
    // A dbt model reads its own table as `this`.
    const isOwn = from === to && files.some((file) => around(file).some((words) => words.has("this")));
    return (
      (!from || isOwn || files.some((file) => isNamed(from, file, true))) &&
      (!to || files.some((file) => isNamed(to, file, false)))
    );
  };
  const { tables, claimed } = claimedIn(graph);
  const real = new Set(claimed.flatMap(({ from, files }) => files.map((file) => `${file}\t${from?.name}`)));
  const planted = claimed.flatMap((edge) => {
    const from = random.pick(tables);
    return edge.from && from !== edge.to && !edge.files.some((file) => real.has(`${file}\t${from.name}`))
      ? { ...edge, from }
      : [];
  });
  return {
    edges: claimed.length,
    unsupported: claimed
      .filter((edge) => !isBorneOut(edge))
      .map(({ from, to, files }) => `${from?.name ?? "a job"} -> ${to?.name ?? "a job"} in ${files[0]}`),
    planted: planted.length,
    caught: planted.filter((edge) => !isBorneOut(edge)).length,
  };
}
