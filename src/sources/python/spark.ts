import type { How } from "../../model/columns.ts";
import {
  alsoReading,
  decidedBy,
  type Field,
  type Frame,
  joined,
  type Origin,
  obscured,
  originsIn,
  renamed,
  stacked,
  through,
  withFields,
  withOnly,
  without,
} from "../../source-kit/frames/frame.ts";
import { readExpression } from "../../source-kit/frames/queries.ts";
import { defineView, type Job, sparkWarehouse } from "./job.ts";
import {
  argument,
  type Call,
  column,
  itemsOf,
  namesOf,
  plain,
  type Rows,
  type Series,
  seriesFrom,
  type Value,
} from "./values.ts";

const AGGREGATE =
  /^(?:sum\w*|avg|mean|median|min|max|count\w*|n_?unique|approx\w+|first|last|collect_\w+|std\w*|var\w*|percentile\w*|quantile|prod|size)$/;
const HASH = /^(?:md5|sha\d?|hash|xxhash64|crc32)$/;
/** Every string that these are given names a column. Of most others, only the first argument does. */
const ALL_COLUMNS =
  /^(?:concat|coalesce|greatest|least|struct|array|hash|xxhash64|date_?diff|months_between|count_?[dD]istinct|partitionBy|orderBy|nvl|ifnull|make_date)$/;
const FORMAT_FIRST = /^(?:concat_ws|date_trunc|format_string)$/;
const KEEPS_COLUMNS =
  /^(?:cache|persist|unpersist|(?:localC|c)heckpoint|repartition\w*|coalesce|limit|distinct|drop_?[dD]uplicates|dropna|fillna|fill|na|replace|hint|sample|withWatermark|lazy|collect|unique|drop_nulls|fill_null|head)$/;

const CONSTANT: Series = { kind: "series", originsIn: () => [] };

function asSeries(value: Value): Series[] {
  const name = plain(value);
  return value.kind === "series" ? [value] : name === undefined ? [] : [column(name)];
}

