import type { Column } from "../../model/columns.ts";
import type { WriteRules } from "../../model/definitions.ts";
import type { DialectRules } from "../dialect-facts.ts";
import { fold } from "../dialect-rules.ts";
import type { Definition, Span, SqlOptions, TableName } from "../lineage.ts";
import { type Name, plainName, type Reference } from "../syntax/tree.ts";
import type { Leaf } from "./origins.ts";
import { copyOf, newRows } from "./origins.ts";
import type { Rowset } from "./rowset.ts";
import { type Output, star } from "./rowset.ts";
import { TableRowset } from "./table-rowset.ts";

export interface Schema {
  /** Nested ones too, by their paths. */
  readonly columns: readonly Column[];
  readonly complete: boolean;
}

export interface Defined extends Span {
  readonly kind: Definition["kind"];
  readonly inherits: readonly Table[];
  readonly topic?: Definition["topic"];
  readonly metrics?: readonly string[] | undefined;
  readonly description?: string | undefined;
  readonly options?: Readonly<Record<string, string>> | undefined;
}

/** One table for as long as it lives in the script: a rename keeps it, and a drop ends it. */
export class Table {
  name: TableName;
  /** The name that it had when the script first met it. */
  readonly askedAs: TableName;
  /** Temporary, or made and dropped within the script: lineage looks through it. */
  transient = false;
  /** Set once the script has created it. */
  defined: Defined | undefined;
  /** The changes of a script that alters the table without having created it. */
  altered:
    | (Span & Required<Pick<Definition, "columns" | "alterations">> & Pick<Definition, "description" | "moves">)
    | undefined;
  /** The run of a called routine that created it, unless the script itself has too. */
  borrowedBy: object | undefined;
  /** What the script says of writes to it. */
  readonly stated: WriteRules[] = [];
  /** The computed columns of a temporary table, which each write fills. */
  readonly formulas: Output[] = [];
  written = false;
  dropped = false;
  private readonly catalog: Catalog;
  private readonly leaves = new Map<string, Leaf>();
  /** A list of names is what `schemaOf` gave. Most statements need no more of it. */
  private known: Schema | { readonly names: readonly string[] } | "unasked" | undefined = "unasked";
  private cached: TableRowset | undefined;

  constructor(name: TableName, catalog: Catalog) {
    this.name = name;
    this.askedAs = name;
    this.catalog = catalog;
  }

  private get asked(): Schema | { readonly names: readonly string[] } | undefined {
    if (this.known === "unasked") {
      const names = this.transient ? undefined : this.catalog.options.schemaOf?.(this.askedAs);
      this.known = names?.length ? { names } : undefined;
    }
    return this.known;
  }

  get hasSchema(): boolean {
    return this.asked !== undefined;
  }

  get schema(): Schema | undefined {
    const { asked } = this;
    if (!asked || !("names" in asked)) return asked;
    this.known = { columns: asked.names.map((name) => ({ name })), complete: true };
    return this.known;
  }

  set schema(schema: Schema | undefined) {
    this.known = schema;
    this.cached = undefined;
  }

  leaf(path: readonly string[], quoted = false): Leaf {
    const text = path.length === 1 ? (path[0] ?? "") : path.join(".");
    const key = fold(text, quoted || path.length > 1, this.catalog.rules.columnCase);
    let leaf = this.leaves.get(key);
    if (!leaf) {
      const own = path.length > 1 ? this.spelt(path) : path;
      leaf = { id: this.catalog.leafCount++, table: this, path: own, name: own === path ? text : own.join(".") };
      this.leaves.set(key, leaf);
    }
    return leaf;
  }

  private spelt(path: readonly string[]): readonly string[] {
    const wanted = path.join(".").toLowerCase();
    const listed = this.schema?.columns.find((each) => each.name.toLowerCase() === wanted)?.name.split(".");
    return listed?.length === path.length ? listed : path;
  }

  /** Whether the schema lists fields under its columns. */
  get nested(): boolean {
    return this.listed.hasFields;
  }

  get writeRules(): readonly WriteRules[] {
    const { writeRulesOf } = this.catalog.options;
    return this.transient || this.defined || !writeRulesOf
      ? this.stated
      : [...writeRulesOf(this.askedAs), ...this.stated];
  }

