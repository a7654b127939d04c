import type { Cells } from "../../source-kit/catalogs/csv.ts";
import type { ImportedLineage, Point } from "../../source-kit/catalogs/import.ts";
import { databaseCalled, tableOn } from "../../source-kit/catalogs/names.ts";
import type { Settings } from "../../source-kit/source.ts";

/** An object is `resource://database/schema/table/column`, or the end of that beside a connection's name. */
function pointOf(
  object: string | undefined,
  connection: string | undefined,
  isColumn: boolean,
  context: Settings,
): Point {
  const [, resource = connection ?? "", path = ""] = /^(?:(.*?):\/\/)?(.*)$/s.exec(object ?? "") ?? [];
  const parts = path.split("/").filter(Boolean);
  const column = isColumn ? parts.pop() : undefined;
  if (parts.length === 0) throw new Error(`"${object ?? ""}" names no table.`);
  const platform = databaseCalled(parts[0] === "Hive Metastore" ? "hive" : resource);
  return { asset: tableOn(platform, parts.slice(-3), context), column };
}

export function rowReader(imported: ImportedLineage, context: Settings): { read(cells: Cells): void } {
  return {
    read(cells) {
      const association = cells.association?.toLowerCase().replace(/^core\./, "") ?? "";
      // A flow between whole schemas only sums up those between their tables.
      if (association === "datasourcedataflow") return;
      if (!/^(?:dataset|directional)(?:data|control)flow$/.test(association))
        throw new Error(`the association "${cells.association ?? ""}" is unknown.`);
      const isColumn = association.startsWith("directional");
      const from = pointOf(cells["from object"], cells["from connection"], isColumn, context);
      const to = pointOf(cells["to object"], cells["to connection"], isColumn, context);
      imported.link(from, to, { how: association.endsWith("controlflow") ? "condition" : undefined });
    },
  };
}
