import type { Outlet } from "../../model/definitions.ts";
import type { ColumnDefinition, Create } from "../syntax/actions.ts";
import { plainName } from "../syntax/tree.ts";
import type { Catalog, Table } from "./catalog.ts";
import type { Context, Write } from "./context.ts";
import { resolveValue } from "./expression.ts";
import { copyOf, newRows } from "./origins.ts";
import { column, type Output, type Rowset } from "./rowset.ts";
import { newScope } from "./scope.ts";
import { spelt } from "./target-columns.ts";

/** A column that is given a new formula loses the one that the script gave it before. */
function forgetFormulas(
  { session: { writes }, statement }: Context,
  table: Table,
  columns: readonly ColumnDefinition[],
): void {
  const keys = new Set(columns.flatMap(({ name, filled, formula }) => (filled && formula ? name.toLowerCase() : [])));
  if (keys.size === 0 || !/^alter\b/i.test(statement.text)) return;
  for (const [at, write] of writes.entries()) {
    if (write.computes && write.target === table)
      writes[at] = { ...write, outputs: write.outputs.filter(({ key }) => !keys.has(key)) };
  }
}

/** Notes the columns that the engine fills by itself, and the columns of the same row that it works them out from. */
export function generate(context: Context, table: Table, columns: readonly ColumnDefinition[]): void {
  const { catalog, statement, writes } = context;
  const { insertSkips } = catalog.rules;
  const skipped = columns.filter(
    ({ filled }) =>
      filled === "hidden" ||
      (filled === "computed" && insertSkips !== "nothing") ||
      (filled === "identity" && insertSkips === "identity and computed"),
  );
  const hidden = columns.flatMap(({ name, filled }) => (filled === "hidden" ? name : []));
  if (skipped.length > 0)
    table.stated.push({ skipped: skipped.map(({ name }) => name), ...(hidden.length > 0 && { hidden }) });
  if (hidden.length > 0) table.schema = table.schema && { ...table.schema };
  // Flink's computed columns belong to a name for a topic, and those of an external table read its files.
  if (context.dialect === "flink" || context.dialect === "ksql") return;
  const scope = newScope({ ...context, gaps: new Map() }, undefined, newRows());
  scope.sources.push({ names: table.name.parts.map((part) => part.toLowerCase()), rowset: table.rowset });
  const outputs = columns.flatMap(({ name, quoted, formula }) => {
    const origins = formula
      ? resolveValue(scope, formula.expression, formula).origins.filter(
          ({ unconfirmed, leaf }) =>
            !unconfirmed && (leaf.table !== table || leaf.name.toLowerCase() !== name.toLowerCase()),
        )
      : [];
    return origins.length > 0 ? column({ text: name, quoted }, { origins }, formula?.line) : [];
  });
  for (const [key, gap] of scope.context.gaps) if (gap.kind !== "unknown-column") context.gaps.set(key, gap);
  forgetFormulas(context, table, columns);
  if (table.transient) table.formulas.push(...outputs);
  else if (outputs.length > 0)
    writes.push({
      statement,
      target: table,
      reads: context.reads,
      outputs,
      rows: scope.rows,
      defines: true,
      computes: true,
    });
}

/** A parent shows its child's rows. With `routes`, the child is a partition, and rows written to the parent land in it. */
export function attach({ statement, writes }: Context, child: Table, parent: Table, routes: boolean): void {
  const known = parent.schema?.complete ? parent.rowset.outputs : undefined;
  const outputs = known?.map(({ name }) =>
    column({ text: name, quoted: true }, { origins: [copyOf(child.leaf([name], true))] }),
  );
  parent.written = true;
  writes.push({
    statement,
    target: parent,
    reads: new Set([child]),
    outputs: outputs ?? child.unlisted.outputs,
    rows: newRows(),
    mode: "copies",
    defines: true,
  });
  if (routes) parent.stated.push({ outlets: [{ parts: child.name.parts }] });
}

/** Notes the table behind a synonym, or behind a view that can be written through. */
export function noteOutlet(
  { catalog }: Context,
  view: Table,
  { isSynonym, isPlainView, query }: Create,
  rowset: Rowset,
): void {
  const body = query?.kind === "with" ? query.body : query;
  const isGrouped = body?.kind !== "select" || body.distinct || Boolean(body.group?.length) || body.groupsByAll;
  if (!isSynonym && (!isPlainView || !catalog.rules.updatableViews || isGrouped)) return;
  const names = view.rowset.outputs;
  const copied = rowset.outputs.map(({ origins: [only, ...more] }) =>
    only?.how === "identity" && more.length === 0 ? only.leaf : undefined,
  );
  const tables = new Set(copied.flatMap((leaf) => (leaf && !leaf.table.transient ? leaf.table : [])));
  const outlets = [...tables].map((table): Outlet => {
    const renamed = rowset.outputs.flatMap((output, at): NonNullable<Outlet["renamed"]> => {
      const here = names.length === copied.length ? (names[at]?.key ?? output.key) : output.key;
      const there = copied[at]?.table === table ? copied[at].name : null;
      return here === there?.toLowerCase() ? [] : [[here, there]];
    });
    return { parts: table.name.parts, ...(renamed.length > 0 && { renamed }) };
  });
  if (outlets.length > 0) view.stated.push({ outlets });
}

/** A view's column that gets another name still stands for the same column of the table behind it. */
export function renameInOutlets({ stated }: Table, from: string, to: string): void {
  const [before, after] = [from.toLowerCase(), to.toLowerCase()];
  for (const [at, rules] of stated.entries()) {
    const outlets = rules.outlets?.map((outlet): Outlet => {
      const names = new Map(outlet.renamed);
      const there = names.has(before) ? (names.get(before) ?? null) : from;
      names.delete(before);
      return { ...outlet, renamed: [...names.set(after, there)] };
    });
    if (outlets) stated[at] = { ...rules, outlets };
  }
}

function outputsIn(table: Table, { renamed }: Outlet, outputs: readonly Output[]): Output[] {
  const names = new Map(renamed);
  return outputs.flatMap((output) => {
    const name = names.has(output.key) ? names.get(output.key) : output.name;
    if (!name) return [];
    return output.kind === "star" ? output : column(spelt(table, plainName(name)), output, output.line);
  });
}

/** The further writes that the engine makes of one: into the table behind a view, into partitions, into computed columns. */
export function throughOutlets(catalog: Catalog, write: Write, passed: readonly Table[] = []): Write[] {
  const { target, mode, defines, renames } = write;
  if (!target || defines || renames || mode === "clears" || target.name.kind !== "table") return [];
  if (target.formulas.length > 0)
    return [{ ...write, reads: new Set([target]), outputs: target.formulas, rows: newRows() }];
  const outlets = target.writeRules.flatMap(({ outlets: own = [] }) => own);
  return outlets.flatMap((outlet, position) => {
    const table = catalog.given({ kind: "table", parts: outlet.parts });
    const outputs = outputsIn(table, outlet, write.outputs);
    const isTouched = outputs.length > 0 || (write.outputs.length === 0 && (position === 0 || !outlet.renamed));
    if (table === target || (mode === "copies" && write.reads.has(table)) || passed.includes(table) || !isTouched)
      return [];
    table.written = true;
    const landed = { ...write, target: table, outputs };
    return [landed, ...throughOutlets(catalog, landed, [...passed, target])];
  });
}
