import type { Causes } from "./cause.ts";

const WRITE_CATALOG = 'Run "dbt docs generate" to write it, or with dbt 2 "dbt compile --write-catalog".';

export const DBT_CAUSES = {
  "dbt-other-side": {
    kind: "unsupported",
    text: "The side of is_incremental() that dbt did not compile could not be read.",
    remedy: "Scan the project's folder, with its packages installed.",
    many: "incremental dbt models have a side that was not read",
  },
  "dbt-manifest-broken": {
    kind: "read",
    text: "Cannot read this dbt manifest: {cause}.",
    remedy: 'Run "dbt compile" to write it again.',
  },
  "dbt-manifest-version": {
    kind: "unsupported",
    text: "This is a v{version} manifest, and v{oldest} to v{newest} are supported. It was read as far as its fields are the same.",
    remedy: "Scan the project's folder.",
  },
  "dbt-catalog-broken": { kind: "read", text: "Cannot read this dbt catalog: {cause}.", remedy: WRITE_CATALOG },
  "dbt-catalog-missing": {
    kind: "no-schema",
    text: "No catalog.json lies beside this manifest, so the columns of sources and seeds are known only where another source gives them.",
    remedy: WRITE_CATALOG,
  },
  "dbt-catalog-partial": { kind: "no-schema", text: "dbt could not list every table: {cause}" },
  "dbt-cloud-catalog-missing": {
    kind: "no-schema",
    text: "No production job has made a catalog, so the columns of sources and seeds are unknown.",
    remedy: 'Turn on "Generate docs on run" in one.',
  },
  "dbt-results-broken": { kind: "read", text: "Cannot read these dbt results: {cause}." },
  "dbt-artifact-alone": {
    kind: "read",
    text: "This dbt artifact is read with its manifest.json.",
    remedy: "Scan a folder that holds both.",
  },
  "dbt-node-broken": {
    kind: "read",
    text: "Skipped {id}: {cause}.",
    remedy: 'Mend it. "dbt parse" says what is wrong.',
    many: "dbt nodes were skipped",
  },
  "dbt-missing-node": {
    kind: "read",
    text: "{id} depends on {parent}, which the manifest does not describe.",
    remedy: "If that is of another project, scan the two together.",
    many: "dbt nodes depend on one that is not described",
  },
  "dbt-lost-ref": {
    kind: "unknown-producer",
    text: "{call} names nothing that the project or its installed packages define and enable.",
    remedy: 'If it is of a package, run "dbt deps" and scan again. If it is of another project, scan the two together.',
    many: "dbt nodes refer to one that is not defined",
  },
  "dbt-namesake": {
    kind: "read",
    text: "{path} defines a node of the same name, which dbt refuses. Its SQL is not followed.",
    remedy: "Rename or disable one of the two.",
    many: "dbt nodes are defined twice",
  },
  "dbt-seed-header": {
    kind: "no-schema",
    text: "The seed's first row does not split into a name for each column, so its columns are not known.",
    remedy: "Start the file with its header, and set the seed's `delimiter` if that is no comma.",
    many: "dbt seeds have no header that fits their rows",
  },
  "dbt-edited": {
    kind: "read",
    text: "{path} {change} since the manifest was written.",
    remedy: 'Check the project\'s folder, or run "dbt compile" and check again.',
    many: "dbt models are newer than their manifest",
  },
  "dbt-uncompiled": {
    kind: "no-column-lineage",
    text: "{id} has no compiled SQL in this manifest.",
    remedy: 'For its columns, scan the project\'s folder, or run "dbt compile" and scan again.',
    many: "dbt models have no compiled SQL",
  },
  "dbt-python": {
    kind: "no-column-lineage",
    text: "{id} is a Python model, so only its tables are known.",
    many: "dbt models are in Python, so only their tables are known",
  },
  "dbt-semantic-field": {
    kind: "no-column-lineage",
    text: "{id} filters or groups by {fields}, which no semantic model that it can reach has.",
    many: "dbt metrics use a field that was not found",
  },
  "dbt-lost-input": {
    kind: "unknown-producer",
    text: "{id} is built on {inputs}, which is no measure or metric of the project.",
    remedy: 'If it is of a package, run "dbt deps" and scan again.',
    many: "dbt metrics are built on a measure or metric that is not defined",
  },
  "dbt-exports": {
    kind: "unsupported",
    text: "{id} has exports, and only dbt Cloud knows whether it writes them.",
    remedy: "Add dbt Cloud as a source.",
    many: "saved queries have exports that are not followed",
  },
  "dbt-hook": {
    kind: "unsupported",
    text: "A hook of {id} moves rows between tables, and is not followed.",
    many: "dbt models have a hook that moves rows",
  },
  "dbt-operation": { kind: "unsupported", text: "{id} moves rows between tables, and is not followed." },
  "dbt-routine": {
    kind: "unsupported",
    text: "A hook of {id} creates a function or a procedure, which is not followed.",
    many: "dbt hooks create a function or a procedure",
    onlyIfMentioned: true,
  },
  "dbt-materialization": {
    kind: "unsupported",
    text: "The project's materialization {name} is not followed. Its models are taken to hold what their queries give.",
    many: "materializations of a dbt project are not followed",
    onlyIfMentioned: true,
  },
  "dbt-macro-runs": {
    kind: "unsupported",
    text: "The macro {name} sends statements that move rows or create a routine, which are not followed.",
    many: "dbt macros send statements that are not followed",
    onlyIfMentioned: true,
  },
  "dbt-side-code": {
    kind: "unsupported",
    text: "{path} is an analysis or a function, and what it reads is not followed.",
    many: "dbt analyses and functions name known assets",
    onlyIfMentioned: true,
  },
} as const satisfies Causes;
