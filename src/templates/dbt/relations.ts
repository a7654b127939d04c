import type { Column } from "../../model/columns.ts";
import type { DbtRelation } from "../../model/dbt.ts";
import { callable, isThing, isUncertain, type Named, type Thing, textOf, unknown, type Value } from "../values.ts";

// dbt's Relation and Column: https://docs.getdbt.com/reference/dbt-classes

const BACKTICKS =
  /^(?:bigquery|spark|databricks|glue|fabricspark|hive|impala|mysql|mariadb|clickhouse|starrocks|doris|singlestore|tidb)$/;

export function quoted(name: string, adapter: string | undefined): string {
  return BACKTICKS.test(adapter ?? "") ? `\`${name}\`` : `"${name}"`;
}

/** Quotes only what cannot stand bare. */
export function spelt(name: string, adapter: string | undefined): string {
  return /^[a-z_][\w$]*$/i.test(name) || isUncertain(name) ? name : quoted(name, adapter);
}

export function relationOf(parts: Omit<DbtRelation, "text">, adapter: string | undefined): DbtRelation {
  const { database, schema, identifier } = parts;
  const qualifier = schema ? `${database ? `${spelt(database, adapter)}.` : ""}${spelt(schema, adapter)}` : "";
  const leaf = identifier && spelt(identifier, adapter);
  return { database, schema, identifier, text: qualifier && leaf ? `${qualifier}.${leaf}` : qualifier || leaf };
}

export function relationIn(value: Value): DbtRelation | undefined {
  return isThing(value) ? value.relation : undefined;
}

function partOf(value: Value): string | undefined {
  return typeof value === "string" && value !== "" && !isUncertain(value) ? value : undefined;
}

/** What `api.Relation.create` and `adapter.get_relation` give. */
export function namedRelation(database: Value, schema: Value, identifier: Value, adapter: string | undefined): Value {
  const parts = {
    database: partOf(database),
    schema: schema ? textOf(schema) : undefined,
    identifier: textOf(identifier),
  };
  return relationValue(relationOf(parts, adapter), adapter);
}

export function relationValue(relation: DbtRelation, adapter: string | undefined): Thing {
  const { database, schema, identifier, text } = relation;
  const moved = (path: Named): Value => {
    const [newSchema = schema, newIdentifier = identifier] = [path.get("schema"), path.get("identifier")];
    // Projects move a ref to another database to read production's copy of it. It is the same model.
    if (newSchema === schema && newIdentifier === identifier) return value;
    return namedRelation(path.get("database") ?? database, newSchema, newIdentifier, adapter);
  };
  // Most relations are only printed, so their attributes are made when one is asked for.
  const attribute = (name: string): Value => {
    switch (name) {
      case "database":
      case "project":
        return database ?? unknown("database");
      case "schema":
      case "dataset":
        return schema ?? unknown("schema");
      case "identifier":
      case "name":
      case "table":
        return identifier;
      case "is_cte":
        return false;
      case "metadata":
        return new Map([["type", "Relation"]]);
      case "render":
        return callable(() => text);
      case "quote":
        return callable(() => value);
      case "include":
        return callable((_args, named) => (named.get("schema") === false ? spelt(identifier, adapter) : value));
      case "replace_path":
        return callable((_args, named) => moved(named));
      case "incorporate":
        return callable((_args, named) => {
          const path = named.get("path");
          return path instanceof Map ? moved(new Map([...path].map(([key, part]) => [textOf(key), part]))) : value;
        });
      default:
        return unknown(name, `${text}.${name}`);
    }
  };
  const value: Thing = { kind: "thing", text: () => text, attribute, relation };
  return value;
}

const KINDS_OF_TYPE: ReadonlyMap<string, RegExp> = new Map([
  ["is_string", /char|text|string/i],
  ["is_integer", /^\w*int/i],
  ["is_float", /float|double|real/i],
  ["is_numeric", /numeric|decimal/i],
  ["is_number", /^\w*int|float|double|real|num|decimal/i],
]);

/** `isUpper` is asked only when a name is: Snowflake gives those that were not quoted in upper case. */
export function columnValue(
  { name, type, keepsCase }: Column,
  adapter: string | undefined,
  isUpper: () => boolean,
): Thing {
  const listed = (): string => (!keepsCase && isUpper() ? name.toUpperCase() : name);
  // One key for all columns, so that a question about their types has two sides and not two for each.
  const dataType = type ?? unknown("data_type");
  const attribute = (key: string): Value => {
    if (key === "name" || key === "column") return listed();
    if (key === "dtype" || key === "data_type") return dataType;
    if (key === "quoted") return quoted(listed(), adapter);
    const pattern = KINDS_OF_TYPE.get(key);
    return pattern ? callable(() => (type === undefined ? unknown(key) : pattern.test(type))) : unknown(key);
  };
  return { kind: "thing", text: listed, attribute };
}
