import { type Row, textIn } from "../../source-kit/formats/rows.ts";
import { literal, type View } from "../../source-kit/warehouses/live.ts";

function within(column: string, database: string | undefined): string {
  return database
    ? `${column} = ${literal(database)}`
    : `${column} not in ('mysql', 'sys', 'information_schema', 'performance_schema')`;
}

/** The catalog has a routine's body alone. `head` puts before it what says how to read it. */
function withHead(head: (name: string, row: Row) => string): (row: Row) => Row {
  return ({ body, ...row }) => ({
    ...row,
    ddl: body && `create ${head(`\`${row.routine_schema}\`.\`${row.routine_name}\``, row)}\n${body}`,
  });
}

export function catalogViews(database: string | undefined): View[] {
  const view = (name: string, columns: string, grant: string, schema = "table_schema"): View => ({
    name: `information_schema.${name}`,
    sql: `select ${columns} from information_schema.${name} t where ${within(schema, database)}`,
    advice: `Run: grant ${grant} on ${database ?? "*"}.* to <user>.`,
  });
  const table = "table_schema, table_name";
  const parameters = `(select group_concat(concat('\`', p.parameter_name, '\` int')) from information_schema.parameters p
    where p.specific_schema = t.routine_schema and p.specific_name = t.specific_name) as parameters`;
  return [
    view(
      "tables",
      `${table}, table_type, table_rows, data_length, if(table_type = 'VIEW', null, table_comment) as table_comment, unix_timestamp(update_time) as last_altered`,
      "select",
    ),
    view("columns", `${table}, column_name, ordinal_position, column_type, is_nullable, column_comment`, "select"),
    view("views", `${table}, view_definition`, "select, show view"),
    {
      ...view("table_privileges", `${table}, grantee, privilege_type`, "select"),
      convert: (row) => (/^(?:SELECT|INSERT|UPDATE|DELETE)$/.test(String(row.privilege_type)) ? row : undefined),
    },
    {
      ...view(
        "routines",
        `routine_schema, routine_name, routine_type, routine_definition as body, ${parameters}`,
        "execute",
        "routine_schema",
      ),
      convert: withHead(
        (name, row) =>
          `${row.routine_type} ${name}(${textIn(row, "parameters") ?? ""})${row.routine_type === "FUNCTION" ? " returns int" : ""}`,
      ),
    },
    {
      ...view(
        "triggers",
        "trigger_schema as routine_schema, trigger_name as routine_name, action_timing, event_manipulation, event_object_table, action_statement as body",
        "trigger",
        "trigger_schema",
      ),
      convert: withHead(
        (name, row) =>
          `trigger ${name} ${row.action_timing} ${row.event_manipulation} on \`${row.event_object_table}\` for each row`,
      ),
    },
    {
      ...view(
        "events",
        "event_schema as routine_schema, event_name as routine_name, event_definition as body",
        "event",
        "event_schema",
      ),
      without: "Scheduled events are unknown.",
      convert: withHead((name) => `event ${name} on schedule every 1 day do`),
    },
  ];
}

/** A digest spaces out a statement's tokens, and writes its lists as `(...)`. */
export function fromDigest(digest: string): string {
  return digest
    .replace(/\(\s*\.\.\.\s*\)|\?\s*,\s*\.\.\./g, (list) => (list.startsWith("(") ? "(?)" : "?"))
    .replace(/` \. (?=[`*])/g, "`.")
    .replace(/\bDISTINCTROW\b/g, "DISTINCT")
    .replace(/@@? (?=[`?])/g, "@");
}

export function digestView(database: string | undefined): View {
  return {
    name: "performance_schema's statement digests",
    sql: `select schema_name, digest_text, count_star, unix_timestamp(last_seen) as last_seen, 1 as enabled
      from performance_schema.events_statements_summary_by_digest
      where sum_errors < count_star and digest_text is not null and ${database ? within("schema_name", database) : "true"}
      union all select null, null, null, null, 0 from dual where @@performance_schema = 0`,
    advice: "Run: grant select on performance_schema.* to <user>. Or set history: false.",
    without: "Statements that applications run are not seen.",
    convert(row) {
      if (Number(row.enabled) === 0)
        throw new Error("the server runs without performance_schema, so turn that on or set history: false");
      return row;
    },
  };
}
