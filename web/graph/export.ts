import { count } from "../../src/model/count.ts";
import { toCsv } from "../../src/model/csv.ts";
import type { Gap } from "../api.ts";
import { splitName } from "../names.ts";
import { colourOf } from "../parts/systems.tsx";
import { type Drawing, endsOf, HEAD, layOut, pathOf, ROW, WIDTH } from "./layout.ts";

const MARGIN = 24;

function escaped(text: string, most: number): string {
  const short = text.length > most ? `${text.slice(0, most - 1)}…` : text;
  return short.replace(/\p{Cc}/gu, " ").replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** What the `+N` buttons stand for. A file has no buttons, and would otherwise seem whole. */
function notDrawn(nodes: Drawing["nodes"]): string[] {
  return nodes.flatMap(({ name, more }) =>
    Object.entries(more).flatMap(([direction, edges]) => (edges > 0 ? `${edges} more ${direction} of ${name}` : [])),
  );
}

/** The whole drawing as an image, whatever part of it is on the screen. */
export function asSvg(drawing: Drawing, gaps: number): string {
  const { nodes, edges, folds, columnEdges } = drawing;
  const { boxes, lanesOf } = layOut(drawing);
  const curve = (from: string, to: string, [start, end]: readonly number[], look: string): string => {
    const [a, b] = [boxes.get(from), boxes.get(to)];
    if (!a || !b) return "";
    const path = pathOf({ x: a.x + WIDTH, y: a.y + (start ?? 0) }, lanesOf(from, to), { x: b.x, y: b.y + (end ?? 0) });
    return `<path d="${path}" fill="none" ${look}/>`;
  };
  const box = (id: string, system: string, title: string, note: string, columns: readonly string[]): string => {
    const { x, y, height } = boxes.get(id) ?? {};
    const rows = columns.map(
      (column, row) =>
        `<text x="14" y="${HEAD + row * ROW + 15}" font-size="12" fill="#0b6fa4">${escaped(column, 32)}</text>`,
    );
    return `<g transform="translate(${x} ${y})"><rect width="${WIDTH}" height="${height}" rx="6" fill="#fff" stroke="#cbd5e1"/><rect width="4" height="${height}" fill="${colourOf(system)}"/><text x="14" y="22" font-size="13" font-weight="600">${escaped(title, 28)}</text><text x="14" y="40" font-size="11" fill="#475569">${escaped(note, 36)}</text>${rows.join("")}</g>`;
  };
  const rowOf = (id: string, column: string): number =>
    HEAD + ((nodes.find((node) => node.id === id)?.columns.indexOf(column) ?? 0) + 0.5) * ROW;
  const heads = [HEAD / 2, HEAD / 2];
  const shapes = [
    ...edges.map(({ from, to, status, state }) =>
      curve(
        from,
        to,
        heads,
        `stroke="#64748b" opacity="${state === "live" ? 1 : 0.35}"${status === "confirmed" ? "" : ' stroke-dasharray="6 4"'}`,
      ),
    ),
    ...folds.map((fold) => curve(endsOf(fold).from, endsOf(fold).to, heads, 'stroke="#94a3b8" stroke-width="4"')),
    ...columnEdges.map(({ from, to, fromColumn, toColumn }) =>
      curve(from, to, [rowOf(from, fromColumn), rowOf(to, toColumn)], 'stroke="#0b6fa4" stroke-width="2"'),
    ),
    ...nodes.map((node) =>
      box(
        node.id,
        node.system,
        splitName(node).last,
        `${node.system} ${node.kind} ${splitName(node).lead}`,
        node.columns,
      ),
    ),
    ...folds.map((fold) => box(fold.id, fold.system, count(fold.members.length, fold.label), "folded", [])),
  ];
  const lanes = edges.flatMap(({ from, to }) => lanesOf(from, to).map(({ y }) => y));
  const right = Math.max(...[...boxes.values()].map(({ x }) => x + WIDTH));
  const top = Math.min(0, ...lanes);
  const bottom = Math.max(...lanes, ...[...boxes.values()].map(({ y, height }) => y + height));
  const notes = [
    gaps === 0 ? "No gaps." : `${count(gaps, "gap")}: this picture may leave something out.`,
    ...notDrawn(nodes).map((line) => `Not drawn: ${line}`),
  ];
  const note = notes
    .map(
      (line, row) =>
        `<text y="${bottom + MARGIN + row * ROW}" font-size="12" fill="#475569">${escaped(line, 200)}</text>`,
    )
    .join("");
  const size = `width="${Math.max(right, 2 * WIDTH) + 2 * MARGIN}" height="${bottom - top + 2 * MARGIN + notes.length * ROW}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif"><rect ${size} fill="#f8fafc"/><g transform="translate(${MARGIN} ${MARGIN - top})">${shapes.join("")}${note}</g></svg>`;
}

/** A row for each edge, each member of a fold, each lit column edge, each side that is not drawn and each gap. */
export function asCsv({ nodes, edges, folds, columnEdges }: Drawing, gaps: readonly Gap[]): string {
  const names = new Map([...nodes, ...folds.flatMap(({ members }) => members)].map(({ id, name }) => [id, name]));
  const folded = folds.flatMap(({ of, direction, members }) =>
    members.map(({ id }) => (direction === "upstream" ? [id, of] : [of, id])),
  );
  return toCsv([
    ["from", "from_column", "to", "to_column", "how", "status", "state"],
    ...edges.map(({ from, to, status, state }) => [names.get(from), "", names.get(to), "", "", status, state]),
    ...folded.map(([from = "", to = ""]) => [names.get(from), "", names.get(to), "", "", "", ""]),
    ...columnEdges.map(({ from, fromColumn, to, toColumn, how }) => [
      names.get(from),
      fromColumn,
      names.get(to),
      toColumn,
      how,
      "",
      "",
    ]),
    ...notDrawn(nodes).map((line) => ["", "", "", "", `not drawn: ${line}`, "", ""]),
    ...gaps.map(({ message }) => ["", "", "", "", `gap: ${message}`, "", ""]),
  ]);
}

export function download(name: string, type: string, text: string): void {
  const link = Object.assign(document.createElement("a"), {
    download: name,
    href: URL.createObjectURL(new Blob([text], { type })),
  });
  link.click();
  URL.revokeObjectURL(link.href);
}
