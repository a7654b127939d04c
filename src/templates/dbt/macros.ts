import type { DbtPackage } from "../../model/dbt.ts";
import { macroValue } from "../execute.ts";
import { TemplateError } from "../limits.ts";
import { type Run, Scope } from "../run.ts";
import { parseTemplate } from "../syntax/parse.ts";
import type { Macro } from "../syntax/tree.ts";
import { textOf, thingWith, unknown, type Value } from "../values.ts";
import { DBT_UTILS } from "./dbt-utils.ts";
import { FIVETRAN_UTILS } from "./fivetran-utils.ts";
import { NAMING } from "./naming.ts";
import { ADAPTER, type Caller, CROSS_DATABASE, type StandIns, textsOf } from "./stand-ins.ts";

const STAND_INS: ReadonlyMap<string, StandIns> = new Map([
  ["dbt", { ...CROSS_DATABASE, ...NAMING }],
  ["dbt_utils", DBT_UTILS],
  ["fivetran_utils", FIVETRAN_UTILS],
]);

/** An adapter falls back on the macros of the one that it is built on. */
const PARENT_ADAPTERS: ReadonlyMap<unknown, string> = new Map([
  ["redshift", "postgres"],
  ["databricks", "spark"],
  ["synapse", "fabric"],
  ["sqlserver", "fabric"],
]);

export function own<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

function parsedMacro(name: string, text: string): Macro {
  try {
    const found = parseTemplate(text).find((one) => one.kind === "macro");
    if (found) return found.macro;
  } catch (thrown) {
    if (!(thrown instanceof TemplateError)) throw thrown;
    throw new TemplateError(`on line ${thrown.line} of the macro ${name}, ${thrown.message}`);
  }
  throw new TemplateError(`${name} is no macro`);
}

/** Finds macros as dbt does: https://docs.getdbt.com/reference/dbt-jinja-functions/dispatch */
export class Macros {
  readonly #setting: DbtPackage;
  readonly #caller: Caller;
  readonly #run: Run;
  readonly #names: (name: string) => Value;

  /** `names` gives what the model's own template sees, which is also what its macros see. */
  constructor(setting: DbtPackage, caller: Caller, run: Run, names: (name: string) => Value) {
    this.#setting = setting;
    this.#caller = caller;
    this.#run = run;
    this.#names = names;
  }

  /** A macro of the model's package or of the project, which may take the place of one of dbt's own. */
  unqualified(name: string): Value {
    const { package: local, root } = this.#setting;
    return this.#written(local, name) ?? (root === local ? undefined : this.#written(root, name));
  }

  /** One of dbt's own macros, or a package with its macros as attributes. */
  global(name: string): Value {
    if (!STAND_INS.has(name) && !own(this.#setting.macros, name)) return this.#standIn("dbt", name);
    return thingWith({}, { attribute: (macro) => this.#inPackage(name, macro) });
  }

  dispatch(name: string, namespace: Value): Value {
    const { package: local, root, dispatch } = this.#setting;
    const given = namespace ? textsOf(namespace) : [local];
    const order = own(dispatch, textOf(namespace)) ?? [root, ...given];
    if (!this.#setting.target.type && order.some((owner) => this.#differsByAdapter(owner, name)))
      this.#run.note("value", ADAPTER);
    const found = this.#dispatched(name, order) ?? this.#standIn(namespace ? textOf(namespace) : "dbt", name);
    return found ?? { ...unknown([...given, name].join(".")), undeclared: true };
  }

  /** A stand-in comes before the installed macro, since it also copes with a table whose columns are not known. */
  #inPackage(owner: string, name: string): Value {
    const standIn = this.#standIn(owner, name);
    const { root } = this.#setting;
    if (!standIn || owner === root) return this.#written(owner, name) ?? standIn;
    return this.#dispatched(name, [root]) ?? standIn;
  }

  #differsByAdapter(owner: string, name: string): boolean {
    const names = Object.keys(own(this.#setting.macros, owner) ?? {});
    return names.some((one) => one.endsWith(`__${name}`) && /^(?!default_)[a-z]+__$/.test(one.slice(0, -name.length)));
  }

  #dispatched(name: string, packages: readonly string[]): Value {
    const { type } = this.#setting.target;
    for (const owner of packages) {
      for (const prefix of [type, PARENT_ADAPTERS.get(type), "default"]) {
        const found = prefix && this.#written(owner, `${prefix}__${name}`);
        if (found) return found;
      }
    }
    return undefined;
  }

  #standIn(owner: string, name: string): Value {
    // A project's override often hands on to the macro that it replaces.
    return own(STAND_INS.get(owner), name.replace(/^default__/, ""))?.(this.#caller);
  }

  #written(owner: string, name: string): Value {
    const text = own(own(this.#setting.macros, owner), name);
    if (text === undefined) return undefined;
    const scope = new Scope((other) => {
      const value = this.#names(other);
      return value === undefined ? this.#written(owner, other) : value;
    });
    return macroValue(parsedMacro(name, text), scope, this.#run);
  }
}
