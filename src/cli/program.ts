import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addCheck } from "./commands/check.ts";
import { addCheckSchema } from "./commands/check-schema.ts";
import { addCompletion } from "./commands/completion.ts";
import { addEvaluate } from "./commands/evaluate.ts";
import { addHelp } from "./commands/help.ts";
import { addMcp } from "./commands/mcp.ts";
import { addOperations } from "./commands/operations.ts";
import { addRun } from "./commands/run.ts";
import { addScan } from "./commands/scan.ts";
import { addServe } from "./commands/serve.ts";
import { addInit, addSourceTest } from "./commands/set-up.ts";
import { addSql } from "./commands/sql.ts";
import { addStoreCommands } from "./commands/store.ts";
import { addContents } from "./contents.ts";

export function buildProgram(): Command {
  const program = new Command("headwater")
    .description("Where data comes from, where it goes, and what could not be seen")
    .version(manifest.version)
    .option("--db <path-or-url>", "The store: a SQLite file or a postgres:// URL. Also HEADWATER_DB.")
    .option("--server <url>", "Ask this server instead of a store. Also HEADWATER_SERVER.")
    .option("--key <key>", "The API key for --server. Also HEADWATER_KEY, which keeps it out of the shell's history.")
    .option("--config <file>", "The configuration. Default: the nearest headwater.yaml.")
    .option("--json", "Print the answer as JSON.")
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .showHelpAfterError('"headwater --help" lists the commands.')
    .exitOverride();
  addContents(program);
  addInit(program);
  addScan(program);
  addCheck(program);
  addOperations(program);
  addSourceTest(program);
  addCheckSchema(program);
  addEvaluate(program);
  addSql(program);
  addServe(program);
  addMcp(program);
  addRun(program);
  addStoreCommands(program);
  addCompletion(program);
  addHelp(program);
  return program;
}