function ofSql(sql: string, job: Job): Series {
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

function union(frames: readonly Frame[], isByName: boolean): Frame {
  const [first] = frames;
  if (isByName || !first || frames.some(({ rest, fields }) => rest.length > 0 || fields.length !== first.fields.length))
    return stacked(frames);
  return stacked(
    frames.map((frame) => ({
      ...frame,
      fields: frame.fields.map((field, at) => ({ ...field, name: first.fields[at]?.name ?? field.name })),
    })),
  );
}

function selection(rows: Rows, values: readonly Value[]): Frame {
  const { frame, aliases } = rows;
  const stars = values.flatMap((value) => {
    const name = plain(value);
    return value.kind === "rows"
      ? value.frame
      : name === "*" || (value.kind === "series" && value.name === "*")
        ? frame
        : (name?.endsWith(".*") && (aliases?.get(name.slice(0, -2)) ?? obscured(frame))) || [];
  });
  if (values.some((value) => value.kind !== "rows" && asSeries(value).length === 0)) return obscured(frame);
  const listed = values.flatMap(asSeries).filter(({ name }) => name !== "*");
  return withFields(alsoReading(joined(stars), [frame]), fieldsOf(rows, listed));
}

export function fieldsOf(rows: Rows, all: readonly Series[]): Field[] {
  return all.map((series, position) => ({ name: series.name ?? `_c${position}`, origins: series.originsIn(rows) }));
}

export function grouped(rows: Rows, results: readonly Series[]): Frame {
  const keys = fieldsOf(rows, rows.keys ?? []);
  return decidedBy(
    withOnly(rows.frame, [...keys, ...fieldsOf(rows, results)]),
    keys.flatMap(({ origins }) => origins),
    "group",
  );
}

/** Joins on columns of both sides, or on a condition. */
export function joinOf(left: Rows, right: Rows, keys: readonly (Value | undefined)[], keepsRight = true): Rows {
  const [near = [], far = near] = keys.map((key) => key && namesOf([key]));
  const keyed = (frame: Frame, names: readonly string[]): Field[] =>
    names.map((name) => ({ name, origins: originsIn(frame, name) }));
  const [own, other] = [keyed(left.frame, near), keyed(right.frame, far)];
  const shared = near.filter((name) => far.includes(name));
  const sides = [withFields(left.frame, own), without(withFields(right.frame, other), shared)];
  const frame = keepsRight ? joined(sides) : alsoReading(left.frame, sides);
  const rows: Rows = {
    kind: "rows",
    library: left.library,
    frame,
    aliases: new Map([...(left.aliases ?? []), ...(right.aliases ?? [])]),
  };
  const condition = seriesFrom(keys.filter((key) => key !== undefined))?.originsIn(rows) ?? [];
  return {
    ...rows,
    frame: decidedBy(frame, [...[...own, ...other].flatMap(({ origins }) => origins), ...condition], "join"),
  };
}

/** What a method of a Spark or Polars frame gives. Undefined where it is not followed. */
export function sparkMethod(rows: Rows, name: string, call: Call, job: Job): Value | undefined {
  const { frame } = rows;
  const [first, second] = call.args;
  const keywords = [...call.named].flatMap(([key, value]) => (value.kind === "series" ? { ...value, name: key } : []));
  const values = [...call.args.flatMap(itemsOf), ...keywords];
  const next = (changed: Frame): Rows => ({
    kind: "rows",
    library: rows.library,
    aliases: rows.aliases,
    frame: changed,
  });
  const decide = (all: readonly Series[], how: How): Rows =>
    next(
      decidedBy(
        frame,
        all.flatMap((one) => one.originsIn(rows)),
        how,
      ),
    );
  const entries =
    first?.kind === "dict"
      ? [...first.entries]
      : plain(first) && second
        ? [[plain(first) ?? "", second] as const]
        : undefined;
  if (KEEPS_COLUMNS.test(name)) return next(frame);
  if (/^(?:create\w*TempView|registerTempTable)$/.test(name) && plain(first))
    defineView(job, `${name.includes("Global") ? "global_temp." : ""}${plain(first)}`, frame, call.at);
  switch (name) {
    case "alias":
      return { ...rows, aliases: new Map([[plain(first) ?? "", frame]]) };
    case "toPandas":
    case "to_pandas":
      return { kind: "rows", library: "pandas", frame };
    case "select":
      return next(selection(rows, values));
    case "selectExpr":
      return next(
        selection(
          rows,
          values.map((value) => (/^[\w.]*\*$/.test(plain(value) ?? "*") ? value : ofSql(plain(value) ?? "", job))),
        ),
      );
    case "with_columns":
      return next(withFields(frame, fieldsOf(rows, values.flatMap(asSeries))));
    case "withColumn":
    case "withColumns":
      if (!entries || entries.some(([, value]) => value.kind !== "series")) return undefined;
      return next(
        withFields(
          frame,
          entries.map(([key, value]) => ({ name: key, origins: asSeries(value)[0]?.originsIn(rows) ?? [] })),
        ),
      );
    case "withColumnRenamed":
    case "withColumnsRenamed":
    case "rename":
      if (!entries || !namesOf(entries.map(([, to]) => to))) return undefined;
      return next(
        renamed(
          frame,
          entries.map(([from, to]) => [from, plain(to) ?? from]),
        ),
      );
    case "drop":
      return next(without(frame, namesOf(values.filter(({ kind }) => kind === "text")) ?? []));
    case "filter":
    case "where":
      return decide(plain(first) ? [ofSql(plain(first) ?? "", job)] : values.flatMap(asSeries), "filter");
    case "sort":
    case "orderBy":
      return decide(values.flatMap(asSeries), "sort");
    case "groupBy":
    case "groupby":
    case "group_by":
    case "rollup":
    case "cube":
      return { ...next(frame), keys: values.flatMap(asSeries) };
    case "agg": {
      const listed =
        first?.kind === "dict"
          ? entries?.map(([key, how]) => columnFunction(plain(how) ?? "sum", { ...call, args: [column(key)] }, job))
          : values;
      return next(grouped(rows, listed?.flatMap(asSeries) ?? []));
    }
    case "join":
    case "crossJoin": {
      const keys = [argument(call, 1, "on", "left_on"), call.named.get("right_on")];
      return first?.kind === "rows"
        ? joinOf(rows, first, keys, !/semi|anti/.test(plain(argument(call, 2, "how")) ?? ""))
        : undefined;
    }
    case "union":
    case "unionAll":
    case "unionByName":
      return first?.kind === "rows" ? next(union([frame, first.frame], name === "unionByName")) : undefined;
    case "subtract":
    case "exceptAll":
    case "intersect":
      return next(alsoReading(frame, first?.kind === "rows" ? [obscured(first.frame)] : []));
    case "toDF":
      return values.length === 0 ? rows : undefined;
    default: {
      if (!rows.keys || !AGGREGATE.test(name)) return undefined;
      const results = values.flatMap(asSeries).map(
        (one): Series => ({
          kind: "series",
          name: `${name}(${one.name})`,
          originsIn: (at) => through(one.originsIn(at), "aggregation"),
        }),
      );
      return next(grouped(rows, name === "count" ? [{ ...CONSTANT, name }] : results));
    }
  }
}
