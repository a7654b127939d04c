import { addGap } from "../../source-kit/frames/account.ts";
import { EMPTY } from "../../source-kit/frames/frame.ts";
import { columnFunction } from "./columns.ts";
import { callOf, evaluate } from "./expressions.ts";
import { defineView, type Job, sparkWarehouse, tablesNamed, write } from "./job.ts";
import { methodOf } from "./library.ts";
import { innerScope, type Scope, type Session } from "./scope.ts";
import { isSql } from "./sql.ts";
import { execute } from "./statements.ts";
import type { Definition, Statement } from "./tree.ts";
import { argument, type Call, either, madeFrom, plain, text, UNKNOWN, type Value } from "./values.ts";

const DEEPEST_CALL = 12;
const MOST_IDLE_CALLS = 50;
const PIPELINE_STEP = /^(?:dlt|pyspark\.pipelines)\.(?:create_)?(?:table|\w*view)$/;

export function defineFunction(definition: Definition, scope: Scope): Value {
  const { session, instance } = scope;
  const at = { file: scope.file, line: definition.line };
  const isMethod = instance !== undefined && definition.parameters[0]?.name === "self";
  const runBlind = (): Value =>
    invoke(definition, scope, { args: isMethod ? [instance()] : [], named: new Map(), at }, true);
  if (definition.name) session.defined(definition, runBlind);
  for (const decorator of definition.decorators) {
    if (decorator.kind !== "call") continue;
    const callee = evaluate(decorator.callee, scope);
    const path = callee.kind === "outside" ? callee.path : "";
    if (path.endsWith("udf")) return columnFunction("udf", { args: [], named: new Map(), at }, session.job);
    if (!PIPELINE_STEP.test(path)) continue;
    const name = argument(callOf(decorator.args, scope, at), 0, "name") ?? text(definition.name);
    const result = runBlind();
    // A declarative pipeline makes a table of whatever the function returns.
    const [frame, { job }] = [result.kind === "rows" ? result.frame : EMPTY, session];
    if (/[._]view$/.test(path) && !path.includes("materialized"))
      defineView(job, plain(name) ?? definition.name, frame, at);
    else write(job, frame, tablesNamed(job, name, sparkWarehouse(job), at), at);
  }
  return { kind: "function", isMethod, call: (call) => invoke(definition, scope, call) };
}

export function defineClass({ name, bases, body }: Extract<Statement, { kind: "class" }>, scope: Scope): void {
  const parents = bases.map((base) => evaluate(base, scope));
  const members = new Map(parents.flatMap((parent) => [...((parent.kind === "function" && parent.members) || [])]));
  const call = (given: Call): Value => {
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
  const message = `Calls are nested more than ${DEEPEST_CALL} deep here, so this one is not followed.`;
  if (!isIdle) addGap(job.account, "limit", message, call.at, job.asset);
  return false;
}

/** `isBlind` says that nothing is seen to call it, so that a parameter may be anything, though its default is None. */
function invoke(definition: Definition, outer: Scope, call: Call, isBlind = false): Value {
  const { calls, job } = outer.session;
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
  try {
    execute(definition.body, scope);
  } finally {
    calls.active.delete(definition);
  }
  const result = either(scope.returned);
  if (isData(result) || amountSaid(job) > before) calls.withData.add(definition);
  return result;
}
