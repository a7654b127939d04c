import type { World } from "./library.ts";
import type { Definition } from "./tree.ts";
import type { Value } from "./values.ts";

/** What is known of the functions of one scan, whichever module calls them. */
export interface Calls {
  /** How often each has been followed. */
  readonly counts: Map<Definition, number>;
  /** Those that are being followed. */
  readonly active: Set<Definition>;
  /** Those that were seen to read, write or give data. */
  readonly withData: Set<Definition>;
}

/** What following a module needs from the scan, and tells it. */
export interface Session extends World {
  readonly calls: Calls;
  /** Counts a step, and throws once a file has taken too many. */
  step(): void;
  module(name: string, from: string): Map<string, Value> | undefined;
  /** A function was defined. `run` calls it with arguments that are not known. */
  defined(definition: Definition, run: () => void): void;
  /** A variable was given a value. */
  assigned(value: Value): void;
}

export interface Scope {
  readonly session: Session;
  readonly names: Map<string, Value>;
  readonly outer?: Scope;
  readonly file: string;
  readonly returned: Value[];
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
