import { gap } from "../../model/gaps.ts";
import { airflowDecorator, airflowTask } from "./airflow.ts";
import { columnFunction } from "./columns.ts";
import { dagsterAsset } from "./dagster.ts";
import type { Job } from "./job.ts";
import { methodOf } from "./library.ts";
import { callOf, evaluate, execute } from "./nested.ts";
import { pipelineStep } from "./pipelines.ts";
import { type Decorator, innerScope, type Scope, type Session } from "./scope.ts";
import { isSql } from "./sql.ts";
import { sqlMeshModel } from "./sqlmesh.ts";
import type { Definition, Statement } from "./tree.ts";
import { type Call, chosen, madeFrom, UNKNOWN, type Value } from "./values.ts";

const DEEPEST_CALL = 12;
const MOST_IDLE_CALLS = 50;

const DECORATORS: readonly (readonly [RegExp, Decorator])[] = [
  [/^(?:dlt|pyspark\.pipelines)\.(?:(?:create_)?(?:table|\w*view)|append_flow)$/, pipelineStep],
  [/^dagster\b.*\.(?:graph_|observable_source_)?(?:multi_)?asset$/, dagsterAsset],
  [/^airflow\b.*\.(?:dag|asset|task(?:\.\w+)?)$/, airflowDecorator],
  [/^sqlmesh\b.*\.model$/, sqlMeshModel],
];

export function defineFunction(definition: Definition, scope: Scope): Value {
  const { session, instance } = scope;
  const at = { file: scope.file, line: definition.line };
  const isMethod = instance !== undefined && definition.parameters[0]?.name === "self";
  const runBlind = (): Value =>
    invoke(definition, scope, { args: isMethod ? [instance()] : [], named: new Map(), at }, true);
  if (definition.name) session.defined(definition, runBlind);
  const run = (named: ReadonlyMap<string, Value>): Value => invoke(definition, scope, { args: [], named, at }, true);
  let value: Value = { kind: "function", isMethod, definition, call: (call) => invoke(definition, scope, call) };
  for (const decorator of definition.decorators) {
    if (decorator.kind !== "call") continue;
    const callee = evaluate(decorator.callee, scope);
    const path = callee.kind === "outside" ? callee.path : "";
    if (path.endsWith("udf")) return columnFunction("udf", { args: [], named: new Map(), at }, session.job);
    const decorate = DECORATORS.find(([pattern]) => pattern.test(path))?.[1];
    if (decorate) value = decorate({ path, definition, value, call: callOf(decorator.args, scope, at), session, run });
  }
  return value;
}

export function defineClass({ name, bases, body }: Extract<Statement, { kind: "class" }>, scope: Scope): void {
  const parents = bases.map((base) => evaluate(base, scope));
  const members = new Map(parents.flatMap((parent) => [...((parent.kind === "function" && parent.members) || [])]));
  const call = (given: Call): Value => {
    // An operator of the repository's own most often takes its parent's arguments.
    if (given.named.has("task_id") && parents.length > 0) airflowTask(name, given, scope.session);
    const made: Value = { kind: "object", entries: new Map(members) };
    if (members.has("__init__")) methodOf(made, "__init__", given, scope.session);
    return made;
  };
  const instance = (): Value => call({ args: [], named: new Map(), at: { file: scope.file } });
  execute(body, { ...innerScope(scope, members), instance });
  scope.names.set(name, { kind: "function", call, members });
}

function isData(value: Value): boolean {
  return value.kind === "rows" || value.kind === "series" || (value.kind === "text" && value.texts.some(isSql));
}

/** How much has been said of a job. It grows with every read, write and gap. */
function amountSaid({ account, reads }: Job): number {
  return account.claims.length + account.logic.length + account.gaps.length + reads.length;
}

/** Whether a call is followed. Calls multiply with depth, so those of a function that has no part in data stop. */
function isFollowed(definition: Definition, call: Call, { calls, job }: Session): boolean {
  const { counts, active, withData } = calls;
  if (active.has(definition)) return false;
  const count = counts.get(definition) ?? 0;
  const isIdle = count > 0 && !withData.has(definition) && ![...call.args, ...call.named.values()].some(isData);
  if (active.size <= DEEPEST_CALL) return !(isIdle && active.size > 1 && count >= MOST_IDLE_CALLS);
  if (!isIdle) job.account.gaps.push(gap("python-depth", { most: DEEPEST_CALL }, { ...call.at, about: job.asset }));
  return false;
}

/** `isBlind` says that nothing is seen to call it, so that a parameter may be anything, though its default is None. */
function invoke(definition: Definition, outer: Scope, call: Call, isBlind = false): Value {
  const { calls, job } = outer.session;
  const { caller } = calls;
  calls.homes.set(definition, outer.file);
  job.called.add(definition);
  if (caller) calls.callees.set(caller, (calls.callees.get(caller) ?? new Set<Definition>()).add(definition));
  if (!isFollowed(definition, call, outer.session)) return madeFrom(call.args) ?? UNKNOWN;
  calls.counts.set(definition, (calls.counts.get(definition) ?? 0) + 1);
  // A method does not see the names of its class.
  const scope = innerScope((outer.instance && outer.outer) || outer);
  for (const [position, { name, fallback }] of definition.parameters.entries()) {
    const rest: Value = name.startsWith("**")
      ? { kind: "dict", entries: new Map(call.named) }
      : { kind: "list", items: call.args.slice(position) };
    const given = name.startsWith("*") && !isBlind ? rest : (call.named.get(name) ?? call.args[position]);
    const hasDefault = fallback && !(isBlind && fallback.kind === "constant");
    scope.names.set(
      name.replace(/^\*+/, ""),
      given ?? (hasDefault ? evaluate(fallback, outer) : { kind: "outside", path: name }),
    );
  }
  const before = amountSaid(job);
  calls.active.add(definition);
  calls.caller = definition;
  try {
    execute(definition.body, scope);
  } finally {
    calls.active.delete(definition);
    calls.caller = caller;
  }
  const result = chosen(scope.returned);
  if (isData(result) || amountSaid(job) > before) calls.withData.add(definition);
  return result;
}
