import fc from "fast-check";
import { expect } from "vitest";
import { EXAMPLE } from "../../scripts/example.ts";
import { served } from "./server.ts";

const RUNS = Number(process.env.FUZZ_RUNS ?? 12);
const KNOWN = [
  "fct_orders",
  "fct_orders.amount",
  "signups",
  "signups.email",
  "revenue_dashboard",
  "warehouse",
  "pii",
  "7d",
  "2026-12-01",
];
const AWKWARD = [
  "",
  " ",
  "*",
  ".",
  "..",
  "__proto__",
  "constructor",
  "\0",
  "\ud800",
  "%",
  "'\";--",
  "(",
  "\\",
  "9".repeat(30),
  "0001-01-01",
  "99999999999d",
  "x".repeat(3000),
];

const text = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...KNOWN) },
  fc.constantFrom(...AWKWARD),
  fc.string({ unit: "binary" }),
);

/** Values that the schema allows, with now and then one that it does not. */
function valuesOf(schema) {
  const fitting = () => {
    if (schema.enum) return fc.constantFrom(...schema.enum);
    if (schema.anyOf) return fc.oneof(...schema.anyOf.map(valuesOf));
    if (schema.type === "array") return fc.array(valuesOf(schema.items ?? {}), { maxLength: 3 });
    if (schema.type === "boolean") return fc.boolean();
    if (schema.type === "string") return text;
    if (schema.type === "integer" || schema.type === "number")
      return fc.constantFrom(schema.minimum ?? -1, schema.maximum ?? 1e308, 1, 3, 0.5);
    if (!schema.properties) return fc.jsonValue({ maxDepth: 3 });
    const fields = Object.entries(schema.properties).map(([key, field]) => [key, valuesOf(field)]);
    return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] });
  };
  return fc.oneof({ weight: 25, arbitrary: fitting() }, fc.jsonValue({ maxDepth: 2 }));
}

/** Sends every route requests that are made from the OpenAPI description. None may give a 500 or harm the store. */
export async function fuzzApi(db) {
  const { call: anonymous, server, headwater } = await served({}, { folder: EXAMPLE, db, clock: Date.now });
  await headwater.scan();
  const { key } = await headwater.createKey({ name: "fuzzer", role: "admin" });
  const call = (path, options) => anonymous(path, { key, ...options });
  const { paths } = (await call("/openapi.json")).json;
  const faults = new Map();
  const statuses = new Set();
  const send = async (path, options) => {
    const { status, text: answer } = await call(path, options);
    statuses.add(status);
    if (status >= 500) faults.set(path.split("?")[0], `${path} ${JSON.stringify(options)}: ${answer}`.slice(0, 400));
  };
  const sample = (arbitrary) => fc.sample(arbitrary, { seed: 1, numRuns: RUNS });
  // A purge rewrites the names that the others ask for, so it comes last.
  for (const [path, { post }] of Object.entries(paths).sort(([a], [b]) => a.includes("purge") - b.includes("purge"))) {
    const schema = post?.requestBody?.content["application/json"].schema;
    for (const body of schema ? sample(valuesOf(schema)) : []) await send(path, { body: JSON.stringify(body) });
  }
  for (const route of server.routes.filter((one) => one.startsWith("GET /api"))) {
    const keys = paths[route.slice(4)]?.get?.parameters?.map(({ name }) => name) ?? [
      "nodeId",
      "depth",
      "limit",
      "q",
      "after",
    ];
    for (const [part, query] of sample(
      fc.tuple(text, fc.dictionary(fc.constantFrom("x", ...keys), text, { maxKeys: 2 })),
    )) {
      const path = route.slice(4).replace(/:\w+/g, () => encodeURIComponent(part.toWellFormed()));
      await send(`${path}?${new URLSearchParams(query)}`);
    }
  }
  expect([...faults.values()]).toEqual([]);
  expect([...statuses]).toEqual(expect.arrayContaining([200, 400, 404]));
  expect(statuses).not.toContain(401);
  expect((await call("/api/store/verify")).json).toEqual({ verdict: "pass", problems: [] });
}
