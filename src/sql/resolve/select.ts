import type { How } from "../../model/columns.ts";
import { type Expression, type Item, type Name, plainName, type Select, type Star, type Term } from "../syntax/tree.ts";
import { checkWidth, noteNamed, spendOnStar } from "./context.ts";
import { decideRows, nameOf, resolveValue, structOf } from "./expression.ts";
import { factsOfFunction } from "./functions.ts";
import { addRelation } from "./nested.ts";
import { NOTHING, newRows, type Value } from "./origins.ts";
import { alignedWith, atLine, column, emptyRowset, type Output, outputsNamed, type Rowset, renamed } from "./rowset.ts";
import { findSource, innerScope, resolveColumn, type Scope } from "./scope.ts";
import { spreadOutputs } from "./spread-items.ts";
import { expandStar, safePattern, spread } from "./star.ts";
import { partsOf } from "./subexpressions.ts";

function aggregates(expression: Expression): boolean {
  if (expression.kind === "call" && (expression.window || factsOfFunction(expression.name).aggregates)) return true;
  return partsOf(expression).some(aggregates);
}

function repeatedStar(expression: Expression): Star | undefined {
  if (expression.kind === "star") return expression.repeats ? expression : undefined;
  for (const part of partsOf(expression)) {
    const found = repeatedStar(part);
    if (found) return found;
  }
  return undefined;
}

/** In the alias of `COLUMNS('(.*)_kg')`, `\0` is a column's name and `\1` is what the first group matches in it. */
function namedAfter(output: Output, { alias }: Item, { pattern = "" }: Star): Output {
  if (!alias || output.kind === "star") return output;
  const groups = safePattern(pattern)?.exec(output.name.slice(0, 128));
  const text = alias.text.replace(/\\(\d)/g, (_, number: string) =>
    number === "0" ? output.name : (groups?.[Number(number)] ?? ""),
  );
  return column({ text, quoted: true }, output, output.line);
}

/** `max(COLUMNS(*))` is one column for each that the star gives, which alone feeds it. */
function repeatedOutputs(scope: Scope, item: Item, repeated: Star): Output[] {
  const picked = expandStar(scope, repeated, item);
  const { origins } = resolveValue(scope, item.expression, item);
  const owned = new Set(picked.flatMap((output) => output.origins.map((origin) => origin.leaf)));
  return picked.map((output) => {
    const own = new Set(output.origins.map((origin) => origin.leaf));
    return {
      ...namedAfter(output, item, repeated),
      members: undefined,
      origins: origins.filter((origin) => own.has(origin.leaf) || !owned.has(origin.leaf)),
      line: item.line,
    };
  });
}

/** ksqlDB counts unnamed expressions from 0, and passes over the numbers that its sources use. */
function nextKsqlName({ sources }: Scope, earlier: readonly Output[]): Name {
  const outputs = [...earlier, ...sources.flatMap(({ rowset }) => rowset.outputs)];
  const taken = new Set(outputs.map(({ name }) => name.toUpperCase()));
  let number = 0;
  while (taken.has(`KSQL_COL_${number}`)) number++;
  return plainName(`KSQL_COL_${number}`);
}

function unaliased(scope: Scope, item: Item, value: Value & Partial<Output>, earlier: readonly Output[]): Name {
  const { expression } = item;
  const written = nameOf(expression);
  if (scope.context.dialect === "ksql" && (written === undefined || expression.kind === "cast"))
    return nextKsqlName(scope, earlier);
  if (written === undefined) {
    const inner = expression.kind === "cast" ? expression.operand : expression;
    const byFunction = scope.context.catalog.rules.namedByFunction && inner.kind === "call";
    return plainName(byFunction ? inner.name.toLowerCase() : `_col_${earlier.length}`);
  }
  const qualifier = expression.kind === "column" && expression.parts.length === 2 ? expression.parts[0] : undefined;
  if (qualifier && scope.context.catalog.rules.prefixesJoined) {
    // ksqlDB puts the source's alias before a name that several sources of a join have.
    const holders = scope.sources.filter((source) => outputsNamed(source.rowset, written.toLowerCase()).length > 0);
    if (holders.length > 1) return plainName(`${qualifier.text}_${written}`);
  }
  // A copied column keeps the spelling of the schema or the subquery that it comes from.
  if (value.name !== undefined && value.key === written.toLowerCase())
    return { text: value.name, quoted: value.quoted ?? false };
  return (expression.kind === "column" && expression.parts.at(-1)) || plainName(written);
}

