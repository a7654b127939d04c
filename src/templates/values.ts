import type { DbtRelation } from "../model/dbt.ts";
import { isRecord } from "../model/parsed.ts";
import { firstHoleIn, holdsHole, holeFor } from "./holes.ts";
import { checkSize, TemplateError } from "./limits.ts";

// A template sees only these values, and never an object of JavaScript's. So it can reach nothing on the machine.

/** `null` is Python's `None`, and `undefined` a name or an attribute that is not there. */
export type Value = string | number | boolean | null | undefined | Value[] | Dict | Thing | Unknown;
export type Dict = Map<Value, Value>;
export type Named = ReadonlyMap<string, Value>;
export type Call = (args: readonly Value[], named: Named) => Value;

/** A function, or an object such as a dbt relation. */
export interface Thing {
  readonly kind: "thing";
  readonly call?: Call;
  attribute?(name: string): Value;
  text?(): string;
  /** The table that it is, where it is a dbt relation. */
  readonly relation?: DbtRelation;
}

/** What is known only when the template really runs: a date, a parameter, the result of a query. */
export interface Unknown {
  readonly kind: "unknown";
  /** What it comes from, as a dotted name: `params.table`. */
  readonly name: string;
  /** Conditions with the same key have the same outcome. */
  readonly key: string;
  /** It is the result of a macro that is not known, which was given these arguments. */
  readonly given?: readonly Value[];
  /** Nothing defines it, so it may be a macro. */
  readonly undeclared?: boolean;
  /** The side that a condition on it takes first. */
  readonly likely?: boolean;
}

export const NO_NAMES: Named = new Map();

export function unknown(name: string, key: string = name): Unknown {
  return { kind: "unknown", name, key };
}

export function isUnknown(value: Value): value is Unknown {
  return typeof value === "object" && value !== null && "kind" in value && value.kind === "unknown";
}

export function isThing(value: Value): value is Thing {
  return typeof value === "object" && value !== null && "kind" in value && value.kind === "thing";
}

/** Whether it is unknown, or a text with an unknown part. */
export function isUncertain(value: Value): boolean {
  return isUnknown(value) || (typeof value === "string" && holdsHole(value));
}

/** The unknown result of doing something to values, of which some are not known. */
export function derived(how: string, values: readonly Value[]): Unknown {
  const first = values.find(isUnknown);
  const key = `${how}(${values.map((one) => (isUnknown(one) ? one.key : literalOf(one))).join()})`;
  checkSize(key.length);
  return { kind: "unknown", name: first?.name ?? firstHoleIn(key) ?? "value", key, given: first?.given };
}

export function callable(call: Call): Thing {
  return { kind: "thing", call };
}

/** A function whose arguments may be given by position or by these names. */
export function withParameters(names: readonly string[], call: (...args: Value[]) => Value): Thing {
  return callable((args, named) => call(...inOrder(names, args, named)));
}

export function inOrder(names: readonly string[], args: readonly Value[], named: Named): Value[] {
  return names.map((name, position) => (position < args.length ? args[position] : named.get(name)));
}

export function thingWith(
  attributes: Readonly<Record<string, Value>>,
  more: Pick<Thing, "call" | "text" | "attribute"> = {},
): Thing {
  const attribute = (name: string): Value =>
    Object.hasOwn(attributes, name) ? attributes[name] : more.attribute?.(name);
  return { kind: "thing", call: more.call, text: more.text, attribute };
}

const tuples = new WeakSet<Value[]>();

/** A tuple differs from a list only in how it prints: `where id in {{ ids }}`. */
export function tupleOf(items: Value[]): Value[] {
  tuples.add(items);
  return items;
}

/** What Python's `repr` gives. */
export function literalOf(value: Value): string {
  if (typeof value !== "string") return textOf(value);
  return value.includes("'") && !value.includes('"') ? `"${value}"` : `'${value.replaceAll("'", "\\'")}'`;
}

export function joined<T>(items: Iterable<T>, separator: string, text: (item: T) => string): string {
  let whole: string | undefined;
  for (const item of items) {
    whole = whole === undefined ? text(item) : whole + separator + text(item);
    checkSize(whole.length);
  }
  return whole ?? "";
}

/** What `{{ value }}` prints. */
export function textOf(value: Value): string {
  if (typeof value === "string") return value;
  if (value === undefined) return "";
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return String(value);
  if (Array.isArray(value)) {
    const items = joined(value, ", ", literalOf);
    return tuples.has(value) ? `(${items})` : `[${items}]`;
  }
  if (value instanceof Map) return `{${joined(value, ", ", ([key, item]) => `${literalOf(key)}: ${literalOf(item)}`)}}`;
  if (value.kind === "thing") return value.text?.() ?? "";
  const texts = value.given?.flat().filter((one) => typeof one === "string" || isUnknown(one));
  return holeFor(value.name, texts?.map(textOf));
}

/** Python's truth of a value that is known. */
export function isTrue(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return value instanceof Map ? value.size > 0 : Boolean(value);
}

export function areEqual(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (typeof a === "object" && typeof b === "object") return a !== null && b !== null && textOf(a) === textOf(b);
  return typeof a !== "string" && typeof b !== "string" && a !== null && b !== null && Number(a) === Number(b);
}

export function compare(a: Value, b: Value): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  const [first, second] = [textOf(a), textOf(b)];
  return first === second ? 0 : first < second ? -1 : 1;
}

/** What a loop goes through. Of an unknown, that is one unknown item. */
export function itemsOf(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Map) return [...value.keys()];
  if (isUncertain(value)) return [derived("item", [value])];
  if (typeof value === "string") return [...value];
  if (value === undefined || value === null) return [];
  throw new TemplateError("it loops over something that is no list");
}

/** Parsed JSON or YAML as a value. */
export function fromData(data: unknown): Value {
  if (Array.isArray(data)) return data.map(fromData);
  if (data instanceof Date) return data.toISOString().slice(0, 10);
  if (isRecord(data)) return new Map(Object.keys(data).map((key) => [key, fromData(data[key])]));
  if (typeof data === "string" || typeof data === "number" || typeof data === "boolean") return data;
  return data === undefined ? undefined : null;
}

/** A value as JSON. What is not known becomes a text with a hole. */
export function toData(value: Value): unknown {
  if (typeof value !== "object") return value;
  const visit = (one: Value): unknown => {
    if (Array.isArray(one)) return one.map(visit);
    if (one instanceof Map) return Object.fromEntries([...one].map(([key, item]) => [textOf(key), visit(item)]));
    return isThing(one) || isUnknown(one) ? textOf(one) : one;
  };
  // Lists that hold each other many times over are small, and their copy is not.
  checkSize(textOf(value).length);
  return visit(value);
}
