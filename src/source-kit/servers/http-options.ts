import { z } from "zod";
import { parseDuration, SECOND } from "../../model/time.ts";
import { text } from "../options.ts";
import { tlsOptions } from "./tls.ts";

/** The keys that every source with an HTTP API takes. Add a source's own with `.extend`. */
export const httpOptions = z.strictObject({
  url: z.string().refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), "expected an http or https address"),
  username: text.optional(),
  password: text.optional(),
  /** Sent as a bearer token. */
  token: text.optional(),
  headers: z.record(z.string(), text).optional(),
  tls: tlsOptions,
  requestTimeout: text
    .transform(parseDuration)
    .pipe(z.number("expected a span of time, such as 30s"))
    .default(30 * SECOND),
  retries: z.number().int().min(0).max(10).default(3),
});

export type HttpOptions = z.output<typeof httpOptions>;

/** The same for a service that has one usual address. */
export function httpOptionsAt(
  url: string,
): z.ZodObject<Omit<typeof httpOptions.shape, "url"> & { url: z.ZodDefault<z.ZodString> }, z.core.$strict> {
  return httpOptions.extend({ url: httpOptions.shape.url.default(url) });
}
