import { expect, test } from "vitest";
import { sqlDifference } from "./difference.ts";

test.each([
  ["select a from t x where x.b = 1", "SELECT a -- kept\nFROM t AS y\nWHERE y.b=1;", "nothing"],
  ["select a from prod.marts.t", 'select a from "ci"."pr_7"."t"', "nothing"],
  ["select a, b from t", "select b, a, c from t", ""],
  ["select a + 1 as a, b from t where a > 0", "select a + 2 as a, b from t where a > 0", "a"],
  [
    "with c as (select a + 1 as x, b from t) select x * 2 as y, b from c",
    "with c as (select a + 2 as x, b from t) select x * 2 as y, b from c",
    "x,y",
  ],
  [
    "with c as (select a + 1 as x, b from t) select b from c where x > 0",
    "with c as (select a + 2 as x, b from t) select b from c where x > 0",
    "rows",
  ],
  ["select a as x from t union all select b from u", "select a as x from t union all select b + 1 from u", "x"],
  ["insert into t (x, y) select a, b from u", "insert into t (x, y) select a, c from u", "y"],
  ["select a, sum(b) as s from t group by 1", "select a, max(b) as s from t group by 1", "s"],
  ["select a + 1 as k, sum(b) from t group by 1", "select a + 2 as k, sum(b) from t group by 1", "rows"],
  ["select distinct a, b from t", "select distinct a from t", "rows"],
  ["select a from t where b in (select c from u)", "select a from t where b in (select d from u)", "rows"],
  ["select a from t where s = 'x'", "select a from t where s = 'X'", "rows"],
  ["select a from t join u using (id)", "select a from t left join u using (id)", "rows"],
])("%s -> %s changes %s", (before, after, expected) => {
  const change = sqlDifference(before, after);
  expect(change ? (change.rows ? "rows" : change.columns.join()) : "nothing").toBe(expected);
});
