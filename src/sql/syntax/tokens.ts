import type { Dialect } from "../../model/dialects.ts";
import type { DialectRules } from "../dialect-facts.ts";
import { rulesOf } from "../dialect-rules.ts";
import { SQL_LIMITS } from "../limits.ts";
import { pastLimit } from "../refusal.ts";
import { words } from "./keywords.ts";
import {
  CLIENT_COMMAND,
  CONSTANT_ROW,
  CONTINUATION,
  DIRECTIVE,
  ESCAPED_ROW,
  isWordPart,
  LAYOUT_TAG,
  LONG_SYMBOL,
  MAGIC,
  matchAt,
  NUMBER,
  PARAMETER,
  PLACEHOLDER,
  PLAIN_WORD,
  STAGE,
  STATEMENT_PIPE,
  STRING_PREFIX,
  VERSIONED_COMMENT,
  wordIn,
  wordOf,
} from "./lexemes.ts";
import { type Quoted, readDollarString, readQuoted, readString } from "./quoting.ts";

export type TokenKind = "word" | "quoted" | "string" | "number" | "symbol" | "variable" | "broken" | "end";

export interface Token {
  readonly kind: TokenKind;
  /** Without quotes and escapes. */
  readonly text: string;
  /** What the grammar matches: a word in upper case or a symbol, else empty. */
  readonly key: string;
  readonly quoted: boolean;
  readonly start: number;
  readonly end: number;
  readonly line: number;
  /** For an opening bracket, the index of the token that closes it; else -1. */
  close: number;
}

export interface Tokens {
  readonly tokens: readonly Token[];
  /** Lines of `{% ... %}` tags and `{{ ... }}` macro calls, which are stepped over like comments. */
  readonly templateLines: readonly number[];
}

const [TAB, LINE_FEED, RETURN, SPACE, QUOTE, HASH, DOLLAR, APOSTROPHE] = [9, 10, 13, 32, 34, 35, 36, 39];
const BACKSLASH = 92;
const [OPEN, CLOSE, COMMA, ZERO, NINE, AT, BRACE, END_BRACE, LAST_ASCII] = [40, 41, 44, 48, 57, 64, 123, 125, 127];

