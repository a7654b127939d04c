import { expect, test } from "vitest";
import { folderWith, scan } from "../../source-kit/files/fixtures/scan.ts";

test("a file is one account, in the dialect of the given namespace", async () => {
  const folder = folderWith({ "a.sql": "select a from t" });
  const { accounts, notes } = await scan(folder, ".", { namespace: "mssql://db:1433", database: "erp" });
  const logic = {
    dialect: "tsql",
    namespace: "mssql://db:1433",
    database: "erp",
    reader: { name: "a.sql", job: true },
  };
  expect(accounts).toMatchObject([{ scope: `file:${folder}/a.sql`, logic: [logic] }]);
  expect(notes).toEqual([]);
});

test("all files of a scan get one detected dialect, which a note names", async () => {
  const { accounts, notes } = await scan(
    folderWith({ "a.sql": "select top 1 [a] from [dbo].[t] with (nolock)\ngo\n", "b.sql": "select a from t" }),
  );
  expect(accounts.map(({ logic }) => logic?.[0]?.namespace)).toEqual(["mssql", "mssql"]);
  expect(notes[0]).toContain("tsql");
});

test("an emptied file gives an empty account, which ends its claims", async () => {
  expect((await scan(folderWith({ "a.sql": "\n" }))).accounts).toMatchObject([{ logic: [] }]);
});

test.each([
  "-- nightly\nUSE erp\nGO\nCREATE OR ALTER VIEW v AS SELECT a FROM t",
  "/* load */ insert into a.b (x) select x from c",
  "with x as (select 1) select * from x",
  "select a from t",
  "SELECT\n  o.id,\n  o.total\nFROM orders o",
])("SQL is told by its content: %j", async (text) => {
  expect((await scan(folderWith({ "a.txt": text, b: text }))).accounts).toHaveLength(2);
});
