import type { AssetName } from "../../model/assets.ts";
import { sameColumn } from "../../model/column-paths.ts";
import type { Outdating } from "../../model/definitions.ts";
import { byNumberedText } from "../../model/grouping.ts";
import type { SqlLogic } from "../../model/logic.ts";
import type { Definition, Flow, RoutineStep, SqlLineage, TableName } from "../../sql/index.ts";
import type { Known } from "./known.ts";
import { isLater, type Migration, migrationAt } from "./migration-order.ts";
import { placingBy } from "./moved-columns.ts";
import { routineStanding } from "./routine-versions.ts";
import { viewStanding } from "./view-versions.ts";

/** One file, and what the others say. */
interface Place {
  readonly file: string;
  readonly migration: Migration | undefined;
  outdatingOf(table: TableName): readonly Outdating[];
}

/** What this file tells the others of a table's columns. */
function outdatingBy(file: string, { alterations = [] }: Definition): Outdating | undefined {
  const columns = alterations.flatMap((step): NonNullable<Outdating["columns"]> => {
    if (step.kind === "add") return step.columns.map(({ name }) => ["add", name]);
    return step.kind === "drop" ? [["drop", step.name]] : [];
  });
  return columns.length > 0 ? { file, columns } : undefined;
}

function inOrder(one: Outdating, other: Outdating): number {
  return byNumberedText(one.file, other.file);
}

/** A later migration drops the column, or it is gone once all files have changed the table that this one creates. */
function isDropped({ file, migration }: Place, others: readonly Outdating[], name: string, creates: boolean): boolean {
  const stepsOf = ({ columns = [] }: Outdating): string[] =>
    columns.flatMap(([kind, column]) => (sameColumn(column, name) ? kind : []));
  const later = others.filter((other) => isLater(other.file, migration));
  if (later.flatMap(stepsOf).includes("drop")) return true;
  const counted = others.filter((other) => creates || inOrder(other, { file }) > 0);
  return counted.toSorted(inOrder).flatMap(stepsOf).at(-1) === "drop";
}

/** The flow without the formulas of generated columns that another file drops. */
function withoutDropped(place: Place, { definitions }: SqlLineage, flow: Flow): Flow {
  const { target, filled, columns } = flow;
  if (!target || filled || flow.inputs.length > 0 || columns.length === 0) return flow;
  const others = place.outdatingOf(target);
  const creates = definitions.some(({ table, altered }) => table === target && !altered);
  return { ...flow, columns: columns.filter(({ to }) => to === null || !isDropped(place, others, to, creates)) };
}

/** The lines that hold a definition and nothing else. */
function linesOf(text: string, { line, start, end }: RoutineStep): readonly [first: number, last: number] {
  const before = text.slice(text.lastIndexOf("\n", start) + 1, start);
  const [after = ""] = text.slice(end, end + 200).split("\n", 1);
  const last = line + text.slice(start, end).split("\n").length - 1;
  return [line + Number(/\w/.test(before)), last - Number(/\w/.test(after.replace(/--.*/, "")))];
}

/** Without all that these routines' bodies do. */
function withoutRoutines(lineage: SqlLineage, text: string, steps: readonly RoutineStep[]): SqlLineage {
  if (steps.length === 0) return lineage;
  const lines = steps.map((step) => linesOf(text, step));
  const isOutside = ({ start }: { start: number }): boolean =>
    !steps.some((step) => step.start <= start && start < step.end);
  const isOnOtherLine = ({ line }: { line: number }): boolean =>
    !lines.some(([first, last]) => first <= line && line <= last);
  return {
    ...lineage,
    flows: lineage.flows.filter((flow) => !flow.routine || isOutside(flow)),
    changes: lineage.changes.filter(isOnOtherLine),
    gaps: lineage.gaps.filter(isOnOtherLine),
  };
}

function withoutViews(lineage: SqlLineage, views: ReadonlySet<TableName | undefined>): SqlLineage {
  return {
    ...lineage,
    flows: lineage.flows.filter(({ target, filled }) => filled || !views.has(target)),
    definitions: lineage.definitions.filter(({ table }) => !views.has(table)),
    writeRules: lineage.writeRules.filter(({ table }) => !views.has(table)),
    gaps: lineage.gaps.filter(({ target }) => !views.has(target)),
  };
}

/** A file's lineage, less what other files have since replaced or dropped, and with what they need to know of this one. */
export function withoutOutdated(
  lineage: SqlLineage,
  { evidence: { file }, text, into }: SqlLogic,
  known: Known,
  assetOf: (table: TableName) => AssetName,
): SqlLineage {
  if (file === undefined || into) return lineage;
  const place: Place = {
    file,
    migration: migrationAt(file),
    outdatingOf: (table) => known.writeRulesOf(assetOf(table)).flatMap(({ outdates }) => outdates ?? []),
  };
  const routines = routineStanding(lineage.routineSteps ?? [], { file, text, dialect: lineage.dialect }, (parts) =>
    known.routinesOf({ ...assetOf({ kind: "table", parts }), job: true }),
  );
  const views = viewStanding({ ...place, text, lineage });
  const present = withoutViews(withoutRoutines(lineage, text, routines.outdated), views.outdated);
  const altered = lineage.definitions.flatMap((definition) => {
    const steps = [outdatingBy(file, definition), placingBy(file, definition)];
    return steps.flatMap((outdates) => (outdates ? { table: definition.table, outdates } : []));
  });
  const told = [...views.versions, ...altered].map(({ table, outdates }) => ({ table, rules: { outdates } }));
  return {
    ...present,
    flows: present.flows.map((flow) => withoutDropped(place, lineage, flow)),
    routines: routines.versions,
    writeRules: [...present.writeRules, ...told],
    gaps: [...present.gaps, ...views.gaps, ...routines.gaps],
  };
}
