import { holdsAt } from "../ledger/entries.ts";
import { addTo, distinctBy, groupBy } from "../model/grouping.ts";
import type { Identity } from "../model/names.ts";
import { ANY_DATABASE } from "../model/platforms.ts";
import { byPreference, fitOf, isRelativeFile, isSparkApplication, preference, tailOf } from "../model/sameness.ts";
import type { Held, NameNode } from "./nodes.ts";

/** What the rule for short names makes of one leaf's names. */
interface Joins {
  readonly joined: ReadonlyMap<NameNode, readonly NameNode[]>;
  readonly undecided: ReadonlyMap<NameNode, readonly NameNode[]>;
}

const NO_JOINS: Joins = { joined: new Map(), undecided: new Map() };

export interface Names {
  withLeaf(leaf: string): readonly NameNode[];
  /** Whether a person said that the two are not one asset. */
  apart?(a: NameNode, b: NameNode): boolean;
  /** A name that counts as present though nothing is claimed of it. */
  readonly asked?: NameNode;
}

/** No name is short for another where all have equally many parts, and a host or one platform: the `orders` of a thousand tenants. */
export function areAllFull(group: readonly Identity[]): boolean {
  if (group.some(isRelativeFile)) return false;
  const [first] = group;
  const home = first?.namespace;
  return (
    group.every(({ dots }) => dots === first?.dots) &&
    (group.every(({ namespace }) => !namespace.bare) ||
      group.every(({ namespace }) => namespace.text === home?.text && namespace.platform !== ANY_DATABASE))
  );
}

function isOfProject({ facts }: NameNode): boolean {
  return facts.some(({ brief }) => brief.kind === "asset" && brief.projectId !== undefined);
}

function ranInSpark({ facts }: NameNode): boolean {
  return facts.some(({ claim }) => claim.kind === "asset" && claim.properties?.integration === "SPARK");
}

/** Works out which names are one asset at one time: by claims of sameness, and by the rule for short names. */
export class Resolver {
  readonly #names: Names;
  readonly #at: number;
  readonly #joins = new Map<string, Joins>();

  constructor(names: Names, at: number) {
    this.#names = names;
    this.#at = at;
  }

  /** Whether anything names it at this time. */
  isPresent(node: NameNode): boolean {
    return (
      node === this.#names.asked ||
      this.#anyHolds(node.facts) ||
      this.#anyHolds(node.ins) ||
      this.#anyHolds(node.outs) ||
      this.#anyHolds(node.vias) ||
      this.#anyHolds(node.aliases) ||
      this.#anyHolds(node.gaps)
    );
  }

