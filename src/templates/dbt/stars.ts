// `dbt_utils.star` lists one table's columns. Where those are not known a `*` stands in, which in a join would be every
// table's. The table's alias comes later in the text, so the star is marked, and is qualified once all is rendered.

const MARK = /\uE010([^\uE011]*)\uE011/g;
const TOKEN = /--.*|\/\*[\s\S]*?\*\/|'[^']*'|[()]|\b(?:union|intersect)\b|[\s\S]/gi;
const ALIAS =
  /^\s+(?:as\s+)?(?!(?:on|using|join|inner|left|right|full|cross|natural|where|group|order|qualify|limit)\b)(\w+|"[^"]+"|`[^`]+`)/i;

/** What to write before a star that is of this table alone. */
export function markOf(relation: string): string {
  return `\uE010${relation}\uE011`;
}

/** The rest of a `SELECT`, without its comments, its strings and what it has in parentheses. */
function restOfSelect(sql: string): string {
  let [rest, depth] = ["", 0];
  for (const [token] of sql.matchAll(TOKEN)) {
    if (depth === 0 && /^(?:\)|union|intersect)$/i.test(token)) break;
    if (token === "(") depth++;
    else if (token === ")") depth--;
    else if (depth === 0) rest += token.length === 1 ? token : " ";
  }
  return rest;
}

function qualifierOf(relation: string, sql: string): string {
  const rest = restOfSelect(sql);
  const [, ...tables] = rest.split(/\b(?:from|join)\s+/i);
  const own = tables.find((one) => one.startsWith(relation) && !/^\w/.test(one.slice(relation.length)));
  return own && /\bjoin\b/i.test(rest) ? `${ALIAS.exec(own.slice(relation.length))?.[1] ?? relation}.` : "";
}

export function withQualifiedStars(sql: string): string {
  return sql.replace(MARK, (mark: string, relation: string, at: number) =>
    sql[at - 1] === "." ? "" : qualifierOf(relation, sql.slice(at + mark.length)),
  );
}
