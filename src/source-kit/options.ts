import { z } from "zod";

/** YAML reads `2024` as a number, where a person meant text. */
export const text = z.union([z.string(), z.number()], "expected text").transform(String).pipe(z.string().min(1));

/** One item may stand for a list of one. */
export function oneOrMore<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : value === undefined ? value : [value]), z.array(item));
}
