import { Random } from "../random.ts";

/** The tables share column names on purpose, so that a wrong scope gives a wrong answer and not an error. */
export const SCHEMA: Readonly<Record<string, readonly string[]>> = {
  r: ["k", "a", "b", "c"],
  s: ["k", "b", "d", "e"],
  t: ["k", "c", "e", "f"],
};

export function tableStatements(): string[] {
  const random = new Random(7);
  const cell = (): string => (random.chance(6) ? "NULL" : String(random.below(9)));
  return Object.entries(SCHEMA).flatMap(([table, columns]) => {
    const rows = Array.from({ length: 14 }, () => `(${columns.map(cell).join(", ")})`);
    return [
      `CREATE TABLE ${table} (${columns.map((name) => `${name} BIGINT`).join(", ")})`,
      `INSERT INTO ${table} VALUES ${rows.join(", ")}`,
    ];
  });
}

/** SQL text and the names that it offers. */
interface Piece {
  readonly sql: string;
  readonly columns: readonly string[];
}

interface From extends Piece {
  /** What `*` gives, where its names are distinct. */
  readonly star?: readonly string[];
}

/** Writes valid DuckDB queries whose result does not depend on the order of rows. It knows nothing of lineage. */
class Writer {
  private readonly random: Random;
  private tables: Piece[] = Object.entries(SCHEMA).map(([sql, columns]) => ({ sql, columns }));
  private count = 0;

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  private fresh(prefix: string): string {
    return `${prefix}${++this.count}`;
  }

  private value(columns: readonly string[], depth: number): string {
    const { random } = this;
    if (depth <= 0 || random.chance(35)) return random.pick(columns);
    const inner = (): string => this.value(columns, depth - 1);
    const simple = (): string => random.pick(columns);
    return random.one(
      () => `(${inner()} + ${inner()})`,
      () => `(${inner()} * 2 - ${random.below(5)})`,
      () => `abs(${inner()})`,
      () => `coalesce(${inner()}, ${random.below(5)})`,
      () => `greatest(${inner()}, ${inner()})`,
      () => `CAST(${inner()} AS BIGINT)`,
      () => `CASE WHEN ${this.comparison(columns)} THEN ${inner()} ELSE ${inner()} END`,
      () => `CASE ${simple()} % 2 WHEN 0 THEN ${inner()} ELSE 1 END`,
      () => `if(${this.comparison(columns)}, ${inner()}, 0)`,
      () => `nullif(${inner()}, ${simple()} + 1)`,
      () => `({'x': ${inner()}, 'y': ${inner()}}).${random.pick(["x", "y"])}`,
      () => `list_max(list_transform([${simple()}, ${simple()}], lambda v: v + 1))`,
    );
  }

  private comparison(columns: readonly string[]): string {
    const { random } = this;
    const column = random.pick(columns);
    return random.one(
      () => `${column} > ${random.below(4)}`,
      () => `${column} <= ${random.pick(columns)} + 2`,
      () => `${column} BETWEEN 2 AND 40`,
      () => `(${column} IS NULL OR ${random.pick(columns)} % 3 <> 0)`,
    );
  }

  private subquery(outer: readonly string[], select: (column: string) => string): string {
    const { random } = this;
    const table = random.pick(this.tables);
    const alias = this.fresh("q");
    const qualified = outer.filter((name) => name.includes("."));
    const correlated = qualified.length > 0 && random.chance(60);
    const where = correlated ? ` WHERE ${alias}.${random.pick(table.columns)} >= ${random.pick(qualified)}` : "";
    return `(SELECT ${select(random.pick(table.columns))} FROM ${table.sql} ${alias}${where})`;
  }

  private condition(columns: readonly string[]): string {
    const { random } = this;
    if (random.chance(70)) return this.comparison(columns);
    return random.one(
      () => `${random.pick(columns)} IN ${this.subquery(columns, (column) => column)}`,
      () => `EXISTS ${this.subquery(columns, (column) => column)}`,
    );
  }

