import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../model/failure.ts";
import type { Account } from "../../model/reports.ts";
import type { FileReader, FileText, Finding, ScanContext, SourceFile } from "../source.ts";

/** Something that a reader has asked of a file, and what it was told. */
interface Question {
  readonly place: string;
  ask(file: SourceFile): Promise<Answer>;
  readonly answer: unknown;
}

type Answer = string | SourceFile | readonly SourceFile[] | undefined;

/** What a reader has found, and all that this depends on. */
interface Reading {
  readonly given: string;
  readonly questions: Question[];
  readonly findings: Finding[];
  /** The places of the scan's files, where it looked at their list. */
  listed?: string;
  /** The files of each name that it looked up. */
  readonly named: Map<string, readonly FileText[]>;
  /** What the readers before it had said, where it looked at that. */
  accounts?: readonly Account[];
  /** It depends on something that is not noted: bytes, or which side of a check it is. */
  isUnrepeatable?: boolean;
}

/** What readers have found in one version of a tree, for a scan of another. */
export type Readings = Map<FileReader, Reading>;

function filesIn(answer: Answer): readonly SourceFile[] {
  return typeof answer === "object" ? [answer].flat() : [];
}

function comparable(answer: Answer): unknown {
  return typeof answer === "object" ? filesIn(answer).map(({ place }) => place) : answer;
}

function givenIn(
  files: readonly SourceFile[],
  { around: _around, signal: _signal, proposed: _proposed, versions: _versions, ...settings }: ScanContext,
): string {
  return JSON.stringify([settings, files.map(({ path }) => path)]);
}

function listOf(files: readonly SourceFile[] = []): string {
  return files.map(({ place }) => place).join("\0");
}

function watched(file: SourceFile, reading: Reading): SourceFile {
  const { path, place, extension } = file;
  async function noted<T extends Answer>(ask: (file: SourceFile) => Promise<T>): Promise<T> {
    try {
      const answer = await ask(file);
      reading.questions.push({ place, ask, answer: comparable(answer) });
      return answer;
    } catch (error) {
      reading.questions.push({ place, ask, answer: { failure: messageOf(error) } });
      throw error;
    }
  }
  const unnoted =
    <T>(ask: () => T): (() => T) =>
    () => {
      reading.isUnrepeatable = true;
      return ask();
    };
  return {
    path,
    place,
    extension,
    text: () => noted((one) => one.text()),
    bytes: unnoted(() => file.bytes()),
    pieces: file.pieces && unnoted(file.pieces.bind(file)),
    async beside(relative) {
      const other = await noted((one) => one.beside(relative));
      return other && watched(other, reading);
    },
    async filesIn(folder, pattern) {
      const others = await noted(async (one) => one.filesIn?.(folder, pattern));
      return others?.map((other) => watched(other, reading));
    },
  };
}

function watchedContext(context: ScanContext, reading: Reading): ScanContext {
  const { around, proposed } = context;
  const earlier = [...(around?.accounts ?? [])];
  let files: SourceFile[] | undefined;
  return {
    ...context,
    get proposed() {
      reading.isUnrepeatable = true;
      return proposed;
    },
    around: around && {
      get files() {
        reading.listed ??= listOf(around.files);
        files ??= around.files.map((file) => watched(file, reading));
        return files;
      },
      get accounts() {
        reading.accounts = earlier;
        return around.accounts;
      },
      async textsByName(fits) {
        const lookUp = await around.textsByName(fits);
        return (name) => {
          if (fits(name)) reading.named.set(name, lookUp(name));
          return lookUp(name);
        };
      },
    },
  };
}

/** Asks in the reader's own order, and stops at the first other answer, so it opens no file that the reader would not. */
async function stillHolds(reading: Reading, files: readonly SourceFile[], context: ScanContext): Promise<boolean> {
  if (reading.isUnrepeatable || reading.given !== givenIn(files, context)) return false;
  if (reading.accounts && !isDeepStrictEqual(reading.accounts, context.around?.accounts)) return false;
  if (reading.listed !== undefined && reading.listed !== listOf(context.around?.files)) return false;
  const reached = new Map([...(context.around?.files ?? []), ...files].map((file) => [file.place, file]));
  for (const { place, ask, answer } of reading.questions) {
    const file = reached.get(place);
    if (!file) return false;
    try {
      const now = await ask(file);
      if (!isDeepStrictEqual(comparable(now), answer)) return false;
      for (const other of filesIn(now)) if (!reached.has(other.place)) reached.set(other.place, other);
    } catch (error) {
      if (!isDeepStrictEqual({ failure: messageOf(error) }, answer)) return false;
    }
  }
  const lookUp =
    reading.named.size > 0 ? await context.around?.textsByName((name) => reading.named.has(name)) : undefined;
  return [...reading.named].every(([name, texts]) => isDeepStrictEqual(lookUp?.(name), texts));
}

/** A reader that does its work once, and gives the same findings again for as long as the files give it the same answers. */
export function remembering(reader: FileReader, readings: Readings): FileReader {
  return {
    ...reader,
    async *read(files, context) {
      const known = readings.get(reader);
      if (known) return yield* (await stillHolds(known, files, context)) ? known.findings : reader.read(files, context);
      const reading: Reading = { given: givenIn(files, context), questions: [], named: new Map(), findings: [] };
      const own = files.map((file) => watched(file, reading));
      for await (const finding of reader.read(own, watchedContext(context, reading))) {
        reading.findings.push(finding);
        yield finding;
      }
      readings.set(reader, reading);
    },
  };
}
