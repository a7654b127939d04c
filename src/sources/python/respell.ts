/** A token, or the space between two. `depth` counts the brackets around it, and a bracket is outside itself. */
interface Token {
  text: string;
  readonly depth: number;
  /** The innermost bracket around it. */
  readonly within: string | undefined;
}

const STRING = String.raw`(?:[rbuf]{1,2})?(?:"""(?:[^\\]|\\.)*?"""|'''(?:[^\\]|\\.)*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`;
const NUMBER = String.raw`\d[\d_]*\.[\d_]*`;
const TOKEN = new RegExp(
  String.raw`${STRING}|#[^\n]*|${NUMBER}|[\w\x80-\uffff]+|(?:[ \t\f]|\\\n)+|[:=!<>]=|\*\*|.`,
  "gis",
);
const BLANK = /^[\s#\\]/;

/** The code's logical lines. Joined, their tokens are the code. */
function linesOf(code: string): Token[][] {
  const lines: Token[][] = [[]];
  const open: string[] = [];
  for (const [text] of code.matchAll(TOKEN)) {
    if (text === ")" || text === "]" || text === "}") open.pop();
    lines.at(-1)?.push({ text, depth: open.length, within: open.at(-1) });
    if (text === "(" || text === "[" || text === "{") open.push(text);
    if (text === "\n" && open.length === 0) lines.push([]);
  }
  return lines;
}

function enclose(tokens: readonly Token[], opening: string, closing: string): void {
  const [first, last] = [tokens[0], tokens.at(-1)];
  if (first) first.text = opening + first.text;
  if (last) last.text += closing;
}

/** `with a as (b, c), d:` becomes `with [a := (b, c), d]:`, which takes any target and may span lines. */
function respellWith(items: readonly Token[]): void {
  const outermost = items.filter(({ depth }) => depth === 0);
  const binders = items.filter(({ text }) => text === "as");
  for (const binder of binders) binder.text = ":=";
  if (binders.length > 0 && outermost.length === 2) for (const bracket of outermost) bracket.text = "";
  enclose(items, " [", "]");
}

/** Every case is taken, so its pattern does not matter. */
function respellCase(pattern: readonly Token[]): void {
  for (const token of pattern) token.text = token.text.replace(/[^\n]+/g, "");
  enclose(pattern, " (_", ")");
}

/** The grammar's decorator is a dotted name with at most one call. Any other becomes the argument of one. */
function respellDecorator(expression: readonly Token[]): void {
  const outline = expression.flatMap(({ text, depth }) => (depth === 0 ? text : [])).join(" ");
  if (!/^\w+(?: \. \w+)*(?: \( \))?$/.test(outline)) enclose(expression, "_(", ")");
}

function respellHeader(words: readonly Token[]): void {
  const [keyword, ...rest] = words[0]?.text === "async" ? words.slice(1) : words;
  const end = rest.findIndex(({ text, depth }) => depth === 0 && /^(?:[:=]|lambda)$/.test(text));
  const header = rest[end]?.text === ":" ? rest.slice(0, end) : [];
  if (keyword?.text === "@") respellDecorator(rest);
  else if (keyword?.text === "with") respellWith(header);
  else if (keyword?.text === "match" && end === rest.length - 1) enclose(header, " [", "]");
  else if (keyword?.text === "case" && header[0]?.text !== ".") respellCase(header);
  else if (keyword?.text === "for" && header.some(({ text, depth }) => text === "*" && depth === 0))
    enclose(header.slice(header.findIndex(({ text }) => text === "in") + 1), " [", "]");
}

/** A lambda's parameters may hold no `/` and end in no comma. */
function respellLambda(words: readonly Token[], start: number): void {
  const depth = words[start]?.depth;
  for (let at = start + 1; at < words.length; at++) {
    const [before, token] = [words[at - 1], words[at]];
    if (!before || !token || token.depth !== depth) continue;
    const isEnd = token.text === ":";
    if (before.text === "," && token.text === "/") token.text = "_";
    else if (before.text === "," && isEnd) before.text = "";
    if (isEnd) return;
  }
}

/** The star of `Generic[*Ts]` and of `*args: *Ts` is left out. */
function respellStars(words: readonly Token[]): void {
  const isSubscript: boolean[] = [];
  for (const [at, token] of words.entries()) {
    const before = words[at - 1]?.text ?? "";
    if (token.text === "[")
      isSubscript[token.depth] = /[\w)\]]$/.test(before) && !/^(?:in|return|yield|if|else|or|and|for)$/.test(before);
    if (token.text !== "*") continue;
    const isInSubscript = token.within === "[" && isSubscript[token.depth - 1] && /^[[,]$/.test(before);
    const isAnnotation = before === ":" && token.within === "(";
    if (isInSubscript || isAnnotation) token.text = "";
  }
}

function respellWords(words: readonly Token[]): void {
  for (const [at, token] of words.entries()) {
    const { text } = token;
    if (text === "yield" && /^[)\]};]?$/.test(words[at + 1]?.text ?? "")) token.text = "yield None";
    else if (text === "lambda") respellLambda(words, at);
    else if (/^\d[\d_]*\.$/.test(text)) token.text = `${text}0`;
    // In `f"{title:=^20}"` the sign pads the value.
    else if (/^r?fr?["']/i.test(text)) token.text = text.replace(/((?<!\{)\{[^{}()]+:)=/g, "$1");
  }
}

/** Spells the valid Python that the grammar refuses in forms that it takes. Every line keeps its number. */
export function respelt(code: string): string {
  const lines = linesOf(code.replace(/^\ufeff|\r(?=\n)|^\f+/gm, ""));
  for (const line of lines) {
    const words = line.filter(({ text }) => !BLANK.test(text));
    respellStars(words);
    respellWords(words);
    respellHeader(words);
  }
  return lines.map((line) => line.map(({ text }) => text).join("")).join("");
}
