import { posix } from "node:path";
import { addTo } from "../../model/grouping.ts";
import type { Account } from "../../model/reports.ts";
import { unreadable } from "../failure.ts";
import type { FileText, Finding, SourceFile, Surroundings } from "../source.ts";

/** The text of each file, for a reader that needs them together. It yields a failure for each that cannot be read. */
export async function* readTexts(files: readonly SourceFile[]): AsyncGenerator<Finding, Map<SourceFile, string>> {
  const texts = new Map<SourceFile, string>();
  for (const file of files) {
    try {
      texts.set(file, await file.text());
    } catch (error) {
      yield unreadable(file, error);
    }
  }
  return texts;
}

export async function textsByName(
  files: readonly SourceFile[],
  fits: (name: string) => boolean,
): Promise<(name: string) => readonly FileText[]> {
  const byName = new Map<string, FileText[]>();
  for (const file of files) {
    const { path, place } = file;
    const name = posix.basename(place);
    if (fits(name)) addTo(byName, name, { path, place, text: await file.text().catch(() => "") });
  }
  return (name) => byName.get(name) ?? [];
}

export function surroundingsOf(files: readonly SourceFile[], accounts: readonly Account[]): Surroundings {
  return { files, accounts, textsByName: (fits) => textsByName(files, fits) };
}
