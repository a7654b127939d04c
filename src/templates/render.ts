import { Branches } from "./branches.ts";
import { execute, Returned } from "./execute.ts";
import { GLOBALS } from "./globals.ts";
import { TEMPLATE_LIMITS, TemplateError } from "./limits.ts";
import { Output, plainSink } from "./output.ts";
import { type Problem, Run, Scope } from "./run.ts";
import { placeholders, sqlOf } from "./sql-text.ts";
import { parseTemplate } from "./syntax/parse.ts";
import type { Body } from "./syntax/tree.ts";
import { fromData, unknown } from "./values.ts";

export interface Variant {
  readonly sql: string;
  /** For each line of `sql`, the line of the template that it comes from. */
  readonly lines: readonly number[];
}

export interface Rendering {
  /** One, unless a condition could not be decided. None when the template does not render. */
  readonly variants: readonly Variant[];
  readonly problems: readonly Problem[];
  /** Something unknown stands where columns are listed or named, so the result may have others. */
  readonly mayLackColumns: boolean;
  readonly listed?: Run["listed"];
  readonly undecided?: ReadonlyMap<string, number>;
}

export interface TemplateOptions {
  /** JSON values by name. Any other name is unknown, and is printed as the placeholder `{{ name }}`. */
  readonly variables?: Readonly<Record<string, unknown>>;
  /** The texts of the templates that it includes or imports, by their paths as it spells them. */
  readonly includes?: Readonly<Record<string, string>>;
  /** It is a path or a name, so a call of what is not known is a placeholder too. */
  readonly isPlainText?: boolean;
}

/** Gives the cause of what was thrown while a template ran. A fault of our own is thrown on. */
export function failureOf(thrown: unknown): string {
  if (thrown instanceof TemplateError) return thrown.message;
  if (thrown instanceof RangeError) return "it is nested too deeply, or builds too much";
  if (thrown instanceof Returned) return "it returns outside a macro";
  throw thrown;
}

/**
 * Renders a template until each side of each undecided condition has been taken. Each time has a scope of its own.
 * What is "raw" keeps its holes, and has no lines.
 */
export function renderVariants(
  text: string,
  scopeFor: (run: Run) => Scope,
  includes: TemplateOptions["includes"] = {},
  wanted: "sql" | "text" | "raw" = "sql",
): Rendering {
  const run = new Run(new Branches(), includes);
  const variants = new Map<string, Variant>();
  let body: Body;
  try {
    body = parseTemplate(text);
  } catch (thrown) {
    const line = thrown instanceof TemplateError ? thrown.line : undefined;
    return {
      variants: [],
      problems: [{ kind: "failure", name: failureOf(thrown), line: line ?? 1 }],
      mayLackColumns: true,
    };
  }
  for (let count = 1; ; count++) {
    const output = new Output();
    try {
      const sink = wanted === "raw" ? plainSink() : output;
      execute(body, scopeFor(run), run, sink);
      const sql =
        wanted === "sql"
          ? sqlOf(sink.text, output.lines, run)
          : wanted === "text"
            ? placeholders(sink.text)
            : sink.text;
      if (!variants.has(sql)) variants.set(sql, { sql, lines: output.lines });
    } catch (thrown) {
      run.note("failure", failureOf(thrown));
    }
    if (!run.branches.next()) break;
    if (count === TEMPLATE_LIMITS.variants) {
      run.note("branches", "", 1);
      break;
    }
  }
  const { problems, mayLackColumns, listed, undecided } = run;
  return { variants: [...variants.values()], problems, mayLackColumns, listed, undecided };
}

/** The SQL that a Jinja template gives. It never throws, runs no code and reads nothing. */
export function renderTemplate(
  text: string,
  { variables = {}, includes, isPlainText }: TemplateOptions = {},
): Rendering {
  const scopeFor = (): Scope =>
    new Scope((name) =>
      Object.hasOwn(variables, name)
        ? fromData(variables[name])
        : (GLOBALS.get(name) ?? { ...unknown(name), undeclared: true }),
    );
  const rendering = renderVariants(text, scopeFor, includes, isPlainText ? "text" : "sql");
  // A placeholder is for the reader of SQL to judge, as in a file that has no tags.
  return { ...rendering, problems: rendering.problems.filter(({ kind }) => kind !== "value") };
}

/** Whether a text needs rendering. One with nothing but `{{ placeholders }}` is SQL as it stands. */
export function hasTemplateTags(text: string): boolean {
  return /\{%[-+]?\s*(?:if|for|set|macro|include|import|from|raw|call|filter|with|do|block)\b/.test(text);
}

/** The paths that a template includes or imports, where it spells them out. */
export function includedPaths(text: string): string[] {
  return [...text.matchAll(/\{%[-+]?\s*(?:include|import|from)\s*(['"])(.+?)\1/g)].map(([, , path = ""]) => path);
}
