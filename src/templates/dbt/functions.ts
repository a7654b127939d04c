import { parse as parseYaml } from "yaml";
import { isSecretKey } from "../../model/secrets.ts";
import { RETURN } from "../execute.ts";
import {
  callable,
  derived,
  fromData,
  isUncertain,
  itemsOf,
  type Thing,
  textOf,
  toData,
  tupleOf,
  unknown,
  type Value,
  withParameters,
} from "../values.ts";
import { MODULES } from "./modules.ts";

// What every dbt template has, whatever its model: https://docs.getdbt.com/reference/dbt-jinja-functions

export const SILENT = callable(() => "");

function parsing(parse: (text: string) => unknown): Thing {
  return callable(([text, fallback = null]) => {
    if (isUncertain(text)) return derived("parsed", [text]);
    try {
      return fromData(parse(textOf(text)));
    } catch {
      return fallback;
    }
  });
}

export function fromWarehouse(name: string): Thing {
  return callable((args) => ({ ...derived(name, args), name, given: undefined }));
}

const json = callable(([value]) => JSON.stringify(toData(value) ?? null));
const set = callable(([items]) => [...new Set(itemsOf(items))]);
const zip = callable((lists) => {
  const all = lists.map(itemsOf);
  const length = all.length > 0 ? Math.min(...all.map((list) => list.length)) : 0;
  return Array.from({ length }, (_one, position) => tupleOf(all.map((list) => list[position])));
});

export const FUNCTIONS: Readonly<Record<string, Value>> = {
  execute: true,
  modules: MODULES,
  return: RETURN,
  // The environment of the machine that scans is never read. A default that may be a secret is not used.
  env_var: withParameters(["var", "default"], (name, fallback) =>
    fallback === undefined || isSecretKey(textOf(name)) ? unknown(textOf(name)) : fallback,
  ),
  log: SILENT,
  print: SILENT,
  set_sql_header: SILENT,
  local_md5: fromWarehouse("local_md5"),
  load_relation: callable(([relation]) => relation),
  load_cached_relation: callable(([relation]) => relation),
  should_full_refresh: callable(() => unknown("full_refresh")),
  fromjson: parsing(JSON.parse),
  fromyaml: parsing((text) => parseYaml(text, { logLevel: "error" })),
  tojson: json,
  toyaml: json,
  set,
  set_strict: set,
  zip,
  zip_strict: zip,
  flags: fromData({ WHICH: "run", FULL_REFRESH: false, EMPTY: false }),
  ...Object.fromEntries(
    [
      "run_started_at",
      "invocation_id",
      "invocation_args_dict",
      "dbt_version",
      "selected_resources",
      "thread_id",
      "results",
      "schemas",
    ].map((name) => [name, unknown(name)]),
  ),
};
