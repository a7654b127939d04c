import { z } from "zod";
import type { AssetName } from "../../model/assets.ts";
import type { AssetClaim } from "../../model/claims.ts";
import { compilePattern } from "../../model/names.ts";
import { serviceNamed } from "../../source-kit/names/kafka.ts";
import { oneOrMore, text } from "../../source-kit/options.ts";

export const patterns = oneOrMore(text.transform(compilePattern)).default([]);

/** Which service stands behind the names that a broker knows. */
export const serviceRule = z.strictObject({
  name: text,
  owners: oneOrMore(text).optional(),
  groups: patterns,
  principals: patterns,
  clientIds: patterns,
  transactionalIds: patterns,
});

export type ServiceRule = z.output<typeof serviceRule>;

/** What a broker knows of a client. */
export interface Client {
  readonly group?: string;
  readonly transactionalId?: string;
  readonly clientIds?: readonly string[];
  readonly principal?: string;
}

/** `billing` for `User:billing` and for `User:CN=billing,O=Shop`. */
function principalName(principal: string): string {
  const name = principal.replace(/^\w+:/, "");
  return /(?:^|,)\s*CN=((?:[^,\\]|\\.)+)/i.exec(name)?.[1] ?? name;
}

export function isAmong(principal: string, among: readonly RegExp[]): boolean {
  return among.some((pattern) => pattern.test(principal) || pattern.test(principalName(principal)));
}

/** The id without the number or the UUID that tells one instance from the next. */
export function withoutInstance(id: string): string {
  const uuid = /[-_.]?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}.*$/i;
  return id.replace(uuid, "").replace(/(?:[-_.]\d+)+$/, "") || id;
}

/** The first rule that fits, going by the most particular of the client's names. */
export function ruleFor(client: Client, rules: readonly ServiceRule[]): ServiceRule | undefined {
  const { group, transactionalId, clientIds = [], principal } = client;
  const by = (key: Exclude<keyof ServiceRule, "name" | "owners">, names: readonly (string | undefined)[]) =>
    rules.find((rule) => names.some((name) => name && rule[key].some((pattern) => pattern.test(name))));
  return (
    by("groups", [group]) ??
    by("transactionalIds", [transactionalId]) ??
    by("clientIds", clientIds) ??
    by("principals", [principal, principal && principalName(principal)])
  );
}

/** The service that a rule names, else the one that goes by the client's principal or ids. */
export function serviceOf(client: Client, rules: readonly ServiceRule[]): AssetName {
  const { principal, transactionalId, clientIds = [] } = client;
  const signedIn = principal && principal !== "User:ANONYMOUS" ? principalName(principal) : undefined;
  const own = signedIn ?? withoutInstance(transactionalId ?? clientIds[0] ?? "ANONYMOUS");
  return serviceNamed(ruleFor(client, rules)?.name ?? own);
}

export function ownersClaim(asset: AssetName, rule: ServiceRule | undefined): AssetClaim[] {
  return rule?.owners ? [{ kind: "asset", asset, owners: rule.owners }] : [];
}
