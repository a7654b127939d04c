import type { Dialect } from "../../model/dialects.ts";
import { distinctBy } from "../../model/grouping.ts";
import { rulesOf } from "../dialect-rules.ts";
import type { SqlGap, SqlLineage, SqlOptions } from "../lineage.ts";
import type { Statement } from "../syntax/actions.ts";
import { Catalog } from "./catalog.ts";
import { definitionOf } from "./define.ts";
import { flowsOf } from "./flows.ts";
import { isStaging, lastingChanges } from "./lifetime.ts";
import { RESOLVER } from "./resolver.ts";
import { Routines } from "./routines.ts";
import { isBare, runStatements } from "./run.ts";
import { type FoundGap, newFrame, type Session } from "./session.ts";

function isResult({ action, text }: Statement): boolean {
  if (action.kind === "template") return /^(select|with|from|\()/i.test(text);
  return (
    (action.kind === "query" && isBare(action.query)) ||
    (action.kind === "recovered" && !action.target) ||
    (action.kind === "semantic" && !action.table)
  );
}

function isCall({ action }: Statement): boolean {
  return action.kind === "query" && (action.query.kind === "invocation" || action.query.kind === "execution");
}

export function runScript(
  statements: readonly Statement[],
  dialect: Dialect,
  options: SqlOptions,
  steps?: Session["steps"],
): { session: Session; found: readonly FoundGap[] } {
  const catalog = new Catalog(rulesOf(dialect), options);
  const session: Session = {
    resolver: RESOLVER,
    catalog,
    routines: new Routines(catalog),
    defined: [],
    routineSteps: [],
    writes: [],
    changes: [],
    model: options.into && (statements.findLast(isResult) ?? statements.findLast(isCall)),
    holes: new Map(),
    called: new Set(),
    steps,
    temporaryWrites: 0,
    calledStatements: 0,
    starColumns: 0,
  };
  const frame = newFrame(dialect);
  session.routines.announce(statements, dialect);
  runStatements(session, frame, statements);
  for (const table of catalog.tables)
    table.transient ||= table.written && isStaging(table) && session.writes.some((write) => write.reads.has(table));
  for (const { target } of options.unreadTemporary ? session.writes : [])
    if (target && !session.writes.some((write) => write.target !== target && write.reads.has(target)))
      target.transient = false;
  return { session, found: frame.gaps };
}

export function resolveScript(statements: readonly Statement[], dialect: Dialect, options: SqlOptions): SqlLineage {
  const { session, found } = runScript(statements, dialect, options);
  const { tables } = session.catalog;
  const { flows, gaps: starGaps } = flowsOf(session);
  const gaps = found.map(({ gap, target }): SqlGap => {
    const name = target && !target.transient ? target.name : options.into;
    return name ? { ...gap, target: name } : gap;
  });
  const definitions = tables.map(definitionOf).filter((definition) => definition !== undefined);
  return {
    dialect,
    flows,
    definitions,
    changes: lastingChanges(session.changes, definitions),
    routines: session.defined,
    ...(session.routineSteps.length > 0 && { routineSteps: session.routineSteps }),
    writeRules: tables
      .filter(({ stated, transient, dropped }) => stated.length > 0 && !transient && !dropped)
      .flatMap(({ name, stated }) => stated.map((rules) => ({ table: name, rules }))),
    gaps: distinctBy(
      [...gaps, ...starGaps],
      (gap) => `${gap.line} ${gap.message} ${gap.target?.parts} ${gap.mentions}`,
    ).sort((one, other) => one.line - other.line),
  };
}
