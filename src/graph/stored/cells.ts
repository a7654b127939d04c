import { type PackedEdge, SAME_NAME } from "../../ledger/parts/parts.ts";
import { IN_PAGE, Integers, keyOf, Postings, PostingsBuilder, Texts, TextsBuilder } from "./arrays.ts";
import { Appender, type Sections } from "./sections.ts";

/** In place of where a link's cells start: no source knows its columns, or they are read from its part. */
export const [NO_COLUMNS, IN_PART] = [-1, -2];
/** The column that stands for the rows of a whole asset. */
export const ROWS = 0;

const [CODE_BITS, WIDE, COUNT_SHIFT, HALF] = [0b111111, 0b1000000, 7, 16];

/** A name that is no star and no path. It feeds what an edge from its lower case does, and nothing else. */
export function isSimpleColumn(name: string): boolean {
  return name !== "" && name !== "*" && !name.includes(".") && name.toLowerCase().length === name.length;
}

/**
 * The column edges of links, as numbers. A link has runs of edges of one way, and then 0:
 *
 *     count << 7 | wide << 6 | way      from << 16 | to      from << 16 | to      ...
 *
 * `from` is in lower case. A wide run has a cell for each end. Edges from one column keep their order. A link's
 * cells lie on one page.
 */
export class Cells {
  readonly names: Texts;
  readonly #cells: Integers;
  readonly #lowers: Integers;
  readonly #keys: Postings;

  constructor(sections: Sections) {
    this.names = new Texts(sections, "columns");
    this.#cells = new Integers(sections.cells);
    this.#lowers = new Integers(sections.lowers);
    this.#keys = new Postings(sections, "columnKeys");
  }

  numberOf(name: string): number | undefined {
    return this.#keys.get(keyOf(name)).find((column) => this.names.at(column) === name);
  }

  lowerOf(column: number): number {
    return this.#lowers.at(column);
  }

  /** Visits the edges from a column, which is in lower case, among the cells from `start`. */
  eachFrom(start: number, from: number, visit: (to: number, code: number) => void): void {
    const cells = this.#cells.pageAt(start);
    let at = start & IN_PAGE;
    for (let head = cells[at++] ?? 0; head !== 0; head = cells[at++] ?? 0) {
      const count = head >>> COUNT_SHIFT;
      if (head & WIDE) {
        for (const end = at + 2 * count; at < end; at += 2)
          if (cells[at] === from) visit(cells[at + 1] ?? 0, head & CODE_BITS);
      } else
        for (const end = at + count; at < end; at++) {
          const cell = cells[at] ?? 0;
          if (cell >>> HALF === from) visit(cell & 0xffff, head & CODE_BITS);
        }
    }
  }
}

interface Run {
  /** The way, and whether it is wide. */
  readonly head: number;
  readonly cells: number[];
}

interface Named {
  readonly number: number;
  /** Null where it is in lower case itself. */
  readonly lower: Named | null;
  /** The last link that had an edge from it, and the run that the edge went to. */
  link: number;
  run: number;
}

export class CellsBuilder {
  readonly #earlier: Cells;
  readonly #cells: Appender;
  readonly #lowers: Appender;
  readonly #names: TextsBuilder;
  readonly #keys: PostingsBuilder;
  /** Null for a name that is not simple. */
  readonly #known = new Map<string, Named | null>();
  #links = 0;

  constructor(earlier: Sections) {
    this.#earlier = new Cells(earlier);
    this.#cells = new Appender(earlier.cells);
    this.#lowers = new Appender(earlier.lowers);
    this.#names = new TextsBuilder("columns", earlier);
    this.#keys = new PostingsBuilder("columnKeys", earlier);
    if (this.#names.count === 0) this.#lowers.addInteger(this.#names.add(""));
  }

  /** Gives where they start. */
  add(edges: readonly PackedEdge[]): number {
    const [runs, link] = [[] as Run[], ++this.#links];
    for (const { 0: fromName, 1: toName, 2: code, 4: except } of edges) {
      const spelt = this.#named(fromName);
      const to = toName === null ? ROWS : (toName === SAME_NAME ? spelt : this.#named(toName))?.number;
      if (!spelt || to === undefined || except) return IN_PART;
      const from = spelt.lower ?? spelt;
      const head = (from.number | to) >>> HALF === 0 ? code : code | WIDE;
      let run = from.link === link ? from.run : 0;
      while (run < runs.length && runs[run]?.head !== head) run++;
      if (run === runs.length) runs.push({ head, cells: [] });
      from.link = link;
      from.run = run;
      if (head & WIDE) runs[run]?.cells.push(from.number, to);
      else runs[run]?.cells.push((from.number << HALF) | to);
    }
    const size = runs.reduce((sum, { cells }) => sum + 1 + cells.length, 1);
    if (size > IN_PAGE) return IN_PART;
    while (((this.#cells.length / 4) & IN_PAGE) + size > IN_PAGE + 1) this.#cells.addInteger(0);
    const start = this.#cells.length / 4;
    for (const { head, cells } of runs) {
      this.#cells.addInteger(((head & WIDE ? cells.length / 2 : cells.length) << COUNT_SHIFT) | head);
      for (const cell of cells) this.#cells.addInteger(cell);
    }
    this.#cells.addInteger(0);
    return start;
  }

  sections(): Sections {
    const [cells, lowers] = [this.#cells.section(), this.#lowers.section()];
    return { cells, lowers, ...this.#names.sections(), ...this.#keys.sections() };
  }

  #named(name: string): Named | null {
    const known = this.#known.get(name);
    if (known !== undefined) return known;
    const named = isSimpleColumn(name) ? this.#file(name) : null;
    this.#known.set(name, named);
    return named;
  }

  #file(name: string): Named {
    const lower = name.toLowerCase() === name ? null : this.#named(name.toLowerCase());
    let number = this.#earlier.numberOf(name);
    if (number === undefined) {
      number = this.#names.add(name);
      this.#lowers.addInteger(lower?.number ?? number);
      this.#keys.add(keyOf(name), number);
    }
    return { number, lower, link: 0, run: 0 };
  }
}
