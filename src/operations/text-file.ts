import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { Failure } from "../model/failure.ts";
import { causeOf } from "../source-kit/failure.ts";
import { decodeText } from "../source-kit/files/decode.ts";

/** The text of a file that a command was given, whatever its encoding. `-` is standard input. */
export async function readTextFile(path: string): Promise<string> {
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path)).catch((error: unknown) => {
    throw new Failure("bad-input", `Cannot read ${path}: ${causeOf(error)}.`);
  });
  const text = decodeText(bytes);
  if (text === undefined) throw new Failure("bad-input", `${path} is not text. Save a spreadsheet as CSV first.`);
  return text;
}
