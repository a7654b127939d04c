import type { AssetName, Traits } from "../../model/assets.ts";
import type { Evidence } from "../../model/claims.ts";
import type { How } from "../../model/columns.ts";
import { groupBy } from "../../model/grouping.ts";
import { once } from "../../model/once.ts";
import { childAt, childrenAt, descendants, type Element } from "../../source-kit/formats/xml.ts";
import { addAsset, frameOfCharts, type OpenAccount, type Shown } from "../../source-kit/frames/account.ts";
import { copiedFrom, type Frame, frameOfFields, type Origin, through } from "../../source-kit/frames/frame.ts";
import { distinctNames } from "../../source-kit/names/titles.ts";
import type { Settings } from "../../source-kit/source.ts";
import { addDataSource, columnsNamed, type DataSource, describeDataSource } from "./data-source.ts";
import { qualifiedReferencesIn, type Reference, unbracketed } from "./document.ts";

export interface Workbook {
  readonly root: Element;
  /** Its sheets and data sources are named below it. */
  readonly asset: AssetName;
  readonly where: Pick<Evidence, "file" | "url">;
  readonly traits: Traits;
  readonly published: ReadonlyMap<string, DataSource>;
}

interface Use extends Reference {
  /** Absent where the sheet shows the field. */
  readonly role?: How;
}

const AGGREGATED = /(?:^|:)(?:sum|avg|cnt|ctd|min|max|med|std|stp|var|vrp|pct\d*|attr):/;

function roleOf({ name, attributes }: Element, outer: How | undefined): How | undefined {
  // The filter on Measure Names lists the measures that are shown.
  if (name === "filter") return attributes.column?.endsWith("[:Measure Names]") ? undefined : "filter";
  return name === "slices" ? "filter" : name.includes("sort") ? "sort" : outer;
}

function usesIn(element: Element, outer?: How): Use[] {
  if (element.name === "style" || element.name === "datasource-dependencies") return [];
  const role = roleOf(element, outer);
  const own = [element.text, ...Object.values(element.attributes)].flatMap((text) => qualifiedReferencesIn(text));
  return [...own.map((one) => ({ ...one, role })), ...element.children.flatMap((child) => usesIn(child, role))];
}

function frameOfSheet(sheet: Element, sources: ReadonlyMap<string, DataSource>): Frame {
  const uses = usesIn(sheet);
  const placed = new Set(uses.map(({ field }) => field));
  const listed = descendants(sheet, "datasource-dependencies").flatMap((list) =>
    childrenAt(list, "column-instance").map(({ attributes }): Use => {
      return { owner: list.attributes.datasource, field: unbracketed(attributes.name) };
    }),
  );
  const originsOf = ({ owner = "", field, role }: Use): Origin[] => {
    const source = sources.get(owner);
    const copies = source ? columnsNamed(source, field).map((column) => copiedFrom(source.asset, column)) : [];
    return through(copies, role ?? (AGGREGATED.test(field) ? "aggregation" : "identity"));
  };
  const all = [...uses, ...listed.filter(({ field }) => !placed.has(field))];
  const shown = groupBy(all.filter(({ role }) => !role).flatMap(originsOf), ({ column }) => column);
  const frame = frameOfFields(
    [...shown].map(([name, origins]) => ({ name, origins })),
    all.filter(({ role }) => role).flatMap(originsOf),
  );
  const named = childrenAt(sheet, "table", "view", "datasources", "datasource");
  const inputs = named.flatMap(({ attributes }) => sources.get(attributes.name ?? "")?.asset ?? []);
  return { ...frame, inputs: [...new Set([...frame.inputs, ...inputs])] };
}

function dataSourcesOf({ root, asset }: Workbook): Map<string, DataSource> {
  const elements = childrenAt(root, "datasources", "datasource").filter((one) => one.attributes.name !== "Parameters");
  const lists = groupBy(descendants(root, "datasource-dependencies"), ({ attributes }) => attributes.datasource);
  const titles = distinctNames(
    elements,
    ({ attributes }) => attributes.caption ?? attributes.name ?? "",
    (_, position) => position + 1,
  );
  return new Map(
    [...titles].map(([element, title]) => {
      const { name = "" } = element.attributes;
      const extra = lists.get(name)?.flatMap((list) => childrenAt(list, "column"));
      return [name, describeDataSource(element, { ...asset, name: `${asset.name}/datasources/${title}` }, extra)];
    }),
  );
}

/** States a workbook's data sources, its worksheets as charts, and its dashboards and stories. */
export function addWorkbook(account: OpenAccount, workbook: Workbook, settings: Settings): void {
  const { root, asset, where, traits, published } = workbook;
  const evidenceOf = (what: string, { line, attributes }: Element): Evidence => ({
    record: `Tableau ${what} "${attributes.caption ?? attributes.name}"`,
    ...where,
    line,
  });
  const siblings = dataSourcesOf(workbook);
  for (const source of siblings.values()) {
    const context = { account, settings, asset: source.asset, evidence: evidenceOf("data source", source.element) };
    addDataSource(source, traits, { siblings, published }, context);
  }
  const sheets = [...childrenAt(root, "worksheets", "worksheet"), ...childrenAt(root, "dashboards", "dashboard")];
  const byName = new Map(sheets.map((sheet) => [sheet.attributes.name, sheet]));
  const shown: (sheet: Element) => Shown | undefined = once((sheet: Element) => {
    const own = { asset: { ...asset, name: `${asset.name}/${sheet.attributes.name}` }, ...traits };
    const evidence = evidenceOf(sheet.name, sheet);
    if (sheet.name === "worksheet")
      return addAsset(account, { ...own, assetKind: "chart" }, frameOfSheet(sheet, siblings), evidence);
    const names = descendants(childAt(sheet, "zones")).map(
      ({ attributes }) => attributes["captured-sheet"] ?? attributes.name,
    );
    const parts = [...new Set(names)].flatMap((name) => (name && byName.get(name)) || []);
    const charts = parts.flatMap((part) => shown(part) ?? []);
    return addAsset(account, { ...own, assetKind: "dashboard" }, frameOfCharts(charts), evidence);
  }, undefined);
  for (const sheet of sheets) shown(sheet);
}

/** States a data source that stands alone, as those that are published do. */
export function addPublished(
  account: OpenAccount,
  source: DataSource,
  { where, traits, published }: Pick<Workbook, "where" | "traits" | "published">,
  settings: Settings,
): void {
  const evidence = { record: `Tableau data source "${source.asset.name.replace("datasources/", "")}"`, ...where };
  addDataSource(
    source,
    traits,
    { siblings: new Map(), published },
    { account, settings, asset: source.asset, evidence },
  );
}
