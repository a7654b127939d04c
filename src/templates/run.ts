import type { Branches } from "./branches.ts";
import { TEMPLATE_LIMITS, TemplateError } from "./limits.ts";
import { isTrue, isUnknown, type Value } from "./values.ts";

/** Why a rendering may lack something. */
export interface Problem {
  readonly kind: "failure" | "macro" | "value" | "loop" | "columns" | "include" | "branches";
  /** The name of what is not known. For a failure, its cause. */
  readonly name: string;
  readonly line: number;
}

/** The names that a part of a template has set, over those of the parts around it. */
export class Scope {
  readonly names = new Map<string, Value>();
  readonly #outer: Scope | ((name: string) => Value);

  constructor(outer: Scope | ((name: string) => Value)) {
    this.#outer = outer;
  }

  get(name: string): Value {
    const value = this.names.get(name);
    if (value !== undefined || this.names.has(name)) return value;
    return typeof this.#outer === "function" ? this.#outer(name) : this.#outer.get(name);
  }

  inner(): Scope {
    return new Scope(this);
  }
}

/** The state of one template while it is rendered. */
export class Run {
  readonly problems: Problem[] = [];
  readonly branches: Branches;
  readonly includes: Readonly<Record<string, string>>;
  /** The line of the template itself. Within another file's macro it is the line of the call. */
  line = 1;
  /** Something unknown stands where columns are listed or named. */
  mayLackColumns = false;
  /** By the name of an unknown that the warehouse gives, patterns for the tables that it may name. */
  readonly listed = new Map<string, Set<string>>();
  /** By the name of each unknown that a condition has asked about, the first line that did. */
  readonly undecided = new Map<string, number>();
  /** The macros and includes that are being run, the outermost first. */
  #path: string[] = [];
  #innerLine = 1;
  #steps = 0;

  constructor(branches: Branches, includes: Readonly<Record<string, string>>) {
    this.branches = branches;
    this.includes = includes;
  }

  reach(line: number): void {
    this.#innerLine = line;
    if (this.#path.length === 0) this.line = line;
    this.spend(1);
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > TEMPLATE_LIMITS.steps) throw new TemplateError("it takes too many steps");
  }

  /** Does the work of a macro or an include. */
  within<T>(name: string, work: () => T): T {
    if (this.#path.length >= TEMPLATE_LIMITS.depth) throw new TemplateError(`${name} calls itself without end`);
    const line = this.#innerLine;
    this.#path.push(name);
    try {
      return work();
    } finally {
      this.#path.pop();
      this.#innerLine = line;
    }
  }

  isTrue(value: Value): boolean {
    if (!isUnknown(value)) return isTrue(value);
    if (!this.undecided.has(value.name)) this.undecided.set(value.name, this.line);
    return this.branches.decide(`${this.line} ${this.#path.at(-1)} ${this.#innerLine}`, value);
  }

  /** Whether it is true, or this rendering has already taken it to be. It opens no branch. */
  isTaken(value: Value): boolean {
    return isUnknown(value) ? this.branches.hasTaken(value) : isTrue(value);
  }

  lists(name: string, patterns: readonly string[]): void {
    this.listed.set(name, new Set([...(this.listed.get(name) ?? []), ...patterns]));
  }

  note(kind: Problem["kind"], name: string, line: number = this.line): void {
    if (!this.problems.some((one) => one.kind === kind && one.name === name)) this.problems.push({ kind, name, line });
  }
}
