/** Stands where Liquid fills in a value that is known only when a query runs. */
export const RUN_TIME = "liquid_value";

const INNERMOST_CHOICE =
  /\{%-?\s*(if|unless|case)\b(?:(?!%\})[\s\S])*%\}((?:(?!\{%-?\s*(?:if|unless|case)\b)[\s\S])*?)\{%-?\s*end\1\s*-?%\}/g;
const BRANCH = /\{%-?\s*(?:elsif|else|when)\b(?:(?!%\})[\s\S])*%\}/;
const MOST_BRANCHES = 100;

function withBranch(text: string, position: number): string {
  const chosen = text.replace(INNERMOST_CHOICE, (_, tag: string, body: string) => {
    const branches = body.split(BRANCH).slice(tag === "case" ? 1 : 0);
    return branches[Math.min(position, branches.length - 1)] ?? "";
  });
  return chosen === text ? text : withBranch(chosen, position);
}

function withoutTags(text: string): string {
  return text
    .replace(/\{%-?\s*comment\s*-?%\}[\s\S]*?\{%-?\s*endcomment\s*-?%\}/g, "")
    .replace(/\{%-?\s*(?:condition|incrementcondition)\b[^%]*%\}/g, "(")
    .replace(/\{%-?\s*end(?:increment)?condition\s*-?%\}/g, " is not null)")
    .replace(/\{%-?\s*(?:parameter|date_start|date_end)\b[^%]*%\}|\{\{(?:(?!\{\{)[\s\S])*?\}\}/g, RUN_TIME)
    .replace(/\{%(?:(?!\{%)[\s\S])*?%\}/g, "");
}

/** The texts that Liquid can make of a piece of SQL, so chosen that every branch is in one of them. */
export function renderings(sql: string): string[] {
  const production = sql.replace(/--\s*if dev\s*--.*?(?=--\s*if prod|$)/gm, "").replace(/--\s*if prod\s*--/g, "");
  if (!/\{[%{]/.test(production)) return [production];
  const count = Math.min(production.split(BRANCH).length, MOST_BRANCHES);
  const texts = Array.from({ length: count }, (_, position) => withoutTags(withBranch(production, position)));
  return [...new Set(texts)].filter((text) => text.trim() !== "");
}

const QUALIFIER = new RegExp(String.raw`(?<![\w-])(?=[\w-]*${RUN_TIME})[\w-]+["\x60]?\.["\x60]?`, "g");
const TABLE = new RegExp(String.raw`\b(?:from|join)\s+[\w."\x60-]*${RUN_TIME}`, "i");

/** Whether a table that the SQL reads is named, or qualified, only at run time. */
export function choosesTable(sql: string): boolean {
  return TABLE.test(sql);
}

/** The SQL without the qualifiers that are not known, and with a literal for each other such value. */
export function withoutRunTime(sql: string): string {
  return sql.replace(QUALIFIER, "").replace(new RegExp(String.raw`(?<![\w.])${RUN_TIME}\b`, "g"), "0");
}
