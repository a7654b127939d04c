import { withMentions } from "../gaps.ts";
import { SQL_LIMITS } from "../limits.ts";
import { gapOfThrown, pastLimit } from "../refusal.ts";
import type { Action, Statement } from "../syntax/actions.ts";
import type { Query } from "../syntax/tree.ts";
import { defineRoutine, dropRoutine, runAssignment, runReturn } from "./bodies.ts";
import { resolveInvocation, unknownRows } from "./calls.ts";
import type { Table } from "./catalog.ts";
import { addGap, type Context, noteGap, type Result, type Write } from "./context.ts";
import { alterTable, defineAs, defineTable, transfer } from "./define.ts";
import { resolveExecution, runTemplate } from "./executions.ts";
import { drop, dropSchema, rename } from "./lifetime.ts";
import { newRows } from "./origins.ts";
import { resolveAlone } from "./query.ts";
import { isOpen, type Rowset } from "./rowset.ts";
import { resolveSemanticView } from "./semantic-view.ts";
import { type Frame, guardsOf, placed, type Session } from "./session.ts";
import { anyOf, assign, guarded, nothing } from "./variables.ts";
import { attach, generate, throughOutlets } from "./write-rules.ts";

export function isBare(query: Query): boolean {
  return query.kind === "with"
    ? isBare(query.body)
    : query.kind === "select" || query.kind === "set" || query.kind === "values";
}

function isModel({ session, statement }: Context): boolean {
  return statement.action === session.model?.action;
}

function defineModel(context: Context, rowset: Rowset, metrics?: readonly string[]): void {
  const { catalog } = context;
  if (!catalog.options.into) return;
  defineAs(context, catalog.given(catalog.options.into), rowset, { kind: "table", metrics });
  // A star that is not expanded may be a template's stand-in for fewer columns.
  if (!catalog.rules.refusesNamesakes || isOpen(rowset.outputs)) return;
  const names = new Set<string>();
  for (const { name, hidden } of rowset.outputs) {
    if (hidden) continue;
    if (names.has(name)) addGap(context, "sql-column-twice", { column: name });
    names.add(name);
  }
}

function runQuery(context: Context, query: Query): void {
  const { statement, reads, frame } = context;
  if (isModel(context)) defineModel(context, resolveAlone(context, query));
  else if (query.kind === "invocation" || query.kind === "execution") {
    if (query.kind === "invocation") resolveInvocation(context, query, "nothing");
    else resolveExecution(context, query, "nothing");
    if (reads.size > 0) note(context, undefined, "reads");
  } else {
    const rowset = resolveAlone(context, query);
    if (!isBare(query)) return;
    if (frame.results) frame.results.push({ rowset, reads });
    else context.writes.push({ statement, target: undefined, reads, outputs: rowset.outputs, rows: rowset.rows });
  }
}

function runRecovered(context: Context, action: Extract<Action, { kind: "recovered" }>): void {
  const { catalog, reads } = context;
  const { into } = catalog.options;
  for (const input of action.inputs) reads.add(catalog.find(input));
  const named = action.target && (action.temporary ? catalog.create(action.target, true) : catalog.find(action.target));
  const target = named ?? (into && isModel(context) ? catalog.given(into) : undefined);
  note(context, target, "recovered");
  noteGap(context, action.gap);
}

/** Records what a statement does to whole tables, with no columns. */
export function note({ statement, reads, writes }: Context, target: Table | undefined, mode: Write["mode"]): void {
  writes.push({ statement, target, reads, outputs: [], rows: newRows(), mode });
}

function runModelTemplate(context: Context, action: Extract<Action, { kind: "template" }>): void {
  const results: Result[] = [];
  runTemplate(context, action.text, action, results);
  const { rowset, reads } = anyOf(results);
  for (const table of reads) context.reads.add(table);
  if (results.length > 0) defineModel(context, rowset);
}

