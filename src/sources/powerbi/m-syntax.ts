export type Bindings = readonly (readonly [string, Expression])[];

/** Power Query's language: https://learn.microsoft.com/powerquery-m/m-spec-consolidated-grammar */
export type Expression =
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "list"; readonly items: readonly Expression[] }
  | { readonly kind: "record"; readonly fields: Bindings }
  | { readonly kind: "let"; readonly steps: Bindings; readonly result: Expression }
  | {
      readonly kind: "function";
      readonly parameters: readonly string[];
      readonly body: Expression;
      readonly text: string;
    }
  | { readonly kind: "call"; readonly callee: Expression; readonly args: readonly Expression[] }
  | { readonly kind: "field"; readonly of: Expression; readonly name: string }
  | { readonly kind: "item"; readonly of: Expression; readonly key: Expression }
  | { readonly kind: "choice"; readonly test?: Expression; readonly branches: readonly Expression[] }
  | { readonly kind: "operation"; readonly operator: string; readonly operands: readonly Expression[] };

const BLANK = /(?:\s+|\/\/.*|\/\*[\s\S]*?\*\/)*/y;
const TEXT = /"([^"]*(?:""[^"]*)*)"/y;
const NAME = /#"([^"]*(?:""[^"]*)*)"|@?(#?[\p{L}_][\p{L}\p{M}\d_]*(?:\.[\p{L}\d_]+)*)/uy;
const FIELD_NAME = /#"([^"]*(?:""[^"]*)*)"|((?:(?!\/[/*])[^[\]=,"])+)/y;
const NUMBER = /0x[\da-f]+|(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?/iy;
const PARAMETERS = /\(((?:#"[^"]*"|[^()"])*)\)\s*(?:as\s+(?:nullable\s+)?[\w.]+\s*)?=>/y;
const OPERATOR = /<>|<=|>=|\?\?|\.\.(?!\.)|[=<>+\-*/&]|(?:and|or|meta|as|is)\b/y;
const ESCAPES: Readonly<Record<string, string>> = { lf: "\n", cr: "", "cr,lf": "\n", tab: "\t", "#": "#" };
const NOTHING: Expression = { kind: "operation", operator: "", operands: [] };
const DEEPEST = 500;

function plain(quoted: string): string {
  return quoted.replaceAll('""', '"').replace(/#\(([\w,#]+)\)/g, (whole, code: string) => ESCAPES[code] ?? whole);
}

/** Throws where the text is not M. Operators are read without precedence, which no lineage depends on. */
export function parseM(source: string): Expression {
  let at = 0;
  const match = (pattern: RegExp): RegExpExecArray | null => {
    BLANK.lastIndex = at;
    BLANK.exec(source);
    pattern.lastIndex = BLANK.lastIndex;
    const found = pattern.exec(source);
    if (found) at = pattern.lastIndex;
    return found;
  };
  const marks = new Map<string, RegExp>();
  const take = (mark: string): boolean => {
    const pattern = marks.get(mark) ?? new RegExp(/\w/.test(mark) ? `${mark}(?![\\w.])` : `\\${mark}`, "y");
    marks.set(mark, pattern);
    return match(pattern) !== null;
  };
  const fail = (wanted: string): never => {
    throw new Error(`${wanted} was expected on line ${source.slice(0, at).split("\n").length} of the query`);
  };
  const need = (mark: string): true => take(mark) || fail(`"${mark}"`);
  const name = (pattern: RegExp): string => {
    const found = match(pattern) ?? fail("a name");
    return found[1] === undefined ? (found[2] ?? "").trim() : plain(found[1]);
  };
  const until = <T>(end: string, item: () => T): T[] => {
    const items: T[] = [];
    while (!take(end)) {
      items.push(item());
      if (!take(",") && need(end)) break;
    }
    return items;
  };
  /** A table's type is read as the list of its columns' names. */
  const type = (): Expression => {
    take("nullable");
    take("table");
    if (!take("[")) {
      if (!match(/(?=[,)\]}])/y)) postfixed(primary());
      return NOTHING;
    }
    const items = until("]", (): Expression => {
      const text = name(FIELD_NAME);
      if (take("=")) expression();
      return { kind: "text", text };
    });
    return { kind: "list", items };
  };
  const bracketed = (of: Expression): Expression => {
    if (match(/(?=\[)/y)) {
      const names = until(
        "]",
        () => need("[") && until("]", (): Expression => ({ kind: "text", text: name(FIELD_NAME) })),
      );
      return {
        kind: "call",
        callee: { kind: "name", name: "Table.SelectColumns" },
        args: [of, { kind: "list", items: names.flat() }],
      };
    }
    const fields = until("]", () => [name(FIELD_NAME), take("=") ? expression() : undefined] as const);
    const [first] = fields;
    if (first && !first[1]) return { kind: "field", of, name: first[0] };
    return { kind: "record", fields: fields.map(([key, value]) => [key, value ?? NOTHING]) };
  };
  const lambda = (parameters: readonly string[]): Expression => {
    const start = at;
    const body = expression();
    return { kind: "function", parameters, body, text: source.slice(start, at) };
  };
  let depth = 0;
  /** Each link of a chain of operators or calls is a level of the tree too. An operator takes the least stack. */
  const checkDepth = (links: number): void => {
    if (depth + links > DEEPEST) throw new Error(`it is nested more than ${DEEPEST} deep`);
  };
  const primary = (): Expression => {
    checkDepth(1);
    depth++;
    const found = term();
    depth--;
    return found;
  };
  const term = (): Expression => {
    const text = match(TEXT)?.[1];
    if (text !== undefined) return { kind: "text", text: plain(text) };
    if (match(NUMBER) || match(/\.\.\./y)) return NOTHING;
    if (take("{")) return { kind: "list", items: until("}", expression) };
    if (take("[")) return bracketed({ kind: "name", name: "_" });
    const listed = match(PARAMETERS)?.[1];
    if (listed !== undefined)
      return lambda(listed.split(",").map((one) => one.replace(/^\s*optional\s|\sas\s[\s\S]*|#?"/g, "").trim()));
    if (take("(")) return until(")", expression)[0] ?? NOTHING;
    if (take("each")) return lambda(["_"]);
    if (take("type") || take("nullable")) return type();
    if (take("let"))
      return {
        kind: "let",
        steps: until("in", () => [name(NAME), need("=") && expression()] as const),
        result: expression(),
      };
    if (take("if"))
      return {
        kind: "choice",
        test: expression(),
        branches: [need("then") && expression(), need("else") && expression()],
      };
    if (take("try"))
      return {
        kind: "choice",
        branches: [expression(), ...(take("otherwise") || take("catch") ? [expression()] : [])],
      };
    if (match(/[+-]/y) || take("not") || take("error"))
      return { kind: "operation", operator: "", operands: [postfixed(primary())] };
    return { kind: "name", name: name(NAME) };
  };
  const postfixed = (start: Expression): Expression => {
    for (let [of, links] = [start, 0]; ; checkDepth(++links)) {
      if (take("(")) of = { kind: "call", callee: of, args: until(")", expression) };
      else if (take("[")) of = bracketed(of);
      else if (take("{")) of = { kind: "item", of, key: until("}", expression)[0] ?? NOTHING };
      else if (!match(/\?(?!\?)/y)) return of;
    }
  };
  const expression = (): Expression => {
    let left = postfixed(primary());
    for (let [found, links] = [match(OPERATOR), 0]; found; found = match(OPERATOR)) {
      checkDepth(++links / 4);
      const [operator] = found;
      const right = postfixed(primary());
      if (operator !== "meta" && operator !== "as") left = { kind: "operation", operator, operands: [left, right] };
    }
    return left;
  };
  const whole = expression();
  return match(/$/y) ? whole : fail("the end");
}
