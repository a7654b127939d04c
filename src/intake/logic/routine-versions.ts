// Every migration stores its version of a routine or a trigger, or that it drops one. Which of them counts is decided
// by whoever asks.
import type { RoutineText } from "../../model/definitions.ts";
import { rulesOf } from "../../sql/dialect-rules.ts";
import { type RoutineStep, type SqlGap, sqlLineage } from "../../sql/index.ts";
import { isLater, type Migration, migrationAt } from "./migration-order.ts";
import { digestOf, rivalGap } from "./rivals.ts";

export interface Version extends RoutineText {
  /** Set where it is nothing that can be called: a trigger, or a drop, whose text is the DROP statement. */
  readonly mark?: { readonly drops?: true; readonly table?: string };
}

export type VersionsOf = (parts: readonly string[]) => readonly Version[];

/** Where a routine's name alone says which it is. Elsewhere its parameters do too. */
const NO_OVERLOADS = new Set(["mysql", "tsql", "bigquery"]);

function nameOf({ parts, dialect }: Pick<Version, "parts" | "dialect">): string {
  const usual = rulesOf(dialect).usualSchema?.toLowerCase();
  return parts
    .map((part) => part.toLowerCase())
    .filter((part, at) => part !== usual || at !== parts.length - 2)
    .join(".");
}

/** As they are written, in lower case. Undefined where there is no list, or it tells nothing. */
function parametersOf({ text, dialect, parts, mark }: Version): string[] | undefined {
  if (NO_OVERLOADS.has(dialect) || mark?.table !== undefined) return undefined;
  const name = parts.at(-1)?.replace(/\W/g, ".");
  const listed = new RegExp(String.raw`\b${name}"?\s*\(((?:[^()]|\([^()]*\))*)\)`, "i").exec(text.slice(0, 5000))?.[1];
  return listed
    ?.replace(/\([^()]*\)|--.*/g, "")
    .split(",")
    .map((parameter) => parameter.toLowerCase().replace(/\s+/g, " ").trim())
    .filter((parameter) => parameter !== "" && !parameter.startsWith("out "));
}

/** Whether `other` defines or drops the very routine that `own` does. A drop may list only the types, or nothing. */
function isSame(own: Version, other: Version): boolean {
  if (nameOf(own) !== nameOf(other) || own.mark?.table !== other.mark?.table) return false;
  const [defined, named] = (own.mark?.drops ? [other, own] : [own, other]).map(parametersOf);
  if (!own.mark?.drops && !other.mark?.drops) return defined?.join() === named?.join();
  if (!named) return true;
  return named.length === (defined?.length ?? 0) && named.every((type, at) => ` ${defined?.[at]}`.includes(` ${type}`));
}

function successorsOf(own: Version, all: readonly Version[]): Version[] {
  const migration = own.file === undefined ? undefined : migrationAt(own.file);
  return migration ? all.filter((other) => isLater(other.file, migration) && isSame(own, other)) : [];
}

/** The definitions that a call may mean. A migration still has those that only a later one drops. */
export function callable(all: readonly Version[], caller: string | undefined): RoutineText[] {
  const migration = caller === undefined || all.length < 2 ? undefined : migrationAt(caller);
  const counted = all.filter(({ mark, file }) => !mark?.drops || !isLater(file, migration));
  return counted.filter((own) => !own.mark && successorsOf(own, counted).length === 0);
}

function versionOf({ parts, definition, table, start, end }: RoutineStep, { text, dialect, file }: Version): Version {
  const trigger = table === undefined ? undefined : { table };
  if (definition) return { ...definition, file, ...(trigger && { mark: trigger }) };
  return { parts, text: text.slice(start, end), dialect, file, mark: { drops: true, ...trigger } };
}

/** A trigger goes with its function, which can only be dropped with CASCADE. */
function losesFunction({ runs }: RoutineStep, own: Version, migration: Migration, versionsOf: VersionsOf): boolean {
  if (!runs) return false;
  const called: Version = { parts: runs, text: "", dialect: own.dialect };
  return versionsOf(runs).some((other) => other.mark?.drops && isLater(other.file, migration) && isSame(called, other));
}

function edgesOf({ text, dialect }: Version): string {
  return digestOf(sqlLineage(text, { dialect }).flows);
}

export interface RoutineStanding {
  /** What the file tells the others. */
  readonly versions: readonly Version[];
  /** Its definitions whose edges do not count. */
  readonly outdated: readonly RoutineStep[];
  readonly gaps: readonly SqlGap[];
}

/** How a file's routines and triggers stand, given what the other files say of them. */
export function routineStanding(
  steps: readonly RoutineStep[],
  script: Pick<Version, "text" | "dialect"> & { readonly file: string },
  versionsOf: VersionsOf,
): RoutineStanding {
  const migration = migrationAt(script.file);
  const own = steps.map((step) => ({ step, version: versionOf(step, { ...script, parts: [] }) }));
  if (!migration)
    return { versions: own.flatMap(({ step, version }) => (step.definition ? version : [])), outdated: [], gaps: [] };
  const [versions, outdated, gaps]: [Version[], RoutineStep[], SqlGap[]] = [[], [], []];
  for (const [at, { step, version }] of own.entries()) {
    const later = own.slice(at + 1).filter((other) => isSame(version, other.version));
    // The arms of an IF may each define it, so within a file only a drop ends a definition.
    const isEnded = later.some((other) => !other.step.definition || !step.definition);
    if (!isEnded || !step.definition) versions.push(version);
    const all = isEnded ? [] : versionsOf(step.parts);
    const isOver =
      isEnded || successorsOf(version, all).length > 0 || losesFunction(step, version, migration, versionsOf);
    const rivals = isOver ? [] : all.filter((one) => one.file && !migrationAt(one.file) && isSame(version, one));
    const agrees = step.definition && rivals.some((rival) => edgesOf(rival) === edgesOf(version));
    if (step.definition && (isOver || agrees)) outdated.push(step);
    if (rivals[0]?.file && !agrees) gaps.push(rivalGap(step.parts, rivals[0].file, !step.definition, step.line));
  }
  return { versions, outdated, gaps };
}
