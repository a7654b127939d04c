import { type Row, textIn } from "../../source-kit/formats/rows.ts";
import { serverAt } from "../../source-kit/names/databases.ts";
import type { ScanContext } from "../../source-kit/source.ts";
import type { AddressOptions } from "../../source-kit/warehouses/address.ts";
import type { OpenWarehouse, View } from "../../source-kit/warehouses/live.ts";
import { connectPostgres } from "./connection.ts";

// pg_catalog shows every table to every role, where information_schema shows only those that it may read.
const advice = "Grant the role CONNECT on the database, and do not revoke its right to read pg_catalog.";
const NAMES = "n.nspname as table_schema, c.relname as table_name";
const RELATIONS = "pg_class c join pg_namespace n on n.oid = c.relnamespace";

function isOwn(catalog: string, id: string): string {
  return `n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
    and not exists (select from pg_depend d where d.classid = '${catalog}'::regclass and d.objid = ${id} and d.deptype = 'e')`;
}
const TABLES = `c.relkind in ('r', 'p', 'v', 'm', 'f') and not c.relispartition and ${isOwn("pg_class", "c.oid")}`;

function option(options: string, name: string): string {
  return `(select option_value from pg_options_to_table(${options}) where option_name = '${name}')`;
}

function foreignTable(row: Row): Row {
  if (row.wrapper !== "postgres_fdw" && row.wrapper !== "mysql_fdw") return { ...row, unknown_wrapper: row.wrapper };
  const platform = row.wrapper === "mysql_fdw" ? "mysql" : "postgres";
  const schema = platform === "mysql" ? [] : (textIn(row, "remote_schema", "table_schema") ?? []);
  const parts = [textIn(row, "dbname") ?? [], schema, textIn(row, "remote_name", "table_name") ?? []].flat();
  const namespace = serverAt(platform, textIn(row, "host"), textIn(row, "port"));
  return { ...row, origin_namespace: namespace, origin_name: parts.join(".") };
}

/** A function that sets its own search path looks for tables in the first schema of it. */
function routine(row: Row): Row {
  const path = /search_path=(?:"\$user", *)?"?(\w+)/.exec(textIn(row, "settings") ?? "")?.[1];
  return { ...row, search_schema: path && !path.startsWith("pg_") ? path : "public" };
}

const CATALOG: readonly View[] = [
  {
    name: "pg_class",
    sql: `select ${NAMES}, case when c.relkind in ('v', 'm') then 'VIEW' else 'TABLE' end as table_type,
        pg_get_userbyid(c.relowner) as table_owner, obj_description(c.oid, 'pg_class') as comment,
        case when c.relkind in ('r', 'm', 'p') then c.reltuples::bigint end as row_count
      from ${RELATIONS} where ${TABLES}`,
    advice,
  },
  {
    name: "pg_attribute",
    sql: `select ${NAMES}, a.attname as column_name, a.attnum as ordinal_position, not a.attnotnull as is_nullable,
        format_type(a.atttypid, a.atttypmod) as data_type, col_description(c.oid, a.attnum) as comment
      from ${RELATIONS} join pg_attribute a on a.attrelid = c.oid where ${TABLES} and a.attnum > 0 and not a.attisdropped`,
    advice,
  },
  {
    name: "view definitions",
    sql: `select ${NAMES}, pg_get_viewdef(c.oid) as view_definition from ${RELATIONS} where ${TABLES} and c.relkind in ('v', 'm')`,
    advice,
  },
  {
    name: "grants",
    sql: `select ${NAMES}, g.privilege_type, case g.grantee when 0 then 'PUBLIC' else pg_get_userbyid(g.grantee) end as grantee
      from ${RELATIONS} cross join aclexplode(c.relacl) g
      where ${TABLES} and g.grantee <> c.relowner and g.privilege_type in ('SELECT', 'INSERT', 'UPDATE', 'DELETE')`,
    advice,
  },
  {
    name: "foreign tables",
    sql: `select ${NAMES}, w.fdwname as wrapper, ${option("s.srvoptions", "host")} as host, ${option("s.srvoptions", "port")} as port,
        ${option("s.srvoptions || f.ftoptions", "dbname")} as dbname, ${option("f.ftoptions", "schema_name")} as remote_schema,
        ${option("f.ftoptions", "table_name")} as remote_name
      from ${RELATIONS} join pg_foreign_table f on f.ftrelid = c.oid join pg_foreign_server s on s.oid = f.ftserver
        join pg_foreign_data_wrapper w on w.oid = s.srvfdw
      where ${TABLES}`,
    advice,
    convert: foreignTable,
  },
  {
    // A subscription's connection is hidden from all but superusers.
    name: "pg_subscription",
    sql: `select ${NAMES}, 'the subscription ' || s.subname as unknown_wrapper
      from ${RELATIONS} join pg_subscription_rel r on r.srrelid = c.oid join pg_subscription s on s.oid = r.srsubid
      where ${TABLES}`,
    advice,
    without: "Which tables logical replication fills is unknown.",
  },
  {
    name: "pg_proc",
    sql: `select n.nspname as routine_schema, p.proname as routine_name, pg_get_functiondef(p.oid) as ddl, p.proconfig::text as settings
      from pg_proc p join pg_namespace n on n.oid = p.pronamespace join pg_language l on l.oid = p.prolang
      where p.prokind in ('f', 'p') and l.lanname not in ('c', 'internal') and p.prorettype <> 'trigger'::regtype
        and ${isOwn("pg_proc", "p.oid")}`,
    advice,
    convert: routine,
  },
  {
    name: "pg_rules",
    sql: "select schemaname as routine_schema, rulename as routine_name, definition as ddl from pg_rules",
    advice,
  },
  {
    // A trigger's function reads NEW and OLD, which mean something only together with the trigger's table.
    name: "pg_trigger",
    sql: `select n.nspname as routine_schema, t.tgname as routine_name, p.proconfig::text as settings,
        format('create trigger %I.%I after insert on %I.%I as $trigger$%s$trigger$ language %s', n.nspname, t.tgname, n.nspname, c.relname, p.prosrc, l.lanname) as ddl
      from ${RELATIONS} join pg_trigger t on t.tgrelid = c.oid join pg_proc p on p.oid = t.tgfoid join pg_language l on l.oid = p.prolang
      where ${TABLES} and not t.tgisinternal and l.lanname not in ('c', 'internal')`,
    advice,
    convert: routine,
  },
];

function statements(schema: string): View {
  return {
    name: "pg_stat_statements",
    sql: `select s.query, s.calls, pg_get_userbyid(s.userid) as user_name from ${schema}.pg_stat_statements s
      where s.dbid = (select oid from pg_database where datname = current_database()) order by s.query <> '<insufficient privilege>'`,
    advice: 'Add it to shared_preload_libraries and run "create extension pg_stat_statements", or set history: false.',
    without: "Statements that applications run are not seen.",
    convert(row) {
      if (row.query !== "<insufficient privilege>") return row;
      throw new Error("other users' statements are hidden from this role, which needs pg_read_all_stats");
    },
  };
}

export async function openPostgres(options: AddressOptions, context: ScanContext): Promise<OpenWarehouse> {
  const connection = await connectPostgres("postgres", options, context);
  let schema = "public";
  // With an empty search path, the server writes each name in a definition in full.
  await connection.each(
    `select set_config('search_path', '', false), (select extnamespace::regnamespace::text from pg_extension where extname = 'pg_stat_statements') as home`,
    (row) => {
      schema = textIn(row, "home") ?? schema;
    },
  );
  return { ...connection, catalog: CATALOG, history: { views: () => [statements(schema)] } };
}
