import type { Command } from "commander";
import { z } from "zod";
import { count } from "../../model/count.ts";
import { isOperationKey, OPERATIONS, type OperationKey, type OutputOf } from "../../operations/all.ts";
import type { Operation } from "../../operations/operation.ts";
import { addCommand, EXIT_FOUND, type Globals, printAnswer, withHeadwater } from "../command.ts";
import { print, printable, warn } from "../terminal.ts";
import { TEXT } from "../text/index.ts";

/** An answer that is a file in some format. */
const fileShape = z.object({ format: z.string(), text: z.string(), gaps: z.array(z.unknown()) });

const failedShape = z.object({ verdict: z.literal("fail") });

async function ask<K extends OperationKey>(key: K, input: unknown, globals: Globals): Promise<void> {
  // The store or server has run this very operation, whose output schema types the result.
  const answer = (await withHeadwater(globals, (headwater) => headwater.call(OPERATIONS[key], input))) as OutputOf<K>;
  if (failedShape.safeParse(answer).success) process.exitCode = EXIT_FOUND;
  const file = fileShape.safeParse(answer).data;
  if (!file || (globals.json && file.format !== "openlineage")) return printAnswer(answer, globals, TEXT[key]);
  if (file.gaps.length > 0) warn(`${count(file.gaps.length, "gap")}: see "headwater gaps".`);
  return print(process.stdout.isTTY ? printable(file.text.replaceAll("\r\n", "\n")) : file.text);
}

/** A command for each operation. */
export function addOperations(program: Command): void {
  for (const key of Object.keys(OPERATIONS).filter(isOperationKey)) {
    const operation: Operation = OPERATIONS[key];
    if (!operation.internal) addCommand(program, operation, (input, globals) => ask(key, input, globals));
  }
}
