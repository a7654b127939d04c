import { type Gap, hidesReaders } from "../../model/gaps.ts";
import { groupBy } from "../../model/grouping.ts";
import { identify, leafOf, leafOfPlatform } from "../../model/names.ts";
import { hashOf } from "../hash.ts";
import type { Tables } from "../store/tables.ts";
import type { Part } from "./parts.ts";

/** Whether the part holds a schema or an alias: what logic is resolved against. */
export function holdsSchemaOrAlias(part: Part): boolean {
  return part.claims.some(({ kind }) => kind === "schema" || kind === "same");
}

/** The leaf under which a gap that could hide any edge is filed. Every question loads it. */
export const EVERYWHERE = "";

/** The leaves of all names in the part. */
export function leavesOf(part: Part): Set<string> {
  const leaves = new Set<string>();
  const add = (name: Gap["about"]): void => void (name && leaves.add(identify(name, part.environment).leaf));
  for (const claim of part.claims) {
    if (claim.kind === "edge") for (const name of [claim.from, claim.to, claim.via]) add(name);
    else add(claim.asset);
    if (claim.kind === "same") add(claim.as);
    const shaped = claim.kind === "same" ? [claim.asset, claim.as] : claim.kind === "schema" ? [claim.asset] : [];
    for (const name of shaped) leaves.add(leafOfPlatform(identify(name, part.environment).namespace.platform));
    if (claim.kind === "lifecycle") add(claim.previous);
    if (claim.kind === "asset") for (const name of claim.localNames ?? []) leaves.add(leafOf(name));
    if (claim.kind === "asset" && claim.projectId) leaves.add(leafOf(claim.projectId));
  }
  for (const gap of part.gaps) {
    add(gap.about);
    if (hidesReaders(gap)) leaves.add(EVERYWHERE);
  }
  return leaves;
}

/** How a part names a leaf. A negative role is a hash of the one name under it, which the part only reads from. */
const ROLES = { any: 0, schema: 1 } as const;

export function mentionsOf(part: Part): Tables["mentions"][] {
  const usual = holdsSchemaOrAlias(part) ? ROLES.schema : ROLES.any;
  const roles = new Map([...leavesOf(part)].map((leaf): [string, number] => [leaf, usual]));
  const edges = part.claims.flatMap((claim) => (claim.kind === "edge" ? claim : []));
  if (usual === ROLES.any && edges.length > 0) {
    const claims = part.claims.map((claim) => (claim.kind === "edge" ? { ...claim, from: claim.to } : claim));
    const otherwise = leavesOf({ ...part, claims });
    for (const [leaf, own] of groupBy(edges, ({ from }) => identify(from, part.environment).leaf)) {
      const [spelling, ...others] = new Set(own.map(({ from }) => part.environment + JSON.stringify(from)));
      if (spelling && others.length === 0 && !otherwise.has(leaf))
        roles.set(leaf, -1 - (Buffer.from(hashOf(spelling), "base64url").readUIntBE(0, 4) % 2 ** 31));
    }
  }
  return [...roles].map(([leaf, role]) => ({ leaf, shapes: role, part: part.hash }));
}
