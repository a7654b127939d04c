import { isAscii } from "node:buffer";
import { setImmediate as nextTurn } from "node:timers/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { FastifyInstance } from "fastify";
import { Failure, messageOf } from "../model/failure.ts";

/** As sent, and after unzipping. */
export const LARGEST_BODY = 128 * 2 ** 20;

const unzip = promisify(gunzip);

const LARGE = 32 * 1024;
let lastTurn: Promise<unknown> = Promise.resolve();

/** Large bodies take turns, one to a round of the event loop, so that a question does not wait behind them all. */
function ownTurn(): Promise<unknown> {
  lastTurn = lastTurn.then(() => nextTurn());
  return lastTurn;
}

async function bytesOf(body: Buffer, encoding = "identity"): Promise<Buffer> {
  if (encoding === "identity") return body;
  if (!/^(x-)?gzip$/i.test(encoding))
    throw new Failure("bad-input", `The body is encoded as "${encoding}". Send it plain or as gzip.`);
  return unzip(body, { maxOutputLength: LARGEST_BODY }).catch((error: unknown) => {
    if (error instanceof RangeError)
      throw new Failure("too-large", `The body unzips to more than ${LARGEST_BODY / 2 ** 20} MB.`);
    throw new Failure("bad-input", `The body is not gzip: ${messageOf(error)}.`);
  });
}

/** Every body is JSON, whatever type its sender gives it. A foreign page's form post is stopped by its `Origin`. */
export function readBodies(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(
    "*",
    { parseAs: "buffer" },
    async (request: { headers: { "content-encoding"?: string } }, body: Buffer) => {
      const bytes = await bytesOf(body, request.headers["content-encoding"]);
      if (bytes.length > LARGE) await ownTurn();
      // Most bodies are ASCII, which is several times quicker to decode as Latin-1.
      const text = bytes.toString(isAscii(bytes) ? "latin1" : "utf8");
      if (text === "") return undefined;
      try {
        return JSON.parse(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
      } catch (error) {
        throw new Failure("bad-input", `The body is not JSON: ${messageOf(error)}.`);
      }
    },
  );
}
