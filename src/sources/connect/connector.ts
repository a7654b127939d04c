import type { AssetName } from "../../model/assets.ts";
import { isRecord } from "../../model/parsed.ts";
import type { RelayLogic, Step } from "../../model/relay.ts";

export type Config = ReadonlyMap<string, string>;

export interface Connector {
  readonly name: string;
  readonly config: Config;
  /** What the worker says it is. Otherwise its class and its keys tell. */
  readonly type?: string;
  readonly file?: string;
  readonly line?: number;
  readonly url?: string;
  /** Why its config is not whole. */
  readonly fault?: string;
}

/** What a source connector reads, and the steps by which it names its topics and forms its records. */
export interface Origin {
  readonly from: RelayLogic["from"];
  readonly steps: readonly Step[];
  /** The keys that say so. Their values are quoted in the evidence, so none may hold a secret. */
  readonly keys: readonly string[];
  /** It reads the result of this query, in the namespace of `from`. */
  readonly query?: { readonly text: string; readonly qualifiers: readonly string[] };
  /** The cluster that it writes to, where that is not the worker's. */
  readonly cluster?: string;
  /** Topics in which it keeps its own state. */
  readonly housekeeping?: readonly string[];
}

/** Where a sink connector writes, as steps from a topic's name. */
export interface Destination {
  readonly to: string | AssetName;
  readonly steps: readonly Step[];
  readonly keys: readonly string[];
  readonly doubt?: string;
}

/** JSON and YAML give numbers, booleans and lists where Connect has text. */
export function configOf(value: unknown): Config {
  const entries = Object.entries(isRecord(value) ? value : {}).filter(([, item]) => item !== null);
  return new Map(
    entries.map(([key, item]) => [key.trim(), isRecord(item) ? JSON.stringify(item) : String(item).trim()]),
  );
}

/** The first of these keys that is set: most have had several names. */
export function setting(config: Config, ...keys: readonly string[]): string | undefined {
  return keys.map((key) => config.get(key)).find(Boolean);
}

/** A list's items. A comma within a pattern's brackets parts nothing. */
export function listIn(config: Config, ...keys: readonly string[]): string[] {
  const items = (setting(config, ...keys) ?? "").split(/(?<!\\),(?![^{(]*[})])/);
  return items.map((item) => item.trim()).filter(Boolean);
}

export function isTrue(config: Config, key: string, otherwise = false): boolean {
  return (config.get(key)?.toLowerCase() ?? String(otherwise)) === "true";
}

/** The keys under a prefix, without it. */
export function under(config: Config, prefix: string): Config {
  return new Map(
    [...config].flatMap(([key, value]) => (key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [])),
  );
}

/** The pairs of `a:b,c:d`. */
export function pairsIn(config: Config, ...keys: readonly string[]): [string, string][] {
  return listIn(config, ...keys).flatMap((item): [string, string][] => {
    const colon = item.lastIndexOf(":");
    return colon < 0 ? [] : [[item.slice(0, colon).trim(), item.slice(colon + 1).trim()]];
  });
}
