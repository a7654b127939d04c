import type { Command } from "commander";
import { z } from "zod";
import { serveMcp } from "../../serve.ts";
import { addCommand } from "../command.ts";

export function addMcp(program: Command): void {
  const spec = {
    name: "mcp",
    summary: "Serve MCP to an agent on standard input and output",
    example: "mcp --db .headwater/headwater.db",
    input: z.object({}),
  };
  addCommand(program, spec, (_input, globals) => serveMcp(globals));
}
