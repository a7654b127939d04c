import { z } from "zod";
import type { AssetName } from "../../model/assets.ts";
import { textOf } from "../../model/parsed.ts";
import { maybeList, maybeText, recordOf } from "../../source-kit/formats/loose.ts";
import { tableIn, type Warehouse, warehouseOf } from "../../source-kit/names/warehouse.ts";
import type { HttpClient } from "../../source-kit/servers/http.ts";
import type { Settings } from "../../source-kit/source.ts";

export interface Table {
  readonly asset: AssetName;
  readonly columns: readonly string[];
}

/** What the ids in queries stand for. */
export interface Catalog {
  readonly warehouses: Map<unknown, Warehouse>;
  readonly tables: Map<unknown, Table>;
  readonly fields: Map<
    unknown,
    { readonly asset: AssetName; readonly column: string; readonly target?: number | null }
  >;
  /** The filter of each segment. */
  readonly segments: Map<unknown, unknown>;
  readonly snippets: Map<string, string>;
}

const anything = z.unknown().optional();
const database = z.object({ id: z.number(), engine: maybeText, details: anything });
export const databases = z.object({ data: z.array(database) });

const field = z.object({
  id: z.number(),
  name: z.string(),
  nfc_path: z.array(z.coerce.string()).nullish(),
  fk_target_field_id: z.number().nullish(),
});
const table = z.object({
  id: z.number(),
  name: z.string(),
  schema: maybeText,
  fields: maybeList(field),
  segments: maybeList(z.object({ id: z.number(), definition: anything })),
});

/** Details are given to administrators alone. */
function warehouseFor({ engine, details }: z.output<typeof database>, settings: Settings): Warehouse {
  const given = recordOf(details);
  const first = (...keys: string[]): string | undefined => keys.map((key) => textOf(given[key])).find(Boolean);
  const isFile = engine === "h2" || engine === "sqlite";
  const database = isFile ? undefined : first("project-id", "project-id-from-credentials", "catalog", "dbname", "db");
  const port = given.port ? String(given.port) : undefined;
  return warehouseOf({ product: engine, host: first("account", "host"), port, database }, settings);
}

export async function readCatalog(client: HttpClient, settings: Settings): Promise<Catalog> {
  const catalog: Catalog = {
    warehouses: new Map(),
    tables: new Map(),
    fields: new Map(),
    segments: new Map(),
    snippets: new Map(),
  };
  for (const one of (await client.json("/api/database", databases)).data) {
    const warehouse = warehouseFor(one, settings);
    catalog.warehouses.set(one.id, warehouse);
    const request = { path: `/api/database/${one.id}/metadata`, query: { include_hidden: true } };
    for (const { id, name, schema, fields, segments } of (
      await client.json(request, z.object({ tables: maybeList(table) }))
    ).tables) {
      const asset = tableIn(warehouse, [schema, name]);
      const columnOf = (each: z.output<typeof field>): string =>
        each.name.includes(" → ") || !each.nfc_path
          ? each.name.replaceAll(" → ", ".")
          : [...each.nfc_path, each.name].join(".");
      catalog.tables.set(id, { asset, columns: fields.map(columnOf) });
      for (const each of fields)
        catalog.fields.set(each.id, { asset, column: columnOf(each), target: each.fk_target_field_id });
      for (const segment of segments) catalog.segments.set(segment.id, segment.definition);
    }
  }
  const snippets = z.array(z.object({ name: z.string(), content: z.string() }));
  for (const { name, content } of (await client.jsonIfFound("/api/native-query-snippet", snippets)) ?? [])
    catalog.snippets.set(name, content);
  return catalog;
}
