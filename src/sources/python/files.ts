import { unreadable } from "../../source-kit/failure.ts";
import { surroundingsOf } from "../../source-kit/files/texts.ts";
import {
  type FileName,
  type FileText,
  type Finding,
  type Pause,
  type ScanContext,
  type SourceFile,
  settingsOf,
} from "../../source-kit/source.ts";
import { touchesData } from "../code/signs.ts";
import { borrowedNames, isPipeline } from "../sql/pipelines.ts";
import { projectOf } from "../sqlmesh/project.ts";
import { importsIn, moduleFinder } from "./modules.ts";
import { type Program, readProgram } from "./notebook.ts";
import { TOUCHES_DATA } from "./signs.ts";
import { type Code, sqlFilesOf } from "./sql-files.ts";
import { followOnThread, isWorthAThread } from "./thread.ts";

/** The programs that touch data, and those that import one of them. */
function entriesAmong(programs: ReadonlyMap<FileText, Program>): FileText[] {
  const find = moduleFinder([...programs.keys()]);
  const touching = new Set<FileName>(
    [...programs].flatMap(([file, { code, unread }]) => (unread.length > 0 || TOUCHES_DATA.test(code) ? file : [])),
  );
  return [...programs].flatMap(([file, { code }]) => {
    return touching.has(file) || importsIn(code).some((name) => touching.has(find(name, file) ?? file)) ? file : [];
  });
}

export async function* readPythonFiles(
  files: readonly SourceFile[],
  context: ScanContext,
): AsyncIterable<Finding | Pause> {
  const around = context.around ?? surroundingsOf([]);
  const programs = new Map<FileText, Program>();
  const codes = new Map<FileText, Code>();
  let borrowed: Set<string> | undefined;
  for (const file of files) {
    try {
      const { path, place, extension } = file;
      const read = { path, place, extension, text: await file.text() };
      const program = readProgram(file, read.text);
      const project = /^@model\(/m.test(program.code) ? await projectOf(file, context, "ansi") : undefined;
      if (isPipeline(program.code)) borrowed ??= await borrowedNames(around.files);
      programs.set(read, { ...program, warehouse: project?.warehouse, borrowed });
      codes.set(read, { file, code: program.code });
    } catch (error) {
      yield unreadable(file, error);
    }
  }
  const entries = entriesAmong(programs);
  const run = entries.flatMap((file) => codes.get(file) ?? []);
  const { fits, beside } = await sqlFilesOf(run);
  const texts = await around.texts(fits);
  const { root, signal, threads, versions = {} } = context;
  const all = {
    programs,
    entries,
    sqlFiles: [...texts.all, ...beside],
    settings: settingsOf(context),
    root,
  };
  const size = run.reduce((sum, { code }) => sum + code.length, 0);
  const others = around.size - files.length;
  const aside = isWorthAThread(size, others, threads) ? followOnThread(all, signal) : undefined;
  if (aside) yield { kind: "pause" };
  const { accounts, sought } = (await aside) ?? (await import("./accounts.ts")).followPrograms(all, versions);
  texts.sought(sought);
  yield* accounts;
  const clients = [...codes.values()].flatMap(({ file, code }) => (touchesData(file, code) ? file : []));
  if (clients.length > 0) yield* (await import("../code/read.ts")).readCode(clients, context, accounts);
}
