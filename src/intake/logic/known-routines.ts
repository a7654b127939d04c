import type { NameNode } from "../../graph/nodes.ts";
import { holdsAt } from "../../ledger/entries.ts";
import { definitionIn } from "../../ledger/parts/parts.ts";
import { endsAlike } from "../../model/definitions.ts";
import { groupBy, sortedSet } from "../../model/grouping.ts";
import type { Identity } from "../../model/names.ts";
import { parseNamespace } from "../../model/namespaces.ts";
import { ANY_DATABASE } from "../../model/platforms.ts";

/** How well a routine's name fits a call's: 0 for not at all. */
function fitOf(asked: Identity, { job, environment, name, namespace }: Identity): number {
  const [ours, theirs] = [asked.name.split("."), name.split(".")];
  if (!job || environment !== asked.environment || !endsAlike(ours, theirs)) return 0;
  const [one, other] = [parseNamespace(asked.namespace.text), parseNamespace(namespace.text)];
  const isSame = one.text === other.text;
  const mayBeSame =
    (one.platform === other.platform && (one.bare || other.bare)) ||
    [one.platform, other.platform].includes(ANY_DATABASE);
  return isSame || mayBeSame
    ? 4 * Math.min(ours.length, theirs.length) + 2 * Number(isSame) + Number(ours.length === theirs.length)
    : 0;
}

/** The definitions of the routine that a call means, as a JSON list. There are none where several routines fit alike. */
export function routineTexts(asked: Identity, nodes: readonly NameNode[], at: number): string {
  const found = nodes.flatMap(({ identity, facts }) => {
    const fit = fitOf(asked, identity);
    const held = fit > 0 ? facts.filter(({ claim, entry }) => claim.kind === "schema" && holdsAt(entry, at)) : [];
    return held.flatMap(({ entry, position }) => {
      const text = definitionIn(entry.part, position);
      return text === undefined ? [] : { fit, text, name: identity.key.toLowerCase() };
    });
  });
  // Triggers and drops are told whatever their fit, and hide no routine.
  const { marks = [], routines = [] } = Object.fromEntries(
    groupBy(found, ({ text }) => (text.includes('"mark":{') ? "marks" : "routines")),
  );
  const top = Math.max(0, ...routines.map(({ fit }) => fit));
  const best = routines.filter(({ fit }) => fit === top);
  const told = [...(new Set(best.map(({ name }) => name)).size === 1 ? best : []), ...marks];
  return told.length > 0 ? `[${sortedSet(told.map(({ text }) => text))}]` : "";
}
