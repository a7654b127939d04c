import { expect, test } from "vitest";
import { repository } from "./support/git.ts";
import { edgesOf, project, write } from "./support/scratch.ts";

const REQUEST = { paths: ["."], dialect: "postgres", history: "40d" };

async function withPast() {
  const { folder, commit } = repository({
    "orders.sql": "create table s.orders (id int, total int, tax int);",
    "revenue.sql": "create view s.revenue as select sum(total) as amount from s.orders;",
    "old.sql": "create view s.old as select id from s.orders;",
  });
  const ids = [
    commit(
      { "revenue.sql": "create view s.revenue as select sum(total + tax) as amount from s.orders;" },
      { author: "first", date: "2026-02-01T10:00:00Z" },
    ),
    commit({ "old.sql": null }, { author: "second", date: "2026-02-05T10:00:00Z" }),
    commit({ "README.md": "Words" }, { date: "2026-02-06T10:00:00Z" }),
    commit(
      { "revenue.sql": "create view s.revenue as select sum(total - tax) as amount from s.orders;" },
      { author: "third", date: "2026-02-20T10:00:00Z" },
    ),
  ];
  return { ids, ...(await project({}, { folder })), folder };
}

test("a first scan knows each version, by the date, id and author of its commit", async () => {
  const { headwater, ids } = await withPast();
  expect((await headwater.scan(REQUEST)).notes).toContainEqual(expect.stringContaining("3 commits"));
  const { changes } = await headwater.changes({ name: "revenue", since: "2026-01-15" });
  expect(changes.map(({ kind, time, commit, author }) => [kind, time.slice(0, 10), commit, author])).toEqual([
    ["logic", "2026-02-20", ids[3], "third"],
    ["logic", "2026-02-01", ids[0], "first"],
  ]);
  expect(edgesOf(await headwater.export({ at: "2026-02-04" }))).toEqual(["s.orders -> s.old", "s.orders -> s.revenue"]);
  expect(edgesOf(await headwater.export({ at: "2026-02-05" }))).toEqual(["s.orders -> s.revenue"]);
  expect((await headwater.changes({ name: "s.old", since: "2026-01-15" })).changes).toMatchObject([
    { kind: "vanished", commit: ids[1], author: "second" },
  ]);
});

test("the present is that of a plain scan, also with edits that are not committed, and a second reading adds nothing", async () => {
  const { headwater, folder, clock } = await withPast();
  write(folder, { "revenue.sql": null, "new.sql": "create view s.new as select id from s.orders;" });
  await headwater.scan(REQUEST);
  expect(edgesOf(await headwater.export())).toEqual(["s.orders -> s.new"]);
  clock.now += 60_000;
  expect(await headwater.scan(REQUEST)).toMatchObject({ changed: 0, began: 0, ended: 0 });
});

test("a folder outside git is read as it is, and the scan says why it has no past", async () => {
  const { headwater } = await project({ "a.sql": "create view a as select x from b;" });
  expect(await headwater.scan(REQUEST)).toMatchObject({ edges: 1, notes: [expect.stringContaining("no commits")] });
});

test("a table that is only read comes and goes with the commit that edited its reader", async () => {
  const { folder, commit } = repository({ "v.sql": "create view s.v as select id from s.before;" });
  const id = commit(
    { "v.sql": "create view s.v as select id from s.after;" },
    { author: "first", date: "2026-02-01T10:00:00Z" },
  );
  const { headwater } = await project({}, { folder });
  await headwater.scan(REQUEST);
  const { changes } = await headwater.changes({ since: "2026-01-15", kind: ["appeared", "vanished"] });
  expect(changes.map(({ kind, commit, author }) => [kind, commit, author]).sort()).toEqual([
    ["appeared", id, "first"],
    ["vanished", id, "first"],
  ]);
});

test("why names the commit that deleted the file which filled a table", async () => {
  const { folder, commit } = repository({
    "tables.sql": "create table s.orders (id int); create table s.kept (id int);",
    "fill.sql": "insert into s.kept select id from s.orders;",
  });
  const id = commit({ "fill.sql": null }, { author: "first", date: "2026-02-25T10:00:00Z" });
  const { headwater } = await project({}, { folder });
  await headwater.scan(REQUEST);
  expect((await headwater.why({ name: "s.kept" })).causes).toMatchObject([
    { summary: "stopped reading s.orders", evidence: { commit: id, author: "first" } },
  ]);
});
