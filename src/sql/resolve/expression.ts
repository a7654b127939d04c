import type { How } from "../../model/columns.ts";
import { holesIn } from "../syntax/holes.ts";
import type { Call, Expression, Member, Term, Window } from "../syntax/tree.ts";
import { plainName, selectAll, tableRelation } from "../syntax/tree.ts";
import { spend } from "./context.ts";
import {
  factsOfFunction,
  GENERATORS,
  isCommonFunction,
  isCondition,
  KEEPS_STRUCTURE,
  takesOrderedValue,
  takesRows,
} from "./functions.ts";
import { resolveQuery } from "./nested.ts";
import {
  doubted,
  either,
  extracted,
  type Field,
  fieldOf,
  isDirect,
  NOTHING,
  newRows,
  type Origin,
  Origins,
  originsOfRows,
  type Site,
  through,
  type Value,
} from "./origins.ts";
import { calleesOf, resolveOwnCall } from "./own-functions.ts";
import { column } from "./rowset.ts";
import { innerScope, isKnownColumn, resolveColumn, rowNamed, type Scope, variableValue } from "./scope.ts";
import { expandStar } from "./star.ts";
import { assign } from "./variables.ts";

/** Where the columns of an expression go, and in what role. */
interface Sink {
  readonly origins: Origins;
  readonly site: Site;
  readonly how: How;
  readonly masking: boolean;
}

/** The role of a part inside a whole. The outermost indirect role names it. */
function inRole(sink: Sink, how: How, masking = false): Sink {
  if (!isDirect(sink.how) || (how === "transformation" && !masking)) return sink;
  return {
    origins: sink.origins,
    site: sink.site,
    how: how === "transformation" ? sink.how : how,
    masking: sink.masking || masking,
  };
}

function pour(scope: Scope, origins: readonly Origin[], sink: Sink): void {
  spend(scope.context, origins.length);
  sink.origins.addThrough(origins, sink.how, sink.site, sink.masking);
}

function collectWindow(scope: Scope, window: Window, sink: Sink): void {
  let current: Window | undefined = window;
  for (let hops = 0; current && hops < 100; hops++) {
    collectAll(scope, current.keys, sink);
    current = current.base === undefined ? undefined : scope.windows?.get(current.base);
  }
}

function collectLambdas(scope: Scope, call: Call, sink: Sink): void {
  const elements = call.args.flatMap((argument) =>
    argument.kind === "lambda" ? [] : [resolveValue(scope, argument, sink.site)],
  );
  const element = extracted(either(elements), undefined);
  pour(scope, element.origins, sink);
  for (const argument of call.args) {
    if (argument.kind !== "lambda") continue;
    const inner = innerScope(scope, scope.rows);
    inner.locals = new Map(argument.parameters.map((parameter) => [parameter.text.toLowerCase(), element]));
    collect(inner, argument.body, sink);
  }
}

function collectClauses(scope: Scope, call: Call, sink: Sink, values: Sink): void {
  const { conditions, order } = call;
  if (conditions.length > 0) collectAll(scope, conditions, inRole(sink, "condition"));
  if (order.length > 0) collectAll(scope, order, takesOrderedValue(call.name) ? values : inRole(sink, "sort"));
  if (call.window) collectWindow(scope, call.window, inRole(sink, "window"));
}

/** In PL/SQL, `rows(i)` is an item of a collection, whose lineage is that of all its items. */
function collectionIn({ context }: Scope, expression: Expression): string | undefined {
  const isItem = context.catalog.rules.packages && expression.kind === "call" && !expression.qualifier;
  return isItem && context.variables.has(expression.name.toLowerCase()) ? expression.name : undefined;
}

/** A table's name alone, as an argument. Where its columns are unknown, only the function tells a row from a column. */
function rowArgument(scope: Scope, name: string, argument: Expression): Value | undefined {
  const row = argument.kind === "column" ? rowNamed(scope, argument) : undefined;
  if (!row || takesRows(name)) return row;
  if (isCommonFunction(name) || factsOfFunction(name).aggregates || argument.kind !== "column") return undefined;
  return { origins: doubted(either([row, resolveColumn(scope, argument.parts, argument.line)]).origins) };
}

