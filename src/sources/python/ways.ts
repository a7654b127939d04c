/** What a branch takes to be so: that `subject` equals `value`, or does not. */
export interface Fact {
  readonly subject: string;
  readonly value: string;
  readonly holds: boolean;
}

/** One way through the code's branches: the facts that all hold on it. */
export type Way = readonly Fact[];

export const ANY_WAY: readonly Way[] = [[]];
const MOST_WAYS = 8;

function has(way: Way, { subject, value, holds }: Fact): boolean {
  return way.some((one) => one.holds === holds && one.subject === subject && one.value === value);
}

function clash(a: Fact, b: Fact): boolean {
  return a.subject === b.subject && (a.value === b.value ? a.holds !== b.holds : a.holds && b.holds);
}

/** Any of the ways. Too many to tell apart count as every way, which may add an edge and loses none. */
export function anyOf(ways: readonly Way[]): readonly Way[] {
  const distinct: Way[] = [];
  for (const way of ways) {
    const isKnown = distinct.some((other) => other.length === way.length && way.every((fact) => has(other, fact)));
    if (way.length === 0 || (!isKnown && distinct.push(way) > MOST_WAYS)) return ANY_WAY;
  }
  return distinct;
}

/** The ways on which both hold. There are none where the two exclude each other. */
export function bothOf(first: readonly Way[], second: readonly Way[]): readonly Way[] {
  if (first === ANY_WAY || second === ANY_WAY) return first === ANY_WAY ? second : first;
  const agree = (a: Way, b: Way): boolean => !a.some((one) => b.some((other) => clash(one, other)));
  return anyOf(
    first.flatMap((a) => second.filter((b) => agree(a, b)).map((b) => [...a, ...b.filter((fact) => !has(a, fact))])),
  );
}
