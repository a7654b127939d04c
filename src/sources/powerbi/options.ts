import type { z } from "zod";
import { oneOrMore, text } from "../../source-kit/options.ts";
import { httpOptions, httpOptionsAt } from "../../source-kit/servers/http-options.ts";

export const serviceOptions = httpOptionsAt("https://api.powerbi.com")
  .omit({ username: true, password: true })
  .extend({
    /** The directory that the service principal is in: its id or its domain. */
    tenant: text.optional(),
    clientId: text.optional(),
    clientSecret: text.optional(),
    /** Where tokens are given, if not at the tenant's usual address. */
    tokenUrl: httpOptions.shape.url.optional(),
    /** Ids. Without them, every active workspace that is not a personal one. */
    workspaces: oneOrMore(text).optional(),
  })
  .refine(
    ({ token, tenant, tokenUrl, clientId, clientSecret }) =>
      token ?? ((tenant ?? tokenUrl) && clientId && clientSecret),
    "give path for files, or for the service a token, or tenant, clientId and clientSecret",
  );

export type ServiceOptions = z.output<typeof serviceOptions>;
