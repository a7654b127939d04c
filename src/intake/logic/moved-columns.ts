// A schema lists the columns that migrations add last. Where one says FIRST or AFTER, the order is put right here, as an
// INSERT with no column list goes by it.

import { sameColumn } from "../../model/column-paths.ts";
import type { Column } from "../../model/columns.ts";
import type { Outdating, WriteRules } from "../../model/definitions.ts";
import { byNumberedText } from "../../model/grouping.ts";
import { moved } from "../../sql/column-order.ts";
import type { ColumnMove, Definition } from "../../sql/index.ts";

interface Placing extends Outdating {
  readonly renames?: readonly (readonly [from: string, to: string])[];
  readonly moves?: readonly ColumnMove[];
}

/** What a file that alters a table tells the others of its columns' places. */
export function placingBy(file: string, { alterations = [], moves }: Definition): Placing | undefined {
  const renames = alterations.flatMap((step) => (step.kind === "rename" ? [[step.name, step.to] as const] : []));
  return moves || renames.length > 0 ? { file, renames, moves } : undefined;
}

export function inPlace(columns: readonly Column[], rules: readonly WriteRules[]): readonly Column[] {
  const placings = rules.flatMap(({ outdates }): Placing | [] => outdates ?? []);
  if (!placings.some(({ moves }) => moves)) return columns;
  placings.sort((one, other) => byNumberedText(one.file, other.file));
  const all = placings.flatMap(({ moves = [] }, at) => {
    const renames = placings.slice(at).flatMap((later) => later.renames ?? []);
    const present = (name: string): string =>
      renames.reduce((now, [from, to]) => (sameColumn(from, now) ? to : now), name);
    return moves.map(({ name, after }) => ({ name: present(name), ...(after && { after: present(after) }) }));
  });
  return all.reduce(moved, columns);
}
