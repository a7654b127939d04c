import { Argument, type Command, Option } from "commander";
import type { z } from "zod";
import { Failure } from "../model/failure.ts";
import { fieldsOf, fromText } from "../operations/fields.ts";
import { type Headwater, type HeadwaterOptions, openHeadwater } from "../operations/headwater.ts";
import { print, printableValue } from "./terminal.ts";
import { flatten, type Lines } from "./text/layout.ts";

export const EXIT_FOUND = 1;
export const EXIT_BAD_USE = 2;

export interface CommandSpec {
  readonly name: string;
  readonly summary: string;
  readonly example: string;
  readonly input: z.ZodObject;
  readonly positional?: readonly string[];
}

/** The flags that every command takes. */
export interface Globals extends Pick<HeadwaterOptions, "db" | "server" | "key"> {
  readonly config?: string;
  readonly json?: boolean;
}

/** Commander would check these itself, and knows neither lists with commas nor our error messages. */
const choices = new WeakMap<Option | Argument, readonly string[] | undefined>();

export function choicesOf(taker: Option | Argument): readonly string[] {
  return choices.get(taker) ?? taker.argChoices ?? [];
}

function kebab(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** The command for `plan backfill` is `backfill` under `plan`. */
function commandAt(program: Command, name: string): Command {
  return name
    .split(" ")
    .reduce((parent, word) => parent.commands.find((one) => one.name() === word) ?? parent.command(word), program);
}

function globalsOf(command: Command): Globals {
  const given = command.optsWithGlobals<Globals>();
  const { HEADWATER_DB, HEADWATER_SERVER, HEADWATER_KEY } = process.env;
  if (given.db && given.server) throw new Failure("bad-input", "Give --db or --server, not both.");
  const server = given.server ?? (given.db ? undefined : HEADWATER_SERVER || undefined);
  return {
    db: given.db ?? (HEADWATER_DB || undefined),
    server,
    key: given.key ?? HEADWATER_KEY,
    config: given.config,
    json: given.json,
  };
}

/** Adds a command whose arguments and flags are the fields of its input. */
export function addCommand(
  program: Command,
  spec: CommandSpec,
  action: (input: Record<string, unknown>, globals: Globals) => Promise<void>,
): void {
  const { name, summary, example, positional = [] } = spec;
  const command = commandAt(program, name)
    .description(summary)
    .addHelpText("after", `\nExample:\n  headwater ${example}`);
  const fields = fieldsOf(spec.input).filter(({ type }) => type !== "json");
  for (const field of positional.flatMap((key) => fields.find((one) => one.name === key) ?? [])) {
    const shown = `${kebab(field.name)}${field.list ? "..." : ""}`;
    const argument = new Argument(field.required ? `<${shown}>` : `[${shown}]`, field.description);
    choices.set(argument, field.choices);
    command.addArgument(argument);
  }
  for (const field of fields.filter((one) => !positional.includes(one.name))) {
    const flag = `--${kebab(field.name)}`;
    const help = [
      field.description,
      field.choices && `One of: ${field.choices.join(", ")}.`,
      field.fallback !== undefined && field.type !== "boolean" && `Default: ${field.fallback}.`,
    ];
    const option = new Option(
      field.type === "boolean" ? flag : `${flag} <${field.type === "number" ? "n" : "value"}>`,
      help.filter(Boolean).join(" "),
    );
    choices.set(option, field.choices);
    if (field.list) option.argParser((value: string, earlier: string[] = []) => [...earlier, value]);
    command.addOption(option.makeOptionMandatory(field.required && field.type !== "boolean"));
    if (field.type === "boolean") command.addOption(new Option(`--no-${kebab(field.name)}`).hideHelp());
  }
  command.action(async () => {
    const given: Record<string, unknown> = {
      ...command.opts(),
      ...Object.fromEntries(positional.map((key, place) => [key, command.processedArgs[place]])),
    };
    const input = fields.flatMap((field) =>
      given[field.name] === undefined ? [] : [[field.name, fromText(field, given[field.name])]],
    );
    await action(Object.fromEntries(input), globalsOf(command));
  });
}

export async function withHeadwater<T>(globals: Globals, work: (headwater: Headwater) => Promise<T>): Promise<T> {
  const headwater = await openHeadwater(globals);
  try {
    return await work(headwater);
  } finally {
    await headwater.close();
  }
}

export function printAnswer<T>(answer: T, { json }: Globals, lines: ((answer: T) => Lines) | undefined): Promise<void> {
  if (json || !lines) return print(JSON.stringify(answer, undefined, process.stdout.isTTY ? 2 : undefined));
  return print(flatten(lines(printableValue(answer))).join("\n"));
}
