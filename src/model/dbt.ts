/** A table or view as dbt knows it. A part that the project's files do not tell is absent. */
export interface DbtRelation {
  readonly database?: string;
  readonly schema?: string;
  readonly identifier: string;
  /** How it is written in SQL. The logic's `tables` ties that to an asset. */
  readonly text: string;
}

/** What the templates of one dbt package can see. */
export interface DbtPackage {
  readonly package: string;
  /** The project that has installed the package, or is it. */
  readonly root: string;
  /** `name`, `type`, `database` and `schema`, as far as they are known. Never a credential. */
  readonly target: Readonly<Record<string, string>>;
  readonly vars: Readonly<Record<string, unknown>>;
  /** The text of each macro, by its package and its name. */
  readonly macros: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** By a macro's namespace, the packages in which `adapter.dispatch` looks for it. */
  readonly dispatch?: Readonly<Record<string, readonly string[]>>;
}

/** A model, seed, snapshot or source, with fields that are named as in a manifest. */
export interface DbtGraphNode extends Readonly<Record<string, unknown>> {
  readonly unique_id: string;
  readonly resource_type: string;
}

/** All that it takes to render one model, but for the columns of the tables that it asks about. */
export interface DbtModel extends DbtPackage {
  readonly id: string;
  readonly name: string;
  readonly path?: string;
  readonly config: Readonly<Record<string, unknown>>;
  readonly self: DbtRelation;
  /** What each `ref` and `source` stands for, by `referenceKey`. */
  readonly relations: Readonly<Record<string, DbtRelation>>;
  /** The nodes and sources that it finds in dbt's `graph`. Without them, `graph` is unknown. */
  readonly graph?: readonly DbtGraphNode[];
  /** What dbt selects beside a snapshot's own columns. */
  readonly snapshotColumns?: readonly string[];
  /** The SQL that dbt made of it. Rendering then only adds the other side of `is_incremental()`. */
  readonly compiled?: string;
  /** Why dbt may not build it. It makes the edges unconfirmed. */
  readonly doubt?: string;
  /** Variables that the project leaves to their defaults, and that make it read further tables when they are set. */
  readonly switches?: readonly string[];
}

/** The settings that name columns which a node's own query must give. Each is a property of its asset. */
export const COLUMN_SETTINGS = ["unique_key", "check_cols", "partition_by", "cluster_by", "event_time"] as const;

export const SWITCHED_OFF = "it is read only when a variable is set";

export type DbtReference =
  | { readonly kind: "ref"; readonly name: string; readonly package?: string; readonly version?: string }
  | { readonly kind: "source"; readonly name: string; readonly source: string };

export function referenceKey(reference: DbtReference): string {
  if (reference.kind === "source") return `source('${reference.source}', '${reference.name}')`;
  const { package: owner, name, version } = reference;
  return `ref(${owner ? `'${owner}', ` : ""}'${name}'${version ? `, v=${version}` : ""})`;
}
