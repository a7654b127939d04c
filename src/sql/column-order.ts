import { pathUnder, sameColumn } from "../model/column-paths.ts";
import type { ColumnMove } from "./lineage.ts";

/** The columns with one of them, and its fields, in another place. A move that names an unknown column changes nothing. */
export function moved<T extends { readonly name: string }>(columns: readonly T[], move: ColumnMove): readonly T[] {
  const isOf = (name: string, { name: own }: T): boolean => sameColumn(own, name) || pathUnder(own, name) !== undefined;
  const { name, after } = move;
  const others = columns.filter((column) => !isOf(name, column));
  const at = after === undefined ? 0 : others.findLastIndex((column) => isOf(after, column)) + 1;
  if (name.includes(".") || (after !== undefined && at === 0)) return columns;
  return others.toSpliced(at, 0, ...columns.filter((column) => isOf(name, column)));
}
