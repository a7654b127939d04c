import type { How } from "../../model/columns.ts";
import {
  alsoReading,
  decidedBy,
  type Field,
  type Frame,
  joined,
  originsIn,
  originsOfAll,
  renamed,
  selected,
  through,
  withFields,
  withOnly,
  without,
} from "../../source-kit/frames/frame.ts";
import {
  asTable,
  asText,
  computed,
  type Host,
  itemsIn,
  namesIn,
  type Table,
  table,
  UNKNOWN,
  type Value,
} from "./m-values.ts";

/** Gives undefined where its arguments are computed. */
type Step = (from: Table, args: readonly (Value | undefined)[], host: Host) => Frame | Table | undefined;

const KEEPS_COLUMNS =
  /^(?:TransformColumnTypes|ReorderColumns|Buffer|StopFolding|Skip|FirstN|LastN|Range|Remove(?:FirstN|LastN|Rows|RowsWithErrors|MatchingRows)|SelectRowsWithErrors|Replace(?:ErrorValues|Keys|RelationshipIdentity)|ReverseRows|AlternateRows|Fill(?:Down|Up)|AddKey|InsertRows|Repeat|ExpandListColumn|PromoteHeaders|MaxN|MinN)$/;

/** `{"a", f}` may stand for `{{"a", f}}`. */
function entriesIn(value: Value | undefined): (readonly Value[])[] {
  const items = itemsIn(value);
  return items[0]?.kind === "text" ? [items] : items.map(itemsIn);
}

/** The field that a function works out from each row, or group of rows. */
function fieldBy(name: string, work: Value | undefined, frame: Frame, how: How, host: Host): [Field, Frame] {
  const row: Value = {
    kind: "record",
    names: [],
    field: (column) => ({
      kind: "computed",
      origins: originsIn(frame, column),
      read: { ...frame, blind: [] },
      isCopy: true,
    }),
  };
  const result = work?.kind === "function" ? work.call([row]) : work;
  const { origins, read } = computed(result ? [result] : [], host);
  const isCopy = how === "transformation" && result?.kind === "computed" && result.isCopy;
  const text = work?.kind === "function" ? work.text : undefined;
  return [{ name, origins: isCopy ? origins : through(origins, how, text) }, read];
}

function derived(frame: Frame, from: string[] | undefined, to: string[] | undefined, keep = false): Frame | undefined {
  if (!from || !to) return undefined;
  const origins = originsOfAll(frame, from, "transformation");
  const fields = to.map((name) => ({ name, origins }));
  return withFields(keep ? frame : without(frame, from), fields);
}

function joinedOn(
  frame: Frame,
  [keys, other, otherKeys]: readonly (Value | undefined)[],
  host: Host,
): [Frame, Frame] | undefined {
  const right = asTable(other, host)?.frame ?? computed(other ? [other] : [], host).read;
  const [near, far] = [namesIn(keys), namesIn(otherKeys)];
  if (!near || !far) return undefined;
  const origins = [...originsOfAll(frame, near, "join"), ...originsOfAll(right, far, "join")];
  return [decidedBy(alsoReading(frame, [right]), origins, "join"), right];
}

const nestedJoin: Step = ({ frame, nested }, args, host) => {
  const [sides, name] = [joinedOn(frame, args, host), asText(args[3])];
  return sides && name ? table(sides[0], new Map([...(nested ?? []), [name, sides[1]]])) : undefined;
};

const expand: Step = ({ frame, nested }, [column, inner, outer]) => {
  const [name, from] = [asText(column), namesIn(inner)];
  if (!name || !from) return undefined;
  const side = nested?.get(name);
  const fields = from.map((one, position) => ({
    name: namesIn(outer)?.[position] ?? one,
    origins: side ? originsIn(side, one) : originsOfAll(frame, [name], "transformation"),
  }));
  return withFields(without(frame, [name]), fields);
};

function deciding(how: How): Step {
  return ({ frame }, [columns]) => {
    const names = itemsIn(columns).flatMap((item) => asText(itemsIn(item)[0]) ?? []);
    return decidedBy(frame, originsOfAll(frame, names, how), how);
  };
}

function withNames(work: (frame: Frame, names: string[]) => Frame): Step {
  return ({ frame }, [columns]) => {
    const names = namesIn(columns);
    return names && work(frame, names);
  };
}

