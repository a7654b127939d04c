import { Readable } from "node:stream";
import { eachCsvRecord } from "../formats/records.ts";
import type { FileReader, Finding, ScanContext } from "../source.ts";
import { ImportedLineage } from "./import.ts";

/** A CSV row by its headers, in lower case. Empty cells are absent. */
export type Cells = Readonly<Record<string, string | undefined>>;

/** The headers that each kind of a catalog's files must have, in lower case. */
type Kinds = readonly (readonly string[])[];

/** Makes the reader of one file's rows, which ends with `finish`. */
type RowReader = (imported: ImportedLineage, context: ScanContext) => { read(cells: Cells): void; finish?(): void };

const TITLE_LINES = 10;

/** The header's line and delimiter. A title, or Excel's `sep=`, may stand above it. */
function headerIn(text: string, kinds: Kinds): { line: number; delimiter: string } | undefined {
  for (const [position, line] of text.split("\n", TITLE_LINES).entries()) {
    const titles = line.split(/[,;\t]/).map((title) => title.replaceAll('"', "").trim().toLowerCase());
    if (kinds.some((needed) => needed.every((title) => titles.includes(title))))
      return { line: position + 1, delimiter: /[,;\t]/.exec(line)?.[0] ?? "," };
  }
  return undefined;
}

/** How a catalog's CSV files are told and read. */
export function csvFiles(catalog: string, kinds: Kinds, readerOf: RowReader): FileReader {
  return {
    recognises: ({ extension }, head) => extension === "csv" && headerIn(head, kinds) !== undefined,
    async *read(files, context): AsyncIterable<Finding> {
      for (const file of files) {
        const text = await file.text();
        const header = headerIn(text, kinds);
        if (!header) throw new Error(`it has none of the headers of ${catalog}'s files`);
        const imported = new ImportedLineage(catalog);
        const reader = readerOf(imported, context);
        let titles: string[] = [];
        await eachCsvRecord(Readable.from(text), header.delimiter, {
          add(given, line) {
            const row = given.map((cell) => cell.trim());
            if (line === header.line) titles = row.map((title) => title.toLowerCase());
            if (line <= header.line || row.every((cell) => cell === "")) return;
            const cells = Object.fromEntries(titles.map((title, at) => [title, row[at] || undefined]));
            imported.attempt(`row ${line}`, () => reader.read(cells));
          },
          refuse: (cause, line) => imported.miss(`row ${line}`, cause),
        });
        reader.finish?.();
        yield* imported.findings(file.place, file.path);
      }
    },
  };
}
