import { posix } from "node:path";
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

export async function fileTexts(files: readonly SourceFile[]): Promise<FileText[]> {
  const texts: FileText[] = [];
  for (const file of files) {
    const { path, place, extension } = file;
    texts.push({ path, place, extension, text: await file.text().catch(() => "") });
  }
  return texts;
}

export function surroundingsOf(
  files: readonly SourceFile[],
  earlier: () => Promise<readonly Account[]> = async () => [],
): Surroundings {
  return {
    files,
    size: files.length,
    earlier: async (take) => take(await earlier()),
    texts: async (fits) => ({
      all: await fileTexts(files.filter(({ place }) => fits(posix.basename(place)))),
      sought() {},
    }),
  };
}
