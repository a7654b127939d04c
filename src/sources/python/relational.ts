import {
  alsoReading,
  assetKey,
  assumed,
  decidedBy,
  EMPTY,
  type Field,
  type Frame,
  joined,
  obscured,
  originsIn,
  selected,
  withFields,
  withOnly,
  without,
} from "../../source-kit/frames/frame.ts";
import {
  areDoubted,
  type Call,
  contentsOf,
  itemsOf,
  namesOf,
  plain,
  type Rows,
  type Series,
  seriesFrom,
  type Value,
} from "./values.ts";

export function fieldsOf(rows: Rows, all: readonly Series[]): Field[] {
  return all.map((series, position) => ({ name: series.name ?? `_c${position}`, origins: series.originsIn(rows) }));
}

/** Columns that are chosen by these names are only as sure as the names are. */
export function namedBy(frame: Frame, names: readonly (Value | undefined)[]): Frame {
  return areDoubted(names) ? assumed(frame) : frame;
}

/** The frame with only the columns that an option such as `usecols` names. */
export function picked(frame: Frame, option: Value | undefined): Frame {
  if (!option || option.kind === "constant") return frame;
  const names = namesOf([option]);
  return names ? namedBy(selected(frame, names), [option]) : assumed(frame);
}

/** The frame without these columns. One whose name is computed is taken to stay. */
export function dropped(frame: Frame, columns: readonly Value[]): Frame {
  const names = columns.flatMap(itemsOf).map(plain);
  const left = without(
    frame,
    names.filter((name) => name !== undefined),
  );
  return names.includes(undefined) ? assumed(left) : namedBy(left, columns);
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

/** The result of a method, which also reads each frame that it was given and is not known to use. */
export function withGiven(frame: Frame, { args, named }: Call): Frame {
  const used = new Set(frame.inputs.map(assetKey));
  const given = contentsOf([...args, ...named.values()]).flatMap((one) =>
    one.kind === "rows" ? one.frame.inputs : [],
  );
  const inputs = given.filter((input) => !used.has(assetKey(input)));
  return inputs.length > 0 ? alsoReading(frame, [obscured({ ...EMPTY, inputs })]) : frame;
}
