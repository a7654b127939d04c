import { once } from "../../model/once.ts";
import { alsoReading, EMPTY, type Frame, obscured, originsIn, stacked } from "../../source-kit/frames/frame.ts";
import { connect, entryOf, navigate } from "./m-connectors.ts";
import type { Bindings, Expression } from "./m-syntax.ts";
import { applyStep } from "./m-tables.ts";
import { asTable, asTemplate, asText, computed, type Host, itemsIn, table, UNKNOWN, type Value } from "./m-values.ts";

export type Scope = (name: string) => Value | undefined;

/** The standard library's functions that reach no data of their own. Any other may be a connector. */
const PURE =
  /^(?:#\w+|(?:Table|List|Record|Text|Number|Date|DateTime|DateTimeZone|Time|Duration|Binary|Logical|Value|Type|Function|Splitter|Combiner|Replacer|Comparer|Character|Lines|Uri|Json|Csv|Parquet|Xml|Html|Int\d+|Byte|Currency|Decimal|Double|Single|Percentage|Guid|Error|Diagnostics)\.\w+|Excel\.Workbook)$/;
const WRITTEN_OUT = /^(?:#table|Table\.From(?:Rows|Records|List|Columns|Value))$/;
const MOST_CALLS = 20_000;

function callLibrary(name: string, args: readonly Value[], host: Host): Value {
  const connected = connect(name, args, host);
  if (connected) return connected;
  const [first, ...rest] = args;
  const from = asTable(first, host);
  if (name === "Table.Combine" && first?.kind === "list")
    return table(stacked(first.items.map((item) => asTable(item, host)?.frame ?? computed([item], host).read)));
  if (name === "Text.From" && first?.kind === "text") return first;
  if (name === "Text.Combine" && itemsIn(first).every(({ kind }) => kind === "text"))
    return {
      kind: "text",
      text: itemsIn(first)
        .map(asText)
        .join(asText(rest[0]) ?? ""),
    };
  if (name === "Text.Combine" && first?.kind === "list")
    return { ...computed(args, host), template: first.items.map(asTemplate).join(asText(rest[0]) ?? "") };
  const old = name === "Text.Replace" ? asText(rest[0]) : undefined;
  if (old && (first?.kind === "text" || (first?.kind === "computed" && first.template))) {
    const text = asTemplate(first).split(old).join(asTemplate(rest[1]));
    return first.kind === "text" && rest[1]?.kind === "text"
      ? { kind: "text", text }
      : { ...computed(args, host), template: text };
  }
  const next = from && name.startsWith("Table.") ? applyStep(name.slice("Table.".length), from, rest, host) : undefined;
  if (next) return next;
  if (!PURE.test(name)) host.gap("input-not-followed", { what: `Its call of ${name}` });
  const results = args.map((value) => (value.kind === "function" ? value.call([UNKNOWN, UNKNOWN]) : value));
  const result = computed(results, host);
  const givesTable = WRITTEN_OUT.test(name) || /^Table\.(?!RowCount|Column(?:Names)?$|To|Is|Has)/.test(name);
  if (!givesTable) return result;
  if (result.read.inputs.length > 0) host.gap("columns-not-followed", { what: name });
  return table(obscured(result.read));
}

function fieldOf(of: Value, name: string, host: Host): Value {
  if (of.kind === "record") return of.field(name) ?? UNKNOWN;
  if ((of.kind === "server" || of.kind === "file") && (name === "Data" || name === "Content" || name === "Items"))
    return of;
  const frame = asTable(of, host)?.frame;
  return frame ? { kind: "computed", origins: originsIn(frame, name), read: frame } : computed([of], host);
}

function operate(operator: string, operands: readonly Value[], host: Host): Value {
  const [left, right] = operands;
  if (operator !== "&" || !left || !right) return computed(operands, host);
  if (left.kind === "text" && right.kind === "text") return { kind: "text", text: left.text + right.text };
  if (left.kind === "list" && right.kind === "list") return { kind: "list", items: [...left.items, ...right.items] };
  const [first, second] = [asTable(left, host), asTable(right, host)];
  if (first && second) return table(stacked([first.frame, second.frame]));
  return { ...computed(operands, host), template: asTemplate(left) + asTemplate(right) };
}

/** Follows a query as far as that can be done without data. Steps are lazy, as they are in M. */
export function evaluate(whole: Expression, outermost: Scope, host: Host): Value {
  let calls = 0;
  const active = new Set<Expression>();
  const within = (bindings: Bindings, outer: Scope): { own: Scope; scope: Scope } => {
    const expressions = new Map(bindings);
    const own = once((name: string) => {
      const expression = expressions.get(name);
      // A step's own name means the outer one: `Source = Source`.
      return expression && visit(expression, (other) => (other === name ? outer(other) : scope(other)));
    }, UNKNOWN);
    const scope: Scope = (name) => own(name) ?? outer(name);
    return { own, scope };
  };
  const visit = (node: Expression, scope: Scope): Value => {
    const all = (nodes: readonly Expression[]): Value[] => nodes.map((one) => visit(one, scope));
    switch (node.kind) {
      case "text":
        return node;
      case "name": {
        const value = scope(node.name);
        if (!value && !/\.|^#|^(?:null|true|false|_)$/.test(node.name))
          host.gap("reference-missing", { what: `the query "${node.name}"` });
        return value ?? UNKNOWN;
      }
      case "list":
        return { kind: "list", items: all(node.items) };
      case "record":
        return { kind: "record", names: node.fields.map(([name]) => name), field: within(node.fields, scope).own };
      case "let":
        return visit(node.result, within(node.steps, scope).scope);
      case "function":
        return {
          kind: "function",
          text: node.text,
          call(args) {
            if (++calls > MOST_CALLS) throw new Error(`it makes more than ${MOST_CALLS} calls`);
            if (active.has(node)) return UNKNOWN;
            active.add(node);
            const result = visit(node.body, (name) =>
              node.parameters.includes(name) ? (args[node.parameters.indexOf(name)] ?? UNKNOWN) : scope(name),
            );
            active.delete(node);
            return result;
          },
        };
      case "call": {
        const { callee } = node;
        const value = callee.kind === "name" ? scope(callee.name) : visit(callee, scope);
        if (value?.kind === "function") return value.call(all(node.args));
        return callLibrary(callee.kind === "name" ? callee.name : "a computed function", all(node.args), host);
      }
      case "field":
        return fieldOf(visit(node.of, scope), node.name, host);
      case "item": {
        const [of, key] = [visit(node.of, scope), visit(node.key, scope)];
        if (of.kind === "file") return entryOf(of, key);
        const next = of.kind === "server" ? navigate(of, key) : undefined;
        if (next === UNKNOWN) host.gap("sql-computed-name", { thing: "table" });
        return next ?? (of.kind === "table" ? of : computed([of], host));
      }
      case "choice": {
        const branches = all(node.branches);
        const frames = branches.flatMap((branch) => asTable(branch, host)?.frame ?? []);
        const test = computed(all(node.test ? [node.test] : []), host);
        if (frames.length > 0) return table(alsoReading(stacked(frames), [test.read]));
        return computed([...branches, test], host);
      }
      case "operation":
        return operate(node.operator, all(node.operands), host);
    }
  };
  return visit(whole, outermost);
}

/** The rows that a query's result loads into a table. */
export function loaded(value: Value, host: Host): Frame {
  const frame = asTable(value, host)?.frame;
  if (frame) return frame;
  const { read } = computed([value], host);
  if (read.inputs.length === 0) return EMPTY;
  host.gap("columns-not-followed", { what: "the way that its result is computed" });
  return obscured(read);
}
