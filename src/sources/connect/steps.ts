import { literalPattern, literalReplacement } from "../../model/java-regex.ts";
import type { Step } from "../../model/relay.ts";

/** Gives each name a format, in which `${topic}` is the name so far. */
export function named(format: string): Step {
  const replacement = format.split("${topic}").map(literalReplacement).join("$0");
  return { kind: "route", pattern: "^.*", replacement };
}

/** Adds the qualifiers that a table's name lacks. */
export function qualifying(qualifiers: readonly string[]): Step[] {
  return qualifiers.map((_qualifier, position) => ({
    kind: "route",
    pattern: `^[^.]+(?:\\.[^.]+){${qualifiers.length - 1 - position}}$`,
    replacement: `${literalReplacement(qualifiers.slice(0, position + 1).join("."))}.$0`,
  }));
}

/** No topic's name holds this, so it marks those that a case has settled. */
const SETTLED = "=";

/** The first case whose pattern fits gives the name. A name that none fits goes through `otherwise`. */
export function choosing(
  cases: readonly (readonly [pattern: string, replacement: string])[],
  otherwise: readonly Step[],
): Step[] {
  if (cases.length === 0) return [...otherwise];
  const when = { pattern: `${SETTLED}.*`, negate: true };
  return [
    ...cases.map(
      ([pattern, to]): Step => ({ kind: "route", pattern: `^(?:${pattern})$`, replacement: SETTLED + to, when }),
    ),
    ...otherwise.map((step) => ({ ...step, when })),
    { kind: "route", pattern: `${SETTLED}(.*)`, replacement: "$1" },
  ];
}

export function exactly([from, to]: readonly [string, string]): [string, string] {
  return [literalPattern(from), literalReplacement(to)];
}

/** A pattern that can stand inside a longer one. */
export function unanchored(pattern: string): string {
  return `(?:${pattern.replace(/^\^|(?<!\\)\$$/g, "")})`;
}

/** The one name that a pattern is meant to match, where its only special characters are the dots between its parts. */
function plainName(pattern: string): string | undefined {
  const name = pattern.replace(/^\^|(?<!\\)\$$/g, "").replace(/\\([.$-])|\[(\.)\]/g, "$1$2");
  return /^[\w$#-]+(?:\.[\w$#-]+)*$/.test(name) ? name : undefined;
}

/** The names that a pattern lists, also as alternatives: `public.(orders|items)`. Undefined where it is open. */
export function namesIn(pattern: string): string[] | undefined {
  const [, before = "", choices, after = ""] = /^([^()|]*)\((?:\?:)?([^()]+)\)([^()|]*)$/.exec(pattern) ?? [];
  const spelt = choices?.split("|").map((choice) => before + choice + after) ?? pattern.split("|");
  const names = spelt.flatMap((one) => plainName(one) ?? []);
  return names.length === spelt.length ? names : undefined;
}
