import { z } from "zod";
import { ASSET_KINDS, CRITICALITIES } from "../../model/assets.ts";
import { parseDuration } from "../../model/time.ts";
import { anyList } from "../../source-kit/formats/loose.ts";
import { oneOrMore } from "../../source-kit/options.ts";

const label = z.union([z.string().trim().min(1), z.number()], "expected text").transform(String);

/** A name alone stands for an entry that has only that. */
function named<T extends z.ZodType>(entry: T): z.ZodType<z.output<T>> {
  return z.preprocess((value) => (typeof value === "string" ? { name: value } : value), entry);
}

const freshness = label.transform((text, context) => {
  const milliseconds = parseDuration(text);
  if (milliseconds === undefined) context.addIssue(`"${text}" is not a span of time. Write it as 15m, 6h or 2d`);
  return milliseconds ?? z.NEVER;
});

const place = { name: label, namespace: label.optional(), environment: label.optional() };

const described = z.strictObject({
  ...place,
  kind: z.enum(ASSET_KINDS).optional(),
  description: label.optional(),
  owner: oneOrMore(label).optional(),
  owners: oneOrMore(label).optional(),
  criticality: z.enum(CRITICALITIES).optional(),
  tags: oneOrMore(label).optional(),
  grain: label.optional(),
  keys: oneOrMore(label).optional(),
  freshness: freshness.optional(),
  checks: oneOrMore(named(z.strictObject({ name: label, column: label.optional() }))).optional(),
  runbook: label.optional(),
  url: label.optional(),
});

const column = z.strictObject({ name: label, description: label.optional(), tags: oneOrMore(label).optional() });

export const ASSET = described.extend({
  columns: oneOrMore(named(column)).default([]),
  inputs: oneOrMore(
    named(z.strictObject({ ...place, columns: z.record(z.string(), oneOrMore(label)).optional() })),
  ).default([]),
  readers: oneOrMore(named(described.extend({ columns: oneOrMore(label).optional() }))).default([]),
});

export const FILE = z.strictObject({
  namespace: label.optional(),
  environment: label.optional(),
  assets: anyList.default([]),
});

export type Described = z.infer<typeof described>;
export type ListedAsset = z.infer<typeof ASSET>;
