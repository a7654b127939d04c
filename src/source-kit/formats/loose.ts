import { z } from "zod";
import { isRecord } from "../../model/parsed.ts";
import { parseInstant } from "../../model/time.ts";

/** Text that a tool may also give as null, or leave empty. */
export const maybeText = z
  .union([z.string(), z.number(), z.boolean()])
  .nullish()
  .transform((value) => (value === null || value === undefined || value === "" ? undefined : String(value)));

/** An id, which tools give as a number in one version and as text in the next. */
export const idText = z.union([z.string(), z.number()]).transform(String);

/** A field that only describes, and is left out when it is odd. */
export const label = z
  .string()
  .nullish()
  .catch(undefined)
  .transform((text) => text || undefined);

/** A time that only describes. */
export const instant = label.transform((text) => (text === undefined ? undefined : parseInstant(text)));

/** An object with any keys. Any other value counts as an empty one. */
export const anyRecord = z.record(z.string(), z.unknown()).catch({});

/** A list whose items are checked one by one, later, so that an odd one costs no other. */
export const anyList = z.array(z.unknown());

/** A list that a tool may also give as null. */
export function maybeList<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

/** The value, or what it holds where it is JSON in a string. */
export function parsedIfText(value: unknown): unknown {
  if (typeof value !== "string") return value;
  return value.trim() === "" ? undefined : JSON.parse(value);
}

export function recordOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

/** A list as it is, nothing as none, and any other value as a list of one. */
export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

/** The fields in use, or an error that names the one that is amiss. */
export function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new Error(`it is in an unknown form (${issue?.path.join(".") || "content"}: ${issue?.message})`);
}
