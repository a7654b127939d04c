import {
  isSecretKey,
  isSurelySecret,
  REDACTED,
  redactSecrets,
  redactSecretsInCode,
  redactSecretsInSql,
} from "../model/secrets.ts";
import { isMark, looksPersonal, markOf } from "./literals.ts";

/** It reads templates and broken text too, which the SQL parser does not, and needs only to tell strings from the rest. */
function lexerOf(string: string): RegExp {
  const comment = String.raw`--[^\n]*|\/\*[^]*?\*\/|\{#[^]*?#\}`;
  return new RegExp(
    String.raw`${comment}|\{[{%]|[}%]\}|${string}|"[^"\n]*"|[\p{L}_@][\p{L}\p{N}_$.]*|\d[\w.]*|=>|:=|[=:(),;]`,
    "gu",
  );
}

const WITH_ESCAPES = String.raw`'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'`;
/** In PostgreSQL's `E'it\'s'` a backslash escapes, as it does not in other strings. */
const PLAIN = lexerOf(String.raw`(?<=\b[Ee])${WITH_ESCAPES}|'[^']*(?:''[^']*)*'`);
const ESCAPING = lexerOf(WITH_ESCAPES);

const ASSIGNS = /^(?:=|=>|:=|:)$/;
/** From one of these on, a name is a column's and no option's. */
const STARTS_QUERY = /^(?:SELECT|WHERE|UPDATE|MERGE|CASE)$/i;
const ENCRYPTS = /CRYPT|HMAC/;
const ALGORITHM =
  /^(?:sha-?\d*|md5|aes[\w/:-]*|bf|gcm|cbc|ecb|pkcs|none|default|utf-?8|hex|base64|escape|[\w-]+-algo=.*)$/i;
