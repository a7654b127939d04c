import type { Cursor } from "./cursor.ts";
import { words } from "./keywords.ts";
import { keptString } from "./lookup.ts";
import { splitName } from "./names.ts";
import type { Call, Expression } from "./tree.ts";

const XML_METHODS = words("VALUE QUERY EXIST NODES MODIFY");
const IN_XQUERY = /sql:(column|variable)\s*\(\s*"([^"]+)"\s*\)/g;

/** Functions that name a variable or a column inside a string. */
export const VARIABLE_CALLS = new Set([...XML_METHODS, "GETVARIABLE", "CURRENT_SETTING", "SET_CONFIG"]);

/** T-SQL's XQuery reaches the row by `sql:column("a")`, and a variable by `sql:variable("@v")`. */
function withXQueryNames(cursor: Cursor, call: Call): Expression | undefined {
  const text = call.args[1];
  const token = text?.kind === "constant" ? text.token : undefined;
  const found = [...(token?.text.matchAll(IN_XQUERY) ?? [])];
  if (!token || found.length === 0) return undefined;
  cursor.keep(token, found.map(([whole]) => whole).join(" "));
  const named = found.map(
    ([, kind, name = ""]): Expression =>
      kind === "variable" ? { kind, name } : { kind: "column", parts: splitName(name), line: token.line },
  );
  return { ...call, args: [...call.args, ...named] };
}

export function asVariableCall(cursor: Cursor, call: Call): Expression | undefined {
  if (XML_METHODS.has(call.name)) return withXQueryNames(cursor, call);
  const [first, value] = call.args;
  const name = keptString(cursor, first);
  if (!name) return undefined;
  if (call.name === "GETVARIABLE") return { kind: "variable", name: cursor.rules.dollarVariables ? `$${name}` : name };
  // A setting is apart from any variable of its name.
  const variable = `setting ${name}`;
  return call.name === "SET_CONFIG"
    ? value && { kind: "setting", variable, value }
    : { kind: "variable", name: variable };
}
