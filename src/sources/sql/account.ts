import { posix } from "node:path";
import type { AssetName } from "../../model/assets.ts";
import type { Claim } from "../../model/claims.ts";
import { type Dialect, platformOfDialect } from "../../model/dialects.ts";
import type { Gap } from "../../model/gaps.ts";
import { distinctBy } from "../../model/grouping.ts";
import type { SqlLogic } from "../../model/logic.ts";
import { tableIn, type Warehouse } from "../../source-kit/names/warehouse.ts";
import type { Finding, ScanContext, Settings } from "../../source-kit/source.ts";
import { type Run, withoutIncludes } from "./callers.ts";
import { namesakesInProject } from "./database-projects.ts";
import { isPipeline, sharingTemporaries, withoutLive } from "./pipelines.ts";
import { keptApart, namesakeOfTarget } from "./qualifiers.ts";
import { includesOf, rendered } from "./rendering.ts";
import type { Repository } from "./repository.ts";
import type { Script } from "./script.ts";
import { claimsOfSidecar, readSidecars, type Sidecar } from "./sidecars.ts";
import type { Target } from "./targets.ts";
import { type Variables, withVariables } from "./variables.ts";

/** What templates call the parts of their own table's name, from the last. */
const OWN_NAME = [
  ["table", "table_name", "table_id"],
  ["schema", "dataset", "dataset_id"],
  ["database", "project", "project_id"],
];

function warehouseOf(dialect: Dialect, { namespace, database, schema }: Settings): Warehouse {
  return { dialect, namespace: namespace ?? platformOfDialect(dialect), database, schema };
}

export function assetOf(parts: readonly string[], dialect: Dialect, settings: Settings): AssetName {
  return tableIn(warehouseOf(dialect, settings), parts);
}

function variablesOf(home: readonly string[], run: Run | undefined, settings: Settings): Variables {
  const own = home.toReversed().flatMap((part, at) => OWN_NAME[at]?.map((name) => [name, part] as const) ?? []);
  const stated = Object.entries(settings.variables ?? {}).map(([name, value]) => [name.toLowerCase(), value] as const);
  // What a person has set comes before a comment's example, but a real caller knows best.
  const [example, caller] = run?.isExample ? [run.variables, []] : [[], run?.variables ?? []];
  return new Map([...own, ...example, ...stated, ...caller]);
}

function targetOf(script: Script, run: Run | undefined, sidecar: Sidecar, repository: Repository): Target | undefined {
  if (!script.isBare()) return undefined;
  if (run?.table) return { parts: run.table, by: "its table named by the command", inferred: run.isExample };
  return sidecar.table
    ? { parts: sidecar.table, by: "its table named beside it" }
    : repository.targets.byScript.get(script);
}

interface Reading {
  readonly script: Script;
  readonly sidecar: Sidecar;
  readonly includes: Readonly<Record<string, string>>;
  /** The whole names of the objects that another database project has too. */
  readonly namesakes: readonly (readonly string[])[];
  readonly repository: Repository;
  readonly settings: Settings;
}

interface Said {
  readonly logic: readonly SqlLogic[];
  readonly claims: readonly Claim[];
  readonly gaps: readonly Gap[];
}

function jobOf({ file }: Script): AssetName {
  return { namespace: "sql-files", name: file.path, job: true };
}

/** A sidecar speaks of the one table that its script builds. That of a query with no table speaks of the query. */
function claimsBeside({ script, sidecar }: Reading, warehouse: Warehouse, into: AssetName | undefined): Claim[] {
  if (into) return [{ kind: "asset", asset: into, assetKind: "table" }, ...claimsOfSidecar(sidecar, into)];
  if (sidecar.owners.length + sidecar.columns.length === 0 && !sidecar.description) return [];
  if (script.isBare()) return claimsOfSidecar({ ...sidecar, columns: [] }, jobOf(script));
  const [created, ...more] = distinctBy(script.tables().created, String);
  const parts = created && more.length === 0 ? created : undefined;
  return parts ? claimsOfSidecar(sidecar, tableIn(warehouse, parts)) : [];
}

