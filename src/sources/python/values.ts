import type { AssetName } from "../../model/assets.ts";
import type { Evidence } from "../../model/claims.ts";
import { groupBy, sortedSet } from "../../model/grouping.ts";
import {
  alsoReading,
  assumed,
  EMPTY,
  type Frame,
  type Origin,
  obscured,
  originsIn,
  stacked,
  through,
} from "../../source-kit/frames/frame.ts";
import type { Warehouse } from "../../source-kit/names/warehouse.ts";
import type { Definition } from "./tree.ts";
import { ANY_WAY, anyOf, bothOf, type Way } from "./ways.ts";

/** Stands in a text for a part that is known only at run time. */
export const HOLE = "\u{e000}";
const MOST_TEXTS = 12;
const LONGEST_TEXT = 1_000_000;
export const MOST_ITEMS = 1000;
/** Lists and dictionaries may hold themselves. */
const DEEPEST_MERGE = 3;

export type Position = Pick<Evidence, "file" | "line">;

export interface Text {
  readonly kind: "text";
  /** One for each way through the code's branches. */
  readonly texts: readonly string[];
  /** For each of `texts`, the ways on which it is the value. By these, values that one condition chose go together. */
  readonly ways?: readonly (readonly Way[])[];
  /** Where it was written. */
  readonly at?: Position;
  /** It is an item of a list that may have lost it, or gained others, in a way that is not followed. */
  readonly isDoubted?: true;
}

/** A data frame. pandas changes one in place. */
export interface Rows {
  readonly kind: "rows";
  frame: Frame;
  /** Where it is pandas', a list of names picks columns. */
  readonly library: "pandas" | "spark";
  readonly keys?: readonly Series[];
  /** The sides of its joins, by the names that `alias` gave them. */
  readonly aliases?: ReadonlyMap<string, Frame>;
  /** The Delta table that it is a handle on. */
  readonly table?: AssetName;
}

/** A column. Spark's are not tied to a frame until they are used. */
export interface Series {
  readonly kind: "series";
  readonly name?: string;
  originsIn(rows: Rows): readonly Origin[];
  /** The frame that it was taken from. */
  readonly of?: Frame;
  /** The keys of the groups that it is taken over. */
  readonly keys?: readonly Series[];
  /** A digest of the steps that have made it. */
  readonly steps?: string;
}

/** Something from outside the code, known only by the way to it: `pandas.read_csv`, `spark.read.format()`. */
export interface Outside {
  readonly kind: "outside";
  readonly path: string;
  readonly warehouse?: Warehouse;
  /** The settings of a Spark reader or writer, and what the latter writes. */
  readonly options?: ReadonlyMap<string, Value>;
  readonly rows?: Rows;
}

export interface Call {
  readonly args: readonly Value[];
  readonly named: ReadonlyMap<string, Value>;
  readonly at: Position;
}

export type Value =
  | Text
  | Rows
  | Series
  | Outside
  | { readonly kind: "constant"; readonly text: string }
  | { readonly kind: "list"; readonly items: Value[] }
  /** A dictionary, or the attributes of an object, a class or a module. */
  | { readonly kind: "dict" | "object"; readonly entries: Map<string, Value> }
  | {
      readonly kind: "function";
      call(call: Call): Value;
      readonly members?: Map<string, Value>;
      readonly isMethod?: boolean;
      readonly definition?: Definition;
    };

export const UNKNOWN: Outside = { kind: "outside", path: "" };

export function text(...texts: readonly string[]): Text {
  return { kind: "text", texts };
}

/** The value as `str` would give it. */
export function textsOf(value: Value | undefined): readonly string[] {
  return value?.kind === "text" ? value.texts : value?.kind === "constant" ? [value.text] : [HOLE];
}

/** The value, where it is one text that is wholly known. */
export function plain(value: Value | undefined): string | undefined {
  const [only, ...others] = value?.kind === "text" ? value.texts : [];
  return others.length > 0 || only?.includes(HOLE) ? undefined : only;
}

interface Choice {
  readonly text: string;
  readonly ways: readonly Way[];
}

export function choicesOf(value: Value | undefined): Choice[] {
  const all = value?.kind === "text" ? value.ways : undefined;
  return textsOf(value).map((one, at) => ({ text: one, ways: all?.[at] ?? ANY_WAY }));
}

