import { evaluate, evaluateCall } from "./evaluate.ts";
import { withoutHoles } from "./holes.ts";
import { TemplateError } from "./limits.ts";
import { itemOf } from "./methods.ts";
import { plainSink, type Sink } from "./output.ts";
import type { Run, Scope } from "./run.ts";
import { parseTemplate } from "./syntax/parse.ts";
import { BLOCK_TEXT, type Body, type Expression, type Macro, type Statement } from "./syntax/tree.ts";
import {
  callable,
  type Dict,
  isUnknown,
  itemsOf,
  type Named,
  type Thing,
  textOf,
  unknown,
  type Value,
} from "./values.ts";

/** Ends a macro with a value in place of its text. It is no error, and needs no stack where it is thrown. */
export class Returned {
  readonly value: Value;

  constructor(value: Value) {
    this.value = value;
  }
}

/** dbt's `return()`. */
export const RETURN = callable(([value]) => {
  throw new Returned(value);
});

type Jump = "break" | "continue" | Returned | undefined;
type Of<Kind extends Statement["kind"]> = Statement & { kind: Kind };

function assign(target: Expression, value: Value, scope: Scope, run: Run): void {
  if (target.kind === "name") scope.names.set(target.name, value);
  else if (target.kind === "tuple") {
    for (const [position, part] of target.items.entries()) assign(part, itemOf(value, position), scope, run);
  } else if (target.kind === "attribute") {
    const namespace = evaluate(target.of, scope, run);
    if (namespace instanceof Map) namespace.set(target.name, value);
  } else throw new TemplateError("it sets something that is no name");
}

function captured(body: Body, scope: Scope, run: Run): string {
  const sink = plainSink();
  execute(body, scope, run, sink);
  return sink.text;
}

function scopeOfCall({ parameters }: Macro, args: readonly Value[], named: Named, outer: Scope, run: Run): Scope {
  const scope = outer.inner();
  parameters.forEach(({ name, fallback }, position) => {
    const given = position < args.length ? args[position] : named.get(name);
    scope.names.set(name, given === undefined && fallback ? evaluate(fallback, scope, run) : given);
  });
  const rest: Dict = new Map();
  named.forEach((value, name) => {
    if (!parameters.some((one) => one.name === name)) (name === "caller" ? scope.names : rest).set(name, value);
  });
  scope.names.set("varargs", args.slice(parameters.length)).set("kwargs", rest);
  return scope;
}

/** A macro as a function. It sees the names of the scope in which it was defined. */
export function macroValue(macro: Macro, outer: Scope, run: Run): Thing {
  return callable((args, named) =>
    run.within(macro.name, () => {
      const scope = scopeOfCall(macro, args, named, outer, run);
      const sink = plainSink();
      try {
        const jump = executeAll(macro.body, scope, run, sink);
        return jump instanceof Returned ? jump.value : sink.text;
      } catch (thrown) {
        if (thrown instanceof Returned) return thrown.value;
        throw thrown;
      }
    }),
  );
}

type LoopFact = (position: number, items: readonly Value[]) => Value;

const LOOP: ReadonlyMap<string, LoopFact> = new Map(
  Object.entries<LoopFact>({
    index: (position) => position + 1,
    index0: (position) => position,
    revindex: (position, { length }) => length - position,
    revindex0: (position, { length }) => length - position - 1,
    first: (position) => position === 0,
    last: (position, { length }) => position === length - 1,
    length: (_position, { length }) => length,
    previtem: (position, items) => items[position - 1],
    nextitem: (position, items) => items[position + 1],
    cycle: (position) => callable((choices) => choices[position % choices.length]),
  }),
);

function executeFor({ target, items: given, test, body, empty }: Of<"for">, scope: Scope, run: Run, sink: Sink): Jump {
  const value = evaluate(given, scope, run);
  const { line } = run;
  const scopeFor = (item: Value): Scope => {
    const inner = scope.inner();
    run.spend(1);
    assign(target, item, inner, run);
    return inner;
  };
  const items = itemsOf(value).filter((item) => !test || run.isTrue(evaluate(test, scopeFor(item), run)));
  if (isUnknown(value)) run.note("loop", value.name, line);
  let jump = items.length === 0 ? executeAll(empty, scope, run, sink) : undefined;
  for (let position = 0; position < items.length && (!jump || jump === "continue"); position++) {
    const inner = scopeFor(items[position]);
    inner.names.set("loop", { kind: "thing", attribute: (name) => LOOP.get(name)?.(position, items) });
    jump = executeAll(body, inner, run, sink);
  }
  return jump instanceof Returned ? jump : undefined;
}

