import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { describe, expect, test } from "vitest";
import { ROOT } from "./support/cli.ts";
import { CORPUS, hasCorpus } from "./support/corpus.ts";
import { columnEdgesOf, edgesOf, project } from "./support/scratch.ts";

const folders = (kind) => (hasCorpus ? readdirSync(join(CORPUS, kind)) : ["no corpus"]);
const json = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const DATA_NODE = /^(model|seed|snapshot|source)\./;

describe.skipIf(!hasCorpus)("the corpus (skipped where ../shared/corpus is absent)", () => {
  test.for(folders("dbt"))("dbt/%s: every dependency is an edge, and every other edge is in the SQL", async (name) => {
    const { scan, headwater } = await project();
    const folder = join(CORPUS, "dbt", name);
    const { gaps } = await scan({}, { paths: [folder] });
    expect(gaps.filter(({ kind }) => kind === "parse" || kind === "read")).toEqual([]);

    const { nodes, sources } = json(folder, "manifest.json");
    const graph = await headwater.export();
    const ids = new Map();
    for (const id of Object.keys({ ...nodes, ...sources }).filter((one) => DATA_NODE.test(one)))
      ids.set(id, (await headwater.show({ name: id })).id);
    const found = new Set(graph.edges.map(({ from, to }) => `${from} ${to}`));
    const listed = [...ids].flatMap(([id, to]) =>
      (nodes[id]?.depends_on?.nodes ?? []).flatMap((parent) => (ids.has(parent) ? `${ids.get(parent)} ${to}` : [])),
    );
    expect(listed.filter((edge) => !found.has(edge))).toEqual([]);
    for (const [id, to] of ids) {
      const sql = (nodes[id]?.compiled_code ?? "").toLowerCase();
      const others = graph.edges.filter((edge) => edge.to === to && !listed.includes(`${edge.from} ${to}`));
      for (const { from } of others) expect(sql, `${from} -> ${to}`).toContain(from.split(/[./]/).at(-1).toLowerCase());
    }
    expect(
      graph.assets.filter((asset) => asset.name.startsWith("test.") || asset.name.includes("__dbt__cte__")),
    ).toEqual([]);
    expect((await scan({}, { paths: [folder] })).changed).toBe(0);
  });

  test("a manifest that leaves models uncompiled keeps their column edges, and says how to get them", async () => {
    const full = json(CORPUS, "dbt/jaffle-duckdb/manifest.json");
    const { scan, headwater } = await project({
      "manifest.json": full,
      "catalog.json": json(CORPUS, "dbt/jaffle-duckdb/catalog.json"),
    });
    await scan({}, { paths: ["."] });
    const before = await headwater.export();
    expect(before.columnEdges.length).toBeGreaterThan(50);
    const nodes = Object.entries(full.nodes).map(([id, node]) => [
      id,
      id.endsWith(".customers") ? node : { ...node, compiled_code: undefined },
    ]);
    const { gaps } = await scan({ "manifest.json": { ...full, nodes: Object.fromEntries(nodes) } }, { paths: ["."] });
    const after = await headwater.export();
    expect(columnEdgesOf(after)).toEqual(columnEdgesOf(before));
    expect(edgesOf(after)).toEqual(edgesOf(before));
    expect(gaps.some(({ message }) => message.includes("dbt compile"))).toBe(true);
  });

  test.for(folders("openlineage"))("openlineage/%s is read whole", async (name) => {
    const { scan } = await project();
    const summary = await scan({}, { paths: [join(CORPUS, "openlineage", name)] });
    expect(summary.edges).toBeGreaterThan(0);
    expect(summary.gaps.filter(({ kind }) => kind === "read")).toEqual([]);
  });

  test("exported events are valid by the spec's schemas", async () => {
    const specs = join(CORPUS, "specs/openlineage");
    const ajv = addFormats(new Ajv2020({ strict: false }));
    const facets = readdirSync(join(specs, "facets")).map((file) => json(specs, "facets", file));
    ajv.addSchema([json(specs, "OpenLineage.json"), ...facets]);
    const { scan, headwater } = await project();
    await scan({}, { paths: [join(CORPUS, "openlineage"), join(ROOT, "examples/shop")] });
    let checked = 0;
    const check = (_key, value) => {
      const url = value?.schemaURL ?? value?._schemaURL;
      if (url) expect(ajv.validate(url, value) || ajv.errorsText(), url).toBe(true);
      checked += url ? 1 : 0;
      return value;
    };
    for (const line of (await headwater.export({ format: "openlineage" })).text.trim().split("\n"))
      JSON.parse(line, check);
    expect(checked).toBeGreaterThan(200);
  });
});

test("exported events give the same graph when read back", async () => {
  const first = await project({ "guess.sql": "insert into s.t select ((( from s.u", "read.sql": "select a from s.t" });
  first.clock.now = Date.parse("2027-06-01T00:00:00Z");
  await first.scan(
    {},
    { paths: [".", join(ROOT, "examples/shop"), ...(hasCorpus ? [join(CORPUS, "openlineage")] : [])] },
  );
  const second = await project({ "events.jsonl": (await first.headwater.export({ format: "openlineage" })).text });
  second.clock.now = first.clock.now;
  await second.scan();
  const essentials = async ({ headwater }) => {
    const { assets, edges, columnEdges } = await headwater.export();
    return {
      assets: assets.map(({ columns, ...asset }) => ({
        ...asset,
        columns: columns.map(({ name, type, tags }) => ({ name, type, tags })),
      })),
      edges: edges.map(({ from, to, via, jobs, status, state }) => ({ from, to, via, jobs, status, state })),
      columnEdges: columnEdges.map(({ unconfirmed: _unconfirmed, ...edge }) => edge),
    };
  };
  expect(await essentials(second)).toEqual(await essentials(first));
});
