import { columnEdgesIn, packedEdgesIn, SAME_NAME, unpackEdge } from "../ledger/parts/parts.ts";
import type { ColumnEdge } from "../model/columns.ts";
import type { Direction } from "./assets.ts";
import type { Link } from "./nodes.ts";

/** A column that a walk stands on, by the number of its path's first part. */
export interface Near {
  readonly root: number;
  readonly direction: Direction;
}

export const UNCODED = -1;
/** Its edges do not fit the cells, and are read from their text each time. */
const UNFIT = -2;
const NO_EDGES: readonly ColumnEdge[] = [];

/** The root of a star, which any column may be under; also the name of the rows of a whole asset. */
const ANY = 0;
const [CELLS_AN_EDGE, CODE_BITS, LAST_LINE] = [3, 6, 2 ** 25];
const PAGE = 2 ** 16;

/**
 * Column edges as numbers: from, to, and the way with its line. A walk picks the few that touch its column out of an
 * edge's many without making objects of the rest, and ten million of them take 120 MB.
 */
export class ColumnIndex {
  readonly #names: string[] = [""];
  readonly #roots: number[] = [ANY];
  readonly #numbers = new Map<string, number>();
  readonly #rootNumbers = new Map<string, number>([
    ["*", ANY],
    ["", ANY],
  ]);
  /** Each link's count of edges, then the edges. A link's cells lie on one page. */
  readonly #pages: Int32Array[] = [];
  #used = PAGE;

  near(column: string, direction: Direction): Near {
    return { root: this.#roots[this.#numbers.get(column) ?? -1] ?? this.#rootOf(column), direction };
  }

  /** The link's column edges. With `near`, only those that could touch it, and upstream those that decide rows. */
  edgesOf(link: Link, near?: Near): readonly ColumnEdge[] {
    if (near) this.code(link);
    const page = link.coded >= 0 ? this.#pages[Math.floor(link.coded / PAGE)] : undefined;
    const read = link.twin ?? link;
    if (!page) return columnEdgesIn(read.entry.part, read.position);
    const first = (link.coded % PAGE) + 1;
    const end = first + (page[first - 1] ?? 0) * CELLS_AN_EDGE;
    const [wanted, side] = [near?.root ?? ANY, near?.direction === "upstream" ? 1 : 0];
    const [names, roots] = [this.#names, this.#roots];
    let edges: ColumnEdge[] | undefined;
    for (let cell = first; cell < end; cell += CELLS_AN_EDGE) {
      const root = roots[page[cell + side] ?? ANY];
      if (root !== wanted && root !== ANY && wanted !== ANY) continue;
      const [to, way] = [page[cell + 1] ?? ANY, page[cell + 2] ?? 0];
      const target = to === ANY ? null : (names[to] ?? "");
      edges ??= [];
      edges.push(unpackEdge([names[page[cell] ?? ANY] ?? "", target, way % 2 ** CODE_BITS, way >> CODE_BITS]));
    }
    return edges ?? NO_EDGES;
  }

  /** Takes the link's column edges in, unless it has them. */
  code(link: Link): void {
    if (link.coded !== UNCODED) return;
    const { entry, position } = link.twin ?? link;
    const edges = packedEdgesIn(entry.part, position);
    const size = 1 + edges.length * CELLS_AN_EDGE;
    link.coded = UNFIT;
    if (size > PAGE || edges.some(([, , , line = 0, except]) => except || line < 0 || line >= LAST_LINE)) return;
    let page = this.#pages.at(-1);
    if (!page || this.#used + size > PAGE) {
      page = new Int32Array(PAGE);
      this.#pages.push(page);
      this.#used = 0;
    }
    link.coded = (this.#pages.length - 1) * PAGE + this.#used;
    page[this.#used++] = edges.length;
    for (const [from, to, code, line = 0] of edges) {
      const start = this.#numberOf(from);
      page[this.#used++] = start;
      page[this.#used++] = to === SAME_NAME ? start : to === null ? ANY : this.#numberOf(to);
      page[this.#used++] = code | (line << CODE_BITS);
    }
  }

  #numberOf(name: string): number {
    const known = this.#numbers.get(name);
    if (known !== undefined) return known;
    this.#numbers.set(name, this.#names.length);
    this.#roots.push(this.#rootOf(name));
    return this.#names.push(name) - 1;
  }

  /** Paths that overlap start with the same part, whatever its case. */
  #rootOf(path: string): number {
    const [root = ""] = path.toLowerCase().split(".", 1);
    const number = this.#rootNumbers.get(root) ?? this.#rootNumbers.size;
    this.#rootNumbers.set(root, number);
    return number;
  }
}
