import { z } from "zod";
import type { AssetName } from "../../model/assets.ts";
import type { Point } from "../../source-kit/catalogs/import.ts";
import type { Importer } from "../../source-kit/catalogs/json.ts";
import { assetOn, databaseCalled, platformCalled, tableOn } from "../../source-kit/catalogs/names.ts";
import { anyRecord, checked, recordOf } from "../../source-kit/formats/loose.ts";
import type { Settings } from "../../source-kit/source.ts";

const step = z.object({ name: z.string(), type: z.string() });
/** The batch format. */
const nested = z
  .object({ nodes: z.array(step), parent: step, leaf: step.nullish() })
  .transform(({ nodes, parent, leaf }) =>
    leaf && /^file$/i.test(leaf.type)
      ? { steps: [...nodes, parent, leaf], column: undefined }
      : { steps: [...nodes, parent], column: leaf?.name },
  );
/** The single-file format: `[{ "schema": "a" }, { "table": "b" }, { "column": "c" }]`. */
const flat = z.array(z.record(z.string(), z.string())).transform((path) => {
  const steps = path.flatMap(Object.entries).map(([type, name]) => ({ type, name: String(name) }));
  return /^column$/i.test(steps.at(-1)?.type ?? "")
    ? { steps: steps.slice(0, -1), column: steps.at(-1)?.name }
    : { steps, column: undefined };
});

/** The type of a bucket says whose it is: "GCS Bucket", "S3 Bucket". */
function fileAt(steps: readonly z.output<typeof step>[], context: Settings): AssetName {
  const store = steps.flatMap(({ type }) => /^(\w+) bucket$/i.exec(type)?.[1] ?? [])[0];
  const path = steps.filter(({ type }) => !/system$/i.test(type)).map(({ name }) => name);
  return assetOn(platformCalled(store ?? "file"), path.join("/").replace(/\/+/g, "/"), context);
}

function pointOf(end: unknown, context: Settings): Point {
  const { steps, column } = Array.isArray(end) ? checked(flat, end) : checked(nested, end);
  const system = steps.find(({ type }) => /^system$/i.test(type));
  const parts = steps.filter((one) => one !== system).map(({ name }) => name);
  if (parts.length === 0) throw new Error("one of its ends names no table.");
  if (steps.some(({ type }) => /^(?:file|directory)$/i.test(type))) return { asset: fileAt(steps, context), column };
  return { asset: tableOn(databaseCalled(system?.name ?? ""), parts, context), column };
}

export const importLineage: Importer = (_all, context) => (document, imported) => {
  const records = checked(z.array(anyRecord), Array.isArray(document) ? document : recordOf(document).lineages);
  for (const [position, { src_path, trg_path, src = src_path, trg = trg_path }] of records.entries())
    imported.attempt(`edge ${position + 1}`, () => imported.link(pointOf(src, context), pointOf(trg, context)));
};
