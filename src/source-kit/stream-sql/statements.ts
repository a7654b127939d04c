import { isSecretKey, REDACTED, redactSecrets } from "../../model/secrets.ts";

/** One statement of a Flink or ksqlDB script. */
export interface Statement {
  /** From the end of the statement before, so that the texts of all add up to the script. */
  readonly text: string;
  /** The same with comments blanked, and trimmed. */
  readonly code: string;
  readonly line: number;
}

const TOKEN = /--.*|\/\*(?!\+)[\s\S]*?\*\/|'(?:[^']|'')*'|"[^"]*"|`[^`]*`|;/g;
const OPTION = /('[^']+'|"[^"]+"|`[^`]+`|(?<![\w.-])[\w.-]+)(\s*=\s*)('(?:[^']|'')*'|"[^"]*"|[\w.-]+)/g;

export function unquoted(text: string): string {
  return /^['"`]/.test(text) ? text.slice(1, -1).replaceAll("''", "'") : text;
}

export function withoutComments(text: string): string {
  return text.replace(TOKEN, (token) => (/^(?:--|\/\*)/.test(token) ? token.replace(/[^\n]/g, " ") : token));
}

export function statementsIn(script: string): Statement[] {
  const ends = [...script.matchAll(TOKEN)].flatMap(({ 0: token, index }) => (token === ";" ? index + 1 : []));
  let [start, line] = [0, 1];
  return [...ends, script.length].map((end) => {
    const text = script.slice(start, end);
    const bare = withoutComments(text);
    const lead = bare.slice(0, bare.length - bare.trimStart().length);
    const statement = { text, code: bare.trim(), line: line + lead.split("\n").length - 1 };
    [start, line] = [end, line + text.split("\n").length - 1];
    return statement;
  });
}

/** What stands in for a statement that is left out, so that the others keep their lines. */
export function blank({ text }: Statement): string {
  return text.replace(/[^\n]/g, "");
}

/** The code with each string's content and all that is in brackets blanked, for finding clauses by position. */
export function outline(code: string): string {
  let depth = 0;
  return code.replace(/'(?:[^']|'')*'|`[^`]*`|"[^"]*"|[\s\S]/g, (token) => {
    if (token === ")") depth--;
    const shown = depth === 0 ? token : " ".repeat(token.length);
    if (token === "(") depth++;
    return token.startsWith("'") ? " ".repeat(token.length) : shown;
  });
}

/** The text in the brackets after the first match of `before` outside any brackets. */
export function bracketAfter(code: string, before: RegExp): string | undefined {
  const found = new RegExp(`${before.source}\\s*\\(( *)\\)`, "i").exec(outline(code));
  const end = found ? found.index + found[0].length - 1 : 0;
  return found ? code.slice(end - (found.at(-1)?.length ?? 0), end) : undefined;
}

/** The statement's `WITH (...)` options, with their keys as spelt. */
export function optionsOf(code: string): Map<string, string> {
  const pairs = [...(bracketAfter(code, /\bwith/) ?? "").matchAll(OPTION)];
  return new Map(pairs.map(([, key = "", , value = ""]) => [unquoted(key), unquoted(value)]));
}

/** The text without the secrets in its options and comments. */
export function withoutSecrets(text: string): string {
  return redactSecrets(
    text.replace(OPTION, (all, key: string, equals: string, value: string) =>
      value.startsWith("'") && isSecretKey(unquoted(key)) ? `${key}${equals}'${REDACTED}'` : all,
    ),
  );
}
