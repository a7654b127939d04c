import { digestOfText, pieceOf } from "./digests.ts";
import { itemsOf, type Value } from "./values.ts";

// `price * 2` and `price * 3` come from the same column. So a frame and a column carry a digest of the steps that have
// made them, by values and not by the names of variables.

/** These change how a frame is held, and not what it holds. */
const KEEPS_ROWS = /^(?:cache|(?:un)?persist|copy|repartition|coalesce|(?:localC|c)heckpoint|hint|lazy|collect)$/;
const DEEPEST = 3;

function markOf(value: Value, depth = 0): string {
  const marks = (values: Iterable<Value>): string =>
    depth < DEEPEST ? `[${[...values].map((one) => markOf(one, depth + 1))}]` : "";
  switch (value.kind) {
    case "rows":
      return value.frame.steps ?? "";
    case "series":
      return value.steps ?? `${value.of?.steps}.${value.name}`;
    case "text":
      // It may be SQL, whose comments and layout do not count.
      return value.texts.map((one) => one.replace(/('[^']*')|--\s.*|\/\*[\s\S]*?\*\/|\s+/g, "$1")).join();
    case "constant":
      return value.text;
    case "outside":
      return value.path;
    case "function":
      return value.definition ? pieceOf(value.definition).digest : "";
    case "list":
      return marks(value.items);
    case "dict":
      return [...value.entries.keys()].join() + marks(value.entries.values());
    case "object":
      return "";
  }
}

function isData({ kind }: Value): boolean {
  return kind === "rows" || kind === "series";
}

/** What `work` gives, which is the step `name` of `of`. A frame that it changes in place has taken that step too. */
export function stepped(
  name: string,
  of: Value,
  { args, named }: { readonly args: readonly Value[]; readonly named?: ReadonlyMap<string, Value> },
  work: () => Value,
): Value {
  const before = of.kind === "rows" ? of.frame : undefined;
  const result = work();
  const isChanged = of.kind === "rows" && (of.frame !== before || (named?.has("inplace") ?? false));
  if (!isChanged && !isData(result)) return result;
  if (before && KEEPS_ROWS.test(name)) return result;
  // A reader's further arguments tell where and how to read.
  const isRead = result.kind === "rows" && of.kind === "outside" && !args.flatMap(itemsOf).some(isData);
  const given = isRead ? args.slice(0, 1) : args;
  const options = isRead ? [] : [...(named ?? [])].map(([key, value]) => `${key}=${markOf(value)}`).sort();
  const start = before ? before.steps : isData(of) ? markOf(of) : "";
  const steps = digestOfText([start, name, ...given.map((one) => markOf(one)), ...options, markOf(result)].join("\t"));
  if (isChanged) of.frame = { ...of.frame, steps };
  if (result.kind === "rows") return { ...result, frame: { ...result.frame, steps } };
  return result.kind === "series" ? { ...result, steps } : result;
}
