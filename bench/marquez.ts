import { Pool } from "undici";
import { startPostgres } from "../test/live/servers/postgres.ts";
import { runOf } from "./estate/history.ts";
import { startServer } from "./estate/server.ts";
import { estateOf, sourcesOf, type Table, WAREHOUSE } from "./estate/tables.ts";
import { percentile } from "./measure.ts";
import { Random } from "./random.ts";
import { inScratch } from "./scratch.ts";

const TABLES = 1000;
const CONNECTIONS = 8;
const SIGNED = { _producer: "urn:bench", _schemaURL: "urn:bench:facet" };

/** The run that builds a table, with its schema and column lineage. */
function eventOf(table: Table, time: number): string {
  const { name, inputs, columns } = table;
  const fields = (inputs.length > 0 ? sourcesOf(table) : []).map((sources, position) => {
    const inputFields = sources.map(([input, column]) => {
      return { namespace: WAREHOUSE, name: inputs[input]?.name, field: inputs[input]?.columns[column] };
    });
    return [columns[position], { inputFields }];
  });
  const facets = {
    schema: { ...SIGNED, fields: columns.map((column) => ({ name: column, type: "text" })) },
    columnLineage: { ...SIGNED, fields: Object.fromEntries(fields) },
  };
  const sources = inputs.map((input) => input.name);
  return JSON.stringify({
    ...runOf(`build_${table.number}`, time, sources, name, facets),
    schemaURL: "urn:bench:event",
  });
}

async function measure(url: string): Promise<string[]> {
  const { tables } = estateOf(TABLES);
  const pool = new Pool(url, { connections: CONNECTIONS });
  const send = async (path: string, body?: string): Promise<number> => {
    const started = performance.now();
    const headers = { "content-type": "application/json" };
    const answer = await pool.request({ method: body ? "POST" : "GET", path: `/api/v1/${path}`, body, headers });
    const text = await answer.body.text();
    if (answer.statusCode >= 300) throw new Error(`${url} ${path}: ${answer.statusCode} ${text.slice(0, 300)}`);
    return performance.now() - started;
  };
  const load = async (time: number): Promise<string> => {
    const [bodies, started] = [tables.map((table) => eventOf(table, time)).values(), performance.now()];
    const lane = async (): Promise<void> => {
      for (const body of bodies) await send("lineage", body);
    };
    await Promise.all(Array.from({ length: CONNECTIONS }, lane));
    return `${Math.round((TABLES * 1000) / (performance.now() - started))} events/s`;
  };
  const ask = async (pathOf: (table: Table) => string): Promise<string> => {
    const [random, times]: [Random, number[]] = [new Random(1), []];
    const built = tables.filter(({ inputs }) => inputs.length > 1);
    for (let turn = 0; turn < 20; turn++) times.push(await send(pathOf(random.pick(built))));
    return `median ${percentile(times, 0.5).toFixed(0)} ms`;
  };
  const node = (id: string): string => `nodeId=${encodeURIComponent(id)}&depth=3`;
  try {
    return [
      `first runs ${await load(Date.now() - 60_000)}`,
      `second runs ${await load(Date.now())}`,
      `lineage ${await ask(({ name }) => `lineage?${node(`dataset:${WAREHOUSE}:${name}`)}`)}`,
      `column lineage ${await ask(({ name, columns }) => `column-lineage?${node(`datasetField:${WAREHOUSE}:${name}:${columns[7]}`)}`)}`,
    ];
  } finally {
    await pool.close();
  }
}

/** The same events and requests to an empty Marquez that is running at `url`, and to Headwater on PostgreSQL. */
export async function benchMarquez(url?: string): Promise<void> {
  const postgres = await startPostgres();
  await inScratch(async (folder) => {
    const server = await startServer(postgres.url, folder);
    console.log(`  Headwater: ${(await measure(server.url).finally(() => server.stop())).join(", ")}`);
  }).finally(() => postgres.dispose());
  const theirs = url ? (await measure(url)).join(", ") : "skipped. Give the address of an empty one, which this fills.";
  console.log(`  Marquez: ${theirs}`);
}
