import { z } from "zod";
import { text } from "../options.ts";
import { type TlsOptions, tlsOptions } from "../servers/tls.ts";
import type { ScanContext } from "../source.ts";
import { historyOption } from "./live.ts";

/** The keys of a database that is reached by a URL. */
export const addressOptions = z.strictObject({
  url: z
    .string()
    .refine(
      (url) => /^[\w+]+:\/\/[^/]/.test(url) && URL.canParse(url),
      "expected an address such as postgres://host:5432/database",
    ),
  username: text.optional(),
  password: text.optional(),
  tls: tlsOptions,
  history: historyOption,
});
export type AddressOptions = z.output<typeof addressOptions>;

export interface Address {
  readonly host: string;
  readonly port: number;
  readonly user?: string;
  readonly password?: string;
  readonly database?: string;
  readonly tls?: TlsOptions;
}

export function addressOf(options: AddressOptions, context: ScanContext, usualPort: number): Address {
  const url = new URL(options.url);
  const part = (encoded: string): string | undefined => decodeURIComponent(encoded) || undefined;
  const mode = url.searchParams.get("sslmode") ?? url.searchParams.get("ssl-mode") ?? "";
  // As in the databases' own clients, "require" encrypts and does not verify.
  const asked = /^require/i.test(mode) ? { verify: false } : /^verify/i.test(mode) ? {} : undefined;
  return {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || usualPort),
    user: options.username ?? part(url.username),
    password: options.password ?? part(url.password),
    database: part(url.pathname.slice(1)) ?? context.database,
    tls: options.tls ?? asked,
  };
}
