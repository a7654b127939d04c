import type { Command } from "commander";
import { count } from "../model/count.ts";
import { type InitResult, initInput, type SourceTests, sourceTestInput } from "../operations/scan/set-up.ts";
import { addCommand, EXIT_FOUND, printAnswer, withHeadwater } from "./command.ts";
import { bold, dim, warning } from "./terminal.ts";
import { indent, type Lines, table } from "./text/layout.ts";

function initLines({ file, written, text, sources }: InitResult): Lines {
  if (!written) return [text.trimEnd()];
  const rows = sources.map(({ type, path, files }) => [
    bold(type),
    path,
    files > 0 ? count(files, "file") : "nothing known yet",
  ]);
  return [`Wrote ${file}.`, indent(table(rows)), 'Next, run "headwater scan".'];
}

function testLines({ sources }: SourceTests): Lines {
  return sources.map(({ name, type, needs }) => [
    `${bold(name)} ${dim(type)}`,
    indent(
      needs.map(({ need, problem, optional }) =>
        problem ? [`${warning(optional ? "lacking" : "failed ")}  ${need}`, `         ${problem}`] : `ok       ${need}`,
      ),
    ),
  ]);
}

export function addInit(program: Command): void {
  const spec = {
    name: "init",
    summary: "Look at a folder and write a headwater.yaml for what is in it",
    example: "init",
  };
  addCommand(program, { ...spec, input: initInput, positional: ["folder"] }, async (input, globals) =>
    printAnswer(await withHeadwater(globals, (headwater) => headwater.init(input)), globals, initLines),
  );
}

export function addSourceTest(program: Command): void {
  const spec = {
    name: "sources test",
    summary: "Try each source's connection from here, and name any permission that it lacks",
    example: "sources test warehouse",
  };
  addCommand(program, { ...spec, input: sourceTestInput, positional: ["source"] }, async (input, globals) => {
    const tests = await withHeadwater(globals, (headwater) => headwater.testSources(input));
    await printAnswer(tests, globals, testLines);
    if (tests.verdict === "fail") process.exitCode = EXIT_FOUND;
  });
}