/** `stack(2, a, b, c, d) AS (x, y)` deals its values out in turn: `x` gets `a` and `c`. */
function stacked(scope: Scope, item: Item, position: number): Value | undefined {
  const { expression, aliases = [] } = item;
  if (expression.kind !== "call" || expression.name !== "STACK") return undefined;
  const args = expression.args.slice(1).filter((_, at) => at % aliases.length === position);
  return resolveValue(scope, { ...expression, args }, item);
}

function resolveItem(scope: Scope, item: Item, earlier: readonly Output[]): readonly Output[] {
  const { expression, line } = item;
  if (expression.kind === "star") {
    for (const name of expression.except)
      for (const { rowset } of scope.sources) noteNamed(scope.context, outputsNamed(rowset, name.text.toLowerCase()));
    const picked = expandStar(scope, expression, item);
    const all = expression.repeats ? picked.map((output) => namedAfter(output, item, expression)) : picked;
    const outputs = item.aliases ? renamed({ outputs: all, rows: scope.rows }, item.aliases).outputs : all;
    return spendOnStar(scope.context, outputs.length) ? outputs.map((output) => atLine(output, line)) : outputs;
  }
  const mayRepeat =
    scope.context.catalog.rules.repeatsColumns && expression.kind !== "column" && /^$|columns|\*/i.test(item.text);
  const repeated = mayRepeat ? repeatedStar(expression) : undefined;
  if (repeated) return repeatedOutputs(scope, item, repeated);
  // `a AS b, b AS a` swaps two columns: a bare name does not mean an alias that only renames.
  const renames =
    expression.kind === "column" &&
    scope.aliases?.get(expression.parts[0]?.text.toLowerCase() ?? "")?.expression.kind === "column";
  scope.prefersAliases = scope.context.catalog.rules.lateralAliases && !renames;
  const value = resolveValue(scope, expression, item);
  const spreadOut = expression.kind === "call" ? spreadOutputs(scope, item, expression, value) : undefined;
  if (spreadOut) return spreadOut;
  if (item.aliases) return item.aliases.map((name, at) => column(name, stacked(scope, item, at) ?? value, line));
  if (item.alias) {
    scope.aliases ??= new Map();
    scope.aliases.set(item.alias.text.toLowerCase(), { value, expression });
  }
  const output = column(item.alias ?? unaliased(scope, item, value, earlier), value, line);
  return [scope.context.session.steps && value.origins.length === 0 ? { ...output, text: item.text } : output];
}

/** ClickHouse lets an expression use an alias that the list defines further on, or that WITH defines. */
function allowLaterAliases(scope: Scope, items: readonly Item[]): (item: Item) => void {
  const pending = new Map(
    items.flatMap((item) => (item.alias ? [[item.alias.text.toLowerCase(), item] as const] : [])),
  );
  for (let at: Scope | undefined = scope; at; at = at.parent) {
    for (const [key, item] of at.scalars ?? []) if (!pending.has(key)) pending.set(key, item);
  }
  const resolved = new Map<string, Value>();
  scope.laterAlias = (key) => {
    const item = pending.get(key);
    if (item && pending.delete(key)) resolved.set(key, resolveValue(scope, item.expression, item));
    return resolved.get(key);
  };
  return (item) => {
    const key = item.alias?.text.toLowerCase() ?? "";
    pending.delete(key);
    resolved.delete(key);
  };
}

export function resolveItems(scope: Scope, items: readonly Item[], grouping?: Output[]): Output[] {
  const outputs: Output[] = [];
  const reach = scope.context.catalog.rules.namesAnyExpression ? allowLaterAliases(scope, items) : undefined;
  for (let position = 0, item = items[0]; item; item = items[++position]) {
    reach?.(item);
    const own = resolveItem(scope, item, outputs);
    const groups = grouping && !aggregates(item.expression) ? grouping : undefined;
    for (let at = 0, output = own[0]; output; output = own[++at]) {
      outputs.push(output);
      groups?.push(output);
    }
    if (item.expression.kind === "star") checkWidth(scope.context, outputs);
  }
  checkWidth(scope.context, outputs);
  return outputs;
}

export function decideByOutputs(scope: Scope, outputs: readonly Output[], how: How): void {
  for (const output of outputs)
    scope.rows.origins.addThrough(output.origins, how, { text: "", line: output.line ?? scope.context.statement.line });
}

