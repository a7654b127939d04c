import type { Asset, Graph } from "../../graph/graph.ts";
import type { Held } from "../../graph/nodes.ts";
import { count } from "../../model/count.ts";
import { type Gap, hidesAnything, hidesClaims, textOf } from "../../model/gaps.ts";
import { distinctBy, groupBy, sortedSet } from "../../model/grouping.ts";
import { eachMention, isSqlFile, type Mention } from "../../model/mentions.ts";
import { mayBeAmong } from "../../model/name-patterns.ts";
import { gapsMentioning, hashesOf } from "../gaps/mentioned.ts";
import { impact } from "../impact.ts";
import type { Remark } from "./remark.ts";
import type { Edit, Sides } from "./sides.ts";

function mentionKey({ hash, digest }: Mention): string {
  return `${hash}:${digest}`;
}

function baseName(file = ""): string {
  return file.slice(file.lastIndexOf("/") + 1);
}

/** The same on both sides of a change that leaves the gap's code alone, whatever it does to comments and layout. */
export function gapKey({ claim: { kind, code, params, about, file, mentions } }: Held<Gap>): string {
  // A table's schema differs between builds, and an error's line moves with the comments above it.
  const details = mentions
    ? sortedSet(eachMention(mentions).map(mentionKey)).join()
    : JSON.stringify(params ?? {}).replace(/[\w\\"]+\.(?=[\w\\"])|\b(?:line|column) \d+/g, "");
  return [kind, code, about ? baseName(about.name).split(".").at(-1) : baseName(file), details].join("\t");
}

/** The gaps that the change brings, or whose text it edits. */
export function freshGaps({ base, head }: Sides): Held<Gap>[] {
  const placeOf = ({ entry, position }: Held<Gap>): string => `${entry.part.hash} ${position}`;
  const same = new Set(base.looseGaps().map(placeOf));
  const others = head.looseGaps().filter((gap) => !same.has(placeOf(gap)));
  const known = new Set(others.length > 0 ? base.looseGaps().map(gapKey) : []);
  return others.filter((gap) => !known.has(gapKey(gap)));
}

const PROGRAM = /\.(?:py|ipynb|java|kts?|scala|go|[cm]?[jt]sx?|cs|sh)$/i;

/** Whether the gap is of a file that is neither SQL, a model nor a schema. */
export function isOfOtherKind({ code, file = "" }: Gap): boolean {
  if (code === "file-encoding") return true;
  if (isSqlFile(file) || code?.startsWith("sql-")) return false;
  return code === "file-unread" || code === "data-code-unread" || code === "file-misnamed" || PROGRAM.test(file);
}

/** The mentions of each such file that stand in code which the change adds, edits or removes. */
function changedMentions({ base, head }: Sides): { gap: Gap; mentions: Mention[] }[] {
  const of = (graph: Graph): Gap[] => graph.looseGaps().flatMap(({ claim }) => (isOfOtherKind(claim) ? claim : []));
  const [before, after] = [of(base), of(head)];
  const apart = (own: readonly Gap[], others: readonly Gap[]): { gap: Gap; mentions: Mention[] }[] => {
    const [byPath, byName] = [groupBy(others, ({ file }) => file), groupBy(others, ({ file }) => baseName(file))];
    return own.flatMap((gap) => {
      const versions = byPath.get(gap.file) ?? byName.get(baseName(gap.file)) ?? [];
      if (versions.some(({ mentions }) => mentions === gap.mentions)) return [];
      const known = new Set(versions.flatMap(({ mentions }) => eachMention(mentions).map(mentionKey)));
      const mentions = eachMention(gap.mentions).filter((one) => !known.has(mentionKey(one)));
      return mentions.length > 0 ? { gap, mentions } : [];
    });
  };
  return [...apart(after, before), ...apart(before, after)];
}

