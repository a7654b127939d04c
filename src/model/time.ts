export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The end of an interval that has not ended. It is the last time that a `Date` can hold. */
export const FOREVER = 8_640_000_000_000_000;

const UNITS: ReadonlyMap<string, number> = new Map([
  ["w", 7 * DAY],
  ["d", DAY],
  ["h", HOUR],
  ["m", MINUTE],
  ["s", SECOND],
]);

/** Reads `90s`, `15m`, `6h`, `35d`, `2w`, or the same in words (`35 days`), as milliseconds. */
export function parseDuration(text: string): number | undefined {
  const pattern = /^(\d+(?:\.\d+)?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)$/;
  const [, count, unit] = pattern.exec(text.trim().toLowerCase()) ?? [];
  const size = UNITS.get(unit?.charAt(0) ?? "");
  return size === undefined ? undefined : Math.round(Number(count) * size);
}

export function formatDuration(milliseconds: number): string {
  // 26h reads better than 1.1d.
  const fits = ([name, length]: [string, number]): boolean =>
    name !== "w" && milliseconds >= (name === "d" && milliseconds % DAY ? 3 * DAY : length);
  const [unit, size] = [...UNITS].find(fits) ?? ["s", SECOND];
  return `${Number((milliseconds / size).toFixed(1))}${unit}`;
}

const INSTANT =
  /^(\d{4}-\d\d-(\d\d))[T ](\d\d:\d\d)(?:(:\d\d)(?:[.,](\d+))?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?(?:\[.+\])?$/i;

/** Reads an ISO 8601 date and time. One with no zone is UTC, and digits past the millisecond are dropped. */
export function parseInstant(text: string): number | undefined {
  const [, date, day, clock, seconds = ":00", fraction = "", zone = "Z"] = INSTANT.exec(text.trim()) ?? [];
  if (date === undefined || (Number(day) > 28 && new Date(date).getUTCDate() !== Number(day))) return undefined;
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}` : "Z";
  const time = Date.parse(`${date}T${clock}${seconds}.${fraction.padEnd(3, "0").slice(0, 3)}${offset}`);
  return Number.isNaN(time) ? undefined : time;
}

/** Reads a time as people type it: an instant, a day in UTC (its start or its end), or a span before now (`7d`). */
export function parseTypedTime(text: string, now: number, day: "start" | "end"): number | undefined {
  const typed = text.trim();
  if (typed === "now") return now;
  if (/^\d{4}-\d\d-\d\d$/.test(typed)) return parseInstant(`${typed}T${day === "start" ? "00:00" : "23:59:59.999"}`);
  const span = parseDuration(typed.replace(/ ago$/, ""));
  return span === undefined ? parseInstant(typed) : Math.max(0, now - span);
}

export function formatTime(time: number): string {
  return new Date(time).toISOString();
}

/** The first and last of a run of sightings with no long silence between them. */
export type Span = readonly [first: number, last: number];

/** Joins spans that lie within `silence` of each other. The result does not depend on their order. */
export function joinSpans(spans: readonly Span[], silence: number): Span[] {
  const joined: [number, number][] = [];
  for (const [first, last] of [...spans].sort((a, b) => a[0] - b[0])) {
    const open = joined.at(-1);
    if (open && first - open[1] <= silence) open[1] = Math.max(open[1], last);
    else joined.push([first, last]);
  }
  return joined;
}

/** The last time up to `at` that the spans cover. */
export function lastWithin(spans: readonly Span[], at: number): number | undefined {
  const span = spans.findLast(([first]) => first <= at);
  return span && Math.min(span[1], at);
}

/** The time at which the present is read. It lies past every claim, whatever the clocks said. */
export const PRESENT = FOREVER - 1;
