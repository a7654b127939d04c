import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";

test("lineage and owners land on SQL's tables, and a bad row is named", async () => {
  const { read, headwater } = await sourced(
    { path: ".", dialect: "postgres" },
    {
      "tables.csv":
        "source_table_key,target_table_key\nhive://gold.raw/visits,postgres://dw.marts/people\nvisits,people\n",
      "columns.csv":
        "source_column_key,target_column_key\nhive://gold.raw/users/mail,postgres://dw.marts/people/email\n",
      "owners.csv": 'db_name,schema,cluster,table_name,owners\npostgres,marts,dw,people,"finance,sales"\n',
      "loaded.csv":
        '"START_KEY","START_LABEL","END_KEY","END_LABEL","TYPE","REVERSE_TYPE"\n"hive://gold.raw/users","Table","hive://gold.raw/old","Table","HAS_UPSTREAM","HAS_DOWNSTREAM"\n',
      "a.sql": "create table dw.marts.people (email text)",
    },
  );
  expect(await read()).toMatchObject({
    edges: ["raw.old -> raw.users", "raw.users -> dw.marts.people", "raw.visits -> dw.marts.people"],
    columns: ["raw.users.mail -> dw.marts.people.email"],
    gaps: expect.arrayContaining([expect.stringContaining("row 3")]),
  });
  expect(JSON.stringify(await headwater.show({ name: "people" }))).toContain("sales");
});
