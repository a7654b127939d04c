export type Parsed =
  | { readonly kind: "value"; readonly value: unknown }
  | { readonly kind: "broken"; readonly cause: string; readonly line: number };

export function countLineEnds(text: string, start: number, end: number): number {
  return text.slice(start, end).split("\n").length - 1;
}

/** Parses JSON, and says on which line it breaks. */
export function parseJson(text: string): Parsed {
  try {
    return { kind: "value", value: JSON.parse(text) };
  } catch (error) {
    const said = error instanceof Error ? error.message : "";
    const end = text.trimEnd().length;
    if (end === 0) return { kind: "broken", cause: "it is empty", line: 1 };
    const stated = /at position (\d+)/.exec(said)?.[1];
    const position = stated === undefined ? positionOfExcerpt(text, said) : Number(stated);
    const line = 1 + countLineEnds(text, 0, Math.min(position, end));
    if (position >= end) return { kind: "broken", cause: "its JSON is cut short", line };
    // The rest of V8's message quotes the text, which may hold a secret.
    const reason = said.replace(/(?: in JSON)? at position.*|, (?:\.\.\.)?".*/s, "");
    return { kind: "broken", cause: `it is not valid JSON (${reason})`, line };
  }
}

/** Whether a value holds lists or objects more than `levels` deep, which a recursive reader could not follow. */
export function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(levels - 1, inner));
}

/** For an unexpected token V8 gives no position, only the ten characters on each side. */
function positionOfExcerpt(text: string, message: string): number {
  if (message.includes("end of JSON")) return text.length;
  const excerpt = /, \.\.\."(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message)?.[1];
  return excerpt === undefined ? 0 : Math.max(0, text.indexOf(excerpt)) + 10;
}

/** The keys of the first object, or of the first few that follow each other, in a text that may be cut short. */
export function firstKeys(text: string, objects = 1): ReadonlySet<string> {
  const keys = new Set<string>();
  let [depth, closed] = [0, 0];
  for (const [token, key, colon] of text.matchAll(/"((?:[^"\\\n]|\\.)*)"(\s*:)?|[{}]/g)) {
    if (token === "{") depth++;
    else if (token === "}" && --depth <= 0 && ++closed >= objects) break;
    else if (depth === 1 && colon && key !== undefined) keys.add(key);
  }
  return keys;
}

/** The keys in a JSON Pointer, such as `/a~1b/0`. https://www.rfc-editor.org/rfc/rfc6901 */
export function pointerKeys(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}
