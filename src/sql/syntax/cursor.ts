import type { Dialect } from "../../model/dialects.ts";
import type { ParamsOf } from "../../model/gaps.ts";
import type { DialectRules } from "../dialect-facts.ts";
import { rulesOf } from "../dialect-rules.ts";
import { type SqlGapCode, type StatementGap, sqlGap } from "../gaps.ts";
import { SQL_LIMITS } from "../limits.ts";
import type { Span } from "../lineage.ts";
import { Refusal } from "../refusal.ts";
import type { Grammar } from "./grammar.ts";
import { hasHole } from "./holes.ts";
import { isKeyword, TSQL_STARTERS } from "./keywords.ts";
import { type Token, tokenize } from "./tokens.ts";
import type { Execution, Expression, Item, Name, Query, Reference, Term } from "./tree.ts";

const END: Token = { kind: "end", text: "", key: "", quoted: false, start: 0, end: 0, line: 1, close: -1 };

const KINDS = {
  end: "the end of the text",
  string: "a string",
  number: "a number",
  quoted: "a quoted name",
  variable: "a variable",
  word: "a name",
};

/** Only keywords and symbols are spelt out: in the wrong dialect, a row's value can be taken for any other token. */
function describe({ kind, key, text }: Token): string {
  if (kind === "broken") return text;
  return kind === "symbol" || isKeyword(key) ? `"${key}"` : KINDS[kind];
}

/** Where `SELECT ... INTO` sends its rows. */
export type Into =
  | { readonly kind: "table"; readonly table: Reference; readonly temporary: boolean }
  | { readonly kind: "variables"; readonly variables: readonly string[] };

/** A statement's rows. It has no query where they tell of the database itself, as SHOW's do. */
export interface EarlierResult {
  readonly query: Query | undefined;
  readonly tokens: number;
}

/** A position in one text's tokens, and what the grammar notes on the way. */
export class Cursor {
  readonly grammar: Grammar;
  readonly text: string;
  readonly dialect: Dialect;
  readonly rules: DialectRules;
  readonly tokens: readonly Token[];
  readonly templateLines: readonly number[];
  readonly hasHoles: boolean;
  /** Whether any word could be a placeholder. */
  readonly mayBeTemplated: boolean;
  /** Literals whose value lineage depends on, with the part of the value that it needs. */
  readonly kept = new Map<Token, string>();
  /** Strings that hold SQL, with the cursor that read each. */
  readonly bodies = new Map<Token, Cursor>();
  /** Gaps of the current statement that did not stop its parse. */
  gaps: StatementGap[] = [];
  into: Into | undefined;
  /** The table that `SELF` stands for. */
  self: Reference | undefined;
  /** The names that ClickHouse lets any part of an expression be given, in the select that is being read. */
  innerAliases: Item[] = [];
  /** What the options of a table say of which rows it gives, in the select that is being read. */
  readonly rowChoices: Term[] = [];
  /** What the statements so far gave, where a later one can read it. */
  results: (EarlierResult | undefined)[] = [];
  /** The tokens of earlier statements that the current one reads again through their results. */
  reread = 0;
  /** In procedural code `INTO` names variables. */
  procedural = false;
  /** The names of the parameters met so far. */
  readonly placeholders: string[] = [];
  /** The stretches of the current statement that compute a name, each with its expression. */
  computedNames: { readonly start: number; readonly end: number; readonly name: Expression }[] = [];
  /** The statements that PREPARE has named, in lower case. */
  readonly prepared = new Map<string, Execution>();
  /** The cursors that have parameters, by their names in lower case. */
  cursors: Map<string, { readonly parameters: readonly string[]; readonly query: Query }> | undefined;
  /** PL/SQL's record types, in lower case. */
  recordTypes: Set<string> | undefined;
  /** Where a stretch of this text stands in the whole script. */
  locate = (start: number, end: number): Omit<Span, "line"> => ({ start, end });
  token: Token;
  index = 0;
  depth = 0;

  constructor(grammar: Grammar, text: string, dialect: Dialect, firstLine = 1) {
    this.grammar = grammar;
    this.text = text;
    this.dialect = dialect;
    this.rules = rulesOf(dialect);
    const { tokens, templateLines } = tokenize(text, dialect, firstLine);
    this.tokens = tokens;
    this.templateLines = templateLines;
    this.mayBeTemplated = text.includes("{") || text.includes("$") || text.includes("@");
    this.hasHoles = this.mayBeTemplated && hasHole(text);
    this.token = tokens[0] ?? END;
  }

  /** A cursor over the SQL inside a string. */
  inside(token: Token, dialect: Dialect = this.dialect): Cursor {
    const inner = new Cursor(this.grammar, token.text, dialect, token.line);
    const offset = this.text.slice(token.start, token.end).indexOf(token.text);
    // With escapes in the string, places inside it are not those in the script.
    inner.locate = (start, end) =>
      offset < 0
        ? this.locate(token.start, token.end)
        : this.locate(token.start + offset + start, token.start + offset + end);
    inner.depth = this.depth + 25;
    inner.enter();
    this.bodies.set(token, inner);
    return inner;
  }

  /** Whether the text is in this dialect, or in one that is built on it. */
  speaks(dialect: Dialect): boolean {
    return this.dialect === dialect || this.rules.builtOn === dialect;
  }

  tokenAt(index: number): Token {
    return this.tokens[index] ?? END;
  }

  peek(ahead = 1): Token {
    return this.tokens[this.index + ahead] ?? END;
  }

  moveTo(index: number): void {
    this.index = Math.min(index, this.tokens.length - 1);
    this.token = this.tokens[this.index] ?? END;
  }

  next(): Token {
    const { token } = this;
    if (token.kind !== "end") this.token = this.tokens[++this.index] ?? END;
    return token;
  }

