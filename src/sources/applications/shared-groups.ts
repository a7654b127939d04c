import type { Claim } from "../../model/claims.ts";
import { nameKey } from "../../model/names.ts";
import type { Account } from "../../model/reports.ts";
import { mixedGroups, pastGroups, type ServiceClaims } from "../../model/shared-groups.ts";
import type { Finding } from "../../source-kit/source.ts";

/** Nothing for an account that speaks of several services, or of none. */
function ofOneService({ claims = [] }: Pick<Account, "claims">): ServiceClaims | undefined {
  const [service, ...more] = claims.flatMap((one) =>
    one.kind === "asset" && one.assetKind === "service" ? one.asset : [],
  );
  return service && more.length === 0 ? { service, claims } : undefined;
}

/** Keeps apart the services that read different topics under one group id, in these files or in the scan's code. */
export function withGroupsApart(findings: readonly Finding[], code: readonly Account[]): readonly Finding[] {
  const own = findings.filter((finding) => finding.kind === "account");
  const mixed = mixedGroups([...code, ...own].flatMap((account) => ofOneService(account) ?? []));
  if (mixed.size === 0) return findings;
  // Where the code has led a group to its service, no other service's topic may lead to that group.
  const taken = new Set(
    code.flatMap(({ claims = [] }) => claims.flatMap((one) => (one.kind === "edge" ? nameKey(one.from) : []))),
  );
  const leadsAstray = (one: Claim): boolean =>
    one.kind === "edge" && mixed.has(nameKey(one.to)) && taken.has(nameKey(one.to));
  return findings.map((finding) => {
    const said = finding.kind === "account" && ofOneService(finding);
    return said ? { ...finding, claims: pastGroups(said, mixed).filter((one) => !leadsAstray(one)) } : finding;
  });
}
