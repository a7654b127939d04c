import type { Column } from "../../model/columns.ts";
import type { DbtModel, DbtReference, DbtRelation } from "../../model/dbt.ts";
import { isSecretKey } from "../../model/secrets.ts";
import { execute } from "../execute.ts";
import { GLOBALS } from "../globals.ts";
import { firstHoleIn } from "../holes.ts";
import { TemplateError } from "../limits.ts";
import { entriesOf } from "../methods.ts";
import { operate } from "../operators.ts";
import { plainSink } from "../output.ts";
import { type Run, Scope } from "../run.ts";
import { parseTemplate } from "../syntax/parse.ts";
import {
  callable,
  type Dict,
  derived,
  fromData,
  inOrder,
  isThing,
  isTrue,
  isUncertain,
  isUnknown,
  NO_NAMES,
  type Thing,
  textOf,
  thingWith,
  unknown,
  type Value,
  withParameters,
} from "../values.ts";
import { FUNCTIONS, fromWarehouse, SILENT } from "./functions.ts";
import { graphValue } from "./graph.ts";
import { tablesListedIn } from "./listings.ts";
import { Macros, own } from "./macros.ts";
import { columnValue, namedRelation, quoted, relationIn, relationValue } from "./relations.ts";
import { ADAPTER, type Caller } from "./stand-ins.ts";

/** What a template's questions are put to. */
export interface World {
  relationOf(reference: DbtReference, line: number): DbtRelation | undefined;
  /** `table` is as it would be written in SQL. */
  columnsOf?(table: string): readonly Column[] | undefined;
  /** Told of each call of `config()`. */
  configure?(settings: Dict): void;
  /** Told of each variable that is read. A switch is one that is left to a default which is true, false or empty. */
  usesVariable?(name: string, isSwitch: boolean): void;
  /** Told of each variable that has neither a value nor a default. */
  lacksVariable?(name: string): void;
  /** Told of each query whose result is asked for. */
  queries?(sql: string): void;
  /** Variables that are taken to be unknown, whatever their default. */
  readonly open?: readonly string[];
  /** Absent: both sides are taken. */
  readonly incremental?: boolean;
}

const INCREMENTAL: Value = { ...unknown("is_incremental"), likely: false };

/** BigQuery's words for the parts of a target. */
const TARGET_WORDS: ReadonlyMap<string, string> = new Map([
  ["project", "database"],
  ["dataset", "schema"],
]);

/** The names that one model's template sees, for one rendering. */
export class Context {
  readonly #model: DbtModel;
  readonly #world: World;
  readonly #run: Run;
  readonly #adapter: string | undefined;
  readonly #macros: Macros;
  readonly #known = new Map<string, Value>();
  /** The text of each `statement` block, by its name. */
  readonly #queries = new Map<string, string>();
  #settings: Dict | undefined;
  /** The calls of `config()` that are not in `#settings` yet. Few templates ask what they have set. */
  readonly #configured: Dict[] = [];

