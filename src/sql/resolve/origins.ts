import type { How } from "../../model/columns.ts";
import { SQL_LIMITS } from "../limits.ts";
import type { Table } from "./catalog.ts";

/** A column of a table, or a path under one. There is one object for each, so identity compares them. */
export interface Leaf {
  readonly id: number;
  readonly table: Table;
  /** Ends in `*` for all the columns of an unknown schema. */
  readonly path: readonly string[];
  /** The path with dots. */
  readonly name: string;
}

/** The text that an edge shows as its expression, and where it stands. */
export interface Site {
  readonly text: string;
  readonly line: number;
}

/** One way in which a table's column reaches a value. */
export interface Origin {
  readonly leaf: Leaf;
  readonly how: How;
  readonly masking: boolean;
  readonly unconfirmed: boolean;
  /** The value still has the leaf's structure, so a field of the one is a field of the other. */
  readonly structured: boolean;
  /** Columns that a star leaves out. */
  readonly except: readonly string[] | undefined;
  readonly site: Site | undefined;
}

export interface Value {
  readonly origins: readonly Origin[];
  /** For a struct built in the query: its fields by lower-case name. */
  readonly members?: ReadonlyMap<string, Field> | undefined;
}

export interface Field extends Value {
  readonly name: string;
}

/** What decides the rows of a result. Shared, not copied, so that a CTE used twice costs once. */
export interface Rows {
  readonly origins: Origins;
  readonly parents: Rows[];
}

export const NOTHING: Value = { origins: [] };

const RANK: Readonly<Record<How, number>> = {
  identity: 0,
  transformation: 1,
  aggregation: 2,
  condition: 3,
  window: 4,
  join: 5,
  filter: 6,
  group: 7,
  sort: 8,
};

export function isDirect(how: How): boolean {
  return how === "identity" || how === "transformation" || how === "aggregation";
}

/** How a column reaches a value through two steps. The last indirect step names the role. */
function compose(inner: How, outer: How): How {
  return inner === "identity" || RANK[outer] > 2 || RANK[outer] > RANK[inner] ? outer : inner;
}

export function isStar(leaf: Leaf): boolean {
  return leaf.path[leaf.path.length - 1] === "*";
}

export function copyOf(leaf: Leaf, unconfirmed = false): Origin {
  return { leaf, how: "identity", masking: false, unconfirmed, structured: true, except: undefined, site: undefined };
}

export function through(origin: Origin, how: How, site: Site | undefined, masking = false, structured = false): Origin {
  return {
    leaf: origin.leaf,
    how: compose(origin.how, how),
    masking: (origin.masking || masking) && isDirect(how) && isDirect(origin.how),
    unconfirmed: origin.unconfirmed,
    structured: structured && origin.structured,
    except: origin.except,
    site: site ?? origin.site,
  };
}

export function doubted(origins: readonly Origin[]): Origin[] {
  return origins.map((origin) => ({ ...origin, unconfirmed: true }));
}

function merged(known: Origin, origin: Origin): Origin {
  if (known.unconfirmed !== origin.unconfirmed) return known.unconfirmed ? origin : known;
  const stronger = RANK[origin.how] > RANK[known.how] ? origin : known;
  const masking = known.masking && origin.masking;
  const structured = known.structured && origin.structured;
  const except = known.except && origin.except && known.except.filter((name) => origin.except?.includes(name));
  const same = stronger.masking === masking && stronger.structured === structured && stronger.except === except;
  return same ? stronger : { ...stronger, masking, structured, except };
}

function slotOf(origin: Origin): number {
  const rank = RANK[origin.how];
  return origin.leaf.id * 8 + (rank <= 2 ? 0 : rank - 2);
}

const FEW = 32;

/** A set of origins: one direct origin for each leaf, and one for each indirect role. */
export class Origins {
  readonly list: Origin[] = [];
  /** The position in the list of each leaf and role, once the list is too long to go through. */
  private index: Map<number, number> | undefined;

