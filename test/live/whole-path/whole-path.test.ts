import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test as plainTest, vi } from "vitest";
import { cli, start } from "../../support/cli.ts";
import { edgesOf } from "../../support/scratch.ts";
import { until } from "../../support/server.ts";
import { orSkip } from "../servers/availability.ts";
import { PATIENCE, query } from "../streaming/estate.ts";
import { buildDashboard } from "./dashboard.ts";
import { placesOf } from "./marker.ts";
import { startStack } from "./stack.ts";

const MARKER = "marker-7f3a";
const DBT_TEST = "warehouse.marts.analytics.customer_value.build.test";
/** PostgreSQL's statistics tell of Debezium's snapshot, Superset's queries and this test's, as one user's. */
const QUERIES = "queries by postgres";

const disposals = [];
let building: Promise<unknown> | undefined;
afterAll(async () => {
  for (const dispose of disposals.reverse()) await dispose();
});

/** The tests share one stack, through which one customer has passed. They run in order. */
async function build() {
  const stack = await startStack(disposals);
  const options = { cwd: stack.folder, env: stack.env };
  const server = start(["serve", "--port", "0", "--json"], options);
  disposals.push(() => server.child.kill() && server.ended);
  await stack.signUp(1, "First Name", `${MARKER.toUpperCase()}@shop.example`);
  // An update, so that the address is also in a change's `before`.
  await stack.signUp(1, "Second Name", "unchanged");
  await until(() => server.printed.stdout.includes("\n")).catch(() => expect.fail(server.printed.stderr));
  await stack.runNightly(JSON.parse(server.printed.stdout).url);
  const charts = await buildDashboard(stack.superset, stack.env.WAREHOUSE);
  const ask = async (...args) => {
    const { stdout, stderr } = await cli([...args, "--json"], options);
    return stdout ? JSON.parse(stdout) : expect.fail(stderr);
  };
  await ask("scan");
  return { ...stack, stack, charts, ask };
}

function test(name, body) {
  plainTest(name, async (context) => {
    building ??= build();
    await body(await orSkip(context, building));
  });
}

const namesOf = (all) => all.map(({ name }) => name);

test("the systems make one connected graph, with no asset twice and no manual edge", async ({ ask }) => {
  const graph = await ask("export", "--format", "json");
  expect(edgesOf(graph).filter((edge) => !edge.endsWith(QUERIES))).toEqual(
    [
      "signup/signup.py -> shop.public.customers",
      "signup/signup.py -> shop.public.orders",
      "shop.public.customers -> cdc.public.customers",
      "shop.public.orders -> cdc.public.orders",
      "cdc.public.customers -> contacts",
      "cdc.public.customers -> warehouse.raw.cdc_public_customers",
      "cdc.public.orders -> warehouse.raw.cdc_public_orders",
      "contacts -> warehouse.raw.contacts",
      "warehouse.raw.contacts -> warehouse.marts.stg_contacts",
      "warehouse.raw.cdc_public_orders -> warehouse.marts.customer_value",
      "warehouse.marts.stg_contacts -> warehouse.marts.customer_value",
      `warehouse.marts.customer_value -> ${DBT_TEST}`,
      "warehouse.marts.customer_value -> datasets/customer_value",
      "warehouse.marts.customer_value -> datasets/mailing",
      "datasets/customer_value -> charts/Top customers",
      "datasets/customer_value -> charts/Revenue",
      "datasets/mailing -> charts/Mailing list",
      "charts/Top customers -> dashboards/Customers",
      "charts/Revenue -> dashboards/Customers",
      "charts/Mailing list -> dashboards/Customers",
    ].sort(),
  );
  // Each of the two databases has its own.
  const names = namesOf(graph.assets).filter((name) => name !== QUERIES);
  expect(names).toEqual([...new Set(names)]);
  expect(graph.edges.filter(({ status, jobs }) => status !== "confirmed" || jobs.length > 1)).toEqual([]);
  // A parent run inherits no edges, so only the jobs that started dbt's are on none.
  const onEdges = new Set(graph.edges.flatMap(({ from, to, jobs }) => [from, to, ...jobs]));
  expect(namesOf(graph.assets.filter(({ id }) => !onEdges.has(id))).sort()).toEqual([
    "dbt-run-analytics",
    "nightly",
    "nightly.dbt",
  ]);
  const parentsOf = async (name) => (await ask("runs", name)).runs.map(({ parent }) => parent?.job);
  expect(await parentsOf("marts.customer_value")).toContain("dbt-run-analytics");
  expect(await parentsOf("dbt-run-analytics")).toEqual(["nightly.dbt"]);
  expect(graph.gaps.map(({ message }) => message)).toEqual([expect.stringContaining("No catalog.json")]);
});

