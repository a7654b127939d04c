import type { AssetName } from "../../model/assets.ts";
import { chainHow, sameColumn } from "../../model/column-paths.ts";
import type { Column, ColumnEdge, How } from "../../model/columns.ts";
import { distinctBy } from "../../model/grouping.ts";

/** A column of an asset, and how it feeds the field that lists it. */
export interface Origin extends Pick<ColumnEdge, "how" | "masking" | "unconfirmed" | "expression"> {
  readonly asset: AssetName;
  readonly column: string;
}

export interface Field extends Column {
  readonly origins: readonly Origin[];
}

/** An asset whose columns pass under their own names, though they are not known. */
interface Passage {
  readonly asset: AssetName;
  readonly except: readonly string[];
  /** A column that is asked for could also be another asset's. */
  readonly unconfirmed?: boolean;
}

/** Rows on their way through a tool's steps, told in terms of the assets that they came from. */
export interface Frame {
  readonly inputs: readonly AssetName[];
  readonly fields: readonly Field[];
  readonly rest: readonly Passage[];
  /** The columns that decide its rows. */
  readonly rows: readonly Origin[];
  /** The inputs whose columns could not be followed. */
  readonly blind: readonly AssetName[];
  /** A step was taken to leave its columns as they are, though it may not. */
  readonly isAssumed?: true;
  /** A digest of the steps that have made it. */
  readonly steps?: string;
}

export const EMPTY: Frame = { inputs: [], fields: [], rest: [], rows: [], blind: [] };

export function assetKey({ namespace, name, job }: AssetName): string {
  return `${job ? "job:" : ""}${namespace}\t${name}`;
}

export function distinctOrigins(origins: readonly Origin[]): Origin[] {
  return distinctBy(origins, ({ asset, column, how }) => `${assetKey(asset)}\t${column.toLowerCase()}\t${how}`);
}

export function copiedFrom(asset: AssetName, column: string): Origin {
  return { asset, column, how: "identity" };
}

/** All of an asset: these columns, or whichever it has. */
export function frameOf(asset: AssetName, columns?: readonly string[]): Frame {
  const fields = (columns ?? []).map((name) => ({ name, origins: [copiedFrom(asset, name)] }));
  return { ...EMPTY, inputs: [asset], fields, rest: columns ? [] : [{ asset, except: [] }] };
}

/** A frame of these fields, which reads whatever they and its rows come from. */
export function frameOfFields(fields: readonly Field[], rows: readonly Origin[] = []): Frame {
  const assets = [...fields.flatMap(({ origins }) => origins), ...rows].map(({ asset }) => asset);
  return { ...EMPTY, inputs: distinctBy(assets, assetKey), fields, rows };
}

function fieldIn(frame: Frame, name: string): Field | undefined {
  return frame.fields.find((field) => sameColumn(field.name, name));
}

export function originsIn(frame: Frame, column: string): readonly Origin[] {
  const field = fieldIn(frame, column);
  if (field) return field.origins;
  return frame.rest
    .filter(({ except }) => !except.some((name) => sameColumn(name, column)))
    .map(({ asset, unconfirmed }) => ({ ...copiedFrom(asset, column), ...(unconfirmed && { unconfirmed }) }));
}

/** The origins after one more step. */
export function through(origins: readonly Origin[], how: How, expression?: string): Origin[] {
  return distinctOrigins(
    origins.map((origin) => ({
      ...origin,
      how: chainHow(origin.how, how),
      expression: expression ?? origin.expression,
    })),
  );
}

export function originsOfAll(frame: Frame, columns: readonly string[], how: How, expression?: string): Origin[] {
  return through(
    columns.flatMap((column) => originsIn(frame, column)),
    how,
    expression,
  );
}

export function without(frame: Frame, names: readonly string[]): Frame {
  return {
    ...frame,
    fields: frame.fields.filter((field) => !names.some((name) => sameColumn(name, field.name))),
    rest: frame.rest.map((passage) => ({ ...passage, except: [...new Set([...passage.except, ...names])] })),
  };
}

