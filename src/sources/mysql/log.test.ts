import { expect, test } from "vitest";
import { sourced } from "../../../test/support/stand-in.ts";

const BANNER =
  "/usr/sbin/mysqld, Version: 8.0.40 (Source distribution). started with:\nTcp port: 3306  Unix socket: /tmp/s\nTime                 Id Command    Argument\n";
const INSERT = "insert into totals (total)\nselect sum(cents) from orders";

test.each([
  [
    "general.log",
    `${BANNER}2026-02-28T01:00:00.1Z\t    8 Connect\tetl@localhost on shop using TCP/IP\n2026-02-28T01:00:01.1Z\t    8 Query\t${INSERT}\n`,
  ],
  [
    "slow.log",
    `${BANNER}# Time: 2026-02-28T01:00:00.1Z\n# User@Host: etl[etl] @ localhost []  Id:     8\n# Query_time: 2.0\nuse shop;\nSET timestamp=1772240400;\n${INSERT};\n`,
  ],
  [
    "digests.tsv",
    "SCHEMA_NAME\tDIGEST_TEXT\tCOUNT_STAR\nshop\tINSERT INTO `totals` ( `total` ) SELECT SUM ( `o` . `cents` ) FROM `orders` `o` WHERE ? IN (...)\t4\n",
  ],
])("%s gives its statements' columns", async (name, text) => {
  const { read } = await sourced([], { [name]: text });
  expect(await read({}, { paths: ["."] })).toMatchObject({
    columns: ["shop.orders.cents -> shop.totals.total"],
    gaps: [],
  });
});
