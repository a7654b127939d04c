/**
 * The names in a text that was not understood. They are hashed, so that no literal is stored. Each is `hash:line:digest`:
 * the first line on which it stands, and a digest of the code around it, by which `check` sees that this has changed.
 */
export type Mentions = string;

/**
 * How a text is written, which decides what a word in it is worth.
 *
 * - `sql`: any word may be a table.
 * - `code`: a name counts in a string, after a word such as `from`, or where it is compound (`order_lines`).
 * - `config`: as in code, and a value counts without its quotes. An everyday word (`user`) counts only under a key
 *   that is about data (`tables:`).
 */
export type TextKind = "sql" | "code" | "config";

/** Whether a file's name says that it holds SQL, a template of it, or another language of queries. */
export function isSqlFile(path: string): boolean {
  return /\.(?:sqlx?|hql|ddl|dml|(?:p|pg|pl|t|k)sql|[ck]ql|prql|bteq|sas|pig|j2|jinja2?)$/i.test(path);
}

/**
 * The ways in which a text can name an asset, the most telling first.
 *
 * - `qualified`: two parts, `shop.orders`.
 * - `named`: alone, where a name is expected: `"orders"`, `from orders`.
 * - `last`: the end of a longer name, `x.orders`. It fits only an asset whose own name has one part.
 * - `word`: a compound word anywhere, `order_lines`.
 * - `system`: the text is one of a system whose files know each other by ids, so it may touch any asset there.
 */
const FORMS = ["qualified", "named", "last", "word", "system"] as const;
export type MentionForm = (typeof FORMS)[number];

/** The test of a pattern that ends with `$`. It reads backwards from the end, where a search would try each start. */
function endTest({ source, flags }: RegExp): (text: string) => boolean {
  const behind = new RegExp(`(?<=${source})`, `${flags}y`);
  return (text) => {
    behind.lastIndex = text.length;
    return behind.test(text);
  };
}

