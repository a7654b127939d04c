import { oncePer } from "../../model/once.ts";
import { evaluate } from "./nested.ts";
import { lookUp, type Scope } from "./scope.ts";
import type { Expression } from "./tree.ts";
import { choicesOf, HOLE, plain, type Value } from "./values.ts";
import { ANY_WAY, anyOf, bothOf, type Way } from "./ways.ts";

interface Sides {
  readonly yes: readonly Way[];
  readonly no: readonly Way[];
}

const ids = new WeakMap<Value, number>();
let lastId = 0;

function idOf(value: Value): number {
  if (!ids.has(value)) ids.set(value, ++lastId);
  return ids.get(value) ?? 0;
}

const outlineOf = oncePer((node: Expression) => {
  const names: string[] = [];
  const shape = JSON.stringify(node, (key, part: Expression) =>
    key === "line" ? undefined : part?.kind === "name" ? names.push(part.name) : part,
  );
  return { shape, names };
});

/** What a condition asks about: the same code, over the same values, wherever it stands. */
function subjectOf(node: Expression, scope: Scope): string {
  const told = (name: string): string | number => {
    const value = lookUp(name, scope);
    if (!value || value.kind === "function" || value.kind === "object") return name;
    if (value.kind === "text") return `${name}=${value.texts.join("|").slice(0, 200)}`;
    return value.kind === "outside" && value.path ? `${name}=${value.path}` : idOf(value);
  };
  const { shape, names } = outlineOf(node);
  return shape + JSON.stringify(names.map(told));
}

function factOf(subject: string, value: string): Sides {
  return { yes: [[{ subject, value, holds: true }]], no: [[{ subject, value, holds: false }]] };
}

function equality(left: Expression, right: Expression, scope: Scope): Sides {
  const [value, other] = [evaluate(left, scope), evaluate(right, scope)];
  const literal = other.kind === "constant" ? other.text : plain(other);
  const choices = choicesOf(value);
  if (literal === undefined) return factOf(subjectOf(left, scope) + subjectOf(right, scope), "");
  // A text that earlier conditions chose leads back to them.
  const sides = (isEqual: boolean): readonly Way[] =>
    anyOf(choices.flatMap(({ text, ways }) => ((text === literal) === isEqual ? ways : [])));
  const isChosen =
    !choices.some(({ text }) => text.includes(HOLE)) && sides(true).length > 0 && sides(false).length > 0;
  return isChosen ? { yes: sides(true), no: sides(false) } : factOf(subjectOf(left, scope), literal);
}

/** Evaluates a condition, and gives the ways on which it holds and those on which it does not. */
function sidesOf(test: Expression, scope: Scope): Sides {
  const [left, right] = test.kind === "operation" ? test.operands : [];
  const operator = test.kind === "operation" ? test.operator : "";
  const opposite = ({ yes, no }: Sides): Sides => ({ yes: no, no: yes });
  if (operator === "not" && left) return opposite(sidesOf(left, scope));
  if (left && right && (operator === "==" || operator === "!="))
    return operator === "==" ? equality(left, right, scope) : opposite(equality(left, right, scope));
  evaluate(test, scope);
  return factOf(subjectOf(test, scope), "");
}

/** The ways into each of `count` branches, of which the first have tests. */
export function waysInto(tests: readonly Expression[], count: number, scope: Scope): (readonly Way[])[] {
  let rest = ANY_WAY;
  return Array.from({ length: count }, (_, at) => {
    const test = tests[at];
    const { yes, no } = test ? sidesOf(test, scope) : { yes: ANY_WAY, no: ANY_WAY };
    const own = bothOf(rest, yes);
    rest = bothOf(rest, no);
    return own.length > 0 ? own : ANY_WAY;
  });
}
