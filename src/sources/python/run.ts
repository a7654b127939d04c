import { messageOf } from "../../model/failure.ts";
import { gap } from "../../model/gaps.ts";
import { once } from "../../model/once.ts";
import { openAccount } from "../../source-kit/frames/account.ts";
import { platformOf, warehouseOf } from "../../source-kit/names/warehouse.ts";
import type { FileName, Settings } from "../../source-kit/source.ts";
import { acrossVersions } from "../../source-kit/versions.ts";
import { isPipeline } from "../sql/pipelines.ts";
import { INTERPRETER } from "./interpreter.ts";
import { isDatabase, type Job } from "./job.ts";
import { importsIn, moduleFinder } from "./modules.ts";
import type { Program } from "./notebook.ts";
import type { Calls, Session } from "./scope.ts";
import { TOUCHES_DATA } from "./signs.ts";
import { isSql } from "./sql.ts";
import type { SqlFinder } from "./sql-files.ts";
import { execute } from "./statements.ts";
import { parsePython } from "./syntax.ts";
import type { Definition, Statement } from "./tree.ts";
import { type Text, textsOf, type Value } from "./values.ts";

const MOST_STEPS = 300_000;
const SMALL_MODULE = 5000;

export interface Module {
  readonly file: FileName;
  readonly job: Job;
  readonly names: Map<string, Value>;
  readonly functions: Map<Definition, () => void>;
  readonly texts: Set<Text>;
  readonly calls: Calls;
  readonly imported: Set<Module>;
  statements: readonly Statement[];
  steps: number;
  /** The task or asset whose function is being followed. */
  part?: Job;
}

function jobOf(file: FileName, { code, warehouse: own, borrowed }: Program, settings: Settings, ran: Set<string>): Job {
  const products = new Set(
    importsIn(code)
      .map((name) => platformOf(name))
      .filter((one) => isDatabase(one) && one !== "spark"),
  );
  const warehouse = own ?? warehouseOf({ product: products.size === 1 ? [...products][0] : undefined }, settings);
  const asset = { namespace: "python", name: file.path, job: true } as const;
  return {
    asset,
    file: { path: file.path, code },
    account: openAccount(),
    settings,
    warehouse,
    views: Object.create(null),
    reads: [],
    queries: new Map(),
    landed: new Set(),
    feeds: new Map(),
    filled: [],
    ran,
    isPipeline: isPipeline(code),
    borrowed,
    ways: new Map(),
    given: new Map(),
    called: new Set(),
    writes: new Map(),
  };
}

const treeOf = acrossVersions<ReturnType<typeof parsePython>>();

function runProgram({ code }: Program, module: Module, session: Session, versions: object): void {
  const { file, job, names } = module;
  const { statements, fault: line } = treeOf(versions, file.place, code, () => parsePython(code));
  module.statements = statements;
  execute(statements, { session, names, file: file.path, returned: [] });
  if (!line) return;
  const fromFault = code
    .split("\n")
    .slice(Math.max(0, line - 5))
    .join("\n");
  if (TOUCHES_DATA.test(fromFault)) job.account.gaps.push(gap("python-syntax", {}, { file: file.path, line }));
}

/** Runs the entries, and whatever they import. A file is parsed once for all calls with the same `versions`. */
export function follow(
  programs: ReadonlyMap<FileName, Program>,
  entries: readonly FileName[],
  sqlFile: SqlFinder,
  settings: Settings,
  versions: object,
): Map<FileName, Module> {
  const find = moduleFinder([...programs.keys()]);
  const entered = new Set(entries);
  const isSmall = (file: FileName): boolean => (programs.get(file)?.code.length ?? 0) < SMALL_MODULE;
  const byPath = new Map([...programs.keys()].map((file) => [file.path, file]));
  const [modules, ran] = [new Map<FileName, Module>(), new Set<string>()];
  const calls: Calls = {
    counts: new Map(),
    active: new Set(),
    withData: new Set(),
    homes: new Map(),
    callees: new Map(),
  };
  const running: Module[] = [];
  const [assetKeys, waiting]: [Map<string, Value>, [Module, () => void][]] = [new Map(), []];
  /** What a function does belongs to the file that is being run, wherever the function is defined. */
  const runAs = (module: Module, work: () => void): void => {
    running.push(module);
    module.steps = 0;
    try {
      work();
    } catch (error) {
      module.job.account.gaps.push(gap("python-stopped", { cause: messageOf(error) }, { file: module.file.path }));
    }
    running.pop();
  };
  const load: (file: FileName) => Module | undefined = once((file: FileName) => {
    const program = programs.get(file);
    if (!program) return undefined;
    const module: Module = {
      file,
      job: jobOf(file, program, settings, ran),
      names: new Map(),
      functions: new Map(),
      texts: new Set(),
      calls,
      imported: new Set(),
      statements: [],
      steps: 0,
    };
    modules.set(file, module);
    const current = (): Module => running.at(-1) ?? module;
    const session: Session = {
      interpreter: INTERPRETER,
      calls,
      get job() {
        return current().part ?? current().job;
      },
      within(job, work) {
        const holder = current();
        const before = holder.part;
        holder.part = job;
        try {
          return work();
        } finally {
          holder.part = before;
        }
      },
      assetKeys,
      later: (work) => void waiting.push([current(), work]),
      step() {
        if (++current().steps > MOST_STEPS) throw new Error(`that takes more than ${MOST_STEPS} steps`);
      },
      module(name, from) {
        const found = find(name, byPath.get(from) ?? file);
        // Settings and steps lie near the code that uses them. Whole libraries are not followed.
        if (!found || !(entered.has(found) || entered.has(file) || isSmall(found))) return undefined;
        const loaded = load(found) ?? modules.get(found);
        if (loaded) module.imported.add(loaded);
        return loaded?.names;
      },
      defined: (definition, run) => void module.functions.set(definition, run),
      handed(value) {
        if (value.kind === "text" && value.at?.file === file.path && textsOf(value).some(isSql))
          module.texts.add(value);
      },
      fileText: (path) => sqlFile(path, current().file) ?? sqlFile(path, file),
    };
    runAs(module, () => runProgram(program, module, session, versions));
    return module;
  }, undefined);
  const catchUp = (): void => {
    for (let next = waiting.shift(); next; next = waiting.shift()) runAs(...next);
  };
  for (const file of entries) load(file);
  catchUp();
  // Functions that nothing calls come first, since they may give the others their arguments.
  const codes = [...modules.keys()].map((file) => programs.get(file)?.code ?? "");
  const mentioned = new Set(codes.flatMap((code) => code.match(/(?<!def )\b\w+(?=\()/g) ?? []));
  for (const isMentioned of [false, true])
    for (const module of entries.flatMap((file) => modules.get(file) ?? []))
      for (const [definition, run] of module.functions)
        if (!calls.counts.has(definition) && mentioned.has(definition.name) === isMentioned) {
          runAs(module, run);
          catchUp();
        }
  return modules;
}
