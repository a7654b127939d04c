import type { Asset } from "../../graph/assets.ts";
import { schemaClaims } from "../../graph/schemas.ts";
import { isDerived } from "../../ledger/entries.ts";
import { type Gap, type GapCode, textOf } from "../../model/gaps.ts";
import { impact } from "../impact.ts";
import { invalid, type Remark } from "./remark.ts";
import { counterpart, type Sides } from "./sides.ts";
import { gapKey } from "./unread.ts";

/** These say that a statement cannot run. The other causes only say that a name could not be seen. */
const ERRORS: ReadonlySet<string | undefined> = new Set<GapCode>([
  "sql-column-ambiguous",
  "sql-column-missing",
  "sql-column-nowhere",
  "sql-column-twice",
  "sql-union-widths",
  "sql-insert-too-wide",
  "sql-insert-too-narrow",
]);

/** The names in an asset's SQL that no longer resolve, or no longer to one column. */
export function newFaults({ base, head }: Sides, after: Asset): Gap[] {
  const own = head
    .gapsAbout(after)
    .filter(({ claim }) => claim.kind === "unknown-column" || claim.kind === "ambiguous-column");
  if (own.length === 0) return [];
  const before = counterpart(base, after);
  const known = new Set((before ? base.gapsAbout(before) : []).map(gapKey));
  return own.filter((gap) => !known.has(gapKey(gap))).map(({ claim }) => claim);
}

/** A name that does not resolve is an error where code defines every input. A catalog may only be out of date. */
export function ofFaults(sides: Sides, asset: Asset): Remark[] {
  const { head } = sides;
  return newFaults(sides, asset).flatMap((gap): Remark[] => {
    const inputs = head
      .edges(asset, "upstream")
      .map(({ from }) => ({ from, best: schemaClaims(from.names, head.at)[0] }));
    if (gap.kind === "ambiguous-column" && inputs.some(({ best }) => !best || best.claim.partial)) return [];
    const isListed = ({ from, best }: (typeof inputs)[number]): boolean =>
      gap.kind === "unknown-column" &&
      !!best &&
      !isDerived(best.entry) &&
      String(gap.params?.tables ?? gap.params?.table ?? "")
        .toLowerCase()
        .includes(from.name.toLowerCase().split(".").at(-1) ?? "");
    const isSure = !inputs.some(isListed) && ERRORS.has(gap.code);
    const found = impact(head, { asset }, "logic", { first: "unknown" });
    return [
      isSure
        ? invalid(head, asset, textOf(gap), gap)
        : { kind: "unknown", graph: head, asset, summary: textOf(gap), gap, found },
    ];
  });
}
