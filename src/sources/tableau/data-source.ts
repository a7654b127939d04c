import type { AssetName } from "../../model/assets.ts";
import { once } from "../../model/once.ts";
import { childAt, childrenAt, descendants, type Element } from "../../source-kit/formats/xml.ts";
import { addAsset, addGap, type Described } from "../../source-kit/frames/account.ts";
import {
  alsoReading,
  copiedFrom,
  decidedBy,
  EMPTY,
  type Frame,
  frameOf,
  joined,
  type Origin,
  originsIn,
  through,
  withOnly,
} from "../../source-kit/frames/frame.ts";
import { fieldOfInstance, type Reference, referencesIn, unbracketed } from "./document.ts";
import { type DataSourceContext, readRelations } from "./relations.ts";

interface Definition {
  readonly caption?: string;
  readonly type?: string;
  readonly description?: string;
  /** The relation and column that it copies. */
  readonly column?: Reference;
  /** Its caption on the server, where the data source is a published one. */
  readonly published?: string;
  readonly formula?: string;
  readonly uses?: readonly Reference[];
  /** A set that a dashboard's action keeps, which nobody sees as a field. */
  readonly automatic?: boolean;
}

export interface DataSource {
  readonly asset: AssetName;
  readonly element: Element;
  /** By the names that formulas and sheets use. */
  readonly fields: ReadonlyMap<string, Definition>;
}

/** The data sources that one can name. */
export interface Surroundings {
  readonly siblings: ReadonlyMap<string, DataSource>;
  readonly published: ReadonlyMap<string, DataSource>;
}