  /** Its rowset as if its columns were not known. */
  get unlisted(): Rowset {
    return { outputs: [star([copyOf(this.leaf(["*"]))])], rows: newRows(), base: this };
  }

  get rowset(): Rowset {
    return this.listed;
  }

  private get listed(): TableRowset {
    if (this.cached) return this.cached;
    const { asked } = this;
    this.cached =
      asked && "names" in asked
        ? new TableRowset(this, asked.names, true)
        : new TableRowset(
            this,
            asked?.columns.map(({ name }) => name),
            asked?.complete ?? false,
          );
    return this.cached;
  }
}

/** What qualifies a name that the text does not. */
export interface Defaults {
  readonly database: Name | undefined;
  readonly schemas: readonly Name[];
  /** The other server on which a text runs. */
  readonly server?: { readonly name: string; readonly foreign: boolean | undefined } | undefined;
}

/** The tables that a script has named so far, and the session's defaults. */
export class Catalog {
  readonly rules: DialectRules;
  readonly options: SqlOptions;
  readonly tables: Table[] = [];
  leafCount = 0;
  /** How often a statement has named a table. */
  lookups = 0;
  private server: Defaults["server"];
  private readonly live = new Map<string, Table>();
  private temporary = new Map<string, Table>();
  private database: Name | undefined;
  private schemas: readonly Name[];

  constructor(rules: DialectRules, options: SqlOptions) {
    this.rules = rules;
    this.options = options;
    this.database = options.defaultDatabase ? plainName(options.defaultDatabase) : undefined;
    this.schemas = options.defaultSchema ? [plainName(options.defaultSchema)] : [];
  }

  get defaults(): Defaults {
    return { database: this.database, schemas: this.schemas, server: this.server };
  }

  /** Runs statements under other defaults, and undoes their USE. With `local`, their temporary tables end with them. */
  within<T>(defaults: Defaults | undefined, local: boolean, run: () => T): T {
    const [before, temporary] = [this.defaults, this.temporary];
    if (defaults) {
      const isBare = !defaults.database && defaults.schemas.length === 0 && !defaults.server;
      if (!isBare) Object.assign(this, { server: this.server, ...defaults });
    }
    if (local) this.temporary = new Map(temporary);
    try {
      return run();
    } finally {
      for (const [key, table] of local ? this.temporary : []) if (key.includes("##")) temporary.set(key, table);
      Object.assign(this, before, { temporary });
    }
  }

  /** A temporary table with no name in the script, and nothing in it yet. */
  empty({ parts }: Reference): Table {
    const table = new Table({ kind: "table", parts: parts.map(({ text }) => text) }, this);
    table.transient = table.written = true;
    return table;
  }

  use(database: Name | undefined, schemas: readonly Name[] | undefined): void {
    // Without schemas, the database is the one qualifier, wherever the caller put it.
    if (!this.rules.schemas && this.schemas.length === 0) this.database = undefined;
    this.database = database ?? this.database;
    if (schemas) this.schemas = schemas;
    else if (this.rules.usualSchema) this.schemas = [];
  }

