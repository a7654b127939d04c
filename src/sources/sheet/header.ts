const PARTS = ["System", "Database", "Schema", "Table", "Column", "Name", "Owner"] as const;
export type Side = "source" | "target";
export type Role = `${Side}${(typeof PARTS)[number]}` | "rule" | "job";

/** `sourceName` holds a whole dotted name, of a table or of a column. */
export const ROLES: readonly Role[] = [
  ...(["source", "target"] as const).flatMap((side) => PARTS.map((part): Role => `${side}${part}`)),
  "rule",
  "job",
];

/** The position of each role among a row's cells. */
export type Header = ReadonlyMap<Role, number>;
export type Titles = Readonly<Partial<Record<Role, string>>>;

const DELIMITERS = [",", ";", "\t", "|"];
export const MOST_TITLE_ROWS = 40;

const SIDES: readonly (readonly [Side, RegExp])[] = [
  ["source", /^(?:source|src|from|origin|upstream|input|legacy)(.*)$|^(.+?)(?:source|src|from)$/],
  [
    "target",
    /^(?:target|tgt|trg|to|destination|dest|dst|downstream|output|dwh?|edw|sink)(.*)$|^(.+?)(?:target|tgt|destination|dest|to)$/,
  ],
];
const WORDS: readonly (readonly [(typeof PARTS)[number], RegExp])[] = [
  ["System", /^(?:system|sys|application|app|platform|namespace)$/],
  ["Database", /^(?:database|db|catalog|project)$/],
  ["Schema", /^(?:schema|sch)$/],
  [
    "Table",
    /^(?:(?:or)?(?:table|tbl|tab|object|entity|entities|dataset|view|file|topic|asset|relation|model)s?){1,2}$/,
  ],
  ["Column", /^(?:(?:or)?(?:column|col|field|fld|attribute|attr|dataelement|element)s?){1,2}$/],
  ["Name", /^(?:s?|tablecolumn|fqn|path)$/],
  ["Owner", /^(?:owner|steward)s?$/],
];
const RULE =
  /^(?:transform\w*|(?:business|mapping|etl|conversion|derivation)?(?:rule|logic)s?|expression|formula|derivation|calculation)$/;

function squeezed(title: string): string {
  return title.toLowerCase().replace(/[^\p{L}\d]/gu, "");
}

function roleOf(title: string): Role | undefined {
  const word = squeezed(title.replace(/\([^)]*\)/g, "")).replace(
    /physical|fullyqualified|qualified|full|names?|nm$/g,
    "",
  );
  for (const [side, pattern] of SIDES) {
    const found = pattern.exec(word);
    const part = found && WORDS.find(([, words]) => words.test(found[1] ?? found[2] ?? ""))?.[0];
    if (part) return `${side}${part}`;
  }
  return RULE.test(word) ? "rule" : /^(?:etl)?(?:job|process|pipeline)$/.test(word) ? "job" : undefined;
}

/** Whether a row heads the table and the column of one side, as that of a mapping would. */
export function headsOneSide(cells: readonly string[]): boolean {
  const roles = new Set(cells.map((cell) => (cell.length > 80 ? undefined : roleOf(cell))));
  return SIDES.some(([side]) => roles.has(`${side}Table`) && roles.has(`${side}Column`));
}

/** The header that this row is, with "Source" and "Target" perhaps in the row above. `titles` overrule the synonyms. */
export function headerOf(
  cells: readonly string[],
  above: readonly string[] = [],
  titles: Titles = {},
): Header | undefined {
  const header = new Map<Role, number>();
  const given = ROLES.filter((role) => titles[role] !== undefined);
  let group = "";
  for (const [position, cell] of cells.entries()) {
    group = above[position]?.trim() || group;
    if (cell.length > 80 || !/\p{L}|\d/u.test(cell)) continue;
    const named = given.find((role) => squeezed(titles[role] ?? "") === squeezed(cell));
    const role =
      named ?? roleOf(cell) ?? (/^name$/i.test(cell) ? undefined : roleOf(`${group.split(/\s/)[0]} ${cell}`));
    if (role && !header.has(role) && (named || !given.includes(role))) header.set(role, position);
  }
  // Where only one side is marked, plain "Table" and "Column" are the other's.
  const has = (side: Side): boolean =>
    (["Table", "Column", "Name"] as const).some((part) => header.has(`${side}${part}`));
  if (header.has("sourceTable") && header.has("sourceColumn") && !has("target")) {
    for (const [position, cell] of cells.entries()) {
      const role = squeezed(cell) && roleOf(`target ${cell}`);
      if (role && /^target(?:Table|Column|Schema|Database)$/.test(role) && ![...header.values()].includes(position))
        header.set(role, position);
    }
  }
  return has("source") && has("target") && given.every((role) => header.has(role)) ? header : undefined;
}

const DOTTED = /^(?:[a-z]+:\/*)?[\p{L}_[`"][^\s@]*\.(?!(?:com|org|net|io|html?|png|jpe?g|js|py)$)[\p{L}_[`"][^\s@]*$/iu;

/** "Source" and "Target" also head lists of links, flights and translations, so they count only above dotted names. */
export function isMapping(header: Header, titles: readonly string[], rows: readonly (readonly string[])[]): boolean {
  const isPlain = (role: Role): boolean => !header.has(role) || /file|model/i.test(titles[header.get(role) ?? 0] ?? "");
  const isExplicit = (side: Side): boolean => header.has(`${side}Column`) || !isPlain(`${side}Table`);
  if (isExplicit("source") && isExplicit("target")) return true;
  const names = rows.flatMap((row) =>
    (["sourceName", "targetName"] as const).flatMap((role) => row[header.get(role) ?? -1]?.trim() || []),
  );
  return names.filter((name) => DOTTED.test(name.split(/\s*[,;+\n]\s*/)[0] ?? "")).length > names.length / 2;
}

/** The delimiter with which the start of a text is a mapping sheet, if it is one. */
export function delimiterOf(head: string, titles?: Titles): string | undefined {
  const start = head
    .slice(0, 16_000)
    .replace(/"[^"]{0,300}"/g, (quoted) => quoted.slice(1, -1).replace(/[\n,;\t|]\s*/g, "+"));
  const lines = start.split("\n").slice(0, MOST_TITLE_ROWS + 20);
  return DELIMITERS.find((delimiter) => {
    if (!start.includes(delimiter)) return false;
    const rows = lines.map((line) => line.split(delimiter));
    return rows.slice(0, MOST_TITLE_ROWS).some((cells, at) => {
      const header = headerOf(cells, rows[at - 1], titles);
      return header && (titles !== undefined || isMapping(header, cells, rows.slice(at + 1)));
    });
  });
}
