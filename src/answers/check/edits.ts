import { holdsAt, isDerived } from "../../ledger/entries.ts";
import type { Held } from "../../ledger/graph/claim-index.ts";
import type { Asset, Graph } from "../../ledger/graph/graph.ts";
import { mergeSchemas, type Schema, schemaClaims } from "../../ledger/graph/schemas.ts";
import { feeding, isStar, sameColumn } from "../../model/column-paths.ts";
import { type Gap, hidesClaims } from "../../model/gaps.ts";
import { distinctBy } from "../../model/grouping.ts";
import { type CompareLogic, retyping } from "../../model/logic-change.ts";
import { type ColumnChange, describeColumnChange, schemaChanges } from "../../model/schema-change.ts";
import { columnsOnEdges } from "../columns.ts";
import { type Renames, rewrites } from "./rewrites.ts";
import { type Edit, type Pair, type Sides, statementsOf } from "./sides.ts";

/** A dbt source only points at a table, and so does not make it. */
function isCreated(graph: Graph, asset: Asset | undefined): boolean {
  return (asset ? graph.claimsOn(asset) : []).some(({ claim, entry }) =>
    claim.projectId ? claim.properties?.resource !== "source" : isDerived(entry) && !entry.run,
  );
}

function lifecycleOf(graph: Graph, asset: Asset | undefined): string[] {
  const facts = asset?.names.flatMap(({ facts: own }) => own) ?? [];
  return facts.flatMap(({ claim, entry }) =>
    claim.kind === "lifecycle" && holdsAt(entry, graph.at) ? claim.change : [],
  );
}

/** The columns that the asset's own code gives it, since a catalog may be older than that. */
function ownSchema(graph: Graph, asset: Asset): Schema & { readonly inherited: boolean } {
  const merged = graph.schemaOf(asset);
  const coded = schemaClaims(asset.names, graph.at).filter(({ entry }) => isDerived(entry) && !entry.run);
  const writes = statementsOf(graph, asset).length > 0 && isCreated(graph, asset);
  const isStated = merged.complete && !schemaClaims(asset.names, graph.at)[0]?.claim.distance;
  if ((!writes || isStated) && coded.every(({ claim }) => claim.migration)) return { ...merged, inherited: false };
  const { columns, complete } = mergeSchemas(coded);
  const typed = new Map(merged.columns.map((one) => [one.name.toLowerCase(), one.type]));
  // A model's types come from its inputs, as the names under a star do.
  const isModel = writes && graph.claimsOn(asset).some(({ claim }) => claim.projectId);
  const inherited = (isModel || !!coded[0]?.claim.distance) && !coded.some(({ claim }) => claim.migration);
  return {
    columns: columns.map((one) => ({ ...one, type: one.type ?? typed.get(one.name.toLowerCase()) })),
    complete,
    inherited,
  };
}

function comesByStar(graph: Graph, asset: Asset, column: string): boolean {
  return graph
    .edges(asset, "upstream")
    .some((edge) => graph.columnEdgesOf(edge)?.some((one) => isStar(one.from) && feeding(column, one) !== undefined));
}

function migrationsOf(graph: Graph, asset: Asset): string[] {
  const steps = schemaClaims(asset.names, graph.at).flatMap(({ claim }) => claim.migration?.steps ?? []);
  return steps.map((step) => JSON.stringify(step));
}

/** What new migrations say outright. It is all that is known of a table whose definition no source has. */
function migrationChanges({ base, head }: Sides, before: Asset, after: Asset): ColumnChange[] {
  const known = new Set(migrationsOf(base, before));
  return schemaClaims(after.names, head.at)
    .flatMap(({ claim }) => claim.migration?.steps ?? [])
    .filter((step) => !known.has(JSON.stringify(step)))
    .flatMap((step): ColumnChange[] => {
      if (step.kind === "add") return [];
      if (step.kind !== "amend")
        return [{ kind: step.kind, column: step.name, after: "to" in step ? step.to : undefined }];
      if (step.facts.type)
        return [{ kind: "retype", column: step.name, before: "an unknown type", after: step.facts.type }];
      return step.facts.nullable ? [{ kind: "nullable", column: step.name }] : [];
    });
}

function editOfColumn(pair: Pair, change: ColumnChange): Edit {
  const fit = change.kind === "retype" ? retyping(change.before ?? "", change.after ?? "") : undefined;
  const felt = change.kind === "required" || fit === "wider" ? "nothing" : fit === "narrower" ? "values" : undefined;
  return { ...pair, kind: change.kind, column: change.column, summary: describeColumnChange(change), felt };
}

function columnChanges(
  sides: Sides,
  before: Asset,
  after: Asset,
  rewritten: boolean,
): { sure: ColumnChange[]; unsure: string[] } {
  const { base, head } = sides;
  const [old, fresh] = [ownSchema(base, before), ownSchema(head, after)];
  if (!rewritten && fresh.inherited) return { sure: [], unsure: [] };
  if (old.complete && fresh.complete) return { sure: schemaChanges(old.columns, fresh.columns), unsure: [] };
  if (!rewritten) return { sure: migrationChanges(sides, before, after), unsure: [] };
  const listed = old.columns.map(({ name }) => name);
  const gone = distinctBy([...listed, ...(old.complete ? [] : columnsOnEdges(base, before))], (name) =>
    name.toLowerCase(),
  ).filter(
    (name) =>
      !fresh.columns.some(
        (one) => sameColumn(one.name, name) || name.toLowerCase().startsWith(`${one.name.toLowerCase()}.`),
      ),
  );
  const defines = isCreated(head, after);
  const lost = gone.filter((name) => defines && (fresh.complete || !comesByStar(head, after, name)));
  return {
    sure: lost.map((column) => ({ kind: "drop", column })),
    unsure: gone.filter((name) => defines && !lost.includes(name) && listed.includes(name)),
  };
}

