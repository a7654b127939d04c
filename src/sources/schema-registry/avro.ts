import type { Column } from "../../model/columns.ts";
import { distinctBy } from "../../model/grouping.ts";
import { isRecord, textOf } from "../../model/parsed.ts";
import { type Format, MOST_COLUMNS, type Outline, pathTo, type SchemaDocument, tagsIn } from "./document.ts";

type Json = Readonly<Record<string, unknown>>;

/** A type with its names followed. `type` is `union`, a built-in type's name, or a name that is not defined. */
interface Type {
  readonly type: string;
  readonly json: Json;
  readonly name?: string;
  /** The namespace of the names inside it. */
  readonly namespace: string;
}

const BUILT_IN = /^(?:null|boolean|int|long|float|double|bytes|string|record|error|enum|array|map|fixed)$/;
const PROMOTIONS: Readonly<Record<string, readonly string[]>> = {
  int: ["long", "float", "double"],
  long: ["float", "double"],
  float: ["double"],
  string: ["bytes"],
  bytes: ["string"],
};

function fullName(name: string, namespace: string): string {
  return name.includes(".") || namespace === "" ? name : `${namespace}.${name}`;
}

function fieldsOf({ json }: Type): Json[] {
  return Array.isArray(json.fields) ? json.fields.filter(isRecord) : [];
}

/** The named types of a schema and of those that it refers to. */
class Types {
  readonly root: Type;
  readonly named = new Map<string, Type>();
  /** Names that are used and not defined. */
  readonly missing = new Set<string>();

  constructor({ text, references, record }: SchemaDocument) {
    const parsed: unknown = JSON.parse(text);
    for (const json of [...Object.values(references).map((one): unknown => JSON.parse(one)), parsed])
      this.#define(json, "");
    // A file may list the types that its last record needs.
    const listed = Array.isArray(parsed) && parsed.every(isRecord) ? parsed.at(-1) : parsed;
    this.root = this.named.get(record ?? "") ?? this.of(listed, "");
  }

  of(json: unknown, namespace: string): Type {
    if (Array.isArray(json)) return { type: "union", json: { branches: json }, namespace };
    if (!isRecord(json)) {
      const name = String(json);
      const found = BUILT_IN.test(name)
        ? undefined
        : (this.named.get(fullName(name, namespace)) ?? this.named.get(name));
      if (!found && !BUILT_IN.test(name)) this.missing.add(fullName(name, namespace));
      return found ?? { type: name, json: {}, namespace };
    }
    if (typeof json.type !== "string" || !BUILT_IN.test(json.type)) return this.of(json.type, namespace);
    if (!/^(?:record|error|enum|fixed)$/.test(json.type)) return { type: json.type, json, namespace };
    const name = fullName(String(json.name), typeof json.namespace === "string" ? json.namespace : namespace);
    return {
      type: json.type === "error" ? "record" : json.type,
      json,
      name,
      namespace: name.split(".").slice(0, -1).join("."),
    };
  }

  /** A union's branches, or an array's or a map's one type. */
  inside({ type, json, namespace }: Type): Type[] {
    const inner =
      type === "union" ? json.branches : type === "array" ? [json.items] : type === "map" ? [json.values] : [];
    return Array.isArray(inner) ? inner.map((one) => this.of(one, namespace)) : [];
  }

  #define(json: unknown, namespace: string): void {
    if (Array.isArray(json)) for (const one of json) this.#define(one, namespace);
    if (!isRecord(json)) return;
    const own = typeof json.type === "string" && BUILT_IN.test(json.type) ? this.of(json, namespace) : undefined;
    if (own?.name) this.named.set(own.name, own);
    const fields = own ? fieldsOf(own).map((field) => field.type) : [json.type];
    this.#define([...fields, json.items, json.values], own?.namespace ?? namespace);
  }
}

function describe(type: Type, types: Types): string {
  const inner = types.inside(type).filter((one) => one.type !== "null");
  if (type.type === "union") return inner.map((one) => describe(one, types)).join(" | ") || "null";
  if (type.type === "array" || type.type === "map") return `${type.type}<${inner.map((one) => describe(one, types))}>`;
  const { logicalType, precision, scale = 0 } = type.json;
  return logicalType === "decimal" ? `decimal(${precision},${scale})` : (textOf(logicalType) ?? type.type);
}

