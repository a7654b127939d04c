import { assumed, EMPTY, obscured } from "../../source-kit/frames/frame.ts";
import { access, SURELY_WRITES, writeRows } from "./access.ts";
import { callAirflow } from "./airflow.ts";
import { columnFunction } from "./columns.ts";
import { warehouseOpened } from "./connections.ts";
import { callDagster } from "./dagster.ts";
import { frameMadeOf } from "./made-frames.ts";
import { concat, pandasMethod, pandasRows, rowsOf, seriesMethod, seriesOf } from "./pandas.ts";
import { notePlainFile } from "./plain-files.ts";
import { withGiven } from "./relational.ts";
import { sparkMethod } from "./spark.ts";
import { joinedPath, textMethod } from "./texts.ts";
import {
  argument,
  bounded,
  type Call,
  doubtItems,
  HOLE,
  itemsOf,
  madeFrom,
  type Outside,
  plain,
  type Rows,
  text,
  UNKNOWN,
  type Value,
} from "./values.ts";
import { noteGiven, type World } from "./world.ts";

const PASSES_TEXT =
  /(?:^|\.)(?:text|dedent|SQL|Identifier|str|open|abspath|normpath|expanduser|ExcelWriter|ExcelFile|Template|cleandoc)$/;
const COLUMN_MODULE = /^(?:pyspark\.sql\.(?:functions|(?:window\.)?Window)|polars|F)$/;
const FRAME_METHOD = /^(?:withColumns?|select|filter|where|join|group_?[bB]y|agg|orderBy|sort|drop)$/;
/** The functions of Polars that give a frame. Its others give a column. */
const POLARS_FRAME = /^(?:concat|DataFrame|LazyFrame|from_(?!epoch)\w+)$/;
const MAKES_FRAME = /^pandas\.DataFrame\.from_(?:records|dict)$/;
const CHANGES_LIST = /^(?:remove|pop|insert|clear)$/;
const LONGEST_PATH = 200;

const MOVES_NOTHING =
  /(?:^|[._])(?:log|logger|logging|warnings|os|re|argparse|click|dagster|dlt|widgets|typing|datetime|types)(?:\(\))?\.|(?:Error|Exception|add_argument|open|\.get)$/;

function outside(of: Outside, step: string): Outside {
  return { ...of, path: `${of.path}${step}`.slice(-LONGEST_PATH) };
}

export function attributeOf(of: Value, name: string): Value {
  switch (of.kind) {
    case "object":
      return of.entries.get(name) ?? { kind: "outside", path: name };
    case "function":
      return of.members?.get(name) ?? UNKNOWN;
    case "series":
      return name.startsWith("write") ? attributeOf(UNKNOWN, name) : of;
    case "rows":
      if (name === "write" || name === "writeStream")
        return { kind: "outside", path: name, options: new Map(), rows: of };
      if (/^(?:loc|at|na)$/.test(name)) return of;
      if (/^(?:columns|shape|index|dtypes|empty|schema)$/.test(name)) return { kind: "outside", path: name };
      return /^(?:iloc|values|T|rdd)$/.test(name) ? { ...of, frame: obscured(of.frame) } : seriesOf(of, name);
    case "outside":
      // Only Spark takes `read` and `write` as attributes and goes on from them.
      return /^(?:read|write)(?:Stream)?$/.test(name)
        ? {
            kind: "outside",
            path: name,
            options: new Map(),
            rows: name.startsWith("write") ? pandasRows(EMPTY) : undefined,
          }
        : outside(of, `.${name}`);
    default:
      return UNKNOWN;
  }
}

function listOf(items: readonly Value[]): Value {
  return { kind: "list", items: [...items] };
}

function builtIn(name: string, { args, named }: Call): Value | undefined {
  const [first] = args;
  const lists = args.every(({ kind }) => kind === "list") ? args.map(itemsOf) : [];
  if (name === "dict")
    return { kind: "dict", entries: new Map([...(first?.kind === "dict" ? first.entries : []), ...named]) };
  if (/^(?:list|tuple|sorted|set|reversed|tqdm(?:\.tqdm)?)$/.test(name)) return first ?? listOf([]);
  if (name === "enumerate" && lists[0]) return listOf(lists[0].map((item) => listOf([UNKNOWN, item])));
  if (name === "zip" && lists[0])
    return listOf(lists[0].map((_, position) => listOf(lists.map((one) => one[position] ?? UNKNOWN))));
  return /^(?:len|print|display|isinstance|type)$/.test(name) ? UNKNOWN : undefined;
}

function callPandas(name: string, call: Call, world: World): Value | undefined {
  const [first, ...args] = call.args;
  if (name === "concat") return pandasRows(concat(call, world.job));
  if (name === "merge" && first?.kind === "rows") return methodOf(first, name, { ...call, args }, world);
  if (name !== "DataFrame") return undefined;
  return pandasRows(frameMadeOf(argument(call, 0, "data"), argument(call, 2, "columns"), world.job));
}

function polarsFrame(name: string, call: Call, { job }: World): Value {
  const frame =
    name === "concat" ? concat(call, job) : frameMadeOf(argument(call, 0, "data"), call.named.get("schema"), job);
  return { kind: "rows", library: "spark", frame: withGiven(frame, call) };
}

