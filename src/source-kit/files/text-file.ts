import { resolve } from "node:path";
import { type Gap, gap } from "../../model/gaps.ts";
import { joinMentions, mentionsIn } from "../../model/mentions.ts";
import { oncePer } from "../../model/once.ts";
import type { ScanContext, SourceFile } from "../source.ts";
import { decodePieces, decodeText, MISFIT, UTF_8 } from "./decode.ts";
import { folderTree } from "./folder.ts";
import type { TreeFile } from "./tree.ts";

export interface TextFile extends SourceFile {
  head(): Promise<string>;
}

/** How one scan turns bytes into text, and what it has met on the way. */
export interface Decoding {
  readonly encoding?: string;
  /** By place, the gap of each file with bytes that do not fit. */
  readonly misfits: Map<string, Gap>;
  /** The places that readers have opened beside their own files. */
  readonly opened: Set<string>;
}

const LINES_NOTED = 200;

function misfitIn(text: string, file: string, encoding: string, isWhole: boolean): Gap {
  const damaged = text
    .split("\n")
    .flatMap((row, position) => (row.includes(MISFIT) ? { row, line: position + 1 } : []))
    .slice(0, LINES_NOTED);
  const mentions = joinMentions(...damaged.map(({ row, line }) => mentionsIn(row, "sql", line)));
  return gap("file-encoding", { encoding }, { file, mentions, ...(isWhole && { line: damaged[0]?.line }) });
}

const texts = oncePer((_bytes: Buffer) => new Map<string, string>());

/** A tree that keeps its files gives the same bytes again. */
function textOf(bytes: Buffer, encoding: string): string {
  const text = texts(bytes).get(encoding) ?? decodeText(bytes, encoding);
  texts(bytes).set(encoding, text);
  return text;
}

export function textFile(file: TreeFile, decoding: Decoding): TextFile {
  const { path, place, extension, bytes } = file;
  const { encoding = UTF_8, misfits, opened } = decoding;
  const noted = (text: string, isWhole: boolean): string => {
    if (text.includes(MISFIT) && !misfits.has(place)) misfits.set(place, misfitIn(text, path, encoding, isWhole));
    return text;
  };
  return {
    path,
    place,
    extension,
    bytes,
    async head(): Promise<string> {
      const start = await file.start();
      try {
        return textOf(start, encoding);
      } catch {
        return "";
      }
    },
    text: async () => noted(textOf(await bytes(), encoding), true),
    async *pieces(): AsyncIterable<string> {
      for await (const piece of decodePieces(file.chunks(), encoding)) yield noted(piece, false);
    },
    async filesIn(folder: string, pattern: RegExp): Promise<SourceFile[] | undefined> {
      const others = (await file.filesIn?.(folder))?.filter((other) => pattern.test(other.place));
      for (const other of others ?? []) opened.add(other.place);
      return others?.map((other) => textFile(other, decoding));
    },
    async beside(relative: string): Promise<SourceFile | undefined> {
      const other = await file.beside(relative);
      if (other) opened.add(other.place);
      return other && textFile(other, decoding);
    },
  };
}

/** The files at a path that a source names in its own options. Bytes that do not fit are noted in the context. */
export async function textFilesAt(path: string, context: ScanContext): Promise<{ root: string; files: TextFile[] }> {
  const { directory, encoding, misfits = new Map() } = context;
  const tree = await folderTree(resolve(directory, path), directory);
  const { files } = await tree.list();
  return { root: tree.root, files: files.map((file) => textFile(file, { encoding, misfits, opened: new Set() })) };
}
