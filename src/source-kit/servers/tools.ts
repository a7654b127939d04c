import { messageOf } from "../../model/failure.ts";
import type { Probe, ScanContext } from "../source.ts";
import { HttpClient } from "./http.ts";
import { HttpError } from "./http-error.ts";
import type { HttpOptions } from "./http-options.ts";

/** The options without the credentials that a client would send with each request. */
export function withoutSignIn(options: HttpOptions): HttpOptions {
  return { ...options, username: "", token: undefined };
}

/** A client for a server that takes credentials at a sign-in, and not with each request. */
export function clientBeforeSignIn(options: HttpOptions, secret: string | undefined, context: ScanContext): HttpClient {
  return new HttpClient({ ...withoutSignIn(options), password: secret }, context);
}

/** The namespace of a tool's own assets. The same names from its files, which have no host, join them. */
export function toolNamespace(tool: string, client: HttpClient): string {
  return `${tool}://${new URL(client.url).host}`;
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
