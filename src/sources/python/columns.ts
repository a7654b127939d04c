import type { How } from "../../model/columns.ts";
import type { Origin } from "../../source-kit/frames/frame.ts";
import { readExpression } from "../../source-kit/frames/queries.ts";
import { type Job, sparkWarehouse } from "./job.ts";
import { type Call, column, itemsOf, plain, type Rows, type Series, seriesFrom, type Value } from "./values.ts";

const AGGREGATE =
  /^(?:sum\w*|avg|mean|median|min|max|count\w*|n_?unique|approx\w+|first|last|collect_\w+|std\w*|var\w*|percentile\w*|quantile|prod|size)$/;
const HASH = /^(?:md5|sha\d?|hash|xxhash64|crc32)$/;
/** Every string that these are given names a column. Of most others, only the first argument does. */
const ALL_COLUMNS =
  /^(?:concat|coalesce|greatest|least|struct|array|hash|xxhash64|date_?diff|months_between|count_?[dD]istinct|partitionBy|orderBy|nvl|ifnull|make_date)$/;
const FORMAT_FIRST = /^(?:concat_ws|date_trunc|format_string)$/;
export const CONSTANT: Series = { kind: "series", originsIn: () => [] };

export function asSeries(value: Value): Series[] {
  const name = plain(value);
  return value.kind === "series" ? [value] : name === undefined ? [] : [column(name)];
}

export function ofSql(sql: string, job: Job): Series {
  const read = (rows?: Rows): ReturnType<typeof readExpression> =>
    readExpression(sql, sparkWarehouse(job), (name) => (rows ? column(name).originsIn(rows) : []));
  return { kind: "series", name: read().name, originsIn: (rows) => read(rows).origins };
}

export function howOf(method: string): How {
  return AGGREGATE.test(method) ? "aggregation" : "transformation";
}

/** What a function of `pyspark.sql.functions`, of `Window` or of Polars gives. */
export function columnFunction(name: string, { args }: Call, job: Job): Value {
  const [first] = args;
  const own = plain(first);
  if (name === "broadcast" && first) return first;
  if (name === "udf" || name === "pandas_udf")
    return { kind: "function", call: (call) => columnFunction("concat", call, job) };
  if (name === "expr" && own) return ofSql(own, job);
  if (/^(?:col|column|asc|desc)$/.test(name)) return asSeries(first ?? CONSTANT)[0] ?? CONSTANT;
  if (name === "lit") return CONSTANT;
  if (name === "when") return columnMethod(CONSTANT, name, args);
  const given = args.flatMap(itemsOf);
  const isColumn = (position: number): boolean => ALL_COLUMNS.test(name) || FORMAT_FIRST.test(name) === position > 0;
  const parts = given.flatMap((value, position) =>
    value.kind === "series" || (isColumn(position) && plain(value) !== "*") ? asSeries(value) : [],
  );
  const result = seriesFrom(parts, /By$/.test(name) ? "window" : howOf(name)) ?? CONSTANT;
  const masked = (rows: Rows): readonly Origin[] =>
    result.originsIn(rows).map((origin) => ({ ...origin, masking: true }));
  return {
    ...result,
    name: `${name}(${parts.map((part) => part.name).join(", ")})`,
    ...(HASH.test(name) && { originsIn: masked }),
  };
}

export function columnMethod(of: Series, name: string, args: readonly Value[]): Series {
  const both = (others: readonly (Series | undefined)[], how: How): Series => {
    const all = [seriesFrom([of], how), ...others].filter((one) => one !== undefined);
    return { ...(seriesFrom(all, "identity") ?? of), name: of.name };
  };
  if (/^(?:alias|name|rename)$/.test(name)) return { ...of, name: plain(args[0]) ?? of.name };
  if (/^(?:asc|desc|copy)/.test(name)) return of;
  if (name === "when") return both([seriesFrom(args.slice(0, 1), "condition"), seriesFrom(args.slice(1))], "identity");
  if (/^(?:over|partitionBy|orderBy)$/.test(name))
    return both([seriesFrom(args.flatMap(itemsOf).flatMap(asSeries), "window")], "identity");
  return both([seriesFrom(args)], howOf(name));
}
