import type { Asset } from "../../graph/assets.ts";
import type { Graph } from "../../graph/graph.ts";
import { columnsOnEdges } from "../../graph/known-columns.ts";
import { mergeSchemas, type Schema, schemaClaims } from "../../graph/schemas.ts";
import { isDerived } from "../../ledger/entries.ts";
import { feeding, isStar, sameColumn } from "../../model/column-paths.ts";
import type { Column } from "../../model/columns.ts";
import { distinctBy } from "../../model/grouping.ts";
import { type ColumnChange, schemaChanges } from "../../model/schema-change.ts";
import { isCreated, isNode, type Sides, statementsOf } from "./sides.ts";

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
  const isModel = writes && isNode(graph, asset);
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

/** `total` that becomes `"Total"` is another column. One that now comes through a star may have lost only its quotes. */
function caseChanges(old: readonly Column[], fresh: readonly Column[], inherited: boolean): ColumnChange[] {
  return old.flatMap(({ name, keepsCase }) => {
    const alike = fresh.filter((one) => sameColumn(one.name, name));
    const isSame = (one: Column): boolean =>
      one.keepsCase ? keepsCase === true && one.name === name : !keepsCase || (inherited && one.name === name);
    const [now] = alike;
    return !now || alike.some(isSame)
      ? []
      : { kind: "rename", column: name, after: now.keepsCase ? `"${now.name}"` : now.name };
  });
}

export function columnChanges(
  sides: Sides,
  before: Asset,
  after: Asset,
  rewritten: boolean,
): { sure: ColumnChange[]; unsure: string[] } {
  const { base, head } = sides;
  const [old, fresh] = [ownSchema(base, before), ownSchema(head, after)];
  if (!rewritten && fresh.inherited) return { sure: [], unsure: [] };
  const cased = isCreated(base, before) ? caseChanges(old.columns, fresh.columns, fresh.inherited) : [];
  if (old.complete && fresh.complete)
    return { sure: [...schemaChanges(old.columns, fresh.columns), ...cased], unsure: [] };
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
    sure: [...lost.map((column): ColumnChange => ({ kind: "drop", column })), ...cased],
    unsure: gone.filter((name) => defines && !lost.includes(name) && listed.includes(name)),
  };
}
