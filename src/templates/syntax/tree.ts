export interface Arguments {
  readonly positional: readonly Expression[];
  readonly named: readonly { readonly name: string; readonly value: Expression }[];
  /** `*rest` and `**options`. */
  readonly spread: readonly Expression[];
}

export type Expression =
  | { readonly kind: "literal"; readonly value: string | number | boolean | null }
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "list" | "tuple"; readonly items: readonly Expression[] }
  | { readonly kind: "dict"; readonly entries: readonly (readonly [Expression, Expression])[] }
  /** `a.b` looks for a method first, and `a["b"]` for an item. */
  | { readonly kind: "attribute"; readonly of: Expression; readonly name: string }
  | { readonly kind: "item"; readonly of: Expression; readonly key: Expression }
  | { readonly kind: "slice"; readonly of: Expression; readonly bounds: readonly Expression[] }
  | { readonly kind: "call"; readonly callee: Expression; readonly args: Arguments }
  | { readonly kind: "filter" | "test"; readonly of: Expression; readonly name: string; readonly args: Arguments }
  | { readonly kind: "not"; readonly of: Expression }
  | { readonly kind: "binary"; readonly operator: string; readonly left: Expression; readonly right: Expression }
  | { readonly kind: "choice"; readonly test: Expression; readonly yes: Expression; readonly no?: Expression };

export type Body = readonly Statement[];

export interface Macro {
  readonly name: string;
  readonly parameters: readonly { readonly name: string; readonly fallback?: Expression }[];
  readonly body: Body;
}

/** The name by which the filters of a block know its text. No template can spell it. */
export const BLOCK_TEXT = "__block_text__";

export type Statement = { readonly line: number } & (
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "print" | "do"; readonly value: Expression }
  | { readonly kind: "if"; readonly test: Expression; readonly yes: Body; readonly no: Body }
  | {
      readonly kind: "for";
      readonly target: Expression;
      readonly items: Expression;
      readonly test?: Expression;
      readonly body: Body;
      readonly empty: Body;
    }
  | { readonly kind: "break" | "continue" }
  | { readonly kind: "set"; readonly target: Expression; readonly value: Expression }
  /** `{% set x | trim %}...{% endset %}`, or without a target `{% filter trim %}...{% endfilter %}`. */
  | { readonly kind: "capture"; readonly target?: Expression; readonly value: Expression; readonly body: Body }
  | { readonly kind: "scope"; readonly body: Body }
  | { readonly kind: "macro"; readonly macro: Macro }
  | { readonly kind: "call"; readonly call: Expression; readonly caller: Macro }
  | { readonly kind: "include"; readonly path: Expression; readonly optional: boolean }
  /** Each name is bound to what the other template defines under `from`, or without that to all that it defines. */
  | {
      readonly kind: "import";
      readonly path: Expression;
      readonly names: readonly { readonly name: string; readonly from?: string }[];
    }
);
