import { expect, test } from "vitest";
import { project } from "./support/scratch.ts";

const codesOf = async (headwater) => (await headwater.gaps({})).gaps.map(({ code }) => code);

test("views that are stars over each other lose the columns of a table that has gone", async () => {
  const { scan, headwater } = await project({
    "table.sql": "create table s.a (x int);",
    "a.sql": "create view s.a as select * from s.b;",
    "b.sql": "create view s.b as select * from s.a;",
  });
  await scan();
  expect(await codesOf(headwater)).not.toContain("sql-star");
  await scan({ "table.sql": null });
  expect(await codesOf(headwater)).toContain("sql-star");
});

test("models that choose their columns by each other's, and never agree, end with a gap", async () => {
  const { scan, headwater } = await project({
    "dbt_project.yml": "name: shop\nprofile: shop\n",
    "profiles.yml": "shop: { target: prod, outputs: { prod: { type: postgres, dbname: db, schema: s } } }",
    "models/a.sql": `{% set b = adapter.get_columns_in_relation(adapter.get_relation('db', 's', 'b')) %}
      select 1 as {{ 'y' if 'x' in b | map(attribute='name') | list else 'x' }}`,
    "models/b.sql": "select * from {{ ref('a') }}",
  });
  await scan();
  expect(await codesOf(headwater)).toContain("sql-star");
});
