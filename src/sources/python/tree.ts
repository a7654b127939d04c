export interface Argument {
  /** A keyword, or `*` or `**` where the value is spread. */
  readonly name?: string;
  readonly value: Expression;
}

export interface Definition {
  readonly kind: "function";
  readonly name: string;
  readonly parameters: readonly {
    readonly name: string;
    readonly fallback?: Expression;
    readonly annotation?: string;
  }[];
  readonly decorators: readonly Expression[];
  readonly body: readonly Statement[];
  readonly line: number;
}

/** One `for` of a comprehension, with the `if`s after it. */
export interface Clause {
  readonly target: Expression;
  readonly over: Expression;
  readonly tests: readonly Expression[];
}

/** Python, as far as it matters to lineage. */
export type Expression =
  | Definition
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "text"; readonly parts: readonly (string | Expression)[]; readonly line: number }
  | { readonly kind: "constant"; readonly text: string }
  | { readonly kind: "list"; readonly items: readonly Expression[] }
  | { readonly kind: "dict"; readonly entries: readonly (readonly [Expression | undefined, Expression])[] }
  | { readonly kind: "attribute"; readonly of: Expression; readonly name: string }
  | { readonly kind: "index"; readonly of: Expression; readonly keys: readonly Expression[] }
  | { readonly kind: "call"; readonly callee: Expression; readonly args: readonly Argument[]; readonly line: number }
  | { readonly kind: "choice"; readonly test: Expression; readonly branches: readonly Expression[] }
  /** `name := value` */
  | { readonly kind: "named"; readonly name: string; readonly value: Expression }
  /** A comprehension, which with `key` is a dictionary's. */
  | {
      readonly kind: "each";
      readonly key?: Expression;
      readonly item: Expression;
      readonly clauses: readonly Clause[];
    }
  | { readonly kind: "yield"; readonly value: Expression }
  | { readonly kind: "operation"; readonly operator: string; readonly operands: readonly Expression[] };

export type Statement =
  | { readonly kind: "assign"; readonly targets: readonly Expression[]; readonly value: Expression }
  | { readonly kind: "return"; readonly value: Expression }
  /** One item of a `with`. */
  | { readonly kind: "enter"; readonly value: Expression; readonly target?: Expression }
  | { readonly kind: "delete"; readonly target: Expression }
  /** A leading dot in `module` is a step up. Without `member`, the name stands for the module. */
  | { readonly kind: "import"; readonly name: string; readonly module: string; readonly member?: string }
  | {
      readonly kind: "class";
      readonly name: string;
      readonly bases: readonly Expression[];
      readonly body: readonly Statement[];
    }
  | {
      readonly kind: "branches";
      readonly tests?: readonly Expression[];
      readonly branches: readonly (readonly Statement[])[];
    }
  | {
      readonly kind: "loop";
      readonly target: Expression;
      readonly over: Expression;
      readonly body: readonly Statement[];
    };
