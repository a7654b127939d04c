import type { Claim, EdgeClaim, SchemaClaim } from "../../model/claims.ts";
import { columnEdgeKey } from "../../model/column-paths.ts";
import type { Column } from "../../model/columns.ts";
import { type DbtModel, SWITCHED_OFF } from "../../model/dbt.ts";
import { type Gap, gap, hidesClaims, textOf } from "../../model/gaps.ts";
import { addTo, distinctBy, sortedSet } from "../../model/grouping.ts";
import type { SqlLogic } from "../../model/logic.ts";
import { mentionsIn } from "../../model/mentions.ts";
import { isNarrow } from "../../model/name-patterns.ts";
import { nameKey } from "../../model/names.ts";
import { packLines } from "../../model/text-lines.ts";
import { ADAPTER, renderModel } from "../../templates/dbt/index.ts";
import { hasTemplateTags, type Rendering, renderTemplate, templateGap, type Variant } from "../../templates/index.ts";
import type { Known } from "./known.ts";
import { type Derived, namingOf, resolveSql } from "./sql.ts";

export function isTemplate({ dbt, text, lines }: SqlLogic): boolean {
  return lines !== undefined || dbt !== undefined || hasTemplateTags(text);
}

function isEdge(claim: Claim): claim is EdgeClaim {
  return claim.kind === "edge";
}

/** The numbers of a text's lines. */
function linesFrom(first: number, text: string): number[] {
  const numbers = [first];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) numbers.push(first + numbers.length);
  return numbers;
}

/** What one rendering gives, with each line number made that of the template's file. */
function resolveVariant({ sql, lines }: Variant, position: number, logic: SqlLogic, known: Known): Derived {
  const { line: first = 1, record } = logic.evidence;
  const inFile = (line: number): number => first - 1 + (lines[line - 1] ?? lines.at(-1) ?? 1);
  const evidence = {
    ...logic.evidence,
    line: 1,
    record: position === 0 ? record : `${record}, branch ${position + 1}`,
  };
  const { claims, gaps } = resolveSql({ ...logic, text: sql, evidence }, known);
  // The edges of one statement share its lines.
  let last = { text: "", textLine: 0, packed: "" };
  const linesOf = (text: string, textLine: number): string => {
    if (text !== last.text || textLine !== last.textLine)
      last = { text, textLine, packed: packLines(linesFrom(textLine, text).map(inFile)) };
    return last.packed;
  };
  const placed = (edge: EdgeClaim): EdgeClaim => {
    const { line = 1, textLine = 1, text } = edge.evidence;
    const quoted = text ?? edges.find((one) => one.evidence.line === line)?.evidence.text;
    const textLines = quoted === undefined ? undefined : linesOf(quoted, textLine);
    return {
      ...edge,
      ...(logic.dbt?.doubt && !edge.doubt && { doubt: logic.dbt.doubt }),
      ...(edge.columns && { columns: edge.columns.map((one) => ({ ...one, line: one.line && inFile(one.line) })) }),
      evidence: { ...edge.evidence, line: inFile(line), textLine: inFile(textLine), textLines },
    };
  };
  const edges = claims.filter(isEdge);
  return {
    claims: claims.map((claim) => (isEdge(claim) ? placed(claim) : claim)),
    gaps: gaps.map((one) => ({ ...one, line: one.line && inFile(one.line) })),
  };
}

function endsOf({ from, to }: EdgeClaim): string {
  return `${nameKey(from)}\t${nameKey(to)}`;
}

/** One key for the edge, and one for each of its column edges. */
function keysOf(edge: EdgeClaim): string[] {
  const ends = endsOf(edge);
  return [ends, ...(edge.columns ?? []).map((column) => `${ends}\t${columnEdgeKey(column)}`)];
}

function mergedSchema(schemas: readonly SchemaClaim[], isOpen: boolean): SchemaClaim[] {
  const [first] = schemas;
  if (!first) return [];
  const all = distinctBy(first.columns.concat(...schemas.slice(1).map(({ columns }) => columns)), ({ name }) =>
    name.toLowerCase(),
  );
  const columns = all.filter(({ name }) => !name.includes("{{"));
  const partial = isOpen || columns.length < all.length || schemas.some((one) => one.partial);
  return [{ ...first, columns, ...(partial && { partial }) }];
}

