// What `slow-forms.ts` has the built code call.

/** What `list.flatMap(each)` gives. */
export function flatMapped<T>(
  list: readonly T[],
  each: (item: T, at: number, all: readonly T[]) => unknown,
): unknown[] {
  const all: unknown[] = [];
  list.forEach((item, at) => {
    const result = each(item, at, list);
    if (!Array.isArray(result)) all.push(result);
    else for (let inner = 0; inner < result.length; inner++) if (inner in result) all.push(result[inner]);
  });
  return all;
}

export function newList(): unknown[] {
  return [];
}