export function textFrom(choices: readonly Choice[], at?: Position): Text {
  const [only] = choices;
  if (only && choices.length === 1) return { kind: "text", texts: [only.text], ways: [only.ways], at };
  const groups = [...groupBy(choices, (one) => one.text)];
  const ways = groups.map(([, same]) => anyOf(same.flatMap((one) => one.ways)));
  return { kind: "text", texts: groups.map(([one]) => one), ways, at };
}

const QUALIFIER = new RegExp(`[\\w${HOLE}-]+\\.(?=[\\w${HOLE}])`, "gu");

/** Whether a text only repeats another with a qualifier unknown, as `{...}.orders` does `shop.orders`. It adds no table. */
export function isRepeat(one: string, all: readonly string[]): boolean {
  const isVague = (given: string): boolean => given.match(QUALIFIER)?.some((part) => part.includes(HOLE)) ?? false;
  return (
    all.length > 1 &&
    isVague(one) &&
    all.some((other) => !isVague(other) && other.replace(QUALIFIER, "") === one.replace(QUALIFIER, ""))
  );
}

/** The value as it is on these ways: a text loses what other branches gave it. */
export function onWays(value: Value, ways: readonly Way[]): Value {
  if (ways === ANY_WAY) return value;
  if (value.kind !== "text") return value;
  const choices = choicesOf(value).map((one) => ({ ...one, ways: bothOf(one.ways, ways) }));
  const left = choices.filter((one) => one.ways.length > 0);
  return left.length > 0 ? textFrom(left, value.at) : value;
}

export function concatenated(values: readonly Value[]): Text {
  const choices = values.reduce(
    (heads: Choice[], value) => {
      const tails = choicesOf(value);
      const pairs = heads.flatMap((head) =>
        tails.map((tail) => ({ text: head.text + tail.text, ways: bothOf(head.ways, tail.ways) })),
      );
      const possible = pairs.filter(({ ways }) => ways.length > 0);
      const all = possible.length > 0 ? possible : pairs.map((one) => ({ ...one, ways: ANY_WAY }));
      const isTooMuch = all.length > MOST_TEXTS || all.some((one) => one.text.length > LONGEST_TEXT);
      return isTooMuch ? heads.map((head) => ({ ...head, text: head.text + HOLE })) : all;
    },
    [{ text: "", ways: ANY_WAY }],
  );
  return textFrom(choices, values.find((value) => value.kind === "text")?.at);
}

/** The one value for what each branch gave, with the ways into that branch. */
export function chosen(branches: readonly (readonly [Value, readonly Way[]])[]): Value {
  const values = branches.map(([value]) => value);
  if (new Set(values).size < 2) return either(values);
  const hasText = values.some(({ kind }) => kind === "text");
  const within = (value: Value, ways: readonly Way[]): Value => {
    if (value.kind === "list") return { kind: "list", items: value.items.map((item) => onWays(item, ways)) };
    if (value.kind === "dict")
      return { kind: "dict", entries: new Map([...value.entries].map(([key, one]) => [key, onWays(one, ways)])) };
    return onWays(hasText && value.kind === "outside" ? text(HOLE) : value, ways);
  };
  const isMerged = (value: Value): boolean => values.some((other) => other !== value && other.kind === value.kind);
  return either(branches.map(([value, ways]) => (hasText || isMerged(value) ? within(value, ways) : value)));
}

export function itemsOf(value: Value | undefined): readonly Value[] {
  return value?.kind === "list" ? value.items : value ? [value] : [];
}

/** Undefined where any of the names is computed. */
export function namesOf(values: readonly (Value | undefined)[]): string[] | undefined {
  const names = values.flatMap(itemsOf).map(plain);
  return names.every((name) => name !== undefined) ? names : undefined;
}

/** Marks the items of a list that was filtered or changed in a way that is not followed. A loop still takes them all. */
export function doubtItems(items: Value[]): void {
  for (const [at, item] of items.entries()) if (item.kind === "text") items[at] = { ...item, isDoubted: true };
}

export function areDoubted(values: readonly (Value | undefined)[]): boolean {
  return values.flatMap(itemsOf).some((one) => one.kind === "text" && one.isDoubted);
}

/** An argument, by its position or by one of its keywords. */
export function argument({ args, named }: Call, position: number, ...keywords: readonly string[]): Value | undefined {
  return keywords.map((keyword) => named.get(keyword)).find(Boolean) ?? args[position];
}

export function isTrue(value: Value | undefined): boolean {
  return value?.kind === "constant" && value.text === "True";
}

/** The items of a list that the code builds up. Past a limit, the rest are one unknown value. */
export function bounded(items: readonly Value[]): Value[] {
  return items.length > MOST_ITEMS ? [...items.slice(0, MOST_ITEMS), UNKNOWN] : [...items];
}

