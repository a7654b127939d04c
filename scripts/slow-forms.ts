// Two forms that read well are over ten times as slow in Node 20 as others that mean the same. The build respells them,
// which saves a tenth of a scan.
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
    { from: call.from, to: call.from, text: " flatMapped(" },
    { from: list.to, to: args.from + 1, text: ", " },
  ];
}

/** JavaScript that does the same, given `flatMapped`. What does not parse is left as it is. */
export function withoutSlowForms(code: string): string {
  const edits: Edit[] = [];
  let isParsed = true;
  parser.parse(code).iterate({
    enter({ name, type, node }) {
      if (type.isError) isParsed = false;
      else if (name === "ObjectExpression") edits.push(...spreadEdits(node));
      else if (name === "CallExpression") edits.push(...flatMapEdits(node, code));
    },
  });
  if (!isParsed) return code;
  edits.sort((a, b) => a.from - b.from);
  const pieces = edits.map(({ from, text }, at) => code.slice(edits[at - 1]?.to ?? 0, from) + text);
  return pieces.join("") + code.slice(edits.at(-1)?.to ?? 0);
}

const HELPER = fileURLToPath(new URL("./flat-mapped.ts", import.meta.url));
const done = new Map<string, Promise<string>>();

async function respelt(path: string): Promise<string> {
  const { code } = await transform(await readFile(path, "utf8"), { loader: "ts", target: "node20", sourcefile: path });
  const quick = /\{\s*\.\.\.|\.flatMap\(/.test(code) ? withoutSlowForms(code) : code;
  return quick.includes(" flatMapped(") && path !== HELPER
    ? `import { flatMapped } from ${JSON.stringify(HELPER)};\n${quick}`
    : quick;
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
