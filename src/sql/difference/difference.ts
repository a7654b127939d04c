import type { Dialect } from "../../model/dialects.ts";
import type { LogicChange } from "../../model/logic-change.ts";
import { type Item, type Outline, outlineOf, type Select } from "./outline.ts";

const EVERYTHING: LogicChange = { rows: true, columns: [], casts: new Map() };

function itemsByName({ items }: Select): Map<string, Item> {
  return new Map(items.map((item, position) => [item.name ?? `\t${position}`, item]));
}

/** The names that one SELECT works out differently. A plain column that comes or goes changes no other. */
function changedIn(before: Select, after: Select): string[] {
  const [old, fresh] = [itemsByName(before), itemsByName(after)];
  return [...new Set([...old.keys(), ...fresh.keys()])].filter((name) => {
    const [was, is] = [old.get(name), fresh.get(name)];
    return was && is ? was.text !== is.text && !(was.plain && is.plain && was.bare !== is.bare) : !(was ?? is)?.plain;
  });
}

/** Follows changed names into the items and clauses that use them. Gives undefined where they reach a clause. */
function spread(outline: Outline, changed: Map<Select, Set<string>>): Set<string> | undefined {
  const earlier = new Set<string>();
  for (const select of outline.selects.toSorted((a, b) => a.end - b.end)) {
    const own = changed.get(select) ?? new Set<string>();
    // In `amount * 2 AS amount`, the rest of the SELECT still means the table's column.
    const hiding = new Set(select.items.flatMap(({ name, words }) => (name && words.has(name) ? name : [])));
    const isChanged = (word: string): boolean => earlier.has(word) || (own.has(word) && !hiding.has(word));
    for (const { name, words } of select.items) if (name && [...words].some(isChanged)) own.add(name);
    if ([...select.clauses].some(isChanged) || [...select.order].some((word) => own.has(word) || earlier.has(word)))
      return undefined;
    for (const name of own) earlier.add(name);
  }
  return [...outline.outside].some((word) => earlier.has(word)) ? undefined : earlier;
}

/** What an edit does to a statement's result, erring towards too much. Undefined where it does nothing. */
export function sqlDifference(before: string, after: string, dialect: Dialect = "ansi"): LogicChange | undefined {
  if (before === after) return undefined;
  const [old, fresh] = [outlineOf(before, dialect), outlineOf(after, dialect)];
  if (!old || !fresh) return EVERYTHING;
  if (old.whole === fresh.whole) return undefined;
  if (old.frame !== fresh.frame || old.selects.length !== fresh.selects.length) return EVERYTHING;
  const changed = new Map<Select, Set<string>>();
  const casts = new Map<string, { before?: string; after?: string }>();
  for (const [position, select] of fresh.selects.entries()) {
    const earlier = old.selects[position] ?? select;
    const names = changedIn(earlier, select);
    const replaces = (one: Select): boolean => itemsByName(one).get("*")?.words.has("replace") ?? false;
    const reordered = select.items.some((item, place) => item.text !== earlier.items[place]?.text);
    if (names.includes("*") && (replaces(earlier) || replaces(select))) return EVERYTHING;
    if (fresh.byPosition && reordered) return EVERYTHING;
    changed.set(select, new Set(names.filter((name) => name !== "*")));
    for (const name of names)
      casts.set(name, { before: itemsByName(earlier).get(name)?.cast, after: itemsByName(select).get(name)?.cast });
  }
  const columns = spread(fresh, changed);
  return columns ? { rows: false, columns: [...columns], casts } : { ...EVERYTHING, casts };
}

/** By a column's name in lower case, the type that a statement's text gives it, where it works it out under that name. */
export function typesInText(statement: string): Map<string, string | undefined> {
  const selects = outlineOf(statement, "ansi")?.selects.toSorted((a, b) => a.end - b.end) ?? [];
  return new Map(
    selects.flatMap((select) =>
      [...itemsByName(select)].flatMap(([name, { plain, cast }]) => (plain ? [] : [[name, cast] as const])),
    ),
  );
}