  private relation(depth: number): Piece {
    const { random } = this;
    if (depth <= 0 || random.chance(50)) return random.pick(this.tables);
    const inner = this.query(depth - 1);
    const [first = "", second, third] = inner.columns;
    if (second && third && random.chance(15)) {
      const [value, label] = [this.fresh("u"), this.fresh("n")];
      const sql = `(SELECT * EXCLUDE (${label}) FROM (${inner.sql}) UNPIVOT (${value} FOR ${label} IN (${first}, ${second})))`;
      return { sql, columns: [...inner.columns.slice(2), value] };
    }
    if (random.chance(15)) {
      const columns = inner.columns.map(() => this.fresh("p"));
      return { sql: `(FROM (${inner.sql}) AS z(${columns.join(", ")}))`, columns };
    }
    return { sql: `(${inner.sql})`, columns: inner.columns };
  }

  private from(depth: number): From {
    const { random } = this;
    const left = this.relation(depth);
    const alias = this.fresh("x");
    const ours = left.columns.map((name) => `${alias}.${name}`);
    const start = `${left.sql} ${alias}`;
    if (random.chance(50)) return { sql: start, columns: [...ours, ...left.columns], star: left.columns };
    const other = this.fresh("y");
    if (random.chance(20)) {
      const name = this.fresh("l");
      const lateral = random.one(
        () => `LATERAL (SELECT ${this.value(ours, 1)} AS ${name}) ${other}`,
        () => `unnest([${random.pick(ours)}, ${random.pick(ours)}]) ${other}(${name})`,
      );
      return { sql: `${start}, ${lateral}`, columns: [...ours, name], star: [...left.columns, name] };
    }
    const right = this.relation(depth - 1);
    const theirs = right.columns.map((name) => `${other}.${name}`);
    const shared = left.columns.filter((name) => right.columns.includes(name));
    const single = [...left.columns, ...right.columns].filter((name) => !shared.includes(name));
    const columns = [...ours, ...theirs, ...single];
    const side = random.pick(["", "LEFT", "RIGHT", "FULL"]);
    if (shared.length > 0 && random.chance(40)) {
      const natural = shared.length === 1 && random.chance(50);
      const sql = `${start} ${natural ? "NATURAL" : ""} ${side} JOIN ${right.sql} ${other} ${natural ? "" : `USING (${shared[0]})`}`;
      const star =
        shared.length === 1 ? { star: [...left.columns, ...right.columns.filter((name) => name !== shared[0])] } : {};
      return { sql, columns: [...columns, ...shared.slice(0, 1)], ...star };
    }
    const on = `ON ${random.pick(ours)} % 5 = ${random.pick(theirs)} % 5`;
    if (random.chance(12))
      return { sql: `${start} SEMI JOIN ${right.sql} ${other} ${on}`, columns: ours, star: left.columns };
    return { sql: `${start} ${side} JOIN ${right.sql} ${other} ${on}`, columns };
  }

  private window(columns: readonly string[]): string {
    const { random } = this;
    const call = random.one(
      () => "rank()",
      () => `max(${random.pick(columns)})`,
      () => `sum(${random.pick(columns)})`,
    );
    return `CAST(${call} OVER (PARTITION BY ${random.pick(columns)} % 2 ORDER BY ${random.pick(columns)}) AS BIGINT)`;
  }

  private grouped(from: From, where: string, names: readonly string[]): string {
    const { random } = this;
    const key = random.pick(from.columns);
    const aggregate = (): string => {
      const filter = random.chance(20) ? ` FILTER (WHERE ${this.comparison(from.columns)})` : "";
      return `CAST(${random.pick(["sum", "sum", "max", "min"])}(${this.value(from.columns, 1)})${filter} AS BIGINT)`;
    };
    const items = names.map((name, at) => `${at === 0 ? key : aggregate()} AS ${name}`);
    const by = random.pick([key, "1", "ALL", names[0] ?? key, `ROLLUP (${key})`]);
    const having = random.chance(25) ? ` HAVING max(${random.pick(from.columns)}) > 2` : "";
    return `SELECT ${items.join(", ")} FROM ${from.sql}${where} GROUP BY ${by}${having}`;
  }

