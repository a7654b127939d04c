import { expect, test } from "vitest";
import { folderWith, scan } from "../source-kit/files/fixtures/scan.ts";
import { SHOP } from "../sources/dbt/fixtures/source.ts";
import { parseScanResults } from "./result-shape.ts";

test("all that it takes to render a dbt model reaches a server", async () => {
  const { accounts } = await scan(
    folderWith({
      ...SHOP,
      "models/listed.sql":
        "{% for node in graph.nodes.values() if node.name == 'paid' %}select id from {{ node.schema }}.{{ node.name }}{% endfor %}",
      "models/switched.sql": "select 1 as one {% if var('all', false) %} from {{ ref('paid') }} {% endif %}",
    }),
  );
  const origin = { source: "files", environment: "prod", place: "" };
  const reports = accounts.map(({ kind: _kind, ...account }) => ({ ...origin, time: 1, ...account }));
  const sent = JSON.stringify([{ source: "files", time: 1, reports, events: [], origin, coverage: [], notes: [] }]);
  for (const field of ["graph", "switches", "namesTables"]) expect(sent).toContain(`"${field}":`);
  expect(parseScanResults("harvests", JSON.parse(sent))).toEqual(JSON.parse(sent));
});
