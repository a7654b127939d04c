#!/usr/bin/env node
// The command is one CommonJS file with V8's compiled code beside it: as some fifty modules it started 200 ms later.
import { DIALECTS } from "../model/dialects.ts";

// Importing one of Node's own modules would load all that it exports.
const { existsSync, readFileSync, writeFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { Script } = process.getBuiltinModule("node:vm");

// Any other way to write a batch is checked by the whole command, which then does the same.
const typed = process.argv.slice(2).join("\n");
const isBatch = typed === "sql\n--batch" || DIALECTS.some((dialect) => typed === `sql\n--batch\n--dialect\n${dialect}`);
const program = isBatch ? "sql-batch" : "cli";
// Compiled code takes time to load too, so a question gets none of the code that reads sources.
const code = !isBatch && /^(?:scan|check|sql|init)$/m.test(typed) ? "reading" : program;
const [source, compiled] = [new URL(`./${program}.cjs`, import.meta.url), new URL(`./${code}.bin`, import.meta.url)];
const script = new Script(`(function (require, moduleUrl) {${readFileSync(source, "latin1")}\n})`, {
  filename: source.href,
  // Code that another version of Node compiled is refused, and the text is compiled instead.
  cachedData: existsSync(compiled) ? readFileSync(compiled) : undefined,
});
// In a run of some seconds, V8's optimising compiler costs more than it saves. So it is made to wait, and to inline
// only small functions. A flag is set only on the versions of Node where it was measured to help.
const INLINES_LITTLE = "--max-inlined-bytecode-size=40 --max-inlined-bytecode-size-small=40";
const WITH_MAGLEV =
  "--invocation-count-for-turbofan=15000 --invocation-count-for-maglev=200 --max-maglev-inlined-bytecode-size=60";
const FLAGS: Readonly<Record<string, string>> = {
  "20 reading": `${INLINES_LITTLE} --interrupt-budget=150000`,
  "20 sql-batch": `${INLINES_LITTLE} --interrupt-budget=150000 --no-parallel-scavenge`,
  "22 sql-batch": `${INLINES_LITTLE} --invocation-count-for-turbofan=6000 --no-parallel-scavenge`,
  "24 sql-batch": "--invocation-count-for-turbofan=30000 --no-parallel-scavenge",
  "26 sql-batch": `${INLINES_LITTLE} ${WITH_MAGLEV} --no-parallel-scavenge`,
};
const flags = FLAGS[`${Number.parseInt(process.versions.node, 10)} ${code}`];
if (process.env.HEADWATER_COMPILE) process.on("exit", () => writeFileSync(compiled, script.createCachedData()));
else if (flags) process.getBuiltinModule("node:v8").setFlagsFromString(flags);
script.runInThisContext()(createRequire(source), source.href);
