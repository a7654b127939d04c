import type { How } from "../../model/columns.ts";
import { isRecord, textOf } from "../../model/parsed.ts";
import { itemsOf, parsedIfText, recordOf } from "../../source-kit/formats/loose.ts";

/** A field that a report names. */
export interface Use {
  readonly table: string;
  readonly field: string;
  /** `field` is then a level of it. */
  readonly hierarchy?: string;
  readonly isMeasure: boolean;
  readonly how: How;
}

export interface Visual {
  readonly id: string;
  readonly title?: string;
  readonly type?: string;
  readonly uses: readonly Use[];
  readonly file: string;
}

export interface Page {
  readonly title: string;
  readonly filters: readonly Use[];
  readonly visuals: readonly Visual[];
  readonly file: string;
}

export interface Layout {
  readonly pages: readonly Page[];
  readonly filters: readonly Use[];
  /** The DAX of the measures that the report itself defines. */
  readonly measures: ReadonlyMap<string, string>;
}

function dig(value: unknown, ...path: readonly string[]): unknown {
  return path.reduce((inner, key) => recordOf(itemsOf(inner)[0])[key], value);
}

const HOWS: ReadonlyMap<string, How> = new Map([
  ["sortDefinition", "sort"],
  ["OrderBy", "sort"],
  ["filter", "filter"],
]);
/** These keep the names of fields that the visual no longer has. */
const STALE = /^(?:selector|expansionStates|filterConfig|filters)$/;

function usesIn(value: unknown, how: How = "identity", outer: ReadonlyMap<unknown, unknown> = new Map()): Use[] {
  if (Array.isArray(value)) return value.flatMap((item) => usesIn(item, how, outer));
  if (!isRecord(value)) return [];
  const from = itemsOf(value.From).map(recordOf);
  const aliases =
    from.length > 0 ? new Map([...outer, ...from.map(({ Name, Entity }) => [Name, Entity] as const)]) : outer;
  const use = (node: unknown, field: unknown, more: Partial<Use> = {}): Use[] => {
    const { Entity, Source } = recordOf(dig(node, "Expression", "SourceRef"));
    const [table, name] = [textOf(Entity ?? aliases.get(Source)), textOf(field)];
    return table && name ? [{ table, field: name, how, isMeasure: false, ...more }] : [];
  };
  return Object.entries(value).flatMap(([key, inner]) => {
    const { Property, Level } = recordOf(inner);
    const hierarchy = key === "HierarchyLevel" ? dig(inner, "Expression", "Hierarchy") : undefined;
    const found = hierarchy
      ? use(hierarchy, Level, { hierarchy: textOf(dig(hierarchy, "Hierarchy")) })
      : use(inner, Property, { isMeasure: key === "Measure" });
    if (found.length > 0 || STALE.test(key)) return found;
    return usesIn(inner, HOWS.get(key) ?? (key === "Aggregation" && how === "identity" ? "aggregation" : how), aliases);
  });
}

/** The filters of a visual, a page or a report, in either format. One without a condition decides nothing. */
export function filtersOf(holder: unknown): Use[] {
  const filters = itemsOf(parsedIfText(dig(holder, "filterConfig", "filters") ?? recordOf(holder).filters));
  return usesIn(
    filters.filter((filter) => recordOf(filter).filter),
    "filter",
  );
}

/** Reads a `visual.json`, or a visual container of the older format, whose `config` is JSON in a string. */
export function visualOf(container: unknown, file: string): Visual {
  const given = recordOf(parsedIfText(recordOf(container).config) ?? container);
  const visual = recordOf(given.visual ?? given.singleVisual);
  const literal = dig(
    visual.visualContainerObjects ?? visual.vcObjects,
    "title",
    "properties",
    "text",
    "expr",
    "Literal",
    "Value",
  );
  const title = textOf(literal)?.replace(/^'|'$/g, "").replaceAll("''", "'").trim() || undefined;
  const uses = [...usesIn(visual), ...filtersOf(container)];
  return { id: String(given.name), title, type: textOf(visual.visualType), uses, file };
}

export function measuresOf(extensions: unknown): Map<string, string> {
  const measures = itemsOf(extensions)
    .flatMap((extension) => itemsOf(recordOf(extension).entities))
    .flatMap((entity) => itemsOf(recordOf(entity).measures).map(recordOf));
  return new Map(measures.map(({ name, expression }) => [String(name), String(expression)]));
}

/** Reads the one file of the older format. */
export function layoutOf(report: unknown, file: string): Layout {
  const pages = itemsOf(recordOf(report).sections).map((section): Page => {
    const { displayName, name, visualContainers } = recordOf(section);
    const visuals = itemsOf(visualContainers).map((container) => visualOf(container, file));
    return { title: String(displayName ?? name), filters: filtersOf(section), visuals, file };
  });
  return {
    pages,
    filters: filtersOf(report),
    measures: measuresOf(dig(parsedIfText(recordOf(report).config), "modelExtensions")),
  };
}
