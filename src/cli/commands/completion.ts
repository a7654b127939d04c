import { Argument, type Command, type Option } from "commander";
import { choicesOf, commandAt, giveExample } from "../command.ts";
import { print } from "../terminal.ts";

const ASK = "headwater complete-words --";

/** Each asks the command for the words that may come next, and falls back on file names. */
const SCRIPTS = {
  bash: `_headwater() { COMPREPLY=($(${ASK} "\${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _headwater headwater`,
  zsh: `_headwater() { local -a found=(\${(f)"$(${ASK} "\${(@)words[2,CURRENT]}")"}); compadd -a found || _files; }
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
compdef _headwater headwater`,
  fish: `function _headwater; ${ASK} (commandline -opc)[2..] "$(commandline -ct)" | string match -r '.+'; end
complete -c headwater -f -n '_headwater >/dev/null' -a '(_headwater)'`,
};

function optionsOf(command: Command | null): Option[] {
  return command ? [...command.createHelp().visibleOptions(command), ...optionsOf(command.parent)] : [];
}

/** What the last of these words, which follow `headwater`, could become. */
function completionsOf(program: Command, words: readonly string[]): string[] {
  let command = program;
  let awaited: Option | undefined;
  let position = 0;
  // Bash hands over `--change=drop` as three words, and what follows `help` is a command again.
  for (const word of words.slice(0, -1).filter((one) => one !== "=" && one !== "help")) {
    const inner = command.commands.find((one) => one.name() === word);
    if (awaited) awaited = undefined;
    else if (word.startsWith("-")) awaited = optionsOf(command).find(({ long, required }) => long === word && required);
    else if (inner) command = inner;
    else position++;
  }
  const typed = words.at(-1) ?? "";
  const [, flag, value] = /^(--[\w-]+)=(.*)/.exec(typed) ?? [];
  if (flag) return completionsOf(program, [...words.slice(0, -1), flag, value ?? ""]).map((word) => `${flag}=${word}`);
  const next = (): readonly string[] => {
    if (awaited) return choicesOf(awaited);
    if (typed.startsWith("-")) return optionsOf(command).flatMap(({ long }) => long ?? []);
    const argument = command.registeredArguments[position];
    const commands = command.createHelp().visibleCommands(command);
    return argument ? choicesOf(argument) : commands.map((one) => one.name());
  };
  return [...new Set(next())].filter((word) => word.startsWith(typed));
}

export function addCompletion(program: Command): void {
  giveExample(commandAt(program, "completion"), "completion bash >> ~/.bashrc")
    .description("Print a script that completes commands, flags and their values in a shell")
    .addArgument(
      new Argument(
        "<shell>",
        "Add the script to its start-up file: ~/.bashrc, ~/.zshrc or ~/.config/fish/config.fish.",
      ).choices(Object.keys(SCRIPTS)),
    )
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]));
  program
    .command("complete-words [words...]", { hidden: true })
    .action((words: string[]) => print(completionsOf(program, words).join("\n")));
}
