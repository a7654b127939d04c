import { groupBy } from "../../model/grouping.ts";

/** Each item's title, with something that tells it apart where several share one. */
export function distinctNames<T>(
  items: readonly T[],
  titleOf: (item: T) => string,
  markOf: (item: T, position: number) => string | number,
): Map<T, string> {
  return new Map(
    [...groupBy(items, (item) => titleOf(item).replace(/\s+/g, " ").trim())].flatMap(([title, same]) =>
      same.map((item, position): [T, string] => [
        item,
        same.length > 1 ? `${title} (${markOf(item, position)})` : title,
      ]),
    ),
  );
}
