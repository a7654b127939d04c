import type { RoutineText } from "../../model/definitions.ts";
import type { Dialect } from "../../model/dialects.ts";
import type { RoutineStep, SqlGap, TableChange } from "../lineage.ts";
import type { Arm, Loop, Routine, Statement } from "../syntax/actions.ts";
import type { Reference } from "../syntax/tree.ts";
import type { Catalog, Table } from "./catalog.ts";
import type { Result, Variable, Write } from "./context.ts";
import type { Resolver } from "./resolver.ts";
import type { Routines } from "./routines.ts";
import type { Rowset } from "./rowset.ts";

/** The first line of a text that is not in the script: another file's routine, a string that was put together. */
export const ELSEWHERE = -1_000_000_000;

/** A statement as it runs. One of a called routine has the place of the call. */
export interface Placed extends Statement {
  /** The routine whose definition holds that place. */
  readonly routine: Reference | undefined;
}

export interface FoundGap {
  readonly gap: Omit<SqlGap, "target">;
  readonly target: Table | undefined;
}

/** What the statements of a script have come to so far. */
export interface Session {
  readonly resolver: Resolver;
  readonly catalog: Catalog;
  readonly routines: Routines;
  readonly defined: RoutineText[];
  readonly routineSteps: RoutineStep[];
  readonly writes: Write[];
  readonly changes: TableChange[];
  /** The script's last bare query, which defines `options.into`. */
  readonly model: Statement | undefined;
  /** What stands in each hole of the strings that were put together. */
  readonly holes: Map<string, Result>;
  /** The names of the script's routines that it also calls. */
  readonly called: Set<Reference>;
  /** Set where the steps of queries are kept: each CTE and subquery is a table here, with its result. */
  readonly steps: Map<Table, Rowset> | undefined;
  temporaryWrites: number;
  calledStatements: number;
  starColumns: number;
}

/** One run of a list of statements: the script, a routine's body, or a string. */
export interface Frame {
  readonly dialect: Dialect;
  readonly variables: Map<string, Variable>;
  readonly routine: Reference | undefined;
  /** The routine whose body it runs, where `routine` is the one that the script defines around it. */
  readonly running: Routine | undefined;
  /** The statement that stands for all of them, where they are written somewhere else. */
  readonly place: Placed | undefined;
  /** Where the results of bare queries go, if a caller takes them. */
  readonly results: Result[] | undefined;
  readonly returned: Result[];
  readonly gaps: FoundGap[];
  /** The calls that are under way, each with a digest of its arguments. */
  readonly calls: readonly { readonly routine: Routine | undefined; readonly given: string }[];
  /** What the calls under one statement of the script gave, by all that they were given. */
  readonly finished: Map<Routine, Map<string, Finished>>;
  /** The tables that it creates and drops are reported by the routine's own definition. */
  readonly borrowed: boolean;
  /** A caller has passed strings, which may name tables that the definition alone does not show. */
  readonly hasTexts: boolean;
  /** The condition of each arm, and under `undefined` those that decide whether the frame runs. */
  readonly guards: Map<Arm | undefined, readonly Result[]>;
  /** Each run has loops of its own. */
  readonly loops: Map<Loop, Loop>;
}

export interface Finished {
  readonly touchesTables: boolean;
  readonly result: Result;
  readonly frame: Frame;
}

export function newFrame(dialect: Dialect, more: Partial<Frame> = {}): Frame {
  return {
    dialect,
    variables: new Map(),
    routine: undefined,
    running: undefined,
    place: undefined,
    results: undefined,
    returned: [],
    gaps: [],
    calls: [],
    finished: new Map(),
    borrowed: false,
    hasTexts: false,
    guards: new Map(),
    loops: new Map(),
    ...more,
  };
}

export function placed(statement: Statement, { routine, place, loops }: Frame): Placed {
  const { action, text, procedural, arm } = statement;
  const { line, start, end } = place ?? statement;
  if (statement.loop && !loops.has(statement.loop)) loops.set(statement.loop, { ...statement.loop });
  return {
    action,
    text,
    procedural,
    arm,
    line,
    start,
    end,
    routine,
    loop: place?.loop ?? (statement.loop && loops.get(statement.loop)),
  };
}

/** The conditions that decide whether a statement in this arm runs. */
export function guardsOf({ guards }: Frame, arm: Arm | undefined): Result[] {
  if (guards.size === 0) return [];
  const found = [...(guards.get(undefined) ?? [])];
  for (let at = arm; at; at = at.parent) {
    for (const rival of at.rivals.slice(0, at.rivals.indexOf(at) + 1)) found.push(...(guards.get(rival) ?? []));
  }
  return found;
}
