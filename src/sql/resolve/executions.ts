import { distinctBy } from "../../model/grouping.ts";
import { rulesOf } from "../dialect-rules.ts";
import { sqlGap } from "../gaps.ts";
import type { Script, Statement } from "../syntax/actions.ts";
import { Cursor } from "../syntax/cursor.ts";
import { GRAMMAR } from "../syntax/grammar.ts";
import { hasHole, withoutHoles } from "../syntax/holes.ts";
import { parseScript, type Setting } from "../syntax/script.ts";
import type { Execution, Expression } from "../syntax/tree.ts";
import { innerFrame, passed, type Taken, tableNamed, unknownRows } from "./calls.ts";
import { type Context, noteGap, type Result } from "./context.ts";
import { runStatements } from "./nested.ts";
import type { Rowset } from "./rowset.ts";
import { ELSEWHERE } from "./session.ts";
import { textsToRun } from "./texts.ts";
import { anyOf, assign } from "./variables.ts";

function scriptsOf(
  context: Context,
  text: Expression,
  setting: Setting,
  line: number,
  dialect = context.dialect,
): Script[] {
  return textsToRun(context, text).flatMap((one) => {
    if (!hasHole(one) || /\w/.test(withoutHoles(one)))
      return parseScript(new Cursor(GRAMMAR, one, dialect, line), setting);
    noteGap(context, { ...sqlGap("sql-computed-statement", {}, context.statement.line), hidesAnything: true });
    for (const table of context.session.holes.get(one)?.reads ?? []) context.reads.add(table);
    return [];
  });
}

/** A bind is kept under its colon, so that in `k = :k` it does not hide the column. */
function bindKey(name: string): string {
  return (/^\w/.test(name) ? `:${name}` : name).toLowerCase();
}

/** Oracle's `:name`s in the order in which they stand. In a block, a name that stands twice counts once. */
function bindsIn(statements: readonly Statement[]): string[] {
  const names = distinctBy(statements, ({ start }) => start).flatMap(({ text }) =>
    [...text.replace(/'[^']*'|--.*/g, "").matchAll(/(?<![:\w]):(\w+)/g)].map(([, name = ""]) => name.toLowerCase()),
  );
  return statements.some(({ procedural }) => procedural) ? [...new Set(names)] : names;
}

function sideBySide(values: readonly Result[]): Result {
  const { rowset, reads } = anyOf(values);
  return { rowset: { outputs: values.flatMap((value) => value.rowset.outputs), rows: rowset.rows }, reads };
}

/** Runs the SQL in a string, once for each text that the string may have. */
export function resolveExecution(context: Context, execution: Execution, taken: Taken): Rowset {
  const { session, catalog, frame: outer } = context;
  const { script, text, server, dialect = context.dialect } = execution;
  const args = execution.args.map((argument) => passed(context, argument));
  const results: Result[] = [];
  for (const { statements, placeholders } of script
    ? [script]
    : scriptsOf(context, text, { procedural: "if a block" }, ELSEWHERE, dialect)) {
    const frame = innerFrame(context, {
      dialect,
      results: taken === "nothing" ? outer.results : results,
      ...(script ? { place: outer.place } : { borrowed: outer.borrowed && !outer.hasTexts }),
    });
    const binds = dialect === "oracle" ? bindsIn(statements) : undefined;
    for (const [at, { label, variable, table }] of args.entries()) {
      const bind = bindKey(label ?? (binds ?? placeholders)[at] ?? "");
      // Each use of one name takes an argument of its own, and the name stands for any of them.
      const earlier = frame.variables.get(bind);
      const names = label ? [bind, `@${label}`] : [bind, `$${at + 1}`, ...(binds ? [] : [`:${at + 1}`])];
      for (const name of names)
        frame.variables.set(
          name.toLowerCase(),
          earlier && binds && name === bind ? anyOf([earlier, variable]) : variable,
        );
      if (label && table) catalog.placeTemporary(tableNamed(label), table);
    }
    const remote =
      server === undefined
        ? undefined
        : { database: undefined, schemas: [], server: { name: server, foreign: execution.foreign } };
    if (remote || rulesOf(dialect).localTemporaries)
      catalog.within(remote, true, () => runStatements(session, frame, statements));
    else runStatements(session, frame, statements);
    const bound = binds?.map((name) => frame.variables.get(name)) ?? [];
    for (const [at, value] of bound.entries()) {
      const receiver = execution.args[at]?.isOutput && args[at]?.receiver;
      if (receiver && value) assign(context, [receiver], value);
    }
    // Those that no argument fills are what `RETURNING INTO` takes.
    const returned = bound.slice(args.length).filter((value) => value !== undefined);
    if (returned.length > 0) results.push(sideBySide(returned));
    for (const { label, receiver } of args) {
      const variable = label && frame.variables.get(label.toLowerCase());
      if (receiver && variable && dialect === "tsql") assign(context, [receiver], variable);
    }
    if (taken !== "nothing") results.push(...frame.returned);
    for (const found of frame.gaps) {
      if (found.target || taken === "nothing") outer.gaps.push(found);
      else noteGap(context, { ...found.gap, hidesAnything: found.gap.mentions === undefined });
    }
  }
  if (results.length === 0) return unknownRows();
  const { rowset, reads } = anyOf(results);
  for (const table of reads) context.reads.add(table);
  return rowset;
}

/** Runs a statement with computed names in the place where it stands. Its bare query's result goes to `results`. */
export function runTemplate(
  context: Context,
  text: Expression,
  setting: Setting,
  results = context.frame.results,
): void {
  const { session, frame, statement } = context;
  const own = innerFrame(context, { variables: frame.variables, returned: frame.returned, gaps: frame.gaps, results });
  for (const { statements } of scriptsOf(context, text, setting, frame.place ? ELSEWHERE : statement.line))
    runStatements(
      session,
      own,
      statements.map((one) => ({ ...one, arm: statement.arm })),
    );
}
