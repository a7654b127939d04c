import { messageOf } from "../../model/failure.ts";
import type { Finding, Probe, ScanContext } from "../source.ts";
import { HttpClient, HttpError, type HttpOptions } from "./http.ts";

/** A client for a server that takes credentials at a sign-in, and not with each request. */
export function clientBeforeSignIn(options: HttpOptions, secret: string | undefined, context: ScanContext): HttpClient {
  return new HttpClient({ ...options, username: "", token: undefined, password: secret }, context);
}

/** The namespace of a tool's own assets. The same names from its files, which have no host, join them. */
export function namespaceAt(tool: string, client: HttpClient): string {
  return `${tool}://${new URL(client.url).host}`;
}

/** Says that one object could not be read, so that what was known of it stays and the others go on. */
export function failedObject(place: string, what: string, error: unknown, context: ScanContext): Finding {
  context.signal.throwIfAborted();
  const message = `${what} could not be read: ${messageOf(error)}`;
  return { kind: "account", scope: `failed:${place}`, place, mode: "failed", gaps: [{ kind: "source", message }] };
}

/** Tries one thing that a scan needs. `grant` is told where the server refuses it. */
export async function attempt(need: string, grant: string, work: () => Promise<unknown>): Promise<Probe> {
  try {
    await work();
    return { need };
  } catch (error) {
    const refused = !(error instanceof HttpError) || [400, 401, 403, 404].includes(error.status ?? 0);
    return { need, problem: refused ? `${messageOf(error)} ${grant}` : messageOf(error) };
  }
}
