import { z } from "zod";
import { onFirstUse } from "../../source-kit/first-use.ts";
import { text } from "../../source-kit/options.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { System } from "../../source-kit/source.ts";

const options = httpOptions
  .extend({ apiKey: text.optional(), pageSize: z.number().int().min(1).max(1000).default(100) })
  .refine(
    ({ apiKey, username, password }) => apiKey || (username && password),
    "give apiKey, or username and password",
  );

export type MetabaseOptions = z.output<typeof options>;

export const metabase: System = {
  type: "metabase",
  summary: "The questions, models, metrics and dashboards of a running Metabase",
  server: {
    options,
    scan: onFirstUse(async () => (await import("./api.ts")).scanMetabase),
    test: onFirstUse(async () => (await import("./api.ts")).testMetabase),
  },
};