function run(context: Context, action: Action): void {
  const { catalog, variables, session, frame } = context;
  const changes = frame.borrowed ? [] : session.changes;
  switch (action.kind) {
    case "query":
      runQuery(context, action.query);
      break;
    case "create":
      defineTable(context, action, action.query && resolveAlone(context, action.query));
      break;
    case "semantic": {
      const rowset = resolveSemanticView(context, action);
      const metrics = action.fields.flatMap(({ name, isMetric }) => (isMetric ? name.text : []));
      if (action.table) defineAs(context, catalog.create(action.table, false), rowset, { kind: "view", metrics });
      else defineModel(context, rowset, metrics);
      break;
    }
    case "generate":
      generate(context, catalog.find(action.table), action.columns);
      break;
    case "attach":
      attach(context, catalog.find(action.table), catalog.find(action.parent), action.routes);
      break;
    case "transition":
      defineAs(context, catalog.create(action.table, true), resolveAlone(context, action.query), {
        kind: "view",
      });
      break;
    case "transfer":
      transfer(
        context,
        action.from.map((from) => catalog.find(from)),
        catalog.find(action.to),
        action.columns,
      );
      break;
    case "drop":
      drop(context, changes, action.table);
      break;
    case "drop-routine":
      dropRoutine(context, action);
      break;
    case "drop-schema":
      dropSchema(context, changes, action);
      break;
    case "truncate":
      note(context, catalog.peek(action.table), "clears");
      break;
    case "rename":
    case "swap":
      rename(context, changes, action);
      break;
    case "alter": {
      const table = catalog.find(action.table);
      if (!frame.borrowed || table.transient || table.borrowedBy) alterTable(context, table, action);
      break;
    }
    case "use":
      catalog.use(action.database, action.schemas);
      break;
    case "assign":
      runAssignment(context, action);
      break;
    case "fetch":
      assign(context, action.variables, variables.get(action.cursor.toLowerCase()) ?? nothing());
      break;
    case "define":
      defineRoutine(context, action.routine);
      break;
    case "rows":
      for (const name of ["new", "old"])
        if (!variables.has(name)) variables.set(name, { rowset: unknownRows(), reads: new Set() });
      break;
    case "type":
      break;
    case "return":
      runReturn(context, action.query);
      break;
    case "template":
      if (isModel(context)) runModelTemplate(context, action);
      else runTemplate(context, action.text, action);
      break;
    case "recovered":
      runRecovered(context, action);
      break;
    case "gap":
      noteGap(context, action.gap);
      break;
  }
}

/** The table that a statement's gaps are about. */
function targetOf({ writes, catalog, statement: { action } }: Context): Table | undefined {
  return writes.at(-1)?.target ?? (action.kind === "create" ? catalog.peek(action.table) : undefined);
}

function keepWrites({ session, frame, statement, named, writes }: Context): void {
  const guards = guardsOf(frame, statement.arm);
  for (const write of writes) {
    const { target, mode, outputs } = write;
    let kept = mode && mode !== "reads" ? write : { ...write, named };
    if (guards.length > 0 && target && !mode && !write.defines) {
      const { rowset, reads } = guarded({ rowset: { outputs, rows: write.rows }, reads: write.reads }, guards);
      kept = {
        ...kept,
        rows: rowset.rows,
        reads: new Set([...reads].filter((table) => table !== target || write.reads.has(table))),
      };
    }
    if (target?.transient) session.temporaryWrites++;
    session.writes.push(kept, ...throughOutlets(session.catalog, kept));
  }
}

/** Procedural code that reads no table may name constants and variables that were declared elsewhere. */
function onlyComputes(action: Action): boolean {
  if (action.kind !== "assign" && action.kind !== "return") return false;
  return (
    action.query?.kind === "select" &&
    !action.query.from &&
    !action.query.items.some(({ text }) => /\bfrom\b/i.test(text))
  );
}

export function runStatements(session: Session, frame: Frame, statements: readonly Statement[]): void {
  const { dialect, variables } = frame;
  let previous: { start: number; target: Table | undefined } | undefined;
  if (frame.calls.length > 0) {
    session.calledStatements += statements.length;
    if (session.calledStatements > SQL_LIMITS.calledStatements)
      throw pastLimit("script", SQL_LIMITS.calledStatements, "statements in what it calls");
  }
  for (const written of statements) {
    const statement = placed(written, frame);
    const context: Context = {
      dialect,
      catalog: session.catalog,
      variables,
      session,
      frame,
      statement,
      reads: new Set(),
      named: new Set(),
      writes: [],
      gaps: new Map(),
      steps: 0,
    };
    try {
      run(context, statement.action);
    } catch (thrown) {
      note(context, undefined, "recovered");
      noteGap(context, gapOfThrown(thrown, statement.line));
    }
    // The parser's gaps follow their statement as actions of their own.
    const target = targetOf(context) ?? (previous?.start === written.start ? previous.target : undefined);
    for (const gap of context.gaps.values()) {
      if (gap.kind === "unknown-column" && onlyComputes(statement.action)) continue;
      const line = frame.borrowed || gap.line < 1 ? statement.line : gap.line;
      frame.gaps.push({ gap: withMentions({ ...gap, line }, statement), target });
    }
    keepWrites(context);
    previous = { start: written.start, target };
  }
}
