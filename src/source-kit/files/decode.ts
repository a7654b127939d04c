import { isUtf8 } from "node:buffer";
import { getHeapStatistics } from "node:v8";

type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "utf-32le" | "utf-32be";

// UTF-32LE comes first, as its mark starts with that of UTF-16LE.
const MARKS: readonly (readonly [Encoding, string])[] = [
  ["utf-32le", "fffe0000"],
  ["utf-32be", "0000feff"],
  ["utf-16le", "fffe"],
  ["utf-16be", "feff"],
];

// Some Node versions decode "windows-1252" as Latin-1, so the range in which they differ is spelt out.
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const SAMPLE = 4096;

/** Running out of heap would end the whole scan, so a text that leaves no room to parse it is refused. */
function checkRoom(length: number): void {
  if (length < 2 ** 20 || length < getHeapStatistics().heap_size_limit / 3) return;
  throw new Error("it is too large for this process's memory (raise --max-old-space-size in NODE_OPTIONS)");
}

/** A file's text with `\n` line ends, or undefined for a binary file. `cut` says that these are only its first bytes. */
export function decodeText(bytes: Buffer, cut = false): string | undefined {
  checkRoom(bytes.length);
  const text = decode(bytes, encodingOf(bytes), cut);
  if (looksBinary(text.slice(0, SAMPLE))) return undefined;
  // Joined files have a mark at the start of each part, and DOS tools end a file with Ctrl-Z.
  const plain = text.replace(/\r\n?/g, "\n").replace(/^\uFEFF+/gm, "");
  return plain.endsWith("\x1a") ? plain.slice(0, -1) : plain;
}

/** The same for a stream. Pieces are cut after a line, or failing that an ASCII byte, so no character is split. */
export async function* decodePieces(chunks: AsyncIterable<Buffer>): AsyncIterable<string> {
  const decoded = (bytes: Buffer): string => {
    const text = decodeText(bytes);
    if (text === undefined) throw new Error("it is binary, not text");
    return text;
  };
  let held: Buffer[] = [];
  let heldLength = 0;
  let encoding: Encoding | undefined;
  for await (const chunk of chunks) {
    encoding ??= encodingOf(chunk);
    const end =
      encoding === "utf-8"
        ? chunk.lastIndexOf(10) + 1 || chunk.findLastIndex((byte) => byte > 32 && byte < 128) + 1
        : 0;
    if (end > 0) {
      yield decoded(Buffer.concat([...held, chunk.subarray(0, end)]));
      [held, heldLength] = [[], 0];
    }
    held.push(chunk.subarray(end));
    heldLength += chunk.length - end;
    checkRoom(heldLength);
  }
  yield decoded(Buffer.concat(held));
}

function encodingOf(bytes: Buffer): Encoding {
  const start = bytes.toString("hex", 0, 4);
  const marked = MARKS.find(([, mark]) => start.startsWith(mark));
  if (marked) return marked[0];
  const sample = bytes.subarray(0, SAMPLE);
  if (!sample.includes(0)) return "utf-8";
  // Code is mostly ASCII, so the places of the zero bytes give the width and the order away.
  const zeros = [0, 1, 2, 3].map((offset) => {
    const column = sample.filter((_, index) => index % 4 === offset);
    return column.filter((byte) => byte === 0).length > column.length * 0.3 ? "0" : "x";
  });
  const patterns: Record<string, Encoding> = {
    x000: "utf-32le",
    "000x": "utf-32be",
    x0x0: "utf-16le",
    "0x0x": "utf-16be",
  };
  return patterns[zeros.join("")] ?? "utf-8";
}

function decode(bytes: Buffer, encoding: Encoding, cut: boolean): string {
  const pairs = bytes.subarray(0, bytes.length - (bytes.length % 2));
  switch (encoding) {
    case "utf-16le":
      return pairs.toString("utf16le");
    case "utf-16be":
      return Buffer.from(pairs).swap16().toString("utf16le");
    case "utf-32le":
    case "utf-32be":
      return Array.from({ length: bytes.length >> 2 }, (_, index) => {
        const point = encoding === "utf-32le" ? bytes.readUInt32LE(index * 4) : bytes.readUInt32BE(index * 4);
        return point > 0x10ffff ? "\0" : String.fromCodePoint(point);
      }).join("");
    case "utf-8":
      if (cut || isUtf8(bytes) || bytes.toString("hex", 0, 3) === "efbbbf") return bytes.toString("utf8");
      return decodeMixed(bytes);
  }
}

/** Line by line, so that one damaged or pasted line does not garble the UTF-8 of the others. */
function decodeMixed(bytes: Buffer): string {
  return bytes.toString("latin1").replace(/[^\n\r]+/g, (line) => {
    const own = Buffer.from(line, "latin1");
    if (isUtf8(own)) return own.toString("utf8");
    return line.replace(/[\x80-\x9f]/g, (character) => WINDOWS_1252.charAt(character.charCodeAt(0) - 0x80));
  });
}

function looksBinary(sample: string): boolean {
  let controls = 0;
  for (let index = 0; index < sample.length; index++) {
    const code = sample.charCodeAt(index);
    if (code < 9 || (code > 13 && code < 26)) controls++;
  }
  return controls > sample.length / 100;
}
