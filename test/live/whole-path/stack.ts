import { cp, mkdtemp, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Admin } from "@platformatic/kafka";
import { vi } from "vitest";
import { AIRFLOW, DBT } from "../producers/versions.ts";
import { startConnect } from "../servers/connect.ts";
import { startFlink } from "../servers/flink.ts";
import { startKafka } from "../servers/kafka.ts";
import { type Postgres, startPostgres } from "../servers/postgres.ts";
import { run } from "../servers/processes.ts";
import { pythonEnvironment } from "../servers/python.ts";
import { type Superset, startSuperset } from "../servers/superset.ts";
import { PATIENCE, query } from "../streaming/estate.ts";

const REPOSITORY = fileURLToPath(new URL("repository", import.meta.url));

export interface Stack {
  /** A copy of the repository, with the addresses of these servers in it. */
  readonly folder: string;
  /** What its headwater.yaml asks for. */
  readonly env: Readonly<Record<string, string>>;
  readonly shop: Postgres;
  readonly warehouse: Postgres;
  readonly superset: Superset;
  topics(): Promise<string[]>;
  /** Runs the service, and waits until the customer is in the warehouse. */
  signUp(id: number, name: string, email?: string): Promise<void>;
  /** Runs the DAG, which reports to this OpenLineage server. */
  runNightly(lineage: string): Promise<string>;
}

/** Like `Promise.all`, but fails only when all have ended, so that no server comes up after the rest were stopped. */
async function together<T extends readonly unknown[] | []>(starting: T) {
  await Promise.allSettled(starting);
  return Promise.all(starting);
}

async function fillIn(file: string, values: Readonly<Record<string, string>>): Promise<string> {
  const text = (await readFile(file, "utf8")).replace(/\$\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
  await writeFile(file, text);
  return text;
}

/** Starts every system of the path, with no data in it yet. `disposals` stops them, last first. */
export async function startStack(disposals: (() => Promise<unknown>)[]): Promise<Stack> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "headwater-path-")));
  disposals.push(() => rm(folder, { recursive: true, force: true }));
  await cp(REPOSITORY, folder, { recursive: true });
  async function kept<T extends { dispose(): Promise<void> }>(starting: Promise<T>): Promise<T> {
    const server = await starting;
    disposals.push(server.dispose);
    return server;
  }

  async function startStreaming() {
    const settings = { shared_preload_libraries: "pg_stat_statements" };
    const [shop, warehouse, kafka] = await together([
      kept(startPostgres({ logicalWal: true, settings })),
      kept(startPostgres({ settings })),
      kept(startKafka()),
    ]);
    await query(shop, "postgres", "create database shop");
    await query(shop, "shop", "create extension pg_stat_statements");
    await query(shop, "shop", await readFile(join(folder, "signup/tables.sql"), "utf8"));
    await query(warehouse, "postgres", "create database warehouse");
    await query(warehouse, "warehouse", "create schema raw; create extension pg_stat_statements");
    const admin = new Admin({ clientId: "set-up", bootstrapBrokers: [kafka.bootstrap] });
    disposals.push(() => admin.close());
    await admin.createTopics({ topics: ["cdc.public.customers", "cdc.public.orders", "contacts"] });

    const addresses = {
      KAFKA: kafka.bootstrap,
      SHOP: `127.0.0.1:${shop.port}`,
      SHOP_PORT: String(shop.port),
      WAREHOUSE: `127.0.0.1:${warehouse.port}`,
      WAREHOUSE_PORT: String(warehouse.port),
    };
    const script = join(folder, "flink/contacts.sql");
    for (const file of [script, join(folder, "dbt/profiles.yml")]) await fillIn(file, addresses);
    async function startConnectors() {
      const worker = await kept(startConnect(kafka.bootstrap));
      for (const name of await readdir(join(folder, "connectors")))
        await worker.add(
          basename(name, ".json"),
          JSON.parse(await fillIn(join(folder, "connectors", name), addresses)),
        );
      return worker;
    }
    const [connect, flink] = await together([startConnectors(), kept(startFlink(kafka.bootstrap, [script]))]);
    return { shop, warehouse, admin, connect, env: { ...addresses, CONNECT_URL: connect.url, FLINK_URL: flink.url } };
  }

  async function prepareAirflow() {
    const [airflow, dbt] = await together([pythonEnvironment(AIRFLOW), pythonEnvironment(DBT)]);
    const env = {
      ...process.env,
      PATH: [dbt.bin, process.env.PATH].join(delimiter),
      DO_NOT_TRACK: "1",
      AIRFLOW_HOME: folder,
      AIRFLOW__CORE__LOAD_EXAMPLES: "false",
    };
    const program = join(airflow.bin, "airflow");
    await run(program, ["db", "migrate"], { env });
    const runNightly = (lineage: string): Promise<string> =>
      run(program, ["dags", "test", "nightly"], { env: { ...env, OPENLINEAGE_URL: lineage } });
    return { runNightly, python: dbt.python };
  }

  const [{ shop, warehouse, admin, connect, env }, { runNightly, python }, superset] = await together([
    startStreaming(),
    prepareAirflow(),
    kept(startSuperset()),
  ]);

  async function signUp(id: number, name: string, email?: string): Promise<void> {
    await run(python, [join(folder, "signup/signup.py"), String(id), name, ...(email ? [email] : [])], {
      env: { ...process.env, DATABASE_URL: `postgres://postgres@${env.SHOP}/shop` },
    });
    const landed = `select from raw.contacts where name = '${name}'`;
    // A customer with no address never reaches the replica, whose column allows no nulls.
    const copied = ` and exists (select from raw.cdc_public_customers, raw.cdc_public_orders where full_name = name)`;
    await vi.waitFor(async () => {
      const rows = await query(warehouse, "warehouse", email ? landed + copied : landed).catch(() => []);
      if (rows.length === 0) throw new Error(`${name} has not arrived.\n${connect.log().slice(-6000)}`);
    }, PATIENCE);
  }
  const access = { SUPERSET_URL: superset.url, SUPERSET_PASSWORD: superset.password };
  return {
    folder,
    env: { ...env, ...access },
    shop,
    warehouse,
    superset,
    topics: () => admin.listTopics(),
    signUp,
    runNightly,
  };
}
