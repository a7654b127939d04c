import { posix } from "node:path";
import type { AssetName } from "../../model/assets.ts";
import { gap } from "../../model/gaps.ts";
import { groupBy } from "../../model/grouping.ts";
import { digestOfProgram, mentionsIn } from "../../model/mentions.ts";
import { sparkApplication } from "../../model/sameness.ts";
import { unreadable } from "../../source-kit/failure.ts";
import { closeAccount, type OpenAccount, openAccount } from "../../source-kit/frames/account.ts";
import { assetKey } from "../../source-kit/frames/frame.ts";
import type { Finding, ScanContext, SourceFile } from "../../source-kit/source.ts";
import { FLINK_SIGN, touchesData } from "../code/signs.ts";
import { borrowedNames, isPipeline } from "../sql/pipelines.ts";
import { projectOf } from "../sqlmesh/project.ts";
import { finish } from "./job.ts";
import { runLeftOver } from "./left-over.ts";
import { importsIn, moduleFinder } from "./modules.ts";
import { type Program, readProgram } from "./notebook.ts";
import { follow, TOUCHES_DATA } from "./run.ts";
import { sqlFinder } from "./sql-files.ts";
import { givenAway, unfollowedIn } from "./unfollowed.ts";

/** A file whose tasks or assets do all its work is no job itself. */
function isUsed(job: AssetName, { claims, logic, gaps }: OpenAccount): boolean {
  const ends = claims.flatMap((claim) => (claim.kind === "edge" ? [claim.from, claim.to, claim.via] : []));
  const runners = logic.map((one) => one.kind === "sql" && one.via);
  return (
    [...ends, ...runners].includes(job) || (claims.length + logic.length > 0 && gaps.some(({ about }) => about === job))
  );
}

function signBlindWrites({ claims, gaps }: OpenAccount, code: string): void {
  const blind = new Set(gaps.flatMap((one) => (one.code === "python-columns" && one.about ? assetKey(one.about) : [])));
  const digest = blind.size > 0 ? digestOfProgram(code) : undefined;
  for (const [at, claim] of claims.entries())
    if (claim.kind === "edge" && !claim.columns && blind.has(assetKey(claim.to))) claims[at] = { ...claim, digest };
}

export async function* readPythonFiles(files: readonly SourceFile[], context: ScanContext): AsyncIterable<Finding> {
  const programs = new Map<SourceFile, Program>();
  let borrowed: Set<string> | undefined;
  for (const file of files) {
    try {
      const program = readProgram(file, await file.text());
      const project = /^@model\(/m.test(program.code) ? await projectOf(file, context, "ansi") : undefined;
      if (isPipeline(program.code)) borrowed ??= await borrowedNames(context.around?.files ?? []);
      programs.set(file, { ...program, warehouse: project?.warehouse, borrowed });
    } catch (error) {
      yield unreadable(file, error);
    }
  }
  const find = moduleFinder([...programs.keys()]);
  const touching = new Set(
    [...programs].flatMap(([file, { code, unread }]) => (unread.length > 0 || TOUCHES_DATA.test(code) ? file : [])),
  );
  const entries = [...programs].flatMap(([file, { code }]) => {
    return touching.has(file) || importsIn(code).some((name) => touching.has(find(name, file) ?? file)) ? file : [];
  });
  const codes = entries.map((file) => [file, programs.get(file)?.code ?? ""] as const);
  const modules = follow(programs, entries, await sqlFinder(codes, context.around), context);
  // spark-submit names an application for its script, unless the script does. Scripts that share a name are not one job.
  const applicationOf = (file: SourceFile): string | undefined =>
    modules.get(file)?.job.application ??
    (/\bSparkSession\b/.test(programs.get(file)?.code ?? "") ? posix.basename(file.path) : undefined);
  const applications = groupBy(programs.keys(), applicationOf);
  for (const [file, { code, isNotebook, unread }] of programs) {
    const module = modules.get(file);
    const account = module?.job.account ?? openAccount();
    if (module) {
      const { asset } = module.job;
      if (!FLINK_SIGN.test(code)) runLeftOver(module, code);
      finish(module.job);
      signBlindWrites(account, code);
      const mentions = unread.length > 0 ? mentionsIn(await file.text(), "sql") : undefined;
      for (const language of unread)
        account.gaps.push(gap("python-cells", { language }, { file: file.path, about: asset, mentions }));
      if (account.claims.length + account.logic.length > 0) account.gaps.push(...givenAway(file, module.job));
      if (isUsed(asset, account)) {
        account.claims.push({ kind: "asset", asset, assetKind: isNotebook ? "notebook" : "job" });
        const name = applicationOf(file);
        if (name && applications.get(name)?.length === 1)
          account.claims.push({ kind: "same", asset, as: sparkApplication(name) });
      }
    }
    account.gaps.push(...unfollowedIn(file, code, context.root));
    if (account.claims.length + account.gaps.length > 0 || file.place === context.root)
      yield closeAccount(account, `file:${file.place}`, file.place);
  }
  const clients = [...programs].flatMap(([file, { code }]) => (touchesData(file, code) ? file : []));
  if (clients.length > 0) yield* (await import("../code/read.ts")).readCode(clients, context);
}
