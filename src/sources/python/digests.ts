import { createHash } from "node:crypto";
import { oncePer } from "../../model/once.ts";
import type { Definition, Statement } from "./tree.ts";

/** A file's code, a function or a statement. */
export interface Piece {
  readonly digest: string;
  readonly words: ReadonlySet<string>;
}

/** Native, since it is given whole files. */
export function digestOfText(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 8);
}

/** Its digest is the same whatever is done to the code's layout, its style of quotes or its lines of comment. */
export function pieceOfText(code: string): Piece {
  return { digest: digestOfText(code.replace(/^[ \t]*#.*|[ \t]+|[\r\n"']/gm, "")), words: new Set(code.match(/\w+/g)) };
}

/** The same wherever the code stands in its file. */
export const pieceOf = oncePer((code: Definition | Statement) =>
  pieceOfText(JSON.stringify(code, (key, part: unknown) => (key === "line" ? undefined : part))),
);
