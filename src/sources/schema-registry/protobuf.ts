import protobufjs, { type Field, type Namespace, type Type } from "protobufjs";
import type { Column } from "../../model/columns.ts";
import { isRecord, textOf } from "../../model/parsed.ts";
import { type Format, MOST_COLUMNS, type Outline, pathTo, type SchemaDocument } from "./document.ts";

/** Scalars that share an encoding, so that one reads the other. An enum is a number too. */
const ENCODINGS = [
  ["int32", "uint32", "int64", "uint64", "bool"],
  ["sint32", "sint64"],
  ["string", "bytes"],
  ["fixed32", "sfixed32"],
  ["fixed64", "sfixed64"],
  ["float"],
  ["double"],
];

function messagesIn(namespace: Namespace): Type[] {
  return namespace.nestedArray.flatMap((nested) =>
    nested instanceof protobufjs.Type ? nested : nested instanceof protobufjs.Namespace ? messagesIn(nested) : [],
  );
}

function nameOf(type: Type): string {
  return type.fullName.slice(1);
}

/** The file's own outermost messages, in order. */
function parse({ text, references }: SchemaDocument): Type[] {
  const root = new protobufjs.Root();
  const options = { keepCase: true, alternateCommentMode: true };
  protobufjs.parse(text, root, options);
  const own = messagesIn(root);
  for (const other of Object.values(references)) if (other !== text) protobufjs.parse(other, root, options);
  return own;
}

function rootOf(document: SchemaDocument): Type | undefined {
  const own = parse(document);
  return own.find((type) => nameOf(type) === document.record) ?? own[0];
}

function typeOf(field: Field): Type | "scalar" | "enum" | "unknown" {
  if (ENCODINGS.flat().includes(field.type)) return "scalar";
  const found = field.parent?.lookup(field.type, [protobufjs.Type, protobufjs.Enum]);
  return found instanceof protobufjs.Type ? found : found ? "enum" : "unknown";
}

/** `[(confluent.field_meta) = { tags: ["PII"] }]`, or `[(confluent.field_meta).tags = "PII"]`. */
function tagsOf({ parsedOptions }: Field): Pick<Column, "tags"> {
  const metas = [parsedOptions].flat().flatMap((options) => (isRecord(options) ? Object.values(options) : []));
  const tags = metas.flatMap((meta) => (isRecord(meta) ? [meta.tags].flat() : [])).flatMap((tag) => textOf(tag) ?? []);
  return tags.length > 0 ? { tags } : {};
}

function describe(field: Field): string {
  const kind = typeOf(field);
  const type = kind === "enum" ? kind : kind instanceof protobufjs.Type ? "message" : field.type;
  return field.map ? `map<${type}>` : field.repeated ? `array<${type}>` : type;
}

function outline(document: SchemaDocument): Outline {
  const root = rootOf(document);
  const [columns, missing]: [Column[], Set<string>] = [[], new Set()];
  const visit = (type: Type, parent: string, above: readonly Type[]): void => {
    if (above.includes(type) || columns.length >= MOST_COLUMNS) return;
    for (const field of type.fieldsArray) {
      const [name, inner] = [pathTo(parent, field.name), typeOf(field)];
      columns.push({
        name,
        type: describe(field),
        description: textOf(field.comment?.replace(/\s+/g, " ")),
        ...tagsOf(field),
      });
      // Google's and Confluent's own types are values, such as a time, and come with the compiler.
      if (/^\.?(?:google|confluent)\.(?:protobuf|type|rpc)\./.test(field.type)) continue;
      if (inner === "unknown") missing.add(field.type);
      else if (inner instanceof protobufjs.Type) visit(inner, name, [...above, type]);
    }
  };
  if (root) visit(root, "", []);
  return {
    record: root && nameOf(root),
    description: textOf(root?.comment?.replace(/\s+/g, " ")),
    columns,
    missing: [...missing],
  };
}

function encodingOf(field: Field): string {
  const kind = typeOf(field);
  const type = kind === "enum" ? "int32" : field.type;
  const base = ENCODINGS.find((group) => group.includes(type))?.[0] ?? type.replace(/^.*\./, "");
  const numeric = (kind === "enum" || kind === "scalar") && base !== "string";
  return `${field.map ? "map " : field.repeated && numeric ? "repeated " : ""}${base}`;
}

/** Fields are matched by number. The rules are those of Confluent's registry. */
function conflicts(readerDocument: SchemaDocument, writerDocument: SchemaDocument): string[] {
  const checked = new Set<Type>();
  const oneOfOf = (field: Field): string | undefined =>
    field.partOf && !field.options?.proto3_optional ? field.partOf.name : undefined;
  const check = (reader: Type, writer: Type, path: string): string[] => {
    if (checked.has(reader)) return [];
    checked.add(reader);
    const [read, written] = [reader, writer].map((type) => new Map(type.fieldsArray.map((field) => [field.id, field])));
    const found = writer.fieldsArray.flatMap((old): string[] => {
      const [field, name] = [read?.get(old.id), pathTo(path, old.name)];
      if (!field) {
        if (old.required) return [`the required field ${name} is not in the reader's message`];
        const stays = reader.oneofsArray.some((oneOf) => oneOf.name === oneOfOf(old));
        return stays ? [`field ${name} is missing from the reader's oneof ${oneOfOf(old)}`] : [];
      }
      if (encodingOf(field) !== encodingOf(old)) {
        const spelt = (one: Field): string => `${one.repeated ? "repeated " : ""}${one.type}`;
        return [`field ${name} (number ${old.id}) is written as ${spelt(old)} and cannot be read as ${spelt(field)}`];
      }
      const [inner, oldInner] = [typeOf(field), typeOf(old)];
      return inner instanceof protobufjs.Type && oldInner instanceof protobufjs.Type
        ? check(inner, oldInner, name)
        : [];
    });
    for (const field of reader.fieldsArray) {
      if (field.required && !written?.has(field.id))
        found.push(`the required field ${pathTo(path, field.name)} is not written`);
    }
    for (const { name, fieldsArray } of reader.oneofsArray) {
      const homes = fieldsArray.flatMap(({ id }) => written?.get(id) ?? []).map((old) => oneOfOf(old) ?? old.id);
      if (new Set(homes).size > 1)
        found.push(`the oneof ${pathTo(path, name)} holds fields that may be written together`);
    }
    return found;
  };
  const readable = parse(readerDocument);
  const root = rootOf(writerDocument);
  return parse(writerDocument).flatMap((writer) => {
    const reader = readable.find(({ name }) => name === writer.name);
    if (!reader) return [`the message ${writer.name} is not in the reader's schema`];
    if (nameOf(reader) !== nameOf(writer)) return [`the package of ${writer.name} differs`];
    return check(reader, writer, writer.name === root?.name ? "" : writer.name);
  });
}

/** The full names of a file's outermost messages, each with whether another of them holds it. */
export function messagesOf(text: string): { name: string; held: boolean }[] {
  const own = parse({ format: "protobuf", text, references: {} });
  const nested = (type: Type): Type[] => [type, ...messagesIn(type).flatMap(nested)];
  const held = new Set(
    own.flatMap((type) =>
      nested(type).flatMap(({ fieldsArray }) => fieldsArray.map(typeOf).filter((inner) => inner !== type)),
    ),
  );
  return own.map((type) => ({ name: nameOf(type), held: held.has(type) }));
}

export const protobuf: Format = { outline, conflicts };
