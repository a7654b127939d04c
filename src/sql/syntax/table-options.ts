import { REDACTED } from "../../model/secrets.ts";
import { isLocatingOption, isSecretOption, withoutCredentials } from "../secrets.ts";
import type { Cursor } from "./cursor.ts";
import type { Token } from "./tokens.ts";

export type Options = Map<string, string>;

function parseKey(cursor: Cursor): string {
  let key = "";
  do key += cursor.is("string") ? cursor.keep(cursor.next()) : cursor.next().text;
  while (cursor.isGlued() && (cursor.at(".") || cursor.at("-") || cursor.is("word")));
  return key.toLowerCase();
}

function optionValue(cursor: Cursor, key: string, tokens: readonly Token[]): string {
  if (isSecretOption(key)) return REDACTED;
  const values = tokens.filter((token) => token.kind !== "symbol");
  const texts = values.map((token) => withoutCredentials(token.text));
  if (isLocatingOption(key)) for (const token of values) cursor.keep(token, withoutCredentials(token.text));
  return texts.join(",");
}

/** `key = value` at the cursor, with a one-token or a bracketed value. */
export function parseOption(cursor: Cursor, options: Options): void {
  const key = parseKey(cursor);
  cursor.take("=");
  const start = cursor.index;
  if (cursor.at("(")) {
    // A nested group may hold keys of its own, some of them secret.
    cursor.skip();
    return;
  }
  cursor.skip();
  options.set(key, optionValue(cursor, key, cursor.tokens.slice(start, cursor.index)));
}

/** `(key = value, 'key' 'value', ...)`. */
export function parseOptions(cursor: Cursor, options: Options): void {
  cursor.expect("(");
  while (!cursor.at(")") && !cursor.is("end")) {
    const key = parseKey(cursor);
    if (!cursor.take("=")) cursor.take("=>");
    if (cursor.at("ARRAY", "[")) cursor.next();
    const start = cursor.index;
    while (!cursor.at(",") && !cursor.at(")")) cursor.skip();
    options.set(key, optionValue(cursor, key, cursor.tokens.slice(start, cursor.index)));
    cursor.take(",");
  }
  cursor.expect(")");
}
