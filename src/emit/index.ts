import { Courier } from "./courier.ts";
import { type JobOptions, Run } from "./events.ts";
import { messageOf } from "./message.ts";
import { defaultSpool } from "./spool.ts";

export type { Dataset, JobOptions, Read, Run, Transform, Written } from "./events.ts";

export interface EmitterOptions {
  /** Default: HEADWATER_SERVER, else OPENLINEAGE_URL, else a server on this machine. */
  readonly url?: string;
  /** Default: HEADWATER_KEY, else OPENLINEAGE_API_KEY. */
  readonly key?: string;
  /** The jobs' namespace. Default: OPENLINEAGE_NAMESPACE, else `default`. */
  readonly namespace?: string;
  /** Where events wait while the server is away. Default: HEADWATER_SPOOL, else under the home folder. */
  readonly spool?: string;
  /** Milliseconds that an ending process gives its last events before it spools them. Default: 300. */
  readonly grace?: number;
  /** Default: one line on standard error, once. */
  onProblem?(message: string): void;
}

export interface Emitter {
  /** Runs `work` as one run of the job, and gives its result or its error unchanged. */
  track<T>(job: string, options: JobOptions, work: (run: Run) => T | Promise<T>): Promise<T>;
  /** Resolves once every event is sent or spooled. A job need not call it, unless its host freezes it on return. */
  flush(): Promise<void>;
}

/** Nothing that goes wrong in here reaches the job. */
export function createEmitter(options: EmitterOptions = {}): Emitter {
  // CI sets a variable that has no value to the empty text.
  const { env } = process;
  const url = options.url || env.HEADWATER_SERVER || env.OPENLINEAGE_URL || "http://127.0.0.1:5000";
  const namespace = options.namespace || env.OPENLINEAGE_NAMESPACE || "default";
  let warned = false;
  const onProblem = (message: string): void => {
    try {
      if (options.onProblem) options.onProblem(message);
      else if (!warned) console.error(`headwater: ${message}`);
    } catch {
      // The job's own handler must not fail it either.
    }
    warned = true;
  };
  const key = options.key || env.HEADWATER_KEY || env.OPENLINEAGE_API_KEY;
  const courier = new Courier({
    url,
    key,
    spool: options.spool || env.HEADWATER_SPOOL || defaultSpool(url),
    grace: options.grace ?? 300,
    onProblem,
  });
  const report = (event: () => object): void => {
    try {
      courier.send(JSON.stringify(event()));
    } catch (error) {
      onProblem(`an event could not be made: ${messageOf(error)}`);
    }
  };
  return {
    flush: () => courier.flush(),
    async track(name, job, work) {
      const run = new Run({ namespace, name }, job);
      report(() => run.event("START"));
      try {
        const result = await work(run);
        report(() => run.event("COMPLETE"));
        return result;
      } catch (error) {
        report(() => run.event("FAIL", error));
        throw error;
      }
    },
  };
}