  constructor(model: DbtModel, world: World, run: Run) {
    this.#model = model;
    this.#world = world;
    this.#run = run;
    this.#adapter = model.target.type;
    const caller: Caller = {
      adapter: this.#adapter,
      isAdapter: (type) => run.isTrue(this.#adapterIs(type)),
      target: (key) => this.#target(key),
      columnsOf: (relation) => this.#columnsOf(relation),
      variable: (name, fallback) => this.#variable(textOf(name), fallback),
      source: (source, table) => this.#source(source, table),
      lists: (name, pattern) => run.lists(name, [pattern]),
      lacksColumnsOf: (relation) => run.note("columns", this.#nameOf(relation)),
    };
    this.#macros = new Macros(model, caller, run, (name) => this.#lookUp(name));
  }

  scope(): Scope {
    return new Scope((name) => this.#lookUp(name));
  }

  #lookUp(name: string): Value {
    const known = this.#known.get(name);
    if (known !== undefined || this.#known.has(name)) return known;
    const value = this.#macros.unqualified(name) ?? this.#builtIn(name) ?? this.#macros.global(name);
    this.#known.set(name, value);
    return value;
  }

  #builtIn(name: string): Value {
    const { self, root, config } = this.#model;
    switch (name) {
      case "ref":
        return callable((args, named) => this.#ref(args, named.get("version") ?? named.get("v")));
      case "source":
        return withParameters(["source_name", "table_name"], (source, table) => this.#source(source, table));
      case "var":
        return this.#var();
      case "this":
        return relationValue(self, this.#adapter);
      case "config":
        return this.#config();
      case "is_incremental": {
        const never = config.materialized === "view" || config.materialized === "table";
        return callable(() => this.#world.incremental ?? (never ? false : INCREMENTAL));
      }
      case "target":
        return thingWith({}, { attribute: (key) => this.#target(TARGET_WORDS.get(key) ?? key) });
      case "database":
      case "schema":
        return self[name] ?? unknown(name);
      case "project_name":
        return root;
      case "model":
        return this.#node();
      case "adapter":
        return this.#adapterValue();
      case "get_columns_in_relation":
        return callable(([relation]) => this.#columnValues(relation));
      case "api":
        return thingWith({
          Relation: thingWith({ create: this.#relationMaker() }),
          Column: thingWith({ translate_type: callable(([type]) => type) }),
        });
      case "exceptions":
        return thingWith({ warn: SILENT }, { attribute: () => this.#raise() });
      case "render":
        return callable(([text]) => this.#rendered("render", text));
      // A query is not run, but the model depends on what it refers to, and may read the tables that it lists.
      case "statement":
        return callable(([given], named) => {
          const body = named.get("caller");
          if (isThing(body)) this.#queries.set(textOf(given ?? named.get("name")), textOf(body.call?.([], NO_NAMES)));
          return "";
        });
      case "load_result":
        return withParameters(["name"], (statement) =>
          this.#result(name, statement, this.#queries.get(textOf(statement))),
        );
      case "run_query":
        return withParameters(["sql"], (sql) => this.#result(name, sql, textOf(sql)));
      case "graph":
        return graphValue(this.#model.graph);
      case "builtins":
        return thingWith({}, { attribute: (other) => this.#builtIn(other) });
      case "context":
        return thingWith(
          { get: callable(([other]) => this.#lookUp(textOf(other))) },
          { attribute: (other) => this.#lookUp(other) },
        );
      default:
        return own(FUNCTIONS, name) ?? GLOBALS.get(name);
    }
  }

  #target(key: string): Value {
    return own(this.#model.target, key) ?? unknown(`target.${key}`);
  }

  #result(name: string, asked: Value, query: string = ""): Value {
    this.#world.queries?.(query);
    this.#run.lists(name, tablesListedIn(query));
    return fromWarehouse(name).call?.([asked], NO_NAMES);
  }

  /** A side that was only guessed may be one that never runs, so its complaints are passed over. */
  #raise(): Thing {
    return callable(() => {
      if (this.#run.branches.isGuessing) return "";
      throw new TemplateError("it raises a compiler error");
    });
  }

  #referred(reference: DbtReference, parts: readonly Value[]): Value {
    const relation = parts.some(isUncertain) ? undefined : this.#world.relationOf(reference, this.#run.line);
    if (relation) return relationValue(relation, this.#adapter);
    const open = derived(reference.kind, parts);
    return this.#run.listed.has(open.name) ? open : { ...open, name: reference.kind };
  }

  #ref(args: readonly Value[], version: Value): Value {
    const owner = args.length > 1 && args[0] ? textOf(args[0]) : undefined;
    const pinned = version === undefined || version === null ? undefined : textOf(version);
    return this.#referred({ kind: "ref", name: textOf(args.at(-1)), package: owner, version: pinned }, args);
  }

  #source(source: Value, table: Value): Value {
    return this.#referred({ kind: "source", source: textOf(source), name: textOf(table) }, [source, table]);
  }

  #var(): Thing {
    return thingWith(
      { has_var: callable(([name]) => own(this.#model.vars, textOf(name)) !== undefined) },
      {
        call: (args, named) => {
          const [name, fallback] = inOrder(["name", "default"], args, named);
          return this.#variable(textOf(name), fallback);
        },
      },
    );
  }

  #variable(name: string, fallback: Value): Value {
    if (isUncertain(name)) return unknown("var");
    const given = own(this.#model.vars, name);
    const isSwitch = given === undefined && fallback !== undefined && (fallback === true || !isTrue(fallback));
    this.#world.usesVariable?.(name, isSwitch);
    if (given === undefined && fallback === undefined) this.#world.lacksVariable?.(name);
    if (this.#world.open?.includes(name)) return unknown(name);
    const value = given === undefined ? fallback : this.#rendered(name, fromData(given));
    return value === undefined || (typeof value === "string" && isSecretKey(name)) ? unknown(name) : value;
  }

  /** A variable may be a template itself, such as `{{ ref('orders') }}`. */
  #rendered(name: string, value: Value): Value {
    if (typeof value !== "string" || !/\{[{%]/.test(value)) return value;
    const sink = plainSink();
    this.#run.within(name, () => execute(parseTemplate(value), this.scope(), this.#run, sink));
    return sink.text;
  }

  #settingsSoFar(): Dict {
    const settings = this.#settings ?? new Map(entriesOf(fromData(this.#model.config)));
    for (const given of this.#configured.splice(0)) for (const [key, value] of given) settings.set(key, value);
    this.#settings = settings;
    return settings;
  }

  #config(): Thing {
    const getter = (settings: () => Value): Thing =>
      withParameters(
        ["name", "default"],
        (name, fallback = null) => new Map(entriesOf(settings())).get(name) ?? fallback,
      );
    const [get, metaGet] = [getter(() => this.#settingsSoFar()), getter(() => this.#settingsSoFar().get("meta"))];
    return thingWith(
      { get, require: get, meta_get: metaGet, meta_require: metaGet, set: SILENT },
      {
        attribute: (name) => this.#settingsSoFar().get(name),
        call: ([given], named) => {
          const settings: Dict = new Map(given === undefined ? named : [...entriesOf(given), ...named]);
          this.#configured.push(settings);
          if (this.#settings) this.#settingsSoFar();
          this.#world.configure?.(settings);
          return "";
        },
      },
    );
  }

  #node(): Value {
    const { id, name, package: owner, path = "", self } = this.#model;
    const folders = path.split("/").slice(1, -1);
    const facts = {
      unique_id: id,
      resource_type: id.split(".")[0],
      name,
      package_name: owner,
      original_file_path: path,
      path: path.slice(path.indexOf("/") + 1),
      fqn: [owner, ...folders, name],
      alias: self.identifier,
      identifier: self.identifier,
      version: this.#settingsSoFar().get("version") ?? null,
      config: this.#settingsSoFar(),
      unrendered_config: this.#settingsSoFar(),
      tags: [this.#settingsSoFar().get("tags") ?? []].flat(),
      meta: this.#settingsSoFar().get("meta") ?? new Map(),
      database: self.database ?? unknown("database"),
      schema: self.schema ?? unknown("schema"),
      columns: unknown("model.columns"),
      batch: null,
    };
    return new Map<Value, Value>(Object.entries(facts));
  }

  #relationMaker(): Thing {
    return withParameters(["database", "schema", "identifier"], (database, schema, identifier) =>
      namedRelation(database, schema, identifier, this.#adapter),
    );
  }

  #adapterIs(type: string): Value {
    return operate("==", this.#adapter ?? unknown(ADAPTER), type);
  }

  #adapterValue(): Thing {
    const methods = {
      dispatch: withParameters(["macro_name", "macro_namespace", "packages"], (name, namespace, packages) =>
        this.#macros.dispatch(textOf(name), namespace ?? packages),
      ),
      get_columns_in_relation: withParameters(["relation"], (relation) => this.#columnValues(relation)),
      // A table that a model asks for is taken to be there, since that is the side with lineage.
      get_relation: this.#relationMaker(),
      quote: callable(([name]) => quoted(textOf(name), this.#adapter)),
      type: callable(() => this.#adapter ?? unknown(ADAPTER)),
    };
    return thingWith(methods, { attribute: (name) => unknown(`adapter.${name}`) });
  }

  #nameOf(relation: Value): string {
    return (
      relationIn(relation)?.identifier ?? (isUnknown(relation) ? relation.name.replace(/_columns$/, "") : "a relation")
    );
  }

  #columnsOf(relation: Value): readonly Column[] | undefined {
    const columns = isUncertain(textOf(relation)) ? undefined : this.#world.columnsOf?.(textOf(relation).trim());
    return columns?.filter(({ name }) => !name.includes("."));
  }

  #columnValues(relation: Value): Value {
    const isUpper = (): boolean => this.#run.isTaken(this.#adapterIs("snowflake"));
    const columns = this.#columnsOf(relation)?.map((column) => columnValue(column, this.#adapter, isUpper));
    // Of a relation that is not known itself, what is missing is whatever that comes from.
    const name = firstHoleIn(textOf(relation)) ?? `${this.#nameOf(relation)}_columns`.replace(/\W/g, "_");
    return columns ?? unknown(name, `columns of ${textOf(relation)}`);
  }
}
