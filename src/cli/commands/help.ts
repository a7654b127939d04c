import type { Command } from "commander";
import { commandAt, giveExample } from "../command.ts";

/** Commander's own `help` takes one word, and so could not reach `plan retire`. */
export function addHelp(program: Command): void {
  const within = (parent: Command, word: string): Command =>
    parent.commands.find((one) => one.name() === word) ?? parent.error(`error: unknown command '${word}'`);
  giveExample(commandAt(program, "help"), "help plan retire")
    .description("Show a command's flags and an example")
    .argument("[command...]", "The command. Without it, all are listed.")
    .action((words: string[]) => words.reduce(within, program).outputHelp());
}
