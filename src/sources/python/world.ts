import type { Job } from "./job.ts";
import { contentsOf, type Position, type Value } from "./values.ts";

/** What calls need beyond their arguments. */
export interface World {
  readonly job: Job;
  /** Does the work as a part of another job. */
  within<T>(job: Job, work: () => T): T;
  /** A value was put in a variable, or given to code that is not followed. If it is SQL, something may run it. */
  handed(value: Value): void;
  /** The text of a SQL file that the code opens. */
  fileText(path: string): Value | undefined;
}

/** Notes the texts that code which is not followed is given. Any of them may name what it reads or writes. */
export function noteGiven(values: readonly Value[], at: Position, { given, file }: Job): void {
  for (const value of contentsOf(contentsOf(values))) {
    if (value.kind !== "text") continue;
    // The line is one of the job's own file, also where the call stands in another.
    const line = [at, value.at].find((one) => one?.file === file.path)?.line ?? 1;
    for (const one of value.texts) if (!given.has(one)) given.set(one, line);
  }
}
