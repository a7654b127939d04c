import type { ScanContext, SourceFile } from "../../source-kit/source.ts";
import { examplesOf, type Finder, type Run, runsOf, scriptFinder } from "./callers.ts";
import { borrowedNames, isPipeline } from "./pipelines.ts";
import { clashingNames } from "./qualifiers.ts";
import type { Script } from "./script.ts";
import { sidecarFinder, type Targets, targetsOf } from "./targets.ts";

/** What the files of a scan say of each other. */
export interface Repository {
  readonly targets: Targets;
  readonly find: Finder;
  /** Tables that are named under more than one unknown qualifier, in lower case. */
  readonly clashing: ReadonlySet<string>;
  sidecarsOf(script: Script): SourceFile[];
  runsOf(script: Script): readonly Run[];
  /** Whether a program has read it with what only the program knows: its parameters, or its destination. */
  isRunByProgram(script: Script): boolean;
  /** Whether another file of a pipeline reads this table, and does not make it. */
  isReadElsewhere(name: string): boolean;
}

export async function repositoryOf(scripts: readonly Script[], context: ScanContext): Promise<Repository> {
  const files = context.around?.files ?? [];
  const find = scriptFinder(scripts);
  const [runs, examples] = [await runsOf(scripts, files, find), examplesOf(scripts)];
  const run = new Set(
    await context.around?.earlier((accounts) =>
      accounts.flatMap(({ logic = [] }) => logic.flatMap((one) => (one.kind === "sql" ? [one.evidence.file] : []))),
    ),
  );
  const hasPipeline = scripts.some(({ dialect, text }) => dialect === "databricks" && isPipeline(text));
  const borrowed = await borrowedNames(hasPipeline ? files : []);
  return {
    targets: targetsOf(scripts, context),
    find,
    clashing: clashingNames(scripts.map(({ text }) => text)),
    sidecarsOf: sidecarFinder(files, scripts),
    runsOf: (script) => runs.get(script) ?? [examples.get(script) ?? []].flat(),
    isRunByProgram: (script) => run.has(script.file.path) && (script.isBare() || script.text.includes("{")),
    isReadElsewhere: (name) => borrowed.has(name),
  };
}
