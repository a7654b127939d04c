// A few forms that read well are many times as slow in Node 20 as others that mean the same. The build
// respells them, which saves over a tenth of a scan.
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/javascript";
import { type Plugin, transform } from "esbuild";

interface Edit {
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

/** `{ ...a, b }` clones `a` under a hidden class of its own, to which `b` is slow to add. After any other member it does not. */
function spreadEdits(object: SyntaxNode): Edit[] {
  const [first, second] = object.getChildren("Property");
  // This spreads nothing, and esbuild cannot tell.
  const text = "...globalThis.undefined, ";
  return second && first?.firstChild?.name === "Spread" ? [{ from: first.from, to: first.from, text }] : [];
}

/** `list.flatMap(f)` calls into the runtime for each item. */
function flatMapEdits(call: SyntaxNode, code: string): Edit[] {
  const [callee, args] = [call.firstChild, call.getChild("ArgList")];
  const list = callee?.name === "MemberExpression" ? callee.firstChild : null;
  if (!list || !args || code.slice(list.to, args.from).trim() !== ".flatMap") return [];
  // The call may be cut short by a `?.` earlier in its chain.
  for (let link: SyntaxNode | null = list; link; link = link.firstChild) if (link.getChild("?.")) return [];
  return [
    { from: call.from, to: call.from, text: " $flatMapped(" },
    { from: list.to, to: args.from + 1, text: ", " },
  ];
}

/** `{ a, list: [] }` is copied by the runtime, where an object with no literal inside is copied in line. */
function innerListEdits(property: SyntaxNode, code: string): Edit[] {
  const value = property.lastChild;
  const isEmpty = value?.name === "ArrayExpression" && code.slice(value.from, value.to) === "[]";
  return isEmpty ? [{ from: value.from, to: value.to, text: "$newList()" }] : [];
}

/** `const [a, b] = [x, y]` makes a list and an iterator. */
function pairEdits(declaration: SyntaxNode, code: string): Edit[] {
  const [pattern, list] = [declaration.getChild("ArrayPattern"), declaration.lastChild?.prevSibling];
  if (!pattern || list?.name !== "ArrayExpression" || pattern.nextSibling?.nextSibling?.from !== list.from) return [];
  const names = /^\[(\w+(?:, \w+)*)\]$/.exec(code.slice(pattern.from, pattern.to))?.[1]?.split(", ") ?? [];
  const [commas, end] = [list.getChildren(","), list.lastChild];
  const isPlain =
    !list.getChild("Spread") && end?.prevSibling?.name !== "," && !/[[,]\s*,/.test(code.slice(list.from, list.to));
  if (!isPlain || names.length !== commas.length + 1 || list.to - list.from < 3) return [];
  return [
    { from: pattern.from, to: list.from + 1, text: `${names[0]} = ` },
    ...commas.map(({ from, to }, at) => ({ from, to, text: `, ${names[at + 1]} =` })),
    { from: list.to - 1, to: list.to, text: "" },
  ];
}

/** JavaScript that does the same, given those of `quick-forms.ts` with a `$`. What does not parse is left as it is. */
export function withoutSlowForms(code: string): string {
  const edits: Edit[] = [];
  let isParsed = true;
  parser.parse(code).iterate({
    enter({ name, type, node }) {
      if (type.isError) isParsed = false;
      else if (name === "ObjectExpression") edits.push(...spreadEdits(node));
      else if (name === "Property") edits.push(...innerListEdits(node, code));
      else if (name === "VariableDeclaration") edits.push(...pairEdits(node, code));
      else if (name === "CallExpression") edits.push(...flatMapEdits(node, code));
    },
  });
  if (!isParsed) return code;
  edits.sort((a, b) => a.from - b.from);
  const pieces = edits.map(({ from, text }, at) => code.slice(edits[at - 1]?.to ?? 0, from) + text);
  return pieces.join("") + code.slice(edits.at(-1)?.to ?? 0);
}

const HELPERS = fileURLToPath(new URL("./quick-forms.ts", import.meta.url));
const done = new Map<string, Promise<string>>();

async function respelt(path: string): Promise<string> {
  const { code } = await transform(await readFile(path, "utf8"), { loader: "ts", target: "node20", sourcefile: path });
  return path === HELPERS
    ? code
    : `import { flatMapped as $flatMapped, newList as $newList } from ${JSON.stringify(HELPERS)};\n${withoutSlowForms(code)}`;
}

export const slowForms: Plugin = {
  name: "slow-forms",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const contents = done.get(path) ?? respelt(path);
      done.set(path, contents);
      return { contents: await contents, loader: "js" };
    }),
};
