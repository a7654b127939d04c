import type { Column } from "../../model/columns.ts";
import type { Cells } from "../../source-kit/catalogs/csv.ts";
import type { ImportedLineage, Point } from "../../source-kit/catalogs/import.ts";
import { platformCalled, tableOn } from "../../source-kit/catalogs/names.ts";
import type { Settings } from "../../source-kit/source.ts";

/** The clusters that databuilder fills in. Any other is the database, as its extractors have it by default. */
const PLACEHOLDERS = ["gold", "master"];

function pointOf(key: string | undefined, context: Settings): Point {
  const [, system, cluster = "", schema = "", table, column] =
    /^([^:/]+):\/\/([^/]*)\.([^./]+)\/([^/]+)(?:\/(.+))?$/.exec(key ?? "") ?? [];
  if (system === undefined || table === undefined)
    throw new Error(`"${key ?? ""}" is not of the form database://cluster.schema/table.`);
  const parts = PLACEHOLDERS.includes(cluster) ? [schema, table] : [cluster, schema, table];
  return { asset: tableOn(platformCalled(system), parts, context), column };
}

function listed(cell: string | undefined): string[] {
  return (cell ?? "").split(",").flatMap((item) => item.trim() || []);
}

export function rowReader(imported: ImportedLineage, context: Settings): { read(cells: Cells): void; finish(): void } {
  const columns = new Map<string, Column[]>();
  const at = (key: string | undefined): Point => pointOf(key, context);

  /** What the loader writes for the graph database. */
  function readRelation({ type, start_key: start, end_key: end, start_label: label }: Cells): void {
    if (type === "HAS_DOWNSTREAM") imported.link(at(start), at(end));
    else if (type === "HAS_UPSTREAM") imported.link(at(end), at(start));
    else if (type === "OWNER" && label === "Table") imported.describe(at(start).asset, { owners: listed(end) });
    else if (type === "OWNER_OF" && end?.includes("/") && label === "User" && !end.includes("_dashboard://"))
      imported.describe(at(end).asset, { owners: listed(start) });
  }

  function readTable(cells: Cells): void {
    const {
      db_name,
      database = db_name ?? "",
      cluster = "gold",
      schema = "",
      name = "",
      table_name,
      description,
    } = cells;
    const key = `${database}://${cluster}.${schema}/${table_name ?? name}`;
    const { asset } = at(key);
    if ("col_type" in cells)
      columns.set(key, [...(columns.get(key) ?? []), { name, type: cells.col_type, description }]);
    else imported.describe(asset, { description, owners: listed(cells.owners), tags: listed(cells.tags) });
  }

  return {
    read(cells) {
      if ("source_table_key" in cells) imported.link(at(cells.source_table_key), at(cells.target_table_key));
      else if ("source_column_key" in cells) imported.link(at(cells.source_column_key), at(cells.target_column_key));
      else if ("start_key" in cells) readRelation(cells);
      else readTable(cells);
    },
    finish() {
      for (const [key, listing] of columns) imported.listColumns(at(key).asset, listing);
    },
  };
}
