import { posix } from "node:path";
import { parse } from "csv-parse/sync";
import { isZip, membersOf } from "../../source-kit/files/archive.ts";
import { childAt, childrenAt, type Element, readXml } from "../../source-kit/formats/xml.ts";
import type { SourceFile } from "../../source-kit/source.ts";
import { delimiterOf, type Titles } from "./header.ts";

interface Row {
  readonly line: number;
  readonly cells: string[];
  /** Why it could not be read. */
  readonly fault?: string;
}

export interface Grid {
  /** The worksheet's. */
  readonly name?: string;
  readonly rows: readonly Row[];
  /** It has text past its widest column that is read. */
  readonly isCut?: boolean;
}

export const WIDEST = 500;

/** A quote that is never closed would swallow the rows after it, so its line is set aside and the rest read again. */
function rowsOfText(text: string, delimiter: string): Row[] {
  const [rows, lines]: [Row[], string[]] = [[], text.split("\n")];
  for (let start = 0; start < lines.length; ) {
    let next = start;
    const on_record = (cells: string[]): null => {
      rows.push({ line: next + 1, cells });
      next += cells.join("").split("\n").length;
      return null;
    };
    try {
      parse(lines.slice(start).join("\n"), {
        delimiter,
        record_delimiter: "\n",
        relax_column_count: true,
        relax_quotes: true,
        ltrim: delimiter !== "\t",
        on_record,
      });
      break;
    } catch {
      rows.push({ line: next + 1, cells: [], fault: "A quote is not closed." });
      start = next + 1;
    }
  }
  return rows;
}

/** `C7` as the row 7 and the position 2. */
function addressOf(reference: string): [number, number] {
  const letters = [...reference.replace(/[\d$]/g, "")];
  return [
    Number(reference.replace(/\D/g, "")),
    letters.reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1,
  ];
}

function richText(item: Element | undefined): string {
  const text = [...childrenAt(item, "t"), ...childrenAt(item, "r", "t")].map((one) => one.text).join("");
  return text.replaceAll("_x000D_", "");
}

function gridOfWorksheet(root: Element, strings: readonly string[]): Grid {
  let isCut = false;
  const rows = childrenAt(root, "sheetData", "row").map((row, at): Row => {
    const cells: string[] = [];
    for (const cell of childrenAt(row, "c")) {
      const [{ r, t }, value] = [cell.attributes, childAt(cell, "v")?.text ?? ""];
      const position = r ? addressOf(r)[1] : cells.length;
      const text = t === "s" ? (strings[Number(value)] ?? "") : value || richText(childAt(cell, "is"));
      if (position < WIDEST) cells[position] = text;
      else isCut ||= text.trim() !== "";
    }
    return { line: Number(row.attributes.r ?? at + 1), cells };
  });
  const positions = new Map(rows.map(({ line }, at) => [line, at]));
  // A merged range holds its text in its first cell. It is repeated down, and not across, where titles are.
  for (const { attributes } of childrenAt(root, "mergeCells", "mergeCell")) {
    const [[top, left] = [0, 0], [bottom] = [0]] = (attributes.ref ?? "").split(":").map(addressOf);
    const first = positions.get(top) ?? rows.length;
    for (let at = first + 1, row = rows[at]; row && row.line <= bottom && left < WIDEST; row = rows[++at])
      row.cells[left] = rows[first]?.cells[left] ?? "";
  }
  return { isCut, rows: rows.map((row) => ({ ...row, cells: Array.from(row.cells, (cell) => cell ?? "") })) };
}

/** Worksheets without a word that a mapping's header must have are not parsed, unless `titles` are given. */
async function gridsOfWorkbook(file: SourceFile, titles: Titles | undefined): Promise<Grid[]> {
  const members = await membersOf(
    file,
    /^xl\/(?:workbook\.xml|_rels\/workbook\.xml\.rels|sharedStrings\.xml|worksheets\/[^/]+\.xml)$/,
  );
  const textAt = async (path: string): Promise<string | undefined> =>
    members.find(({ place }) => place === `${file.place}${posix.resolve("/xl", path)}`)?.text();
  const [book, links, shared = "<sst/>"] = await Promise.all(
    ["workbook.xml", "_rels/workbook.xml.rels", "sharedStrings.xml"].map(textAt),
  );
  if (!book || !links) throw new Error("it is no Excel workbook");
  const mayMap = (text: string): boolean =>
    titles !== undefined || /<(?:\w+:)?t\b[^>]*>[^<]{0,40}(?:source|src|from|origin|upstream|input|legacy)/i.test(text);
  const targets = new Map(readXml(links).children.map(({ attributes }) => [attributes.Id, attributes.Target]));
  const grids: Grid[] = [];
  let strings: string[] | undefined;
  for (const { attributes } of childrenAt(readXml(book), "sheets", "sheet")) {
    const text = await textAt(targets.get(attributes.id) ?? "");
    if (!text || !(mayMap(shared) || mayMap(text))) continue;
    strings ??= childrenAt(readXml(shared), "si").map(richText);
    grids.push({ name: attributes.name, ...gridOfWorksheet(readXml(text), strings) });
  }
  return grids;
}

export async function gridsOf(file: SourceFile, titles?: Titles): Promise<Grid[]> {
  if (isZip(await file.bytes())) return gridsOfWorkbook(file, titles);
  const text = await file.text();
  return [{ rows: rowsOfText(text, delimiterOf(text, titles) ?? ",") }];
}
