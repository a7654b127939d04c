/** Past one of these the script or the statement is refused with a `limit` gap. */
export const SQL_LIMITS = {
  /** Characters in one script. */
  characters: 32_000_000,
  /** Tokens in one script. */
  tokens: 6_000_000,
  /** Expressions, subqueries and bodies inside one another. */
  nesting: 500,
  /** Columns in one result. */
  columns: 20_000,
  /** Columns and column origins that one statement may handle on its way through the resolver. */
  steps: 20_000_000,
  /** Times that a loop's body is read again. What would take longer to arrive is left out. */
  rounds: 32,
  /** Parts of a nested column's path. Deeper access counts as a transformation of the path so far. */
  pathDepth: 12,
  /** Characters of an edge's expression. Longer ones are cut. */
  expression: 1_000,
} as const;

/** Thrown to give up one statement. It is no `Error`, as a stack trace would cost more than the parse. */
export class Refusal {
  readonly kind: "parse" | "limit";
  readonly message: string;
  readonly line: number | undefined;

  constructor(kind: "parse" | "limit", message: string, line?: number) {
    this.kind = kind;
    this.message = message;
    this.line = line;
  }
}

export function refusalOf(thrown: unknown): Refusal {
  if (thrown instanceof Refusal) return thrown;
  if (thrown instanceof RangeError) return new Refusal("limit", "the statement is nested too deeply");
  return new Refusal("parse", thrown instanceof Error ? thrown.message : String(thrown));
}
