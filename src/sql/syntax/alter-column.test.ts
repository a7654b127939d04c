import { expect, test } from "vitest";
import { sqlLineage } from "../index.ts";

function told(step) {
  if (step.kind === "rename") return `${step.name} to ${step.to}`;
  const { type, nullable } = step.facts;
  return [step.name, type, nullable === undefined ? undefined : nullable ? "null" : "not null"]
    .filter(Boolean)
    .join(" ");
}

test.each([
  ["mysql", "change a b bigint not null, change e e text", ["a to b", "b bigint not null", "e text null"]],
  [
    "mysql",
    "modify c varchar(9) after b, modify id bigint auto_increment",
    ["c varchar(9) null", "id bigint not null"],
  ],
  ["mysql", "alter column c set default null, alter index i invisible", []],
  ["tsql", "alter column c int not null", ["c int not null"]],
  ["tsql", "alter column c add rowguidcol", []],
  ["oracle", "modify (c null, d number(5) not null, e default null)", ["c null", "d number(5) not null"]],
  ["snowflake", "alter (c drop not null, column d type number)", ["c null", "d number"]],
  ["snowflake", "modify column c varchar(10), d set masking policy p", ["c varchar(10)"]],
  ["clickhouse", "modify column c Nullable(String), modify ttl d + interval 1 day", ["c Nullable(String)"]],
  ["hive", "change column a b int comment 'x'", ["a to b", "b int"]],
  ["spark", "change column a type bigint", ["a bigint"]],
  ["postgres", "alter c type text using coalesce(c, null), alter d set not null", ["c text", "d not null"]],
  ["postgres", "alter c set default null, alter d set statistics 5", []],
])("in %s, ALTER TABLE t %s says what becomes of each column", (dialect, change, expected) => {
  const { definitions, gaps } = sqlLineage(`alter table t ${change}`, { dialect });
  expect(gaps).toEqual([]);
  expect(definitions.flatMap(({ alterations }) => alterations.map(told))).toEqual(expected);
});
