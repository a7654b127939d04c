export const LONG_SYMBOL =
  /\?::|->>|#>>|<=>|<->|!~\*|!~~\*?|~~\*?|\|\|\/|->|#>|::|:=|=>|<=|>=|<>|!=|==|\|\||\|>|&&|@>|<@|@@|!~|~\*|\?[|&]|[-+*/%|^&]=|\^@|\.\./y;
export const NUMBER =
  /0[xX][\da-fA-F]*|(?:\d+(?:_\d{3})*(?:\.(?!\.)\d*)?|\.\d+)(?:[eE][-+]?\d+)?(?:(?:BD|bd|[LlSsYyDdFfKkMmGg])(?!\w))?/y;
export const PLACEHOLDER =
  /\$\{[^}\n]{0,200}\}|\{\{[^{}]{0,2000}\}\}|\{[A-Za-z_][\w.]{0,100}\}|\$\(\w{1,100}\)|@\w{1,100}@(?=[.\s])/y;
export const PARAMETER = /%\(\w+\)s|\$\d+|\$\$\w+|@@?(?:[\p{L}\w$#]+|`[^`\n]*`)/uy;
export const STAGE = /@(?:"[^"\n]*"|[^\s,;()'"])+/y;
export const STRING_PREFIX = /^(?:[NEXBRQU]|RB|BR|NQ|_UTF8\w*|_LATIN1|_BINARY)$/;
export const LAYOUT_TAG = /\{\{-?\s*config\s*\(/y;
export const MAGIC = /%(?:sql|md|python|scala|r|sh|run|pip|fs)\b/y;
export const CLIENT_COMMAND =
  /(?:rem(?:ark)?|prompt)(?![\w$#]| *:=)|(?:spool|(?:un)?define|whenever|(?:dis)?connect|column|accept|show|pause|ttitle|set(?! +(?:transaction|role|constraints?)\b))(?![\w$#]| *(?::=|[.(]))(?![^\n]{0,200}(?::=|%type|%rowtype))/iy;
/** MySQL runs what stands in such a comment, and its dumps hold their views and triggers in them. */
export const VERSIONED_COMMENT = /\/\*M?!(?!999999)\d{0,6}/y;
/** PL/SQL's conditional compilation. Without these words, the text of every branch is left. */
export const DIRECTIVE = /\$(?:(?:els)?if\b[^;]{0,2000}?\$then|error\b[^$]{0,2000}\$end|else|end)\b/iy;
/** SQL*Plus goes on in the next line after a dash. Here it cannot be a minus. */
export const CONTINUATION = /-[ \t]*\r?\n\s*(?=[,)|;]|\w+\s*=>)/y;
/** Snowflake's operator between statements. Before a key or a position it is another dialect's, for JSON. */
export const STATEMENT_PIPE = /->>(?!\s*['\d])/y;
export const PLAIN_WORD = /\w+(?=[ \n,.()=;]|$)/y;

function rowOf(string: string): RegExp {
  const value = String.raw`(?:N?${string}|[-+]?\d[\w.+-]*|null|true|false|default)(?:::\w+)?`;
  const item = String.raw`(?:${value}|\w+\((?:${value}(?:,\s*${value})*)?\))`;
  return new RegExp(String.raw`,\s*\(\s*${item}(?:\s*,\s*${item}){0,2000}\s*\)`, "iy");
}

/** A comma and a row of constants. */
export const CONSTANT_ROW = rowOf("(?:'[^']*'){1,1000}");
export const ESCAPED_ROW = rowOf(String.raw`(?:'[^'\\]*(?:\\.[^'\\]*){0,1000}'){1,1000}`);
const WIDE_SPACE = /\s/;

export function isWordPart(code: number): boolean {
  if (code >= 97) return code <= 122 || (code > 127 && !WIDE_SPACE.test(String.fromCharCode(code)));
  return (code >= 65 && code <= 90) || code === 95 || (code >= 48 && code <= 57);
}

export interface Word {
  readonly text: string;
  /** In upper case. */
  readonly key: string;
}

const MAY_BE_KEYWORD = /^[a-z]+$/i;
const LONGEST_KEPT = 128;
const WORDS = new Map<string, Word>();

/** The one copy of a text that property names share. It is compared by address, and keeps no script alive as a slice does. */
function interned(text: string): string {
  const holder: Record<string, true> = Object.create(null);
  holder[text] = true;
  return Object.keys(holder)[0] ?? text;
}

export function wordOf(written: string): Word {
  let word = WORDS.get(written);
  if (word === undefined) {
    if (written.length > LONGEST_KEPT) return { text: written, key: written.toUpperCase() };
    if (WORDS.size > 50_000) WORDS.clear();
    const text = interned(written);
    word = { text, key: MAY_BE_KEYWORD.test(text) ? interned(text.toUpperCase()) : text.toUpperCase() };
    WORDS.set(word.text, word);
  }
  return word;
}

/** A word's hash gives its place here, and a later word may take that place. */
const RECENT: (Word | undefined)[] = new Array(4096).fill(undefined);

/** The word between two places of a text. It is mostly found without being cut out. */
export function wordIn(source: string, start: number, end: number, hash: number): Word {
  const known = RECENT[hash & 4095];
  if (known !== undefined && known.text.length === end - start) {
    const { text } = known;
    let at = start;
    while (at < end && source.charCodeAt(at) === text.charCodeAt(at - start)) at++;
    if (at === end) return known;
  }
  const word = wordOf(source.slice(start, end));
  if (end - start <= LONGEST_KEPT) RECENT[hash & 4095] = word;
  return word;
}

export function matchAt(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}
