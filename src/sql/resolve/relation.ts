import { SQL_LIMITS } from "../limits.ts";
import type { Alias, Join, Name, Reference, Relation } from "../syntax/tree.ts";
import type { Table } from "./catalog.ts";
import { addGap } from "./context.ts";
import { decideRows } from "./expression.ts";
import { aliased } from "./from-item.ts";
import { resolveQuery } from "./nested.ts";
import { either, NOTHING, newRows, Origins, type Value } from "./origins.ts";
import { resolvePivot, resolveRecognize, resolveUnpivot } from "./reshape.ts";
import { column, emptyRowset, isOpen } from "./rowset.ts";
import { type FromItem, findCte, findSource, innerScope, listedColumn, type Scope, unlistedColumn } from "./scope.ts";
import { visibleOutputs } from "./star.ts";
import { asStep } from "./step-tables.ts";
import { resolveTableFunction, unnested } from "./table-function.ts";
import { rowsetOfWildcard } from "./wildcards.ts";

export function tableSource(table: Table, reference: Reference, alias: Alias): FromItem {
  return aliased(
    table.rowset,
    alias,
    reference.parts.map((part) => part.text.toLowerCase()),
  );
}

function isDual({ parts }: Reference): boolean {
  const last = parts.at(-1)?.text.toLowerCase();
  if (last === "sysdummy1") return true;
  return last === "dual" && (parts.length === 1 || parts[0]?.text.toLowerCase() === "sys");
}

/** In BigQuery and Redshift, `FROM orders o, o.items` unnests a column. */
function namesArray(scope: Scope, { parts }: Reference): boolean {
  const { dialect } = scope.context;
  if (parts.length < 2 || (dialect !== "bigquery" && dialect !== "redshift")) return false;
  const source = findSource(scope, parts, 1);
  return (
    source !== undefined &&
    (dialect === "bigquery" || source.formerly !== undefined || source.element !== undefined || !source.rowset.base)
  );
}

function namedSource(scope: Scope, reference: Reference, alias: Alias): FromItem {
  const { catalog, dialect, reads, statement } = scope.context;
  const { parts } = reference;
  // In DuckDB, `recurring.walk` is all that the recursive CTE `walk` has so far.
  const isBare =
    parts.length === 1 || (parts.length === 2 && dialect === "duckdb" && /^recurring$/i.test(parts[0]?.text ?? ""));
  const key = isBare && reference.kind === "table" ? parts.at(-1)?.text.toLowerCase() : undefined;
  const cte = key === undefined ? undefined : findCte(scope, key);
  if (cte) cte.used = true;
  if (cte?.rowset.returns) reads.add(cte.rowset.returns);
  if (cte && !cte.table) return aliased(cte.rowset, alias, [key ?? ""]);
  if (isDual(reference)) return aliased(emptyRowset(), alias);
  if (namesArray(scope, reference)) {
    const array = {
      expression: { kind: "column", parts, line: statement.line },
      text: "",
      line: statement.line,
    } as const;
    return unnested(scope, array, alias.name ?? parts.at(-1));
  }
  const covered = parts.at(-1)?.text.endsWith("*") ? rowsetOfWildcard(scope.context, reference) : undefined;
  if (covered) return aliased(covered, alias);
  const table = cte?.table ? catalog.given(cte.table) : catalog.find(reference);
  reads.add(table);
  if (scope.context.session.starColumns > SQL_LIMITS.starColumns)
    return aliased(
      table.unlisted,
      alias,
      parts.map((part) => part.text.toLowerCase()),
    );
  return tableSource(table, reference, alias);
}

/** Resolves a FROM clause apart from the scope's own sources, as one result. */
export function resolveApart(scope: Scope, relation: Relation): Scope {
  const inner = innerScope(scope, newRows());
  addRelation(inner, relation);
  return inner;
}

