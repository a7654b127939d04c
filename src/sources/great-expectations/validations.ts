import { z } from "zod";
import type { AssetName } from "../../model/assets.ts";
import { nameOfPath } from "../../model/namespaces.ts";
import type { CheckReading } from "../../model/readings.ts";
import { parseInstant } from "../../model/time.ts";
import { anyRecord, checked, label, recordOf } from "../../source-kit/formats/loose.ts";
import { type Row, textIn } from "../../source-kit/formats/rows.ts";
import { checkedTable, type Results } from "../../source-kit/quality/results.ts";
import type { ScanContext } from "../../source-kit/source.ts";

/** 0.18 says `expectation_type`, and 1.x `type`. */
const configShape = z.object({ expectation_type: label, type: label, kwargs: anyRecord });
const resultShape = z.object({ success: z.boolean().nullable(), result: anyRecord, exception_info: anyRecord });

/** Checkpoints nest their validations in a different way in each version. */
function validationsIn(value: unknown): { results: unknown[]; meta: Row }[] {
  if (typeof value !== "object" || value === null) return [];
  const { results, expectations, meta } = recordOf(value);
  const listed = results ?? expectations;
  if (Array.isArray(listed)) return [{ results: listed, meta: recordOf(meta) }];
  return Object.values(value).flatMap(validationsIn);
}

function assetOf(meta: Row, kwargs: Row, context: ScanContext): AssetName {
  const spec = recordOf(meta.batch_spec ?? meta.batch_kwargs);
  const path = textIn(spec, "path", "s3");
  if (path) return nameOfPath(path);
  const table = textIn(spec, "table_name", "table");
  if (table) return checkedTable([textIn(spec, "schema_name", "schema") ?? [], table].flat().join("."), context);
  // A checkpoint's description has only the batch's id: the data source, the asset and any partition, with dashes.
  const named =
    textIn(recordOf(meta.active_batch_definition), "data_asset_name") ??
    textIn(spec, "data_asset_name") ??
    /^[^-]+-([^-]+)(?:-[a-z]\w*_\w+)*$/.exec(textIn(kwargs, "batch_id") ?? "")?.[1];
  if (!named) throw new Error("it does not say which table or file was checked.");
  return checkedTable(named, context);
}

function timeOf(meta: Row): number | undefined {
  const stated =
    textIn(meta, "validation_time") ??
    textIn(recordOf(meta.run_id), "run_time") ??
    textIn(recordOf(meta.batch_markers), "ge_load_time");
  return parseInstant(stated?.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)/, "$1-$2-$3T$4:$5:") ?? "");
}

/** Counts only: observed and unexpected values, and an exception's text, may be the data itself. */
function describeFailure({ result, exception_info }: z.output<typeof resultShape>): string | undefined {
  const raised = [exception_info, ...Object.values(exception_info)].some((info) => recordOf(info).raised_exception);
  if (raised) return "it could not be evaluated";
  const { unexpected_count: unexpected, element_count: all } = result;
  if (typeof unexpected !== "number") return undefined;
  return `${unexpected}${typeof all === "number" ? ` of ${all}` : ""} values are unexpected`;
}

function readingOf(item: unknown, meta: Row, context: ScanContext): CheckReading {
  const outcome = checked(resultShape, item);
  const {
    expectation_type,
    type = expectation_type,
    kwargs,
  } = checked(configShape, recordOf(item).expectation_config ?? item);
  if (!type) throw new Error("it names no expectation.");
  const several = [kwargs.column_A, kwargs.column_B, kwargs.column_list]
    .flat()
    .filter((name) => typeof name === "string");
  return {
    kind: "check",
    asset: assetOf(meta, kwargs, context),
    time: timeOf(meta) ?? context.time,
    name: several.length > 0 ? `${type}(${several.join(", ")})` : type,
    column: textIn(kwargs, "column"),
    passed: outcome.success === true,
    message: outcome.success ? undefined : describeFailure(outcome),
  };
}

export function validationResults(document: unknown, context: ScanContext): Results {
  const validations = validationsIn(document);
  if (validations.length === 0) throw new Error("it holds no validation result");
  return validations.flatMap(({ results, meta }) => {
    // One kind of expectation may be set on a column twice, with other bounds. Each needs a name of its own.
    const seen = new Map<string, number>();
    return results.map((item) => () => {
      const reading = readingOf(item, meta, context);
      const key = `${reading.name}\t${reading.column}`;
      const count = (seen.get(key) ?? 0) + 1;
      seen.set(key, count);
      return count === 1 ? reading : { ...reading, name: `${reading.name} (${count})` };
    });
  });
}