  private starred(from: From, star: readonly string[], where: string): Piece {
    const { random } = this;
    const name = random.pick(star);
    const to = this.fresh("m");
    const [items, columns] = random.one<[string, readonly string[]]>(
      () => ["*", star],
      () => (star.length > 1 ? [`* EXCLUDE (${name})`, star.filter((each) => each !== name)] : ["*", star]),
      () => [`* REPLACE (${this.value(from.columns, 1)} AS ${name})`, star],
      () => [`* RENAME (${name} AS ${to})`, star.map((each) => (each === name ? to : each))],
    );
    return { sql: `SELECT ${items} FROM ${from.sql}${where}`, columns };
  }

  private select(depth: number, width?: number): Piece {
    const { random } = this;
    const from = this.from(depth);
    const where = random.chance(30) ? ` WHERE ${this.condition(from.columns)}` : "";
    if (from.star && width === undefined && random.chance(25)) return this.starred(from, from.star, where);
    const columns = Array.from({ length: width ?? 2 + random.below(3) }, () => this.fresh("v"));
    if (random.chance(20)) return { sql: this.grouped(from, where, columns), columns };
    const plain: string[] = [];
    const items = columns.map((name) => {
      if (random.chance(10)) return `${this.window(from.columns)} AS ${name}`;
      if (random.chance(8))
        return `${this.subquery(from.columns, (column) => `CAST(sum(${column}) AS BIGINT)`)} AS ${name}`;
      const value = plain.length > 0 && random.chance(15) ? `${random.pick(plain)} + 1` : this.value(from.columns, 2);
      if (!value.includes("lambda")) plain.push(name);
      return `${value} AS ${name}`;
    });
    const qualify = random.chance(6) ? ` QUALIFY ${this.window(from.columns)} > 1` : "";
    const limit = random.chance(6) ? " ORDER BY ALL LIMIT 9" : "";
    return {
      sql: `SELECT ${random.chance(6) ? "DISTINCT " : ""}${items.join(", ")} FROM ${from.sql}${where}${qualify}${limit}`,
      columns,
    };
  }

  private recursive(depth: number): Piece {
    const anchor = this.select(depth, 3);
    const name = this.fresh("w");
    const [one, two, three] = anchor.columns;
    const step = `SELECT ${two}, ${three}, ${one} + 1, hop + 1 FROM ${name} WHERE hop < 2`;
    const sql = `WITH RECURSIVE ${name} AS (SELECT *, 0 AS hop FROM (${anchor.sql}) UNION ALL ${step}) SELECT ${one}, ${two} FROM ${name}`;
    return { sql, columns: anchor.columns.slice(0, 2) };
  }

  private withCte(depth: number): Piece {
    const { random, tables } = this;
    const body = this.query(depth - 1);
    // A CTE sometimes hides the table that it reads.
    const name = random.chance(25) ? random.pick(Object.keys(SCHEMA)) : this.fresh("w");
    const cte = { sql: name, columns: body.columns };
    this.tables = [...tables.filter((table) => table.sql !== name), cte, cte];
    const main = this.select(depth - 1);
    this.tables = tables;
    return { sql: `WITH ${name} AS (${body.sql}) ${main.sql}`, columns: main.columns };
  }

  private setOperation(depth: number): Piece {
    const { random } = this;
    const left = this.select(depth - 1);
    if (random.chance(25)) {
      const right = this.select(depth - 1);
      return {
        sql: `(${left.sql}) UNION ALL BY NAME (${right.sql})`,
        columns: [...new Set([...left.columns, ...right.columns])],
      };
    }
    const operator = random.pick(["UNION ALL", "UNION ALL", "UNION ALL", "UNION", "EXCEPT"]);
    return {
      sql: `(${left.sql}) ${operator} (${this.select(depth - 1, left.columns.length).sql})`,
      columns: left.columns,
    };
  }

  query(depth: number): Piece {
    const roll = depth <= 0 ? 100 : this.random.below(100);
    if (roll < 20) return this.withCte(depth);
    if (roll < 35) return this.setOperation(depth);
    return roll < 39 ? this.recursive(depth - 1) : this.select(depth);
  }
}

export function randomQuery(seed: number): string {
  return new Writer(seed).query(2).sql;
}
