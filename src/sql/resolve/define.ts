import { type Alteration, applyAlteration } from "../../model/alterations.ts";
import type { Column } from "../../model/columns.ts";
import { moved } from "../column-order.ts";
import { fold } from "../dialect-rules.ts";
import type { Definition } from "../lineage.ts";
import type { Action, ColumnChange, ColumnDefinition, Create } from "../syntax/actions.ts";
import type { Defined, Schema, Table } from "./catalog.ts";
import type { Context } from "./context.ts";
import { spendOnStar } from "./context.ts";
import { copyOf, type Field, newRows } from "./origins.ts";
import { column, isOpen, type Output, type Rowset } from "./rowset.ts";
import { byPosition } from "./target-columns.ts";
import { attach, noteOutlet, renameInOutlets } from "./write-rules.ts";

function declaredColumns({ quoted, nested, filled, formula, ...own }: ColumnDefinition): Column[] {
  return [own, ...nested];
}

/** Adds a result column with the fields under it: those built in the query, or those of the column that it copies. */
function addResultColumns(columns: Column[], { members, origins }: Field, name: string): void {
  columns.push({ name });
  const only = origins.length === 1 ? origins[0] : undefined;
  if (members) for (const member of members.values()) addResultColumns(columns, member, `${name}.${member.name}`);
  else if (only?.how === "identity" && only.leaf.table.nested) {
    const prefix = `${only.leaf.name}.`;
    for (const each of only.leaf.table.schema?.columns ?? [])
      if (each.name.startsWith(prefix)) columns.push({ name: `${name}.${each.name.slice(prefix.length)}` });
  }
}

/** The outside tables behind a table's column names: itself, or those that it inherited them from in the script. */
function suppliers(table: Table | undefined): readonly Table[] {
  if (!table) return [];
  return table.defined ? table.defined.inherits : table.hasSchema ? [table] : [];
}

function distinctColumns(columns: readonly Column[]): Column[] {
  const seen = new Set<string>();
  return columns.filter(({ name }) => !seen.has(name) && seen.add(name));
}

/** Makes a query's result the table's definition and contents. */
export function defineAs(
  context: Context,
  table: Table,
  rowset: Rowset,
  facts: Omit<Defined, "inherits" | "line" | "start" | "end">,
  declared: readonly ColumnDefinition[] = [],
): void {
  let outputs: readonly Output[] = rowset.outputs;
  const names = declared.map(({ name, quoted }) => ({ text: name, quoted }));
  // MySQL adds a query's columns to the declared ones; elsewhere a list renames them.
  const adds = context.dialect === "mysql" && facts.kind === "table";
  if (names.length > 0 && !adds)
    outputs = [...byPosition(outputs, names), ...(isOpen(outputs) ? [] : outputs.slice(names.length))];
  const listed = outputs.filter((output) => output.kind === "column");
  const columns = declared.flatMap(declaredColumns);
  for (const output of listed) addResultColumns(columns, output, output.name);
  const schema: Schema = {
    columns: distinctColumns(columns),
    complete: !isOpen(outputs) || (names.length > 0 && !adds),
  };
  const inherits = [...new Set([...new Set(listed.map(({ namedBy }) => namedBy))].flatMap(suppliers))];
  const { line, start, end } = context.statement;
  table.schema = schema;
  noteDefined(context, table, { ...facts, inherits, line, start, end });
  table.written = true;
  const { statement, reads } = context;
  context.writes.push({ statement, target: table, reads: new Set(reads), outputs, rows: rowset.rows, defines: true });
}

function withCaseKept({ catalog, statement }: Context, columns: readonly Column[]): readonly Column[] {
  const rule = catalog.rules.columnCase;
  if (rule === "none" || (rule !== "exact" && !statement.text.includes('"'))) return columns;
  const isKept = (name: string): boolean =>
    rule === "exact"
      ? name !== name.toLowerCase()
      : name !== fold(name, false, rule) && statement.text.includes(`"${name}"`);
  return columns.map((one) => (isKept(one.name) ? { ...one, keepsCase: true } : one));
}

function noteDefined(context: Context, table: Table, defined: Defined): void {
  const { frame } = context;
  table.schema = table.schema && { ...table.schema, columns: withCaseKept(context, table.schema.columns) };
  const isOwn = table.defined !== undefined && !table.borrowedBy;
  if (frame.borrowed && isOwn) return;
  table.borrowedBy = frame.borrowed ? frame : undefined;
  table.defined = defined;
  table.stated.length = 0;
}

/** Hive and Spark keep a table's partition columns last, wherever its definition lists them. */
function withPartitionsLast({ catalog }: Context, table: Table, { partitionKeys = [], format = "" }: Create): void {
  const { schema } = table;
  if (!schema || partitionKeys.length === 0 || !catalog.rules.partitionsLast?.test(format)) return;
  const rank = ({ name }: Column): number =>
    partitionKeys.findIndex(({ text }) => text.toLowerCase() === name.toLowerCase());
  table.schema = { ...schema, columns: schema.columns.toSorted((a, b) => rank(a) - rank(b)) };
}