/** Nearly every `return(x)` is a whole tag, and then needs no throw, which costs as much as a hundred steps. */
function returnedBy(expression: Expression, scope: Scope, run: Run): Returned | undefined {
  if (expression.kind !== "call" || expression.callee.kind !== "name" || expression.callee.name !== "return")
    return undefined;
  const { positional } = expression.args;
  const value = positional.length === 1 && scope.get("return") === RETURN ? positional[0] : undefined;
  return value && new Returned(evaluate(value, scope, run));
}

/** Renders the template that `path` names in a scope of its own. Undefined when it is not at hand. */
function included(path: string, scope: Scope, run: Run): { text: string; scope: Scope } | undefined {
  const text = Object.hasOwn(run.includes, path) ? run.includes[path] : undefined;
  if (text === undefined) return undefined;
  const inner = scope.inner();
  return { text: run.within(path, () => captured(parseTemplate(text), inner, run)), scope: inner };
}

function executeImport({ path: given, names }: Of<"import">, scope: Scope, run: Run): void {
  const defined = included(textOf(evaluate(given, scope, run)), scope, run)?.scope.names;
  for (const { name, from } of names) {
    const found = defined && (from === undefined ? new Map(defined) : defined.get(from));
    scope.names.set(name, found ?? { ...unknown(name), undeclared: true });
  }
}

function print(value: Value, { line }: Statement, sink: Sink): void {
  sink.write(textOf(value), line, false);
}

function executeOne(statement: Statement, scope: Scope, run: Run, sink: Sink): Jump {
  switch (statement.kind) {
    case "text":
      sink.write(statement.text, statement.line, true);
      break;
    case "print":
    case "do": {
      const returned = returnedBy(statement.value, scope, run);
      if (returned) return returned;
      const value = evaluate(statement.value, scope, run);
      if (statement.kind === "print") print(value, statement, sink);
      break;
    }
    case "if":
      return executeAll(
        run.isTrue(evaluate(statement.test, scope, run)) ? statement.yes : statement.no,
        scope,
        run,
        sink,
      );
    case "for":
      return executeFor(statement, scope, run, sink);
    case "break":
    case "continue":
      return statement.kind;
    case "set":
      assign(statement.target, evaluate(statement.value, scope, run), scope, run);
      break;
    case "capture": {
      const inner = scope.inner();
      inner.names.set(BLOCK_TEXT, captured(statement.body, inner, run));
      const value = evaluate(statement.value, inner, run);
      if (statement.target) assign(statement.target, value, scope, run);
      else print(value, statement, sink);
      break;
    }
    case "scope":
      return executeAll(statement.body, scope.inner(), run, sink);
    case "macro":
      scope.names.set(statement.macro.name, macroValue(statement.macro, scope, run));
      break;
    case "call": {
      if (statement.call.kind !== "call") throw new TemplateError('a "call" tag calls nothing');
      const caller = new Map([["caller", macroValue(statement.caller, scope, run)]]);
      print(evaluateCall(statement.call, scope, run, caller), statement, sink);
      break;
    }
    case "include": {
      const path = textOf(evaluate(statement.path, scope, run));
      const text = included(path, scope, run)?.text;
      if (text !== undefined) print(text, statement, sink);
      else if (!statement.optional)
        run.note(
          "include",
          withoutHoles(path, () => "*"),
        );
      break;
    }
    case "import":
      executeImport(statement, scope, run);
  }
  return undefined;
}

function executeAll(body: Body, scope: Scope, run: Run, sink: Sink): Jump {
  for (let at = 0, statement = body[0]; statement; statement = body[++at]) {
    run.reach(statement.line);
    const jump = executeOne(statement, scope, run, sink);
    if (jump) return jump;
  }
  return undefined;
}

export function execute(body: Body, scope: Scope, run: Run, sink: Sink): void {
  const jump = executeAll(body, scope, run, sink);
  if (jump instanceof Returned) throw jump;
}
