import type { Interpreter } from "./interpreter.ts";
import type { Definition } from "./tree.ts";
import type { Call, Value } from "./values.ts";
import type { Way } from "./ways.ts";
import type { World } from "./world.ts";

/** What is known of the functions of one scan, whichever module calls them. */
export interface Calls {
  /** How often each has been followed. */
  readonly counts: Map<Definition, number>;
  /** Those that are being followed. */
  readonly active: Set<Definition>;
  /** Those that were seen to read, write or give data. */
  readonly withData: Set<Definition>;
  /** The path of the file that defines each. */
  readonly homes: Map<Definition, string>;
  /** Those that each was seen to call. */
  readonly callees: Map<Definition, Set<Definition>>;
  /** The innermost of `active`. */
  caller?: Definition;
}

/** What following a module needs from the scan, and tells it. */
export interface Session extends World {
  readonly interpreter: Interpreter;
  readonly calls: Calls;
  /** The keys of the scan's Dagster assets, by their last part. */
  readonly assetKeys: Map<string, Value>;
  /** Counts a step, and throws once a file has taken too many. */
  step(): void;
  module(name: string, from: string): Map<string, Value> | undefined;
  /** A function was defined. `run` calls it with arguments that are not known. */
  defined(definition: Definition, run: () => void): void;
  /** Work that waits until all modules have been followed, and so may use what any of them defines. */
  later(work: () => void): void;
}

/** A function under a decorator that gives it a part in some tool. */
export interface Decorated {
  /** The decorator's: `dagster.asset`. */
  readonly path: string;
  readonly call: Call;
  readonly definition: Definition;
  readonly value: Value;
  readonly session: Session;
  /** Follows the function with these arguments, and any others unknown. */
  run(named: ReadonlyMap<string, Value>): Value;
}

/** Gives what the function's name stands for afterwards. */
export type Decorator = (decorated: Decorated) => Value;

export interface Scope {
  readonly session: Session;
  readonly names: Map<string, Value>;
  readonly outer?: Scope;
  readonly file: string;
  readonly returned: [Value, readonly Way[]][];
  /** The ways on which the statement that is being followed is reached, from the start of its function. */
  ways?: readonly Way[];
  /** Within a class: makes an object of it from arguments that are not known. */
  readonly instance?: () => Value;
}

/** A name that no variable can have. It is set where any unknown name may be one of Spark's functions. */
export const STAR_OF_SPARK = "from pyspark.sql.functions import *";

export function innerScope(outer: Scope, names = new Map<string, Value>()): Scope {
  return { session: outer.session, names, outer, file: outer.file, returned: [] };
}

export function lookUp(name: string, scope: Scope | undefined): Value | undefined {
  return scope && (scope.names.get(name) ?? lookUp(name, scope.outer));
}
