import {
  alsoReading,
  assumed,
  decidedBy,
  EMPTY,
  type Frame,
  joined,
  obscured,
  originsIn,
  renamed,
  selected,
  stacked,
  through,
  withFields,
  withOnly,
  without,
} from "../../source-kit/frames/frame.ts";
import { columnMethod, howOf } from "./columns.ts";
import { type Job, ownRows } from "./job.ts";
import { dropped, fieldsOf, grouped, joinOf, namedBy, picked, withGiven } from "./relational.ts";
import {
  argument,
  type Call,
  contentsOf,
  isTrue,
  itemsOf,
  namesOf,
  plain,
  type Rows,
  type Series,
  seriesFrom,
  textsOf,
  UNKNOWN,
  type Value,
} from "./values.ts";

const KEEPS_COLUMNS =
  /^(?:copy|head|tail|sample|dropna|fillna|[fb]fill|astype|convert_dtypes|infer_objects|drop_duplicates|sort_index|replace|round|clip|abs|interpolate|explode|nlargest|nsmallest|to_frame|compute|applymap|map|where|mask|fetch\w*|df|to_df|to_dataframe|to_pandas|result)$/;

export function pandasRows(frame: Frame): Rows {
  return { kind: "rows", library: "pandas", frame };
}

/** A column that is tied to the frame as it is now. */
export function seriesOf({ frame, keys }: Rows, name: string): Series {
  return { kind: "series", name, of: frame, keys, originsIn: () => originsIn(frame, name) };
}

/** A lone column as a frame. */
export function rowsOf(series: Series): Rows {
  const rows = pandasRows(series.of ?? EMPTY);
  return pandasRows(withOnly(rows.frame, fieldsOf(rows, [series])));
}

/** `rows[key]`, and `rows.loc[mask, names]`. */
export function indexed(rows: Rows, [key, ...others]: readonly Value[]): Value {
  if (!key) return rows;
  const [name, names] = [plain(key), key.kind === "list" ? namesOf([key]) : undefined];
  const next = (frame: Frame): Value => indexed({ ...rows, frame }, others);
  if (name === "*" || (key.kind === "outside" && key.path === "slice")) return next(rows.frame);
  if (key.kind === "series") return next(decidedBy(rows.frame, key.originsIn(rows), "filter"));
  if (others.length > 0) return next(rows.frame);
  if (name !== undefined) return seriesOf(rows, name);
  return next(names ? namedBy(selected(rows.frame, names), [key]) : obscured(rows.frame));
}

/** `rows[key] = value` */
export function assignColumns(rows: Rows, keys: readonly Value[], value: Value): void {
  const names = namesOf(keys.slice(-1));
  const series = value.kind === "series" ? value : undefined;
  if (!names) {
    rows.frame = obscured(rows.frame);
    return;
  }
  const mask = keys.length > 1 ? (seriesFrom(keys, "condition")?.originsIn(rows) ?? []) : undefined;
  const fields = names.map((name, position) => {
    const own =
      value.kind === "rows"
        ? through(
            value.frame.fields
              .slice(names.length > 1 ? position : 0, names.length > 1 ? position + 1 : undefined)
              .flatMap(({ origins }) => origins),
            "transformation",
          )
        : series?.originsIn(rows);
    return {
      name,
      origins: [
        ...(own ?? []),
        ...(mask ? [...mask, ...(rows.frame.fields.find((field) => field.name === name)?.origins ?? [])] : []),
      ],
    };
  });
  rows.frame = withFields(alsoReading(rows.frame, value.kind === "rows" ? [value.frame] : []), fields);
}

/** `rows.columns = names` */
export function relabel(rows: Rows, value: Value): void {
  const [{ fields, rest }, names] = [rows.frame, namesOf([value])];
  // Names that are worked out from the old ones are most often those in another case, which is no change.
  if (value.kind === "outside" && value.path.startsWith("columns")) {
    rows.frame = assumed(rows.frame);
    return;
  }
  const fits = names && rest.length === 0 && names.length === fields.length;
  rows.frame = fits
    ? withOnly(
        rows.frame,
        fields.map((field, position) => ({ ...field, name: names[position] ?? field.name })),
      )
    : obscured(rows.frame);
}

export function seriesMethod(of: Series, name: string, call: Call): Value {
  const result = columnMethod(of, name, [...call.args, ...call.named.values()]);
  if (of.keys && of.of && (howOf(name) === "aggregation" || name === "agg"))
    return pandasRows(grouped({ ...pandasRows(of.of), keys: of.keys }, [columnMethod(of, "sum", [])]));
  if (of.of && /^(?:to_frame|reset_index)$/.test(name))
    return rowsOf({ ...of, name: plain(call.named.get("name")) ?? of.name });
  return result;
}

function aggregated(rows: Rows, call: Call): Frame | undefined {
  const [first] = call.args;
  const total = (from: string | undefined, name: string): Series => ({
    ...columnMethod(seriesOf(rows, from ?? name), "sum", []),
    name,
  });
  if (first?.kind === "dict")
    return grouped(
      rows,
      [...first.entries.keys()].map((name) => total(name, name)),
    );
  if (call.named.size > 0 && !call.named.has("numeric_only"))
    return grouped(
      rows,
      [...call.named].map(([name, pair]) => total(plain(itemsOf(pair)[0]), name)),
    );
  const others = without(rows.frame, rows.keys?.map(({ name = "" }) => name) ?? []);
  return others.rest.length > 0
    ? undefined
    : grouped(
        rows,
        others.fields.map(({ name }) => total(name, name)),
      );
}