function callOutside(of: Outside, name: string, call: Call, world: World): Value {
  const path = of.path ? `${of.path}.${name}` : name;
  const {
    args: [first],
    named,
  } = call;
  if (/^(?:appName|setAppName)$/.test(name)) world.job.application = plain(first) ?? "";
  const reached =
    callAirflow(path, call, world) ??
    (path.startsWith("dagster") ? callDagster(name, call, world.job) : undefined) ??
    access(of, name, call, world.job);
  if (reached) return reached;
  notePlainFile(path, call, world.job);
  if (of.path === "polars" && POLARS_FRAME.test(name)) return polarsFrame(name, call, world);
  if (COLUMN_MODULE.test(of.path)) return columnFunction(name, call, world.job);
  if (/^os\.path\.join$|(?:^|\.)Path$/.test(path)) return joinedPath(call.args);
  if (name === "file_relative_path" && call.args[1]) return call.args[1];
  if (PASSES_TEXT.test(path) && first?.kind === "text") return first;
  const known = builtIn(path, call) ?? (of.path === "pandas" ? callPandas(name, call, world) : undefined);
  if (known) return known;
  if (MAKES_FRAME.test(path))
    return pandasRows(frameMadeOf(named.has("orient") ? UNKNOWN : first, named.get("columns"), world.job));
  // Whatever has a frame's methods is a frame, though it is not known where from.
  if (FRAME_METHOD.test(name) && call.args.flatMap(itemsOf).some(({ kind }) => kind === "series"))
    return (
      madeFrom(call.args.filter(({ kind }) => kind === "rows")) ?? { kind: "rows", library: "spark", frame: EMPTY }
    );
  const opened = warehouseOpened(path, call, world.job);
  const given = [...call.args, ...named.values()];
  if (!opened && !MOVES_NOTHING.test(path)) {
    noteGiven(given, call.at, world.job);
    for (const value of given) world.handed(value);
  }
  const warehouse = opened ?? of.warehouse;
  return madeFrom(given) ?? outside({ kind: "outside", path, warehouse }, "()");
}

function callRows(of: Rows, name: string, call: Call, { job }: World): Value {
  const [first, ...rest] = call.args;
  if (writeRows(of, name, call, job)) return UNKNOWN;
  // What `execute` gives back is a cursor too.
  if (/^execute(?:many|script)?$/.test(name) && first)
    return access({ kind: "outside", path: "cursor" }, name, call, job) ?? UNKNOWN;
  if ((name === "pipe" || name === "transform") && first?.kind === "function")
    return first.call({ ...call, args: [of, ...rest] });
  const result = of.library === "pandas" ? pandasMethod(of, name, call) : sparkMethod(of, name, call, job);
  if (result?.kind === "rows") return { ...result, frame: withGiven(result.frame, call) };
  return result ?? madeFrom([of, ...call.args, ...call.named.values()]) ?? UNKNOWN;
}

/** What a method of a value gives. A function of a library is a method of its module. */
export function methodOf(of: Value, name: string, call: Call, world: World): Value {
  const [first, second] = call.args;
  // Whatever is written as a frame is one, though the code was read as giving something else.
  if (/^(?:constant|list|dict)$/.test(of.kind) && SURELY_WRITES.test(name))
    return callOutside(UNKNOWN, name, call, world);
  switch (of.kind) {
    case "outside":
      return callOutside(of, name, call, world);
    case "rows":
      return callRows(of, name, call, world);
    case "series":
      return SURELY_WRITES.test(name)
        ? callRows(pandasRows(assumed(rowsOf(of).frame)), name, call, world)
        : seriesMethod(of, name, call);
    case "text":
      if (name === "open") notePlainFile(name, { ...call, args: [of, ...call.args] }, world.job);
      if (name === "read" || name === "read_text") return world.fileText(of.texts[0] ?? "") ?? text(HOLE);
      return textMethod(of, name, call) ?? UNKNOWN;
    case "list":
      if (first && (name === "append" || name === "extend"))
        of.items.splice(0, Infinity, ...bounded([...of.items, ...(name === "append" ? [first] : itemsOf(first))]));
      if (CHANGES_LIST.test(name)) doubtItems(of.items);
      return name === "copy" ? listOf(of.items) : UNKNOWN;
    case "dict":
      if (name === "update")
        for (const [key, value] of [...(first?.kind === "dict" ? first.entries : []), ...call.named])
          of.entries.set(key, value);
      if (name === "items") return listOf([...of.entries].map(([key, value]) => listOf([text(key), value])));
      if (name === "keys" || name === "values")
        return listOf([...of.entries].map(([key, value]) => (name === "keys" ? text(key) : value)));
      return name === "get" && plain(first) ? (of.entries.get(plain(first) ?? "") ?? second ?? UNKNOWN) : UNKNOWN;
    default: {
      const member = attributeOf(of, name);
      if (member.kind !== "function") return callValue(member, call, world);
      return member.call(member.isMethod && of.kind === "object" ? { ...call, args: [of, ...call.args] } : call);
    }
  }
}

export function callValue(callee: Value, call: Call, world: World): Value {
  if (callee.kind === "function") return callee.call(call);
  if (callee.kind !== "outside") return madeFrom([callee, ...call.args]) ?? UNKNOWN;
  const dot = callee.path.lastIndexOf(".");
  return callOutside(
    { ...callee, path: callee.path.slice(0, Math.max(0, dot)) },
    callee.path.slice(dot + 1),
    call,
    world,
  );
}
