interface Reaching {
  path: readonly unknown[] | undefined;
}

const MANY = 200;
const COMMA = 44;

function areReaching(value: unknown): value is readonly Reaching[] {
  return Array.isArray(value) && value.length >= MANY && value.every((item) => Array.isArray(item?.path));
}

const LARGEST_SPARE = 48 << 20;
let spare: Buffer | undefined;

/** Takes back bytes that have been sent. Tens of fresh megabytes for each answer make V8 collect its whole heap. */
export function recycle({ buffer }: Buffer): void {
  if (buffer.byteLength <= LARGEST_SPARE && buffer.byteLength > (spare?.length ?? 0)) spare = Buffer.from(buffer);
}

class Bytes {
  length = 0;
  buffer: Buffer;

  constructor(expected: number) {
    this.buffer = spare && spare.length >= expected ? spare : Buffer.allocUnsafeSlow(expected);
    if (this.buffer === spare) spare = undefined;
  }

  write(text: string): void {
    this.#makeRoom(3 * text.length);
    this.length += this.buffer.write(text, this.length);
  }

  comma(): void {
    this.#makeRoom(1);
    this.buffer[this.length++] = COMMA;
  }

  repeat(start: number, end: number): void {
    this.#makeRoom(end - start);
    this.buffer.copyWithin(this.length, start, end);
    this.length += end - start;
  }

  #makeRoom(more: number): void {
    if (this.length + more <= this.buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * (this.length + more));
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
  }
}

/** The JSON of an object up to the value of one more key. */
function opening(others: object, key: string): string {
  const text = JSON.stringify(others);
  return `${text.slice(0, -1)}${text === "{}" ? "" : ","}"${key}":[`;
}

/**
 * The JSON of an answer that reaches many assets, else undefined. Their paths share most of their hops, each of which
 * is worded once and then copied.
 */
export function jsonWithPaths(answer: unknown): Buffer | undefined {
  if (typeof answer !== "object" || answer === null || !("affected" in answer)) return undefined;
  const { affected, ...others } = answer;
  if (!areReaching(affected) || !affected.some(({ path = [] }) => path.length > 1)) return undefined;
  const bytes = new Bytes(affected.reduce((sum, { path = [] }) => sum + 500 * (1 + path.length), 0));
  const written = new Map<unknown, readonly [start: number, end: number]>();
  bytes.write(opening(others, "affected"));
  affected.forEach((item, position) => {
    // Copying each item without its path would take longer than wording it.
    const { path = [] } = item;
    item.path = undefined;
    bytes.write(`${position > 0 ? "]}," : ""}${opening(item, "path")}`);
    item.path = path;
    path.forEach((hop, turn) => {
      if (turn > 0) bytes.comma();
      const [known, start] = [written.get(hop), bytes.length];
      if (known) bytes.repeat(known[0], known[1]);
      else {
        bytes.write(JSON.stringify(hop));
        written.set(hop, [start, bytes.length]);
      }
    });
  });
  bytes.write("]}]}");
  return bytes.buffer.subarray(0, bytes.length);
}
