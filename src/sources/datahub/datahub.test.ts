import { expect, test } from "vitest";
import { busyAtFirst, expectRefusalSurvived, sourced, standIn } from "../../../test/support/stand-in.ts";

const table = (name, platform = "postgres") => `urn:li:dataset:(urn:li:dataPlatform:${platform},${name},PROD)`;
const field = (urn, path) => `urn:li:schemaField:(${urn},${path})`;
const proposal = (entityUrn, aspectName, json, changeType = "UPSERT") => ({
  entityUrn,
  changeType,
  aspectName,
  aspect: { json },
});
const [raw, people] = [table("main.dw.raw.users"), table("main.dw.marts.people")];
const instance = { instance: "urn:li:dataPlatformInstance:(urn:li:dataPlatform:postgres,main)" };
const ownership = { owners: [{ owner: "urn:li:corpGroup:finance" }] };
const lineage = {
  upstreams: [{ dataset: raw, type: "TRANSFORMED" }],
  fineGrainedLineages: [
    { upstreams: [field(raw, "[version=2.0].[type=string].mail")], downstreams: [field(people, "email")] },
  ],
};

test("events, proposals and patches land on SQL's tables, and a bad record costs no other", async () => {
  const model = table("dw.marts.totals", "dbt");
  const aspects = [
    { "com.linkedin.pegasus2avro.common.Ownership": ownership },
    { "com.linkedin.pegasus2avro.dataset.UpstreamLineage": lineage },
  ];
  const patch = [
    { op: "add", path: `/fineGrainedLineages/NONE/${field(model, "n")}/NONE/${field(people, "email")}`, value: {} },
  ];
  const records = [
    { proposedSnapshot: { "com.linkedin.pegasus2avro.metadata.snapshot.DatasetSnapshot": { urn: people, aspects } } },
    proposal(people, "dataPlatformInstance", instance),
    proposal(model, "upstreamLineage", patch, "PATCH"),
    proposal(table("main.dw.marts.totals"), "upstreamLineage", { upstreams: [{ dataset: model }] }),
    proposal("urn:li:dataJob:(urn:li:dataFlow:(airflow,nightly,prod),load)", "dataJobInputOutput", {
      inputDatasets: [table("lake/users", "s3")],
      outputDatasets: [raw],
    }),
    proposal("urn:li:chart:(looker,7)", "chartInfo", { title: "People", inputs: [{ string: people }] }),
    proposal(raw, "upstreamLineage", { upstreams: [{ dataset: "nonsense" }] }),
  ];
  const files = { "mces.json": records, "a.sql": "create view dw.marts.v as select n from dw.marts.totals" };
  const { read, headwater } = await sourced({ path: ".", dialect: "postgres" }, files);
  const { graph, ...found } = await read();
  expect(found).toMatchObject({
    edges: [
      "/users -> dw.raw.users",
      "dw.marts.people -> 7",
      "dw.marts.people -> dw.marts.totals",
      "dw.marts.totals -> dw.marts.v",
      "dw.raw.users -> dw.marts.people",
    ],
    columns: [
      "dw.marts.people.email -> dw.marts.totals.n",
      "dw.marts.totals.n -> dw.marts.v.n",
      "dw.raw.users.mail -> dw.marts.people.email",
    ],
    gaps: expect.arrayContaining([expect.stringContaining('"nonsense" is no URN')]),
  });
  expect(graph.assets.filter(({ name }) => name === "dw.marts.totals")).toHaveLength(1);
  expect(graph.edges.filter(({ status }) => status === "unconfirmed")).toHaveLength(4);
  expect(JSON.stringify(await headwater.show({ name: "marts.people" }))).toContain("finance");
});

test("the API is scrolled to its end, past an empty page", async () => {
  const entity = { urn: people, upstreamLineage: { value: lineage } };
  const pages = {
    first: { scrollId: "a", entities: [{ urn: raw }] },
    a: { scrollId: "b", entities: [] },
    b: { entities: [entity] },
  };
  const routes = Object.fromEntries(
    ["datajob", "chart", "dashboard", "mlfeature", "mlmodel"].map((type) => [
      `/openapi/v3/entity/${type}`,
      { entities: [] },
    ]),
  );
  routes["/openapi/v3/entity/dataset"] = busyAtFirst(({ query }) => pages[query.get("scrollId") ?? "first"]);
  const opened = await sourced({ type: "datahub", url: (await standIn(routes)).url, token: "hush-hush" });
  expect(await opened.read()).toMatchObject({ columns: ["dw.raw.users.mail -> dw.marts.people.email"], gaps: [] });
  await expectRefusalSurvived(opened, routes, "/openapi/v3/entity/dataset");
});

test("a table leads through a feature to the model that is trained on it", async () => {
  const [feature, model] = ["urn:li:mlFeature:(users,age)", "urn:li:mlModel:(urn:li:dataPlatform:mlflow,churn,PROD)"];
  const records = [
    proposal(feature, "mlFeatureProperties", { sources: [table("dw.raw.users")] }),
    proposal(model, "mlModelProperties", { mlFeatures: [feature] }),
  ];
  const { edges, graph } = await (await sourced({ path: "." }, { "ml.json": records })).read();
  expect(edges).toEqual(["dw.raw.users -> users.age", "users.age -> churn"]);
  expect(graph.assets.find(({ name }) => name === "churn").kind).toBe("ml-model");
});
