import type { Table } from "./catalog.ts";
import { copyOf, newRows, type Rows } from "./origins.ts";
import { type Output, type Rowset, star } from "./rowset.ts";

/** Searches through up to this many names in all are cheaper than an index of them. */
const SEARCHED = 20_000;
const NONE: readonly Output[] = [];

function topLevel(names: readonly string[]): readonly string[] {
  const all = new Set(names);
  return names.filter((name) => !name.includes(".") || !all.has(name.slice(0, name.indexOf("."))));
}

/** A table's columns, each made when it is first named: most queries use few of them. */
export class TableRowset implements Rowset {
  readonly rows: Rows = newRows();
  readonly base: Table;
  readonly schemaOf: Table | undefined;
  /** Whether the schema lists fields under its columns. */
  readonly hasFields: boolean;
  private readonly names: readonly string[];
  private readonly keys: readonly string[];
  private readonly hidden: readonly string[] | undefined;
  private readonly rest: readonly Output[];
  /** By position, the outputs that have been named. */
  private readonly found: (readonly Output[] | undefined)[];
  private searched = 0;
  private all: readonly Output[] | undefined;

  constructor(table: Table, listed: readonly string[] | undefined, complete: boolean) {
    // One look at all the names is much quicker than one at each.
    const text = listed?.join(" ") ?? "";
    this.base = table;
    this.schemaOf = complete ? table : undefined;
    this.names = listed && text.includes(".") ? topLevel(listed) : (listed ?? []);
    this.keys = text === text.toLowerCase() ? this.names : this.names.map((name) => name.toLowerCase());
    this.found = new Array(this.names.length);
    this.hasFields = this.names.length < (listed?.length ?? 0);
    const rules = listed ? table.writeRules : [];
    this.hidden = rules.length > 0 ? rules.flatMap(({ hidden = [] }) => hidden) : undefined;
    this.rest = complete ? NONE : [star([copyOf(table.leaf(["*"]))])];
  }

  private outputAt(position: number): Output {
    const { base } = this;
    const name = this.names[position] ?? "";
    const origins = [copyOf(base.leaf([name], true))];
    const output: Output = {
      kind: "column",
      name,
      key: this.keys[position] ?? "",
      quoted: true,
      origins,
      members: undefined,
      line: undefined,
      namedBy: base,
    };
    return this.hidden?.includes(name) ? { ...output, hidden: true } : output;
  }

  get outputs(): readonly Output[] {
    this.all ??= [...this.names.map((_, position) => this.outputAt(position)), ...this.rest];
    return this.all;
  }

  lookUp(key: string): readonly Output[] | undefined {
    if (key === "*") return this.rest;
    const { keys, found } = this;
    this.searched += keys.length;
    if (this.searched > SEARCHED) return undefined;
    const position = keys.indexOf(key);
    if (position < 0) return NONE;
    if (!found[position] && keys.includes(key, position + 1)) return undefined;
    found[position] ??= [this.outputAt(position)];
    return found[position];
  }
}
