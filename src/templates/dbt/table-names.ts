const SKIPPED = String.raw`--.*|\/\*[^]*?\*\/`;
const QUOTED = String.raw`"[^"\n]*"|\x60[^\x60\n]*\x60`;

/** All that tells where a table may stand. The groups are a keyword, and the start of a CTE's query. */
const TOKEN = new RegExp(
  String.raw`${SKIPPED}|'(?:[^'\\\n]|\\.)*'|${QUOTED}|[(),]|\b(?:(from|join|apply|table|select|where|by)\b|(as\s*(?:(?:not\s+)?materialized\s*)?\())`,
  "gi",
);

/** A name with its quotes, and with the placeholders of what is not known. */
const NAME = new RegExp(
  String.raw`(?:\s|\(|${SKIPPED})*(?:(?:only|lateral)\s+|(?:identifier|table)\s*\(\s*(?='))*((?:${QUOTED}|'[^'\n]*'|\{\{.*?\}\}|\s*\.\s*|(?!--|\/\*)[^\s(),;])+)(\s*\()?`,
  "iy",
);

const NO_TABLE = /^(?:select|with|values|from|lateral)$/;
const WITHIN_EXPRESSION = /(?:\bdistinct|\bextract\s*\(\s*\w+)\s+$/i;

function bare(name: string): string {
  return name.replace(/["`'[\]]|\s+(?=\.)|(?<=\.)\s+/g, "").toLowerCase();
}

/**
 * The names that stand where a query reads a table, but for its CTEs, in lower case and without quotes. It is a glance,
 * at a small part of what parsing costs, and may give a name that is no table.
 */
export function tableNamesIn(sql: string): Set<string> {
  const [names, ctes] = [new Set<string>(), new Set<string>()];
  const before = (at: number): string => sql.slice(Math.max(0, at - 200), at);
  const outer: { isInFrom: boolean; cte?: string }[] = [];
  let isInFrom = false;
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(sql); token; token = TOKEN.exec(sql)) {
    const [text, keyword] = [token[0], token[1]?.toLowerCase()];
    if (text === "(" || token[2]) {
      const cte = token[2] && before(token.index).trimEnd().split(/[\s,]/).at(-1);
      outer.push({ isInFrom, cte });
      isInFrom = false;
    } else if (text === ")") {
      // Within its own query, a CTE's name is still a table's.
      const closed = outer.pop();
      if (closed?.cte) ctes.add(bare(closed.cte));
      isInFrom = closed?.isInFrom ?? false;
    } else if (keyword === "select" || keyword === "where" || keyword === "by") isInFrom = false;
    else if (keyword || (text === "," && isInFrom)) {
      if (keyword === "from" && WITHIN_EXPRESSION.test(before(token.index).slice(-40))) continue;
      isInFrom ||= keyword === "from";
      NAME.lastIndex = TOKEN.lastIndex;
      const [, spelt, isCall] = NAME.exec(sql) ?? [];
      const name = spelt && !isCall && bare(spelt);
      if (name && !ctes.has(name) && !NO_TABLE.test(name)) names.add(name);
    }
  }
  return names;
}
