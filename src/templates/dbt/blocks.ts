import { countLines } from "../syntax/tags.ts";

/** A named block at the top of a dbt file: a macro, a materialization, a snapshot, or docs. */
export interface Block {
  readonly name: string;
  /** With its tags. */
  readonly text: string;
  readonly body: string;
  /** The line of the file on which `body` starts. */
  readonly line: number;
}

/** Finds the blocks without parsing what is in them, so that a fault in one costs no other. */
export function blocksIn(file: string, kind: "macro" | "materialization" | "snapshot" | "docs"): Block[] {
  const tag = String.raw`\{%[-+]?\s*`;
  const marks = new RegExp(
    String.raw`\{#.*?(?:#\}|$)|${tag}raw\b.*?(?:endraw|$)|${tag}(end)?${kind}\b\s*(\w*).*?(?:%\}|$)`,
    "gs",
  );
  const blocks: Block[] = [];
  const open: RegExpExecArray[] = [];
  const add = (start: RegExpExecArray, bodyEnd: number, end: number): void => {
    const bodyStart = start.index + start[0].length;
    const [text, body] = [file.slice(start.index, end), file.slice(bodyStart, bodyEnd)];
    blocks.push({ name: start[2] ?? "", text, body, line: 1 + countLines(file.slice(0, bodyStart)) });
  };
  for (const mark of file.matchAll(marks)) {
    if (mark[2] === undefined) continue;
    if (!mark[1]) open.push(mark);
    const start = mark[1] && open.pop();
    if (start && open.length === 0) add(start, mark.index, mark.index + mark[0].length);
  }
  // One that is never closed is kept, so that those who use it are told what is wrong with it.
  for (const start of open) add(start, file.length, file.length);
  return blocks;
}