const PART = String.raw`[\p{L}\p{N}_$#\uFFFD]+(?:-[\p{L}\p{N}_\uFFFD]+)*`;
/** `a.b.c`, where each part may be quoted or bracketed. */
const NAME = new RegExp(String.raw`${PART}(?:\\?["\x60\]]?\.{1,2}\\?["\x60[]?${PART})*`, "gu");
const PARTS = new RegExp(PART, "gu");
const COMMENT_LINE = /^\s*(?:\/\/|--\s|#(?:\s|$|#|!)|\/\*|\*(?:\s|$|\/)|<!--)/;
const SQL_COMMENT = /('[^']*')|--[^\n]*|\/\*.*?\*\/|\{#.*?#\}/gs;
const isBeforeTable = endTest(
  /(?:^|[^\w.])(?:from|join|into|update|table|view|exists|using|topics?|queue|stream|exec|call)[\s:=(]+[["'`\\]*$/i,
);
const opensName = endTest(/["'`/]$|["'`][\w.,;\s-]*[,;]\s*$|\}\.?$/);
const CLOSES_NAME = /^(?:\\?["'`/]|[,;][\w.,;\s-]*["'`]|\.?[$]?\{)/;
const opensValue = endTest(/(?:[:=,[>]|^\s*-|:-)\s*$/);
const CLOSES_VALUE = /^\s*(?:$|[,;\]}<#\\])/;
const opensSymbol = endTest(/(?:^|[\s(,]):$/);
const COMPOUND = /[\p{L}\p{N}][_-]+[\p{L}\p{N}]/u;
/** Builds and deployments use these words whatever their data is called. A name may be several of them: `config_file`. */
const EVERYDAY =
  /^(?:(?:admin|all|api|app|base|bin|branch|build|cache|command|config|data|debug|default|deploy|dev|dir|dist|doc|env|environment|error|file|group|home|host|id|image|info|job|key|label|latest|level|lib|lint|local|log|main|master|mode|name|network|none|option|output|package|password|path|plugin|port|prod|production|project|public|release|role|root|run|script|secret|server|service|setting|setup|src|staging|status|step|tag|temp|test|tmp|token|type|url|user|value|version|volume|worker)s?(?:[_-]+|$))+$/;
const ABOUT_DATA =
  /t(?:able|bl)|topic|stream|queue|view|collection|model|dataset|relation|entit|source|sink|target|destination|select|subject|asset/i;
/** The value of such a key is an account, a machine or a version of code. */
const isOtherKey = endTest(
  /(?:user(?:_?name)?|owner|role|passw(?:or)?d|host(?:_?name)?|image|branch)["']?\s*[:?+]?[:=]\s*["']?$/i,
);
const opensBlock = endTest(/(?:[:=[{(]|^\s*<[^/].*>|^\s*\[.*\])\s*$/);
const isBlank = endTest(/^\s*$/);
/** How much of the line on each side of a word is looked at. */
const CONTEXT = 80;
const LONGEST = 255;
/** How many of the blocks around a line are looked at. */
const DEEPEST = 8;

/** FNV-1a and a twin of it give 40 bits: too few to give a literal back, and enough that names rarely collide. */
function hashOf(text: string, seed = 0): number {
  let high = 0x811c9dc5 ^ seed;
  let low = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) {
    high = Math.imul(high ^ text.charCodeAt(at), 0x01000193);
    low = Math.imul(low ^ text.charCodeAt(at), 0x5bd1e995);
  }
  return (high >>> 0) * 256 + (low >>> 24);
}

function hashOfMention(form: MentionForm, name: string): string {
  return hashOf(name, FORMS.indexOf(form)).toString(36);
}

const DIGESTS = 36 ** 4;

function digestOf(code: string): number {
  return hashOf(code.replace(/\s+/g, "")) % DIGESTS;
}

/** The same whatever is done to a program's layout, its style of quotes or its lines of comment. */
export function digestOfProgram(text: string): string {
  const code = text.split("\n").filter((row) => !COMMENT_LINE.test(row));
  return digestOf(code.join("").replace(/["']/g, "")).toString(36);
}

function standsAsName(before: string, after: string, kind: TextKind): boolean {
  if (kind === "sql" || isBeforeTable(before) || opensSymbol(before)) return true;
  if (CLOSES_NAME.test(after) && opensName(before)) return true;
  return kind === "config" && opensValue(before) && CLOSES_VALUE.test(after);
}

/** Whether a word of a configuration is there for another reason than to name data. `keys` are those that it is under. */
function isSetting(word: string, before: string, keys: () => string): boolean {
  if (isBeforeTable(before)) return false;
  return isOtherKey(before) || (EVERYDAY.test(word) && !ABOUT_DATA.test(`${keys()} ${before}`));
}

/** Makes a function that is given each line in turn, and gives the lines that open the blocks around that one. */
function blockTracker(): (row: string) => () => string {
  const open: { readonly indent: number; readonly row: string }[] = [];
  return (row) => {
    // YAML's items may stand as far left as their key, and so do the keys under an INI file's `[section]`.
    const indent = /^\[.*\]\s*$/.test(row) ? -1 : (/^[\s-]*/.exec(row)?.[0].length ?? 0);
    while (open.length > 0 && (open.at(-1)?.indent ?? 0) >= indent) open.pop();
    if (open.length > DEEPEST) open.shift();
    const depth = open.length;
    if (row.length < LONGEST && opensBlock(row)) open.push({ indent, row });
    return () =>
      open
        .slice(0, depth)
        .map((one) => one.row.trim())
        .join(" ");
  };
}

type Note = (form: MentionForm, name: string) => void;

/** The names in one line of a text. `previous` is the line before, which may end in `FROM`. */
function namesIn(row: string, previous: string, keys: () => string, kind: TextKind, note: Note): void {
  NAME.lastIndex = 0;
  for (let found = NAME.exec(row); found; found = NAME.exec(row)) {
    const { 0: spelt, index } = found;
    const start = row.slice(Math.max(0, index - CONTEXT), index);
    const before = isBlank(start) && isBeforeTable(`${previous.slice(-CONTEXT)} `) ? "from " : start;
    const after = row.slice(index + spelt.length, index + spelt.length + CONTEXT);
    const named = standsAsName(before, after, kind);
    if (!named && after.startsWith("(")) continue;
    const lower = spelt.toLowerCase();
    const parts = /^\w+$/.test(lower) ? [lower] : (lower.match(PARTS) ?? []);
    const first = parts[0] ?? "";
    const leaf = parts.at(-1) ?? "";
    if (parts.length === 1 && !named && !COMPOUND.test(first)) continue;
    if (kind === "config" && parts.length === 1 && isSetting(leaf, before, keys)) continue;
    for (let at = 1; at < parts.length; at++) note("qualified", `${parts[at - 1]}.${parts[at]}`);
    if (named) note(parts.length > 1 ? "last" : "named", leaf);
    else if (COMPOUND.test(first)) note("word", first);
    // In SQL `a-b` is also a subtraction.
    if (kind === "sql" && parts.length === 1) for (const word of leaf.split("-")) note("named", word);
  }
}

/** The names in a text. `line` is the line of the file on which it starts. */
export function mentionsIn(text: string, kind: TextKind = "sql", line = 1): Mentions {
  const blank = (comment: string, literal?: string): string => literal ?? comment.replace(/[^\n]+/g, " ");
  const code = kind === "sql" ? text.replace(SQL_COMMENT, blank) : text;
  // A statement is one thing, however it is laid out. Other code changes line by line.
  const whole = kind === "sql" ? digestOf(code.toLowerCase()) : undefined;
  const found = new Map<number, { line: number; digest: number }>();
  const keysOf = kind === "config" ? blockTracker() : () => () => "";
  let previous = "";
  code.split("\n").forEach((row, position) => {
    if (row.trim() === "" || (kind !== "sql" && COMMENT_LINE.test(row))) return;
    let digest: number | undefined;
    namesIn(row, previous, keysOf(row), kind, (form, name) => {
      if (name.length > LONGEST || !/[\p{L}\uFFFD]/u.test(name)) return;
      digest ??= whole ?? digestOf(row);
      const hash = hashOf(name, FORMS.indexOf(form));
      const known = found.get(hash) ?? { line: line + position, digest: 0 };
      known.digest = whole ?? (known.digest + digest) % DIGESTS;
      found.set(hash, known);
    });
    previous = row;
  });
  return [...found].map(([hash, one]) => `${hash.toString(36)}:${one.line}:${one.digest.toString(36)}`).join(" ");
}

export function joinMentions(...all: readonly Mentions[]): Mentions {
  return all.filter(Boolean).join(" ");
}

/** Mentions of exactly these names, for a reader that knows which they are. */
export function mentionsOfNames(names: Iterable<string>, line = 1): Mentions {
  return mentionsIn([...names].join(" "), "sql", line);
}

export function mentionOfSystem(system: string): Mentions {
  return `${hashOfSystem(system)}:1:`;
}

export function hashOfSystem(system: string): string {
  return hashOfMention("system", system);
}

/** The same mentions, on other lines: those of the template that their text was rendered from. */
export function movedMentions(mentions: Mentions, lineOf: (line: number) => number): Mentions {
  return eachMention(mentions)
    .map(({ hash, line, digest }) => `${hash}:${lineOf(line)}:${digest}`)
    .join(" ");
}

export interface Mention {
  readonly hash: string;
  readonly line: number;
  readonly digest: string;
}

export function eachMention(mentions: Mentions | undefined): Mention[] {
  return (mentions ? mentions.split(" ") : []).map((entry) => {
    const { 0: hash = "", 1: line, 2: digest = "" } = entry.split(":");
    return { hash, line: Number(line), digest };
  });
}

/** A model is mentioned only where it is named as one, as in `ref('orders')`. */
export function hashesOfModel(name: string): { form: MentionForm; hash: string }[] {
  return hashesOfName(name).filter(({ form }) => form === "named");
}

/** The hashes under which a text would mention an asset of this name, the most telling first. */
export function hashesOfName(name: string): { form: MentionForm; hash: string }[] {
  const lower = name.toLowerCase().replace(/\/+$/, "");
  const own = lower.slice(lower.lastIndexOf("/") + 1);
  const parts = own.match(PARTS) ?? [];
  const leaf = parts.at(-1);
  if (leaf === undefined) return [];
  // Of `dbo.[Order Details]` a text holds `dbo.Order` and then a word. A title of several words is not looked for.
  if (own.includes(" ")) {
    const start = /[^.]+\.[^. ]+(?= [^.]*$)/.exec(own)?.[0];
    return start ? [{ form: "qualified", hash: hashOfMention("qualified", start) }] : [];
  }
  const forms: [MentionForm, string][] = parts.length > 1 ? [["qualified", parts.slice(-2).join(".")]] : [];
  // The last part of a file's name is its extension.
  if (parts.length === 1 || !lower.includes("/")) forms.push(["named", leaf]);
  if (parts.length === 1) forms.push(["last", leaf]);
  if (COMPOUND.test(leaf)) forms.push(["word", leaf]);
  return forms.map(([form, text]) => ({ form, hash: hashOfMention(form, text) }));
}