/** Whether an edge says something that the earlier ones between its ends do not. Most repeat one of them in order. */
function addsTo(earlier: readonly EdgeClaim[], { columns = [] }: EdgeClaim): boolean {
  const repeats = ({ columns: known = [] }: EdgeClaim): boolean =>
    columns.every(({ from, to, how }, at) => known[at]?.from === from && known[at].to === to && known[at].how === how);
  if (earlier.some(repeats)) return false;
  const keys = new Set<string>();
  for (const edge of earlier) for (const column of edge.columns ?? []) keys.add(columnEdgeKey(column));
  return earlier.length === 0 || columns.some((column) => !keys.has(columnEdgeKey(column)));
}

/** A later rendering keeps the edges that add something, and one that quotes its text. */
function mergedEdges(variants: readonly EdgeClaim[][]): EdgeClaim[] {
  if (variants.length < 2) return variants.flat();
  const seen = new Map<string, EdgeClaim[]>();
  return variants.flatMap((own) => {
    const kept = own.filter((edge, position) => position === 0 || addsTo(seen.get(endsOf(edge)) ?? [], edge));
    for (const edge of kept) addTo(seen, endsOf(edge), edge);
    return kept;
  });
}

/** All that any rendering gives. */
function merged(variants: readonly Derived[], isOpen: boolean): Derived {
  const edges = mergedEdges(variants.map(({ claims }) => claims.filter(isEdge)));
  const all = variants.flatMap(({ claims }) => claims.filter((claim) => !isEdge(claim)));
  const schemas = all.filter((claim) => claim.kind === "schema").filter(({ migration }) => !migration);
  const others = all.filter((claim) => claim.kind !== "schema" || claim.migration);
  const assets = new Set(schemas.map(({ asset }) => nameKey(asset)));
  return {
    claims: [
      ...edges,
      ...distinctBy(others, (claim) => JSON.stringify(claim)),
      ...[...assets].flatMap((key) =>
        mergedSchema(
          schemas.filter(({ asset }) => nameKey(asset) === key),
          isOpen,
        ),
      ),
    ],
    gaps: distinctBy(
      variants.flatMap(({ gaps }) => gaps),
      (one) => `${one.line} ${textOf(one)} ${one.mentions === undefined}`,
    ),
  };
}

function gapsOf({ problems }: Rendering, { text, evidence, into }: SqlLogic): Gap[] {
  const { file, line } = evidence;
  const looped = new Set(problems.flatMap(({ kind, name }) => (kind === "loop" ? name : [])));
  const causes = problems.filter(({ kind, name }) => kind !== "value" || !looped.has(name));
  // A model's template names its tables through `ref`. Any other may hold any table that it mentions.
  return causes.map((problem) =>
    templateGap(problem, {
      file,
      line,
      about: into,
      ...((!into || problem.kind === "failure") && { mentions: mentionsIn(text, "sql", line) }),
    }),
  );
}

/** A model's template, and the macros that it may call. */
function textsOf(text: string, { macros }: DbtModel): string[] {
  return [text, ...Object.values(macros).flatMap((own) => Object.values(own))];
}

