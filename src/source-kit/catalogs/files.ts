import { Readable } from "node:stream";
import { failure, unreadable } from "../failure.ts";
import { parseJson } from "../formats/json.ts";
import { eachCsvRecord } from "../formats/records.ts";
import type { FileReader, Finding, ScanContext, SourceFile } from "../source.ts";
import { ImportedLineage } from "./import.ts";

/** Given every document of a scan, as they refer to each other, it makes the reader of one. */
export type Importer = (
  all: readonly unknown[],
  context: ScanContext,
) => (document: unknown, imported: ImportedLineage) => void;

/** Reads a catalog's JSON files. `documentOf` stands in where a file is not one JSON text. */
export function jsonFiles(
  catalog: string,
  importer: Importer,
  documentOf?: (file: SourceFile) => Promise<unknown> | undefined,
): FileReader["read"] {
  return async function* (files, context) {
    const documents = new Map<SourceFile, unknown>();
    for (const file of files) {
      try {
        const other = documentOf?.(file);
        const parsed = other ? { kind: "value" as const, value: await other } : parseJson(await file.text());
        if (parsed.kind === "value") documents.set(file, parsed.value);
        else yield failure(file, `Cannot be read: ${parsed.cause}.`, parsed.line);
      } catch (error) {
        yield unreadable(file, error);
      }
    }
    const read = importer([...documents.values()], context);
    for (const [{ place, path }, document] of documents) {
      const imported = new ImportedLineage(catalog);
      imported.attempt("file", () => read(document, imported));
      yield* imported.findings(place, path);
    }
  };
}

/** A CSV row by its headers, in lower case. Empty cells are absent. */
export type Cells = Readonly<Record<string, string | undefined>>;

/** The headers of a CSV file that starts with this text, in lower case. */
export function headersIn({ extension }: SourceFile, head: string): string[] {
  if (extension !== "csv") return [];
  const [first = ""] = head.trimStart().split("\n", 1);
  return first.split(/[,;\t]/).map((title) => title.replaceAll('"', "").trim().toLowerCase());
}

/** Reads a catalog's CSV files. `readerOf` makes the reader of one file's rows, which ends with `finish`. */
export function csvFiles(
  catalog: string,
  readerOf: (imported: ImportedLineage, context: ScanContext) => { read(cells: Cells): void; finish?(): void },
): FileReader["read"] {
  return async function* (files, context): AsyncIterable<Finding> {
    for (const file of files) {
      const text = await file.text();
      const imported = new ImportedLineage(catalog);
      const reader = readerOf(imported, context);
      let titles: string[] | undefined;
      await eachCsvRecord(Readable.from(text), /[,;\t]/.exec(text.trimStart())?.[0] ?? ",", {
        add(given, line) {
          const row = given.map((cell) => cell.trim());
          if (row.every((cell) => cell === "")) return;
          const cells = titles && Object.fromEntries(titles.map((title, at) => [title, row[at] || undefined]));
          if (cells) imported.attempt(`row ${line}`, () => reader.read(cells));
          else titles = row.map((title) => title.toLowerCase());
        },
        refuse: (cause, line) => imported.miss(`row ${line}`, cause),
      });
      reader.finish?.();
      yield* imported.findings(file.place, file.path);
    }
  };
}
