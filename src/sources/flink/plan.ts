import { chainHow } from "../../model/column-paths.ts";
import type { How } from "../../model/columns.ts";

/** A vertex of a job's plan: a chain of operators, drawn as a tree. */
export interface PlanNode {
  readonly id: string;
  readonly description: string;
  readonly inputs?: readonly { readonly id: string }[];
}

interface Feed {
  /** A source table's name, dotted. */
  readonly table: string;
  readonly column: string;
  readonly how: How;
}

/** What comes out of an operator. */
interface Rows {
  readonly tables: readonly string[];
  /** Absent past an operator that is not known. */
  readonly fields?: readonly (readonly [name: string, feeds: readonly Feed[]])[];
  /** The columns that decide which rows there are. */
  readonly deciders: readonly Feed[];
}

export interface PlanFlow extends Rows {
  /** The table that is written, which newer sinks give without its qualifiers. */
  readonly sink: string;
}

const KEEPS_FIELDS =
  /^(?:WatermarkAssigner|ChangelogNormalize|Deduplicate|DropUpdateBefore|MiniBatchAssigner|ConstraintEnforcer|NotNullEnforcer|SinkMaterializer|Exchange|Sort|SortLimit|Limit|TemporalSort|StreamRecordTimestampInserter|Union)$/;
const SELECTS = /^(?:Calc|AsyncCalc|PythonCalc|\w*(?:Join|Aggregate)|(?:Window)?Rank)$/;
const ENTITIES: Readonly<Record<string, string>> = { lt: "<", gt: ">", quot: '"', amp: "&" };

