import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { messageOf } from "./message.ts";
import { drainSpool, spool } from "./spool.ts";

export interface CourierOptions {
  readonly url: string;
  readonly key?: string;
  readonly spool: string;
  /** Milliseconds that an ending process gives its last events before it spools them. */
  readonly grace: number;
  onProblem(message: string): void;
}

const TIMEOUT = 5000;
const LARGEST_BATCH = 200;
const RETRY_AFTER = 15_000;
/** The server has read these and will never take them. */
const REFUSED_FOR_GOOD = new Set([400, 413]);
const KEY_ADVICE = ". Set HEADWATER_KEY to a key with the emitter role";
const ADVICE: Readonly<Record<number, string>> = {
  401: KEY_ADVICE,
  403: KEY_ADVICE,
  404: ". Give the server's address alone, without /api/v1/lineage",
};

/** The socket does not keep the process alive. */
function post({ url, key, onProblem }: CourierOptions, events: readonly string[]): Promise<void> {
  return new Promise((done, fail) => {
    if (!/^https?:\/\//i.test(url)) throw new Error("the server's address must start with http:// or https://");
    const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
    const send = url.startsWith("https:") ? httpsRequest : httpRequest;
    const request = send(
      `${url.replace(/\/+$/, "")}/api/v1/lineage/batch`,
      { method: "POST", headers, agent: false, timeout: TIMEOUT },
      (response) => {
        const status = response.statusCode ?? 0;
        let body = "";
        response
          .setEncoding("utf8")
          .on("error", fail)
          .on("data", (text: string) => {
            body += text;
          });
        response.on("end", () => {
          if (status >= 300 && !REFUSED_FOR_GOOD.has(status))
            return fail(new Error(`the server answered ${status}${ADVICE[status] ?? ""}`));
          if (status >= 300 || body.includes("partial_success"))
            onProblem(`the server refused events: ${body.slice(0, 500)}`);
          done();
        });
      },
    );
    request
      .on("socket", (socket) => socket.unref())
      .on("error", fail)
      .on("timeout", () => request.destroy(new Error("the server did not answer")));
    request.end(`[${events.join(",")}]`);
  });
}

const unfinished = new Set<Courier>();
let watchingExit = false;

/** Sends events in the background. What cannot be sent goes to disk, and is sent once the server is back. */
export class Courier {
  readonly #options: CourierOptions;
  #unsent: string[] = [];
  #sending: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(options: CourierOptions) {
    this.#options = options;
    if (!watchingExit) process.on("exit", () => unfinished.forEach((courier) => void courier.#spoolUnsent()));
    watchingExit = true;
  }

  send(event: string): void {
    this.#unsent.push(event);
    unfinished.add(this);
    const grace = setTimeout(() => {}, this.#options.grace);
    void this.#start().finally(() => clearTimeout(grace));
  }

  /** Resolves once every event is sent or spooled. */
  async flush(): Promise<void> {
    const alive = setInterval(() => {}, TIMEOUT);
    await this.#start().finally(() => clearInterval(alive));
  }

  #start(): Promise<void> {
    this.#sending ??= this.#deliver();
    return this.#sending;
  }

  async #deliver(): Promise<void> {
    clearTimeout(this.#retry);
    await new Promise(setImmediate);
    const sendUnsent = async (): Promise<void> => {
      while (this.#unsent.length > 0) {
        const batch = this.#unsent.slice(0, LARGEST_BATCH);
        await post(this.#options, batch);
        this.#unsent.splice(0, batch.length);
      }
    };
    try {
      await sendUnsent();
      await drainSpool(this.#options.spool, (events) => sendUnsent().then(() => post(this.#options, events)));
      await sendUnsent();
    } catch (error) {
      this.#options.onProblem(`events wait in ${this.#options.spool}: ${messageOf(error)}`);
      this.#spoolUnsent();
      this.#retry = setTimeout(() => this.#start(), RETRY_AFTER).unref();
    }
    unfinished.delete(this);
    this.#sending = undefined;
  }

  #spoolUnsent(): void {
    const events = this.#unsent;
    this.#unsent = [];
    try {
      if (events.length > 0) spool(this.#options.spool, events);
    } catch (error) {
      this.#options.onProblem(`events were lost: ${messageOf(error)}`);
    }
  }
}