test("a dropped topic field names the charts that show it, and no other", async ({ ask, folder }) => {
  const charts = (all) =>
    namesOf(all)
      .filter((name) => name.startsWith("charts/"))
      .sort();
  const expected = ["charts/Mailing list", "charts/Top customers"];
  for (const field of ["cdc.public.customers.after.email", "contacts.mail"]) {
    const { affected } = await ask("impact", field, "--change", "drop");
    expect(charts(affected.filter(({ effect }) => effect === "breaks"))).toEqual(expected);
    expect(charts(affected)).toEqual(expected);
  }

  const file = join(folder, "schemas/contacts-value.json");
  const before = readFileSync(file, "utf8");
  const schema = JSON.parse(before);
  writeFileSync(file, JSON.stringify({ ...schema, properties: { ...schema.properties, mail: undefined } }));
  const [proposed, checked] = [
    await ask("check-schema", "contacts", file),
    await ask("check", "schemas", "--base", ".headwater/headwater.db"),
  ];
  writeFileSync(file, before);
  expect(charts(proposed.readers)).toEqual(expected);
  expect(checked.verdict).toBe("fail");
  expect(
    charts(checked.findings.flatMap(({ affected }) => affected).filter(({ effect }) => effect === "breaks")),
  ).toEqual(expected);
});

test("a column that turns nullable is the cause, and the sink that it stops is an effect", async ({ ask, stack }) => {
  expect((await ask("why", "dashboards/Customers")).causes).toEqual([]);
  await query(stack.shop, "shop", "alter table customers alter email drop not null, alter password_hash drop not null");
  await stack.signUp(2, "No Address");
  await vi.waitFor(async () => {
    const status = await fetch(`${stack.env.CONNECT_URL}/connectors/replica-sink/status`);
    expect(await status.text()).toContain("FAILED");
  }, PATIENCE);
  await ask("scan");
  expect((await ask("why", "dashboards/Customers")).causes).toMatchObject([
    {
      kind: "schema-change",
      name: "shop.public.customers",
      column: "email",
      summary: expect.stringContaining("became nullable"),
    },
    { kind: "failed-connector", summary: "replica-sink failed", explainedBy: expect.stringContaining("email") },
  ]);
});

// Last, because reading the topics adds a consumer group to the cluster.
test("the trace of a column is every place where its value really arrives", async ({ ask, stack, charts }) => {
  const { affected } = await ask("trace", "shop.public.customers.email");
  // Superset's datasets and dashboards hold no data to search, and nor does a job.
  const traced = affected
    .filter(({ kind }) => ["topic", "table", "view", "chart"].includes(kind))
    .flatMap(({ name, columns }) => columns.map((column) => `${name}.${column}`));
  const places = await placesOf(MARKER, stack, charts);
  expect(places).toEqual([
    "cdc.public.customers.after.email",
    "cdc.public.customers.before.email",
    "charts/Mailing list.send_to",
    "charts/Top customers.email",
    "contacts.mail",
    "warehouse.marts.customer_value.email",
    "warehouse.marts.customer_value.recipient",
    "warehouse.marts.stg_contacts.email_address",
    "warehouse.raw.cdc_public_customers.email",
    "warehouse.raw.contacts.email_address",
  ]);
  expect(traced.sort()).toEqual(places);
  expect(namesOf(affected)).toContain("dashboards/Customers");
});
