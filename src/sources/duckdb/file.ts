import { resolve } from "node:path";
import type * as DuckDb from "@duckdb/node-api";
import { messageOf } from "../../model/failure.ts";
import type { ScanContext } from "../../source-kit/source.ts";
import type { OpenWarehouse, View } from "../../source-kit/warehouses/live.ts";

const DRIVER = "@duckdb/node-api";

/** The driver is some 100 MB, so it is not installed with Headwater. Its name is a variable, so that no build takes it in. */
export async function loadDriver(name: string = DRIVER): Promise<typeof DuckDb> {
  try {
    return await import(name);
  } catch {
    throw new Error(
      `reading DuckDB needs its driver. Run "npm install ${DRIVER}" where Headwater is installed, with -g if that is global.`,
    );
  }
}

function view(name: string, columns: string): View {
  return {
    name: `duckdb_${name}()`,
    sql: `select database_name, schema_name, comment, ${columns} from duckdb_${name}() where not internal and database_name = current_database()`,
    advice: "Check that path names the right file.",
  };
}

export async function openDuckDb({ path }: { readonly path: string }, context: ScanContext): Promise<OpenWarehouse> {
  const { DuckDBInstance } = await loadDriver();
  const settings = { access_mode: "READ_ONLY", enable_external_access: "false", autoinstall_known_extensions: "false" };
  const instance = await DuckDBInstance.create(resolve(context.directory, path), settings).catch((error: unknown) => {
    throw new Error(`cannot open ${path}, which no other program may be writing: ${messageOf(error)}`);
  });
  const connection = await instance.connect();
  return {
    namespace: context.namespace ?? "duckdb",
    dialect: "duckdb",
    catalog: [
      view("columns", "table_name, column_name, column_index as ordinal_position, data_type, is_nullable"),
      view("tables", "table_name, 'TABLE' as table_type, estimated_size as row_count"),
      view("views", "view_name as table_name, sql as view_definition"),
    ],
    async each(sql, onRow) {
      for (const row of (await connection.runAndReadAll(sql)).getRowObjectsJson()) onRow(row);
    },
    isRefusal: () => false,
    async close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}