  private qualified({ kind, parts }: Reference, schema: Name | undefined = this.schemas[0]): readonly Name[] {
    const { database, rules } = this;
    if (this.server && kind === "table" && (!this.server.foreign || parts.length === 1))
      return [plainName(this.server.name), ...parts];
    if (!database && !schema) return parts;
    if (kind === "path" || parts.length > 2 || /^[#@~%]/.test(parts[0]?.text ?? "")) return parts;
    if (parts.length === 2) return database && (rules.schemas || schema) ? [database, ...parts] : parts;
    const middle =
      schema ??
      (database && rules.usualSchema && this.options.assumeSchema !== false ? plainName(rules.usualSchema) : undefined);
    return [...(database ? [database] : []), ...(middle ? [middle] : []), ...parts];
  }

  private keyOf(kind: TableName["kind"], parts: readonly Name[]): string {
    let key: string = this.server?.foreign ? "foreign" : kind;
    for (const part of parts)
      key += `\0${kind === "path" ? part.text : fold(part.text, part.quoted, this.rules.tableCase)}`;
    return key;
  }

  nameOf(reference: Reference): TableName {
    return { kind: reference.kind, parts: this.qualified(reference).map((part) => part.text) };
  }

  private temporaryKey({ kind, parts }: Reference): string {
    const session =
      /^(pg_temp|_?session|global_temp|tempdb|temp)$/i.test(parts[0]?.text ?? "") &&
      (parts.length === 2 || parts.at(-1)?.text[0] === "#");
    return this.keyOf(kind, session ? parts.slice(-1) : parts);
  }

  private lasting(kind: TableName["kind"], parts: readonly Name[]): Table {
    const key = this.keyOf(kind, parts);
    const known = this.live.get(key);
    if (known) return known;
    const name = { kind, parts: parts.map((part) => part.text) };
    const table = new Table(this.server?.foreign ? { ...name, foreign: true } : name, this);
    this.tables.push(table);
    this.live.set(key, table);
    return table;
  }

  /** The table that the script already knows by this name. */
  peek(reference: Reference): Table | undefined {
    const temporary = this.temporary.size > 0 ? this.temporary.get(this.temporaryKey(reference)) : undefined;
    if (temporary) return temporary;
    if (reference.parts.length > 1 || this.schemas.length <= 1)
      return this.live.get(this.keyOf(reference.kind, this.qualified(reference)));
    for (const schema of this.schemas) {
      const table = this.live.get(this.keyOf(reference.kind, this.qualified(reference, schema)));
      if (table) return table;
    }
    return undefined;
  }

  find(reference: Reference): Table {
    this.lookups++;
    if (this.temporary.size === 0 && this.schemas.length <= 1 && !isTemporaryName(reference))
      return this.lasting(reference.kind, this.qualified(reference));
    const known = this.peek(reference);
    if (known) return known;
    if (isTemporaryName(reference)) return this.create(reference, true);
    const { kind, parts } = reference;
    const holds = (schema: Name): boolean =>
      this.options.schemaOf?.({ kind, parts: this.qualified(reference, schema).map((part) => part.text) }) !==
      undefined;
    const schema = parts.length === 1 && this.schemas.length > 1 ? this.schemas.find(holds) : undefined;
    return this.lasting(kind, this.qualified(reference, schema));
  }

  /** A table that the caller names, which takes no defaults. */
  given(name: TableName): Table {
    return this.lasting(name.kind, name.parts.map(plainName));
  }

  create(reference: Reference, temporary: boolean): Table {
    const parts = this.qualified(reference);
    if (!temporary && !isTemporaryName(reference)) return this.lasting(reference.kind, parts);
    const table = new Table({ kind: reference.kind, parts: reference.parts.map((part) => part.text) }, this);
    table.transient = true;
    this.tables.push(table);
    this.temporary.set(this.temporaryKey(reference), table);
    if (this.rules.columnCase === "upper") this.temporary.set(this.keyOf(reference.kind, parts), table);
    return table;
  }

  /** Frees the name that the reference reaches the table by. */
  forget(reference: Reference, table: Table): void {
    const keys = [
      this.temporaryKey(reference),
      ...[undefined, ...this.schemas].map((schema) => this.keyOf(reference.kind, this.qualified(reference, schema))),
    ];
    for (const key of keys) {
      if (this.temporary.get(key) === table) this.temporary.delete(key);
      if (this.live.get(key) === table) this.live.delete(key);
    }
  }

  /** Gives the table this name. */
  place(reference: Reference, table: Table): void {
    table.name = this.nameOf(reference);
    this.live.set(this.keyOf(reference.kind, this.qualified(reference)), table);
  }

  placeTemporary(reference: Reference, table: Table): void {
    this.temporary.set(this.temporaryKey(reference), table);
  }
}

/** T-SQL and Redshift mark temporary tables and table variables by their first character. */
export function isTemporaryName({ kind, parts }: Reference): boolean {
  const last = parts.at(-1);
  const mark = last?.text[0];
  return kind === "table" && (mark === "#" || (mark === "@" && !last?.quoted));
}
