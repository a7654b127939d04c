/** A file's place among the migrations of one database. */
export interface Migration {
  /** The folder that they share. */
  readonly series: string;
  readonly version: readonly number[];
}

const IN_FOLDER =
  /^((?:.*\/)?(?:migrat\w*|upgrades?|evolutions|change(?:s|logs?|sets?))\/(?:[^/]+\/)*?)v?(\d+(?:[._-]\d+)*)/i;
const FLYWAY = /^(.*\/|)(?:V(\d+(?:[._]\d+)*)|R)__[^/]*$/;

/** Undefined where the path shows no version, as for a file that holds the present schema. */
export function migrationAt(file: string): Migration | undefined {
  const [, series, version] = FLYWAY.exec(file) ?? IN_FOLDER.exec(file) ?? [];
  if (series === undefined) return undefined;
  // Flyway runs a repeatable script, `R__views.sql`, after all that have a version.
  return { series, version: version?.split(/[._-]/).map(Number) ?? [Number.MAX_SAFE_INTEGER] };
}

/** Above 0 where the first is the later. */
function byVersion(one: Migration, other: Migration): number {
  const length = Math.max(one.version.length, other.version.length);
  const steps = Array.from({ length }, (_, at) => (one.version[at] ?? 0) - (other.version[at] ?? 0));
  return steps.find((step) => step !== 0) ?? 0;
}

/** Whether `file` is a later migration of the same database. */
export function isLater(file: string | undefined, own: Migration | undefined): boolean {
  const other = file === undefined || !own ? undefined : migrationAt(file);
  return own !== undefined && other?.series === own.series && byVersion(other, own) > 0;
}
