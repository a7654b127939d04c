const NAMED_CLASSES: Readonly<Record<string, string>> = {
  Alpha: "a-zA-Z",
  Digit: "0-9",
  Alnum: "a-zA-Z0-9",
  Lower: "a-z",
  Upper: "A-Z",
  XDigit: "0-9a-fA-F",
  Punct: String.raw`!-/:-@\[-\x60{-~`,
  Space: String.raw`\s`,
  Blank: String.raw` \t`,
  // Every character past Latin-1's signs is taken for a letter.
  L: String.raw`a-zA-Z\u00c0-\uffff`,
};

/** A pattern that matches just this text. */
export function literalPattern(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

/** A replacement that gives just this text. */
export function literalReplacement(text: string): string {
  return text.replace(/[$\\]/g, "\\$&");
}

interface Translation {
  readonly source: string;
  readonly flags: string;
}

// A few patterns are each tried on every name of a cluster.
const translations = new Map<string, Translation>();
function translate(java: string): Translation {
  if (translations.size > 10_000) translations.clear();
  const known = translations.get(java) ?? translateAfresh(java);
  translations.set(java, known);
  return known;
}

const SPELLINGS: ReadonlyMap<string, string> = new Map([
  ["\\A", "^"],
  ["\\z", "$"],
  ["\\Z", "$"],
  ["(?>", "(?:"],
]);

/** What JavaScript would take for plain characters is refused, so that no pattern matches other names in silence. */
function translateAfresh(java: string): Translation {
  let isInClass = false;
  const refuse = (token: string): never => {
    throw new Error(`${token} in the pattern ${java} is not supported`);
  };
  const source = java
    .replace(/\(\?[is]+\)/g, "")
    .replace(/\\Q(.*?)(?:\\E|$)/g, (_all, text: string) => literalPattern(text))
    .replace(/\\[pP]\{([^}]*)\}|\\.|[*+?}]\+|\(\?>|&&|[[\]]/g, (token, named?: string) => {
      const [name, isNegated] = [token === "\\h" ? "Blank" : named, token.startsWith("\\P")];
      if (name !== undefined) {
        if (!Object.hasOwn(NAMED_CLASSES, name) || (isInClass && isNegated)) refuse(token);
        return isInClass ? `${NAMED_CLASSES[name]}` : `[${isNegated ? "^" : ""}${NAMED_CLASSES[name]}]`;
      }
      if (/^\\[pPHRXG]$/.test(token) || (isInClass && (token === "[" || token === "&&"))) refuse(token);
      if (token === "[" || token === "]") isInClass = token === "[";
      return SPELLINGS.get(token) ?? (!isInClass && /^[*+?}]\+$/.test(token) ? token.charAt(0) : token);
    });
  return { source, flags: /\(\?s?is?\)/.test(java) ? "i" : "" };
}

/** Java's `matches`: the pattern must take the whole text. It throws on a pattern that cannot be read. */
export function wholeMatcher(java: string, ignoreCase = false): RegExp {
  const { source, flags } = translate(java);
  return new RegExp(`^(?:${source})$`, ignoreCase ? "i" : flags);
}

/** Java's `replaceFirst`, with `$1`, `${name}` and backslash escapes. */
export function replaceFirst(text: string, java: string, replacement: string): string {
  const { source, flags } = translate(java);
  const match = new RegExp(source, flags).exec(text);
  if (!match) return text;
  const filled = replacement.replace(/\\(.)|\$\{(\w+)\}|\$(\d+)/g, (_all, escaped, name, digits: string = "") => {
    if (escaped !== undefined) return escaped;
    if (name !== undefined) return match.groups?.[name] ?? "";
    // Java takes digits for as long as they name a group: with one group, `$12` is `$1` and a 2.
    let length = digits.length;
    while (length > 1 && Number(digits.slice(0, length)) >= match.length) length--;
    return `${match[Number(digits.slice(0, length))] ?? ""}${digits.slice(length)}`;
  });
  return `${text.slice(0, match.index)}${filled}${text.slice(match.index + match[0].length)}`;
}

/** Java's `String.hashCode`. */
export function javaHash(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}
