import { holeFor } from "../holes.ts";
import { checkSize } from "../limits.ts";
import { isTrue, isUncertain, itemsOf, joined, textOf, unknown, type Value, withParameters } from "../values.ts";
import { listedBy } from "./listings.ts";
import { quoted, spelt } from "./relations.ts";
import { type Caller, CROSS_DATABASE, type StandIns, textsOf, writing } from "./stand-ins.ts";
import { markOf } from "./stars.ts";

// https://github.com/dbt-labs/dbt-utils

function isAmong(names: Value): (name: string) => boolean {
  const lower = new Set(textsOf(names).map((name) => name.toLowerCase()));
  return (name) => lower.has(name.toLowerCase());
}

function namesOf(caller: Caller, relation: Value, ...leftOut: Value[]): string[] | undefined {
  const isLeftOut = isAmong(leftOut.flatMap(textsOf));
  return caller.columnsOf(relation)?.flatMap(({ name }) => (isLeftOut(name) ? [] : name));
}

function starExcept(names: Value, { adapter }: Caller): string {
  const list = textsOf(names).map((name) => spelt(name, adapter));
  return list.length > 0 ? `* except (${list.join(", ")})` : "*";
}

function slug(text: Value): string {
  if (isUncertain(text)) return textOf(text);
  return textOf(text).toLowerCase().replace(/[ -]+/g, "_").replace(/\W/g, "").replace(/^\d/, "_$&");
}

function star(caller: Caller): Value {
  const parameters = [
    "from",
    "relation_alias",
    "except",
    "prefix",
    "suffix",
    "quote_identifiers",
    "unquote_aliases",
    "rename",
  ];
  return withParameters(parameters, (relation, alias, except, prefix, suffix, _quote, _unquote, rename) => {
    const qualifier = isTrue(alias) ? `${textOf(alias)}.` : "";
    const renamed = (name: string): string =>
      rename instanceof Map && rename.has(name) ? textOf(rename.get(name)) : textOf(prefix) + name + textOf(suffix);
    const names = namesOf(caller, relation, except);
    if (!names && !isTrue(prefix) && !isTrue(suffix) && !isTrue(rename)) {
      const table = textOf(relation).trim();
      return (qualifier || (isUncertain(table) ? "" : markOf(table))) + starExcept(except, caller);
    }
    if (!names) caller.lacksColumnsOf(relation);
    const items = names?.map((name) => {
      const column = qualifier + quoted(name, caller.adapter);
      return renamed(name) === name ? column : `${column} as ${quoted(renamed(name), caller.adapter)}`;
    });
    return items ? items.join(",\n  ") || "null as no_columns" : holeFor("columns");
  });
}

/** One query for each relation, with null for a column that only the others have. */
export function unionOf(
  caller: Caller,
  relations: Value,
  include: Value,
  exclude: Value,
  origin: Value,
  where?: Value,
): string {
  const all = itemsOf(relations).map((relation) => ({ relation, names: namesOf(caller, relation, exclude, origin) }));
  const wanted = isTrue(include) ? textsOf(include) : undefined;
  const known = new Map((wanted ?? all.flatMap(({ names }) => names ?? [])).map((name) => [name.toLowerCase(), name]));
  const isWhole = wanted !== undefined || all.every(({ names }) => names);
  // Each starts on a new line, as the package's does, since the line before may be a comment.
  return joined(all, isWhole ? "\nunion all" : "\nunion all by name", ({ relation, names }) => {
    const has = isAmong(names ?? wanted);
    const own = [...known.values()].map((name) => (has(name) ? "" : "null as ") + quoted(name, caller.adapter));
    const items = [
      ...(isTrue(origin) ? [`'' as ${textOf(origin)}`] : []),
      ...(names || wanted ? own : [starExcept(exclude, caller)]),
    ];
    return `\n(select ${items.join(", ")} from ${textOf(relation)}${isTrue(where) ? ` where ${textOf(where)}\n` : ""})`;
  });
}

function pivot({ adapter }: Caller): Value {
  const parameters = "column values alias agg cmp prefix suffix then_value else_value quote_identifiers distinct".split(
    " ",
  );
  return withParameters(
    parameters,
    (column, values, alias = true, agg = "sum", cmp = "=", prefix, suffix, yes = 1, no = 0, quotes = true) =>
      joined(itemsOf(values), ",\n  ", (value) => {
        const name = textOf(prefix) + textOf(value) + textOf(suffix);
        const test = `${textOf(column)} ${textOf(cmp)} '${textOf(value).replaceAll("'", "''")}'`;
        const call = `${textOf(agg)}(case when ${test} then ${textOf(yes)} else ${textOf(no)} end)`;
        return isTrue(alias) ? `${call} as ${isTrue(quotes) ? quoted(name, adapter) : slug(name)}` : call;
      }),
  );
}

