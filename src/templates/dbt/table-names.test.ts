import { expect, test } from "vitest";
import { tableNamesIn } from "./table-names.ts";

test.each<[string, string[]]>([
  ['select a, b from x, "Y z" as y left join `p-1.d.t` on a = b, w order by a, b', ["x", "y z", "p-1.d.t", "w"]],
  ["select * from (select a, b from x) s, [dbo].[y]", ["x", "dbo.y"]],
  ["select * from (x join y using (a, b))", ["x", "y"]],
  ["with a as (select 1), b as materialized (select * from a) select * from b, c", ["c"]],
  ["with a as (select * from a) select * from a", ["a"]],
  ["select 'from a', extract(year from b), c is distinct from d -- from e\nfrom /* f */ g", ["g"]],
  ["select * from unnest(a), lateral flatten(b), identifier('s.c')", ["s.c"]],
  ["select * from s . log_{{ the month }}", ["s.log_{{ the month }}"]],
])("%s reads %j", (sql, names) => {
  expect([...tableNamesIn(sql)]).toEqual(names);
});
