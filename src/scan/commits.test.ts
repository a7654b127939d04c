import { expect, test } from "vitest";
import { repository } from "../../test/support/git.ts";
import { project, write } from "../../test/support/scratch.ts";
import { SHOP } from "../sources/dbt/fixtures/source.ts";

const TOTALS = { "models/totals.sql": "select max(amount) as total from {{ ref('paid') }}" };
const OTHER = { "models/other.sql": "select 1 as one" };

test("with history, a dbt model's change has the commit of its own file, or of its macro", async () => {
  const { folder, commit } = repository({ ...SHOP, "models/old.sql": "select id from {{ ref('paid') }}" });
  const edit = commit(TOTALS, { author: "first", date: "2026-02-01T10:00:00Z" });
  commit({ "models/old.sql": null }, { author: "second", date: "2026-02-02T10:00:00Z" });
  const macro = commit(
    { "macros/money.sql": "{% macro dollars(column) %}{{ column }} / 1000{% endmacro %}" },
    { author: "third", date: "2026-02-03T10:00:00Z" },
  );
  commit(OTHER, { author: "fourth", date: "2026-02-04T10:00:00Z" });
  const { headwater } = await project({}, { folder });
  await headwater.scan({ paths: ["."], history: "40d" });
  const changesTo = async (name: string) =>
    (await headwater.changes({ name, since: "2026-01-15", upstream: false })).changes;
  expect(await changesTo("dw.marts.totals")).toMatchObject([{ commit: edit, author: "first" }]);
  expect(await changesTo("dw.marts.paid")).toMatchObject([{ commit: macro, author: "third" }]);
  expect(await changesTo("dw.marts.old")).toMatchObject([
    { kind: "vanished", time: expect.stringMatching(/^2026-02-02/) },
  ]);
});

test("a dbt model's edit has the commit of its own file, and none until it is committed", async () => {
  const { folder, commit } = repository(SHOP);
  const { headwater, scan } = await project({}, { folder });
  await scan();
  const edit = commit(TOTALS, { author: "first" });
  commit(OTHER, { author: "second" });
  await scan();
  write(folder, { "models/totals.sql": "select min(amount) as total from {{ ref('paid') }}" });
  await scan();
  const { changes } = await headwater.changes({
    name: "dw.marts.totals",
    since: "2026-01-15",
    kind: ["logic"],
    upstream: false,
  });
  expect(changes.map(({ commit: id, author }) => [id, author])).toEqual([
    [undefined, undefined],
    [edit, "first"],
  ]);
});