function outlineOf({ frame: { fields, rest } }: Rows): string {
  return JSON.stringify([fields.map(({ name }) => name), rest.flatMap(({ except }) => except)]);
}

/** The one value that stands for whichever of these a branch gave. */
export function either(given: readonly Value[], depth = 0): Value {
  const values = [...new Set(given)].filter((value) => value.kind !== "constant" || value.text !== "None");
  const [first = given[0] ?? UNKNOWN] = values;
  if (values.length < 2) return first;
  const frames = values.filter((value) => value.kind === "rows");
  if (frames[0]) {
    const steps = sortedSet(frames.flatMap((one) => one.frame.steps?.split(",") ?? [])).join();
    const frame = { ...stacked(frames.map((one) => one.frame)), steps };
    // What one branch leaves out, another still gives.
    const isAlike = frames.length === values.length && new Set(frames.map(outlineOf)).size === 1;
    return { ...frames[0], frame: isAlike ? frame : assumed(frame) };
  }
  const known = values.find((value) => value.kind === "text");
  if (known) {
    const all = textFrom(values.flatMap(choicesOf), known.at);
    return all.texts.length > MOST_TEXTS ? { ...text(...all.texts.slice(0, MOST_TEXTS - 1), HOLE), at: known.at } : all;
  }
  const merged = depth < DEEPEST_MERGE ? eitherCollection(values, depth + 1) : undefined;
  return merged ?? values.find((value) => value.kind !== "outside" || value.warehouse) ?? first;
}

/** Lists are merged by position, and dictionaries by key. Undefined where there are not two of either. */
function eitherCollection(values: readonly Value[], depth: number): Value | undefined {
  const lists = values.flatMap((value) => (value.kind === "list" ? [value.items] : []));
  if (lists.length > 1) {
    const length = Math.max(...lists.map((items) => items.length));
    const at = (position: number): Value[] => lists.flatMap((items) => items[position] ?? []);
    return { kind: "list", items: Array.from({ length }, (_, position) => either(at(position), depth)) };
  }
  const dictionaries = values.flatMap((value) => (value.kind === "dict" ? [value.entries] : []));
  if (dictionaries.length < 2) return undefined;
  const byKey = groupBy(
    dictionaries.flatMap((entries) => [...entries]),
    ([key]) => key,
  );
  const entries = [...byKey].map(
    ([key, pairs]) =>
      [
        key,
        either(
          pairs.map(([, value]) => value),
          depth,
        ),
      ] as const,
  );
  return { kind: "dict", entries: new Map(entries) };
}

/** The column of a name, which may start with the alias of one side of a join. */
export function column(name: string): Series {
  const [head = "", ...path] = name.replaceAll("`", "").split(".");
  return {
    kind: "series",
    name: path.at(-1) ?? head,
    originsIn({ frame, aliases }) {
      const side = path.length > 0 ? aliases?.get(head) : undefined;
      const [own = "", ...inner] = side ? path : [head, ...path];
      return originsIn(side ?? frame, own).map((origin) => ({
        ...origin,
        column: [origin.column, ...inner].join("."),
      }));
    },
  };
}

/** A column that is worked out from all those among the values. Undefined where there is none. */
export function seriesFrom(values: readonly Value[], how: Origin["how"] = "transformation"): Series | undefined {
  const parts = values
    .flatMap(itemsOf)
    .flatMap(itemsOf)
    .filter((value) => value.kind === "series");
  const frames = parts.flatMap(({ of }) => of ?? []);
  if (parts.length === 0) return undefined;
  return {
    kind: "series",
    of: frames.length > 0 ? alsoReading(EMPTY, frames) : undefined,
    originsIn: (rows) =>
      through(
        parts.flatMap((part) => part.originsIn(rows)),
        how,
      ),
  };
}

/** The values, with the items of each list or dictionary in its place. */
export function contentsOf(values: readonly Value[]): Value[] {
  return values.flatMap((value) => (value.kind === "dict" ? [...value.entries.values()] : itemsOf(value)));
}

/** What code that is not followed gives back: something made of whatever data it was given. */
export function madeFrom(values: readonly Value[]): Value | undefined {
  const all = contentsOf(values);
  const frames = all.filter((value) => value.kind === "rows");
  const [first] = frames;
  return first
    ? { kind: "rows", library: first.library, frame: obscured(...frames.map(({ frame }) => frame)) }
    : seriesFrom(all);
}