const AGGREGATE =
  /\b(?:SUM|AVG|COUNTD?|MEDIAN|ATTR|STDEVP?|VARP?|PERCENTILE|CORR|COVARP?)\s*\(|\b(?:MIN|MAX)\s*\([^,()]*\)/i;

function calculationOf(calculation: Element | undefined): Definition {
  if (!calculation) return {};
  const { formula, column } = calculation.attributes;
  return { formula, uses: referencesIn(formula ?? column) };
}

/** `extra` holds the columns that sheets list, among which are calculations typed straight onto a shelf. */
export function describeDataSource(element: Element, asset: AssetName, extra: readonly Element[] = []): DataSource {
  const fields = new Map<string, Definition>();
  const define = (bracketed: string | undefined, definition: Definition): void => {
    const name = unbracketed(bracketed);
    if (name === "" || name.startsWith(":") || name.startsWith("__tableau_internal")) return;
    const stated = Object.entries(definition).filter(([, value]) => value !== undefined && value !== "");
    fields.set(name, { ...fields.get(name), ...Object.fromEntries(stated) });
  };
  const connection = childAt(element, "connection");
  for (const record of childrenAt(connection, "metadata-records", "metadata-record")) {
    const text = (name: string): string | undefined => childAt(record, name)?.text;
    if (record.attributes.class === "capability") continue;
    const column = { owner: unbracketed(text("parent-name")), field: text("remote-name") ?? "" };
    define(text("local-name"), {
      column,
      type: text("local-type"),
      caption: text("caption"),
      published: text("caption"),
    });
  }
  for (const { attributes } of childrenAt(connection, "cols", "map"))
    if (!fields.has(unbracketed(attributes.key))) define(attributes.key, { column: referencesIn(attributes.value)[0] });
  for (const one of childrenAt(connection, "calculations", "calculation"))
    define(one.attributes.column, calculationOf(one));
  const defineColumn = (column: Element): void => {
    const { name, caption, datatype: type } = column.attributes;
    const runs = descendants(childAt(column, "desc"), "run");
    const description = runs.map(({ text }) => text).join("");
    define(name, { caption, type, description, ...calculationOf(childAt(column, "calculation")) });
  };
  childrenAt(element, "column").forEach(defineColumn);
  for (const column of extra) if (!fields.has(unbracketed(column.attributes.name))) defineColumn(column);
  for (const group of childrenAt(element, "group")) {
    const { name, caption, hidden } = group.attributes;
    const uses = descendants(group, "groupfilter").flatMap(({ attributes: { level, field, expression } }) =>
      [level, field, expression].flatMap((text) => referencesIn(text)),
    );
    define(name, { caption, uses, automatic: hidden === "true" });
  }
  return { asset, element, fields };
}

/** The columns of the data source's asset that a name in a sheet or formula stands for. */
export function columnsNamed(source: DataSource, instance: string): string[] {
  const fieldOf = (name: string): string => fieldOfInstance(name, (one) => source.fields.has(one));
  const name = fieldOf(instance);
  const { automatic, uses = [] } = source.fields.get(name) ?? {};
  return (automatic ? uses.map(({ field }) => fieldOf(field)) : [name]).flatMap((one) => {
    const definition = source.fields.get(one);
    return definition ? (definition.caption ?? one) : [];
  });
}

export function publishedAsset(namespace: string, id: string): AssetName {
  return { namespace, name: `datasources/${id}` };
}

interface Underlying {
  readonly frame: Frame;
  originsOf(name: string, definition: Definition): readonly Origin[];
}

function underlyingPublished(
  connection: Element,
  { published }: Surroundings,
  { account, asset, evidence }: DataSourceContext,
): Underlying {
  const id = connection.attributes.dbname ?? "";
  const known = published.get(id);
  const from = known?.asset ?? publishedAsset(asset.namespace, id);
  if (!known) {
    account.claims.push({ kind: "asset", asset: from, assetKind: "semantic-model" });
    addGap(
      account,
      "reference-missing",
      { what: `the published data source "${id}" (a .tds or .tdsx file, or the server)` },
      evidence,
      asset,
    );
  }
  return {
    frame: frameOf(from, []),
    originsOf(name, { column, published: caption }) {
      const remote = column?.field || name;
      return [copiedFrom(from, (known && columnsNamed(known, remote)[0]) ?? caption ?? remote)];
    },
  };
}

function underlyingTables(source: DataSource, connection: Element, context: DataSourceContext): Underlying {
  const relations = readRelations(source.element, connection, context);
  if (relations.size === 0) {
    addGap(
      context.account,
      "input-not-followed",
      { what: `Its ${connection.attributes.class} connection, which lists no tables,` },
      context.evidence,
      source.asset,
    );
  }
  const whole = joined([...relations.values()]);
  const isMapped = [...source.fields.values()].some(({ column }) => column);
  const originsAt = ({ owner = "", field }: Reference): readonly Origin[] =>
    originsIn(relations.get(owner) ?? whole, field);
  const keys = childrenAt(connection, "relation")
    .flatMap((relation) => descendants(relation, "expression"))
    .flatMap(({ attributes }) => referencesIn(attributes.op).flatMap(originsAt));
  return {
    frame: decidedBy(whole, keys, "join"),
    // Among several tables, a field that none of them lists is left over from one that was removed.
    originsOf: (field, { column }) =>
      column || !isMapped || relations.size === 1 ? originsAt(column ?? { field }) : [],
  };
}

/** States a data source as a semantic model whose columns are its fields, each traced to the tables. */
export function addDataSource(
  source: DataSource,
  traits: Omit<Described, "asset">,
  around: Surroundings,
  context: DataSourceContext,
): void {
  const { element, fields, asset } = source;
  const connection = childAt(element, "connection");
  const isProxy = connection?.attributes.class === "sqlproxy";
  const underlying =
    connection &&
    (isProxy ? underlyingPublished(connection, around, context) : underlyingTables(source, connection, context));
  const referred = ({ owner, field }: Reference): readonly Origin[] => {
    if (owner === undefined || owner === element.attributes.name)
      return originsOf(fieldOfInstance(field, (name) => fields.has(name)));
    const other = around.siblings.get(owner);
    return other ? columnsNamed(other, field).map((column) => copiedFrom(other.asset, column)) : [];
  };
  const originsOf: (name: string) => readonly Origin[] = once((name: string) => {
    const definition = fields.get(name) ?? {};
    const { uses, formula } = definition;
    if (!uses) return name.startsWith(":") ? [] : (underlying?.originsOf(name, definition) ?? []);
    return through(uses.flatMap(referred), AGGREGATE.test(formula ?? "") ? "aggregation" : "transformation", formula);
  }, []);
  const columns = [...fields]
    .filter(([, { automatic }]) => !automatic)
    .map(([name, { caption, type, description }]) => ({
      name: caption ?? name,
      type,
      description,
      origins: originsOf(name),
    }));
  const named = (elements: readonly Element[], attribute: string): Origin[] =>
    elements.flatMap(({ attributes }) => referencesIn(attributes[attribute]).flatMap(referred));
  const filters = [...childrenAt(element, "filter"), ...childrenAt(element, "extract", "filter")];
  const relationships = descendants(childAt(element, "object-graph", "relationships"), "expression");
  const frame = withOnly(alsoReading(EMPTY, underlying ? [underlying.frame] : []), columns);
  const decided = decidedBy(decidedBy(frame, named(relationships, "op"), "join"), named(filters, "column"), "filter");
  addAsset(context.account, { asset, assetKind: "semantic-model", ...traits }, decided, context.evidence);
}
