import { SQL_LIMITS } from "../limits.ts";
import type { Arm } from "../syntax/actions.ts";
import { variableNamed } from "../syntax/execute.ts";
import { hasHole, hole } from "../syntax/holes.ts";
import type { Call, Expression } from "../syntax/tree.ts";
import { addGap, type Context, type Variable } from "./context.ts";
import { resolveAlone } from "./nested.ts";
import { partsOf } from "./subexpressions.ts";
import { holeFor, isWithin, textsAt } from "./variables.ts";

/** The strings that a value may be. What is only known at run time is a hole in them. NULL gives none. */
type Texts = readonly string[];

const holesOfVariables = new WeakMap<Variable, string>();

function unknown(context: Context, expression: Expression): Texts {
  if (context.unknowns) return [holeFor(context, context.unknowns)];
  const { line } = context.statement;
  const apart: Context = { ...context, reads: new Set(), gaps: new Map(), writes: [], isAside: true };
  const rowset = resolveAlone(apart, { kind: "select", items: [{ expression, text: "", line }] });
  return [holeFor(context, { rowset, reads: apart.reads })];
}

function textsOfVariable(context: Context, name: string, expression: Expression): Texts {
  const variable = context.variables.get(name) ?? context.variables.get(`:${name}`);
  if (!variable) return unknown(context, expression);
  const texts = textsAt(name, variable, context);
  if (texts) return texts;
  // Two statements that use one unknown name mean one table.
  if (!holesOfVariables.has(variable)) holesOfVariables.set(variable, holeFor(context, variable));
  return [holesOfVariables.get(variable) ?? ""];
}

/** Stands after texts of which some were left out. */
const MORE = "\0";

/** Optional pieces double the texts each, and the longest hold them all. */
function bounded(texts: Texts): Texts {
  const distinct = [...new Set(texts)].filter((text) => text !== MORE);
  const kept = distinct
    .filter((text) => text.length <= SQL_LIMITS.mentioned)
    .sort((a, b) => b.length - a.length)
    .slice(0, SQL_LIMITS.texts);
  return kept.length < distinct.length || texts.includes(MORE) ? [...kept, MORE] : kept;
}

/** `make` of each way to pick one text from every list. */
function combined(lists: readonly Texts[], make: (picked: readonly string[]) => string): Texts {
  let ways: string[][] = [[]];
  let isCut = false;
  for (const list of lists) {
    const options = list.length > 0 ? list.filter((text) => text !== MORE) : [""];
    ways = ways.flatMap((way) => options.map((text) => [...way, text]));
    isCut ||= list.includes(MORE) || ways.length > SQL_LIMITS.texts;
    ways = ways.slice(0, SQL_LIMITS.texts);
  }
  return bounded([...ways.map(make), ...(isCut ? [MORE] : [])]);
}

function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

