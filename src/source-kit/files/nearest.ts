import type { FileName } from "../source.ts";

function closeness(a: FileName, b: FileName): number {
  const [first, second] = [a.place.split("/"), b.place.split("/")];
  const shared = first.findIndex((part, position) => part !== second[position]);
  return shared < 0 ? Infinity : shared * 100 - second.length;
}

/** Of several things with one name, those whose files lie nearest to the file that uses the name. */
export function nearestFiles<T extends { readonly file: FileName }>(file: FileName, candidates: readonly T[]): T[] {
  const best = Math.max(...candidates.map((one) => closeness(file, one.file)));
  return candidates.filter((one) => closeness(file, one.file) === best);
}