  /** All names of the node's asset, the one to show first. */
  namesOf(node: NameNode): NameNode[] {
    if (node.aliases.length === 0 && !this.#joinsOf(node).joined.has(node)) return [node];
    const members = this.#reach(node, (one) => [...this.#claimed(one), ...(this.#joinsOf(one).joined.get(one) ?? [])]);
    const absent = (one: NameNode): number => Number(!this.isPresent(one));
    // Of a cluster's addresses, the one that its source describes is shown.
    const described = ({ facts }: NameNode): number =>
      Number(facts.some(({ brief, entry }) => brief.kind === "asset" && holdsAt(entry, this.#at)));
    return [...members].sort(
      (a, b) =>
        absent(a) - absent(b) ||
        preference(b.identity) - preference(a.identity) ||
        described(b) - described(a) ||
        byPreference(a.identity, b.identity),
    );
  }

  /** The short names of this one's leaf at which the rule would have to guess, each with what it could mean. */
  undecidedBeside(node: NameNode): ReadonlyMap<NameNode, readonly NameNode[]> {
    return this.#joinsOf(node).undecided;
  }

  #anyHolds(held: readonly Held<unknown>[]): boolean {
    for (const { entry } of held) if (holdsAt(entry, this.#at)) return true;
    return false;
  }

  #claimed(node: NameNode): NameNode[] {
    return node.aliases.flatMap(({ entry, other }) => (holdsAt(entry, this.#at) ? other : []));
  }

  #reach(start: NameNode, next: (node: NameNode) => readonly NameNode[]): Set<NameNode> {
    const reached = new Set([start]);
    for (const node of reached) {
      for (const other of next(node)) if (!this.#names.apart?.(node, other)) reached.add(other);
    }
    return reached;
  }

  #joinsOf({ identity }: NameNode): Joins {
    const group = this.#names.withLeaf(identity.leaf);
    if (group.length < 2) return NO_JOINS;
    if (identity.job) return this.#joinApplication(identity, group);
    const known = this.#joins.get(identity.leaf);
    if (known) return known;
    const joins = this.#join(group.filter((node) => !node.identity.job));
    this.#joins.set(identity.leaf, joins);
    return joins;
  }

  /** A script's Spark application is the one job of that name which has been seen to run in Spark. */
  #joinApplication({ name, environment }: Identity, group: readonly NameNode[]): Joins {
    const alike = group.filter(({ identity: one }) => one.job && one.name === name && one.environment === environment);
    const script = alike.find(({ identity }) => isSparkApplication(identity));
    if (!script || !this.isPresent(script)) return NO_JOINS;
    const seen = alike.filter((node) => ranInSpark(node) && this.isPresent(node) && !this.#names.apart?.(script, node));
    const [only] = seen;
    if (!only) return NO_JOINS;
    if (seen.length > 1) return { joined: new Map(), undecided: new Map([[script, seen]]) };
    return { joined: new Map().set(script, [only]).set(only, [script]), undecided: new Map() };
  }

  #join(group: readonly NameNode[]): Joins {
    if (group.length < 2 || areAllFull(group.map(({ identity }) => identity))) return NO_JOINS;
    const joined = new Map<NameNode, NameNode[]>();
    const undecided = new Map<NameNode, NameNode[]>();
    const present = group.filter((node) => this.isPresent(node));
    const byTail = groupBy(present, ({ identity }) => tailOf(identity));
    for (const node of group) {
      const tail = tailOf(node.identity);
      const near = (tail === undefined ? present : (byTail.get(tail) ?? [])).filter(
        (other) => !this.#names.apart?.(node, other),
      );
      const fitting = this.#fullest(near.filter((other) => fitOf(node.identity, other.identity) === "fits"));
      const [only] = fitting;
      if (only && fitting.length === 1) {
        addTo(joined, node, only);
        addTo(joined, only, node);
      } else if (only) undecided.set(node, fitting);
      else if ((node.facts.length === 0 && node.ins.length === 0) || isOfProject(node)) {
        // A name that is only read, and that nothing defines, may be a table of another schema. Not one that it feeds.
        // So may a dbt model whose schema no profile tells.
        const perhaps = near.filter((other) => fitOf(node.identity, other.identity) === "perhaps");
        const others = this.#fullest(perhaps).filter((other) => !node.outs.some(({ to }) => to === other));
        if (others.length > 0) undecided.set(node, others);
      }
    }
    return { joined, undecided };
  }

  /** One name for each different asset among the candidates. */
  #fullest(candidates: readonly NameNode[]): NameNode[] {
    if (candidates.length < 2) return [...candidates];
    const rivals = groupBy(candidates, ({ identity }) => tailOf(identity));
    const fullest = candidates.filter(({ identity }) => {
      const tail = tailOf(identity);
      const near = tail === undefined ? candidates : (rivals.get(tail) ?? []);
      return !near.some((other) => fitOf(identity, other.identity) === "fits");
    });
    const assetKey = (node: NameNode): string | undefined =>
      [...this.#reach(node, (one) => this.#claimed(one))].map(({ identity }) => identity.key).sort()[0];
    return distinctBy(
      fullest.sort((a, b) => byPreference(a.identity, b.identity)),
      assetKey,
    );
  }
}
