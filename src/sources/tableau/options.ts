import { z } from "zod";
import { text } from "../../source-kit/options.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";

export const tableauOptions = httpOptions
  .extend({
    /** The site's part of its address. The default site has none. */
    site: z.string().default(""),
    /** With it, `token` is a personal access token's secret. */
    tokenName: text.optional(),
    pageSize: z.number().int().min(1).max(1000).default(100),
  })
  .refine(
    ({ tokenName, token, username, password }) => (tokenName && token) || (username && password),
    "give tokenName and token, or username and password",
  );

export type TableauOptions = z.output<typeof tableauOptions>;
