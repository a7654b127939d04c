import { nameKey } from "../../model/names.ts";
import { type Account, isUnder } from "../../model/reports.ts";
import { KAFKA } from "../../model/streams.ts";
import { groupIn } from "../../source-kit/names/kafka.ts";

/** What the `code` source has found in an application's folder. */
export interface Shown {
  /** Its name for the service, where the folder holds just one. */
  readonly service?: string;
  readonly topics: ReadonlySet<string>;
  /** The groups that it shares with services that read other topics, and which so lead to none of them. */
  readonly sharedGroups: ReadonlySet<string>;
}

export function shownIn(folder: string, code: readonly Account[]): Shown {
  const claims = code.flatMap(({ place, claims: own = [] }) => (isUnder(place, folder) ? own : []));
  const services = new Set(
    claims.flatMap((one) => (one.kind === "asset" && one.assetKind === "service" ? one.asset.name : [])),
  );
  const ends = claims.flatMap((one) => (one.kind === "edge" ? [one.from, one.to] : []));
  const topics = ends.filter(({ namespace }) => namespace.split(":")[0] === KAFKA).map(({ name }) => name);
  const edges = claims.filter((one) => one.kind === "edge");
  const shared = edges.flatMap(({ from, to }) => {
    const key = nameKey(groupIn(from.namespace, to.name));
    return nameKey(to) === key && !edges.some((other) => nameKey(other.from) === key) ? to.name : [];
  });
  return {
    service: services.size === 1 ? [...services][0] : undefined,
    topics: new Set(topics),
    sharedGroups: new Set(shared),
  };
}
