import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";
import { parseNamespace } from "../../model/namespaces.ts";

test("an export of stl_query is read through its escaped line ends and its temporary tables", async () => {
  const { read } = await sourced([], {
    "stl_query.csv": [
      "query,pid,database,querytxt,starttime,aborted",
      "1,7,dw,-- nightly\\ncreate table #stage as select id from shop.orders,2026-02-28 01:00:00,0",
      "2,7,dw,insert into shop.ids (id) select id from #stage,2026-02-28 01:00:01,0",
      "3,7,dw,insert into shop.never select id from shop.orders,2026-02-28 01:00:02,1",
    ].join("\n"),
  });
  expect(await read({}, { paths: ["."] })).toMatchObject({
    columns: ["dw.shop.orders.id -> dw.shop.ids.id"],
    gaps: [],
  });
});

test("a cluster's endpoint is the namespace that OpenLineage gives it", () => {
  expect(parseNamespace("redshift://dw.abc123.eu-west-1.redshift.amazonaws.com").text).toBe(
    "redshift://dw.eu-west-1:5439",
  );
});