function fileOf(graph: Graph, asset: Asset): string | undefined {
  const [held] = graph.claimsOn(asset).filter(({ entry }) => isDerived(entry));
  return held && graph.index.scopes.get(held.entry.scope)?.place.split("/").at(-1);
}

/** Why the asset's new definition cannot be known, if it cannot. */
function obstacle({ base, head }: Sides, { before, after }: Pair, unread: readonly Held<Gap>[]): string | undefined {
  const own = after && head.gapsAbout(after).find(({ claim, entry }) => hidesClaims(claim) && isDerived(entry));
  if (own) return `its SQL could not be read: ${own.claim.message}`;
  if (before && isCreated(base, before) && !isCreated(head, after)) {
    const names = [fileOf(base, before), ...base.claimsOn(before).map(({ claim }) => claim.projectId)];
    const place = ({ entry }: Held<Gap>): string | undefined =>
      head.index.scopes.get(entry.scope)?.place.split("/").at(-1);
    const isModel = names.slice(1).some(Boolean);
    const hidden = unread.find((gap) => names.includes(place(gap)) || (isModel && /\.json$/.test(place(gap) ?? "")));
    return hidden && `its file could not be read: ${hidden.claim.message}`;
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
  const same = !old?.checksum || !fresh.checksum || old.checksum === fresh.checksum;
  if (!blind) return same ? undefined : [{ before, after, kind: "logic", summary: "its file changed" }];
  return same
    ? []
    : [{ before, after, kind: "unknown", summary: "its file changed, and there is no compiled SQL to compare" }];
}

export interface Edits {
  readonly edits: readonly Edit[];
  /** The assets, by their ids on both sides, whose own code the change touches. */
  readonly rewritten: ReadonlySet<string>;
}

/** What differs in the definitions of these assets. What only follows from another's change is left out. */
export function editsOf(
  sides: Sides,
  pairs: readonly Pair[],
  unread: readonly Held<Gap>[],
  compare: CompareLogic,
): Edits {
  const { base, head } = sides;
  const edits: Edit[] = [];
  const rewritten = new Set<string>();
  const renames: Renames = new Map();
  const pending: Required<Pair>[] = [];
  const renamedAway = new Set(
    pairs.flatMap(({ before, after }) => {
      const facts = lifecycleOf(base, before).includes("rename")
        ? []
        : (after?.names.flatMap(({ facts: own }) => own) ?? []);
      return facts.flatMap(({ claim, entry }) =>
        claim.kind === "lifecycle" && claim.previous && holdsAt(entry, head.at)
          ? (base.assetNamed(claim.previous, entry.part.environment) ?? [])
          : [],
      );
    }),
  );
  for (const before of renamedAway) edits.push({ before, kind: "rename", summary: "it was renamed" });
  for (const pair of pairs) {
    const { before, after } = pair;
    const textOf = (graph: Graph, asset: Asset | undefined): string =>
      statementsOf(graph, asset)
        .map(({ text }) => text)
        .join(";\n");
    const changed = textOf(base, before) !== textOf(head, after);
    const cause = obstacle(sides, pair, unread);
    const isDropped = lifecycleOf(head, after).includes("drop") && !lifecycleOf(base, before).includes("drop");
    const byChecksum = before && after && isCreated(head, after) ? uncompared(sides, before, after) : undefined;
    if ((byChecksum ? byChecksum.length > 0 : changed) || isDropped)
      for (const asset of [before, after]) if (asset) rewritten.add(asset.id);
    if (cause) {
      if (changed || isCreated(base, before) !== isCreated(head, after))
        edits.push({ ...pair, kind: "unknown", summary: cause });
    } else if (before && (isDropped || (isCreated(base, before) && !isCreated(head, after)))) {
      edits.push({ before, kind: "drop", summary: "it was removed" });
    } else if (after && !before) {
      if (isCreated(head, after) || after.kind === "topic") edits.push({ after, kind: "new", summary: "it is new" });
    } else if (before && after) {
      if (byChecksum?.some(({ kind }) => kind === "unknown") || byChecksum?.length === 0) {
        edits.push(...byChecksum);
        continue;
      }
      const { sure, unsure } = columnChanges(sides, before, after, changed);
      for (const change of sure)
        if (change.kind === "rename" && change.after)
          renames.set(change.after.toLowerCase(), change.column.toLowerCase());
      edits.push(...sure.map((change) => editOfColumn(pair, change)), ...(byChecksum ?? []));
      for (const column of unsure)
        edits.push({
          ...pair,
          kind: "unknown",
          column,
          summary: `column ${column} now depends on a star that cannot be expanded`,
        });
      if (!byChecksum) pending.push({ before, after });
    }
  }
  for (const pair of pending) {
    const known = edits
      .filter(({ after, kind }) => after === pair.after && kind !== "rename")
      .map(({ column }) => column?.toLowerCase());
    edits.push(
      ...rewrites(sides, pair, renames, compare).filter(
        ({ column }) => !column || !known.includes(column.toLowerCase()),
      ),
    );
  }
  return { edits, rewritten };
}