/** Gives the fields of the result, where a function of the user's own returns a record. */
function collectCall(scope: Scope, call: Call, sink: Sink): Value["members"] {
  const { name, args } = call;
  const item = collectionIn(scope, call) && variableValue(scope, name);
  if (item) return void pour(scope, item.origins, sink);
  const { aggregates, masks } = factsOfFunction(name);
  const callees = calleesOf(scope.context, call);
  const values = inRole(sink, aggregates ? "aggregation" : "transformation", masks);
  const own = callees.length > 0 ? resolveOwnCall(scope, call, callees, sink.site) : undefined;
  if (own) pour(scope, own.origins, values);
  else if (args.some((argument) => argument.kind === "lambda")) collectLambdas(scope, call, values);
  else {
    for (let position = 0, argument = args[0]; argument; argument = args[++position]) {
      // `count(*)` counts rows and reads no column.
      const counts = argument.kind === "star" && !argument.repeats && name.startsWith("COUNT");
      const row = rowArgument(scope, name, argument);
      if (row) pour(scope, row.origins, values);
      else if (!counts)
        collect(scope, argument, isCondition(name, position, args.length) ? inRole(sink, "condition") : values);
    }
  }
  if (GENERATORS.has(name))
    for (const argument of args) collectInto(scope, scope.rows.origins, argument, "join", sink.site);
  collectClauses(scope, call, sink, values);
  return own?.members;
}

/** A value that was written into a statement's text keeps its lineage. */
function valueInHoles({ context, rows }: Scope, text = ""): Value {
  const results = holesIn(text).flatMap((hole) => context.session.holes.get(hole) ?? []);
  for (const { rowset, reads } of results) {
    rows.parents.push(rowset.rows);
    for (const table of reads) context.reads.add(table);
  }
  return either(results.flatMap(({ rowset }) => rowset.outputs));
}

function collect(scope: Scope, expression: Expression, sink: Sink): void {
  switch (expression.kind) {
    case "column":
      pour(scope, resolveColumn(scope, expression.parts, expression.line).origins, sink);
      break;
    case "constant":
      if (scope.context.session.holes.size > 0) pour(scope, valueInHoles(scope, expression.token?.text).origins, sink);
      break;
    case "operation":
      collectAll(scope, expression.operands, sink);
      break;
    case "cast":
      collect(scope, expression.operand, sink);
      break;
    case "case":
      collectAll(scope, expression.results, sink);
      collectAll(scope, expression.conditions, inRole(sink, "condition"));
      break;
    case "call":
      collectCall(scope, expression, sink);
      break;
    case "struct":
      for (const member of expression.members) collect(scope, member.value, sink);
      break;
    case "lambda":
      collect(scope, expression.body, sink);
      break;
    default:
      pour(scope, resolveValue(scope, expression, sink.site).origins, sink);
  }
}

function collectAll(scope: Scope, expressions: readonly Expression[], sink: Sink): void {
  const hasHoles = scope.context.session.holes.size > 0;
  for (let at = 0, each = expressions[0]; each; each = expressions[++at])
    if (hasHoles || each.kind !== "constant") collect(scope, each, sink);
}

function collectInto(scope: Scope, origins: Origins, expression: Expression, how: How, site: Site): void {
  collect(scope, expression, { origins, site, how, masking: false });
}

/** Notes that the terms decide the rows of the scope's result. */
export function decideRows(scope: Scope, terms: readonly Term[] | undefined, how: How): void {
  if (!terms?.length) return;
  for (let at = 0, term = terms[0]; term; term = terms[++at]) {
    // Where steps are kept, two conditions on one column stay apart.
    const rows = scope.context.session.steps ? newRows() : scope.rows;
    if (rows !== scope.rows) scope.rows.parents.push(rows);
    collectInto(scope, rows.origins, term.expression, how, term);
  }
}

export function structOf(fields: readonly Field[], site: Site): Value {
  const all = new Origins();
  for (const field of fields) all.addThrough(field.origins, "transformation", site);
  const named = fields.every((field) => field.name !== "*");
  return {
    origins: all.list,
    members: named ? new Map(fields.map((field) => [field.name.toLowerCase(), field])) : undefined,
  };
}

/** The name that an expression gives its column when it has no alias. */
export function nameOf(expression: Expression): string | undefined {
  if (expression.kind === "column") return expression.parts.at(-1)?.text;
  if (expression.kind === "cast") return nameOf(expression.operand);
  return expression.kind === "field" ? expression.path.at(-1) : undefined;
}