export function defineTable(context: Context, create: Create, rowset: Rowset | undefined): void {
  const { catalog, statement, reads, writes } = context;
  const like = create.like && catalog.find(create.like);
  const table = catalog.create(create.table, create.temporary);
  const kept = create.ifAbsent && table.defined !== undefined;
  if (kept && !rowset) return;
  const inherited = context.dialect === "flink" && !create.ownOptions ? like?.defined?.options : undefined;
  const merged = { ...inherited, ...create.options };
  const options = Object.keys(merged).length > 0 ? merged : undefined;
  const facts = { kind: create.what, description: create.description, options, topic: create.topic };
  const files = (create.locations ?? []).map((location) => catalog.find(location));
  if (rowset) {
    defineAs(context, table, rowset, facts, create.columns);
    withPartitionsLast(context, table, create);
    noteOutlet(context, table, create, rowset);
    for (const file of files)
      writes.push({
        statement,
        target: file,
        reads: new Set([table]),
        outputs: table.rowset.outputs,
        rows: newRows(),
        mode: "copies",
      });
    return;
  }
  const parents = (create.parents ?? []).map((parent) => catalog.find(parent));
  const all = [...parents, ...(like ? [like] : [])];
  const models = all.filter(({ schema }) => spendOnStar(context, schema?.columns.length ?? 0));
  const columns = distinctColumns([
    ...models.flatMap((model) => (model === like ? [] : (model.schema?.columns ?? []))),
    ...create.columns.slice(0, create.likeAt ?? 0).flatMap(declaredColumns),
    ...models.flatMap((model) => (model === like ? (model.schema?.columns ?? []) : [])),
    ...create.columns.slice(create.likeAt ?? 0).flatMap(declaredColumns),
  ]);
  const { line, start, end } = statement;
  const inherits = models.flatMap(suppliers);
  table.schema = {
    columns,
    complete:
      all.length > 0
        ? all.every((one) => models.includes(one) && one.schema?.complete)
        : columns.length > 0 && !create.inferred,
  };
  noteDefined(context, table, { ...facts, inherits, line, start, end });
  withPartitionsLast(context, table, create);
  if (like && create.partition) attach(context, table, like, true);
  else if (like && !table.transient) {
    reads.add(like);
    table.written = true;
    writes.push({ statement, target: table, reads, outputs: [], rows: newRows(), defines: true });
  }
  for (const parent of parents) attach(context, table, parent, false);
  // ClickHouse's Distributed and Buffer tables pass what they are given on to the table that they show.
  for (const { name } of files)
    if (name.kind === "table" && context.dialect === "clickhouse" && options?.engine)
      table.stated.push({ outlets: [{ parts: name.parts }] });
  if (files.length > 0) transfer(context, files, table, []);
}

/** Whole rows move from tables or files into another. */
export function transfer(
  context: Context,
  from: readonly Table[],
  target: Table,
  columns: Extract<Action, { kind: "transfer" }>["columns"],
): void {
  const known = target.schema?.complete
    ? target.rowset.outputs.map((output) => ({ text: output.name, quoted: true }))
    : [];
  const names = columns?.length ? columns : known;
  const outputs = from.flatMap((source): readonly Output[] => {
    if (source.schema?.complete || names.length === 0) return source.rowset.outputs;
    return names.map((name) => column(name, { origins: [copyOf(source.leaf([name.text], name.quoted))] }));
  });
  target.written = true;
  context.writes.push({
    statement: context.statement,
    target,
    reads: new Set(from),
    outputs,
    rows: newRows(),
    mode: "copies",
  });
}

function alterationOf(change: ColumnChange): Alteration {
  if (change.kind === "add") return { kind: "add", columns: declaredColumns(change.column) };
  const name = change.name.text;
  if (change.kind === "amend") return { kind: "amend", name, facts: change.facts };
  return change.kind === "drop" ? { kind: "drop", name } : { kind: "rename", name, to: change.to.text };
}

export function alterTable(
  context: Context,
  table: Table,
  { changes, moves = [], description }: Extract<Action, { kind: "alter" }>,
): void {
  const { line, start, end } = context.statement;
  if (table.defined && description !== undefined) table.defined = { ...table.defined, description };
  const own = changes.map(alterationOf);
  for (const step of own) {
    if (step.kind !== "rename" && step.kind !== "drop") continue;
    if (step.kind === "rename" ? !table.written : table.transient || context.statement.arm) continue;
    const { statement, reads } = context;
    context.writes.push({ statement, target: table, reads, outputs: [], rows: newRows(), renames: step });
  }
  for (const step of own)
    if (step.kind === "rename" && table.defined?.kind === "view") renameInOutlets(table, step.name, step.to);
  if (!table.defined && own.length + moves.length === 0 && description === undefined) return;
  const { schema } = table;
  table.schema = schema && { ...schema, columns: moves.reduce(moved, own.reduce(applyAlteration, schema.columns)) };
  const alterations = [...(table.altered?.alterations ?? []), ...own];
  if (!table.defined)
    table.altered = {
      ...table.altered,
      ...(description && { description }),
      line,
      start,
      end,
      alterations,
      ...(moves.length > 0 && { moves: [...(table.altered?.moves ?? []), ...moves] }),
      columns: alterations.reduce(applyAlteration, []),
    };
}

export function definitionOf(table: Table): Definition | undefined {
  const { defined, altered, name } = table;
  if (table.transient || table.dropped || table.borrowedBy) return undefined;
  if (!defined)
    return altered && { ...altered, table: name, kind: "table", complete: false, inherits: [], altered: true };
  const { kind, line, start, end, description, options, metrics, topic } = defined;
  const { columns = [], complete = false } = table.schema ?? {};
  const inherits = defined.inherits.map((each) => each.askedAs);
  return {
    table: name,
    kind,
    columns,
    complete,
    inherits,
    line,
    start,
    end,
    ...(description === undefined ? {} : { description }),
    ...(options ? { options } : {}),
    ...(topic && { topic }),
    ...(metrics && { metrics }),
  };
}
