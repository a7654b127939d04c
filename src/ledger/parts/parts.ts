import { deflateRawSync, inflateRawSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import type { Claim } from "../../model/claims.ts";
import { type Column, type ColumnEdge, DIRECT_WAYS, INDIRECT_WAYS } from "../../model/columns.ts";
import type { Gap } from "../../model/gaps.ts";
import { hashOf } from "../hash.ts";
import type { Tables } from "../store/tables.ts";
import { spellOut, withDittos } from "./ditto.ts";

/** What one source says about one subject. */
export interface UnpackedPart {
  readonly source: string;
  readonly environment: string;
  readonly claims: readonly Claim[];
  readonly gaps: readonly Gap[];
  /** Its gaps say that the scope's place could not be read. */
  readonly failed?: true;
}

/**
 * A part as it is stored, once, by its hash. `claims` holds what a walk over assets needs: its lists of columns
 * are empty and its evidence has no text. Those stay packed until a question asks for them.
 */
export interface Part extends UnpackedPart {
  readonly hash: string;
  /** A line of JSON for each claim. Once it has been stored, this is compressed where it is long, and `texts` always. */
  readonly columns: string | Uint8Array;
  readonly texts: string | Uint8Array | null;
  /** Where it is known without reading the part. */
  readonly outline?: Outline;
}

/** What a scan counts of a part. Assets, edges and lists of column edges are told by hashes. */
export interface Outline {
  readonly hasClaims: boolean;
  readonly holdsSchemaOrAlias: boolean;
  readonly hidesClaims: boolean;
  readonly assets: readonly number[];
  /** For each edge: its hash, that of its column edges, and their count. */
  readonly edges: readonly number[];
}

const WAYS = [...DIRECT_WAYS, ...INDIRECT_WAYS];
const [WAY_BITS, MASKING, UNCONFIRMED] = [15, 16, 32];
export const SAME_NAME = 0;
/** Shorter lines stay text: unzipping costs more than they would save. */
const WORTH_COMPRESSING = 600;

/** The lines of the parts in use: few, so that they die young. They are not kept by hash, which a purge leaves as it is. */
const unzipped = new LRUCache<Uint8Array, string>({ max: 64 });

export function zip(text: string): Buffer {
  // zlib hands back a view of a larger buffer, and Node's pool is one too: either would stay in memory with the part.
  return Buffer.from(new Uint8Array(deflateRawSync(text, { level: 2, memLevel: 6, chunkSize: 4000 })).buffer);
}

export function linesOf({ columns }: Pick<Part, "columns">): string {
  if (typeof columns === "string") return columns;
  let text = unzipped.get(columns);
  if (text === undefined) {
    text = inflateRawSync(columns, { chunkSize: 4000 }).toString();
    unzipped.set(columns, text);
  }
  return text;
}

type PackedColumn = [name: string, type?: string | null, rest?: Omit<Column, "name" | "type">];
export type PackedEdge = [from: string, to: string | null | 0, code: number, line?: number, except?: readonly string[]];
type Texts = ([evidence: string | null, expressions: (string | null)[]] | null)[];

function packColumn(column: Column): PackedColumn {
  const { name, type } = column;
  for (const key in column) {
    if (key === "name" || key === "type" || Reflect.get(column, key) === undefined) continue;
    const { name: _name, type: _type, ...rest } = column;
    return [name, type ?? null, rest];
  }
  return type === undefined ? [name] : [name, type];
}

export function packColumns(columns: readonly Column[]): string {
  return JSON.stringify(columns.map(packColumn));
}

/** Its way, and whether it masks or is unconfirmed, in six bits. */
export function codeOf({ how, masking, unconfirmed }: ColumnEdge): number {
  return WAYS.indexOf(how) | (masking ? MASKING : 0) | (unconfirmed ? UNCONFIRMED : 0);
}

export function isUnconfirmed(code: number): boolean {
  return (code & UNCONFIRMED) !== 0;
}

function packEdge(edge: ColumnEdge): PackedEdge {
  const { from, to, line, except } = edge;
  const code = codeOf(edge);
  const target = to === from ? SAME_NAME : to;
  if (except) return [from, target, code, line ?? 0, except];
  return line === undefined ? [from, target, code] : [from, target, code, line];
}

function packClaim(claim: Claim): { head: Claim; line: string; texts: Texts[number] } {
  if (claim.kind === "schema") {
    const line = claim.columns.length > 0 ? packColumns(claim.columns) : "";
    const { definition, ...head } = claim;
    return { head: { ...head, columns: [] }, line, texts: definition === undefined ? null : [definition, []] };
  }
  if (claim.kind !== "edge") return { head: claim, line: "", texts: null };
  const { text, ...evidence } = claim.evidence;
  const expressions = claim.columns?.some((edge) => edge.expression)
    ? claim.columns.map((edge) => edge.expression ?? null)
    : [];
  return {
    head: { ...claim, evidence, ...(claim.columns && { columns: [] }) },
    line: claim.columns?.length ? JSON.stringify(claim.columns.map(packEdge)) : "",
    texts: text === undefined && expressions.length === 0 ? null : [text ?? null, expressions],
  };
}

function headOf({
  source,
  environment,
  claims,
  gaps,
  failed,
}: Omit<UnpackedPart, "claims"> & { claims: readonly object[] }): string {
  return JSON.stringify({ source, environment, claims, gaps, failed });
}

export function pack(whole: UnpackedPart): Part {
  const packed = whole.claims.map(packClaim);
  const head = { ...whole, claims: packed.map((claim) => claim.head) };
  const columns = packed.map(({ line }) => line).join("\n");
  const texts = packed.some((claim) => claim.texts) ? JSON.stringify(packed.map((claim) => claim.texts)) : "";
  return { ...head, hash: hashOf(`${headOf(head)}\n${columns}\n${texts}`), columns, texts: texts || null };
}

export function partRow(part: Part): Tables["parts"] {
  const { hash, columns, texts } = part;
  const isText = typeof columns === "string" && columns.length < WORTH_COMPRESSING;
  const zipped = (given: string | Uint8Array): Uint8Array => (typeof given === "string" ? zip(given) : given);
  return {
    hash,
    head: headOf({ ...part, claims: withDittos(part.claims) }),
    columns: isText ? columns : "",
    texts: texts === null ? null : zipped(texts),
    zipped: isText ? null : zipped(columns),
  };
}

export function partOfRow({ hash, head, columns, texts, zipped }: Tables["parts"]): Part {
  const { source, environment, claims, gaps, failed }: UnpackedPart = JSON.parse(head);
  spellOut(claims);
  return { source, environment, claims, gaps, failed, hash, columns: zipped ?? columns, texts };
}

/** The packed columns or column edges of the part's claim at `position`: equal text means equal content. */
export function packedLine(part: Part, position: number): string {
  const lines = linesOf(part);
  let start = 0;
  for (let skipped = 0; skipped < position; skipped++) start = lines.indexOf("\n", start) + 1;
  const end = lines.indexOf("\n", start);
  return lines.slice(start, end === -1 ? undefined : end);
}

/** Whether the claim at `position` lists any columns. */
export function hasColumns(part: Part, position: number): boolean {
  return (part.claims.length === 1 && part.columns.length > 0) || packedLine(part, position) !== "";
}

export function columnsIn(part: Part, position: number): Column[] {
  return unpackColumns(packedLine(part, position));
}

export function unpackColumns(line: string): Column[] {
  const packed: PackedColumn[] = JSON.parse(line || "[]");
  return packed.map(({ 0: name, 1: type, 2: rest }) => {
    const column = type == null ? { name } : { name, type };
    return rest ? { ...column, ...rest } : column;
  });
}

export function packedEdgesIn(part: Part, position: number): PackedEdge[] {
  return JSON.parse(packedLine(part, position) || "[]");
}

/** How many column edges a packed line holds, without parsing it. */
export function countOfEdges(line: string): number {
  let count = line === "" ? 0 : 1;
  for (let at = line.indexOf('],["'); at >= 0; at = line.indexOf('],["', at + 1)) count++;
  return count;
}

export function unpackEdge({ 0: from, 1: to, 2: code, 3: line, 4: except }: PackedEdge): ColumnEdge {
  const edge: { -readonly [K in keyof ColumnEdge]: ColumnEdge[K] } = {
    from,
    to: to === SAME_NAME ? from : to,
    how: WAYS[code & WAY_BITS] ?? "transformation",
  };
  if (line) edge.line = line;
  if (code & MASKING) edge.masking = true;
  if (code & UNCONFIRMED) edge.unconfirmed = true;
  if (except) edge.except = except;
  return edge;
}

/** The column edges of an edge claim, without their expressions. */
export function columnEdgesIn(part: Part, position: number): ColumnEdge[] {
  return packedEdgesIn(part, position).map(unpackEdge);
}

function textsOf({ texts }: Part): Texts {
  return texts ? JSON.parse(typeof texts === "string" ? texts : inflateRawSync(texts).toString()) : [];
}

/** For each claim, the text that its evidence quotes. */
export function quotesIn(part: Part): (string | undefined)[] {
  return textsOf(part).map((texts) => texts?.[0] ?? undefined);
}

/** The `definition` of the schema claim at `position`. */
export function definitionIn(part: Part, position: number): string | undefined {
  return textsOf(part)[position]?.[0] ?? undefined;
}

/** The part whole, with its columns, expressions and evidence text. */
export function unpack(part: Part): UnpackedPart {
  const texts = textsOf(part);
  const claims = part.claims.map((claim, position): Claim => {
    const [text, expressions] = texts[position] ?? [null, []];
    if (claim.kind === "schema") {
      return { ...claim, columns: columnsIn(part, position), ...(text !== null && { definition: text }) };
    }
    if (claim.kind !== "edge") return claim;
    const columns = columnEdgesIn(part, position).map((edge, index) => {
      const expression = expressions[index];
      return expression ? { ...edge, expression } : edge;
    });
    const evidence = text === null ? claim.evidence : { ...claim.evidence, text };
    return { ...claim, evidence, ...(claim.columns && { columns }) };
  });
  return { source: part.source, environment: part.environment, claims, gaps: part.gaps, failed: part.failed };
}
