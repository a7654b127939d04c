import type { Arm } from "../syntax/actions.ts";
import { hole } from "../syntax/holes.ts";
import { plainName, type Reference } from "../syntax/tree.ts";
import type { Context, Given, Result, Variable } from "./context.ts";
import { either, newRows, Origins, originsOfRows } from "./origins.ts";
import { alignedWith, column, emptyRowset, isOpen, type Rowset, renamed } from "./rowset.ts";
import { guardsOf } from "./session.ts";
import { spelt } from "./target-columns.ts";

export function nothing(): Result {
  return { rowset: emptyRowset(), reads: new Set() };
}

/** A result that is any one of several, paired by position. */
export function anyOf(results: readonly Result[]): Result {
  const [first = nothing(), ...others] = results.toSorted((a, b) => b.rowset.outputs.length - a.rowset.outputs.length);
  if (others.length === 0) return first;
  const aligned = others.map(({ rowset }) => alignedWith(rowset.outputs, first.rowset.outputs.length));
  const outputs = first.rowset.outputs.map((output, at) => ({
    ...output,
    ...either([output, ...aligned.flatMap((each) => each[at] ?? [])]),
  }));
  return {
    rowset: { outputs, rows: newRows(...results.map(({ rowset }) => rowset.rows)) },
    reads: new Set(results.flatMap(({ reads }) => [...reads])),
  };
}

/** The same result, with what decides its rows in one list. A value that is handed on and on would drag all its past along. */
export function settled({ rowset, reads }: Result): Result {
  if (rowset.rows.parents.length === 0) return { rowset, reads };
  const rows = { origins: new Origins().addAll(originsOfRows(rowset.rows)), parents: [] };
  return { rowset: { ...rowset, rows }, reads };
}

/** A condition, as what decides rows. */
export function asGuard({ rowset, reads }: Result): Result {
  const origins = new Origins().addThrough(either(rowset.outputs).origins, "filter", undefined);
  return { rowset: { outputs: [], rows: { origins, parents: [rowset.rows] } }, reads };
}

/** The result, where it also depends on these conditions. */
export function guarded(result: Result, guards: readonly Result[]): Result {
  if (guards.length === 0) return result;
  const { rowset, reads } = anyOf([result, ...guards]);
  return { rowset: { outputs: result.rowset.outputs, rows: rowset.rows, base: result.rowset.base }, reads };
}

export function holeFor({ session: { holes } }: Context, result: Result): string {
  const text = hole(holes.size + 1);
  holes.set(text, result);
  return text;
}

export function isWithin(arm: Arm | undefined, outer: Arm | undefined): boolean {
  return arm === outer || (arm !== undefined && isWithin(arm.parent, outer));
}

function excludes(one: Arm | undefined, other: Arm | undefined): boolean {
  return (
    one !== undefined &&
    (one.rivals.some((rival) => rival !== one && isWithin(other, rival)) || excludes(one.parent, other))
  );
}

/** The strings that a variable may hold at a statement: those of its assignments, back to one that must have run. */
export function textsAt(
  name: string,
  { history }: Variable,
  { statement: { arm, loop }, assumed }: Context,
): readonly string[] | undefined {
  // An earlier round of the loop may have left anything.
  if (!history || (loop?.assigned.has(name) && history.at(-1)?.loop !== loop)) return undefined;
  const texts = new Set<string>();
  const assigned = new Set<Arm | undefined>();
  for (const given of history.toReversed()) {
    if (
      excludes(given.arm, arm) ||
      excludes(assumed, given.arm) ||
      [...assigned].some((one) => isWithin(given.arm, one))
    )
      continue;
    for (const text of given.texts) texts.add(text);
    let sure = given.arm;
    assigned.add(sure);
    while (sure?.rivals.at(-1)?.isElse && sure.rivals.every((rival) => assigned.has(rival))) {
      sure = sure.parent;
      assigned.add(sure);
    }
    if (isWithin(arm, sure) || (sure === assumed && isWithin(arm, assumed?.parent))) break;
  }
  return [...texts];
}

/** `NEW.total := ...` in a trigger changes the row that is being written. */
export function assignField(context: Context, name: string, { rowset, reads }: Result): void {
  const [, field] = /^new\.(.+)$/i.exec(name) ?? [];
  const target = context.variables.get("new")?.rowset.base;
  if (!field || !target) return;
  const outputs = [column(spelt(target, plainName(field)), either(rowset.outputs))];
  const others = new Set([...reads].filter((table) => table !== target));
  context.writes.push({ statement: context.statement, target, reads: others, outputs, rows: rowset.rows });
}

/** A record of a table's row type takes a result by position, under that table's names. */
function asRowOf({ catalog }: Context, rowType: Reference | undefined, rowset: Rowset): Rowset {
  const fields =
    rowType && rowset.outputs.length > 1 && !isOpen(rowset.outputs) ? catalog.find(rowType).rowset.outputs : [];
  if (fields.length !== rowset.outputs.length || isOpen(fields)) return rowset;
  return renamed(
    rowset,
    fields.map(({ name }) => ({ text: name, quoted: true })),
  );
}

/** Variables take a result's columns in order, and a lone one takes them all. `texts` has the strings of each. */
export function assign(
  context: Context,
  names: readonly string[],
  result: Result,
  texts: readonly (readonly string[] | undefined)[] = [],
): void {
  const { variables, statement, frame } = context;
  const { rowset, reads } = guarded(result, statement.arm ? guardsOf(frame, statement.arm) : []);
  const aligned = alignedWith(rowset.outputs, names.length);
  for (const [at, name] of names.entries()) {
    const output = aligned[at];
    const before = variables.get(name.toLowerCase());
    const own = {
      rowset:
        names.length === 1
          ? asRowOf(context, before?.rowType, rowset)
          : { outputs: output ? [output] : [], rows: rowset.rows },
      reads,
    };
    assignField(context, name, own);
    // Any branch may have run, so a variable keeps what it held before.
    const width = before?.rowset.outputs.length ?? 0;
    const keeps =
      before &&
      width > 0 &&
      (width === 1
        ? own.rowset.outputs.length <= 1 && before.rowset.outputs[0]?.kind === "column"
        : statement.arm && width === own.rowset.outputs.length);
    const given: Given = { texts: texts[at] ?? [holeFor(context, own)], arm: statement.arm, loop: statement.loop };
    const earlier = (before?.history ?? []).filter(({ arm }) => !isWithin(arm, statement.arm));
    variables.set(name.toLowerCase(), {
      ...settled(keeps ? anyOf([own, before]) : own),
      history: [...earlier, given],
      rowType: before?.rowType,
    });
  }
}
