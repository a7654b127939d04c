/** What an edit to a query does to its result. */
export interface LogicChange {
  /** Which rows there are may differ. */
  readonly rows: boolean;
  /** Names, in lower case, whose values may differ. Some may be inner names that the result lacks. */
  readonly columns: readonly string[];
  /** The types that changed columns are cast to, before and after. */
  readonly casts: ReadonlyMap<string, { readonly before?: string; readonly after?: string }>;
}

/** Undefined where the texts differ only in comments, layout, case and aliases. */
export type CompareLogic = (before: string, after: string) => LogicChange | undefined;

const FAMILIES: readonly (readonly [family: string, pattern: RegExp])[] = [
  ["list", /\[\]$|^(array|list)\b/],
  ["span", /^interval/],
  [
    "number",
    /^(u?(tiny|small|medium|big|huge)?int|long|short|(big|small)?serial|num|dec|bignum|float|double|real|money)/,
  ],
  ["text", /^(n?(var)?char|n?text|string|clob|citext)/],
  ["time", /^(date|time|smalldate)/],
  ["truth", /^(bool|bit$)/],
];

/** The type of a sum or a difference whose sides are not known. */
export const NUMBER_OR_TIME = "a number or a time";

function familyOf(type: string): string {
  const plain = type.trim().toLowerCase();
  return FAMILIES.find(([, pattern]) => pattern.test(plain))?.[0] ?? plain.replace(/\W.*$/s, "");
}

/** Whether no system takes the one type for the other. */
export function areOfTwoFamilies(a: string, b: string): boolean {
  const families = [a, b].map(familyOf);
  return families[0] !== families[1] && families.every((one) => FAMILIES.some(([family]) => family === one));
}

const WHOLE_NUMBERS = [
  /^(tinyint|int1)$/,
  /^(smallint|int2|short)$/,
  /^(int|integer|int4|serial)$/,
  /^(bigint|int8|int64|long|bigserial)$/,
  /^hugeint$/,
];

/** `wider`: every value stays as it is. `narrower`: values may change. `other`: operators and functions may not fit. */
export function retyping(before: string, after: string): "wider" | "narrower" | "other" {
  const [old, fresh] = [before.trim().toLowerCase(), after.trim().toLowerCase()];
  if (old === NUMBER_OR_TIME || fresh === NUMBER_OR_TIME)
    return [old, fresh].some((type) => /^(text|truth|list)$/.test(familyOf(type))) ? "other" : "narrower";
  if (familyOf(old) !== familyOf(fresh)) return "other";
  const [from = -1, to = -1] = [old, fresh].map((type) => WHOLE_NUMBERS.findIndex((pattern) => pattern.test(type)));
  if (from >= 0 || to >= 0) return from >= 0 && to >= from ? "wider" : "narrower";
  const [[length = Infinity, scale] = [], [newLength = Infinity, newScale] = []] = [old, fresh].map((type) =>
    (/\((.*)\)/.exec(type)?.[1]?.match(/\d+/g) ?? []).map(Number),
  );
  const comparable = familyOf(old) === "text" || (/^(num|dec)/.test(old) && /^(num|dec)/.test(fresh));
  return comparable && newLength >= length && scale === newScale ? "wider" : "narrower";
}