function identifier(text: string): string {
  return /^[a-z_][a-z\d_]*$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`;
}

/** PostgreSQL's `format`, and those that follow C's `printf`. */
function formatted([pattern = "", ...values]: readonly string[]): string {
  let next = 0;
  return pattern.replace(/%(?:(\d+)\$)?[-\d.]*([a-zA-Z%])/g, (_whole, position: string | undefined, type: string) => {
    if (type === "%") return "%";
    if (position) next = Number(position) - 1;
    const value = values[next++] ?? "";
    return type === "I" ? identifier(value) : type === "L" || type === "T" ? literal(value) : value;
  });
}

function replaced([text = "", old = "", fresh = ""]: readonly string[]): string {
  const pieces = old === "" ? [text] : text.split(old);
  return pieces.length * fresh.length > SQL_LIMITS.mentioned ? hole(0) : pieces.join(fresh);
}

const STRING_FUNCTIONS: readonly (readonly [RegExp, (picked: readonly string[]) => string])[] = [
  [/^CONCAT$/, (picked) => picked.join("")],
  [/^CONCAT_WS$/, ([separator, ...rest]) => rest.join(separator)],
  [/^(FORMAT|FORMATMESSAGE|FORMAT_STRING|PRINTF)$/, formatted],
  [/^REPLACE$/, replaced],
  [/^QUOTENAME$/, ([text = "", quote]) => (quote === "'" ? literal(text) : `[${text.replaceAll("]", "]]")}]`)],
  [/^(QUOTE_IDENT|ENQUOTE_NAME)$/, ([text = ""]) => identifier(text)],
  [/^(QUOTE|QUOTE_LITERAL|QUOTE_NULLABLE|ENQUOTE_LITERAL)$/, ([text = ""]) => literal(text)],
  [/^(SIMPLE_SQL_NAME|SQL_OBJECT_NAME|QUALIFIED_SQL_NAME)$/, ([text = ""]) => text],
  [/^UPPER$/, ([text = ""]) => text.toUpperCase()],
  [/^LOWER$/, ([text = ""]) => text.toLowerCase()],
  [/^[LR]?TRIM$/, ([text = "", characters]) => (characters === undefined ? text.trim() : hole(0))],
  [/^(N?CHAR|CHR)$/, ([code = ""]) => (/^\d+$/.test(code) ? String.fromCharCode(Number(code)) : hole(0))],
];

function textsOfCall(context: Context, call: Call): Texts {
  const { name, args } = call;
  const each = (list: readonly Expression[]): Texts[] => list.map((argument) => textsOf(context, argument));
  if (/^(COALESCE|ISNULL|IFNULL|NVL)$/.test(name)) {
    const lists = each(args);
    const sure = lists.findIndex(isKnown);
    return bounded(lists.slice(0, sure < 0 ? undefined : sure + 1).flat());
  }
  if (/^(IF|IFF|IIF)$/.test(name)) return bounded(each(args.slice(1)).flat());
  if (name === "CONVERT" && args.length === 2 && context.catalog.rules.typeFirst) return each(args.slice(1)).flat();
  const [first] = args;
  // Elsewhere FORMAT lays out a date or a number.
  const isPattern = first?.kind !== "constant" ? context.dialect !== "tsql" : first.token?.text.includes("%");
  const make = name === "FORMAT" && !isPattern ? undefined : STRING_FUNCTIONS.find(([names]) => names.test(name))?.[1];
  return make ? combined(each(args), make) : unknown(context, call);
}

function isKnown([only, ...more]: Texts): boolean {
  return only !== undefined && more.length === 0 && !hasHole(only);
}

/** Whether a comparison of two known strings holds. Undefined for any other condition. */
function truthOf(context: Context, condition: Expression): boolean | undefined {
  if (condition.kind !== "operation" || condition.equals === undefined) return undefined;
  const sides = condition.operands.map((side) => textsOf(context, side));
  const [left, right] = sides.flat();
  const differsInCase = left !== right && left?.toLowerCase() === right?.toLowerCase();
  return sides.every(isKnown) && !differsInCase ? (left === right) === condition.equals : undefined;
}

/** Folds constants through variables, concatenation and the functions that statements are built with. */
function textsOf(context: Context, expression: Expression): Texts {
  switch (expression.kind) {
    case "constant": {
      const { token } = expression;
      if (token?.key === "NULL") return [];
      // A redacted string is `'?'`.
      if (!token || /^\?\s*$/.test(token.text)) return unknown(context, expression);
      return [context.catalog.rules.backslashEscapes ? token.text.replace(/\\[nrt]/g, " ") : token.text];
    }
    case "variable":
    case "column":
      return textsOfVariable(context, variableNamed(expression)?.toLowerCase() ?? "", expression);
    case "cast":
      return textsOf(context, expression.operand);
    case "field":
      // `TG_ARGV[0]`, which is only known where the trigger gives one argument.
      return variableNamed(expression.base)?.toLowerCase() === "tg_argv"
        ? textsOf(context, expression.base)
        : unknown(context, expression);
    case "case": {
      const { conditions, results } = expression;
      const truths = conditions.length <= results.length ? conditions.map((one) => truthOf(context, one)) : [];
      const possible = results.filter((_result, at) => truths[at] !== false && !truths.slice(0, at).includes(true));
      return bounded(possible.flatMap((result) => textsOf(context, result)));
    }
    case "call":
      return textsOfCall(context, expression);
    case "operation": {
      if (!expression.concatenates) return unknown(context, expression);
      const lists = expression.operands.map((operand) => textsOf(context, operand));
      const isSum = lists.flat().every((text) => /^([\d.]|\$\{\?\d+\})+$/.test(text));
      return isSum ? unknown(context, expression) : combined(lists, (picked) => picked.join(""));
    }
    default:
      return unknown(context, expression);
  }
}

function armsIn({ variables }: Context, expression: Expression): (readonly Arm[])[] {
  const history = variables.get(variableNamed(expression)?.toLowerCase() ?? "")?.history ?? [];
  return [...new Set(history.flatMap(({ arm }) => (arm ? [arm.rivals] : [])))];
}

function leavesOf(expression: Expression): readonly Expression[] {
  const parts = partsOf(expression);
  return parts.length === 0 ? [expression] : parts.flatMap(leavesOf);
}

/** The strings that an expression may give. Variables that one IF sets together are taken together. */
export function possibleTexts(context: Context, expression: Expression): Texts {
  const choices = leavesOf(expression).flatMap((leaf) => armsIn(context, leaf));
  const rivals = choices.find(
    (one, at) => choices.indexOf(one) < at && !one.some((arm) => isWithin(context.statement.arm, arm)),
  );
  const last = rivals?.at(-1);
  if (!rivals || !last) return textsOf(context, expression);
  const ways = last.isElse ? rivals : [...rivals, { ...last, rivals: [...rivals] }];
  return bounded(ways.flatMap((assumed) => textsOf({ ...context, assumed }, expression)));
}

/** The statements that a string may hold. */
export function textsToRun(context: Context, expression: Expression): Texts {
  const texts = possibleTexts(context, expression);
  if (texts.includes(MORE)) addGap(context, "sql-computed-part", {});
  return texts.length > 0 ? texts.filter((text) => text !== MORE) : [hole(0)];
}
