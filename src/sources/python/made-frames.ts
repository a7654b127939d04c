import {
  alsoReading,
  assumed,
  EMPTY,
  type Frame,
  obscured,
  originsIn,
  selected,
  withOnly,
} from "../../source-kit/frames/frame.ts";
import { type Job, ownRows } from "./job.ts";
import { pandasRows, relabel } from "./pandas.ts";
import { namedBy } from "./relational.ts";
import { contentsOf, namesOf, type Value } from "./values.ts";

/** The frames that went into a value, such as the rows of a query that were put into dictionaries. */
function framesIn(data: Value): Frame[] {
  return contentsOf(contentsOf([data])).flatMap((one) =>
    one.kind === "rows" ? one.frame : one.kind === "series" ? (one.of ?? []) : [],
  );
}

/** `columns` picks among the columns of a frame, and names those of a cursor's rows by position. */
function underNames(frame: Frame, columns: Value): Frame {
  const names = columns.kind === "list" ? namesOf([columns]) : undefined;
  if (!names) return assumed(frame);
  if (names.every((name) => frame.fields.some((field) => field.name === name)))
    return namedBy(selected(frame, names), [columns]);
  const rows = pandasRows(frame);
  relabel(rows, columns);
  return rows.frame;
}

/** `DataFrame({"id": people["id"], "day": days})`. A column that is none of a frame's starts at the job. */
function ofColumns(entries: ReadonlyMap<string, Value>, job: Job): Frame {
  const fields = [...entries].map(([name, value]) => ({
    name,
    origins: value.kind === "series" ? value.originsIn(pandasRows(EMPTY)) : originsIn(ownRows(job, [name]), name),
  }));
  const others = [...entries.values()].flatMap((value) =>
    value.kind === "series" ? (value.of ?? []) : framesIn(value).map((frame) => obscured(frame)),
  );
  return alsoReading(withOnly(EMPTY, fields), others);
}

/** What `DataFrame(data, columns)` and its kin give. */
export function frameMadeOf(data: Value | undefined, columns: Value | undefined, job: Job): Frame {
  const given = columns?.kind === "constant" ? undefined : columns;
  if (data?.kind === "rows") return given ? underNames(data.frame, given) : data.frame;
  const names = given?.kind === "list" ? namesOf([given]) : undefined;
  if (!data)
    return names
      ? withOnly(
          EMPTY,
          names.map((name) => ({ name, origins: [] })),
        )
      : EMPTY;
  if (data.kind === "dict" && !given && data.entries.size > 0 && !data.entries.has(""))
    return ofColumns(data.entries, job);
  return alsoReading(
    ownRows(job, names),
    framesIn(data).map((frame) => obscured(frame)),
  );
}