function unpivot(caller: Caller): Value {
  const parameters = ["relation", "cast_to", "exclude", "remove", "field_name", "value_name"];
  return withParameters(
    parameters,
    (relation, type = "varchar", exclude, remove, field = "field_name", value = "value") => {
      const names = namesOf(caller, relation, exclude, remove);
      if (!names) caller.lacksColumnsOf(relation);
      const kept = textsOf(exclude).map((name) => `${name}, `);
      return joined(names?.length ? names : [undefined], "\nunion all\n", (name) => {
        const column = name === undefined ? "null" : quoted(name, caller.adapter);
        const items = `'${name ?? ""}' as ${textOf(field)}, cast(${column} as ${textOf(type)}) as ${textOf(value)}`;
        return `select ${kept.join("")}${items} from ${textOf(relation)}`;
      });
    },
  );
}

/** A macro whose result is in the warehouse. */
function fromWarehouse(name: string): () => Value {
  return () => withParameters(["a", "b"], (a, b) => unknown(`dbt_utils.${name}`, `${name} ${textOf(a)} ${textOf(b)}`));
}

/** A macro that asks the warehouse for tables. `suffix` makes a pattern of its second argument. */
function listing(macro: string, parameters: readonly string[], suffix: string): (caller: Caller) => Value {
  const name = `dbt_utils.${macro}`;
  return (caller) =>
    withParameters(parameters, (schema = "%", table = "%") => {
      caller.lists(name, listedBy(textOf(schema), textOf(table) + suffix));
      return unknown(name, `${macro} ${textOf(schema)} ${textOf(table)}`);
    });
}

const QUERIES = ["get_column_values", "get_query_results_as_dict", "get_single_value"];

export const DBT_UTILS: StandIns = {
  // Before its version 1, the package held these.
  ...CROSS_DATABASE,
  ...Object.fromEntries(QUERIES.map((name) => [name, fromWarehouse(name)])),
  get_relations_by_pattern: listing("get_relations_by_pattern", ["schema_pattern", "table_pattern"], ""),
  get_relations_by_prefix: listing("get_relations_by_prefix", ["schema", "prefix"], "%"),
  get_table_types_sql: writing("", "table_type"),
  star,
  pivot,
  unpivot,
  union_relations: (caller) =>
    withParameters(
      ["relations", "column_override", "include", "exclude", "source_column_name", "where"],
      (relations, _types, include, exclude, origin = "_dbt_source_relation", where) =>
        unionOf(caller, relations, include, exclude, origin, where),
    ),
  get_filtered_columns_in_relation: (caller) =>
    withParameters(
      ["from", "except"],
      (from, except) => namesOf(caller, from, except) ?? unknown("columns", textOf(from)),
    ),
  deduplicate: writing(
    "relation partition_by order_by",
    "select * from {relation} qualify row_number() over (partition by {partition_by} order by {order_by}) = 1",
  ),
  generate_surrogate_key: writing("field_list", "md5(concat({field_list,}))"),
  surrogate_key: () =>
    withParameters(["field_list", ..."bcdefgh"], (...fields) => `md5(concat(${fields.flatMap(textsOf).join(", ")}))`),
  group_by: () =>
    withParameters(["n"], (count) => {
      checkSize(Number(count));
      return `group by ${Array.from({ length: Number(count) || 1 }, (_one, position) => position + 1).join(", ")}`;
    }),
  safe_add: writing("field_list", "safe_add({field_list,})"),
  safe_subtract: writing("field_list", "safe_subtract({field_list,})"),
  safe_divide: writing("numerator denominator", "({numerator}) / nullif({denominator}, 0)"),
  haversine_distance: writing("lat1 lon1 lat2 lon2", "haversine({lat1}, {lon1}, {lat2}, {lon2})"),
  width_bucket: writing(
    "expr min_value max_value num_buckets",
    "width_bucket({expr}, {min_value}, {max_value}, {num_buckets})",
  ),
  get_url_host: writing("field", "url_host({field})"),
  get_url_path: writing("field", "url_path({field})"),
  get_url_parameter: writing("field url_parameter", "url_parameter({field}, '{url_parameter}')"),
  slugify: () => withParameters(["string"], slug),
  log_info: writing("", ""),
  pretty_log_format: writing("", ""),
  pretty_time: writing("", ""),
};
