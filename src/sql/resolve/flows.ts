import { pathUnder, sameColumn } from "../../model/column-paths.ts";
import { distinctBy } from "../../model/grouping.ts";
import { sqlGap } from "../gaps.ts";
import { SQL_LIMITS } from "../limits.ts";
import type { Flow, SqlColumnEdge, SqlGap } from "../lineage.ts";
import type { Reference } from "../syntax/tree.ts";
import type { Catalog, Table } from "./catalog.ts";
import { displayName, type Write } from "./context.ts";
import { unrolled } from "./loops.ts";
import { type Field, isDirect, isStar, type Origin, Origins } from "./origins.ts";
import type { Output } from "./rowset.ts";
import type { Session } from "./session.ts";
import { type Contents, emptyContents, lastingContents, renameStored, store, type Temporaries } from "./temporaries.ts";

/** What the writes so far have come to. */
interface Outcome {
  readonly temporaries: Temporaries;
  readonly flows: Map<Write, Flow>;
  /** What went into a temporary table and no further was still read. */
  readonly unread: Map<Table, Flow>;
  readonly gaps: SqlGap[];
  readonly called: ReadonlySet<Reference>;
}

function edgeOf(origin: Origin, to: string | null, line: number): SqlColumnEdge {
  const { leaf, how, site } = origin;
  const edge: { -readonly [K in keyof SqlColumnEdge]: SqlColumnEdge[K] } = {
    table: leaf.table.name,
    from: leaf.name,
    to,
    how,
    line: site && site.line > 0 ? site.line : line,
  };
  if (origin.masking) edge.masking = true;
  if (origin.unconfirmed) edge.unconfirmed = true;
  if (origin.except?.length && isStar(leaf)) edge.except = [...new Set(origin.except)];
  if (site?.text && how !== "identity")
    edge.expression =
      site.text.length > SQL_LIMITS.expression ? `${site.text.slice(0, SQL_LIMITS.expression - 1)}…` : site.text;
  return edge;
}

/** A table has each name once, so a star that cannot be expanded feeds no column that its definition names. */
function besideNamed(edge: SqlColumnEdge, named: readonly string[]): SqlColumnEdge {
  if (edge.to !== "*" || named.length === 0) return edge;
  const within = edge.from.endsWith(".*") ? edge.from.slice(0, -1) : "";
  return { ...edge, except: [...new Set([...(edge.except ?? []), ...named.map((name) => within + name)])] };
}

function edgesOf(write: Write, outputs: readonly Output[], rows: Origins): SqlColumnEdge[] {
  const targets = new Map<string, { name: string; origins: readonly Origin[]; line: number }>();
  const add = (field: Field, name: string, line: number): void => {
    const key = write.target ? name : name.toLowerCase();
    const known = targets.get(key);
    targets.set(
      key,
      known
        ? { ...known, origins: new Origins().addAll(known.origins).addAll(field.origins).list }
        : { name, origins: field.origins, line },
    );
    if (!field.members) return;
    for (const member of field.members.values())
      if (!member.name.startsWith("_field_")) add(member, `${name}.${member.name}`, line);
  };
  for (const output of outputs)
    add(output, output.name, output.line && output.line > 0 ? output.line : write.statement.line);
  const edges: SqlColumnEdge[] = [];
  const named =
    write.defines && targets.has("*") ? outputs.flatMap(({ kind, name }) => (kind === "column" ? name : [])) : [];
  let characters = 0;
  const keep = (edge: SqlColumnEdge): void => {
    characters += edge.expression?.length ?? 0;
    edges.push(characters > SQL_LIMITS.expressions ? { ...edge, expression: undefined } : edge);
  };
  targets.forEach(({ name, origins, line }) => {
    for (let at = 0, origin = origins[0]; origin; origin = origins[++at])
      keep(
        name === "*"
          ? besideNamed(edgeOf(origin, isDirect(origin.how) ? name : null, line), named)
          : edgeOf(origin, name, line),
      );
  });
  rows.list.forEach((origin) => {
    keep(edgeOf(origin, null, write.statement.line));
  });
  return edges;
}

function starGaps(write: Write, edges: readonly SqlColumnEdge[]): SqlGap[] {
  const stars =
    write.mode === "copies"
      ? []
      : edges.filter(
          ({ from, how }) => from[from.length - 1] === "*" && (from === "*" || from.endsWith(".*")) && isDirect(how),
        );
  if (stars.length === 0) return [];
  const lines = new Map(stars.map((edge) => [[...edge.table.parts, edge.from].join("."), edge.line]));
  const target = write.target ? { target: write.target.name } : {};
  return [...lines].map(([name, line]) => ({ ...sqlGap("sql-star", { star: name }, line), ...target }));
}

function unfilledGaps({ reads, target, statement }: Write): SqlGap[] {
  return [...reads]
    .filter((table) => table.transient && !table.defined && !table.written)
    .map((table) => ({
      ...sqlGap("sql-temporary-unfilled", { table: displayName(table) }, statement.line),
      ...(target && !target.transient ? { target: target.name } : {}),
    }));
}