/** A list's items, where commas within brackets and strings part nothing. */
function itemsOf(list: string): string[] {
  const items = [""];
  let depth = 0;
  for (const [token] of list.matchAll(/'w\$|'(?:[^']|'')*'|./gs)) {
    depth += /^[([]$/.test(token) ? 1 : /^[)\]]$/.test(token) ? -1 : 0;
    items.push(token === "," && depth === 0 ? "" : `${items.pop()}${token}`);
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

function attributesOf(text: string): Map<string, string> {
  const pairs = itemsOf(text).map((item) => /^(\w+)=\[(.*)\]$/s.exec(item));
  return new Map(pairs.flatMap((pair) => (pair ? [[pair[1] ?? "", pair[2] ?? ""] as const] : [])));
}

function feedsOf(expression: string, fields: NonNullable<Rows["fields"]>, how: How): Feed[] {
  const paths = expression.replace(/'w\$|'(?:[^']|'')*'/g, "").match(/[\p{L}_$][\p{L}\d_$.]*(?![\p{L}\d_$.(])/gu) ?? [];
  return paths.flatMap((path) => {
    const [name, ...inner] = path.split(".");
    return (fields.find(([own]) => own === name)?.[1] ?? []).map((feed) => ({
      ...feed,
      column: feed.how === "identity" ? [feed.column, ...inner].join(".") : feed.column,
      how: chainHow(feed.how, how),
    }));
  });
}

/** Of two fields with one name, the planner numbers the second: `id`, `id0`. */
function sideBySide(inputs: readonly Rows[]): NonNullable<Rows["fields"]> {
  const all = new Map<string, readonly Feed[]>();
  for (const [name, feeds] of inputs.flatMap(({ fields = [] }) => fields)) {
    let unique = name;
    for (let number = 0; all.has(unique); number++) unique = `${name}${number}`;
    all.set(unique, feeds);
  }
  return [...all];
}

function union(inputs: readonly Rows[]): Rows {
  const fields = inputs[0]?.fields?.map(
    ([name], position) => [name, inputs.flatMap((one) => one.fields?.[position]?.[1] ?? [])] as const,
  );
  const tables = [...new Set(inputs.flatMap((one) => one.tables))];
  return {
    tables,
    fields: inputs.every((one) => one.fields) ? fields : undefined,
    deciders: inputs.flatMap(({ deciders }) => deciders),
  };
}

function through(kind: string, attributes: ReadonlyMap<string, string>, inputs: readonly Rows[]): Rows {
  if (kind === "TableSourceScan") {
    const table = itemsOf(attributes.get("table")?.replace(/^\[|\]$/g, "") ?? "")
      .filter((part) => !part.includes("="))
      .join(".");
    const fields = itemsOf(attributes.get("fields") ?? "").map(
      (column) => [column, [{ table, column, how: "identity" }]] as const,
    );
    return { tables: [table], fields, deciders: [] };
  }
  const merged = union(inputs);
  const [select, lookedUp] = [attributes.get("select"), attributes.get("table")];
  if (kind === "LookupJoin" && lookedUp) return { tables: [...merged.tables, lookedUp], deciders: [] };
  const before = kind.endsWith("Join") && inputs.length === 2 && merged.fields ? sideBySide(inputs) : merged.fields;
  if (!before || !(KEEPS_FIELDS.test(kind) || (SELECTS.test(kind) && select !== undefined)))
    return { tables: merged.tables, deciders: [] };
  const deciding = (key: string, how: How): Feed[] => feedsOf(attributes.get(key) ?? "", before, how);
  const deciders = [
    ...merged.deciders,
    ...deciding("where", kind.endsWith("Join") ? "join" : "filter"),
    ...["groupBy", "partitionBy", "key"].flatMap((key) => deciding(key, "group")),
    ...deciding("orderBy", "sort"),
    ...deciding("window", "window"),
  ];
  const selected = itemsOf(select ?? "").map((item) => {
    const [, expression = item, name = item] = /^(.*) AS ([^\s()]+)$/s.exec(item) ?? [];
    const how = /^[\p{L}\d_$.]+$/u.test(expression)
      ? "identity"
      : kind.endsWith("Aggregate")
        ? "aggregation"
        : "transformation";
    return [name, feedsOf(expression, before, how)] as const;
  });
  return { tables: merged.tables, fields: select === undefined ? before : selected, deciders };
}

/** What each sink of a SQL job is fed. A DataStream job's plan names no tables, and gives nothing. */
export function flowsOf(nodes: readonly PlanNode[]): PlanFlow[] {
  const flows: PlanFlow[] = [];
  const done = new Map<string, Rows[]>();
  // Where a chain branches, the plan does not say which branch leads to which vertex, so only its tables are known.
  const inputFrom = (id: string): Rows => {
    const ends = done.get(id) ?? [];
    return ends.length === 1 ? union(ends) : { tables: union(ends).tables, deciders: [] };
  };
  const visit = ({ id, description, inputs = [] }: PlanNode): void => {
    if (done.has(id)) return;
    done.set(id, []);
    for (const node of nodes) if (inputs.some((input) => input.id === node.id)) visit(node);
    const lines = description
      .split("<br/>")
      .filter(Boolean)
      .map((line) => line.replace(/&(\w+);/g, (all, name: string) => ENTITIES[name] ?? all));
    const depths = lines.map((line) => (/^(?:[ :]{3})*[:+]- /.exec(line)?.[0].length ?? 0) / 3);
    const stack: (readonly Rows[])[] = [inputs.map((input) => inputFrom(input.id))];
    lines.forEach((line, position) => {
      const depth = depths[position] ?? 0;
      const [text, before] = [line.slice(depth * 3), stack[depth] ?? []];
      const [, kind = "", listed = ""] = /^(?:\[\d+\]:|Source: )?(\w+)(?:\[\d+\])?(?:\((.*)\))?$/s.exec(text) ?? [];
      const attributes = attributesOf(listed);
      const sink =
        /^(.+?)\[\d+\]: (?:Writer|Sink)/.exec(text)?.[1] ?? (kind === "Sink" ? attributes.get("table") : undefined);
      if (sink && before.length > 0) flows.push({ ...union(before), sink: sink.replace(/^Sink: /, "") });
      const rows = sink || before.length + attributes.size === 0 ? [] : [through(kind, attributes, before)];
      stack[depth + 1] = rows;
      if ((depths[position + 1] ?? 0) <= depth) done.get(id)?.push(...rows);
    });
  };
  for (const node of nodes) visit(node);
  return flows;
}
