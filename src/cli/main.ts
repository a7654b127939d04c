import { CommanderError } from "commander";
import { Failure } from "../model/failure.ts";
import { EXIT_BAD_USE } from "./command.ts";
import { buildProgram } from "./program.ts";
import { warn } from "./terminal.ts";

/** Not 1, which tells CI that a check found something. */
const EXIT_FAULT = 70;

// A reader such as `head` may stop before the answer ends.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  process.exit(error.code === "EPIPE" ? undefined : EXIT_FAULT),
);

function fail(error: unknown): void {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT_BAD_USE;
  else {
    warn(
      error instanceof Failure
        ? error.message
        : `Headwater has a fault. Please report it with this text:\n${error instanceof Error ? error.stack : error}`,
    );
    process.exitCode = error instanceof Failure ? EXIT_BAD_USE : EXIT_FAULT;
  }
}

buildProgram().parseAsync().catch(fail);
