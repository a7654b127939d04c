import { holdsAt } from "../ledger/entries.ts";
import { columnsIn, hasColumns, type Part, packedLine } from "../ledger/parts/parts.ts";
import { applyAlteration } from "../model/alterations.ts";
import type { SchemaClaim } from "../model/claims.ts";
import type { Column } from "../model/columns.ts";
import { byNumberedText, byText, sortedSet } from "../model/grouping.ts";
import type { Wanted } from "./base.ts";
import type { Fact, NameNode } from "./nodes.ts";

export interface Schema {
  readonly columns: readonly Column[];
  /** False when there may be more columns than are listed. */
  readonly complete: boolean;
}

export function isSchema(fact: Fact): fact is Fact<SchemaClaim> {
  return fact.brief.kind === "schema";
}

function isMigration(part: Part, position: number): boolean {
  const claim = part.claims[position];
  return claim?.kind === "schema" && claim.migration !== undefined;
}

/** Whether the schema at `position` says anything of columns. */
export function isListed(part: Part, position: number): boolean {
  return isMigration(part, position) || hasColumns(part, position);
}

export function mayHaveTags(part: Part, position: number): boolean {
  return isMigration(part, position) || packedLine(part, position).includes('"tags":');
}

function byAuthority(a: Fact<SchemaClaim>, b: Fact<SchemaClaim>): number {
  return (
    Number(a.brief.partial ?? false) - Number(b.brief.partial ?? false) ||
    (a.brief.distance ?? 0) - (b.brief.distance ?? 0) ||
    b.entry.since - a.entry.since ||
    byText(b.entry.part.hash, a.entry.part.hash)
  );
}

/** An asset's schema claims at one time: complete before partial, then the nearest its definition, then the newest. */
export function schemaClaims(names: readonly NameNode[], at: number): Fact<SchemaClaim>[] {
  return schemasAmong(
    names.flatMap(({ facts }) => facts.filter(isSchema)),
    at,
  );
}

export function schemasAmong(claims: readonly Fact<SchemaClaim>[], at: number): Fact<SchemaClaim>[] {
  return claims
    .filter(({ entry, position, brief }) => holdsAt(entry, at) && (brief.listed ?? isListed(entry.part, position)))
    .sort(byAuthority);
}

/** Whether any of its columns may have a tag. */
export function hasTags({ brief, entry, position }: Fact<SchemaClaim>): boolean {
  return brief.tagged ?? mayHaveTags(entry.part, position);
}

/** The names that may have a tag, on their asset or on a column. */
export const TAGGED: Wanted = { kind: "fact", test: ({ tagged, tags }) => tagged === true || tags !== undefined };

/** The columns after the migrations that the best claim cannot have taken in: its own source's, and later ones. */
export function migrated(columns: readonly Column[], claims: readonly Fact<SchemaClaim>[]): readonly Column[] {
  const best = claims[0]?.entry;
  return claims
    .filter(({ entry }) => entry.part.source === best?.part.source || entry.since >= (best?.since ?? 0))
    .flatMap(({ claim }) => claim.migration ?? [])
    .sort((a, b) => byNumberedText(a.file, b.file))
    .flatMap(({ steps }) => steps)
    .reduce(applyAlteration, columns);
}

/** The best claim's columns, with the types, descriptions and tags that the others add. */
export function mergeSchemas(claims: readonly Fact<SchemaClaim>[]): Schema {
  const [best] = claims;
  if (!best) return { columns: [], complete: false };
  const complete = !best.brief.partial;
  if (claims.length === 1) return { columns: columnsIn(best.entry.part, best.position), complete };
  const merged = new Map<string, Column>();
  const read = new Set<string>();
  for (const held of claims) {
    const line = packedLine(held.entry.part, held.position);
    if (read.has(line)) continue;
    read.add(line);
    const own = columnsIn(held.entry.part, held.position);
    for (const column of held === best ? migrated(own, claims) : own) {
      const key = column.name.toLowerCase();
      const known = merged.get(key);
      if (held === best) merged.set(known ? `${key}\t${column.name}` : key, column);
      else if (known) {
        const tags = sortedSet([...(known.tags ?? []), ...(column.tags ?? [])]);
        merged.set(key, { ...column, ...known, ...(tags.length > 0 && { tags }) });
      } else if (!complete || merged.has(key.slice(0, Math.max(0, key.lastIndexOf("."))))) merged.set(key, column);
    }
  }
  return { columns: [...merged.values()], complete };
}