/** Adds fields. One that exists is replaced where it stands. */
export function withFields(frame: Frame, added: readonly Field[]): Frame {
  const byName = new Map([...frame.fields, ...added].map((field) => [field.name.toLowerCase(), field]));
  const { rest } = without(
    frame,
    added.map(({ name }) => name),
  );
  const inputs = distinctBy([...frame.inputs, ...frameOfFields(added).inputs], assetKey);
  return { ...frame, inputs, rest, fields: [...byName.values()] };
}

/** The same rows with these fields alone. */
export function withOnly(frame: Frame, fields: readonly Field[]): Frame {
  return withFields({ ...frame, fields: [], rest: [] }, fields);
}

export function selected(frame: Frame, names: readonly string[]): Frame {
  return withOnly(
    frame,
    names.map((name) => ({ name, origins: originsIn(frame, name) })),
  );
}

export function renamed(frame: Frame, pairs: readonly (readonly [string, string])[]): Frame {
  const fields = pairs.map(([from, name]) => ({ name, origins: originsIn(frame, from) }));
  return withFields(
    without(
      frame,
      pairs.map(([from]) => from),
    ),
    fields,
  );
}

/** Lets these columns decide the rows. */
export function decidedBy(frame: Frame, origins: readonly Origin[], how: How): Frame {
  const inputs = distinctBy([...frame.inputs, ...origins.map(({ asset }) => asset)], assetKey);
  return { ...frame, inputs, rows: distinctOrigins([...frame.rows, ...through(origins, how)]) };
}

/** The frame, which also reads what the others read, and takes none of their fields. */
export function alsoReading(frame: Frame, others: readonly Frame[]): Frame {
  const all = [frame, ...others];
  const assets = (side: "inputs" | "blind"): AssetName[] =>
    distinctBy(
      all.flatMap((one) => one[side]),
      assetKey,
    );
  const rows = distinctOrigins(all.flatMap((one) => one.rows));
  const whole = { ...frame, inputs: assets("inputs"), blind: assets("blind"), rows };
  return others.some(({ isAssumed }) => isAssumed) ? assumed(whole) : whole;
}

/** The frame after a step that most likely leaves its columns as they are. */
export function assumed(frame: Frame): Frame {
  return { ...frame, isAssumed: true };
}

function combined(frames: readonly Frame[], isJoin: boolean): Frame {
  const names = distinctBy(
    frames.flatMap(({ fields }) => fields.map(({ name }) => name)),
    (name) => name.toLowerCase(),
  );
  const fields = names.map((name) => {
    const holders = isJoin ? frames.filter((frame) => fieldIn(frame, name)) : frames;
    return { name, origins: distinctOrigins(holders.flatMap((frame) => originsIn(frame, name))) };
  });
  const unconfirmed = isJoin && frames.filter(({ rest }) => rest.length > 0).length > 1;
  const passages = frames.flatMap(({ rest }) => rest);
  const rest = distinctBy(passages, ({ asset, except }) => `${assetKey(asset)}\t${except}`).map((passage) => ({
    asset: passage.asset,
    except: [...new Set([...passage.except, ...names])],
    unconfirmed: unconfirmed || passage.unconfirmed,
  }));
  return alsoReading({ ...EMPTY, fields, rest }, frames);
}

/** The frames side by side. */
export function joined(frames: readonly Frame[]): Frame {
  return combined(frames, true);
}

/** The frames one below the other, their columns matched by name. */
export function stacked(frames: readonly Frame[]): Frame {
  return combined(frames, false);
}

/** What is left after a step that cannot be followed: the inputs, and nothing of their columns. */
export function obscured(...frames: readonly Frame[]): Frame {
  const { inputs } = alsoReading(EMPTY, frames);
  return { ...EMPTY, inputs, blind: inputs };
}
