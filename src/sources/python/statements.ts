import { waysInto } from "./conditions.ts";
import { defineClass } from "./functions.ts";
import { moduleIn } from "./modules.ts";
import { evaluate } from "./nested.ts";
import { turnsOver } from "./operators.ts";
import { assignColumns, relabel } from "./pandas.ts";
import { dropped } from "./relational.ts";
import { type Scope, STAR_OF_SPARK } from "./scope.ts";
import { stepped } from "./steps.ts";
import type { Expression, Statement } from "./tree.ts";
import { chosen, doubtItems, plain, text, UNKNOWN, type Value } from "./values.ts";
import { ANY_WAY, anyOf, bothOf } from "./ways.ts";

/** What is not known is still told by its variable's name. */
const TELLING_NAME = /^(?:spark|cur|cursor|conn?|connection|engine)$/;

/** Follows statements without running them: every branch is taken, and a loop over known items is unrolled. */
export function execute(statements: readonly Statement[], scope: Scope): void {
  for (const statement of statements) {
    switch (statement.kind) {
      case "assign": {
        const value = evaluate(statement.value, scope);
        for (const target of statement.targets) assign(target, value, scope);
        break;
      }
      case "return":
        scope.returned.push([evaluate(statement.value, scope), scope.ways ?? ANY_WAY]);
        break;
      case "enter": {
        const value = entered(evaluate(statement.value, scope), scope);
        if (statement.target) assign(statement.target, value, scope);
        break;
      }
      case "delete":
        remove(statement.target, scope);
        break;
      case "import":
        importInto(statement, scope);
        break;
      case "class":
        defineClass(statement, scope);
        break;
      case "branches":
        executeBranches(statement, scope);
        break;
      case "loop":
        for (const item of turnsOver(evaluate(statement.over, scope))) {
          assign(statement.target, item, scope);
          execute(statement.body, scope);
        }
    }
  }
}

export function assign(target: Expression, value: Value, scope: Scope): void {
  if (target.kind === "name") {
    const isToldByName =
      value.kind === "outside" && !value.options && !value.warehouse && TELLING_NAME.test(target.name);
    scope.names.set(
      target.name,
      isToldByName ? { kind: "outside", path: target.name } : value === UNKNOWN ? { ...UNKNOWN } : value,
    );
    scope.session.handed(value);
  } else if (target.kind === "list") {
    assignEach(target.items, value, scope);
  } else if (target.kind === "attribute" || target.kind === "index") {
    const of = evaluate(target.of, scope);
    const keys = target.kind === "index" ? target.keys.map((key) => evaluate(key, scope)) : [text(target.name)];
    if (of.kind === "dict" || of.kind === "object") of.entries.set(plain(keys[0]) ?? "", value);
    else if (of.kind === "rows")
      stepped("=", of, { args: [...keys, value] }, () => {
        if (target.kind === "attribute" && target.name === "columns") relabel(of, value);
        else assignColumns(of, keys, value);
        return UNKNOWN;
      });
  }
}

/** `first, *others, last = value` */
function assignEach(targets: readonly Expression[], value: Value, scope: Scope): void {
  const extra = value.kind === "list" ? value.items.length - targets.length : 0;
  let position = 0;
  for (const target of targets) {
    const [starred] = target.kind === "operation" && target.operator === "spread" ? target.operands : [];
    const end = position + (starred ? Math.max(0, extra + 1) : 1);
    if (starred && value.kind === "list") assign(starred, { ...value, items: value.items.slice(position, end) }, scope);
    else assign(starred ?? target, unpacked(value, position), scope);
    position = end;
  }
}

/** What `with value as name` gives the name. */
function entered(value: Value, { file }: Scope): Value {
  const enter = value.kind === "object" ? value.entries.get("__enter__") : undefined;
  return enter?.kind === "function" ? enter.call({ args: [value], named: new Map(), at: { file } }) : value;
}

/** `del of[key]` */
function remove(target: Expression, scope: Scope): void {
  if (target.kind !== "index") return;
  const [of, keys] = [evaluate(target.of, scope), target.keys.map((key) => evaluate(key, scope))];
  if (of.kind === "rows") of.frame = dropped(of.frame, keys);
  else if (of.kind === "list") doubtItems(of.items);
}

/** One side of `a, b = value`. Each part of a frame that is split is that frame. */
function unpacked(value: Value, position: number): Value {
  if (value.kind === "list") return value.items[position] ?? UNKNOWN;
  return value.kind === "text" ? UNKNOWN : value;
}

function importInto(
  { name, module, member }: Extract<Statement, { kind: "import" }>,
  { session, file, names }: Scope,
): void {
  const own = session.module(module, file);
  if (member === "*") {
    if (module === "pyspark.sql.functions") names.set(STAR_OF_SPARK, UNKNOWN);
    else for (const [key, value] of own ?? []) names.set(key, value);
    return;
  }
  const defined = member === undefined ? undefined : own?.get(member);
  const whole = member === undefined ? own : defined ? undefined : session.module(moduleIn(module, member), file);
  const outside: Value = { kind: "outside", path: member ? `${module}.${member}` : module };
  names.set(name, whole ? { kind: "object", entries: whole } : (defined ?? outside));
}

/** Each branch starts from the names as they were. Afterwards a name stands for what any of them left in it. */
function executeBranches({ tests = [], branches }: Extract<Statement, { kind: "branches" }>, scope: Scope): void {
  const into = waysInto(tests, branches.length, scope);
  const { names } = scope;
  const [before, reached = ANY_WAY] = [new Map(names), scope.ways];
  let changed: string[] = [];
  const ends = branches.map((branch, at) => {
    for (const key of changed) {
      const value = before.get(key);
      if (value) names.set(key, value);
      else names.delete(key);
    }
    const ways = into[at] ?? ANY_WAY;
    scope.ways = bothOf(reached, ways);
    execute(branch, scope);
    const own = new Map<string, Value>();
    if (branch.length > 0) for (const [key, value] of names) if (before.get(key) !== value) own.set(key, value);
    changed = [...own.keys()];
    const last = branch.at(-1);
    return { own, ways, returns: last?.kind === "return" };
  });
  const goingOn = ends.filter(({ returns }) => !returns);
  const isCut = goingOn.length > 0 && goingOn.length < ends.length;
  scope.ways = isCut ? bothOf(reached, anyOf(goingOn.flatMap(({ ways }) => ways))) : reached;
  for (const key of new Set(ends.flatMap(({ own }) => [...own.keys()]))) {
    if (ends.every(({ own }) => (own.get(key) ?? before.get(key)) === names.get(key))) continue;
    const given = (isCut ? goingOn : ends).flatMap(({ own, ways }) => {
      const value = own.get(key) ?? before.get(key);
      return value ? [[value, ways] as const] : [];
    });
    if (given.length > 0) names.set(key, chosen(given));
  }
}