/** What was written into a dropped column goes with it, unless the script has passed it on from there. */
function dropWritten({ flows }: Outcome, table: Table, name: string): void {
  const isDropped = (column: string | null): boolean =>
    column !== null && (sameColumn(column, name) || pathUnder(column, name) !== undefined);
  const isRead = ({ columns }: Flow): boolean =>
    columns.some((edge) => edge.table === table.name && (edge.from === "*" || isDropped(edge.from)));
  const written = [...flows].filter(([{ target }]) => target === table);
  if (written.length === 0 || [...flows.values()].some(isRead)) return;
  for (const [write, flow] of written) {
    const filled = flow.filled?.filter((column) => !isDropped(column));
    flows.set(write, { ...flow, columns: flow.columns.filter(({ to }) => !isDropped(to)), ...(filled && { filled }) });
  }
}

function renameWritten({ temporaries, flows }: Outcome, table: Table, name: string, to: string): void {
  const stored = temporaries.get(table);
  if (stored) renameStored(stored, name, to);
  for (const [write, flow] of flows) {
    if (write.target !== table) continue;
    const columns = flow.columns.map((edge) => (sameColumn(edge.to ?? "", name) ? { ...edge, to } : edge));
    flows.set(write, { ...flow, columns });
  }
}

function tableFlow({ statement }: Write, contents: Contents, catalog: Catalog): Flow {
  const { line, start, end, routine } = statement;
  return {
    line,
    start,
    end,
    inputs: [...new Set([...contents.reads].map((table) => table.name))],
    columns: [],
    through: [...contents.through],
    ...(routine ? { routine: catalog.nameOf(routine) } : {}),
    ...(contents.recovered ? { recovered: true } : {}),
  };
}

/** A statement in a loop has one flow, with all that any round moves. */
function withEarlierRound(flow: Flow, earlier: Flow | undefined): Flow {
  if (!earlier) return flow;
  return {
    ...flow,
    inputs: [...new Set([...earlier.inputs, ...flow.inputs])],
    through: [...new Set([...earlier.through, ...flow.through])],
    columns: distinctBy([...earlier.columns, ...flow.columns], (edge) =>
      JSON.stringify([edge.table, edge.from, edge.to, edge.how]),
    ),
  };
}

function namedBy({ named }: Write): Flow["named"] {
  return (
    named &&
    [...named].filter(({ table }) => !table.transient).map(({ table, name }) => ({ table: table.name, column: name }))
  );
}

function move(outcome: Outcome, write: Write, catalog: Catalog): void {
  const { temporaries, flows, unread, gaps } = outcome;
  const { target, mode } = write;
  const { contents, outputs } = lastingContents(write, temporaries);
  const flow = tableFlow(write, contents, catalog);
  for (const table of write.reads) unread.delete(table);
  const { routine } = write.statement;
  // A routine that the script calls is also read at that call, with the caller's temporary tables.
  if (!routine || !outcome.called.has(routine)) gaps.push(...unfilledGaps(write));
  if (target?.transient) {
    const stored = temporaries.get(target) ?? emptyContents();
    temporaries.set(target, stored);
    store(stored, contents, outputs);
    if (stored.reads.size > 0)
      unread.set(target, { ...flow, named: namedBy(write), inputs: [...stored.reads].map((table) => table.name) });
  } else if (mode === "reads") {
    if (flow.inputs.length > 0)
      flows.set(write, withEarlierRound({ ...flow, named: namedBy(write) }, flows.get(write)));
  } else {
    const columns = edgesOf(write, outputs, contents.rows);
    const named = contents.through.size === 0 ? namedBy(write) : undefined;
    const filled = target && !write.defines && !mode ? [...new Set(outputs.map(({ name }) => name))] : undefined;
    const whole = {
      ...flow,
      columns,
      ...(named && { named }),
      ...(filled && { filled }),
      ...(target && { target: target.name }),
    };
    flows.set(write, withEarlierRound(whole, flows.get(write)));
    gaps.push(...starGaps(write, columns));
  }
}

/** Turns the script's writes into flows between lasting tables. */
export function flowsOf({ writes, catalog, called }: Session): { flows: Flow[]; gaps: SqlGap[] } {
  const run = unrolled(writes);
  const outcome: Outcome = { temporaries: new Map(), flows: new Map(), unread: new Map(), gaps: run.gaps, called };
  for (const write of run.writes) {
    const { target, mode, renames } = write;
    if (target && renames?.to !== undefined) renameWritten(outcome, target, renames.name, renames.to);
    else if (target && renames) dropWritten(outcome, target, renames.name);
    else if (mode !== "clears") move(outcome, write, catalog);
    else if (target) outcome.temporaries.delete(target);
  }
  return {
    flows: [...outcome.flows.values(), ...outcome.unread.values()].sort((one, other) => one.start - other.start),
    gaps: distinctBy(outcome.gaps, (gap) => JSON.stringify(gap)),
  };
}
