import type { ClaimIndex } from "../../graph/claim-index.ts";
import { type Fact, NameNode } from "../../graph/nodes.ts";
import { Resolver } from "../../graph/resolver.ts";
import { migrated, schemaClaims } from "../../graph/schemas.ts";
import { type Entry, holdsAt, isDerived } from "../../ledger/entries.ts";
import { packColumns, packedLine, unpackColumns } from "../../ledger/parts/parts.ts";
import { type AssetName, PRODUCTION } from "../../model/assets.ts";
import type { SchemaClaim } from "../../model/claims.ts";
import type { Column } from "../../model/columns.ts";
import type { RoutineText, WriteRules } from "../../model/definitions.ts";
import { sortedSet } from "../../model/grouping.ts";
import { onceInARow } from "../../model/in-a-row.ts";
import { type Identity, identify, leafOfPlatform } from "../../model/names.ts";
import { FOREVER } from "../../model/time.ts";
import { type KnownName, listNames } from "./known-names.ts";
import { routineTexts } from "./known-routines.ts";
import { namesakesIn, staysFull } from "./namesakes.ts";
import { type Watched, watchedOf } from "./watching.ts";

export interface KnownSchema {
  readonly columns: readonly Column[];
  readonly distance: number;
}

/** What logic may ask about the world. Each question is noted, and the logic is resolved again when an answer changes. */
export interface Known {
  schemaOf(asset: AssetName): KnownSchema | undefined;
  writeRulesOf(asset: AssetName): readonly WriteRules[];
  /** The definitions of the routine that a call of this job's name means. */
  routinesOf(job: AssetName): readonly RoutineText[];
  /** The assets with a schema or an alias that are in a namespace, or could be. */
  namesIn(namespace: string): readonly KnownName[];
}

/**
 * A name that logic looked up, with its environment, and what it was told: the schema's distance, a space and the
 * packed columns, or nothing; then any write rules, as JSON on a second line. A job's name asks for the texts of a
 * routine, as JSON. A name that is its platform's leaf asks for all names in its namespace, as JSON.
 */
export type Answer = readonly [name: AssetName, schema: string];

export function writeRulesIn(answer: string): WriteRules[] {
  const end = answer.indexOf("\n");
  return end < 0 ? [] : JSON.parse(answer.slice(end + 1));
}

/** One answer lists a whole platform, and each query with a wildcard asks for it. */
export const namesListed = onceInARow((answer: string): readonly KnownName[] => JSON.parse(answer || "[]"));

export function schemaIn(whole: string): KnownSchema | undefined {
  const end = whole.indexOf("\n");
  const answer = end < 0 ? whole : whole.slice(0, end);
  const space = answer.indexOf(" ");
  return space < 0
    ? undefined
    : { distance: Number(answer.slice(0, space)), columns: unpackColumns(answer.slice(space + 1)) };
}

/** Past this, a schema is taken to come from a cycle of stars that nothing feeds. */
const FARTHEST = 1500;

/** The schemas that one scope's logic sees at one time, with a note of where it has looked. */
export class Lookups {
  /** By leaf, what it depends on. */
  readonly watched = new Map<string, Watched>();
  /** The first later time at which an answer could differ. */
  nextChange = FOREVER;
  readonly #index: ClaimIndex;
  readonly #scope: string;
  readonly #at: number;
  readonly #isBlind: boolean;

  /** With `isBlind`, no table has a schema. */
  constructor(index: ClaimIndex, scope: string, at: number, isBlind = false) {
    this.#isBlind = isBlind;
    this.#index = index;
    this.#scope = scope;
    this.#at = at;
  }

  answerFor(asset: AssetName): string {
    const identity = identify(asset, PRODUCTION, this.#index.rules);
    if (identity.job) return routineTexts(identity, this.#watch(identity), this.#at);
    if (asset.name === leafOfPlatform(identity.namespace.platform)) return this.#namesBeside(identity);
    const filed = this.#index.named(identity);
    const asked = filed ?? new NameNode(identity);
    const withLeaf = (leaf: string): readonly NameNode[] =>
      filed || leaf !== identity.leaf ? this.#index.withLeaf(leaf) : [...this.#index.withLeaf(leaf), asked];
    const isAlone = asked.aliases.length === 0 && staysFull(namesakesIn(this.#index.withLeaf(identity.leaf)), identity);
    const names = isAlone ? [asked] : new Resolver({ withLeaf, asked }, this.#at).namesOf(asked);
    for (const name of names) this.#watch(name.identity);
    // Logic does not learn a schema from itself.
    const counts = ({ entry }: { entry: Entry }): boolean => entry.scope !== this.#scope || !isDerived(entry);
    const rules = names.flatMap(({ facts }) =>
      facts.flatMap((fact) =>
        fact.claim.kind === "schema" && fact.claim.writeRules && holdsAt(fact.entry, this.#at) && counts(fact)
          ? JSON.stringify(fact.claim.writeRules)
          : [],
      ),
    );
    const schema = this.#schemaOf(schemaClaims(names, this.#at).filter(counts));
    return rules.length > 0
      ? `${schema}
[${sortedSet(rules)}]`
      : schema;
  }

  #schemaOf(claims: readonly Fact<SchemaClaim>[]): string {
    const [best] = claims;
    const distance = best?.claim.distance ?? 0;
    if (!best || best.claim.partial || distance > FARTHEST || this.#isBlind) return "";
    const line = packedLine(best.entry.part, best.position);
    const isMigrated = claims.some(({ claim }) => claim.migration);
    return `${distance} ${isMigrated ? packColumns(migrated(unpackColumns(line), claims)) : line}`;
  }

  /** Whether the same questions would get the same answers now. */
  confirms(answers: readonly Answer[]): boolean {
    return answers.every(([asset, answer]) => this.answerFor(asset) === answer);
  }

  #namesBeside(identity: Identity): string {
    const { names, nextChange } = listNames(this.#index, identity, this.#at, this.#scope);
    this.watched.set(identity.leaf, identity.leaf);
    this.nextChange = Math.min(this.nextChange, nextChange);
    return names;
  }

  #watch(identity: Identity): readonly NameNode[] {
    const { leaf } = identity;
    const [nodes, known, own] = [this.#index.withLeaf(leaf), this.watched.get(leaf), watchedOf(identity)];
    // Through a lone name, any other of the leaf can decide what this one is joined with.
    const isWide = (known ?? own) !== own || namesakesIn(nodes).hasLone;
    this.watched.set(leaf, isWide ? leaf : own);
    if (known !== undefined || this.#index.lastChange <= this.#at) return nodes;
    for (const { facts, aliases } of nodes) {
      facts.forEach(this.#noteChange);
      aliases.forEach(this.#noteChange);
    }
    return nodes;
  }

  readonly #noteChange = ({ entry }: { readonly entry: Entry }): void => {
    const change = entry.since > this.#at ? entry.since : entry.until;
    if (change > this.#at && change < this.nextChange) this.nextChange = change;
  };
}
