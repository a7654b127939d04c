import { waysInto } from "./conditions.ts";
import { defineFunction } from "./functions.ts";
import { attributeOf, callValue, methodOf } from "./library.ts";
import { operate, turnsOver } from "./operators.ts";
import { indexed } from "./pandas.ts";
import { innerScope, lookUp, type Scope, STAR_OF_SPARK } from "./scope.ts";
import { assign } from "./statements.ts";
import { stepped } from "./steps.ts";
import type { Argument, Clause, Expression } from "./tree.ts";
import {
  bounded,
  type Call,
  chosen,
  concatenated,
  doubtItems,
  either,
  itemsOf,
  MOST_ITEMS,
  madeFrom,
  onWays,
  type Position,
  plain,
  text,
  UNKNOWN,
  type Value,
} from "./values.ts";
import { ANY_WAY } from "./ways.ts";

const BUILT_IN =
  /^(?:print|len|str|int|float|open|list|dict|set|tuple|range|zip|sorted|enumerate|display|isinstance|type|super)$/;

type Node<Kind> = Extract<Expression, { kind: Kind }>;

export function evaluate(node: Expression, scope: Scope): Value {
  const { session, file } = scope;
  const all = (nodes: readonly Expression[]): Value[] => nodes.map((one) => evaluate(one, scope));
  session.step();
  switch (node.kind) {
    case "name":
      return narrowed(lookUp(node.name, scope) ?? undefinedName(node.name, scope), scope);
    case "constant":
      return node;
    case "text": {
      const parts = node.parts.map((part) => (typeof part === "string" ? text(part) : evaluate(part, scope)));
      return { ...concatenated(parts), at: { file, line: node.line } };
    }
    case "list":
      return { kind: "list", items: node.items.flatMap((item) => spread(item, scope)) };
    case "dict":
      return dictionary(node, scope);
    case "attribute":
      return attributeOf(evaluate(node.of, scope), node.name);
    case "index": {
      const [of, args] = [evaluate(node.of, scope), all(node.keys)];
      return holdsValues(of) ? itemAt(of, args) : stepped("[]", of, { args }, () => itemAt(of, args));
    }
    case "call": {
      const { callee } = node;
      const of = evaluate(callee.kind === "attribute" ? callee.of : callee, scope);
      const call = callOf(node.args, scope, { file, line: node.line });
      const work = (): Value =>
        callee.kind === "attribute" ? methodOf(of, callee.name, call, session) : callValue(of, call, session);
      const name = callee.kind === "attribute" ? callee.name : of.kind === "outside" ? of.path.replace(/.*\./, "") : "";
      return holdsValues(of) || of.kind === "function" ? work() : stepped(name, of, call, work);
    }
    case "choice": {
      const ways = waysInto([node.test], 2, scope);
      return chosen(all(node.branches).map((value, at) => [value, ways[at] ?? ANY_WAY]));
    }
    case "named": {
      const value = evaluate(node.value, scope);
      assign({ kind: "name", name: node.name }, value, scope);
      return value;
    }
    case "yield":
      scope.returned.push([evaluate(node.value, scope), scope.ways ?? ANY_WAY]);
      return UNKNOWN;
    case "each":
      return comprehension(node, scope);
    case "function":
      return defineFunction(node, scope);
    case "operation": {
      const args = all(node.operands);
      return stepped(node.operator, UNKNOWN, { args }, () => operate(node.operator, args));
    }
  }
}

/** What comes out of such a value was put there, and has taken no step. */
function holdsValues({ kind }: Value): boolean {
  return kind === "list" || kind === "dict" || kind === "object";
}

export function callOf(given: readonly Argument[], scope: Scope, at: Position): Call {
  const [args, named]: [Value[], Map<string, Value>] = [[], new Map()];
  for (const { name, value: node } of given) {
    const value = evaluate(node, scope);
    if (name === "**") for (const [key, one] of value.kind === "dict" ? value.entries : []) named.set(key, one);
    else if (name === "*") args.push(...itemsOf(value));
    else if (name === undefined) args.push(value);
    else named.set(name, value);
  }
  return { args, named, at };
}

/** Within a branch, a variable is only what it can be there. */
function narrowed(value: Value, { ways = ANY_WAY }: Scope): Value {
  return value.kind === "text" && value.texts.length > 1 ? onWays(value, ways) : value;
}

function undefinedName(name: string, scope: Scope): Value {
  const isSparks = !BUILT_IN.test(name) && !/spark|dbutils|sqlContext/i.test(name) && lookUp(STAR_OF_SPARK, scope);
  return { kind: "outside", path: isSparks ? `pyspark.sql.functions.${name}` : name };
}

/** What an item of a list stands for: itself, or after a `*` its own items. */
function spread(item: Expression, scope: Scope): readonly Value[] {
  if (item.kind !== "operation" || item.operator !== "spread") return [evaluate(item, scope)];
  return item.operands.flatMap((operand) => itemsOf(evaluate(operand, scope)));
}

function dictionary(node: Node<"dict">, scope: Scope): Value {
  const entries = node.entries.flatMap(([key, given]): [string, Value][] => {
    const value = evaluate(given, scope);
    if (key) return [[plain(evaluate(key, scope)) ?? "", value]];
    return value.kind === "dict" ? [...value.entries] : [];
  });
  return { kind: "dict", entries: new Map(entries) };
}

function itemAt(of: Value, keys: readonly Value[]): Value {
  const [key] = keys;
  const name = plain(key);
  if (of.kind === "rows") return indexed(of, keys);
  if (of.kind === "dict") return name ? (of.entries.get(name) ?? UNKNOWN) : either([...of.entries.values()]);
  if (of.kind === "list" && key?.kind === "constant") return of.items[Number(key.text)] ?? UNKNOWN;
  return madeFrom([of]) ?? UNKNOWN;
}

function comprehension(node: Node<"each">, scope: Scope): Value {
  const inner = innerScope(scope);
  const entries: [string | undefined, Value][] = [];
  const sources: Value[] = [];
  const loop = ([clause, ...others]: readonly Clause[]): void => {
    if (!clause) {
      entries.push([node.key && plain(evaluate(node.key, inner)), evaluate(node.item, inner)]);
      return;
    }
    const over = evaluate(clause.over, inner);
    sources.push(over);
    for (const item of turnsOver(over)) {
      if (entries.length > MOST_ITEMS) return;
      assign(clause.target, item, inner);
      for (const test of clause.tests) evaluate(test, inner);
      loop(others);
    }
  };
  loop(node.clauses);
  const [first] = sources;
  if (first?.kind === "outside" && first.path === "columns") return first;
  const items = bounded(entries.map(([, item]) => item));
  if (sources.some(({ kind }) => kind !== "list" && kind !== "dict") && items[0]?.kind !== "rows") return UNKNOWN;
  if (node.clauses.some(({ tests }) => tests.length > 0)) doubtItems(items);
  if (!node.key) return { kind: "list", items };
  const isKnown = entries.every(([key]) => key !== undefined);
  return isKnown
    ? { kind: "dict", entries: new Map(entries.map(([key = "", item]) => [key, item])) }
    : (madeFrom(items) ?? UNKNOWN);
}