/** Table functions and engines that take credentials by position, with the position of the first. */
const CREDENTIALS_FROM: ReadonlyMap<string, number> = new Map(
  Object.entries({
    ...{
      MYSQL: 4,
      POSTGRESQL: 4,
      MONGODB: 4,
      REMOTE: 3,
      REMOTESECURE: 3,
      MATERIALIZEDMYSQL: 3,
      MATERIALIZEDPOSTGRESQL: 4,
    },
    ...{ S3: 1, GCS: 1, S3CLUSTER: 2, S3QUEUE: 1, ICEBERG: 1, DELTALAKE: 1, AZUREBLOBSTORAGE: 4 },
  }),
);
/** A string that a database hands to a shell, as with `COPY ... PROGRAM` or `xp_cmdshell`. */
const COMMAND = /(?:^|[\s|/])(?:curl|mysql\w*|mariadb|sqlcmd|bcp|sshpass|beeline)\s[^']*-/i;
/** "password: x" in a comment, where x has a digit or a sign, and so is no word of a sentence. */
const TOLD_PASSWORD =
  /(\b(?:passw(?:or)?d|passphrase|pwd|secret|api[ _-]?key)\b[\w \t]{0,40}(?::|\bis\b)[ \t]*)(?=[^\s*]*[\d!#$%&@])[^\s*{}]{6,}/gi;
/** A line for the client and not the server, such as psql's `\connect URL`. Its words need no quotes. */
const CLIENT_LINE = /^[ \t]*(?:\\(?:c|connect|!|setenv)|:connect|!!)[ \t].*$/gim;
/** SQL*Plus: `connect scott/tiger@db`. */
const CONNECT_LINE = /^([ \t]*conn(?:ect)?[ \t]+[\w$#]+\/)[^\s@;]+/gim;
/** An address may also stand between dollars or backticks, or bare. */
const URL_WITH_USER = /:\/\/[^\s:/@'"{}]*:[^\s/'"{}]*@/g;
const STDIN_ROWS = /(\bfrom\s+stdin\b[^;]*;[^\n]*\n)([\s\S]*?)(^\\\.$)/gim;

/** An open bracket. */
interface Call {
  readonly name: string;
  argument: number;
  /** It is, or lies in, a row of VALUES. */
  inRow: boolean;
  readonly wasInQuery: boolean;
}

/** The rows of one VALUES. */
interface Rows {
  readonly depth: number;
  readonly start: number;
  /** Among the pieces: the first blanked string, the start of the row being read, and the end of the one before. */
  mark?: number;
  rowAt: number;
  lastEnd?: number;
  lastRow?: string;
  end: number;
  count: number;
}

function lineBreaks(text: string): string {
  return text.includes("\n") ? text.replace(/[^\n]+/g, "") : "";
}

function keyOf(token: string): string {
  return token.startsWith("'") ? token : token.toUpperCase();
}

function isKeyArgument({ name, argument }: Call, value: string): boolean {
  if (ENCRYPTS.test(name)) return !ALGORITHM.test(value);
  const from = CREDENTIALS_FROM.get(name) ?? Infinity;
  return (
    argument >= from &&
    (from > 2 ? argument <= Math.max(from, 4) : /^[\w/+=]{16,}$/.test(value) && !/^(?:CSV|JSON|TSV|Tab)/.test(value))
  );
}

class Redactor {
  readonly #text: string;
  readonly #escapes: boolean;
  readonly #pieces: string[] = [];
  readonly #calls: Call[] = [];
  /** The text up to here is in the pieces. What stays as it is goes there only when something after it changes. */
  #copied = 0;
  /** The token before this one, and the one before that. */
  #last = "";
  #earlier = "";
  #inQuery = false;
  #inTag = false;
  #rows: Rows | undefined;

  constructor(text: string, escapes: boolean) {
    this.#text = text;
    this.#escapes = escapes;
  }

  run(): string {
    const [text, lexer] = [this.#text, this.#escapes ? ESCAPING : PLAIN];
    for (let end = 0; ; ) {
      // A string may hold SQL, which is read with the same pattern.
      lexer.lastIndex = end;
      const token = lexer.exec(text)?.[0];
      if (token === undefined) break;
      end = lexer.lastIndex;
      this.#take(token, end - token.length);
    }
    this.#endRows();
    return this.#pieces.join("") + text.slice(this.#copied);
  }

  #copyUpTo(end: number): void {
    this.#pieces.push(this.#text.slice(this.#copied, end));
    this.#copied = end;
  }

  #replace(token: string, at: number, written: string): void {
    if (written === token) return;
    this.#copyUpTo(at);
    this.#pieces.push(written);
    this.#copied += token.length;
  }

  #take(token: string, at: number): void {
    const first = token.charAt(0);
    const call = this.#calls.at(-1);
    if (first === "-" || first === "/" || token.startsWith("{#")) {
      this.#replace(token, at, token.slice(0, 2) + this.#inner(token.slice(2).replace(TOLD_PASSWORD, `$1${REDACTED}`)));
      return;
    }
    if (first === "{" || first === "}" || first === "%") this.#inTag = first === "{";
    if (this.#calls.length === this.#rows?.depth && token !== "," && token !== "(") this.#endRows();
    const isValue = call?.inRow && !this.#inTag;
    if (isValue && first === "'") this.#blankValue(token, at);
    else if (first === "'" || first === '"') this.#replace(token, at, this.#literal(token));
    else if (isValue && /\d/.test(first) && !/(?:CHAR|DECIMAL|NUMERIC)2?$/.test(call.name))
      this.#replace(token, at, "0");
    else if (token === "(") this.#open(at);
    else if (token === ")") this.#close(at);
    else if (token === "," && call) call.argument++;
    else if (token === ";" && !this.#inTag) [this.#inQuery, this.#calls.length] = [false, 0];
    else if (!this.#inTag && token.length > 3 && token.length < 7 && STARTS_QUERY.test(token)) {
      this.#inQuery = true;
      if (call && keyOf(token) === "SELECT") call.inRow = false;
    }
    // The prefix of a string, as in N'text'.
    if (token.length === 1 && this.#text[at + 1] === "'" && /[NEU]/i.test(token)) return;
    this.#earlier = this.#last;
    this.#last = token;
  }

  #open(at: number): void {
    const name = keyOf(this.#last);
    const starts = name === "VALUES" && !this.#inTag && !this.#rows;
    if (starts) this.#rows = { depth: this.#calls.length, start: at, end: at, rowAt: 0, count: 0 };
    const isRow = this.#rows?.depth === this.#calls.length;
    if (isRow && this.#rows) {
      this.#copyUpTo(at);
      this.#rows.rowAt = this.#pieces.length;
    }
    const inRow = isRow || (this.#calls.at(-1)?.inRow ?? false);
    this.#calls.push({ name: name.slice(name.lastIndexOf(".") + 1), argument: 0, inRow, wasInQuery: this.#inQuery });
  }

  /** A row that is like the one before it, once its values are gone, goes too. Its lines stay. */
  #close(at: number): void {
    const [call, rows] = [this.#calls.pop(), this.#rows];
    this.#inQuery = call?.wasInQuery ?? this.#inQuery;
    if (rows?.depth !== this.#calls.length) return;
    this.#copyUpTo(at + 1);
    const row = this.#pieces.slice(rows.rowAt).join("").replace(/\s+/g, "");
    const since = this.#pieces.slice(rows.lastEnd ?? rows.rowAt).join("");
    if (row === rows.lastRow && rows.lastEnd !== undefined && !/\{[{%]/.test(since))
      this.#pieces.splice(rows.lastEnd, Infinity, lineBreaks(since));
    Object.assign(rows, { lastRow: row, lastEnd: this.#pieces.length, end: at, count: rows.count + 1 });
  }

  #blankValue(token: string, at: number): void {
    this.#copyUpTo(at);
    if (this.#rows) this.#rows.mark ??= this.#pieces.length;
    this.#pieces.push(`''${lineBreaks(token)}`);
    this.#copied += token.length;
  }

  #endRows(): void {
    const rows = this.#rows;
    this.#rows = undefined;
    if (rows?.mark === undefined) return;
    const given = this.#text.slice(rows.start, rows.end);
    const earlier = /^[^']*'([^']*)'/.exec(given)?.[1] ?? "";
    const mark = isMark(earlier) ? earlier : markOf(given.replace(/--[^\n]*|\s+/g, ""));
    this.#pieces[rows.mark] = `'${mark}'${this.#pieces[rows.mark]?.slice(2)}`;
  }

  #isSecret(token: string, value: string): boolean {
    const last = keyOf(this.#last);
    const earlier = keyOf(this.#earlier);
    const call = this.#calls.at(-1);
    const isOption = !this.#inQuery && !this.#inTag;
    // In a query, double quotes make a name.
    if (token.startsWith('"') && !isOption && !this.#inTag) return false;
    if (last === "BY") return isOption && /^(?:IDENTIFIED|\w*PASSWORD)$/.test(earlier);
    const name = ASSIGNS.test(last) ? earlier : last;
    if (last === "," && call?.argument === 1 && /VAR$/.test(call.name)) return isSurelySecret(earlier.slice(1, -1));
    if (ASSIGNS.test(last) || (isOption && token.startsWith("'") && /^\w/.test(last)))
      if ((isOption ? isSecretKey : isSurelySecret)(name.replace(/^['"@]|['"]$/g, ""))) return true;
    return call !== undefined && token.startsWith("'") && !this.#inTag && isKeyArgument(call, value);
  }

  #literal(token: string): string {
    const [quote, value] = [token.charAt(0), token.slice(1, -1)];
    if (value === "" || isMark(value)) return token;
    // A template's tag stands for a value, and must stay whole.
    if (this.#isSecret(token, value) && !/\{[{%]/.test(value)) return quote + REDACTED + lineBreaks(value) + quote;
    if (looksPersonal(value) && (quote === "'" || this.#escapes)) return quote + markOf(value) + quote;
    // A string may itself be SQL: a routine's body, or a statement that is run later.
    if (quote === "'" && value.includes("''"))
      return `'${this.#inner(value.replaceAll("''", "'")).replaceAll("'", "''")}'`;
    if (COMMAND.test(value) && !/\{[{%]/.test(value)) return quote + redactSecretsInCode(value) + quote;
    const isCode = /\{[{%]|\s(?:where|set|on)\s/i.test(value);
    return quote + (isCode ? redactSecretsInSql(value) : redactSecrets(value)) + quote;
  }

  #inner(text: string): string {
    return /['=@]|identified/i.test(text) ? new Redactor(redactSecretsInSql(text), this.#escapes).run() : text;
  }
}

/** Oracle and others let a password stand as a name. */
const BARE_PASSWORD =
  /(\bidentified\s+by\s+)(?!['"*]|values\b|password\b)[\w$#]+(?=\s*(?:;|$|using|default|replace|account|temporary|quota|profile))/gim;

/** With none of these there is no string, comment, row or credential. */
const MAY_CHANGE = /['"\\!]|--|\/\*|\{#|:\/\/|values|stdin|conn|identified/i;

/**
 * SQL, or a template of it, less its credentials, its rows of VALUES and the literals that look personal. Other literals
 * are its logic, and stay. All that is left keeps its line. `escapes`: a backslash escapes a quote in its dialect.
 */
export function redactSql(text: string, escapes = false): string {
  if (!MAY_CHANGE.test(text)) return text;
  const code = text
    .replace(STDIN_ROWS, (_all, start: string, rows: string, end: string) => start + lineBreaks(rows) + end)
    .replace(CLIENT_LINE, (line) => redactSecretsInCode(line).replace(/(\s-P\s*)\S+/, `$1${REDACTED}`))
    .replace(URL_WITH_USER, (url) => redactSecrets(url))
    .replace(CONNECT_LINE, `$1${REDACTED}`)
    .replace(BARE_PASSWORD, `$1"${REDACTED}"`);
  return new Redactor(code, escapes).run();
}
