import { basename, resolve } from "node:path";
import type Sqlite from "better-sqlite3";
import { messageOf } from "../../model/failure.ts";
import type { Row } from "../../source-kit/formats/rows.ts";
import { serverAt } from "../../source-kit/names/databases.ts";
import type { ScanContext } from "../../source-kit/source.ts";
import type { OpenWarehouse, View } from "../../source-kit/warehouses/live.ts";

const advice = "Check that path names a SQLite file.";
const OWN = "m.name not like 'sqlite\\_%' escape '\\'";

// A view's columns come from its text: asking for those of a view whose table is gone would fail the whole query.
const CATALOG: readonly View[] = [
  {
    name: "tables",
    sql: `select name as table_name, type as table_type from sqlite_master m where type in ('table', 'view') and ${OWN}`,
    advice,
  },
  {
    name: "columns",
    sql: `select m.name as table_name, c.name as column_name, c.cid as ordinal_position, c.type as data_type, not c."notnull" as is_nullable
      from (select name from sqlite_master m where type = 'table' and rootpage > 0 and ${OWN}) m, pragma_table_xinfo(m.name) c`,
    advice,
  },
  {
    name: "views",
    sql: "select name as table_name, sql as view_definition from sqlite_master where type = 'view'",
    advice,
  },
  {
    name: "triggers",
    sql: "select name as routine_name, sql as ddl from sqlite_master where type = 'trigger'",
    advice,
  },
];

export async function openSqlite({ path }: { readonly path: string }, context: ScanContext): Promise<OpenWarehouse> {
  const { default: Database } = await import("better-sqlite3");
  let database: Sqlite.Database;
  try {
    database = new Database(resolve(context.directory, path), { readonly: true, fileMustExist: true });
  } catch (error) {
    throw new Error(`cannot open ${path}: ${messageOf(error)}.`);
  }
  return {
    // Every file calls its database "main", so the file's name stands where a host's would.
    namespace: context.namespace ?? serverAt("sqlite", basename(path).replace(/[^\w.-]/g, "_")),
    dialect: "sqlite",
    schema: context.schema ?? "main",
    catalog: CATALOG,
    greeting: "select 1 from sqlite_master limit 1",
    async each(sql, onRow) {
      for (const row of database.prepare<[], Row>(sql).iterate()) onRow(row);
    },
    isRefusal: () => false,
    close: async () => void database.close(),
  };
}