  /** The cursor, moved past the current token. */
  past(): Cursor {
    this.next();
    return this;
  }

  at(key: string, second?: string, third?: string): boolean {
    return (
      this.token.key === key &&
      (second === undefined || this.peek().key === second) &&
      (third === undefined || this.peek(2).key === third)
    );
  }

  is(kind: Token["kind"]): boolean {
    return this.token.kind === kind;
  }

  atName(): boolean {
    return this.token.kind === "word" || this.token.kind === "quoted";
  }

  take(key: string, second?: string, third?: string): boolean {
    if (this.token.key !== key) return false;
    if (second === undefined) this.next();
    else if (this.at(key, second, third)) this.moveTo(this.index + (third ? 3 : 2));
    else return false;
    return true;
  }

  takeAny(keys: ReadonlySet<string>): boolean {
    if (!keys.has(this.token.key)) return false;
    this.next();
    return true;
  }

  expect(key: string): void {
    if (!this.take(key)) this.fail(key);
  }

  fail(expected: string): never {
    throw new Refusal(sqlGap("sql-syntax", { expected, found: describe(this.token) }, this.token.line));
  }

  enter(): void {
    if (++this.depth > SQL_LIMITS.nesting) throw new Refusal(sqlGap("sql-too-deep", {}, this.token.line));
  }

  leave(): void {
    this.depth--;
  }

  name(): Name {
    return this.atName() ? this.next() : this.fail("a name");
  }

  list<T>(read: (cursor: Cursor) => T): T[] {
    const items = [read(this)];
    while (this.take(",") && !(this.dialect === "duckdb" && this.at(")"))) items.push(read(this));
    return items;
  }

  parenthesized<T>(read: (cursor: Cursor) => T): T {
    this.expect("(");
    const inner = read(this);
    this.expect(")");
    return inner;
  }

  /** The token after the bracket group that opens `ahead` tokens on. */
  afterGroup(ahead = 0): Token {
    const { close } = this.peek(ahead);
    return close < 0 ? END : this.tokenAt(close + 1);
  }

  /** Steps over one token or one bracket group. A query in what it steps over is a gap. */
  skip(): void {
    const { close, key, kind } = this.token;
    if (kind === "broken" || kind === "end" || key === ")") this.fail("more of the statement");
    if (key === "(" && close < 0) this.fail("a parenthesis that is closed");
    for (let at = this.index; at <= Math.max(close, this.index); at++) {
      if (this.tokenAt(at).key !== "SELECT" || (this.tokenAt(at - 1).key === "FOR" && at === this.index)) continue;
      // As a privilege, SELECT stands before ON or a comma.
      if (/^(ON|,)$/.test(this.tokenAt(at + 1).key)) continue;
      this.gap("sql-clause-skipped", { clause: "A query in a clause that is not understood" });
      break;
    }
    this.moveTo(Math.max(close, this.index) + 1);
  }

  skipGroup(): void {
    if (this.at("(")) this.skip();
  }

  /** Steps to one of the keys, the enclosing bracket's end or the statement's end. */
  skipUntil(keys?: ReadonlySet<string>): void {
    while (!keys?.has(this.token.key) && !this.at(")") && !this.atStatementEnd()) this.skip();
  }

  /** `GO` and SQL*Plus's `/` count only on a line of their own. */
  atBatchEnd(): boolean {
    const { key, line } = this.token;
    if (key !== "GO" && key !== "/") return false;
    const after = this.peek(key === "GO" && this.peek().kind === "number" ? 2 : 1);
    const alone = after.kind === "end" || after.line > line || after.key === ";";
    if (key === "GO" && this.rules.endsAtVerb)
      return alone || this.peek(-1).key === ";" || TSQL_STARTERS.has(after.key);
    const first = this.index === 0 || this.peek(-1).line < line;
    const starts =
      after.kind === "end" || TSQL_STARTERS.has(after.key) || after.key === "COMMENT" || this.peek(-1).key === ";";
    return first && alone && starts;
  }

  /** A forgotten semicolon must not let a clause that is stepped over swallow the next statement. */
  private startsUnterminated(): boolean {
    const { key, line } = this.token;
    if (key !== "CREATE" && key !== "INSERT" && key !== "MERGE" && key !== "DELETE") return false;
    return this.peek(-1).line < line && /^(INTO|OVERWRITE|FROM|TABLE|VIEW|OR|TEMP|TEMPORARY)$/.test(this.peek().key);
  }

  atStatementEnd(): boolean {
    const { key, kind } = this.token;
    if (key === ";" || key === "\\" || kind === "end" || this.atBatchEnd()) return true;
    if (!this.rules.endsAtVerb) return this.startsUnterminated();
    return key === "WITH" ? this.peek(2).key === "AS" && this.peek(3).key === "(" : TSQL_STARTERS.has(key);
  }

  keep(token: Token, value: string = token.text): string {
    this.kept.set(token, value);
    return value;
  }

  gap<Code extends SqlGapCode>(code: Code, params: ParamsOf<Code>): void {
    this.gaps.push(sqlGap(code, params, this.token.line));
  }

  /** Notes a name, or a whole statement, of which the text shows nothing. */
  computed(thing: "table" | "dictionary" | "statement"): void {
    const { line } = this.token;
    const gap =
      thing === "statement" ? sqlGap("sql-computed-statement", {}, line) : sqlGap("sql-computed-name", { thing }, line);
    this.gaps.push({ ...gap, hidesAnything: true });
  }

  textFrom(first: Token): string {
    return this.text.slice(first.start, this.peek(-1).end);
  }

  /** Whether the current token touches the one before it. */
  isGlued(): boolean {
    return this.peek(-1).end === this.token.start;
  }
}
