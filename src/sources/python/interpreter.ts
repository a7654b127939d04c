import type { Evidence } from "../../model/claims.ts";
import { EMPTY } from "../../source-kit/frames/frame.ts";
import { defineView, isSql, sparkWarehouse, tablesNamed, write } from "./job.ts";
import { attributeOf, callValue, methodOf, type World } from "./library.ts";
import { operate, turnsOver } from "./operators.ts";
import { assignColumns, indexed, relabel } from "./pandas.ts";
import { columnFunction } from "./spark.ts";
import type { Argument, Definition, Expression, Statement } from "./tree.ts";
import { type Call, concatenated, either, itemsOf, madeFrom, plain, text, UNKNOWN, type Value } from "./values.ts";

/** The state of one scan's reading, shared by its modules. */
export interface Session extends World {
  /** Counts a step, and throws once a file has taken too many. */
  step(): void;
  module(name: string, from: string): Map<string, Value> | undefined;
  /** A function was defined. `run` calls it with arguments that are not known. */
  defined(definition: Definition, run: () => void): void;
  /** How often each function has been called. */
  readonly called: Map<Definition, number>;
  /** The functions that are being followed. */
  readonly active: Set<Definition>;
  /** A variable was given a text. */
  assigned(value: Value): void;
}

export interface Scope {
  readonly names: Map<string, Value>;
  readonly outer?: Scope;
  readonly file: string;
  readonly returned: Value[];
  /** Within a class: makes an object of it from arguments that are not known. */
  readonly instance?: () => Value;
}

const DEEPEST_CALL = 12;
const MOST_CALLS = 50;
const STAR_OF_SPARK = "from pyspark.sql.functions import *";
const BUILT_IN =
  /^(?:print|len|str|int|float|open|list|dict|set|tuple|range|zip|sorted|enumerate|display|isinstance|type|super)$/;

function isData(value: Value): boolean {
  return value.kind === "rows" || value.kind === "series" || (value.kind === "text" && value.texts.some(isSql));
}

function lookUp(name: string, scope: Scope | undefined): Value | undefined {
  return scope && (scope.names.get(name) ?? lookUp(name, scope.outer));
}

