import type { Alteration } from "./alterations.ts";
import type { AssetKind, AssetName, StatedTraits } from "./assets.ts";
import type { Column, ColumnEdge } from "./columns.ts";
import type { WriteRules } from "./definitions.ts";
import type { Contract } from "./streams.ts";

export const BASES = ["declared", "observed", "inferred", "manual"] as const;

/** How a claim is known: from code or config, because it ran, by a rule of ours, or from a person. */
export type Basis = (typeof BASES)[number];

/** The record behind a claim. It holds no time and no run id: the ledger adds those, so that repeats are free. */
export interface Evidence {
  /** What the record is, in a few words: "dbt ref in model.shop.orders", "connector key table.include.list". */
  readonly record: string;
  readonly file?: string;
  readonly line?: number;
  /** The record itself: SQL, an ACL entry. Never a secret. */
  readonly text?: string;
  /** The line on which `text` starts, where that is not 1. */
  readonly textLine?: number;
  /** Where `text` was rendered from a template: the line of the file for each of its lines. See `packLines`. */
  readonly textLines?: string;
  readonly url?: string;
  readonly commit?: string;
}

/** The commit in which a scan found a file. It is no part of what the file says, so an unchanged file stays a repeat. */
export interface Commit {
  readonly id: string;
  readonly author?: string;
}

/** The asset exists, with these traits. */
export interface AssetClaim extends StatedTraits {
  readonly kind: "asset";
  readonly asset: AssetName;
  readonly assetKind?: AssetKind;
  /** Answers look through it, and keep its name in the evidence. */
  readonly temporary?: boolean;
  /**
   * Its id in a project that builds it under other names in other places: a dbt unique id.
   * Code that declares an asset, as Dagster's does, gives one too.
   */
  readonly projectId?: string;
}

export interface SchemaClaim {
  readonly kind: "schema";
  readonly asset: AssetName;
  readonly columns: readonly Column[];
  /** Only some columns are listed (documentation, an unexpanded star): they annotate, and expand no star. */
  readonly partial?: boolean;
  /**
   * How far the claim stands from the asset's definition; the nearest wins. 0, the default, is the definition or
   * the system's catalog. Each star that a schema is copied through adds 1, which also makes cycles settle.
   */
  readonly distance?: number;
  /** What a migration does to a table that is defined elsewhere. Migrations apply in the order of their files' names. */
  readonly migration?: { readonly file: string; readonly steps: readonly Alteration[] };
  /** The schemas of a topic's messages, from which the columns were read. */
  readonly contracts?: readonly Contract[];
  /** Their text and earlier versions, or a job's `RoutineText`, as JSON. It is stored apart, like an evidence's text. */
  readonly definition?: string;
  /** All of an asset's claims add to these, as a partition's DDL speaks of its parent. */
  readonly writeRules?: WriteRules;
}

/** The `distance` of a schema that is hearsay: what a reader saw, or a snapshot that may be older than the code. */
export const HEARSAY = 500;

export interface EdgeClaim {
  readonly kind: "edge";
  readonly from: AssetName;
  readonly to: AssetName;
  readonly via?: AssetName;
  readonly basis: Basis;
  /** Why this is no proof that data moves ("permission to write"). It makes the claim unconfirmed. */
  readonly doubt?: string;
  /** Every scan that finds `from` looks for it, so it is dormant as soon as one has missed it. */
  readonly polled?: boolean;
  /** An unfinished run added it to very many others. Of those, only the newest hold. */
  readonly passing?: true;
  /** Absent: unknown. Empty: known to be none. */
  readonly columns?: readonly ColumnEdge[];
  /** The columns of `from` that the text names, where a star or an unused step makes them differ from `columns`. */
  readonly named?: readonly string[];
  /** The columns of `to` that the statement of a job names, to fill them or to choose rows by. */
  readonly touches?: readonly string[];
  /** The columns of `to` that a frame's write fills from no input, and which `columns` therefore lacks. */
  readonly constants?: readonly string[];
  /** Of the part of a write that its columns do not tell: its code, or what its star leaves out. It shows an edit. */
  readonly digest?: string;
  /** A digest of the steps of a write whose columns are followed. It shows an edit that leaves those as they are. */
  readonly steps?: string;
  /** Temporary tables that were looked through. */
  readonly through?: readonly string[];
  readonly evidence: Evidence;
}

/** Two names are one asset. */
export interface SameClaim {
  readonly kind: "same";
  readonly asset: AssetName;
  readonly as: AssetName;
}

/** The asset was dropped, or came to be by the renaming of another. Neither is a write, nor a merge. */
export interface LifecycleClaim {
  readonly kind: "lifecycle";
  readonly asset: AssetName;
  readonly change: "drop" | "rename";
  readonly previous?: AssetName;
}

export type Claim = AssetClaim | SchemaClaim | EdgeClaim | SameClaim | LifecycleClaim;

/** The asset that a claim is about. A partial report replaces claims subject by subject. */
export function subjectOf(claim: Claim): AssetName {
  return claim.kind === "edge" ? claim.to : claim.asset;
}
