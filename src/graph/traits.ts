import { holdsAt } from "../ledger/entries.ts";
import type { AssetName, StatedTraits, Traits } from "../model/assets.ts";
import type { AssetClaim } from "../model/claims.ts";
import { DECISION_SOURCE } from "../model/decisions.ts";
import { byText, distinctBy, sortedSet } from "../model/grouping.ts";
import { matchesAny } from "../model/names.ts";
import type { Fact, Held, NameNode } from "./nodes.ts";

export interface Team {
  readonly name: string;
  /** What sources call it. */
  readonly aliases: readonly string[];
  /** It owns the assets that match and have no other owner. */
  readonly owns: readonly RegExp[];
}

export function isAssetClaim(fact: Fact): fact is Fact<AssetClaim> {
  return fact.brief.kind === "asset";
}

/** What is claimed of an asset at one time: decisions first, then the newest. */
export function assetClaims(names: readonly NameNode[], at: number): Fact<AssetClaim>[] {
  const claims: Fact<AssetClaim>[] = [];
  for (const { facts } of names)
    for (const fact of facts) if (isAssetClaim(fact) && holdsAt(fact.entry, at)) claims.push(fact);
  return claims.length > 1 ? claims.sort(byWeight) : claims;
}

export function byWeight({ entry: a }: Fact<AssetClaim>, { entry: b }: Fact<AssetClaim>): number {
  const byHand = Number(b.part.source === DECISION_SOURCE) - Number(a.part.source === DECISION_SOURCE);
  return byHand || b.since - a.since || byText(b.part.hash, a.part.hash);
}

const NO_TRAITS: Traits = {};
const BARE_TRAITS = merged([]);

/** It says only that the asset exists, and what it is. */
export function isBare(claim: object): boolean {
  for (const key in claim) if (key !== "kind" && key !== "asset" && key !== "assetKind") return false;
  return true;
}

/** One asset's traits. Lists add up over sources, each source speaking with its newest claim; a decision overrides. */
export function mergeTraits(facts: readonly Fact<AssetClaim>[], read: "claim" | "brief"): Traits {
  if (facts.length === 0) return NO_TRAITS;
  if (facts.every(({ brief }) => isBare(brief))) return BARE_TRAITS;
  return merged(facts.map((fact) => ({ claim: fact[read], entry: fact.entry })));
}

function merged(claims: readonly Pick<Held<StatedTraits>, "claim" | "entry">[]): Traits {
  const first = <K extends keyof Traits>(key: K): StatedTraits[K] | undefined =>
    claims.find(({ claim }) => claim[key] !== undefined)?.claim[key];
  const list = (key: "owners" | "tags"): string[] => {
    const stating = claims.filter(({ claim }) => claim[key] !== undefined);
    const newest = distinctBy(stating, ({ entry }) => entry.part.source);
    const overridden = key === "owners" && newest[0]?.entry.part.source === DECISION_SOURCE;
    return sortedSet((overridden ? newest.slice(0, 1) : newest).flatMap(({ claim }) => claim[key] ?? []));
  };
  const codeOwners = sortedSet(claims.flatMap(({ claim }) => claim.codeOwners ?? []));
  const checks = claims.flatMap(({ claim }) => claim.checks ?? []);
  return {
    description: first("description") || undefined,
    owners: list("owners"),
    ...(codeOwners.length > 0 && { codeOwners }),
    tags: list("tags"),
    criticality: first("criticality") ?? undefined,
    grain: first("grain"),
    keys: first("keys"),
    freshness: first("freshness"),
    runbook: first("runbook"),
    url: first("url"),
    checks: distinctBy(checks, ({ name, column }) => `${name}\t${column}`),
    localNames: sortedSet(claims.flatMap(({ claim }) => claim.localNames ?? [])),
    properties: Object.assign({}, ...claims.map(({ claim }) => claim.properties).reverse()),
  };
}

/** Owners go by their team's name. An asset with none gets the teams whose patterns match it, or else its code's owners. */
export function withTeams(traits: Traits, { namespace, name }: AssetName, teams: readonly Team[]): Traits {
  if (teams.length === 0 && !traits.codeOwners) return traits;
  const isCalled = (team: Team, owner: string): boolean =>
    [team.name, ...team.aliases].some((one) => one.toLowerCase() === owner.toLowerCase());
  const { codeOwners = [], ...others } = traits;
  const matching = teams.flatMap((team) => (matchesAny(team.owns, namespace, name) ? team.name : []));
  const given = traits.owners?.length ? traits.owners : matching.length > 0 ? matching : codeOwners;
  const owners = given.map((owner) => teams.find((team) => isCalled(team, owner))?.name ?? owner);
  return { ...others, owners: sortedSet(owners) };
}
