import type { NameNode } from "../../graph/nodes.ts";
import { areAllFull } from "../../graph/resolver.ts";
import type { Identity } from "../../model/names.ts";
import { tailOf } from "../../model/sameness.ts";

/** What holds of all the datasets of one leaf. A thousand schemas may have a `trades`, and each is looked up many times. */
interface Namesakes {
  counted: number;
  first: Identity | undefined;
  /** None is short for another. */
  areFull: boolean;
  /** One has a name of a single part. */
  hasLone: boolean;
}

/** So few are quicker to go through than to remember. */
const FEW = 4;
const known = new WeakMap<readonly NameNode[], Namesakes>();

/** Whether no name is short for another once this one is among them. */
export function staysFull({ areFull, first }: Namesakes, identity: Identity): boolean {
  return areFull && areAllFull([first ?? identity, identity]);
}

/** `nodes` is an index's own list, which only grows. */
export function namesakesIn(nodes: readonly NameNode[]): Namesakes {
  const namesakes = known.get(nodes) ?? { counted: 0, first: undefined, areFull: true, hasLone: false };
  for (const { identity } of nodes.slice(namesakes.counted)) {
    if (identity.job) continue;
    namesakes.areFull = staysFull(namesakes, identity);
    namesakes.hasLone ||= tailOf(identity) === undefined;
    namesakes.first ??= identity;
  }
  namesakes.counted = nodes.length;
  if (nodes.length > FEW) known.set(nodes, namesakes);
  return namesakes;
}
