import type { AssetName } from "../../model/assets.ts";
import type { Evidence } from "../../model/claims.ts";
import { childAt, childrenAt, type Element } from "../../source-kit/formats/xml.ts";
import { type Frame, frameOf } from "../../source-kit/frames/frame.ts";
import { addQuery, sqlLogic } from "../../source-kit/frames/queries.ts";
import { fileNamed, nameParts, tableIn, type Warehouse } from "../../source-kit/names/warehouse.ts";
import { savedText, type Task, targetOf } from "./connections.ts";
import { settingOf } from "./settings.ts";

/** A property of a component, of one of its inputs or outputs, or of a column. */
export function valueIn(element: Element | undefined, name: string): string | undefined {
  const property = childrenAt(element, "properties", "property").find(({ attributes }) => attributes.name === name);
  return property?.text.trim() ? property.text : undefined;
}

/** A path since SQL Server 2012, and a number before. */
export function idOf({ attributes }: Element): string {
  return attributes.refId ?? attributes.id ?? "";
}

const NAMES_A_COLUMN = /(?:LineageI[dD]|ColumnI[dD])$|^(?:Source|Destination)Column$/;

/** The columns that an element's properties refer to, by lineage id or by the id of an input's column. */
export function referencesOf(element: Element): string[] {
  return childrenAt(element, "properties", "property").flatMap(({ attributes: { name = "", containsID }, text }) => {
    if (name === "FriendlyExpression") return [];
    const plain =
      name === "Expression"
        ? text.replace(/#\{[^}]*\}|"(?:[^"\\]|\\.)*"/g, (part) => (part.startsWith("#") ? part : ""))
        : text;
    const marked = [...plain.matchAll(name === "Expression" ? /#\{([^}]*)\}|#(\d+)/g : /#\{([^}]*)\}/g)];
    const isNumber = /^\d+$/.test(text) && (containsID === "true" || NAMES_A_COLUMN.test(name));
    return isNumber ? text : marked.map(([, path, number]) => path ?? number ?? "");
  });
}

export function columnsOf(port: Element): Element[] {
  return childrenAt(port, `${port.name}Columns`, `${port.name}Column`);
}

/** The name that a column of an input or output has in the table or file outside. */
export function outerName(port: Element, { attributes }: Element): string | undefined {
  const outer = childrenAt(port, "externalMetadataColumns", "externalMetadataColumn");
  return outer.find((one) => idOf(one) === attributes.externalMetadataColumnId)?.attributes.name;
}

/** What a component reads or writes outside the data flow. */
export interface Outside {
  readonly warehouse?: Warehouse;
  readonly asset?: AssetName;
  readonly sql?: string;
  readonly evidence: Evidence;
}

const TABLE_PROPERTIES = [
  "OpenRowset",
  "TableOrViewName",
  "BulkInsertTableName",
  "TableName",
  "ReferenceTableName",
  "RefTermTable",
];

/** Components are told by their properties, since older packages name their classes by GUID. */
export function outsideOf(component: Element, within: Task): Outside {
  const { name } = component.attributes;
  const evidence = {
    ...within.evidence,
    record: `component "${name}" of the ${within.evidence.record}`,
    line: component.line,
  };
  const task = { ...within, evidence };
  const setting = (property: string): string | undefined =>
    savedText(
      task,
      settingOf(task.element, `[${name}].[${property}]`, valueIn(component, property), task.variables),
      `The ${property} of "${name}"`,
    );
  const variable = (property: string): string | undefined => {
    const named = valueIn(component, property);
    return named && savedText(task, task.variables(named) ?? { text: "", varies: true }, `The variable ${named}`);
  };
  const mode = valueIn(component, "AccessMode");
  const connection = childrenAt(component, "connections", "connection").find(
    ({ attributes }) => attributes.connectionManagerID,
  );
  if (!connection) {
    const path = mode === "1" ? variable("FileNameVariable") : setting("FileName");
    return { evidence, asset: path ? fileNamed(path) : undefined };
  }
  const { connectionManagerRefId, connectionManagerID } = connection.attributes;
  const { warehouse, asset } = targetOf(task, connectionManagerRefId, connectionManagerID);
  if (asset) return { evidence, asset };
  const properties = childrenAt(component, "properties", "property").map(({ attributes }) => attributes.name);
  const isSource = !childAt(component, "inputs", "input");
  // For OLE DB: 0 a table, 1 a table in a variable, 2 SQL. Then 3 is SQL in a variable for a source, and 3 and 4 are
  // 0 and 1 with fast load for a destination. For ODBC, 1 is SQL.
  const isOleDb = properties.includes("OpenRowset") || properties.includes("SqlCommandVariable");
  if (isOleDb && isSource && mode === "3") return { evidence, warehouse, sql: variable("SqlCommandVariable") };
  const wantsSql = mode === "2" || (!isOleDb && isSource && mode === "1");
  const inVariable = isOleDb && (mode === "1" || mode === "4") ? variable("OpenRowsetVariable") : undefined;
  const table = wantsSql ? undefined : (inVariable ?? TABLE_PROPERTIES.map(setting).find(Boolean));
  if (!table) return { evidence, warehouse, sql: setting("SqlCommand") };
  const plain = table.replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  return { evidence, warehouse, asset: tableIn(warehouse, nameParts(plain)) };
}

export function innerAsset({ job, element }: Task, component: Element): AssetName {
  return {
    namespace: job.namespace,
    name: `${job.name}/${component.attributes.refId?.replace(/^Package\\/, "").replaceAll("\\", "/") ?? `${element.line}/${component.attributes.name}`}`,
  };
}

/** The rows that a source, or a lookup's reference, reads. */
export function rowsOutside(
  component: Element,
  { asset, sql, warehouse, evidence }: Outside,
  task: Task,
): Frame | undefined {
  if (asset) return frameOf(asset);
  return sql && warehouse
    ? addQuery(task.account, { ...sqlLogic(sql, warehouse, evidence), via: task.job }, innerAsset(task, component))
    : undefined;
}
