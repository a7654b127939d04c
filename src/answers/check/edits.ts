import type { Asset, Graph } from "../../graph/graph.ts";
import type { Held } from "../../graph/nodes.ts";
import { type Entry, holdsAt, isDerived } from "../../ledger/entries.ts";
import { type Gap, hidesClaims, textOf } from "../../model/gaps.ts";
import { distinctBy } from "../../model/grouping.ts";
import { type CompareLogic, retyping } from "../../model/logic-change.ts";
import { type ColumnChange, describeColumnChange } from "../../model/schema-change.ts";
import { columnChanges } from "./column-changes.ts";
import { digestsDiffer, stepsDiffer, stepsInto } from "./feeds.ts";
import { type Renames, rewrites } from "./rewrites.ts";
import { type Edit, isCreated, type Pair, type Sides, statementsOf } from "./sides.ts";
import { isOfOtherKind } from "./unread.ts";

function lifecycleOf(graph: Graph, asset: Asset | undefined): string[] {
  const facts = asset?.names.flatMap(({ facts: own }) => own) ?? [];
  return facts.flatMap(({ claim, entry }) =>
    claim.kind === "lifecycle" && holdsAt(entry, graph.at) ? claim.change : [],
  );
}

function editOfColumn(pair: Pair, change: ColumnChange): Edit {
  const fit = change.kind === "retype" ? retyping(change.before ?? "", change.after ?? "") : undefined;
  const respelt =
    change.kind === "rename" && change.after?.replaceAll('"', "").toLowerCase() === change.column.toLowerCase();
  const felt = change.kind === "required" || fit === "wider" ? "nothing" : fit === "narrower" ? "values" : undefined;
  return { ...pair, kind: change.kind, column: change.column, summary: describeColumnChange(change), felt, respelt };
}

function placeOf(graph: Graph, { scope }: Entry): string | undefined {
  return graph.index.scopes.get(scope)?.place;
}

function fileOf(graph: Graph, asset: Asset): string | undefined {
  const [held] = graph.claimsOn(asset).filter(({ entry }) => isDerived(entry));
  return held && placeOf(graph, held.entry)?.split("/").at(-1);
}

/** A dbt node lies under its manifest, where it has one. */
function isOfManifest(graph: Graph, asset: Asset): boolean {
  return graph
    .claimsOn(asset)
    .some(({ claim, entry }) => claim.projectId && /\.json\/[^/]*$/.test(placeOf(graph, entry) ?? ""));
}

/** Why the asset's new definition cannot be known, if it cannot. */
function obstacle({ base, head }: Sides, { before, after }: Pair, unread: readonly Held<Gap>[]): string | undefined {
  const own = after && head.gapsAbout(after).find((gap) => isDerived(gap.entry) && unread.includes(gap));
  if (own) return `its SQL could not be read: ${textOf(own.claim)}`;
  if (before && isCreated(base, before) && !isCreated(head, after)) {
    const names = [fileOf(base, before), ...base.claimsOn(before).map(({ claim }) => claim.projectId)];
    const hidden = unread.find(({ entry, claim }) => {
      const file = placeOf(head, entry)?.split("/").at(-1) ?? "";
      return names.includes(file) || (file.endsWith(".json") && !isOfOtherKind(claim) && isOfManifest(base, before));
    });
    return hidden && `its file could not be read: ${textOf(hidden.claim)}`;
  }
  return undefined;
}

/** A model without SQL on one side can only be compared by the checksum of its file. */
function uncompared({ base, head }: Sides, before: Asset, after: Asset): Edit[] | undefined {
  const [old, fresh] = [base.traitsOf(before).properties, head.traitsOf(after).properties];
  if (!fresh?.resource || (statementsOf(base, before).length > 0 && statementsOf(head, after).length > 0))
    return undefined;
  const blind = [...base.gapsAbout(before), ...head.gapsAbout(after)].some(
    ({ claim }) => claim.kind === "no-column-lineage",
  );
  const same = ["checksum", "data"].every((key) => !old?.[key] || !fresh[key] || old[key] === fresh[key]);
  if (!blind) return same ? undefined : [{ before, after, kind: "logic", summary: "its file changed" }];
  return same
    ? []
    : [
        {
          before,
          after,
          kind: "unknown",
          unread: true,
          summary: "its file changed, and there is no compiled SQL to compare",
        },
      ];
}

export interface Edits {
  readonly edits: readonly Edit[];
  /** The assets, by their ids on both sides, whose own code the change touches. */
  readonly rewritten: ReadonlySet<string>;
}

