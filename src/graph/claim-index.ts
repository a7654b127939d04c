import { type Entry, entryKey, type Scope } from "../ledger/entries.ts";
import { pack } from "../ledger/parts/parts.ts";
import { type AssetName, PRODUCTION } from "../model/assets.ts";
import { claimsOfDecision, DECISION_SOURCE, type Decision, namesIn } from "../model/decisions.ts";
import { hidesReaders } from "../model/gaps.ts";
import { addTo } from "../model/grouping.ts";
import { type Identity, identify, leafOf, type NameRules } from "../model/names.ts";
import { FOREVER } from "../model/time.ts";
import type { Base, Wanted } from "./base.ts";
import { ColumnIndex, UNCODED } from "./column-index.ts";
import { LooseGaps } from "./loose-gaps.ts";
import { Names } from "./names.ts";
import { type Link, type NameNode, NONE } from "./nodes.ts";
import { Scopes } from "./scopes.ts";
import type { ListingSource, StoredListing } from "./search/source.ts";

interface Spelling {
  readonly environment: string;
  readonly job: true | undefined;
  readonly node: NameNode;
  readonly next: Spelling | undefined;
}

export interface IndexParts {
  readonly scopes?: Scopes;
  /** Makes what its own entries are laid over, which files its names in `names`. */
  readonly base?: (names: Names) => Base;
  /** Pairs that no rule may join, besides those that a decision splits. */
  readonly apart?: (a: NameNode, b: NameNode) => boolean;
}

/** Entries over all time, filed by the names in them. A `Graph` is its view at one time. */
export class ClaimIndex implements ListingSource {
  readonly rules: NameRules;
  readonly scopes: Scopes;
  readonly looseGaps: LooseGaps;
  readonly decisions = new Map<string, Decision>();
  readonly apart: IndexParts["apart"];
  readonly columns = new ColumnIndex();
  /** Goes up whenever entries come or go. */
  version = 0;
  /** The version at which a decision last came or changed. */
  decided = 0;
  /** None of the entries that were added starts or ends after this, but for those that hold for ever. */
  lastChange = 0;
  readonly #parts: IndexParts;
  readonly #base: Base | undefined;
  readonly #names = new Names();
  /** The scopes that are laid over the base, with their entries by key and start. */
  readonly #entries = new Map<string, Map<string, Entry>>();
  readonly #byLocalLeaf = new Map<string, NameNode[]>();
  /** The names that differ from the base, each with the version at which it last changed. */
  readonly #changed = new Map<NameNode, number>();
  /** By namespace, then by name. Few names are spelt in several environments, or for both a job and a dataset. */
  readonly #spellings = new Map<string, Map<string, Spelling>>();

