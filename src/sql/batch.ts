import { type ColumnEdgeKind, type How, kindOf } from "../model/columns.ts";
import { DIALECTS, type Dialect, dialectNamed } from "../model/dialects.ts";
import { addTo } from "../model/grouping.ts";
import { isRecord } from "../model/parsed.ts";
import { sqlLineage } from "./analyse.ts";
import type { Flow, SqlGap, SqlLineage, SqlOptions, TableName } from "./lineage.ts";

export interface BatchColumnEdge {
  readonly from: string;
  readonly to: string;
  readonly kind: ColumnEdgeKind;
  readonly how: How;
  readonly masking?: boolean;
  readonly unconfirmed?: boolean;
}

/** One line of `headwater sql --batch`. */
export interface BatchAnswer {
  /** As the case gave it, or null. */
  readonly id: unknown;
  /** The dialect that was taken. */
  readonly dialect?: Dialect;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly columns: readonly BatchColumnEdge[];
  readonly gaps: readonly Pick<SqlGap, "kind" | "code" | "message" | "line">[];
  readonly error?: string;
}

function columnNames(value: unknown): readonly string[] | undefined {
  if (isRecord(value)) return Object.keys(value);
  return Array.isArray(value) && value.every((name) => typeof name === "string") ? value : undefined;
}

/** A name finds its schema by its exact spelling, then in any case, then where one is the other's only suffix. */
function schemaFinder(
  schemas: ReadonlyMap<string, readonly string[]>,
): (table: TableName) => readonly string[] | undefined {
  let plain: Map<string, readonly string[]> | undefined;
  return ({ parts }) => {
    const name = parts.join(".");
    const exact = schemas.get(name);
    if (exact) return exact;
    plain ??= new Map([...schemas].map(([other, columns]) => [other.replace(/["`[\]]/g, "").toLowerCase(), columns]));
    const key = name.toLowerCase();
    if (plain.has(key)) return plain.get(key);
    const near = [...plain].filter(([other]) => other.endsWith(`.${key}`) || key.endsWith(`.${other}`));
    return near.length === 1 ? near[0]?.[1] : undefined;
  };
}

/** The options that a case asks for, or what is wrong with it. */
function optionsOf(input: Readonly<Record<string, unknown>>): SqlOptions | string {
  const texts = new Map<string, string>();
  for (const field of ["dialect", "default_db", "default_schema"]) {
    const value = input[field] ?? "";
    if (typeof value !== "string") return `"${field}" must be a string`;
    if (value !== "") texts.set(field, value);
  }
  const given = input.schema ?? {};
  if (!isRecord(given)) return '"schema" must map table names to lists of column names';
  const schemas = new Map<string, readonly string[]>();
  for (const name of Object.keys(given)) {
    const columns = columnNames(given[name]);
    if (!columns) return `"schema" must give a list of column names for ${name}`;
    schemas.set(name, columns);
  }
  // A dialect that is not among ours is detected like an absent one, and the answer says which was taken.
  return {
    dialect: DIALECTS.find((one) => one === texts.get("dialect")) ?? dialectNamed(texts.get("dialect") ?? ""),
    defaultDatabase: texts.get("default_db"),
    defaultSchema: texts.get("default_schema"),
    assumeSchema: false,
    schemaOf: schemaFinder(schemas),
  };
}

function nameOf({ parts }: TableName): string {
  return parts.length === 1 ? (parts[0] ?? "") : parts.join(".");
}

/** By the two tables and then the column that is read, the edges so far. */
type Seen = Map<string, Map<string, BatchColumnEdge[]>>;

function addEdges(flow: Flow, columns: BatchColumnEdge[], seen: Seen): void {
  const prefix = flow.target ? `${nameOf(flow.target)}.` : "";
  const inputs = new Map<TableName, { readonly start: string; readonly edges: Map<string, BatchColumnEdge[]> }>();
  flow.columns.forEach((edge) => {
    let input = inputs.get(edge.table);
    if (!input) {
      const start = `${nameOf(edge.table)}.`;
      input = { start, edges: seen.get(`${start}\0${prefix}`) ?? new Map() };
      seen.set(`${start}\0${prefix}`, input.edges);
      inputs.set(edge.table, input);
    }
    const { how, masking, unconfirmed } = edge;
    const to = prefix + (edge.to ?? "*");
    const kind = kindOf(how);
    if (input.edges.get(edge.from)?.some((known) => known.kind === kind && known.to === to)) return;
    const plain = { from: input.start + edge.from, to, kind, how };
    const marked =
      masking || unconfirmed ? { ...plain, ...(masking && { masking }), ...(unconfirmed && { unconfirmed }) } : plain;
    addTo(input.edges, edge.from, marked);
    columns.push(marked);
  });
}

function answerOf(id: unknown, lineage: SqlLineage): BatchAnswer {
  const inputs = new Set<string>();
  const outputs = new Set<string>();
  const columns: BatchColumnEdge[] = [];
  const seen: Seen = new Map();
  for (const flow of lineage.flows) {
    for (const input of flow.inputs) inputs.add(nameOf(input));
    if (flow.target) outputs.add(nameOf(flow.target));
    addEdges(flow, columns, seen);
  }
  for (const definition of lineage.definitions) outputs.add(nameOf(definition.table));
  const gaps = lineage.gaps.map(({ kind, code, message, line }) => ({ kind, code, message, line }));
  const { dialect, error } = lineage;
  return {
    id,
    dialect,
    inputs: [...inputs].sort(),
    outputs: [...outputs].sort(),
    columns,
    gaps,
    ...(error !== undefined && { error }),
  };
}

/** Answers one `sql --batch` case. A case that is not well formed gets an `error`. */
export function answerCase(input: unknown): BatchAnswer {
  const id = isRecord(input) ? (input.id ?? null) : null;
  const refused = (error: string): BatchAnswer => ({ id, inputs: [], outputs: [], columns: [], gaps: [], error });
  if (!isRecord(input)) return refused("a case must be a JSON object");
  if (typeof input.sql !== "string") return refused('a case needs "sql", a string');
  const options = optionsOf(input);
  return typeof options === "string" ? refused(options) : answerOf(id, sqlLineage(input.sql, options));
}