  add(origin: Origin): void {
    const { list } = this;
    const at = list.length === 0 ? -1 : this.positionOf(origin);
    if (at >= 0) list[at] = merged(list[at] ?? origin, origin);
    else if (this.index) this.index.set(slotOf(origin), list.push(origin) - 1);
    else if (list.push(origin) > FEW) this.index = new Map(list.map((each, position) => [slotOf(each), position]));
  }

  private positionOf(origin: Origin): number {
    if (this.index) return this.index.get(slotOf(origin)) ?? -1;
    const { list } = this;
    const { leaf } = origin;
    for (let at = 0, each = list[0]; each; each = list[++at])
      if (each.leaf === leaf && slotOf(each) === slotOf(origin)) return at;
    return -1;
  }

  addAll(origins: readonly Origin[]): this {
    for (let at = 0, origin = origins[0]; origin; origin = origins[++at]) this.add(origin);
    return this;
  }

  addThrough(origins: readonly Origin[], how: How, site: Site | undefined, masking = false): this {
    for (let at = 0, origin = origins[0]; origin; origin = origins[++at]) this.add(through(origin, how, site, masking));
    return this;
  }
}

export function newRows(...parents: Rows[]): Rows {
  return { origins: new Origins(), parents };
}

export function originsOfRows(rows: Rows): Origin[] {
  return allOfRows(rows).list;
}

export function allOfRows(rows: Rows): Origins {
  const all = new Origins();
  const reached = new Set([rows]);
  reached.forEach(({ origins, parents }) => {
    all.addAll(origins.list);
    // Those of a table are empty.
    for (let at = 0, parent = parents[0]; parent; parent = parents[++at])
      if (parent.parents.length + parent.origins.list.length > 0) reached.add(parent);
  });
  return all;
}

/** A value that is any one of several: the branches of a union, the sides of a USING column. */
export function either(values: readonly Value[]): Value {
  if (values.length <= 1) return values[0] ?? NOTHING;
  const all = new Origins();
  let hasMembers = false;
  for (const value of values) {
    all.addAll(value.origins);
    if (value.members) hasMembers = true;
  }
  if (!hasMembers) return { origins: all.list };
  const structs = values.filter((value) => value.origins.length > 0 || value.members);
  const shared = structs[0]?.members;
  if (!shared || !structs.every((value) => value.members?.size === shared.size)) return { origins: all.list };
  const lists = structs.map((value) => [...(value.members?.values() ?? [])]);
  const members = new Map<string, Field>();
  for (const [at, [key, { name }]] of [...shared].entries()) {
    members.set(key, {
      ...either(structs.map((value, which) => value.members?.get(key) ?? lists[which]?.[at] ?? NOTHING)),
      name,
    });
  }
  return { origins: all.list, members };
}

/** A field of a value: the member of a struct built in the query, else a path under the columns that it copies. */
export function fieldOf(value: Value, name: string): Value {
  const member = value.members?.get(name.toLowerCase());
  if (member) return member;
  const origins = value.origins.map((origin) => {
    const { leaf } = origin;
    if (origin.structured && isStar(leaf)) return columnOfStar(origin, name, false);
    const deeper = origin.structured && leaf.path.length < SQL_LIMITS.pathDepth;
    return deeper
      ? { ...origin, leaf: leaf.table.leaf([...leaf.path, name]) }
      : through(origin, "transformation", undefined);
  });
  return { origins };
}

export function columnOfStar(origin: Origin, name: string, quoted: boolean): Origin {
  const { leaf } = origin;
  if (!origin.structured || !isStar(leaf)) return origin;
  const own = leaf.table.leaf(leaf.path.length === 1 ? [name] : [...leaf.path.slice(0, -1), name], quoted);
  const { how, masking, unconfirmed, site } = origin;
  return { leaf: own, how, masking, unconfirmed, structured: true, except: undefined, site };
}

/** An element of an array, or a document read out of a value: changed, but with the same paths under it. */
export function extracted(value: Value, site: Site | undefined): Value {
  return {
    origins: value.origins.map((origin) => through(origin, "transformation", site, false, true)),
    members: value.members,
  };
}
