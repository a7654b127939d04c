import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { z } from "zod";
import { causeOf } from "../failure.ts";

const settings = z.strictObject({
  /** Each of these three is a PEM file's path, or PEM text. */
  ca: z.string().optional(),
  cert: z.string().optional(),
  key: z.string().optional(),
  passphrase: z.string().optional(),
  /** The name on the server's certificate, where it differs from the address. */
  serverName: z.string().optional(),
  /** False accepts any certificate. */
  verify: z.boolean().optional(),
});

/** The `tls` key of a source: `true` trusts the system's authorities. */
export const tlsOptions = z.preprocess(
  (value) => (value === true ? {} : value === false ? undefined : value),
  settings.optional(),
);

export type TlsOptions = z.output<typeof settings>;

export function tlsSettings(options: TlsOptions, directory: string): ConnectionOptions {
  const pem = (key: "ca" | "cert" | "key"): ConnectionOptions => {
    const given = options[key];
    if (given === undefined) return {};
    try {
      return { [key]: given.includes("-----BEGIN") ? given : readFileSync(resolve(directory, given), "utf8") };
    } catch (error) {
      // The value may be a key that has lost its PEM header, so it is not quoted.
      const cause = causeOf(error);
      throw new Error(`the file in tls.${key} cannot be read${cause.includes(given) ? "" : `: ${cause}`}`);
    }
  };
  return {
    ...pem("ca"),
    ...pem("cert"),
    ...pem("key"),
    ...(options.passphrase !== undefined && { passphrase: options.passphrase }),
    ...(options.serverName !== undefined && { servername: options.serverName }),
    rejectUnauthorized: options.verify ?? true,
  };
}
