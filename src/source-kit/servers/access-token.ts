import { z } from "zod";
import { isRecord } from "../../model/parsed.ts";
import { isSecretKey } from "../../model/secrets.ts";
import type { ScanContext } from "../source.ts";
import { HttpClient, type HttpRequest } from "./http.ts";
import type { HttpOptions } from "./http-options.ts";

/** Asks a token endpoint for an `access_token`, on a connection of its own, so that no old token goes with it. */
export async function accessToken(options: HttpOptions, context: ScanContext, request: HttpRequest): Promise<string> {
  const client = new HttpClient(options, context);
  const { body } = request;
  const sent = body instanceof URLSearchParams ? [...body] : Object.entries(isRecord(body) ? body : {});
  for (const [key, value] of sent) if (isSecretKey(key) || key === "assertion") client.conceal(String(value));
  try {
    return (await client.json(request, z.object({ access_token: z.string() }))).access_token;
  } finally {
    await client.close();
  }
}