/** A frame of unknown origin among them makes the job an input too. */
export function concat(call: Call, job: Job): Frame {
  const parts = contentsOf([argument(call, 0, "objs", "items") ?? UNKNOWN]);
  const frames = parts.flatMap((one) =>
    one.kind === "rows" ? one.frame : one.kind === "series" ? rowsOf(one).frame : [],
  );
  const isMixed = parts.some(({ kind }) => kind === "outside");
  const known = isAcross(call) ? joined(frames) : stacked(frames);
  return isMixed ? alsoReading(known, [ownRows(job)]) : known;
}

function isAcross({ named }: Call): boolean {
  return /^(?:1|columns)$/.test(textsOf(named.get("axis"))[0] ?? "");
}

function frameAfter(rows: Rows, name: string, call: Call): Frame | undefined {
  const { frame } = rows;
  const [first] = call.args;
  const columns = call.named.get("columns") ?? (isAcross(call) ? argument(call, 0, "labels", "mapper") : undefined);
  const all = (names: readonly string[]): ReturnType<typeof originsIn> => names.flatMap((one) => originsIn(frame, one));
  switch (name) {
    case "rename": {
      const changesCase = columns?.kind === "outside" && columns.path.startsWith("str.");
      if (columns?.kind !== "dict") return columns && !changesCase ? undefined : frame;
      const pairs = [...columns.entries].map(([from, to]) => [from, plain(to) ?? ""] as const);
      return pairs.flat().includes("") ? undefined : renamed(frame, pairs);
    }
    case "drop":
      return columns ? dropped(frame, [columns]) : frame;
    case "reindex":
      return picked(frame, columns);
    case "set_index":
      // Whether an index is written depends on the writer's options.
      return assumed(frame);
    case "assign":
      return [...call.named].reduce((changed, [key, given]) => {
        const own = pandasRows(changed);
        assignColumns(
          own,
          [{ kind: "text", texts: [key] }],
          given.kind === "function" ? given.call({ ...call, args: [own], named: new Map() }) : given,
        );
        return own.frame;
      }, frame);
    case "query": {
      const words = (plain(first) ?? "").replace(/"[^"]*"|'[^']*'|[@.]\w+/g, "").match(/`[^`]+`|\b[a-z_]\w*/gi) ?? [];
      const names = words.filter((word) => !/^(?:and|or|not|in|True|False|None)$/.test(word));
      return decidedBy(frame, all(names.map((word) => word.replaceAll("`", ""))), "filter");
    }
    case "sort_values":
      return decidedBy(frame, all(namesOf([argument(call, 0, "by")]) ?? []), "sort");
    case "merge":
    case "join": {
      const right = argument(call, 0, "right", "other");
      const keys = [call.named.get("on") ?? call.named.get("left_on"), call.named.get("right_on")];
      return right?.kind === "rows" ? joinOf(rows, right, keys).frame : undefined;
    }
    case "append":
      return first?.kind === "rows" ? stacked([frame, first.frame]) : assumed(frame);
    case "size":
      return grouped(rows, []);
    case "reset_index": {
      const [last, label] = [frame.fields.at(-1)?.name, plain(call.named.get("name"))];
      const isCount = frame.fields.every(({ origins }) => origins.every(({ how }) => how !== "aggregation"));
      if (!label || !last) return frame;
      return isCount ? withFields(frame, [{ name: label, origins: [] }]) : renamed(frame, [[last, label]]);
    }
    default:
      if (name === "agg" || name === "aggregate" || (rows.keys && howOf(name) === "aggregation"))
        return aggregated(rows, call);
      return KEEPS_COLUMNS.test(name) ? frame : undefined;
  }
}

/** What a method of a pandas frame gives. Undefined where it is not followed. */
export function pandasMethod(rows: Rows, name: string, call: Call): Value | undefined {
  const [first, ...rest] = call.args;
  if (name === "groupby") {
    const names = namesOf([argument(call, 0, "by")]);
    return names && { ...rows, keys: names.map((one) => seriesOf(rows, one)) };
  }
  if (name === "apply" && first?.kind === "function" && !rows.keys) {
    const result = first.call({ ...call, args: [{ ...rows }], named: new Map() });
    return result.kind === "series" ? seriesFrom([result]) : undefined;
  }
  if (name === "pop" && first) {
    const taken = indexed(rows, [first]);
    rows.frame = dropped(rows.frame, [first]);
    return taken;
  }
  if (name === "insert") {
    assignColumns(rows, rest.slice(0, 1), rest[1] ?? UNKNOWN);
    return UNKNOWN;
  }
  const frame = name === "update" ? rows.frame : frameAfter(rows, name, call);
  if (name === "update" || isTrue(call.named.get("inplace")))
    rows.frame = withGiven(frame ?? obscured(rows.frame), call);
  return frame && pandasRows(frame);
}
