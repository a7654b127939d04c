import { posix } from "node:path";
import type { Account } from "../../model/reports.ts";
import { unreadable } from "../failure.ts";
import { scopesApart } from "../scopes.ts";
import type { FileReader, Finding, Pause, ScanContext, SourceFile, System } from "../source.ts";
import { acrossVersions } from "../versions.ts";
import type { TextFile } from "./text-file.ts";
import { surroundingsOf } from "./texts.ts";

export interface Pile {
  readonly type: string;
  readonly reader: FileReader;
  readonly owns?: (file: SourceFile, head: string) => Promise<boolean>;
  readonly files: SourceFile[];
}

export function pilesOf(systems: readonly System[], files: readonly SourceFile[]): Pile[] {
  return systems.flatMap(({ type, files: reader }): Pile[] => {
    if (!reader) return [];
    const { projectFiles: names } = reader;
    const projects = names ? files.filter(({ place }) => names.includes(posix.basename(place))) : [];
    return [{ type, reader, owns: reader.ownership?.(projects), files: [] }];
  });
}

/** A zip's start says nothing, so the paths of its members stand in for it. */
export async function headOf(file: TextFile): Promise<string> {
  const head = await file.head();
  if (file.extension !== "zip") return head;
  const { isZip, pathsIn } = await import("./archive.ts");
  // One that is too large to hold is no export.
  const bytes = await file.bytes().catch(() => undefined);
  return bytes && isZip(bytes) ? pathsIn(bytes).join("\n") : "";
}

const recognition = acrossVersions<string | undefined>();

function recogniserOf(file: SourceFile, head: string, piles: readonly Pile[], versions?: object): Pile | undefined {
  const type = recognition(
    versions,
    file.place,
    head,
    () => piles.find(({ reader }) => reader.recognises(file, head))?.type,
  );
  return piles.find((pile) => pile.type === type);
}

export async function pileOf(
  file: SourceFile,
  head: string,
  piles: readonly Pile[],
  versions?: object,
): Promise<Pile | undefined> {
  const recognised = recogniserOf(file, head, piles, versions);
  if (!recognised) return undefined;
  for (const pile of piles) if (pile.owns && pile !== recognised && (await pile.owns(file, head))) return pile;
  return recognised;
}

/** The pile that would take a file but for the end of its name: `sink.json.j2`, `orders.view.lkml.old`. */
export function pileButForName(file: SourceFile, head: string, piles: readonly Pile[]): Pile | undefined {
  const [place, path] = [file.place, file.path].map((name) => name.replace(/\.[^./]*$/, ""));
  const extension = posix
    .extname(place ?? "")
    .slice(1)
    .toLowerCase();
  const inner = place && path && extension && { ...file, place, path, extension };
  return inner ? piles.find(({ reader }) => reader.recognises(inner, head)) : undefined;
}

async function restOf(findings: AsyncIterable<Finding | Pause>): Promise<Finding[]> {
  const rest: Finding[] = [];
  for await (const finding of findings) if (finding.kind !== "pause") rest.push(finding);
  return rest;
}

export interface Scan {
  /** All of its files. */
  readonly covered: readonly SourceFile[];
  /** Work that can be done when readers would only wait for one that has paused. */
  meanwhile(): Promise<void>;
  onProgress?(done: number, total: number): void;
}

/** Runs each reader in turn. What one finds after a pause comes last. */
export async function* readPiles(
  piles: readonly Pile[],
  context: ScanContext,
  { covered, meanwhile, onProgress }: Scan,
): AsyncIterable<Finding> {
  const total = piles.reduce((sum, pile) => sum + pile.files.length, 0);
  let done = 0;
  const said: Account[][] = [];
  const paused: Promise<Finding[]>[] = [];
  let spare: Promise<void> | undefined;
  async function* findingsOf({ reader, files }: Pile): AsyncGenerator<Finding | Pause> {
    const [before, waiting, own] = [[...said], [...paused], [] as Account[]];
    said.push(own);
    const around = surroundingsOf(covered, async () => {
      if (waiting.length > 0) spare ??= meanwhile();
      await Promise.all([spare, ...waiting]);
      return before.flat();
    });
    const unopened = new Set(files);
    const watched = files.map((file) => ({
      ...file,
      text(): Promise<string> {
        onProgress?.(done, total);
        if (unopened.delete(file)) done++;
        return file.text();
      },
    }));
    const apart = scopesApart();
    for await (const found of readPile(reader, watched, { ...context, around })) {
      const finding = found.kind === "account" ? { ...found, scope: apart(found.scope, found.place) } : found;
      if (finding.kind === "account" && finding.time === undefined) own.push(finding);
      yield finding;
    }
    done += unopened.size;
    onProgress?.(done, total);
  }
  for (const pile of piles.filter(({ files }) => files.length > 0)) {
    const findings = findingsOf(pile);
    let next = await findings.next();
    for (; !next.done && next.value.kind !== "pause"; next = await findings.next()) yield next.value;
    if (next.done) continue;
    const rest = restOf(findings);
    // It fails only when the scan is given up, which the other readers notice too.
    rest.catch(() => {});
    paused.push(rest);
  }
  for (const rest of paused) yield* await rest;
}

/** A reader that throws does not say at which file. Those that it had not reached are then read one by one. */
async function* readPile(
  reader: FileReader,
  files: readonly SourceFile[],
  context: ScanContext,
): AsyncIterable<Finding | Pause> {
  const answered = new Set<string>();
  try {
    for await (const finding of reader.read(files, context)) {
      context.signal.throwIfAborted();
      if (finding.kind === "account") answered.add(finding.place);
      yield finding;
    }
  } catch (error) {
    context.signal.throwIfAborted();
    for (const file of files.filter(({ place }) => !answered.has(place))) {
      if (files.length === 1) yield unreadable(file, error);
      else yield* readPile(reader, [file], context);
    }
  }
}