function columnFinder(logic: SqlLogic, known: Known): (table: string) => readonly Column[] | undefined {
  const { assetOf } = namingOf(logic);
  return (table) => known.schemaOf(assetOf({ kind: "table", parts: table.replace(/["`]/g, "").split(".") }))?.columns;
}

/**
 * What dbt compiled, and what the other side of `is_incremental()` adds to it. Only what differs between our own
 * renderings of the two sides counts, so that nothing else in which we differ from dbt is added.
 */
function withOtherSide(logic: SqlLogic, model: DbtModel, compiled: string, known: Known): Derived {
  const built = resolveSql({ ...logic, text: compiled }, known);
  if (!textsOf(logic.text, model).some((text) => text.includes("is_incremental"))) return built;
  const renderings = [false, true].map((side) =>
    renderModel(logic.text, model, columnFinder(logic, known), { incremental: side }),
  );
  const evidence = { ...logic.evidence, record: `other side of is_incremental() in ${model.id}` };
  const sides = renderings.map(({ variants }) =>
    merged(
      variants.map((one, position) => resolveVariant(one, position, { ...logic, evidence }, known)),
      false,
    ),
  );
  const [compiledKeys, fullKeys, incrementalKeys] = [built, ...sides].map(
    ({ claims }) => new Set(claims.filter(isEdge).flatMap(keysOf)),
  );
  const isNew = (key: string): boolean => !compiledKeys?.has(key) && fullKeys?.has(key) !== incrementalKeys?.has(key);
  const added = sides.flatMap(({ claims }) =>
    claims.filter(isEdge).flatMap((edge): EdgeClaim[] => {
      const [whole = false, ...each] = keysOf(edge).map(isNew);
      const columns = edge.columns?.filter((_column, position) => each[position]);
      return whole || columns?.length ? [{ ...edge, columns }] : [];
    }),
  );
  const isUnread =
    renderings.some(({ problems }) => problems.some(({ kind }) => kind === "failure")) ||
    sides.some(({ gaps }) => gaps.some(({ kind }) => kind === "parse"));
  const unread = isUnread ? [gap("dbt-other-side", {}, { file: evidence.file, about: logic.into })] : [];
  return { claims: [...built.claims, ...added], gaps: [...built.gaps, ...unread] };
}

/** The edges from the tables that a model reads only when a variable is set. `read` is what it gives by default. */
function switchedEdges(logic: SqlLogic, model: DbtModel, read: readonly Claim[], known: Known): EdgeClaim[] {
  if (!model.switches) return [];
  const { variants } = renderModel(logic.text, model, columnFinder(logic, known), { open: model.switches });
  const evidence = { ...logic.evidence, record: `SQL of ${model.id} with its variables set` };
  const { claims } = merged(
    variants.map((one, position) => resolveVariant(one, position, { ...logic, evidence }, known)),
    false,
  );
  const tables = new Set(Object.values(logic.tables ?? {}).map(nameKey));
  for (const { from } of read.filter(isEdge)) tables.delete(nameKey(from));
  return claims.flatMap((claim) =>
    isEdge(claim) && tables.has(nameKey(claim.from)) ? { ...claim, doubt: claim.doubt ?? SWITCHED_OFF } : [],
  );
}

/** What a model gives on each warehouse that it asks about, where its own is only a guess from its SQL. */
function onOtherAdapters(
  logic: SqlLogic,
  model: DbtModel,
  known: Known,
): { rendering: Rendering; variants: Derived[] } {
  const { type: _type, ...target } = model.target;
  const rendering = renderModel(logic.text, { ...model, target }, columnFinder(logic, known));
  const asked = rendering.undecided?.has(ADAPTER) && rendering.variants.length > 1 ? rendering.variants : [];
  const variants = asked.map((one, position) => resolveVariant(one, position, { ...logic, dialect: "ansi" }, known));
  // Another warehouse's syntax may not parse, which says nothing of its lineage.
  return { rendering, variants: variants.filter(({ gaps }) => !gaps.some(hidesClaims)) };
}

/** The SQL of only one warehouse runs. It is a gap where it is not sure which, and that changes the lineage. */
function adapterGaps(logic: SqlLogic, own: { rendering: Rendering; variants: Derived[] }, known: Known): Gap[] {
  const { dbt, text, evidence, into } = logic;
  if (!dbt || own.rendering.problems.some(({ name }) => name === ADAPTER)) return [];
  const isGuessed = dbt.target.guessed === "type" && textsOf(text, dbt).some((one) => one.includes(ADAPTER));
  const { rendering, variants } = isGuessed ? onOtherAdapters(logic, dbt, known) : own;
  const line = rendering.undecided?.get(ADAPTER);
  if (line === undefined) return [];
  const lineages = new Set(variants.map(({ claims }) => sortedSet(claims.filter(isEdge).flatMap(keysOf)).join()));
  const place = { file: evidence.file, line: evidence.line, about: into };
  return lineages.size > 1 ? [templateGap({ kind: "value", name: ADAPTER, line }, place)] : [];
}

/** Whether a column may be one whose name the template computes, as `paid_eu` may be `paid_{{ region }}`. */
function computedNameTest({ variants }: Rendering): (column: string) => boolean {
  const names = variants.flatMap(({ sql }) => [...sql.matchAll(/\bas\s+["`]?(\w*)\{\{[^}]*\}\}(\w*)/gi)]);
  const ends = names.map(([, start = "", end = ""]) => [start.toLowerCase(), end.toLowerCase()] as const);
  return (column) =>
    column.includes("{{") ||
    ends.some(([start, end]) => column.toLowerCase().startsWith(start) && column.toLowerCase().endsWith(end));
}

/** Leaves out the gaps of the SQL that only repeat a problem of its rendering, and would blame the query for it. */
function ownGaps(gaps: readonly Gap[], rendering: Rendering, isModel: boolean): Gap[] {
  // An unknown macro is written as a call of a function.
  const calls = new Set(
    rendering.problems.flatMap(({ kind, name }) => (isModel && kind === "macro" ? name.replace(/\W/g, "_") : [])),
  );
  const isComputed = rendering.problems.length > 0 ? computedNameTest(rendering) : () => false;
  return gaps.filter(({ kind, params = {} }) => {
    if (kind === "unknown-column") return params.column === undefined || !isComputed(String(params.column));
    return kind !== "dynamic-sql" || !Object.values(params).some((one) => calls.has(String(one)));
  });
}

/** Where tables come from a listing of the warehouse, one gap that says which they may be stands for those that follow. */
function withListings(gaps: readonly Gap[], { listed = new Map() }: Rendering): readonly Gap[] {
  const listingOf = ({ code, params }: Gap): ReadonlySet<string> | undefined => {
    if (!/^(?:sql-placeholder|template-value|template-loop)$/.test(code)) return undefined;
    // A name may be made of several parts of one row, as the alias `{{ row.schema }}_{{ row.name }}` is.
    const patterns = listed.get(String(params?.name).replace(/^\{\{ ([\w.]+) \}\}(?:_\{\{ \1 \}\})*$/, "$1"));
    return patterns?.size && [...patterns].every(isNarrow) ? patterns : undefined;
  };
  const tables = gaps.filter((one) => one.code === "sql-placeholder" && listingOf(one));
  const [first] = tables;
  if (!first) return gaps;
  const among = [...new Set(tables.flatMap((one) => [...(listingOf(one) ?? [])]))].join(", ");
  const { file, line, about } = first;
  return [gap("template-listing", { among }, { file, line, about }), ...gaps.filter((one) => !listingOf(one))];
}

/** The claims that a Jinja template gives. A dbt model may ask for the columns of tables while it is rendered. */
export function resolveTemplate(logic: SqlLogic, known: Known): Derived {
  if (logic.lines) return resolveVariant({ sql: logic.text, lines: logic.lines }, 0, logic, known);
  const { text, dbt, includes } = logic;
  if (dbt?.compiled !== undefined) return withOtherSide(logic, dbt, dbt.compiled, known);
  const rendering = dbt ? renderModel(text, dbt, columnFinder(logic, known)) : renderTemplate(text, { includes });
  const variants = rendering.variants.map((one, position) => resolveVariant(one, position, logic, known));
  const { claims, gaps } = merged(variants, rendering.mayLackColumns);
  return {
    claims: [...claims, ...(dbt ? switchedEdges(logic, dbt, claims, known) : [])],
    gaps: [
      ...adapterGaps(logic, { rendering, variants }, known),
      ...withListings([...gapsOf(rendering, logic), ...ownGaps(gaps, rendering, dbt !== undefined)], rendering),
    ],
  };
}
