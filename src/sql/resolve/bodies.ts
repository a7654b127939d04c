import type { RoutineText } from "../../model/definitions.ts";
import { rulesOf } from "../dialect-rules.ts";
import type { Action, Routine } from "../syntax/actions.ts";
import type { Query, Reference } from "../syntax/tree.ts";
import { bind, tableNamed } from "./calls.ts";
import type { Context, Result } from "./context.ts";
import { runStatements } from "./nested.ts";
import { resolveAlone } from "./query.ts";
import { variableIn } from "./records.ts";
import { guardsOf, newFrame } from "./session.ts";
import { possibleTexts } from "./texts.ts";
import { asGuard, assign, assignField, guarded, holeFor, nothing, settled } from "./variables.ts";

/** A value that is just a cursor's or a record's name has all its columns. */
function resultOf(context: Context, query: Query, isShown = false): Result {
  const variable = context.variables.get(variableIn(query) ?? "");
  if (variable) return { rowset: variable.rowset, reads: variable.reads };
  const rowset = resolveAlone(context, query);
  const { reads, statement, frame, writes } = context;
  // The rows that a function returns are its columns, as those of a procedure's bare query are.
  const hasColumns = isShown && !rowset.outputs.some(({ name }) => name.startsWith("_col_"));
  if (reads.size > 0 && !frame.borrowed)
    writes.push({
      statement,
      target: undefined,
      reads,
      outputs: rowset.outputs,
      rows: rowset.rows,
      mode: hasColumns ? undefined : "reads",
    });
  // What a write returns comes from its table, which the write itself does not count as read.
  return { rowset, reads: rowset.returns ? new Set([...reads, rowset.returns]) : reads };
}

export function runAssignment(
  context: Context,
  { variables, query, decides, rowType }: Extract<Action, { kind: "assign" }>,
): void {
  const { frame, statement } = context;
  const result = query ? resultOf(context, query) : nothing();
  if (decides && statement.arm && result.reads.size > 0) frame.guards.set(statement.arm, [settled(asGuard(result))]);
  const select = query?.kind === "select" && query.items.length === variables.length ? query : undefined;
  const texts = variables.map((_name, at) => {
    const expression = select?.items[at]?.expression;
    // A statement may be put together from the rows of a table.
    const isBuilt =
      expression?.kind === "operation"
        ? expression.concatenates && /'/.test(select?.items[at]?.text ?? "")
        : expression?.kind === "call" && /^(FORMAT|CONCAT)$/.test(expression.name);
    if (expression && (!select?.from || isBuilt))
      return possibleTexts({ ...context, unknowns: select?.from && result }, expression);
    return query ? undefined : [];
  });
  assign(context, variables, result, texts);
  for (const key of rowType ? variables.map((name) => name.toLowerCase()) : [])
    context.variables.set(key, { ...(context.variables.get(key) ?? result), rowType });
}

export function runReturn(context: Context, query: Query): void {
  const { frame, statement } = context;
  const result = resultOf(context, query, query.kind !== "select" || query.from !== undefined);
  // A trigger's function may return a record of its own in place of NEW.
  const record = context.variables.has("new") ? variableIn(query) : undefined;
  for (const [name, value] of record && record !== "new" && record !== "old" ? context.variables : [])
    if (name.startsWith(`${record}.`)) assignField(context, `new${name.slice(name.indexOf("."))}`, value);
  if (result.rowset.outputs.length === 0) return;
  frame.returned.push(guarded(result, statement.arm ? guardsOf(frame, statement.arm) : []));
}

/** Only in PostgreSQL may triggers on two tables have one name. */
function tableOfTrigger({ dialect }: Context, table: Reference | undefined): string {
  return dialect === "postgres" ? (table?.parts.at(-1)?.text.toLowerCase() ?? "") : "";
}

function noteDefinition(context: Context, { kind, table, body, text }: Routine, definition: RoutineText): void {
  const { line, start, end } = context.statement;
  const [runs] = body.flatMap(({ action }) =>
    action.kind === "assign" && action.query?.kind === "invocation" && action.query.triggered
      ? [context.catalog.nameOf(action.query.routine).parts]
      : [],
  );
  context.session.routineSteps.push({
    line,
    start,
    end: context.frame.place ? end : Math.max(end, start + text.length),
    parts: definition.parts,
    definition,
    ...(kind === "trigger" && { table: tableOfTrigger(context, table) }),
    ...(runs && { runs }),
  });
}

export function dropRoutine(
  context: Context,
  { name, isTrigger, table }: Extract<Action, { kind: "drop-routine" }>,
): void {
  const { session, catalog, frame, statement } = context;
  if (frame.borrowed || frame.routine) return;
  const { line, start, end } = statement;
  const { parts } = catalog.nameOf(name);
  session.routineSteps.push({ line, start, end, parts, ...(isTrigger && { table: tableOfTrigger(context, table) }) });
}

/** Reads a routine's body as if it were called with values of which nothing is known. */
export function defineRoutine(context: Context, routine: Routine): void {
  const { session, catalog, dialect, frame: outer } = context;
  const { name, kind, text, temporary } = routine;
  const { defaults } = catalog;
  session.routines.add({ routine, dialect, defaults });
  if (outer.borrowed) return;
  // A caller in another file needs the type too.
  const type = session.routines.typeOf(routine);
  if (!temporary && kind !== "package") {
    const definition = {
      parts: catalog.nameOf(name).parts,
      text: type ? `${text};\n${type.text}` : text,
      dialect,
      database: defaults.database?.text,
      schema: defaults.schemas[0]?.text,
    };
    if (kind !== "trigger") session.defined.push(definition);
    noteDefinition(context, routine, definition);
  }
  const frame = newFrame(dialect, {
    // A package's variables are seen by its members.
    variables: new Map(rulesOf(dialect).packages ? outer.variables : []),
    routine: temporary ? outer.routine : name,
    running: routine,
    place: outer.place,
    gaps: outer.gaps,
    calls: outer.calls,
  });
  const transitions = session.routines.transitionsOf(routine);
  catalog.within(undefined, catalog.rules.localTemporaries || kind === "trigger" || transitions.length > 0, () => {
    for (const table of transitions) catalog.placeTemporary(table, catalog.empty(table));
    for (const parameter of routine.parameters) {
      const table = tableNamed(parameter.name);
      if (parameter.mode === "table") catalog.placeTemporary(table, catalog.empty(table));
      else if (parameter.mode !== "out") {
        const history = [{ texts: [holeFor(context, nothing())], arm: undefined, loop: undefined }];
        bind(frame, routine, parameter, { ...nothing(), history });
      }
    }
    runStatements(session, frame, routine.body);
  });
}
