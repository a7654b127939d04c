import { DERIVED, STATED } from "../../ledger/entries.ts";
import { hashOf } from "../../ledger/hash.ts";
import { type Part, pack } from "../../ledger/parts/parts.ts";
import type { AssetName } from "../../model/assets.ts";
import { type Claim, subjectOf } from "../../model/claims.ts";
import { messageOf } from "../../model/failure.ts";
import { type Gap, gap, hidesClaims } from "../../model/gaps.ts";
import { onceInARow } from "../../model/in-a-row.ts";
import type { Logic } from "../../model/logic.ts";
import { identify, leafOfPlatform } from "../../model/names.ts";
import { parseNamespace } from "../../model/namespaces.ts";
import { SECOND } from "../../model/time.ts";
import type { Content } from "../content.ts";
import { resolveContract } from "./contract.ts";
import { type Answer, type Known, namesListed, schemaIn, writeRulesIn } from "./known.ts";
import { resolveRelay } from "./relay.ts";
import { type Derived, resolveSql } from "./sql.ts";
import { resolveStreamSql } from "./stream-sql.ts";
import { isTemplate, resolveTemplate } from "./template.ts";
import { within } from "./time-limit.ts";

/**
 * A content with its logic made into claims, cut into parts. A part's key is its origin (`s` stated, `d` derived from
 * logic), its subject, a space, and its aspect. Schemas and aliases are aspects of their own, so that an edit to a
 * query does not look like a change of its table's schema.
 */
export interface Resolution {
  readonly effect: "replace" | "replace-subjects" | "add";
  readonly parts: ReadonlyMap<string, Part>;
  /** Subjects whose statement did not parse: what was made out of it adds to what was known. */
  readonly unread: ReadonlySet<string>;
  /** Subjects whose facets stay until they are stated afresh. */
  readonly kept: ReadonlySet<string>;
}

/** The subject of gaps about no asset. */
export const NO_SUBJECT = "";
/** The aspect of edges, gaps and whatever has none of its own. */
export const MAIN = "";

// The claims of one content are mostly about one asset.
const subjectOfKey = onceInARow((key: string) => hashOf(key).slice(0, 12));

export function subjectIn(environment: string, name: AssetName): string {
  return subjectOfKey(identify(name, environment).key);
}

export function partKey(origin: string, subject: string, aspect: string): string {
  return `${origin}${subject} ${aspect}`;
}

export function splitKey(key: string): { origin: string; subject: string; aspect: string } {
  const space = key.indexOf(" ");
  return { origin: key.charAt(0), subject: key.slice(1, space), aspect: key.slice(space + 1) };
}

function aspectOf(claim: Claim, byFacet: boolean): string {
  if (claim.kind === "schema" && claim.columns.length === 0 && (claim.writeRules || claim.asset.job))
    return "behaviour";
  if (claim.kind === "schema") return claim.distance && byFacet ? "read-schema" : "schema";
  if (claim.kind === "same") return "same";
  if (claim.kind !== "asset" || !byFacet) return MAIN;
  const traits = Object.entries(claim).filter(
    ([key, value]) => key !== "kind" && key !== "asset" && value !== undefined,
  );
  return traits.map(([key]) => key).join() || "exists";
}

const SECONDS_FOR_PATTERNS = 10;

/** For logic that runs a user's patterns over the known names. */
function inTime({ evidence: { record, file, line } }: Logic, work: () => Derived): Derived {
  const slow = gap("pattern-too-slow", { record, seconds: SECONDS_FOR_PATTERNS }, { file, line });
  return within(SECONDS_FOR_PATTERNS * SECOND, work) ?? { claims: [], gaps: [slow] };
}

function derive(logic: Logic, known: Known): Derived {
  try {
    switch (logic.kind) {
      case "sql":
        return isTemplate(logic) ? resolveTemplate(logic, known) : resolveSql(logic, known);
      case "stream-sql":
        return inTime(logic, () => resolveStreamSql(logic, known));
      case "relay":
        return inTime(logic, () => resolveRelay(logic, known));
      case "contract":
        return resolveContract(logic, known);
    }
  } catch (error) {
    const { record, file } = logic.evidence;
    return { claims: [], gaps: [gap("logic-failed", { record, fault: messageOf(error) }, { file })] };
  }
}

function resolve(content: Content, known: Known): Resolution {
  const { source, environment, mode, keeps } = content;
  const subjectKey = (name: AssetName | undefined): string => (name ? subjectIn(environment, name) : NO_SUBJECT);
  const groups = new Map<string, { claims: Claim[]; gaps: Gap[] }>();
  const groupOf = (key: string): { claims: Claim[]; gaps: Gap[] } => {
    const group = groups.get(key) ?? { claims: [], gaps: [] };
    groups.set(key, group);
    return group;
  };
  const unread = new Set<string>();
  const file = (origin: string, { claims, gaps }: Derived): void => {
    for (const claim of claims) {
      const aspect = aspectOf(claim, origin === STATED && keeps !== undefined);
      groupOf(partKey(origin, subjectKey(subjectOf(claim)), aspect)).claims.push(claim);
    }
    for (const gap of gaps) {
      const subject = mode === "failed" ? NO_SUBJECT : subjectKey(gap.about);
      groupOf(partKey(origin, subject, MAIN)).gaps.push(mode === "failed" ? { ...gap, about: undefined } : gap);
      if (hidesClaims(gap)) unread.add(origin + subject);
    }
  };
  file(STATED, content);
  for (const logic of content.logic) file(DERIVED, derive(logic, known));

  const failed = mode === "failed" ? true : undefined;
  const whole = mode === "full" && unread.size === 0;
  return {
    effect: whole ? "replace" : mode === "additive" ? "add" : "replace-subjects",
    parts: new Map(
      [...groups].map(([key, { claims, gaps }]) => [key, pack({ source, environment, claims, gaps, failed })]),
    ),
    unread,
    kept: new Set(keeps?.map(subjectKey)),
  };
}

export const NOTHING: Resolution = { effect: "replace", parts: new Map(), unread: new Set(), kept: new Set() };

/** A resolution, which holds for as long as the lookups that it made get the same answers. */
export interface Noted {
  readonly answers: readonly Answer[];
  readonly resolution: Resolution;
}

/** Resolves a content, and notes each name that its logic looked up, misses too. */
export function resolveNoting(content: Content, answerFor: (name: AssetName) => string): Noted {
  const answers = new Map<string, Answer>();
  const ask = (asset: AssetName): string => {
    const { key } = identify(asset, content.environment);
    let answer = answers.get(key);
    if (!answer) {
      const name = { ...asset, environment: asset.environment ?? content.environment };
      answer = [name, answerFor(name)];
      answers.set(key, answer);
    }
    return answer[1];
  };
  const resolution = resolve(content, {
    schemaOf: (asset) => schemaIn(ask(asset)),
    writeRulesOf: (asset) => writeRulesIn(ask(asset)),
    routinesOf: (job) => JSON.parse(ask(job) || "[]"),
    namesIn: (namespace) => namesListed(ask({ namespace, name: leafOfPlatform(parseNamespace(namespace).platform) })),
  });
  return { resolution, answers: [...answers.values()] };
}