function outline(document: SchemaDocument): Outline {
  const types = new Types(document);
  const columns: Column[] = [];
  const visit = (type: Type, parent: string, above: readonly Json[]): void => {
    if (above.includes(type.json) || columns.length >= MOST_COLUMNS) return;
    for (const inner of types.inside(type)) visit(inner, parent, above);
    for (const field of type.type === "record" ? fieldsOf(type) : []) {
      const [own, name] = [types.of(field.type, type.namespace), pathTo(parent, String(field.name))];
      const nullable = own.type === "union" && types.inside(own).some((one) => one.type === "null");
      columns.push({ name, type: describe(own, types), nullable, description: textOf(field.doc), ...tagsIn(field) });
      visit(own, name, [...above, type.json]);
    }
  };
  visit(types.root, "", []);
  const { name: record, json } = types.root;
  return {
    record,
    description: textOf(json.doc),
    columns: distinctBy(columns, ({ name }) => name),
    missing: [...types.missing],
  };
}

function namesOf(json: Json): unknown[] {
  return [json.name, json.aliases].flat().map((name) => String(name).replace(/^.*\./, ""));
}

/** https://avro.apache.org/docs/current/specification/#schema-resolution */
function conflicts(readerDocument: SchemaDocument, writerDocument: SchemaDocument): string[] {
  const [readers, writers] = [new Types(readerDocument), new Types(writerDocument)];
  const check = (reader: Type, writer: Type, path: string, above: readonly Json[]): string[] => {
    const at = path === "" ? "the record" : `field ${path}`;
    const mismatch = [
      `${at} is written as ${describe(writer, writers)} and cannot be read as ${describe(reader, readers)}`,
    ];
    if (writer.type === "union") return writers.inside(writer).flatMap((branch) => check(reader, branch, path, above));
    if (reader.type === "union") {
      const tries = readers.inside(reader).map((branch) => ({ branch, found: check(branch, writer, path, above) }));
      if (tries.some(({ found }) => found.length === 0)) return [];
      return tries.find(({ branch }) => branch.type === writer.type)?.found ?? mismatch;
    }
    if (reader.type !== writer.type) return PROMOTIONS[writer.type]?.includes(reader.type) ? [] : mismatch;
    if (reader.name && !namesOf(reader.json).includes(namesOf(writer.json)[0])) {
      return [`${at} is written as ${writer.name} and read as ${reader.name}, which has no alias for it`];
    }
    if (reader.type === "fixed") return reader.json.size === writer.json.size ? [] : [`${at} differs in size`];
    if (reader.type === "enum") {
      const unknown = [writer.json.symbols].flat().filter((symbol) => ![reader.json.symbols].flat().includes(symbol));
      return unknown.length === 0 || "default" in reader.json
        ? []
        : [`${at} may hold ${unknown.join(", ")}, which the reader's enum lacks, and that has no default`];
    }
    const [[readInner], [writtenInner]] = [readers.inside(reader), writers.inside(writer)];
    if (readInner && writtenInner) return check(readInner, writtenInner, path, above);
    if (above.includes(reader.json)) return [];
    return fieldsOf(reader).flatMap((field) => {
      const inner = pathTo(path, String(field.name));
      const written = [field.name, field.aliases]
        .flat()
        .flatMap((name) => fieldsOf(writer).filter((one) => one.name === name))[0];
      if (!written) return "default" in field ? [] : [`field ${inner} is not written, and has no default`];
      return check(readers.of(field.type, reader.namespace), writers.of(written.type, writer.namespace), inner, [
        ...above,
        reader.json,
      ]);
    });
  };
  return check(readers.root, writers.root, "", []);
}

/** The full names of the types that a schema's text defines. */
export function avroTypesIn(text: string): string[] {
  return [...new Types({ format: "avro", text, references: {} }).named.keys()];
}

export const avro: Format = { outline, conflicts };
