import { posix } from "node:path";
import type { Column } from "../../model/columns.ts";
import { distinctBy } from "../../model/grouping.ts";
import { isRecord, textOf } from "../../model/parsed.ts";
import { pointerKeys } from "../../source-kit/formats/json.ts";
import { type Format, MOST_COLUMNS, type Outline, pathTo, type SchemaDocument, tagsIn } from "./document.ts";

type Json = Readonly<Record<string, unknown>>;

/** A schema with its `$ref` and `allOf` worked in. */
interface Node {
  readonly json: Json;
  /** The document that it stands in, by the name that refers to it. The first one's is empty. */
  readonly file: string;
  /** Equal wherever one schema is met, which is how recursion shows. */
  readonly identity: unknown;
  readonly properties: ReadonlyMap<string, readonly [schema: unknown, file: string]>;
}

/** The name of a file that another refers to. */
function referredFile(from: string, reference: string): string {
  if (/^\w+:/.test(reference)) return reference;
  return URL.canParse(reference, from) ? new URL(reference, from).href : posix.join(posix.dirname(from), reference);
}

class Schemas {
  readonly missing = new Set<string>();
  readonly root: Node;
  readonly #files: Map<string, unknown>;

  constructor({ text, references }: SchemaDocument) {
    this.#files = new Map(Object.entries({ ...references, "": text }).map(([name, one]) => [name, JSON.parse(one)]));
    this.root = this.of(this.#files.get(""), "");
  }

  of(schema: unknown, file: string, depth = 0): Node {
    const own = isRecord(schema) ? schema : {};
    const target = typeof own.$ref === "string" && depth < 30 ? this.#follow(own.$ref, file, depth) : undefined;
    const all = Array.isArray(own.allOf) && depth < 30 ? own.allOf.map((one) => this.of(one, file, depth + 1)) : [];
    const parts = [...(target ? [target] : []), ...all];
    const listed = Object.entries(isRecord(own.properties) ? own.properties : {}).map(
      ([name, one]) => [name, [one, file] as const] as const,
    );
    const required = [...parts.map(({ json }) => json.required), own.required].flat().filter(textOf);
    return {
      json: Object.fromEntries([
        ...parts.flatMap(({ json }) => Object.entries(json)),
        ...Object.entries(own),
        ["required", required],
      ]),
      file: target?.file ?? file,
      identity: target?.identity ?? schema,
      properties: new Map([...parts.flatMap(({ properties }) => [...properties]), ...listed]),
    };
  }

  /** The schemas of which a value must fit one. */
  branches(node: Node): Node[] {
    const choices = node.json.oneOf ?? node.json.anyOf;
    return Array.isArray(choices) ? choices.map((one) => this.of(one, node.file)) : [];
  }

  #follow(reference: string, from: string, depth: number): Node | undefined {
    const [path = "", pointer = ""] = reference.split("#");
    const file = path === "" ? from : [referredFile(from, path), path].find((name) => this.#files.has(name));
    const keys = pointerKeys(pointer).map(decodeURIComponent);
    const start = file === undefined ? undefined : this.#files.get(file);
    const found = keys.reduce(
      (value: unknown, key) => (typeof value === "object" && value ? Reflect.get(value, key) : undefined),
      start,
    );
    if (file !== undefined && found !== undefined) return this.of(found, file, depth + 1);
    this.missing.add(file === undefined ? referredFile(from, path) : reference);
    return undefined;
  }
}

function typesOf({ json, properties }: Node): string[] {
  const stated = [json.type].flat().flatMap((type) => textOf(type) ?? []);
  return stated.length > 0 ? stated : properties.size > 0 ? ["object"] : [];
}

function isRequired({ json }: Node, name: string): boolean {
  return [json.required].flat().includes(name);
}

function outline(document: SchemaDocument): Outline {
  const schemas = new Schemas(document);
  const columns: Column[] = [];
  const visit = (node: Node, parent: string, above: readonly unknown[]): void => {
    if (above.includes(node.identity) || columns.length >= MOST_COLUMNS) return;
    const within = [...above, node.identity];
    for (const [key, [schema, file]] of node.properties) {
      const [own, name] = [schemas.of(schema, file), pathTo(parent, key)];
      const types = [...new Set([own, ...schemas.branches(own)].flatMap(typesOf))];
      const type = types.filter((one) => one !== "null").join(" | ") || undefined;
      const nullable = types.includes("null") || !isRequired(node, key);
      columns.push({ name, type, nullable, description: textOf(own.json.description), ...tagsIn(own.json) });
      visit(own, name, within);
    }
    const items = isRecord(node.json.items) ? [schemas.of(node.json.items, node.file)] : [];
    for (const inner of [...items, ...schemas.branches(node)]) visit(inner, parent, within);
  };
  visit(schemas.root, "", []);
  const { title, description } = schemas.root.json;
  return {
    record: textOf(title),
    description: textOf(description),
    columns: distinctBy(columns, ({ name }) => name),
    missing: [...schemas.missing],
  };
}

const UPPER_LIMITS = ["maxLength", "maximum", "exclusiveMaximum", "maxItems", "maxProperties"];
const LOWER_LIMITS = ["minLength", "minimum", "exclusiveMinimum", "minItems", "minProperties"];

function tighterLimits({ json: reader }: Node, { json: writer }: Node): string[] {
  const tighter = (key: string, sign: number): boolean => {
    const [read, written] = [reader[key], writer[key]];
    return typeof read === "number" && (typeof written !== "number" || sign * (written - read) > 0);
  };
  const values = (json: Json): string[] | undefined =>
    Array.isArray(json.enum)
      ? json.enum.map((one) => JSON.stringify(one))
      : "const" in json
        ? [JSON.stringify(json.const)]
        : undefined;
  const [allowed, written] = [values(reader), values(writer)];
  return [
    ...UPPER_LIMITS.filter((key) => tighter(key, 1)),
    ...LOWER_LIMITS.filter((key) => tighter(key, -1)),
    ...["pattern", "uniqueItems"].filter((key) => reader[key] && reader[key] !== writer[key]),
    ...(reader.multipleOf && Number(writer.multipleOf) % Number(reader.multipleOf) !== 0 ? ["multipleOf"] : []),
    ...(allowed && !written?.every((one) => allowed.includes(one)) ? ["enum"] : []),
  ];
}

/** The reader must accept every value that the writer's schema allows, which is Confluent's rule. */
function conflicts(readerDocument: SchemaDocument, writerDocument: SchemaDocument): string[] {
  const [readers, writers] = [new Schemas(readerDocument), new Schemas(writerDocument)];
  const check = (reader: Node, writer: Node, path: string, above: readonly unknown[]): string[] => {
    if (above.includes(reader.identity)) return [];
    const at = path === "" ? "the record" : `field ${path}`;
    const [choices, written] = [readers.branches(reader), writers.branches(writer)];
    if (written.length > 0 && writer.properties.size === 0)
      return written.flatMap((branch) => check(reader, branch, path, above));
    const within = [...above, reader.identity];
    if (choices.length > 0 && reader.properties.size === 0) {
      const tries = choices.map((branch) => check(branch, writer, path, within));
      return tries.some((found) => found.length === 0) ? [] : (tries.at(-1) ?? []);
    }
    const [accepted, types] = [typesOf(reader), typesOf(writer)];
    const fits = (type: string): boolean =>
      accepted.includes(type) || (type === "integer" && accepted.includes("number"));
    if (accepted.length > 0 && !(types.length > 0 && types.every(fits))) {
      return [`${at} is written as ${types.join(" | ") || "anything"} and cannot be read as ${accepted.join(" | ")}`];
    }
    const found = tighterLimits(reader, writer).map((key) => `${at} is read with a stricter ${key}`);
    const [readsOthers, writesOthers] = [reader, writer].map(({ json }) => json.additionalProperties !== false);
    if (writesOthers && !readsOthers)
      found.push(`${at} may be written with further properties, which the reader forbids`);
    for (const [key, [schema, file]] of reader.properties) {
      const [own, inner, other] = [readers.of(schema, file), pathTo(path, key), writer.properties.get(key)];
      if (isRequired(reader, key) && !isRequired(writer, key) && !("default" in own.json))
        found.push(`field ${inner} is required, has no default, and need not be written`);
      else if (other) found.push(...check(own, writers.of(...other), inner, within));
      else if (
        writesOthers &&
        check(own, writers.of(writer.json.additionalProperties, writer.file), inner, within).length > 0
      ) {
        found.push(
          `field ${inner} may be written with any value, since the writer's schema lacks it and does not set additionalProperties to false`,
        );
      }
    }
    const dropped = readsOthers ? [] : [...writer.properties.keys()].filter((key) => !reader.properties.has(key));
    found.push(...dropped.map((key) => `field ${pathTo(path, key)} is written, and the reader forbids it`));
    if (isRecord(reader.json.items))
      found.push(
        ...check(readers.of(reader.json.items, reader.file), writers.of(writer.json.items, writer.file), path, within),
      );
    return found;
  };
  return check(readers.root, writers.root, "", []);
}

export const jsonSchema: Format = { outline, conflicts };