function sourceOf(scope: Scope, relation: Relation): FromItem {
  switch (relation.kind) {
    case "table":
      return namedSource(scope, relation.table, relation.alias);
    case "derived":
      return aliased(
        asStep(
          scope.context,
          resolveQuery(innerScope(scope, scope.rows), relation.query),
          relation.alias.name?.text ?? "subquery",
        ),
        relation.alias,
      );
    case "function":
      return resolveTableFunction(scope, relation);
    case "pivot":
      return resolvePivot(resolveApart(scope, relation.input), relation);
    case "unpivot":
      return resolveUnpivot(resolveApart(scope, relation.input), relation);
    case "recognize":
      return resolveRecognize(resolveApart(scope, relation.input), relation);
    case "joins": {
      const inner = resolveApart(scope, { ...relation, alias: { name: undefined, columns: [] } });
      return aliased({ outputs: visibleOutputs(inner), rows: inner.rows }, relation.alias);
    }
  }
}

function naturalNames(scope: Scope, left: readonly FromItem[], right: readonly FromItem[], line: number): Name[] {
  const [ours, theirs] = [left, right].map((sources) => sources.flatMap((source) => source.rowset.outputs));
  if (!ours || !theirs) return [];
  if (isOpen(ours) || isOpen(theirs)) addGap(scope.context, "sql-natural-join", {}, line);
  const keys = new Set(theirs.map((output) => output.key));
  const common = ours.filter((output) => output.kind === "column" && keys.delete(output.key));
  return common.map((output) => ({ text: output.name, quoted: output.quoted ?? false }));
}

/** Joins the sources from `middle` on to those from `start` to `middle`. */
export function applyJoin(scope: Scope, join: Join, start: number, middle: number): void {
  const { context, sources } = scope;
  decideRows(scope, join.on, "join");
  if (join.side === "inner" && join.using.length === 0) return;
  if (join.using.length > 0) {
    const [left, right] = [sources.slice(start, middle), sources.slice(middle)];
    for (const name of join.using === "natural" ? naturalNames(scope, left, right, join.line) : join.using) {
      const key = name.text.toLowerCase();
      const find = (side: readonly FromItem[]): Value =>
        listedColumn(context, side, name, join.line) ?? unlistedColumn(context, side, name, join.line) ?? NOTHING;
      const sides = [scope.shared?.get(key) ?? find(left), find(right)];
      const site = { text: `USING (${name.text})`, line: join.line };
      for (const side of sides) scope.rows.origins.addThrough(side.origins, "join", site);
      // An outer join's key has the value of the side it keeps, and is only matched with the other.
      const matched = join.side.startsWith("right") ? 0 : join.side === "left" || join.side === "semi" ? 1 : -1;
      const kept = sides.map((side, at) =>
        at === matched ? { origins: new Origins().addThrough(side.origins, "join", site).list } : side,
      );
      const listed = left.flatMap((source) => source.rowset.outputs).find((output) => output.key === key);
      scope.shared ??= new Map();
      scope.shared.set(key, {
        ...column(listed ? { text: listed.name, quoted: listed.quoted ?? false } : name, either(kept)),
        namedBy: listed?.namedBy,
      });
    }
  }
  if (join.side === "semi")
    scope.sources = sources.map((source, at) => (at < middle ? source : { ...source, qualifiedOnly: true }));
  else if (join.side === "right semi")
    scope.sources = sources.map((source, at) =>
      at < start || at >= middle ? source : { ...source, qualifiedOnly: true },
    );
}

function addSource(scope: Scope, source: FromItem): void {
  scope.sources.push(source);
  scope.rows.parents.push(source.rowset.rows);
}

export function addRelation(scope: Scope, relation: Relation): void {
  if (relation.kind !== "joins" || relation.alias.name) {
    addSource(scope, sourceOf(scope, relation));
    return;
  }
  const start = scope.sources.length;
  addRelation(scope, relation.first);
  for (let at = 0, join = relation.joins[0]; join; join = relation.joins[++at]) {
    const middle = scope.sources.length;
    addRelation(scope, join.right);
    applyJoin(scope, join, start, middle);
  }
}
