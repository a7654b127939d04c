import { unreadable } from "../failure.ts";
import type { Finding, SourceFile } from "../source.ts";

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
