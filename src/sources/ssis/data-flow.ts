import type { How } from "../../model/columns.ts";
import { once } from "../../model/once.ts";
import { childrenAt, type Element } from "../../source-kit/formats/xml.ts";
import { addAsset, addFlow } from "../../source-kit/frames/account.ts";
import {
  alsoReading,
  assetKey,
  decidedBy,
  EMPTY,
  type Field,
  type Frame,
  type Origin,
  obscured,
  originsIn,
  through,
  withFields,
  withOnly,
} from "../../source-kit/frames/frame.ts";
import { sqlLogic } from "../../source-kit/frames/queries.ts";
import {
  columnsOf,
  idOf,
  innerAsset,
  type Outside,
  outerName,
  outsideOf,
  referencesOf,
  rowsOutside,
  valueIn,
} from "./components.ts";
import type { Task } from "./connections.ts";
import { noteGap } from "./connections.ts";

/** A component, with what arrives at it. In the frames of a data flow, fields are named by their lineage ids. */
interface Station {
  readonly component: Element;
  readonly inputs: readonly { readonly port: Element; readonly frame: Frame }[];
  readonly outside: Outside;
  /** The rows that it reads from outside. */
  readonly read?: Frame;
}

const COPIES = /^(?:SortColumnId|InputColumnID|copyColumnId)$/;

function portsOf(component: Element, kind: "input" | "output"): Element[] {
  return childrenAt(component, `${kind}s`, kind);
}

function isWriter(component: Element): boolean {
  // A slowly changing dimension maps its columns to a table that it only looks rows up in.
  if (valueIn(component, "InferredMemberIndicator") ?? valueIn(component, "FailOnFixedAttributeChange")) return false;
  const isEnd = portsOf(component, "output").every(({ attributes }) => attributes.isErrorOut === "true");
  const isMapped = portsOf(component, "input").some((port) =>
    columnsOf(port).some((column) => outerName(port, column) ?? valueIn(column, "CacheColumnName")),
  );
  return isMapped || (isEnd && portsOf(component, "input").length > 0);
}

function originsAt({ inputs }: Station, id: string | undefined): readonly Origin[] {
  return inputs.flatMap(({ port, frame }) => {
    const lineage = columnsOf(port).find((column) => idOf(column) === id)?.attributes.lineageId;
    return originsIn(frame, lineage ?? id ?? "");
  });
}

function howOf(column: Element): How {
  const aggregation = valueIn(column, "AggregationType");
  if (aggregation) return aggregation === "0" ? "identity" : "aggregation";
  const isCopy = childrenAt(column, "properties", "property").some(({ attributes }) =>
    COPIES.test(attributes.name ?? ""),
  );
  return isCopy || /^\s*\[?#(?:\{[^}]*\}|\d+)\]?\s*$/.test(valueIn(column, "Expression") ?? "")
    ? "identity"
    : "transformation";
}

/** Undefined where the package does not say what the column is made from. */
function originsOfColumn(station: Station, port: Element, column: Element): readonly Origin[] | undefined {
  const { inputs, read } = station;
  const { lineageId, name = "", specialFlags } = column.attributes;
  if (specialFlags && specialFlags !== "0") return [];
  const copied = inputs.length === 0 ? (outerName(port, column) ?? name) : valueIn(column, "CopyFromReferenceColumn");
  if (copied) return read ? originsIn(read, copied) : [];
  const feeding = inputs
    .flatMap((input) => columnsOf(input.port))
    .filter((one) => referencesOf(one).includes(lineageId ?? ""));
  const origins = [
    ...through(
      referencesOf(column).flatMap((id) => originsAt(station, id)),
      howOf(column),
      valueIn(column, "FriendlyExpression"),
    ),
    ...feeding.filter((one) => one !== column).flatMap((one) => originsAt(station, idOf(one))),
  ];
  // A union's column that no input is mapped to is null.
  if (inputs.some((input) => columnsOf(input.port).some((one) => valueIn(one, "OutputColumnLineageID"))))
    return origins;
  const isScripted = valueIn(station.component, "UserComponentTypeName") !== undefined;
  return origins.length > 0 || (!isScripted && childrenAt(column, "properties", "property").length > 0)
    ? origins
    : undefined;
}

function withDecisions(station: Station, output: Element, given: Frame): Frame {
  const { component, inputs, read = EMPTY } = station;
  // A conditional split's outputs are tried in turn, so each also depends on those before it.
  const orderOf = (port: Element): number => Number(valueIn(port, "EvaluationOrder") ?? Infinity);
  const conditions = portsOf(component, "output")
    .filter((port) => orderOf(port) <= orderOf(output))
    .flatMap(referencesOf);
  let frame = decidedBy(
    given,
    conditions.flatMap((id) => originsAt(station, id)),
    "filter",
  );
  const keyCount = Number(valueIn(component, "NumKeyColumns") ?? 0);
  for (const [port, column] of inputs.flatMap(({ port }) => columnsOf(port).map((one) => [port, one] as const))) {
    const businessKey = valueIn(column, "ColumnType") === "1" ? outerName(port, column) : undefined;
    const [own, reference] = [
      originsAt(station, idOf(column)),
      valueIn(column, "JoinToReferenceColumn") ?? businessKey,
    ];
    const position = Math.abs(Number(column.attributes.cachedSortKeyPosition ?? 0));
    if (reference) frame = decidedBy(frame, [...own, ...originsIn(read, reference)], "join");
    else if (position > 0 && position <= keyCount) frame = decidedBy(frame, own, "join");
    else if (Number(valueIn(column, "NewSortKeyPosition") ?? 0) !== 0) frame = decidedBy(frame, own, "sort");
  }
  const groups = columnsOf(output).filter((column) => valueIn(column, "AggregationType") === "0");
  return decidedBy(
    frame,
    groups.flatMap(referencesOf).flatMap((id) => originsAt(station, id)),
    "group",
  );
}

function frameOfOutput(station: Station, output: Element, task: Task): Frame {
  const { component, inputs, read, outside } = station;
  const passing = inputs.find(({ port }) => idOf(port) === output.attributes.synchronousInputId);
  const offered = inputs.flatMap(({ port }) => columnsOf(port));
  const changed = passing ? offered.filter(({ attributes }) => attributes.usageType === "readWrite") : [];
  const fieldOf = (column: Element): Field => {
    const name = column.attributes.lineageId ?? idOf(column);
    const origins = originsOfColumn(station, output, column);
    if (origins && (origins.length > 0 || !changed.includes(column) || valueIn(column, "Expression")))
      return { name, origins };
    if (origins) return { name, origins: through(originsAt(station, name), "transformation") };
    noteGap({ ...task, evidence: outside.evidence }, "ssis-columns-unknown", {
      component: component.attributes.name ?? "",
    });
    const all = through(
      offered.flatMap((one) => originsAt(station, idOf(one))),
      "transformation",
    );
    return { name, origins: all.map((origin) => ({ ...origin, unconfirmed: true })) };
  };
  const base = alsoReading(passing?.frame ?? EMPTY, [...inputs.map(({ frame }) => frame), ...(read ? [read] : [])]);
  return withDecisions(station, output, withFields(base, [...changed, ...columnsOf(output)].map(fieldOf)));
}

/** A command runs once for each row, whose columns are its parameters. They are put as subqueries on that row. */
function addCommand(task: Task, { component, outside }: Station, row: Frame, port: Element): void {
  const { sql = "", warehouse, evidence } = outside;
  if (!warehouse) return;
  const asset = innerAsset(task, component);
  const names = childrenAt(port, "externalMetadataColumns", "externalMetadataColumn").map(
    ({ attributes }) => attributes.name,
  );
  let position = 0;
  const text = sql.replace(/'[^']*'|--.*|\?/g, (part) =>
    part === "?" ? `(select "${names[position++]}" from ssis_row)` : part,
  );
  addAsset(task.account, { asset, assetKind: "view", temporary: true }, row, evidence);
  task.account.logic.push({
    ...sqlLogic(text, warehouse, evidence, { ssis_row: asset }),
    via: task.job,
  });
}

