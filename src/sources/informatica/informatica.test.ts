import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";

test("flows between tables and columns land on SQL's tables", async () => {
  const rows = [
    "Association,From Connection,To Connection,From Object,To Object",
    "core.DataSourceDataFlow,,,crm_oracle://orcl/CRM,Warehouse://dw/marts",
    "core.DataSetDataFlow,,,crm_oracle://orcl/CRM/USERS,Warehouse://dw/marts/people",
    "core.DirectionalDataFlow,,,crm_oracle://orcl/CRM/USERS/MAIL,Warehouse://dw/marts/people/email",
    "core.DirectionalDataFlow,,,,Warehouse://dw/marts/people/email",
  ];
  const files = { "links.csv": rows.join("\r\n"), "a.sql": "create table dw.marts.people (email text)" };
  const found = await (await sourced({ path: ".", dialect: "postgres" }, files)).read();
  expect(found).toMatchObject({
    columns: ["CRM.USERS.MAIL -> dw.marts.people.email"],
    gaps: [expect.stringContaining("row 5")],
  });
  expect(found.graph.assets.map(({ id }) => id).sort()).toEqual(["oracle/CRM.USERS", "postgres/dw.marts.people"]);
});

test.each(["sep=;", "Links of the CRM;;\n"])("a file is read from its header, below %j", async (title) => {
  const text = `${title}\nAssociation;From Object;To Object\ncore.DataSetDataFlow;r://db/s/a;r://db/s/b`;
  const { read } = await sourced({ path: "." }, { "links.csv": text });
  expect(await read()).toMatchObject({ edges: ["db.s.a -> db.s.b"], gaps: [] });
});
