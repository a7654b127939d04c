import { isDerived } from "../../ledger/entries.ts";
import { type ClaimIndex, emptyNode, type NameNode } from "../../ledger/graph/claim-index.ts";
import { Resolver } from "../../ledger/graph/resolver.ts";
import { migrated, schemaClaims } from "../../ledger/graph/schemas.ts";
import { packColumns, packedLine, unpackColumns } from "../../ledger/parts/parts.ts";
import { type AssetName, PRODUCTION } from "../../model/assets.ts";
import type { Column } from "../../model/columns.ts";
import { type Identity, identify, leafOfPlatform } from "../../model/names.ts";
import { FOREVER } from "../../model/time.ts";
import { type KnownName, listNames } from "./known-names.ts";

export interface KnownSchema {
  readonly columns: readonly Column[];
  readonly distance: number;
}

/** What logic may ask about the world. Each question is noted, and the logic is resolved again when an answer changes. */
export interface Known {
  schemaOf(asset: AssetName): KnownSchema | undefined;
  /** The assets with a schema or an alias that are in a namespace, or could be. */
  namesIn(namespace: string): readonly KnownName[];
}

/**
 * A name that logic looked up, with its environment, and what it was told: the schema's distance, a space and the
 * packed columns, or nothing. A name that is its platform's leaf asks for all names in its namespace, as JSON.
 */
export type Answer = readonly [name: AssetName, schema: string];

export function schemaIn(answer: string): KnownSchema | undefined {
  const space = answer.indexOf(" ");
  return space < 0
    ? undefined
    : { distance: Number(answer.slice(0, space)), columns: unpackColumns(answer.slice(space + 1)) };
}

/** Past this, a schema is taken to come from a cycle of stars that nothing feeds. */
const FARTHEST = 1500;

/** The schemas that one scope's logic sees at one time, with a note of where it has looked. */
export class Lookups {
  readonly leaves = new Set<string>();
  /** The first later time at which an answer could differ. */
  nextChange = FOREVER;
  readonly #index: ClaimIndex;
  readonly #scope: string;
  readonly #at: number;

  constructor(index: ClaimIndex, scope: string, at: number) {
    this.#index = index;
    this.#scope = scope;
    this.#at = at;
  }

  answerFor(asset: AssetName): string {
    const identity = identify(asset, PRODUCTION, this.#index.rules);
    if (asset.name === leafOfPlatform(identity.namespace.platform)) return this.#namesBeside(identity);
    const filed = this.#index.nodes.get(identity.key);
    const asked = filed ?? emptyNode(identity);
    const withLeaf = (leaf: string): readonly NameNode[] =>
      filed || leaf !== identity.leaf ? this.#watch(leaf) : [...this.#watch(leaf), asked];
    const names = new Resolver({ withLeaf, asked }, this.#at).namesOf(asked);
    for (const name of names) this.#watch(name.identity.leaf);
    // Logic does not learn a schema from itself.
    const claims = schemaClaims(names, this.#at).filter(
      ({ entry }) => entry.scope !== this.#scope || !isDerived(entry),
    );
    const [best] = claims;
    const distance = best?.claim.distance ?? 0;
    if (!best || best.claim.partial || distance > FARTHEST) return "";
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
    this.leaves.add(identity.leaf);
    this.nextChange = Math.min(this.nextChange, nextChange);
    return names;
  }

  #watch(leaf: string): readonly NameNode[] {
    const nodes = this.#index.byLeaf.get(leaf) ?? [];
    if (this.leaves.has(leaf)) return nodes;
    this.leaves.add(leaf);
    for (const { facts, aliases } of nodes) {
      for (const { entry } of [...facts, ...aliases]) {
        const change = entry.since > this.#at ? entry.since : entry.until;
        if (change > this.#at && change < this.nextChange) this.nextChange = change;
      }
    }
    return nodes;
  }
}
