import type { SourceFile } from "../source.ts";

type Placed = Pick<SourceFile, "place">;

function closeness(a: Placed, b: Placed): number {
  const [first, second] = [a.place.split("/"), b.place.split("/")];
  const shared = first.findIndex((part, position) => part !== second[position]);
  return shared < 0 ? Infinity : shared * 100 - second.length;
}

/** Of several things with one name, those whose files lie nearest to the file that uses the name. */
export function nearestFiles<T extends { readonly file: Placed }>(file: Placed, candidates: readonly T[]): T[] {
  const best = Math.max(...candidates.map((one) => closeness(file, one.file)));
  return candidates.filter((one) => closeness(file, one.file) === best);
}
