import { Random } from "../random.ts";

/** A raw table, or a model whose SQL names its inputs as `{name}`. Every column holds whole numbers. */
export interface Relation {
  readonly name: string;
  readonly columns: readonly string[];
  readonly sql?: string;
}

export interface Project {
  readonly relations: readonly Relation[];
  /** An ALTER TABLE on a raw table. */
  readonly migration?: string;
}

function modelOf(random: Random, name: string, earlier: readonly Relation[]): Relation {
  const [a = random.pick(earlier), b = a] = random.some(earlier, 2);
  const valuesOf = ({ columns }: Relation): string[] => columns.filter((column) => column !== "id");
  const [x = "id", y = x, z = y] = random.some(valuesOf(a), 3);
  const other = random.pick(valuesOf(b));
  const [one, two] = [`${name}_a`, `${name}_b`];
  const made = (columns: readonly string[], sql: string): Relation => ({ name, columns: ["id", ...columns], sql });
  const kept = [...new Set([x, y])];
  const list = kept.join(",\n  ");
  return random.pick([
    () => made([...kept, one], `select\n  id,\n  ${list},\n  ${z} * 2 as ${one}\nfrom {${a.name}}`),
    () => made([...valuesOf(a), one], `select\n  t.*,\n  t.${x} + t.${y} as ${one}\nfrom {${a.name}} as t`),
    () => made(valuesOf(a), `select *\nfrom {${a.name}}\nwhere ${x} % 7 <> 1`),
    () =>
      made(
        [one, two],
        `with step as (\nselect\n  id,\n  ${x} + 3 as raised,\n  ${y} as spare,\n  ${z} as passed\nfrom {${a.name}}\n)\nselect\n  id,\n  raised * 2 as ${one},\n  passed as ${two}\nfrom step`,
      ),
    () =>
      made(
        [one, two],
        `select\n  t.id,\n  t.${x} as ${one},\n  u.${other} + 1 as ${two}\nfrom {${a.name}} as t\n${random.pick(["inner", "left"])} join {${b.name}} as u on u.id = t.${y} % 500`,
      ),
    () =>
      made(
        [one, two],
        `select\n  ${x} % 400 as id,\n  sum(${y}) as ${one},\n  count(*) as ${two}\nfrom {${a.name}}\ngroup by 1`,
      ),
    () =>
      made(
        [one],
        `select\n  id,\n  ${x} as ${one}\nfrom {${a.name}}\nunion all\nselect\n  id + 400,\n  ${other}\nfrom {${b.name}}`,
      ),
    () =>
      made(
        [one, two],
        `select\n  id,\n  case when ${x} % 2 = 0 then ${y} else 5 end as ${one},\n  sum(${z}) over (partition by ${x} % 5) as ${two}\nfrom {${a.name}}`,
      ),
    () => made(kept, `with source as (select * from {${a.name}})\nselect distinct\n  id,\n  ${list}\nfrom source`),
    () =>
      made(
        kept,
        `select\n  id,\n  ${list}\nfrom {${a.name}}\nwhere id in (select u.${other} % 450 from {${b.name}} as u)`,
      ),
  ])();
}

export function projectOf(seed: number): Project {
  const random = new Random(seed);
  const relations: Relation[] = ["r0", "r1", "r2", "r3"].map((name) => ({
    name,
    columns: ["id", ...[..."pqrst"].map((letter) => `${name}_${letter}`)],
  }));
  for (let number = 0; number < 20; number++) relations.push(modelOf(random, `m${number}`, relations));
  return { relations };
}

type Edit = (project: Project, random: Random) => Project | undefined;

function replaced({ relations }: Project, name: string, change: Partial<Relation>): Project {
  return { relations: relations.map((one) => (one.name === name ? { ...one, ...change } : one)) };
}

/** Rewrites one match of the pattern in one model. */
function rewriting(pattern: RegExp, replacement: string): Edit {
  return (project, random) => {
    const matches = project.relations.flatMap(({ name, sql = "" }) =>
      [...sql.matchAll(new RegExp(pattern, "gm"))].map((match) => ({ name, sql, match })),
    );
    if (matches.length === 0) return undefined;
    const { name, sql, match } = random.pick(matches);
    const text = replacement.replace(/\$(\d)/g, (_, group: string) => match[Number(group)] ?? "");
    return replaced(project, name, {
      sql: sql.slice(0, match.index) + text + sql.slice(match.index + match[0].length),
    });
  };
}

function rawColumn({ relations }: Project, random: Random): { table: Relation; column: string } {
  const table = random.pick(relations.filter(({ sql }) => !sql));
  return { table, column: random.pick(table.columns.slice(1)) };
}

