import { Consumer } from "@platformatic/kafka";
import { query } from "../streaming/estate.ts";
import type { Chart } from "./dashboard.ts";
import type { Stack } from "./stack.ts";

/** The paths under which a value holds the marker, in any case. */
function pathsIn(value: unknown, marker: string, path: string): string[] {
  if (typeof value === "string") return value.toLowerCase().includes(marker) ? [path] : [];
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, marker, path));
  return Object.entries(value ?? {}).flatMap(([key, inner]) => pathsIn(inner, marker, `${path}.${key}`));
}

/** Connect's JSON converter wraps a record with its schema. */
function recordIn(bytes: Buffer | undefined): unknown {
  const text = bytes?.toString() ?? "";
  try {
    const parsed = JSON.parse(text);
    return parsed?.schema ? parsed.payload : parsed;
  } catch {
    return text;
  }
}

async function inTopics(bootstrap: string, topics: string[], marker: string): Promise<string[]> {
  const consumer = new Consumer({ clientId: "search", groupId: "search", bootstrapBrokers: [bootstrap] });
  const found: string[] = [];
  try {
    const from = { mode: "earliest", autocommit: false, maxWaitTime: 200 } as const;
    const ends = await consumer.listOffsets({ topics });
    const unread = new Map(topics.flatMap((topic) => (ends.get(topic)?.[0] ? [[topic, ends.get(topic)?.[0]]] : [])));
    for await (const { topic, offset, key, value } of await consumer.consume({ topics, ...from })) {
      found.push(...pathsIn(recordIn(value), marker, topic), ...pathsIn(recordIn(key), marker, `the key of ${topic}`));
      if (offset + 1n === unread.get(topic)) unread.delete(topic);
      if (unread.size === 0) break;
    }
  } finally {
    await consumer.close(true);
  }
  return found;
}

async function inWarehouse({ warehouse }: Stack, marker: string): Promise<string[]> {
  const listing = `select table_schema || '.' || table_name as name from information_schema.tables
    where table_schema not in ('pg_catalog', 'information_schema') and table_name not like 'pg_stat%'`;
  const found: string[] = [];
  for (const { name } of await query(warehouse, "warehouse", listing))
    found.push(...pathsIn(await query(warehouse, "warehouse", `select * from ${name}`), marker, `warehouse.${name}`));
  return found;
}

/** Every topic field, warehouse column and chart column that holds the marker, found by reading the data itself. */
export async function placesOf(marker: string, stack: Stack, charts: readonly Chart[]): Promise<string[]> {
  const found = [
    ...(await inTopics(stack.env.KAFKA, await stack.topics(), marker)),
    ...(await inWarehouse(stack, marker)),
  ];
  for (const { name, rows } of charts) found.push(...pathsIn(await rows(), marker, `charts/${name}`));
  return [...new Set(found)].sort();
}
