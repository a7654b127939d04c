import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../model/failure.ts";
import type { FileReader, Finding, ScanContext, SourceFile, Surroundings } from "../source.ts";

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
  /** For each thing that it took from its surroundings, the test of whether others give the same. */
  readonly taken: ((around: Surroundings) => Promise<boolean>)[];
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
    head: file.head && (() => noted(async (one) => (await one.head?.()) ?? "")),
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

function watchedSurroundings(around: Surroundings, reading: Reading): Surroundings {
  const note = (answer: unknown, ask: (other: Surroundings) => unknown): void =>
    void reading.taken.push(async (other) => isDeepStrictEqual(await ask(other), answer));
  let files: SourceFile[] | undefined;
  return {
    get files() {
      if (!files) note(comparable(around.files), (other) => comparable(other.files));
      files ??= around.files.map((file) => watched(file, reading));
      return files;
    },
    size: around.size,
    async earlier(take) {
      const taken = await around.earlier(take);
      note(taken, (other) => other.earlier(take));
      return taken;
    },
    async texts(fits) {
      const { all } = await around.texts(fits);
      let matters = fits;
      reading.taken.push(async (other) =>
        isDeepStrictEqual(
          (await other.texts(matters)).all,
          all.filter(({ place }) => matters(posix.basename(place))),
        ),
      );
      return {
        all,
        sought(names) {
          const own = new Set(names.filter(fits));
          matters = (name) => own.has(name);
        },
      };
    },
  };
}

function watchedContext(context: ScanContext, reading: Reading): ScanContext {
  const { around, proposed } = context;
  return {
    ...context,
    get proposed() {
      reading.isUnrepeatable = true;
      return proposed;
    },
    around: around && watchedSurroundings(around, reading),
  };
}

/** Asks in the reader's own order, and stops at the first other answer, so it opens no file that the reader would not. */
async function stillHolds(reading: Reading, files: readonly SourceFile[], context: ScanContext): Promise<boolean> {
  if (reading.isUnrepeatable || reading.given !== givenIn(files, context)) return false;
  for (const isSame of reading.taken) if (!context.around || !(await isSame(context.around))) return false;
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
  return true;
}

/** A reader that does its work once, and gives the same findings again for as long as the files give it the same answers. */
export function remembering(reader: FileReader, readings: Readings): FileReader {
  return {
    ...reader,
    async *read(files, context) {
      const known = readings.get(reader);
      if (known) return yield* (await stillHolds(known, files, context)) ? known.findings : reader.read(files, context);
      const reading: Reading = { given: givenIn(files, context), questions: [], taken: [], findings: [] };
      const own = files.map((file) => watched(file, reading));
      for await (const finding of reader.read(own, watchedContext(context, reading))) {
        if (finding.kind !== "pause") reading.findings.push(finding);
        yield finding;
      }
      readings.set(reader, reading);
    },
  };
}