/** A changed file of another kind matters only where its changed lines name an asset. */
export function ofOtherFiles(sides: Sides): Remark[] {
  const changed = changedMentions(sides);
  if (changed.length === 0) return [];
  const named = new Map(
    [sides.base, sides.head].flatMap((graph) =>
      graph.assets().flatMap((asset) => hashesOf(graph, asset).map(({ hash }) => [hash, asset.name] as const)),
    ),
  );
  const remarks = changed.flatMap(({ gap, mentions }): Remark[] => {
    const known = mentions.filter(({ hash }) => named.has(hash));
    const names = sortedSet(known.flatMap(({ hash }) => named.get(hash) ?? []));
    if (names.length === 0) return [];
    const more = names.length > 3 ? ` and ${count(names.length - 3, "other asset")}` : "";
    const summary = `its changed lines mention ${names.slice(0, 3).join(", ")}${more}, and were not understood`;
    return [{ kind: "unknown", graph: sides.head, summary, gap: { ...gap, line: known[0]?.line } }];
  });
  return distinctBy(remarks, ({ gap }) => gap?.file);
}

/** Changed SQL, models and schemas that were not understood, in whole or in part. */
export function ofFreshGaps({ head }: Sides, fresh: readonly Held<Gap>[]): Remark[] {
  const remarks = fresh
    .filter(
      ({ claim }) => (hidesClaims(claim) || claim.kind === "dynamic-sql" || claim.mentions) && !isOfOtherKind(claim),
    )
    .map(({ claim, entry }): Remark => {
      const asset = claim.about && head.assetNamed(claim.about, entry.part.environment);
      const found = asset && impact(head, { asset }, "logic", { first: "unknown" });
      const unread = hidesClaims(claim) && claim.kind !== "source";
      return { kind: "unknown", unread, graph: head, asset, summary: textOf(claim), gap: claim, found };
    });
  return distinctBy(remarks, ({ gap, summary }) => `${gap?.file}\t${summary}`);
}

/** For a gap that mentions no table. One in a known asset's code counts only where it has a pattern that the name fits. */
function mayRead(gap: Gap, { name, names }: Asset): boolean {
  const { about, params } = gap;
  if (!about) return names.some(({ identity }) => mayBeAmong(gap, identity.name));
  // `raw.{table}` may also mean a database called raw, which would fit every table whose database is not known.
  const full = name.includes(".") ? `unknown.${name}` : name;
  return params?.among !== undefined && about.name.toLowerCase() !== name.toLowerCase() && mayBeAmong(gap, full);
}

/** What was not read may be a reader of something that goes away, however long it has been so. */
export function ofUnseenReaders({ head }: Sides, edits: readonly Edit[], fresh: readonly Held<Gap>[]): Remark[] {
  const losing = edits.flatMap(({ kind, before, after }): Asset | [] =>
    kind === "drop" || kind === "rename" ? (after ?? before ?? []) : [],
  );
  if (losing.length === 0) return [];
  const isOld = (gap: Held<Gap>): boolean => !fresh.includes(gap) && gap.claim.kind !== "source";
  const mentioning = [...gapsMentioning(head, losing)].filter(
    ([gap, { asset }]) => isOld(gap) && gap.claim.about?.name.toLowerCase() !== asset.name.toLowerCase(),
  );
  const anywhere = head
    .looseGaps()
    .filter((gap) => isOld(gap) && hidesAnything(gap.claim) && losing.some((asset) => mayRead(gap.claim, asset)));
  const remark = (gap: Gap, lead: string): Remark => {
    return { kind: "unknown", graph: head, summary: `${lead} ${textOf(gap)}`, gap };
  };
  return [
    ...distinctBy(mentioning, ([{ claim }]) => claim.file).map(([{ claim }, { asset, line }]) =>
      remark({ ...claim, line }, `it mentions ${asset.name}, and may read what goes away.`),
    ),
    ...distinctBy(anywhere, ({ claim }) => claim.about?.name ?? claim.code).map(({ claim }) =>
      remark(claim, "it may read what goes away."),
    ),
  ];
}