function resolveMembers(scope: Scope, members: readonly Member[], site: Site): Field[] {
  return members.flatMap(({ name, value }, at): readonly Field[] => {
    if (value.kind === "star") return expandStar(scope, value, site);
    const { origins, members: inner } = resolveValue(scope, value, site);
    return [{ origins, members: inner, name: name ?? nameOf(value) ?? `_field_${at + 1}` }];
  });
}

function resolveKeepingStructure(scope: Scope, call: Call, site: Site): Value {
  const value = either(
    call.args.map((argument) => rowArgument(scope, call.name, argument) ?? resolveValue(scope, argument, site)),
  );
  const how = factsOfFunction(call.name).aggregates ? "aggregation" : "transformation";
  const sink: Sink = { origins: new Origins(), site, how, masking: false };
  spend(scope.context, value.origins.length);
  collectClauses(scope, call, sink, sink);
  if (GENERATORS.has(call.name)) scope.rows.origins.addThrough(value.origins, "join", site);
  const lift = ({ origins }: Value): Origin[] =>
    new Origins().addAll(origins.map((origin) => through(origin, how, site, false, true))).addAll(sink.origins.list)
      .list;
  const members =
    value.members && new Map([...value.members].map(([key, member]) => [key, { ...member, origins: lift(member) }]));
  return { origins: lift(value), members };
}

/** The columns that an expression's value comes from. */
export function resolveValue(scope: Scope, expression: Expression, site: Site): Value {
  switch (expression.kind) {
    case "constant":
      return scope.context.session.holes.size > 0 ? valueInHoles(scope, expression.token?.text) : NOTHING;
    case "column":
      return resolveColumn(scope, expression.parts, expression.line);
    case "variable":
      return variableValue(scope, expression.name) ?? variableValue(scope, `:${expression.name}`) ?? NOTHING;
    case "cast":
      return extracted(resolveValue(scope, expression.operand, site), site);
    case "field": {
      const collection = collectionIn(scope, expression.base);
      if (collection)
        return resolveColumn(scope, [collection, ...expression.path].map(plainName), scope.context.statement.line);
      const { base, path } = expression;
      // In `:row.total`, a record of one column is not that column.
      const record = base.kind === "variable" ? variableValue(scope, base.name, true) : undefined;
      const isRecord = record?.members?.has(path[0]?.toLowerCase() ?? "") && !expression.extracts;
      const value = path.reduce(fieldOf, record && isRecord ? record : resolveValue(scope, base, site));
      return expression.extracts ? extracted(value, site) : value;
    }
    case "setting": {
      const value = resolveValue(scope, expression.value, site);
      const reads = new Set(value.origins.map(({ leaf }) => leaf.table));
      const rowset = { outputs: [column(plainName("value"), value)], rows: newRows() };
      assign(scope.context, [expression.variable], { rowset, reads });
      return value;
    }
    case "let": {
      const inner = innerScope(scope, scope.rows);
      inner.locals = new Map();
      for (const { name = "", value } of expression.members)
        inner.locals.set(name.toLowerCase(), resolveValue(inner, value, site));
      return resolveValue(inner, expression.body, site);
    }
    case "set": {
      const { name, line } = expression;
      if (isKnownColumn(scope, name, line)) return resolveColumn(scope, [name], line);
      return resolveValue(
        scope,
        { kind: "subquery", query: selectAll(tableRelation({ kind: "table", parts: [name] }), line), exists: false },
        site,
      );
    }
    case "struct":
      return structOf(resolveMembers(scope, expression.members, site), site);
    case "star":
      return { origins: either(expandStar(scope, expression, site)).origins };
    case "subquery": {
      const rowset = resolveQuery(scope, expression.query);
      if (expression.exists)
        return { origins: new Origins().addThrough(originsOfRows(rowset.rows), "condition", site).list };
      scope.rows.parents.push(rowset.rows);
      return either(rowset.outputs);
    }
    default: {
      const collection = collectionIn(scope, expression);
      if (collection) return variableValue(scope, collection) ?? NOTHING;
      if (
        expression.kind === "call" &&
        KEEPS_STRUCTURE.has(expression.name) &&
        expression.args.every((argument) => argument.kind !== "lambda")
      ) {
        return resolveKeepingStructure(scope, expression, site);
      }
      const origins = new Origins();
      const sink: Sink = { origins, site, how: "transformation", masking: false };
      if (expression.kind !== "call") collect(scope, expression, sink);
      const members = expression.kind === "call" ? collectCall(scope, expression, sink) : undefined;
      return { origins: origins.list, members };
    }
  }
}
