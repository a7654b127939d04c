import type { AssetName } from "./assets.ts";

export const GAP_KINDS = [
  /** A source could not be reached, or refused. */
  "source",
  /** A file or record could not be read. */
  "read",
  "parse",
  "limit",
  "dynamic-sql",
  "unexpanded-star",
  "ambiguous-column",
  "unknown-column",
  "ambiguous-name",
  /** Table lineage is known and column lineage is not. */
  "no-column-lineage",
  "no-schema",
  "unknown-producer",
  /** A connector, transform or construct that Headwater cannot follow. */
  "unsupported",
  /** Name patterns, or a rejected edge, leave neighbours out. */
  "excluded",
  /** An event's time cannot be right. */
  "clock",
  /** The question reaches back past the retention. */
  "history",
] as const;

export type GapKind = (typeof GAP_KINDS)[number];

/** Something that Headwater knows it does not know. */
export interface Gap {
  readonly kind: GapKind;
  /** The cause, and what to do about it. It does not repeat the file and line. */
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
  /** The asset whose lineage is incomplete. A gap about no asset could hide any edge, so every answer names it. */
  readonly about?: AssetName;
}

/** Whether the gap could hide an edge from any asset at all, so that every answer about readers must name it. */
export function hidesReaders(gap: Gap): boolean {
  return !gap.about || hidesClaims(gap) || gap.kind === "dynamic-sql";
}

/** Whether the gap means that its report may have left claims out. */
export function hidesClaims(gap: Gap): boolean {
  return gap.kind === "source" || gap.kind === "read" || gap.kind === "parse" || gap.kind === "limit";
}

/** The gap's message, after the file, line and asset that it is about. */
export function describeGap({ message, file, line, about }: Omit<Gap, "kind">): string {
  const where = file && line !== undefined ? `${file}:${line}` : file;
  return [where, about?.name !== file && about?.name, message].filter(Boolean).join(": ");
}