/** Whether the rows are known to land somewhere. */
function addWrite(task: Task, station: Station): boolean {
  const { asset, sql, evidence } = station.outside;
  for (const { port, frame } of station.inputs) {
    const fields = columnsOf(port).map((column) => ({
      name: outerName(port, column) ?? valueIn(column, "CacheColumnName") ?? column.attributes.cachedName ?? "",
      origins: originsIn(frame, column.attributes.lineageId ?? ""),
    }));
    const row = withOnly(frame, fields);
    if (asset) addFlow(task.account, row, { to: asset, via: task.job, evidence });
    else if (sql && !/^\s*select\b/i.test(sql)) addCommand(task, station, row, port);
    else {
      noteGap({ ...task, evidence }, "ssis-destination-unknown", {
        component: station.component.attributes.name ?? "",
      });
      return false;
    }
  }
  return true;
}

/** Follows each column from the sources of a data flow to its destinations. */
export function addDataFlow(task: Task, pipeline: Element): void {
  const components = childrenAt(pipeline, "components", "component");
  const starts = new Map(
    childrenAt(pipeline, "paths", "path").map(({ attributes }) => [attributes.endId, attributes.startId]),
  );
  const outputs = new Map(
    components.flatMap((one) => portsOf(one, "output").map((port) => [idOf(port), [one, port] as const])),
  );
  const frameAt: (output: string) => Frame = once((id: string) => {
    const [component, port] = outputs.get(id) ?? [];
    const station = component && stationOf(component);
    return station && port ? frameOfOutput(station, port, task) : EMPTY;
  }, EMPTY);
  const stationOf: (component: Element) => Station | undefined = once((component: Element) => {
    const inputs = portsOf(component, "input").map((port) => ({ port, frame: frameAt(starts.get(idOf(port)) ?? "") }));
    const outside = outsideOf(component, task);
    const read = isWriter(component) ? undefined : rowsOutside(component, outside, task);
    if (inputs.length === 0 && !read)
      noteGap({ ...task, evidence: outside.evidence }, "ssis-source-unknown", {
        component: component.attributes.name ?? "",
      });
    return { component, inputs, outside, read };
  }, undefined);

  const stations = components.flatMap((component) => stationOf(component) ?? []);
  const writers = stations.filter((station) => isWriter(station.component) && addWrite(task, station));
  const landed = new Set(writers.flatMap(({ inputs }) => inputs.flatMap(({ frame }) => frame.inputs.map(assetKey))));
  for (const { read, outside } of stations) {
    const inputs = read?.inputs.filter((asset) => !landed.has(assetKey(asset))) ?? [];
    addFlow(task.account, obscured({ ...EMPTY, inputs }), { to: task.job, evidence: outside.evidence });
  }
  for (const { inputs, outside } of writers) {
    const { asset: to, evidence } = outside;
    if (to && inputs.every(({ frame }) => frame.inputs.length === 0))
      task.account.claims.push({ kind: "edge", from: task.job, to, basis: "declared", evidence });
  }
}