  constructor(rules: NameRules, parts: IndexParts = {}) {
    this.rules = rules;
    this.#parts = parts;
    this.scopes = parts.scopes ?? new Scopes();
    this.apart = parts.apart;
    this.#base = parts.base?.(this.#names);
    this.looseGaps = new LooseGaps(this.#base);
  }

  /** How many scopes are laid over the base. */
  get laidOver(): number {
    return this.#entries.size - this.decisions.size;
  }

  /** How many names are in memory as objects. */
  get loaded(): number {
    return this.#names.all.length;
  }

  get stored(): Base["stored"] {
    return this.#base?.stored;
  }

  get listingSource(): ListingSource {
    return this.#base?.listingSource ?? this;
  }

  withLeaf(leaf: string): readonly NameNode[] {
    const known = this.#names.withLeaf(leaf);
    if (known.length > 0 || !this.#base) return known;
    this.#base.load(leaf);
    return this.#names.withLeaf(leaf);
  }

  /** Names with a local name or a project id of this leaf, and perhaps others. */
  withLocalLeaf(leaf: string): readonly NameNode[] {
    return [...(this.#base?.withLocalLeaf(leaf) ?? NONE), ...(this.#byLocalLeaf.get(leaf) ?? NONE)];
  }

  named(identity: Identity): NameNode | undefined {
    this.withLeaf(identity.leaf);
    return this.#names.named(identity);
  }

  /** Every name. It loads them all: `candidates` does not. */
  allNames(checkpoint?: () => void): readonly NameNode[] {
    this.#base?.loadAll(checkpoint);
    return this.#names.all;
  }

  /** All names of that kind, and perhaps others. One may come twice. */
  *candidates(wanted: Wanted): Iterable<NameNode> {
    yield* this.#base?.candidates(wanted) ?? NONE;
    const own = [...this.#changed.keys()];
    if (wanted.kind !== "shared-leaf") yield* own;
    else for (const leaf of new Set(own.map(({ identity }) => identity.leaf))) yield* this.withLeaf(leaf);
  }

  /** False only if no loose gap names it, other than by its system. */
  mayBeMentioned(node: NameNode): boolean {
    return !this.#base || this.#base.mayBeMentioned(node) || this.#changed.has(node);
  }

  entriesOf(scope: string): readonly Entry[] {
    const own = this.#entries.get(scope);
    return own ? [...own.values()] : (this.#base?.entriesOf(scope) ?? NONE);
  }

  /** The names of which something came or went after that version. */
  namesChangedSince(version: number): NameNode[] {
    return [...this.#changed].flatMap(([node, changed]) => (changed > version ? node : []));
  }

  changedSince(version: number | undefined): Identity[] {
    const own = this.namesChangedSince(version ?? -1).map(({ identity }) => identity);
    return version === undefined ? [...own, ...(this.#base?.changes?.unlisted() ?? NONE)] : own;
  }

  changingAfter(after: number): Identity[] {
    return [...new Set(this.candidates({ kind: "changing", after }))].map(({ identity }) => identity);
  }

  storedListing(fit: string): StoredListing | undefined {
    return this.#base?.changes?.storedListing(fit);
  }

  /** Files an entry, unless it is here already. The base's entries of its scope no longer count. */
  add(entry: Entry): void {
    const [own, place] = [this.#layOver(entry.scope), `${entry.since} ${entry.key}`];
    if (own.has(place)) return;
    this.version++;
    own.set(place, entry);
    this.lastChange = Math.max(this.lastChange, entry.until === FOREVER ? entry.since : entry.until);
    const node = (name: AssetName): NameNode => this.#node(name, entry.part.environment);
    entry.part.claims.forEach((claim, position) => {
      if (claim.kind === "edge") {
        const [from, to, via] = [node(claim.from), node(claim.to), claim.via && node(claim.via)];
        const link: Link = { entry, claim, brief: claim, position, from, to, via, coded: UNCODED };
        from.add("outs", link);
        to.add("ins", link);
        via?.add("vias", link);
      } else if (claim.kind === "same") {
        node(claim.asset).add("aliases", { entry, claim, position, other: node(claim.as) });
        node(claim.as).add("aliases", { entry, claim, position, other: node(claim.asset) });
      } else {
        node(claim.asset).add("facts", { entry, claim, brief: claim, position });
        if (claim.kind !== "asset") return;
        for (const name of [...(claim.localNames ?? []), ...(claim.projectId ? [claim.projectId] : [])]) {
          addTo(this.#byLocalLeaf, leafOf(name), node(claim.asset));
        }
      }
    });
    entry.part.gaps.forEach((claim, position) => {
      const held = { entry, claim, brief: claim, position, about: claim.about && node(claim.about) };
      held.about?.add("gaps", held);
      if (hidesReaders(claim)) this.looseGaps.add(held);
    });
  }

  /** Makes these the entries of their scopes. */
  replace(byScope: ReadonlyMap<string, readonly Entry[]>): void {
    const gone = new Set<Entry>();
    for (const [scope, entries] of byScope) {
      const before = this.#layOver(scope);
      if (before.size === 0) continue;
      const wanted = new Set(entries.map(entryKey));
      for (const [place, entry] of before) if (!wanted.has(entryKey(entry)) && before.delete(place)) gone.add(entry);
    }
    if (gone.size > 0) this.#unfile(gone);
    for (const entries of byScope.values()) for (const entry of entries) this.add(entry);
  }

  /** What the base has of these names has changed, as may its loose gaps. */
  touch(nodes: Iterable<NameNode>): void {
    this.version++;
    for (const node of nodes) {
      node.remove(NO_ENTRIES);
      this.#note(node);
    }
    this.looseGaps.keep(() => true);
  }

  /** Files a decision, or its newer state. */
  decide(decision: Decision): void {
    const { id, approved, undone, correction } = decision;
    this.decided = ++this.version;
    this.decisions.set(id, decision);
    for (const name of namesIn(correction)) this.#node(name, PRODUCTION);
    const claims = approved ? claimsOfDecision(decision) : [];
    const part = claims.length > 0 && pack({ source: DECISION_SOURCE, environment: PRODUCTION, claims, gaps: [] });
    const [since, until] = [approved?.time ?? 0, undone?.time ?? FOREVER];
    this.replace(new Map([[id, part ? [{ scope: id, key: "", part, since, until, run: "", carried: false }] : []]]));
  }

  /** A copy that changes can be laid over, with these scopes in place of the store's. */
  copy(unsaved: Iterable<Scope> = []): ClaimIndex {
    const copy = new ClaimIndex(this.rules, { ...this.#parts, scopes: this.scopes.with(unsaved) });
    copy.replace(new Map([...this.#entries].map(([scope, own]) => [scope, [...own.values()]])));
    for (const decision of this.decisions.values()) copy.decide(decision);
    return copy;
  }

  #layOver(scope: string): Map<string, Entry> {
    const known = this.#entries.get(scope);
    if (known) return known;
    const own = new Map<string, Entry>();
    this.#entries.set(scope, own);
    if (this.#base?.changes) this.touch(this.#base.changes.drop(scope));
    return own;
  }

  #unfile(gone: ReadonlySet<Entry>): void {
    this.version++;
    const touched = new Set<NameNode>();
    for (const { part } of gone) {
      const names = part.claims.flatMap((claim) =>
        claim.kind === "edge" ? [claim.from, claim.to, claim.via] : [claim.asset, claim.kind === "same" && claim.as],
      );
      for (const name of [...names, ...part.gaps.map(({ about }) => about)]) {
        if (name) touched.add(this.#node(name, part.environment));
      }
    }
    for (const node of touched) node.remove(gone);
    if ([...gone].some(({ part }) => part.gaps.length > 0)) this.looseGaps.keep(({ entry }) => !gone.has(entry));
  }

  #node(name: AssetName, given: string): NameNode {
    const { environment = given, job } = name;
    let names = this.#spellings.get(name.namespace);
    if (!names) {
      names = new Map();
      this.#spellings.set(name.namespace, names);
    }
    const next = names.get(name.name);
    let known = next;
    while (known && (known.environment !== environment || known.job !== job)) known = known.next;
    const node = known?.node ?? this.#file(identify(name, environment, this.rules));
    if (!known) names.set(name.name, { environment, job, node, next });
    this.#note(node);
    return node;
  }

  #note(node: NameNode): void {
    if (!this.#changed.has(node)) this.#base?.changes?.noteChange(node);
    this.#changed.set(node, this.version);
  }

  #file(identity: Identity): NameNode {
    this.withLeaf(identity.leaf);
    return this.#names.file(identity, this.#base?.lister);
  }
}

const NO_ENTRIES: ReadonlySet<Entry> = new Set();
