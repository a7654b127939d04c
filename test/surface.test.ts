import { expect, test } from "vitest";
import { z } from "zod";
import manifest from "../package.json" with { type: "json" };
import { buildProgram } from "../src/cli/program.ts";
import { TOOLS } from "../src/mcp/tools.ts";
import { OPERATIONS } from "../src/operations/all.ts";
import { served } from "./support/server.ts";

function commandsOf(command, before = "") {
  const name = `${before}${command.name()}`;
  const own = [
    ...command.registeredArguments.map((one) => one.name().toUpperCase()),
    ...command.options.map(({ long }) => long),
  ];
  return [[name, ...own].join(" "), ...command.commands.flatMap((one) => commandsOf(one, `${name} `))];
}

const keysOf = (schema) => (schema instanceof z.ZodObject ? Object.keys(schema.shape).join(" ") : "...");

// Programs depend on every word here. Add freely, with `npx vitest run surface -u`; a word that goes is a break.
test("the public surface is as it was released", async () => {
  const { server, headwater } = await served();
  const exported = async (path) => Object.keys(await import(path)).join(" ");
  const lines = [
    ...commandsOf(buildProgram()).map((line) => `command ${line}`),
    ...server.routes.filter((route) => !route.startsWith("HEAD")).map((route) => `route ${route}`),
    ...Object.entries(OPERATIONS).map(
      ([key, { input, output }]) => `operation ${key}: ${keysOf(input)} -> ${keysOf(output)}`,
    ),
    ...TOOLS.map(({ name, input }) => `tool ${name}: ${keysOf(input)}`),
    ...Object.keys(headwater).flatMap((key) => (key in OPERATIONS ? [] : `method ${key}`)),
    `entry points ${Object.keys(manifest.exports).join(" ")}`,
    `export headwater: ${await exported("../src/index.ts")}`,
    `export headwater/sql: ${await exported("../src/sql/index.ts")}`,
    `export headwater/emit: ${await exported("../src/emit/index.ts")}`,
  ];
  await expect(`${lines.sort().join("\n")}\n`).toMatchFileSnapshot("surface.txt");
});
