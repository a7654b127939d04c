import { checkSize, TemplateError } from "./limits.ts";
import {
  areEqual,
  compare,
  derived,
  isUncertain,
  isUnknown,
  itemsOf,
  literalOf,
  textOf,
  unknown,
  type Value,
} from "./values.ts";

const ARITHMETIC: ReadonlyMap<string, (a: number, b: number) => number> = new Map([
  ["+", (a, b) => a + b],
  ["-", (a, b) => a - b],
  ["*", (a, b) => a * b],
  ["/", (a, b) => a / b],
  ["//", (a, b) => Math.floor(a / b)],
  ["%", (a, b) => ((a % b) + b) % b],
  ["**", (a, b) => a ** b],
]);

const COMPARISONS: ReadonlyMap<string, (a: Value, b: Value) => boolean> = new Map([
  ["==", areEqual],
  ["<", (a, b) => compare(a, b) < 0],
  [">", (a, b) => compare(a, b) > 0],
  ["in", isIn],
]);

/** Each is the negation of a comparison, so that `a == b` and `a != b` are one condition when `a` is unknown. */
export const OPPOSITES: ReadonlyMap<string, string> = new Map([
  ["!=", "=="],
  [">=", "<"],
  ["<=", ">"],
  ["not in", "in"],
]);

function isIn(item: Value, whole: Value): boolean {
  if (typeof whole === "string") return whole.includes(textOf(item));
  return whole instanceof Map ? whole.has(item) : itemsOf(whole).some((one) => areEqual(one, item));
}

/** Python's `"%s of %(name)s" % values`. */
export function percentFormat(pattern: string, values: Value): string {
  const rest = Array.isArray(values) ? [...values] : [values];
  return pattern.replace(/%(?:\((\w+)\))?(0?)(\d{0,3})(?:\.\d+)?([sdifr%])/g, (_whole, name, zero, width, type) => {
    if (type === "%") return "%";
    const value = name && values instanceof Map ? values.get(name) : rest.shift();
    return (type === "r" ? literalOf(value) : textOf(value)).padStart(Number(width), zero ? "0" : " ");
  });
}

function repeated(value: string | Value[], times: number): Value {
  const count = Math.max(0, Math.floor(times));
  checkSize(Math.max(1, value.length) * count);
  return typeof value === "string" ? value.repeat(count) : Array.from({ length: count }, () => value).flat();
}

function hasDoubt(value: Value): boolean {
  return Array.isArray(value) ? value.some(isUncertain) : isUncertain(value);
}

function comparison(operator: string, holds: (a: Value, b: Value) => boolean, left: Value, right: Value): Value {
  if (isUnknown(left) || isUnknown(right)) {
    const { name, key } = derived(operator, [left, right]);
    return unknown(name, key);
  }
  if (holds(left, right)) return true;
  const isOpen = (hasDoubt(left) || hasDoubt(right)) && left !== "" && right !== "" && right !== null;
  return isOpen && derived(operator, [left, right]);
}

/** Any operator but `and`, `or` and those in `OPPOSITES`. */
export function operate(operator: string, left: Value, right: Value): Value {
  const holds = COMPARISONS.get(operator);
  if (holds) return comparison(operator, holds, left, right);
  if (operator === "~") return textOf(left) + textOf(right);
  if (operator === "%" && typeof left === "string") return percentFormat(left, right);
  if (operator === "+") {
    // The library gives `~` the rank of `+`, so a number may arrive here that Jinja would have made text.
    if (typeof left === "string" || typeof right === "string") return textOf(left) + textOf(right);
    if (Array.isArray(left) || Array.isArray(right)) return [...itemsOf(left), ...itemsOf(right)];
  }
  if (isUncertain(left) || isUncertain(right)) return derived(operator, [left, right]);
  if (operator === "*") {
    const [value, times] = typeof left === "number" ? [right, left] : [left, right];
    if ((typeof value === "string" || Array.isArray(value)) && typeof times === "number") return repeated(value, times);
  }
  const calculate = ARITHMETIC.get(operator);
  const isNumber = (value: Value): boolean => typeof value === "number" || typeof value === "boolean";
  if (calculate && isNumber(left) && isNumber(right)) return calculate(Number(left), Number(right));
  throw new TemplateError(`"${operator}" is given values that it does not take`);
}

/** Python's `value[start:stop:step]`. */
export function sliced(value: Value, bounds: readonly Value[]): Value {
  if (isUncertain(value) || bounds.some(isUnknown)) return derived("slice", [value, ...bounds]);
  const [start, stop, step = 1] = bounds.map((bound) => (typeof bound === "number" ? bound : undefined));
  const mirrored = (bound: number | undefined): number | undefined => (bound === undefined ? undefined : -bound - 1);
  const all = itemsOf(value);
  const range = step < 0 ? all.toReversed().slice(mirrored(start), mirrored(stop)) : all.slice(start, stop);
  const items = range.filter((_item, position) => position % step === 0);
  return typeof value === "string" ? items.join("") : items;
}