const STEPS: Readonly<Record<string, Step>> = {
  SelectColumns: withNames(selected),
  RemoveColumns: withNames(without),
  Sort: deciding("sort"),
  Distinct: deciding("group"),
  NestedJoin: nestedJoin,
  FuzzyNestedJoin: nestedJoin,
  AddJoinColumn: nestedJoin,
  ExpandTableColumn: expand,
  ExpandRecordColumn: expand,
  RenameColumns({ frame, nested }, [list]) {
    const pairs = entriesIn(list).map(([from, to]) => [asText(from) ?? "", asText(to) ?? ""] as const);
    const moved = [...(nested ?? [])].map(([name, side]) => [new Map(pairs).get(name) ?? name, side] as const);
    return pairs.flat().includes("") ? undefined : table(renamed(frame, pairs), new Map(moved));
  },
  SelectRows({ frame }, [test], host) {
    const [{ origins }, read] = fieldBy("", test, frame, "filter", host);
    return decidedBy(alsoReading(frame, [read]), origins, "filter");
  },
  AddColumn({ frame }, [name, work], host) {
    const [field, read] = fieldBy(asText(name) ?? "", work, frame, "transformation", host);
    return field.name ? withFields(alsoReading(frame, [read]), [field]) : undefined;
  },
  AddIndexColumn: ({ frame }, [name]) => derived(frame, [], namesIn(name)),
  DuplicateColumn({ frame }, [from, to]) {
    const [column, name] = [asText(from), asText(to)];
    return column && name ? withFields(frame, [{ name, origins: originsIn(frame, column) }]) : undefined;
  },
  TransformColumns: ({ frame }, [list], host) =>
    entriesIn(list).reduce((all, [name, work]) => {
      const { read } = computed(work?.kind === "function" ? [work.call([UNKNOWN])] : [], host);
      return alsoReading(derived(all, namesIn(name), namesIn(name), true) ?? all, [read]);
    }, frame),
  ReplaceValue({ frame }, [, replacement, , columns], host) {
    const [{ origins }, read] = fieldBy("", replacement, frame, "transformation", host);
    const fields = (namesIn(columns) ?? []).map((name) => {
      return { name, origins: [...originsOfAll(frame, [name], "transformation"), ...origins] };
    });
    return withFields(alsoReading(frame, [read]), fields);
  },
  SplitColumn: ({ frame }, [from, , to]) => derived(frame, namesIn(from), namesIn(to ?? from)),
  CombineColumns: ({ frame }, [from, , to]) => derived(frame, namesIn(from), namesIn(to)),
  Unpivot: ({ frame }, [from, key, value]) =>
    derived(derived(frame, [], namesIn(key)) ?? frame, namesIn(from), namesIn(value)),
  UnpivotOtherColumns({ frame }, [list, key, value]) {
    const [kept, attribute, name] = [namesIn(list), asText(key), asText(value)];
    if (!kept || !attribute || !name) return undefined;
    const others = without(frame, kept);
    if (others.rest.length > 0) return undefined;
    const origins = others.fields.flatMap((field) => field.origins);
    return withFields(selected(frame, kept), [
      { name: attribute, origins: [] },
      { name, origins },
    ]);
  },
  Join({ frame }, args, host) {
    const sides = joinedOn(frame, args, host);
    return sides && joined(sides);
  },
  Group({ frame }, [list, aggregates], host) {
    const keys = namesIn(list);
    if (!keys) return undefined;
    const entries = entriesIn(aggregates).map(([name, work]) => ({ name: asText(name) ?? "", work }));
    const results = entries.map(({ name, work }) => fieldBy(name, work, frame, "aggregation", host));
    const [fields, reads] = [results.map(([field]) => field), results.map(([, read]) => read)];
    const grouped = decidedBy(
      withOnly(alsoReading(frame, reads), [...selected(frame, keys).fields, ...fields]),
      originsOfAll(frame, keys, "group"),
      "group",
    );
    return table(
      grouped,
      new Map(fields.flatMap(({ name, origins }) => (origins.length === 0 ? [[name, frame]] : []))),
    );
  },
};

/** The table after `Table.<name>`. Undefined where the step cannot be followed. */
export function applyStep(name: string, from: Table, args: readonly Value[], host: Host): Table | undefined {
  if (KEEPS_COLUMNS.test(name)) return table(alsoReading(from.frame, [computed(args, host).read]), from.nested);
  const result = Object.hasOwn(STEPS, name) ? STEPS[name]?.(from, args, host) : undefined;
  return result && ("kind" in result ? result : table(result, from.nested));
}
