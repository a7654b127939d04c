import { unreadable } from "../../source-kit/failure.ts";
import { addGap, closeAccount, openAccount } from "../../source-kit/frames/account.ts";
import type { Finding, ScanContext, SourceFile } from "../../source-kit/source.ts";
import { finish } from "./job.ts";
import { importsIn, moduleFinder, sqlFilesOf } from "./modules.ts";
import { type Program, readProgram } from "./notebook.ts";
import { follow, runLeftOver, TOUCHES_DATA } from "./run.ts";
import { unfollowedIn } from "./unfollowed.ts";
import type { Text } from "./values.ts";

export async function* readPythonFiles(files: readonly SourceFile[], context: ScanContext): AsyncIterable<Finding> {
  const programs = new Map<SourceFile, Program>();
  for (const file of files) {
    try {
      programs.set(file, readProgram(file, await file.text()));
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
  const sqlFiles = new Map<SourceFile, Map<string, Text>>();
  for (const file of entries) sqlFiles.set(file, await sqlFilesOf(file, programs.get(file)?.code ?? ""));
  const modules = follow(programs, entries, sqlFiles, context);
  for (const [file, { isNotebook, unread }] of programs) {
    const module = modules.get(file);
    const account = module?.job.account ?? openAccount();
    if (module) {
      const { asset } = module.job;
      runLeftOver(module);
      finish(module.job);
      for (const language of unread)
        addGap(account, "dynamic-sql", `Its cells in ${language} are not read.`, { file: file.path }, asset);
      if (account.claims.length + account.logic.length > 0)
        account.claims.push({ kind: "asset", asset, assetKind: isNotebook ? "notebook" : "job" });
    }
    if (account.claims.length + account.gaps.length > 0 || file.place === context.root)
      yield closeAccount(account, `file:${file.place}`, file.place);
  }
  const gaps = unfollowedIn(programs, context.root);
  if (gaps.length > 0) yield { kind: "account", scope: `python:${context.root}`, place: context.root, gaps };
}