/** The sorts of character that `commonTokens` tells apart. A word may go on with, or be changed by, an `OTHER`. */
const LETTER = 0;
const DIGIT = 1;
const BLANK = 2;
const LISTING = 3;
const OPERATOR = 4;
const POINT = 5;
const OTHER = 6;
const SORTS = Uint8Array.from({ length: LAST_ASCII + 1 }, (_, code) =>
  [/[A-Za-z_]/, /\d/, /[ \t\n]/, /[,()]/, /[=<>+*]/, /\./, /["'$#@{]/, /./s].findIndex((sort) =>
    sort.test(String.fromCharCode(code)),
  ),
);

function sortOf(code: number): number {
  return code > LAST_ASCII ? OTHER : (SORTS[code] ?? OTHER);
}

const MARKERS = words("DELIMITER STDIN VALUES");
const MARKERS_AND_VERBS = words("DELIMITER STDIN VALUES SEL INS UPD DEL");
const LONGEST_MARKER = "DELIMITER".length;
const KEPT_ROW_TOKENS = 1000;
const SHORT_VERBS = new Map([
  ["INS", "INSERT"],
  ["UPD", "UPDATE"],
  ["DEL", "DELETE"],
]);

class Scanner {
  readonly tokens: Token[] = [];
  readonly templateLines: number[] = [];
  private readonly text: string;
  private readonly dialect: Dialect;
  private readonly rules: DialectRules;
  private readonly open: Token[] = [];
  private readonly mayShorten: boolean;
  /** Words that may change how the text is read. */
  private readonly needsCare: ReadonlySet<string>;
  private at = 0;
  /** Where the rows of the last VALUES start, and where the last of them ends, among the tokens. */
  private valuesAt = 0;
  private rowEnd = -2;
  /** `COPY ... FROM stdin;` in a dump is followed by rows, up to a line with `\.`. */
  private rowsFollow = false;
  private endsWithLine = false;
  private inVersionedComment = false;
  private nests: boolean;
  private line: number;
  /** MySQL's `DELIMITER` sets a statement end of the script's own choice. */
  private delimiter = "";

  constructor(text: string, dialect: Dialect, line: number) {
    this.text = text;
    this.dialect = dialect;
    this.rules = rulesOf(dialect);
    this.nests = this.rules.nestedComments;
    this.line = line;
    this.mayShorten = this.rules.shortVerbs || dialect === "ansi";
    this.needsCare = this.mayShorten ? MARKERS_AND_VERBS : MARKERS;
  }

  run(): void {
    const { text } = this;
    while (this.at < text.length) {
      if (this.delimiter === "" && !this.endsWithLine) this.commonTokens();
      if (this.at === text.length) break;
      const code = text.charCodeAt(this.at);
      if (code === SPACE) this.at++;
      else if (code >= TAB && code <= RETURN) {
        if (code === LINE_FEED && this.endsWithLine) this.push("symbol", ";", ";", this.at);
        if (code === LINE_FEED) this.endsWithLine = false;
        if (code === LINE_FEED || (code === RETURN && text.charCodeAt(this.at + 1) !== LINE_FEED)) this.line++;
        this.at++;
      } else if (this.delimiter !== "" && text.startsWith(this.delimiter, this.at)) {
        this.push("symbol", ";", ";", this.at + this.delimiter.length);
      } else if (code >= ZERO && code <= NINE) this.number();
      else if (isWordPart(code)) this.plainWord();
      else if (code > LAST_ASCII) this.at++;
      else if (code === COMMA && this.skipsRow()) continue;
      else if (code === COMMA || code === OPEN || code === CLOSE) this.symbol(text.charAt(this.at));
      else if (code === APOSTROPHE) this.pushQuoted("string", readString(text, this.at, "", this.dialect));
      else this.punctuation();
    }
    this.push("end", "", "", text.length);
  }

  /**
   * Reads on for as long as the tokens mean the same in every dialect and place, which nine in ten do. It is one small
   * loop so that V8 optimises it within the first few queries.
   */
  private commonTokens(): void {
    const { text, tokens, open, needsCare } = this;
    const last = text.length - 1;
    const inRows = this.valuesAt > 0;
    const mayBeCommand = this.dialect === "oracle";
    let { at, line } = this;
    while (at < last && tokens.length < SQL_LIMITS.tokens) {
      const code = text.charCodeAt(at);
      const sort = sortOf(code);
      let end = at + 1;
      if (sort === BLANK || (code === RETURN && text.charCodeAt(end) === LINE_FEED)) {
        if (code === LINE_FEED) line++;
        at = end;
        continue;
      }
      let kind: TokenKind = "symbol";
      let written = "";
      let key = "";
      if (sort === LETTER) {
        let hash = code;
        for (let next = text.charCodeAt(end); end < last && sortOf(next) <= DIGIT; next = text.charCodeAt(++end))
          hash = (hash * 31 + next) & 0xffffff;
        const after = sortOf(text.charCodeAt(end));
        if (after <= DIGIT || after === OTHER || (mayBeCommand && tokens.at(-1)?.line !== line)) break;
        ({ text: written, key } = wordIn(text, at, end, hash));
        if (key.length <= LONGEST_MARKER && needsCare.has(key)) break;
        kind = "word";
      } else if (sort === DIGIT) {
        while (end < last && sortOf(text.charCodeAt(end)) === DIGIT) end++;
        const after = sortOf(text.charCodeAt(end));
        if (after !== BLANK && after !== LISTING) break;
        kind = "number";
        written = text.slice(at, end);
      } else if (code === APOSTROPHE) {
        // With no escape, line end or further quote, a string is the same in every dialect.
        for (
          let next = text.charCodeAt(end);
          end < last && next >= SPACE && next !== APOSTROPHE && next !== BACKSLASH;
        )
          next = text.charCodeAt(++end);
        if (end >= last || text.charCodeAt(end) !== APOSTROPHE || text.charCodeAt(++end) === APOSTROPHE) break;
        kind = "string";
        written = text.slice(at + 1, end - 1);
      } else {
        const after = sortOf(text.charCodeAt(end));
        if (sort === LISTING ? inRows : sort === POINT ? after !== LETTER : sort !== OPERATOR || after !== BLANK) break;
        written = key = text.charAt(at);
      }
      const token = { kind, text: written, key, quoted: false, start: at, end, line, close: -1 };
      if (code === OPEN) open.push(token);
      const opener = code === CLOSE ? open.pop() : undefined;
      if (opener) opener.close = tokens.length;
      tokens.push(token);
      at = end;
    }
    this.at = at;
    this.line = line;
  }

  private push(kind: TokenKind, text: string, key: string, end: number): Token {
    if (this.tokens.length >= SQL_LIMITS.tokens) throw pastLimit("script", SQL_LIMITS.tokens, "tokens");
    const token = { kind, text, key, quoted: kind === "quoted", start: this.at, end, line: this.line, close: -1 };
    this.tokens.push(token);
    this.at = end;
    return token;
  }

  private moveTo(end: number): void {
    for (let at = this.at; at < end; at++) if (this.text.charCodeAt(at) === LINE_FEED) this.line++;
    this.at = end;
  }

  private pushLines(kind: TokenKind, text: string, end: number): void {
    this.at = this.push(kind, text, "", end).start;
    this.moveTo(end);
  }

  private pushQuoted(kind: TokenKind, found: Quoted | undefined): void {
    if (found) this.pushLines(kind, found.text, found.end);
    else this.pushLines("broken", "a quote that is never closed", this.text.length);
  }

  /** The end of a word that holds more than ASCII letters and digits. */
  private wordEnd(from: number): number {
    const { text, dialect } = this;
    let end = from;
    for (;;) {
      const code = text.charCodeAt(end);
      const placeholder = code === DOLLAR || code === BRACE || code === AT ? matchAt(PLACEHOLDER, text, end) : -1;
      if (placeholder > 0) end = placeholder;
      else if (isWordPart(code) || (code === HASH && (dialect === "oracle" || this.rules.bracketNames))) end++;
      else if (code === AT && dialect === "tsql" && end > this.at) end++;
      else if (code === HASH && (end === this.at || text.charCodeAt(end - 1) === HASH)) end++;
      else if (code === DOLLAR && (end === this.at || text.charCodeAt(end + 1) !== DOLLAR)) end++;
      else return end;
    }
  }

  /** An ASCII word before a space or plain punctuation needs no search for placeholders. */
  private plainWord(): void {
    PLAIN_WORD.lastIndex = this.at;
    const end = PLAIN_WORD.test(this.text) ? PLAIN_WORD.lastIndex : this.at;
    const word = this.text.slice(this.at, end);
    const { key } = wordOf(word);
    if (end === this.at || key === "DELIMITER" || key === "STDIN" || this.dialect === "oracle") this.word();
    else this.push("word", word, this.mayShorten ? this.inFull(key) : key, end);
    if (key === "VALUES") this.valuesAt = this.tokens.length;
  }

  private inFull(key: string): string {
    const before = this.tokens.at(-1)?.key ?? ";";
    if (key !== "SEL")
      return (
        (this.rules.shortVerbs &&
          /^(;|\(|ACCESS|THEN|ELSE|BEGIN)$/.test(before) &&
          !/^\s*[,)=]/.test(this.text.slice(this.at + key.length, this.at + 9)) &&
          SHORT_VERBS.get(key)) ||
        key
      );
    return this.rules.shortVerbs ? (before === "." ? key : "SELECT") : before === ";" ? "SELECT" : key;
  }

  /** A dump has millions of rows of constants, which name nothing. After the first ones they give no tokens. */
  private skipsRow(): boolean {
    const { tokens } = this;
    if (this.rowEnd !== tokens.length - 1 || tokens.length - this.valuesAt < KEPT_ROW_TOKENS) return false;
    const end = matchAt(this.rules.backslashEscapes ? ESCAPED_ROW : CONSTANT_ROW, this.text, this.at);
    if (end > 0) this.moveTo(end);
    return end > 0;
  }

  private word(): void {
    const { text } = this;
    const end = this.wordEnd(this.at);
    const word = text.slice(this.at, end);
    const { key } = wordOf(word);
    const next = text.charCodeAt(end);
    if ((next === APOSTROPHE || (next === QUOTE && this.rules.doubleQuotedStrings)) && STRING_PREFIX.test(key)) {
      this.pushQuoted("string", readString(text, end, key, this.dialect));
    } else if (this.dialect === "oracle" && this.atClientCommand()) this.at = this.lineEnd();
    else if (key === "STDIN" && this.tokens.at(-1)?.key === "FROM") {
      this.push("word", word, key, end);
      this.rowsFollow = true;
    } else if (key === "DELIMITER" && this.dialect === "mysql" && this.startsLine()) {
      const stop = this.lineEnd();
      this.delimiter = text.slice(end, stop).trim().replace(/^;$/, "");
      this.push("symbol", ";", ";", stop);
    } else {
      this.at = this.push("word", word, key, end).start;
      if (text.charCodeAt(end - 1) === END_BRACE) this.moveTo(end);
      this.at = end;
    }
  }

  /** SQL*Plus commands stand between statements, end with their line and may hold any prose. */
  private atClientCommand(): boolean {
    const before = this.tokens.at(-1)?.key ?? ";";
    return (before === ";" || before === "/") && this.startsLine() && matchAt(CLIENT_COMMAND, this.text, this.at) > 0;
  }

  private startsLine(): boolean {
    return (this.tokens.at(-1)?.line ?? 0) < this.line;
  }

  private number(): void {
    const end = matchAt(NUMBER, this.text, this.at);
    const digits = this.text.slice(this.at, end);
    const glued = isWordPart(this.text.charCodeAt(end)) && this.dialect !== "tsql";
    if (glued && /^\w+$/.test(digits)) this.word();
    else this.push("number", digits, "", end);
  }

  private lineEnd(): number {
    let end = this.at;
    while (end < this.text.length && this.text[end] !== "\n" && this.text[end] !== "\r") end++;
    return end;
  }

  private blockComment(): void {
    const { text } = this;
    let depth = 1;
    let end = this.at + 2;
    while (depth > 0 && end < text.length) {
      const closes = text[end] === "*" && text[end + 1] === "/";
      const opens = this.nests && text[end] === "/" && text[end + 1] === "*";
      depth += closes ? -1 : opens ? 1 : 0;
      end += closes || opens ? 2 : 1;
    }
    if (depth === 0) this.moveTo(end);
    // A path such as `data/*.csv` in a comment opens another that its author never meant.
    else if (this.nests) this.nests = false;
    else this.pushLines("broken", "a comment that is never closed", text.length);
  }

  private templateTag(closer: string): void {
    const end = this.text.indexOf(closer, this.at + 2);
    if (closer === "%}") this.templateLines.push(this.line);
    if (end < 0) this.pushLines("broken", "a template tag that is never closed", this.text.length);
    else this.moveTo(end + 2);
  }

  /** Reads a quoted name or string, a comment or a template tag, and says whether one was there. */
  private enclosed(char: string, next: string): boolean {
    const { text, at, rules, dialect } = this;
    const slashes = char === "/" && next === "/" && dialect === "snowflake" && text[at - 1] !== ":";
    const dollars = char === "$" && rules.dollarStrings ? readDollarString(text, at) : "none";
    if (char === "'" || (char === '"' && rules.doubleQuotedStrings))
      this.pushQuoted("string", readString(text, at, "", dialect));
    else if (char === '"' || char === "`") this.pushQuoted("quoted", readQuoted(text, at, char, false));
    else if (char === "[" && rules.bracketNames) this.pushQuoted("quoted", readQuoted(text, at, "]", false));
    else if (dollars !== "none") this.pushQuoted("string", dollars);
    else if (char === "-" && next === "-") this.lineComment();
    else if ((char === "#" && (rules.hashComments || (next === " " && this.startsLine()))) || slashes)
      this.lineComment();
    else if (char === "%" && dialect === "databricks" && this.startsCell()) this.magic();
    else if (char === "\\" && text.slice(at, at + 6).toLowerCase() === "\\copy ") this.clientCopy();
    else if (char === "/" && next === "*") this.blockComment();
    else if (char === "{" && (next === "%" || next === "#")) this.templateTag(`${next}}`);
    else if (char === "{" && matchAt(LAYOUT_TAG, text, at) > 0) this.templateTag("}}");
    else return false;
    return true;
  }

  /** psql's `\copy` is a COPY that ends with its line. */
  private clientCopy(): void {
    this.push("symbol", ";", ";", this.at + 1);
    this.endsWithLine = true;
  }

  private lineComment(): void {
    // A notebook's cell ends its last statement.
    if (this.text.startsWith("-- COMMAND ----", this.at)) this.push("symbol", ";", ";", this.lineEnd());
    else this.at = this.lineEnd();
  }

  private startsStatement(): boolean {
    return (this.tokens.at(-1)?.key ?? ";") === ";";
  }

  private startsCell(): boolean {
    return this.startsStatement() && matchAt(MAGIC, this.text, this.at) > 0;
  }

  /** A notebook cell that says its language. Any but SQL is one token, which the parser reports. */
  private magic(): void {
    const next = this.text.indexOf("-- COMMAND ----", this.at);
    const end = next < 0 ? this.text.length : next;
    if (this.text.startsWith("%sql", this.at)) this.at += 4;
    else if (this.text.startsWith("%md", this.at)) this.moveTo(end);
    else this.pushLines("broken", "a notebook cell in another language", end);
  }

  /** Steps over a mark that stands around or between SQL, and says whether one was there. */
  private skipsMark(char: string, next: string): boolean {
    const { text, at } = this;
    let end = -1;
    if (this.rules.packages) end = matchAt(char === "$" ? DIRECTIVE : CONTINUATION, text, at);
    else if (this.inVersionedComment ? char + next === "*/" : char === "/" && this.dialect === "mysql") {
      end = this.inVersionedComment ? at + 2 : matchAt(VERSIONED_COMMENT, text, at);
      this.inVersionedComment = char === "/" && end > 0;
    }
    if (end > 0) this.moveTo(end);
    return end > 0;
  }

  private punctuation(): void {
    const { text, at } = this;
    const char = text.charAt(at);
    const next = text.charAt(at + 1);
    if (this.skipsMark(char, next) || this.enclosed(char, next)) return;
    const sigil = char === "@" || char === "$" || char === "%";
    const variable = sigil ? matchAt(char === "@" && this.rules.stages ? STAGE : PARAMETER, text, at) : -1;
    const marked = (char === "$" || char === "#") && (isWordPart(next.charCodeAt(0)) || char + next === "##");
    if (marked && variable < 0) this.word();
    else if ((char === "{" || sigil) && matchAt(PLACEHOLDER, text, at) > 0) this.word();
    else if (next === ">" && this.dialect === "snowflake" && matchAt(STATEMENT_PIPE, text, at) > 0)
      this.push("symbol", ";", ";", at + 3);
    else if (variable > 0) this.push("variable", text.slice(at, variable), "", variable);
    else if (char === "." && next >= "0" && next <= "9" && !/[\w)\]"`]/.test(text.charAt(at - 1))) this.number();
    else this.symbol(next === " " ? char : text.slice(at, Math.max(at + 1, matchAt(LONG_SYMBOL, text, at))));
  }

  private symbol(key: string): void {
    const token = this.push("symbol", key, key, this.at + key.length);
    if (key === "(" || key === "[" || key === "{") this.open.push(token);
    else if (key === ")" || key === "]" || key === "}") {
      const opener = this.open.pop();
      if (opener) opener.close = this.tokens.length - 1;
      if (
        opener &&
        ((this.valuesAt > 0 && opener === this.tokens[this.valuesAt]) ||
          (this.rowEnd > 0 && this.tokens[this.rowEnd + 1]?.key === "," && opener === this.tokens[this.rowEnd + 2]))
      )
        this.rowEnd = opener.close;
    } else if (key === ";") {
      this.open.length = 0;
      const end = this.rowsFollow ? this.text.indexOf("\n\\.", this.at) : -1;
      if (end >= 0) this.moveTo(end + 3);
      this.rowsFollow = false;
    }
  }
}

/** Never fails on bad text: what cannot be a token becomes a `broken` one for the parser to refuse. */
export function tokenize(text: string, dialect: Dialect, firstLine = 1): Tokens {
  const scanner = new Scanner(text, dialect, firstLine);
  scanner.run();
  return { tokens: scanner.tokens, templateLines: scanner.templateLines };
}

/** Whether a name holds a placeholder that a scheduler or a template fills in. */
export function isTemplated(text: string): boolean {
  return text.includes("{") || text.includes("$(") || /^@\w+@$/.test(text);
}