/** The script as one caller runs it, or as it stands. */
function readRun(reading: Reading, run?: Run): Said {
  const { script, sidecar, includes, namesakes, repository, settings } = reading;
  const { file, dialect } = script;
  const target = targetOf(script, run, sidecar, repository);
  // A query that lies at its table's path runs in that table's schema.
  const home = repository.targets.homeOf(file) ?? (target?.isByPath ? target.parts : []);
  const [database, schema] = [settings.database ?? home.at(-3), settings.schema ?? run?.schema ?? home.at(-2)];
  const warehouse = warehouseOf(dialect, { ...settings, database, schema });
  const into = target && tableIn(warehouse, target.parts);
  const written = withoutIncludes(script, repository.find);
  const { texts, gaps } = rendered(
    written,
    { variables: settings.variables, includes },
    { file: file.path, about: into },
  );
  const claims = claimsBeside(reading, warehouse, into);
  const logic = texts.map(({ sql, lines }): SqlLogic => {
    const filled = withVariables(sql, variablesOf(home, run, settings)).text;
    const isExample = run?.isExample && filled !== withVariables(sql, variablesOf(home, undefined, settings)).text;
    const { text, names } =
      dialect === "databricks" && isPipeline(filled)
        ? sharingTemporaries(withoutLive(filled), repository.isReadElsewhere)
        : { text: filled, names: [] };
    for (const name of names) claims.push({ kind: "asset", asset: tableIn(warehouse, [name]), temporary: true });
    const tables = {
      ...keptApart(text, file.path, repository.clashing),
      ...(target?.isByPath && namesakeOfTarget(text, file.path, target.parts)),
    };
    for (const parts of namesakes) tables[parts.slice(1).join(".").toLowerCase()] = tableIn(warehouse, parts);
    const record = ["SQL file", (isExample || !run?.isExample) && run?.by, target?.by].filter(Boolean).join(", ");
    return {
      kind: "sql",
      text,
      ...(lines && { lines }),
      ...warehouse,
      ...(into && { into }),
      ...(Object.keys(tables).length > 0 && { tables }),
      reader: jobOf(script),
      basis: target?.inferred || isExample ? "inferred" : "declared",
      evidence: { record, file: file.path },
    };
  });
  return { logic, claims, gaps };
}

/** What one SQL file says. An empty account ends what the file said before. */
export async function accountOf(script: Script, repository: Repository, settings: ScanContext): Promise<Finding> {
  const { file, text } = script;
  const account = { kind: "account", scope: `file:${file.place}`, place: file.place } as const;
  if (text.trim() === "" || repository.isRunByProgram(script)) {
    // By this the scan knows that the file was read, though its own account is empty.
    await file.beside(posix.basename(file.place));
    return { ...account, logic: [] };
  }
  const [sidecar, includes] = [await readSidecars(file, repository.sidecarsOf(script)), await includesOf(file, text)];
  const namesakes = settings.database ? [] : await namesakesInProject(file, text, settings.around);
  const reading = { script, sidecar, includes, namesakes, repository, settings };
  const runs = repository.runsOf(script);
  const all = runs.length > 0 ? runs.map((run) => readRun(reading, run)) : [readRun(reading)];
  const logic = all.flatMap((one) => one.logic);
  const claims = all.flatMap((one) => one.claims);
  const gaps = distinctBy([...sidecar.gaps, ...all.flatMap((one) => one.gaps)], (one) => JSON.stringify(one));
  return {
    ...account,
    logic: logic.length > 1 ? distinctBy(logic, (one) => `${one.into?.name}\t${one.schema}\t${one.text}`) : logic,
    ...(claims.length > 0 && { claims }),
    ...(gaps.length > 0 && { gaps }),
  };
}
