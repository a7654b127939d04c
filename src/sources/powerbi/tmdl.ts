import { groupBy } from "../../model/grouping.ts";

/** An object (`measure Total = ...`) or a property (`dataType: int64`). */
export interface Node {
  readonly key: string;
  readonly name?: string;
  readonly value?: string;
  readonly description?: string;
  readonly children: Node[];
  readonly file: string;
  readonly line: number;
}

const NAME = String.raw`'(?:[^']|'')*'|[^\s=:'.]+`;
const DECLARATION = /^(\w+)(?:\s+('(?:[^']|'')*'|[^\s=:](?:[^=:]*[^\s=:])?))?\s*(?:([=:])\s*(.*))?$/s;

function unquote(name: string): string {
  return /^'.*'$/.test(name) ? name.slice(1, -1).replaceAll("''", "'") : name;
}

function indentOf(line: string): number {
  return line.trim() === "" ? Infinity : (/^[ \t]*/.exec(line)?.[0].replaceAll("\t", "    ").length ?? 0);
}

/** https://learn.microsoft.com/analysis-services/tmdl/tmdl-overview */
export function parseTmdl(text: string, file: string): Node[] {
  const lines = text.split("\n");
  const top: Node[] = [];
  const open: { indent: number; node: Node }[] = [];
  let description: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const [raw = "", line] = [lines[at], at + 1];
    const [indent, content] = [indentOf(raw), raw.trim()];
    if (content.startsWith("///")) description.push(content.slice(3).trim());
    if (content === "" || content.startsWith("//")) continue;
    const [, key, name, mark, rest] = DECLARATION.exec(content) ?? [];
    if (!key) throw new Error(`line ${line} is not TMDL`);
    let value = rest;
    if (mark === "=") {
      const isFenced = rest?.startsWith("```") ?? false;
      // An object's properties stand one level below it, and its expression two. A property has no such level.
      const deeper =
        rest === ""
          ? Math.max(indent + 1, indentOf(lines.slice(at + 1, at + 50).find((one) => one.trim()) ?? ""))
          : indent + 8;
      const least = name ? Math.min(deeper, indent + 8) : indent + 1;
      const body = isFenced ? [] : [rest];
      for (let next = lines[at + 1]; next !== undefined; next = lines[at + 1]) {
        if (!isFenced && indentOf(next) < least) break;
        at++;
        if (isFenced && next.trim() === "```") break;
        body.push(next);
      }
      value = body.join("\n").trim();
    } else if (rest && /^".*"$/.test(rest)) value = rest.slice(1, -1).replaceAll('""', '"');
    const node = {
      key,
      name: name ? unquote(name) : undefined,
      value,
      description: description.join("\n"),
      children: [],
      file,
      line,
    };
    description = [];
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    (open.at(-1)?.node.children ?? top).push(node);
    open.push({ indent, node });
  }
  return top;
}

function all(nodes: readonly Node[], key: string): Node[] {
  return nodes.filter((node) => node.key === key);
}

/** A node's own facts and its properties, under the keys that a `.bim` file uses. */
function plain({ name, description, file, line, value, children }: Node): Record<string, unknown> {
  const properties = children.filter((child) => child.name === undefined && child.children.length === 0);
  return {
    expression: value,
    ...Object.fromEntries(properties.map((one) => [one.key, one.value])),
    name,
    description,
    file,
    line,
  };
}

function nested(node: Node | undefined): Record<string, unknown> | undefined {
  if (node?.value?.startsWith("{")) return JSON.parse(node.value);
  return (
    node && Object.fromEntries(node.children.map((one) => [one.key, one.children.length > 0 ? nested(one) : one.value]))
  );
}

function partitionOf(node: Node): Record<string, unknown> {
  const [source] = all(node.children, "source");
  const given = Object.fromEntries((source?.children ?? []).map(({ key, value = "" }) => [key, unquote(value)]));
  return { ...plain(node), source: { type: node.value, expression: source?.value, ...given } };
}

function tableOf(parts: readonly Node[]): Record<string, unknown> {
  const children = parts.flatMap((part) => part.children);
  const [group] = all(children, "calculationGroup");
  return {
    ...Object.assign({}, ...parts.map(plain).reverse()),
    columns: all(children, "column").map(plain),
    measures: all(children, "measure").map(plain),
    hierarchies: all(children, "hierarchy").map(({ name, children: levels }) => ({
      name,
      levels: all(levels, "level").map((level) => ({
        name: level.name,
        column: unquote(all(level.children, "column")[0]?.value ?? ""),
      })),
    })),
    partitions: all(children, "partition").map(partitionOf),
    refreshPolicy: all(children, "refreshPolicy").map(plain)[0],
    calculationGroup: group && { calculationItems: all(group.children, "calculationItem").map(plain) },
  };
}

function relationshipOf(node: Node): Record<string, unknown> {
  const given = plain(node);
  const [[fromTable, fromColumn] = [], [toTable, toColumn] = []] = [given.fromColumn, given.toColumn].map((end) =>
    [...String(end).matchAll(new RegExp(NAME, "g"))].map(([name]) => unquote(name)),
  );
  return { ...given, fromTable, fromColumn, toTable, toColumn };
}

/** The nodes of all of a model's files, in the form of a `.bim` file's model. */
export function modelOfTmdl(given: readonly Node[]): unknown {
  const opened = (nodes: readonly Node[]): Node[] =>
    nodes.flatMap((node) => (/^(?:database|model|createOrReplace)$/.test(node.key) ? opened(node.children) : node));
  const nodes = opened(given);
  return {
    tables: [...groupBy(all(nodes, "table"), ({ name }) => name).values()].map(tableOf),
    expressions: all(nodes, "expression").map(plain),
    functions: all(nodes, "function").map(plain),
    dataSources: all(nodes, "dataSource").map((node) => ({
      ...plain(node),
      connectionDetails: nested(all(node.children, "connectionDetails")[0]),
    })),
    relationships: all(nodes, "relationship").map(relationshipOf),
  };
}