export const EDITS: Readonly<Record<string, Edit>> = {
  "drop a model's column": rewriting(/,\n {2}[^\n]+ as m\d+_\w(?=,?$)/, ""),
  "rename a model's column": rewriting(/ as (m\d+_\w)\b/, " as $1_new"),
  "rename a column and its readers": (project, random) => {
    const column = random.pick(
      project.relations.flatMap(({ columns }) => columns.filter((one) => one.startsWith("m"))),
    );
    return {
      relations: project.relations.map((one) => ({ ...one, sql: one.sql?.replaceAll(column, `${column}_new`) })),
    };
  },
  "drop a raw column": (project, random) => {
    const { table, column } = rawColumn(project, random);
    return replaced(project, table.name, { columns: table.columns.filter((one) => one !== column) });
  },
  "migrate a raw column": (project, random) => {
    const { table, column } = rawColumn(project, random);
    return {
      ...project,
      migration: `alter table raw.${table.name} ${random.pick([`drop column ${column}`, `rename column ${column} to moved`])}`,
    };
  },
  "add a column": rewriting(/^( {2}(?:t\.)?id,)$/, "$1\n  41 + 1 as extra,"),
  "change an expression": rewriting(/^ {2}([^\n]+) as (m\d+_\w)\b/, "  ($1) * 3 + 11 as $2"),
  "change an inner step": rewriting(/^ {2}([^\n]+) as (raised|spare|passed)\b/, "  $1 + 13 as $2"),
  "change a type": rewriting(/^ {2}([^\n]+) as (m\d+_\w)\b/, "  cast($1 as varchar) || 'x' as $2"),
  "add a filter": rewriting(/^(from \{\w+\})(?![\s\S])/, "$1\nwhere id % 3 <> 0"),
  "change a filter": rewriting(/% 7 <> 1/, "% 4 <> 2"),
  "change a join": rewriting(/^(\w+ join .*) % 500/, "$1 % 300"),
  "remove a model": (project, random) => {
    const { name } = random.pick(project.relations.filter(({ sql }) => sql));
    return { relations: project.relations.filter((one) => one.name !== name) };
  },
  "change only the layout": (project, random) => {
    const { name, sql = "" } = random.pick(project.relations.filter((one) => one.sql));
    const text = sql
      .replace(/\b(select|from|where|join|as)\b/g, (word) => word.toUpperCase())
      .replace(/\bt\b/g, "main_side");
    return replaced(project, name, { sql: `-- Reviewed.\n${text.replaceAll("\n  ", " /* next */ ")}` });
  },
};

export function spelt(sql: string, schema: string): string {
  return sql.replace(/\{(\w+)\}/g, (_, name: string) => `${name.startsWith("r") ? "raw" : schema}.${name}`);
}

export function asSqlFiles({ relations, migration }: Project): Record<string, string> {
  const files = relations.map(({ name, columns, sql }) => [
    `${sql ? "models" : "raw"}/${name}.sql`,
    sql
      ? `create table marts.${name} as\n${spelt(sql, "marts")};\n`
      : `create table raw.${name} (${columns.map((one) => `${one} bigint`).join(", ")});\n`,
  ]);
  return { ...Object.fromEntries(files), ...(migration && { "migrations/001.sql": `${migration};\n` }) };
}

/** The project as dbt would describe it, built into `schema`. `rawColumns` is what the database's catalog lists. */
export function asDbtFiles(
  { relations }: Project,
  schema: string,
  rawColumns: ReadonlyMap<string, readonly string[]>,
): Record<string, string> {
  const idOf = (name: string): string => (name.startsWith("r") ? `source.shop.raw.${name}` : `model.shop.${name}`);
  const nodesOf = (some: readonly Relation[]): object =>
    Object.fromEntries(
      some.map(({ name, sql }) => {
        const place = {
          name,
          schema: sql ? schema : "raw",
          relation_name: spelt(`{${name}}`, schema),
          resource_type: sql ? "model" : "source",
        };
        const depends_on = { nodes: [...(sql ?? "").matchAll(/\{(\w+)\}/g)].map(([, input = ""]) => idOf(input)) };
        return [idOf(name), { ...place, depends_on, raw_code: sql, compiled_code: sql && spelt(sql, schema) }];
      }),
    );
  const metadata = (kind: string): object => ({
    dbt_schema_version: `https://schemas.getdbt.com/dbt/${kind}.json`,
    adapter_type: "duckdb",
  });
  const listed = [...rawColumns].map(([name, columns]) => [
    idOf(name),
    { columns: Object.fromEntries(columns.map((one, index) => [one, { name: one, type: "BIGINT", index }])) },
  ]);
  return {
    "manifest.json": JSON.stringify({
      metadata: metadata("manifest/v12"),
      nodes: nodesOf(relations.filter(({ sql }) => sql)),
      sources: nodesOf(relations.filter(({ sql }) => !sql)),
    }),
    "catalog.json": JSON.stringify({
      metadata: metadata("catalog/v1"),
      nodes: {},
      sources: Object.fromEntries(listed),
    }),
  };
}
