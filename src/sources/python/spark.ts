import type { How } from "../../model/columns.ts";
import {
  alsoReading,
  decidedBy,
  type Frame,
  joined,
  obscured,
  renamed,
  stacked,
  through,
  withFields,
} from "../../source-kit/frames/frame.ts";
import { asSeries, CONSTANT, columnFunction, howOf, ofSql } from "./columns.ts";
import { defineView, type Job } from "./job.ts";
import { dropped, fieldsOf, grouped, joinOf, namedBy } from "./relational.ts";
import { argument, type Call, column, itemsOf, namesOf, plain, type Rows, type Series, type Value } from "./values.ts";

const KEEPS_COLUMNS =
  /^(?:cache|persist|unpersist|(?:localC|c)heckpoint|repartition\w*|coalesce|limit|distinct|drop_?[dD]uplicates|dropna|fillna|fill|na|replace|hint|sample|withWatermark|lazy|collect|unique|drop_nulls|fill_null|head)$/;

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
  return namedBy(withFields(alsoReading(joined(stars), [frame]), fieldsOf(rows, listed)), values);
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
      return next(dropped(frame, values));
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
      if (!rows.keys || howOf(name) !== "aggregation") return undefined;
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
