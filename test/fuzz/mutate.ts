import fc from "fast-check";

const ODD = [..."\"'`\\()[]{}<>,;:=.#@$%&*|-/ \t\n\0\u00e9\u0130\u2028\ud800", "/*", "--", "${", "{{", "{%", '"""'];
const WORDS = ["__proto__", "constructor", "toString", "null", "-1", "1e999", "99999999999999999999", "%", "%zz", ""];
const VALUES = ["null", "[]", "{}", "0", "true", '""', "[null]", '[[""]]', '{"a":null}', "1e99"];
const NESTS = ["()", "[]", "{}", ["f(", ")"], ['{"a":', "}"], ["a: {", "}"], ["<a>", "</a>"], ["not ", ""], ["-", ""]];

const pick = (list, by) => list[by % list.length];
const filled = (unit, length) => unit.repeat(Math.ceil(length / Math.max(1, unit.length)));

/** Each changes the tokens at one place. `by` chooses among its forms, and `long` is the length of a long run. */
const EDITS = {
  cut: (tokens, at) => tokens.splice(at),
  drop: (tokens, at, by) => tokens.splice(at, 1 + (by % 8)),
  swap: (tokens, at, by) => tokens.splice(at, 1, pick(tokens, by)),
  repeat: (tokens, at, by) => tokens.splice(at, 0, ...tokens.slice(at, at + 1 + (by % 40))),
  odd: (tokens, at, by) => tokens.splice(at, by % 2, pick(ODD, by >> 1)),
  word: (tokens, at, by) => tokens.splice(next(tokens, at, /\w/), 1, pick(WORDS, by)),
  value(tokens, at, by) {
    const colon = next(tokens, at, /:/);
    const end = next(tokens, colon, /[,}\n]/);
    tokens.splice(colon + 1, end - colon - 1, ` ${pick(VALUES, by)}`);
  },
  nest(tokens, at, by, long) {
    const [open, close] = pick(NESTS, by);
    tokens.splice(at, 1, open.repeat(long / 4) + (tokens[at] ?? "") + close.repeat(long / 4));
  },
  stretch: (tokens, at, by, long) => tokens.splice(at, 0, filled(tokens.slice(at, at + 1 + (by % 4)).join(""), long)),
  flood: (tokens, at, by, long) =>
    tokens.splice(at, 0, filled(pick([" ", "\n", "a", "1", pick(ODD, by >> 3)], by), long)),
};

function next(tokens, from, pattern) {
  const found = tokens.findIndex((token, at) => at >= from && pattern.test(token));
  return found < 0 ? from : found;
}

// Without noBias most edits would fall on the first few tokens.
export const choice = fc.noBias(fc.nat());
export const edits = fc.array(fc.tuple(fc.noBias(fc.constantFrom(...Object.keys(EDITS))), choice, choice), {
  minLength: 1,
  maxLength: 3,
});

export function mutate(text, changes, long = process.env.FUZZ_RUNS ? 20_000 : 2000) {
  const tokens = text.match(/\w+|[\s\S]/g) ?? [];
  for (const [name, at, by] of changes) EDITS[name](tokens, at % (tokens.length + 1), by, long);
  return tokens.join("");
}
