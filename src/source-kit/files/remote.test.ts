import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { scratch, write } from "../../../test/support/scratch.ts";
import { busyAtFirst, expectRefusalSurvived, sourced, standIn } from "../../../test/support/stand-in.ts";
import { manifestOf, modelNode } from "../../sources/dbt/fixtures/artifacts.ts";

const view = (name, from) => `create view ${name} as select id from ${from}`;

test("a git remote is read at its ref, and a file that leaves it takes its edges along", async () => {
  const cwd = scratch({ "sql/b.sql": view("b", "a"), "sql/c.sql": view("c", "b"), "other/x.sql": view("x", "a") });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd });
  git("init", "-qb", "live");
  git("add", ".");
  git("commit", "-qm", "first");
  const { read } = await sourced({ git: `file://${cwd}`, ref: "live", path: "sql", dialect: "postgres" });
  const { edges, graph } = await read();
  expect(edges).toEqual(["a -> b", "b -> c"]);
  expect(JSON.stringify(graph.edges)).toContain('"sql/b.sql"');
  write(cwd, { "sql/c.sql": null });
  git("commit", "-qam", "second");
  expect((await read()).edges).toEqual(["a -> b"]);
  git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},sql/vendor`);
  git("commit", "-qm", "third");
  expect(await read()).toMatchObject({ edges: ["a -> b"], gaps: [expect.stringContaining("submodule")] });
  git("branch", "-m", "gone");
  expect(await read()).toMatchObject({
    edges: ["a -> b"],
    gaps: expect.arrayContaining([expect.stringContaining("cannot read live")]),
  });
});

test("a git server is sent the token, and no error holds it", async () => {
  const { url, requests } = await standIn({});
  const { gaps } = await (await sourced({ git: `${url}/shop.git`, token: "hush-hush" })).read();
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa("x-access-token:hush-hush")}`);
  expect(gaps).toEqual([expect.not.stringContaining("hush")]);
});

test("a manifest at an address is read with the catalog beside it, and its link's secret is not kept", async () => {
  const sources = { "source.shop.app.orders": modelNode("orders", undefined, [], { resource_type: "source" }) };
  const nodes = { "model.shop.paid": modelNode("paid", "select * from dw.marts.orders", Object.keys(sources)) };
  const routes = {
    "/docs/manifest.json": busyAtFirst(manifestOf("shop", nodes, sources)),
    "/docs/catalog.json": { nodes: {}, sources: { "source.shop.app.orders": { columns: { id: { name: "id" } } } } },
  };
  const path = `${(await standIn(routes)).url}/docs/manifest.json?key=hush`;
  const expected = { columns: ["dw.marts.orders.id -> dw.marts.paid.id"], gaps: [] };
  expect(await (await sourced([])).read({}, { paths: [path] })).toMatchObject(expected);
  const opened = await sourced({ type: "dbt", path });
  const found = await opened.read();
  expect(found).toMatchObject(expected);
  expect(JSON.stringify(found)).not.toContain("hush");
  await expectRefusalSurvived(opened, routes, "/docs/manifest.json");
});

test("a bucket's prefix is listed to its end, with signed requests", async () => {
  const objects = {
    "sql/b (1).sql": view("b", "a"),
    "sql/log.csv": "user,query\netl,insert into c (id) select id from b\n",
    "sql-old/x.sql": view("x", "a"),
  };
  const keys = Object.keys(objects);
  const routes = {
    ...Object.fromEntries(keys.map((key) => [`/lake/${key}`, Buffer.from(objects[key])])),
    "/lake/": ({ query }) => {
      const at = Number(query.get("continuation-token") ?? 0);
      const page =
        keys[at] &&
        `<Contents><Key>${keys[at]}</Key><Size>${objects[keys[at]].length}</Size></Contents><NextContinuationToken>${at + 1}</NextContinuationToken>`;
      return Buffer.from(
        `<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">${page ?? ""}</ListBucketResult>`,
      );
    },
  };
  const { url, requests } = await standIn(routes);
  const opened = await sourced({
    path: "s3://lake/sql",
    endpoint: url,
    region: "eu-west-1",
    accessKeyId: "id",
    secretAccessKey: "hush-hush",
    dialect: "postgres",
  });
  expect(await opened.read()).toMatchObject({ edges: ["a -> b", "b -> c"], gaps: [] });
  for (const { headers } of requests)
    expect(headers.authorization).toMatch(/^AWS4-HMAC-SHA256 Credential=id\/\d+\/eu-west-1\/s3\//);
  await expectRefusalSurvived(opened, routes, "/lake/");
});