/** The assets of the base that the head renames. */
function renamedAway({ base, head }: Sides, pairs: readonly Pair[]): Set<Asset> {
  const fresh = pairs.filter(({ before }) => !lifecycleOf(base, before).includes("rename"));
  const facts = fresh.flatMap(({ after }) => after?.names.flatMap((name) => name.facts) ?? []);
  return new Set(
    facts.flatMap(({ claim, entry }) =>
      claim.kind === "lifecycle" && claim.previous && holdsAt(entry, head.at)
        ? (base.assetNamed(claim.previous, entry.part.environment) ?? [])
        : [],
    ),
  );
}

/** What a change does to one asset, as far as that can be told without knowing all renames. */
interface PairEdits {
  readonly pair: Pair;
  readonly edits: readonly Edit[];
  /** Its own code is touched. */
  readonly rewritten: boolean;
  readonly columns?: readonly ColumnChange[];
  /** Its logic is still to be compared. */
  readonly comparable?: Required<Pair>;
}

function editsOfPair(sides: Sides, pair: Pair, unread: readonly Held<Gap>[]): PairEdits {
  const { base, head } = sides;
  const { before, after } = pair;
  const sqlOf = (graph: Graph, asset: Asset | undefined): string =>
    statementsOf(graph, asset)
      .map(({ text }) => text)
      .join(";\n");
  const changed = sqlOf(base, before) !== sqlOf(head, after);
  const [wasCreated, staysCreated] = [isCreated(base, before), isCreated(head, after)];
  const isDropped = lifecycleOf(head, after).includes("drop") && !lifecycleOf(base, before).includes("drop");
  const byChecksum = before && after && staysCreated ? uncompared(sides, before, after) : undefined;
  const hasNewSteps = stepsInto(head, after).every(({ claim }) => claim.columns) && stepsDiffer(sides, pair);
  const rewritten = (byChecksum ? byChecksum.length > 0 : changed || hasNewSteps) || isDropped;
  const just = (...edits: Edit[]): PairEdits => ({ pair, edits, rewritten });

  const cause = obstacle(sides, pair, unread);
  if (cause)
    return changed || wasCreated !== staysCreated
      ? just({ ...pair, kind: "unknown", unread: true, summary: cause })
      : just();
  if (before && (isDropped || (wasCreated && !staysCreated)))
    return just({ before, kind: "drop", summary: "it was removed" });
  if (!after) return just();
  if (!before)
    return staysCreated || after.kind === "topic" ? just({ after, kind: "new", summary: "it is new" }) : just();
  if (byChecksum?.every(({ kind }) => kind === "unknown")) return just(...byChecksum);

  const { sure, unsure } = columnChanges(sides, before, after, changed);
  const underStar = (column: string): Edit => {
    return {
      ...pair,
      kind: "unknown",
      column,
      summary: `column ${column} now depends on a star that cannot be expanded`,
    };
  };
  const edits = [...sure.map((change) => editOfColumn(pair, change)), ...(byChecksum ?? []), ...unsure.map(underStar)];
  if (digestsDiffer(sides, pair, "digest"))
    edits.push({ ...pair, kind: "unknown", summary: "its code changed, and its columns are not followed" });
  else if (!rewritten && digestsDiffer(sides, pair, "steps"))
    edits.push({ ...pair, kind: "logic", summary: "its steps changed, and may give other rows or values" });
  return { pair, edits, rewritten, columns: sure, comparable: byChecksum ? undefined : { before, after } };
}

/** What differs in the definitions of these assets. What only follows from another's change is left out. */
export function editsOf(
  sides: Sides,
  pairs: readonly Pair[],
  fresh: readonly Held<Gap>[],
  compare: CompareLogic,
): Edits {
  const unread = fresh.filter(({ claim }) => hidesClaims(claim));
  const each = pairs.map((pair) => editsOfPair(sides, pair, unread));
  const renames: Renames = new Map();
  for (const { kind, column, after } of each.flatMap(({ columns = [] }) => columns))
    if (kind === "rename" && after) renames.set(after.toLowerCase(), column.toLowerCase());
  const ofLogic = each.flatMap(({ comparable, edits }) => {
    const told = new Set(edits.flatMap(({ kind, column }) => (kind === "rename" ? [] : column?.toLowerCase())));
    const all = comparable ? rewrites(sides, comparable, renames, compare) : [];
    return all.filter(({ column }) => !column || !told.has(column.toLowerCase()));
  });
  const renamed = [...renamedAway(sides, pairs)].map(
    (before): Edit => ({ before, kind: "rename", summary: "it was renamed" }),
  );
  const touched = each.flatMap(({ pair, rewritten }) => (rewritten ? [pair.before, pair.after] : []));
  // An asset that has gone may leave several names behind, each of which is paired with it.
  const keyOf = ({ before, after, column, summary }: Edit): string =>
    [before?.id, after?.id, column, summary].join("\t");
  return {
    edits: distinctBy([...renamed, ...each.flatMap(({ edits }) => edits), ...ofLogic], keyOf),
    rewritten: new Set(touched.flatMap((asset) => asset?.id ?? [])),
  };
}
