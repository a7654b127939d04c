import type { FileName } from "../../source-kit/source.ts";

const SQL_EXTENSIONS: ReadonlySet<string> = new Set(
  "sql ddl dml hql sparksql psql pgsql plsql tsql mysql bqsql bq ksql pks pkb prc".split(" "),
);
const OTHER_LANGUAGES: ReadonlySet<string> = new Set(
  "md markdown rst adoc html py sh bash js ts java scala go rb cs c h r yml yaml csv tsv log out sqlx j2 jinja bak orig".split(
    " ",
  ),
);

const NAME = String.raw`[\w$#."\x60\[\]-]+`;
const STATEMENT = new RegExp(
  `^(?:${[
    String.raw`create\s+(?:[a-z]+\s+){0,5}?(?:table|view|procedure|proc|function|stream)\s+(?:if\s+not\s+exists\s+)?${NAME}\s*(?:\(|@|(?:as|like|clone|using|with|comment|partition|cluster|options|engine|copy|on)\b)`,
    String.raw`insert\s+(?:into|overwrite)\s+(?:table\s+)?${NAME}\s*(?:\(|(?:select|values|with|partition)\b)`,
    String.raw`merge\s+(?:into\s+)?${NAME}\s+(?:as\s+)?(?:\w+\s+)?using\b`,
    String.raw`update\s+${NAME}\s+(?:\w+\s+)?set\s+${NAME}\s*=`,
    String.raw`alter\s+(?:table|view)\s+${NAME}\s+(?:add|drop|rename|alter|modify|set)\b`,
    String.raw`with\s+(?:recursive\s+)?${NAME}\s*(?:\([^)]*\)\s*)?as\s*\(`,
    String.raw`copy\s+into\s+@?${NAME}\s+from\b`,
    // A select list starts with an item and then an operator, a comma or a keyword; a sentence goes on with a word.
    String.raw`select\s+(?:distinct\s+|top\s+\d+\s+)?(?:\*|case\b|(?!(?:the|an?|one|all|any)\s+from\s+(?:the|an?)\b)${NAME}\s*(?:[,(*+/|:]|(?:as|from)\b))(?:[^;]*?\bfrom)?\s+(?:\(|${NAME})`,
  ].join("|")})`,
  "i",
);
const PREAMBLE =
  /^(?:(?:use|set|begin|start|drop|truncate|declare|delete|grant|add|create\s+(?:schema|database|extension|sequence|type))\b[^;\n]*(?:;|\n\s*go\b)|go\b|;)/i;
const COMMENT = /^(?:\s+|--.*|\/\*[\s\S]*?\*\/)/;

/** A SQL file is one by its extension, or one whose first statement after comments and session set-up is SQL. */
export function isSqlFile(file: FileName, head: string): boolean {
  if (SQL_EXTENSIONS.has(file.extension) || /\.[hs]ql\.(?:j2|jinja2?)$/i.test(file.place)) return true;
  if (OTHER_LANGUAGES.has(file.extension)) return false;
  let rest = head;
  for (;;) {
    const skipped = COMMENT.exec(rest) ?? PREAMBLE.exec(rest);
    if (!skipped) return STATEMENT.test(rest) && !/^select\b[^;]*?\bfrom\s+(?:the|your|this|an?)\s+[a-z]/i.test(rest);
    rest = rest.slice(skipped[0].length);
  }
}
