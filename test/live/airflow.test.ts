import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { sourced } from "../support/stand-in.ts";
import { AIRFLOW } from "./producers/versions.ts";
import { orSkip } from "./servers/availability.ts";
import { freePorts, launch, run } from "./servers/processes.ts";
import { pythonEnvironment } from "./servers/python.ts";

const DAGS = `
from airflow.sdk import DAG, Asset, task

orders = Asset("postgres://db.invalid/shop/public/orders")
totals = Asset("postgres://db.invalid/shop/public/totals")

with DAG("nightly", schedule=None, default_args={"owner": "finance"}):
    task(lambda: None, task_id="add_up", inlets=[orders], outlets=[totals])()

with DAG("mail", schedule=[totals]):
    task(lambda: None, task_id="send")()
`;

test("a real Airflow's API gives its assets' edges, its owners and its runs", async (context) => {
  const { bin } = await orSkip(context, pythonEnvironment(AIRFLOW));
  const [port] = await freePorts(1);
  const home = scratch({ "dags/shop.py": DAGS, "passwords.json": { reader: "hush-hush" } });
  const env = {
    ...process.env,
    PATH: bin + delimiter + process.env.PATH,
    AIRFLOW_HOME: home,
    AIRFLOW__OPENLINEAGE__DISABLED: "true",
    AIRFLOW__CORE__LOAD_EXAMPLES: "false",
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: "reader:viewer",
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: join(home, "passwords.json"),
    AIRFLOW__API__MAXIMUM_PAGE_LIMIT: "1",
  };
  const airflow = join(bin, "airflow");
  await run(airflow, ["db", "migrate"], { env });
  await run(airflow, ["dags", "test", "nightly"], { env });
  const server = await launch(
    airflow,
    ["api-server", "--host", "127.0.0.1", "--port", String(port), "--workers", "1", "--apps", "core"],
    {
      env,
      isReady: (log) => log.includes("Uvicorn running"),
      stopSignal: "SIGTERM",
    },
  );
  context.onTestFinished(server.stop);
  const source = { type: "airflow", url: `http://127.0.0.1:${port}`, username: "reader", password: "hush-hush" };
  const { read, lacks, headwater } = await sourced(source);
  expect(await lacks()).toEqual([]);
  expect(await read()).toMatchObject({
    edges: ["shop.public.orders -> shop.public.totals", "shop.public.totals -> mail"],
    gaps: [],
  });
  expect(JSON.stringify(await headwater.show({ name: "nightly.add_up" }))).toContain("finance");
  expect((await headwater.runs({ name: "totals" })).runs).toContainEqual(
    expect.objectContaining({ state: "completed", parent: expect.objectContaining({ job: "nightly" }) }),
  );
  expect(await (await sourced({ ...source, password: "wrong" })).lacks()).toEqual([expect.stringContaining("401")]);
});