/** Follows statements without running them: every branch is taken, and a loop over known items is unrolled. */
export function interpret(program: readonly Statement[], top: Scope, session: Session): void {
  const { active } = session;
  const callOf = (given: readonly Argument[], scope: Scope, at: Pick<Evidence, "file" | "line">): Call => {
    const [args, named]: [Value[], Map<string, Value>] = [[], new Map()];
    for (const { name, value: node } of given) {
      const value = evaluate(node, scope);
      if (name === "**") for (const [key, one] of value.kind === "dict" ? value.entries : []) named.set(key, one);
      else if (name === undefined || name === "*") args.push(...(name ? itemsOf(value) : [value]));
      else named.set(name, value);
    }
    return { args, named, at };
  };
  const invoke = (definition: Definition, outer: Scope, call: Call, isBlind = false): Value => {
    const count = (session.called.get(definition) ?? 0) + 1;
    session.called.set(definition, count);
    // Calls multiply with depth. A much-used inner function is followed again only when it is given data or SQL.
    const isWornOut = active.size > 1 && count > MOST_CALLS && ![...call.args, ...call.named.values()].some(isData);
    if (active.has(definition) || active.size > DEEPEST_CALL || isWornOut) return madeFrom(call.args) ?? UNKNOWN;
    const scope: Scope = {
      names: new Map(),
      outer: outer.instance ? outer.outer : outer,
      file: outer.file,
      returned: [],
    };
    for (const [position, { name, fallback }] of definition.parameters.entries()) {
      const rest: Value = name.startsWith("**")
        ? { kind: "dict", entries: new Map(call.named) }
        : { kind: "list", items: call.args.slice(position) };
      const given = name.startsWith("*") && !isBlind ? rest : (call.named.get(name) ?? call.args[position]);
      const isNone = isBlind && fallback?.kind === "constant";
      scope.names.set(
        name.replace(/^\*+/, ""),
        given ?? (fallback && !isNone ? evaluate(fallback, outer) : { kind: "outside", path: name }),
      );
    }
    active.add(definition);
    try {
      execute(definition.body, scope);
    } finally {
      active.delete(definition);
    }
    return either(scope.returned);
  };
  const define = (definition: Definition, scope: Scope): Value => {
    const at = { file: scope.file, line: definition.line };
    const isMethod = scope.instance !== undefined && definition.parameters[0]?.name === "self";
    const blind = (): Value =>
      invoke(
        definition,
        scope,
        { args: isMethod && scope.instance ? [scope.instance()] : [], named: new Map(), at },
        true,
      );
    if (definition.name) session.defined(definition, blind);
    for (const decorator of definition.decorators) {
      if (decorator.kind !== "call") continue;
      const callee = evaluate(decorator.callee, scope);
      const path = callee.kind === "outside" ? callee.path : "";
      if (/udf$/.test(path)) return columnFunction("udf", { args: [], named: new Map(), at }, session.job);
      if (!/^(?:dlt|pyspark\.pipelines)\.(?:create_)?(?:table|\w*view)$/.test(path)) continue;
      // A declarative pipeline makes a table of whatever the function returns.
      const { args, named } = callOf(decorator.args, scope, at);
      const [name, result, { job }] = [named.get("name") ?? args[0] ?? text(definition.name), blind(), session];
      const frame = result.kind === "rows" ? result.frame : EMPTY;
      if (/[._]view$/.test(path) && !path.includes("materialized"))
        defineView(job, plain(name) ?? definition.name, frame, at);
      else write(job, frame, tablesNamed(job, name, sparkWarehouse(job), at), at);
    }
    return { kind: "function", isMethod, call: (call) => invoke(definition, scope, call) };
  };
  const evaluate = (node: Expression, scope: Scope): Value => {
    session.step();
    const all = (nodes: readonly Expression[]): Value[] => nodes.map((one) => evaluate(one, scope));
    switch (node.kind) {
      case "name": {
        const isSparks =
          !BUILT_IN.test(node.name) && !/spark|dbutils|sqlContext/i.test(node.name) && lookUp(STAR_OF_SPARK, scope);
        return (
          lookUp(node.name, scope) ?? {
            kind: "outside",
            path: isSparks ? `pyspark.sql.functions.${node.name}` : node.name,
          }
        );
      }
      case "constant":
        return node;
      case "text": {
        const parts = node.parts.map((part) => (typeof part === "string" ? text(part) : evaluate(part, scope)));
        return { ...concatenated(parts), at: { file: scope.file, line: node.line } };
      }
      case "list":
        return {
          kind: "list",
          items: node.items.flatMap((item) =>
            item.kind === "operation" && item.operator === "spread"
              ? all(item.operands).flatMap(itemsOf)
              : evaluate(item, scope),
          ),
        };
      case "dict": {
        const entries = node.entries.flatMap(([key, given]): [string, Value][] => {
          const value = evaluate(given, scope);
          return key ? [[plain(evaluate(key, scope)) ?? "", value]] : value.kind === "dict" ? [...value.entries] : [];
        });
        return { kind: "dict", entries: new Map(entries) };
      }
      case "attribute":
        return attributeOf(evaluate(node.of, scope), node.name);
      case "index": {
        const [of, keys] = [evaluate(node.of, scope), all(node.keys)];
        const [key] = keys;
        if (of.kind === "rows") return indexed(of, keys);
        if (of.kind === "dict")
          return of.entries.get(plain(key) ?? "\0") ?? (plain(key) ? UNKNOWN : either([...of.entries.values()]));
        if (of.kind === "list" && key?.kind === "constant") return of.items[Number(key.text)] ?? UNKNOWN;
        return madeFrom([of]) ?? UNKNOWN;
      }
      case "call": {
        const { callee } = node;
        const of = evaluate(callee.kind === "attribute" ? callee.of : callee, scope);
        const call = callOf(node.args, scope, { file: scope.file, line: node.line });
        return callee.kind === "attribute" ? methodOf(of, callee.name, call, session) : callValue(of, call, session);
      }
      case "choice":
        return either(all(node.branches));
      case "each": {
        const [over, inner] = [evaluate(node.over, scope), { ...scope, names: new Map(), outer: scope }];
        if (over.kind === "outside" && over.path === "columns") return over;
        const items = turnsOver(over).map((item) => {
          assign(node.target, item, inner);
          return evaluate(node.item, inner);
        });
        return over.kind === "list" || over.kind === "dict" || items[0]?.kind === "rows"
          ? { kind: "list", items }
          : UNKNOWN;
      }
      case "function":
        return define(node, scope);
      case "operation":
        return operate(node.operator, all(node.operands));
    }
  };
  const assign = (target: Expression, value: Value, scope: Scope): void => {
    if (target.kind === "name") {
      // What is not known is still told by its variable's name: `cursor`, `spark`.
      const isNameless =
        value.kind === "outside" &&
        !value.options &&
        !value.warehouse &&
        /^(?:spark|cur|cursor|conn?|connection|engine)$/.test(target.name);
      scope.names.set(target.name, isNameless ? { kind: "outside", path: target.name } : value);
      session.assigned(value);
    } else if (target.kind === "list") {
      for (const [position, item] of target.items.entries())
        assign(
          item,
          value.kind === "list" ? (value.items[position] ?? UNKNOWN) : value.kind === "text" ? UNKNOWN : value,
          scope,
        );
    } else if (target.kind === "attribute" || target.kind === "index") {
      const of = evaluate(target.of, scope);
      const keys = target.kind === "index" ? target.keys.map((key) => evaluate(key, scope)) : [text(target.name)];
      if (of.kind === "dict" || of.kind === "object") of.entries.set(plain(keys[0]) ?? "", value);
      else if (of.kind === "rows" && target.kind === "attribute" && target.name === "columns") relabel(of, value);
      else if (of.kind === "rows") assignColumns(of, keys, value);
    }
  };
  const defineClass = ({ name, bases, body }: Extract<Statement, { kind: "class" }>, scope: Scope): void => {
    const members = new Map(
      bases
        .map((base) => evaluate(base, scope))
        .flatMap((base) => [...((base.kind === "function" && base.members) || [])]),
    );
    const call = (given: Call): Value => {
      const instance: Value = { kind: "object", entries: new Map(members) };
      if (members.has("__init__")) methodOf(instance, "__init__", given, session);
      return instance;
    };
    const instance = (): Value => call({ args: [], named: new Map(), at: { file: scope.file } });
    execute(body, { names: members, outer: scope, file: scope.file, returned: [], instance });
    scope.names.set(name, { kind: "function", call, members });
  };
  const importInto = ({ name, module, member }: Extract<Statement, { kind: "import" }>, scope: Scope): void => {
    const own = session.module(module, scope.file);
    const inner =
      member && !own?.has(member)
        ? session.module(`${module.replace(/(?<=\w)$/, ".")}${member}`, scope.file)
        : undefined;
    const whole = member ? inner : own;
    if (member !== "*") {
      const outside: Value = { kind: "outside", path: member ? `${module}.${member}` : module };
      scope.names.set(name, whole ? { kind: "object", entries: whole } : (own?.get(member ?? "") ?? outside));
    } else if (module === "pyspark.sql.functions") scope.names.set(STAR_OF_SPARK, UNKNOWN);
    else for (const [key, value] of own ?? []) scope.names.set(key, value);
  };
  const executeBranches = (branches: readonly (readonly Statement[])[], scope: Scope): void => {
    const before = new Map(scope.names);
    const ends = branches.map((branch) => {
      for (const key of scope.names.keys()) if (!before.has(key)) scope.names.delete(key);
      for (const [key, value] of before) scope.names.set(key, value);
      execute(branch, scope);
      return new Map(scope.names);
    });
    for (const key of new Set(ends.flatMap((end) => [...end.keys()])))
      scope.names.set(key, either(ends.flatMap((end) => end.get(key) ?? [])));
  };
  const execute = (statements: readonly Statement[], scope: Scope): void => {
    for (const statement of statements) {
      if (statement.kind === "assign") {
        const value = evaluate(statement.value, scope);
        for (const target of statement.targets) assign(target, value, scope);
      } else if (statement.kind === "return") scope.returned.push(evaluate(statement.value, scope));
      else if (statement.kind === "import") importInto(statement, scope);
      else if (statement.kind === "class") defineClass(statement, scope);
      else if (statement.kind === "branches") executeBranches(statement.branches, scope);
      else {
        for (const item of turnsOver(evaluate(statement.over, scope))) {
          assign(statement.target, item, scope);
          execute(statement.body, scope);
        }
      }
    }
  };
  execute(program, top);
}
