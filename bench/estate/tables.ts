import { Random } from "../random.ts";

export const WAREHOUSE = "postgres://warehouse.example:5432";
const COLUMNS = 50;
const CHAIN = 30;
const DOMAIN = 500;
const HUBS = 25;

const THINGS =
  `account address agent asset batch booking brand campaign carrier cart channel claim contract coupon customer
  delivery device discount employee event invoice item lead ledger loan member message offer order partner payment
  plan policy product quote refund region review route session shipment store supplier ticket transfer user vendor
  visit`.split(/\s+/);
const ASPECTS =
  `amount category city code cost count country created_at currency date email flag grade id kind label level limit
  margin name owner phone price rank rate reason score size source state status tax tier total updated_at
  weight`.split(/\s+/);
const PREFIXES = ["", "", "", "first_", "last_", "net_", "gross_", "avg_", "max_", "prior_", "open_", "daily_"];
const TYPES = ["bigint", "text", "numeric(12,2)", "timestamptz", "boolean", "date"];

/** A column's sources, as positions: which input, and which of its columns. */
type Sources = readonly (readonly [input: number, column: number])[];

export interface Table {
  readonly number: number;
  /** `analytics.schema.table` */
  readonly name: string;
  readonly file: string;
  readonly inputs: readonly Table[];
  readonly columns: readonly string[];
  /** An earlier table that its file also writes back to, which closes a cycle. */
  readonly writesBack?: Table;
}

export interface Estate {
  readonly tables: readonly Table[];
  /** Tables that every domain joins to. The first is joined to as often as all the others. */
  readonly hubs: readonly Table[];
}

/** The first source of a column is the one in the same place of the first input, which keeps names apart. */
export function sourcesOf({ number, inputs }: Pick<Table, "number" | "inputs">): Sources[] {
  const random = new Random(number);
  return Array.from({ length: COLUMNS }, (_, position): Sources => {
    const more = inputs.length === 1 || position === 0 || random.chance(36) ? 0 : 1 + random.below(5);
    const others = Array.from({ length: more }, (__, turn) => {
      return [(turn + 1) % inputs.length, 1 + ((position + turn + random.below(3)) % (COLUMNS - 1))] as const;
    });
    return [[0, position], ...others];
  });
}

function columnsOf(number: number, inputs: readonly Table[], random: Random): string[] {
  const sources = inputs.length > 0 ? sourcesOf({ number, inputs }) : [];
  const copied = (position: number): string | undefined =>
    sources[position]?.length === 1 ? inputs[0]?.columns[position] : undefined;
  const taken = new Set(["id", ...sources.flatMap((_, position) => copied(position) ?? [])]);
  const fresh = (): string => {
    const name = `${random.pick(PREFIXES)}${random.pick(THINGS)}_${random.pick(ASPECTS)}`;
    return taken.size < taken.add(name).size ? name : fresh();
  };
  return Array.from({ length: COLUMNS }, (_, position) => (position === 0 ? "id" : (copied(position) ?? fresh())));
}

/**
 * Domains of 500 tables, each a fifth raw, a fifth staged, and the rest joined from earlier ones of the domain and from
 * the hubs. The last 30 of a domain form a chain.
 */
export function estateOf(size: number, seed = 1): Estate {
  const random = new Random(seed);
  const tables: Table[] = [];
  const hubs: Table[] = [];
  for (let number = 0; number < size; number++) {
    const [domain, place] = [Math.floor(number / DOMAIN), number % DOMAIN];
    const among = (from: number, to: number): Table[] => tables.slice(domain * DOMAIN + from, domain * DOMAIN + to);
    const layer = place < 100 ? "raw" : place < 200 ? "stg" : place < 350 ? "int" : "mart";
    const inputs = new Set(layer === "stg" ? among(place - 100, place - 99) : []);
    if (place > DOMAIN - CHAIN) inputs.add(random.pick(among(place - 1, place)));
    if (place >= 200) {
      const earlier = among(100, Math.min(place, DOMAIN - CHAIN));
      for (const wanted = 2 + random.below(3); inputs.size < wanted; ) inputs.add(random.pick(earlier));
      if (random.chance(40)) inputs.add(random.pick(random.chance(45) ? hubs.slice(0, 1) : hubs));
    }
    const schema = `${THINGS[domain % THINGS.length]}_${domain}`;
    const leaf = `${layer}_${random.pick(THINGS)}_${random.pick(THINGS)}_${place}`;
    const table = {
      number,
      name: `analytics.${schema}.${leaf}`,
      file: `${schema}/${leaf}.sql`,
      inputs: [...inputs],
      columns: columnsOf(number, [...inputs], random),
      writesBack: layer === "mart" && random.chance(1) ? [...inputs][1] : undefined,
    };
    tables.push(table);
    if (domain === 0 && layer === "stg" && hubs.length < HUBS) hubs.push(table);
  }
  return { tables, hubs };
}

/** The table's file. Each edit changes a filter, and every other one adds a column. */
export function sqlOf(table: Table, edits = 0): string {
  const { name, inputs, columns, writesBack } = table;
  const added = Array.from({ length: edits >> 1 }, (_, edit) => `added_${edit}`);
  if (inputs.length === 0) {
    const listed = [...columns, ...added].map((column, position) => `${column} ${TYPES[position % TYPES.length]}`);
    return `create table ${name} (\n  ${listed.join(",\n  ")}\n);\n`;
  }
  const items = sourcesOf(table).map((sources, position) => {
    const named = sources.map(([input, column]) => `t${input}.${inputs[input]?.columns[column]}`);
    if (named.length === 1) return named[0];
    return `${position % 2 ? named.join(" + ") : `coalesce(${named.join(", ")})`} as ${columns[position]}`;
  });
  const joins = inputs.slice(1).map((input, turn) => `left join ${input.name} t${turn + 1} on t${turn + 1}.id = t0.id`);
  return [
    `create table ${name} as\nselect\n  ${[...items, ...added.map((column) => `t0.id as ${column}`)].join(",\n  ")}`,
    `from ${inputs[0]?.name} t0`,
    ...joins,
    `where t0.${inputs[0]?.columns[1 + (edits % (COLUMNS - 1))]} is not null;`,
    writesBack ? `insert into ${writesBack.name} (id) select id from ${name};\n` : "",
  ].join("\n");
}
