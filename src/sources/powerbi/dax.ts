/** `Table[column]`, `[column or measure]`, or a bare name, which may be a table's or a function's. */
export interface Reference {
  readonly table?: string;
  readonly field?: string;
}

const SKIPPED = String.raw`"(?:[^"]|"")*"|(?://|--).*|/\*[\s\S]*?\*/`;
const TOKEN = new RegExp(
  String.raw`${SKIPPED}|(?:'((?:[^']|'')*)'|([\p{L}_][\p{L}\d_.]*))?(?:\[((?:[^\]]|\]\])*)\](?:\.\[[^\]]*\])?|(?<=['\p{L}\d_]))`,
  "gu",
);
const AGGREGATE =
  /\b(?:SUM|AVERAGE|COUNTA?|MIN|MAX|MEDIAN|PRODUCT|CONCATENATE(?=X))X?\s*\(|\b(?:DISTINCTCOUNT|COUNTROWS|COUNTBLANK)\w*\s*\(/i;

export function referencesIn(dax: string): Reference[] {
  const variables = new Set([...dax.matchAll(/\bVAR\s+(\w+)/gi)].map(([, name]) => name));
  return [...dax.matchAll(TOKEN)].flatMap(([, quoted, bare, field]) => {
    const table = quoted?.replaceAll("''", "'") ?? (variables.has(bare) ? undefined : bare);
    return table === undefined && field === undefined ? [] : { table, field: field?.replaceAll("]]", "]") };
  });
}

export function aggregates(dax: string): boolean {
  return AGGREGATE.test(dax);
}

/** The expression after `"name",`, by which ADDCOLUMNS, SELECTCOLUMNS, SUMMARIZE and ROW define a column. */
export function definitionIn(dax: string, name: string): string | undefined {
  const after = dax
    .split(`"${name}"`)
    .slice(1)
    .find((text) => /^\s*,/.test(text));
  if (after === undefined) return undefined;
  const text = after.slice(after.indexOf(",") + 1);
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(new RegExp(String.raw`${SKIPPED}|'[^']*'|\[[^\]]*\]|[(),]`, "g"))) {
    if (depth === 0 && (token === "," || token === ")")) return text.slice(0, index);
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
  }
  return text;
}
