import { parse, tokenize } from "@huggingface/jinja";
import { LRUCache } from "lru-cache";
import { isRecord } from "../../model/parsed.ts";
import { TemplateError } from "../limits.ts";
import type { Arguments, Expression } from "./tree.ts";

// The library parses each expression. It is not given whole templates, since its tree has no lines, and it does not
// know `raw`, `do`, `include` or `import`. It does not export the types of its nodes, so they are read as plain data.

type Node = Readonly<Record<string, unknown>>;

const NO_ARGUMENTS: Arguments = { positional: [], named: [], spread: [] };
const NONE: Expression = { kind: "literal", value: null };
const CONSTANTS: ReadonlyMap<string, boolean | null> = new Map([
  ["true", true],
  ["True", true],
  ["false", false],
  ["False", false],
  ["none", null],
  ["None", null],
]);

const STRING = /('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")/s;
const TEST_WITH_ARGUMENT = /\bis\s+(not\s+)?(?!not\b)(\w+)(?:\s*(?=\()|\s+(?!(?:and|or|else|if|is|in|not)\b)([\w.]+))/g;

/** Python keeps the backslash of an escape that it does not know, such as `\w`. The library refuses it. */
function withKnownEscapes(literal: string): string {
  return literal.replace(/\\(x[\da-f]{2}|u[\da-f]{4}|.)/gs, (whole, escaped: string) => {
    if (escaped === "\n") return "";
    return escaped.length > 1 || /[ntrbfv'"\\]/.test(escaped) ? whole : `\\${whole}`;
  });
}

/** Spells what the library does not parse in a way that it does. A test with an argument travels as a filter. */
function respelt(code: string): string {
  if (!/\bis\s|[(,]\s*\)|\d/.test(code)) return code;
  return code
    .replace(TEST_WITH_ARGUMENT, (_whole, not: string | undefined, name: string, bare: string | undefined) => {
      return `| __${not ? "isnot" : "is"}_${name}${bare ? `(${bare})` : ""}`;
    })
    .replace(/(?<=[=,(:[]\s*)\(\s*\)/g, "[]")
    .replace(/,\s*\)/g, ")")
    .replace(/(?<![\w.])0(?:x[\da-f]+|o[0-7]+|b[01]+)\b/gi, (number) => String(BigInt(number)))
    .replace(/(?<![\w.])\d[\d_]*(?:\.\d+)?(?:e\+?\d\d?)?(?!\w)/gi, (number) =>
      /[_e]/i.test(number) ? Number(number.replaceAll("_", "")).toLocaleString("en", { useGrouping: false }) : number,
    );
}

function nodeOf(value: unknown): Node {
  if (!isRecord(value)) throw new SyntaxError("no node");
  return value;
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function wordOf(value: unknown): string {
  return String(nodeOf(value).value);
}

function argumentsOf(given: unknown): Arguments {
  const nodes = listOf(given).map(nodeOf);
  return {
    positional: nodes.filter(({ type }) => !/Keyword|Spread/.test(String(type))).map(expressionOf),
    named: nodes
      .filter(({ type }) => type === "KeywordArgumentExpression")
      .map(({ key, value }) => ({ name: wordOf(key), value: expressionOf(value) })),
    spread: nodes.filter(({ type }) => /Spread/.test(String(type))).map(({ argument }) => expressionOf(argument)),
  };
}

function memberOf({ object, property, computed }: Node): Expression {
  const [of, key] = [expressionOf(object), nodeOf(property)];
  if (key.type === "SliceExpression")
    return {
      kind: "slice",
      of,
      bounds: [key.start, key.stop, key.step].map((one) => (one ? expressionOf(one) : NONE)),
    };
  if (!computed && key.type === "Identifier") return { kind: "attribute", of, name: wordOf(key) };
  return { kind: "item", of, key: expressionOf(key) };
}

function filterOf({ operand, filter }: Node): Expression {
  const { callee = filter, args: given } = nodeOf(filter);
  const [of, name, args] = [expressionOf(operand), wordOf(callee), argumentsOf(given)];
  const [, how, tested] = /^__(isnot|is)_(.*)$/.exec(name) ?? [];
  if (tested === undefined) return { kind: "filter", of, name, args };
  const test: Expression = { kind: "test", of, name: tested, args };
  return how === "is" ? test : { kind: "not", of: test };
}

function expressionOf(given: unknown): Expression {
  const node = nodeOf(given);
  switch (node.type) {
    case "IntegerLiteral":
    case "FloatLiteral":
      return { kind: "literal", value: Number(node.value) };
    case "StringLiteral":
      return { kind: "literal", value: wordOf(node) };
    case "Identifier": {
      const constant = CONSTANTS.get(wordOf(node));
      return constant === undefined ? { kind: "name", name: wordOf(node) } : { kind: "literal", value: constant };
    }
    case "ArrayLiteral":
    case "TupleLiteral":
      return { kind: node.type === "ArrayLiteral" ? "list" : "tuple", items: listOf(node.value).map(expressionOf) };
    case "ObjectLiteral": {
      const entries = node.value instanceof Map ? [...node.value] : [];
      return { kind: "dict", entries: entries.map(([key, value]) => [expressionOf(key), expressionOf(value)]) };
    }
    case "MemberExpression":
      return memberOf(node);
    case "CallExpression":
      return { kind: "call", callee: expressionOf(node.callee), args: argumentsOf(node.args) };
    case "FilterExpression":
      return filterOf(node);
    case "TestExpression": {
      const name = wordOf(node.test).toLowerCase();
      const test: Expression = { kind: "test", of: expressionOf(node.operand), name, args: NO_ARGUMENTS };
      return node.negate ? { kind: "not", of: test } : test;
    }
    case "UnaryExpression": {
      const [operator, of] = [wordOf(node.operator), expressionOf(node.argument)];
      if (operator === "not") return { kind: "not", of };
      return { kind: "binary", operator, left: { kind: "literal", value: 0 }, right: of };
    }
    case "BinaryExpression": {
      const [left, right] = [expressionOf(node.left), expressionOf(node.right)];
      return { kind: "binary", operator: wordOf(node.operator), left, right };
    }
    case "SelectExpression":
      return { kind: "choice", test: expressionOf(node.test), yes: expressionOf(node.lhs) };
    case "Ternary": {
      const [yes, no] = [expressionOf(node.trueExpr), expressionOf(node.falseExpr)];
      return { kind: "choice", test: expressionOf(node.condition), yes, no };
    }
    default:
      throw new SyntaxError("no expression");
  }
}

/** Most tags are a `ref` or a `source`, and few of those are alike. They are read without the library, which is slow to start. */
function plainCall(code: string): Expression | undefined {
  const [, name, , first = "", , second] =
    /^\s*(ref|source)\((['"])(\w+)\2(?:, *(['"])(\w+)\4)?\)\s*$/.exec(code) ?? [];
  if (!name) return undefined;
  const positional = (second ? [first, second] : [first]).map((value): Expression => ({ kind: "literal", value }));
  return { kind: "call", callee: { kind: "name", name }, args: { ...NO_ARGUMENTS, positional } };
}

// The models of one project repeat the same few tags.
const parsed = new LRUCache<string, Expression>({
  maxSize: 2_000_000,
  sizeCalculation: (_tree, code) => code.length + 1,
});

/** One expression, or several with commas between them, which make a tuple. */
export function parseExpression(code: string, line: number): Expression {
  let expression = plainCall(code) ?? parsed.get(code);
  if (expression) return expression;
  const parts = `(${code})`
    .split(STRING)
    .map((part, position) => (position % 2 ? withKnownEscapes(part) : respelt(part)));
  try {
    expression = expressionOf(parse(tokenize(`{{ ${parts.join("")} }}`)).body[0]);
  } catch {
    throw new TemplateError("an expression is not valid Jinja", line);
  }
  parsed.set(code, expression);
  return expression;
}
