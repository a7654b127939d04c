import { applyFilter, applyTest } from "./filters.ts";
import { checkSize } from "./limits.ts";
import { attributeOf, itemOf } from "./methods.ts";
import { OPPOSITES, operate, sliced } from "./operators.ts";
import type { Run, Scope } from "./run.ts";
import type { Arguments, Expression } from "./syntax/tree.ts";
import { derived, isThing, isUnknown, itemsOf, type Named, NO_NAMES, textOf, tupleOf, type Value } from "./values.ts";

function evaluateAll(expressions: readonly Expression[], scope: Scope, run: Run): Value[] {
  return expressions.map((one) => evaluate(one, scope, run));
}

function argumentsOf(given: Arguments, scope: Scope, run: Run): { args: Value[]; named: Named } {
  let args = evaluateAll(given.positional, scope, run);
  if (given.named.length + given.spread.length === 0) return { args, named: NO_NAMES };
  const named = new Map<string, Value>();
  for (const { name, value } of given.named) named.set(name, evaluate(value, scope, run));
  for (const value of evaluateAll(given.spread, scope, run)) {
    if (value instanceof Map) for (const [name, item] of value) named.set(textOf(name), item);
    else args = [...args, ...itemsOf(value)];
  }
  return { args, named };
}

function dottedName(expression: Expression): string {
  if (expression.kind === "attribute") return `${dottedName(expression.of)}.${expression.name}`;
  return expression.kind === "name" ? expression.name : "macro";
}

/** `extra` is passed by name, as a `call` block passes its `caller`. */
export function evaluateCall(call: Expression & { kind: "call" }, scope: Scope, run: Run, extra?: Named): Value {
  const callee = evaluate(call.callee, scope, run);
  const { args, named: own } = argumentsOf(call.args, scope, run);
  const named = extra ? new Map([...own, ...extra]) : own;
  if (isThing(callee) && callee.call) return callee.call(args, named);
  const given = [...args, ...named.values()];
  if (isUnknown(callee) && !callee.undeclared) return derived("call", [callee, ...given]);
  const name = isUnknown(callee) ? callee.name : dottedName(call.callee);
  return { ...derived(name, given), name, given };
}

function evaluateBinary({ operator, left, right }: Expression & { kind: "binary" }, scope: Scope, run: Run): Value {
  const first = evaluate(left, scope, run);
  if (operator === "and") return run.isTrue(first) ? evaluate(right, scope, run) : isUnknown(first) ? false : first;
  if (operator === "or") return run.isTrue(first) ? first : evaluate(right, scope, run);
  const opposite = OPPOSITES.get(operator);
  const result = operate(opposite ?? operator, first, evaluate(right, scope, run));
  return opposite ? !run.isTrue(result) : result;
}

function dictOf(entries: readonly (readonly [Expression, Expression])[], scope: Scope, run: Run): Value {
  return new Map(entries.map(([key, item]) => [evaluate(key, scope, run), evaluate(item, scope, run)]));
}

function resultOf(expression: Expression, scope: Scope, run: Run): Value {
  switch (expression.kind) {
    case "literal":
      return expression.value;
    case "name":
      return scope.get(expression.name);
    case "list":
      return evaluateAll(expression.items, scope, run);
    case "tuple":
      return tupleOf(evaluateAll(expression.items, scope, run));
    case "dict":
      return dictOf(expression.entries, scope, run);
    case "attribute":
      return attributeOf(evaluate(expression.of, scope, run), expression.name);
    case "item":
      return itemOf(evaluate(expression.of, scope, run), evaluate(expression.key, scope, run));
    case "slice":
      return sliced(evaluate(expression.of, scope, run), evaluateAll(expression.bounds, scope, run));
    case "call":
      return evaluateCall(expression, scope, run);
    case "filter": {
      const value = evaluate(expression.of, scope, run);
      const { args, named } = argumentsOf(expression.args, scope, run);
      return applyFilter(expression.name, value, args, named);
    }
    case "test":
      return applyTest(
        expression.name,
        evaluate(expression.of, scope, run),
        argumentsOf(expression.args, scope, run).args[0],
      );
    case "not":
      return !run.isTrue(evaluate(expression.of, scope, run));
    case "binary":
      return evaluateBinary(expression, scope, run);
    case "choice":
      return run.isTrue(evaluate(expression.test, scope, run))
        ? evaluate(expression.yes, scope, run)
        : expression.no && evaluate(expression.no, scope, run);
  }
}

/** Work on a long text or list counts as one step for this many characters or items. */
const SIZE_OF_STEP = 256;

export function evaluate(expression: Expression, scope: Scope, run: Run): Value {
  const result = resultOf(expression, scope, run);
  const size = typeof result === "string" || Array.isArray(result) ? result.length : 0;
  checkSize(size);
  run.spend(1 + size / SIZE_OF_STEP);
  return result;
}