/** GROUP BY and ORDER BY keys, which may be ordinals. In ORDER BY a bare name means a result column first. */
export function decideByKeys(
  scope: Scope,
  terms: readonly Term[],
  outputs: readonly Output[],
  how: "group" | "sort",
): void {
  for (let at = 0, term = terms[0]; term; term = terms[++at]) {
    const { expression } = term;
    let output: Value | undefined;
    if (expression.kind === "constant" && expression.token?.kind === "number") {
      const position = Number(expression.token.text);
      const open = outputs.findIndex((each) => each.kind === "star");
      output = open < 0 || position <= open ? outputs[position - 1] : alignedWith(outputs, outputs.length + 1)[open];
    } else if (how === "sort" && expression.kind === "column" && expression.parts.length === 1) {
      const key = expression.parts[0]?.text.toLowerCase();
      output = outputs.find((each) => each.key === key);
    }
    if (output) scope.rows.origins.addThrough(output.origins, how, term);
    else decideRows(scope, [term], how);
  }
}

/** After `SELECT o.id`, a bare `id` in GROUP BY or HAVING is that column. Where the engine allows no more, no other table has one. */
function settleSelected(scope: Scope, items: readonly Item[]): void {
  const selected = new Map<string, Extract<Expression, { kind: "column" }> | undefined>();
  for (let at = 0, item = items[0]; item; item = items[++at]) {
    const { expression, alias } = item;
    if (expression.kind !== "column" || !findSource(scope, expression.parts, expression.parts.length - 1)) continue;
    const key = expression.parts.at(-1)?.text.toLowerCase() ?? "";
    if (!alias || alias.text.toLowerCase() === key) selected.set(key, selected.has(key) ? undefined : expression);
  }
  selected.forEach((only, key) => {
    const name = only?.parts.at(-1);
    if (!only || !name || scope.shared?.has(key)) return;
    scope.shared ??= new Map();
    scope.shared.set(key, column(name, resolveColumn(scope, only.parts, only.line)));
  });
}

/** Spark's `GROUP BY window(at, '1 day')` makes a column `window`, whose start and end come from the time. */
function addTimeWindows(scope: Scope, keys: readonly Term[]): void {
  for (const key of keys) {
    const { expression } = key;
    if (expression.kind !== "call" || !/^(SESSION_)?WINDOW$/.test(expression.name)) continue;
    const name = plainName(expression.name.toLowerCase());
    const outputs = [{ ...column(name, resolveValue(scope, expression, key)), hidden: true }];
    scope.sources.push({ names: [], rowset: { outputs, rows: scope.rows } });
  }
}

function addOtherNames({ sources }: Scope, names: readonly Name[]): void {
  const rowset = sources[0]?.rowset ?? emptyRowset();
  for (const { text } of names) sources.push({ names: [text.toLowerCase()], rowset, qualifiedOnly: true });
}

export function resolveSelect(parent: Scope, select: Select): Rowset {
  const scope = innerScope(parent, newRows());
  scope.windows = select.windows;
  if (select.connects) scope.locals = new Map([["level", NOTHING]]);
  if (select.from) addRelation(scope, select.from);
  if (select.otherNames) addOtherNames(scope, select.otherNames);
  if (select.scalars)
    scope.scalars = new Map(select.scalars.map((item) => [item.alias?.text.toLowerCase() ?? "", item]));
  if (select.group?.some(({ expression }) => expression.kind === "call")) addTimeWindows(scope, select.group);
  const grouping: Output[] | undefined = select.groupsByAll ? [] : undefined;
  const outputs = resolveItems(scope, select.items, grouping);
  scope.prefersAliases = scope.context.catalog.rules.lateralAliases;
  decideRows(scope, select.where, "filter");
  scope.prefersAliases = true;
  if (scope.sources.length > 1 && (select.group?.length || select.having?.length)) settleSelected(scope, select.items);
  if (select.group) decideByKeys(scope, select.group, outputs, "group");
  if (select.distinct || grouping) decideByOutputs(scope, select.distinct ? outputs : (grouping ?? []), "group");
  decideRows(scope, select.having, "filter");
  if (select.order) decideByKeys(scope, select.order, outputs, "sort");
  if (select.ordersByAll) decideByOutputs(scope, outputs, "sort");
  const first = select.items[0];
  const only = scope.sources.length === 1 ? scope.sources[0]?.rowset : undefined;
  const schemaOf =
    select.items.length === 1 &&
    first?.expression.kind === "star" &&
    first.expression.except.length === 0 &&
    !first.expression.exceptQualified
      ? only?.schemaOf
      : undefined;
  const packed = select.packs && first ? [column(plainName("_col_0"), structOf(outputs, first))] : undefined;
  const row = select.unpacks && outputs[0]?.members ? outputs[0] : undefined;
  // A subquery in FROM has an empty scope of its own around it.
  const inSubquery = parent.sources.length > 0 || parent.locals !== undefined;
  return {
    outputs: inSubquery ? (packed ?? outputs) : row ? spread(row) : outputs,
    rows: scope.rows,
    base: scope.sources[0]?.rowset.base,
    schemaOf,
    index: undefined,
  };
}
