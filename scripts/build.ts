import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { GRAMMARS } from "./../src/sources/code/syntax/grammars.ts";
import { buildPage, buildWeb } from "./build-web.ts";
import { compileAhead } from "./compile-ahead.ts";
import { slowForms } from "./slow-forms.ts";

/** Every question loads these. As a few bundled files they start in a third of the time that their own hundreds take. */
const BUNDLED = [
  "@exodus/bytes",
  "@huggingface/jinja",
  "commander",
  "diff",
  "fastest-levenshtein",
  "js-yaml",
  "kysely",
  "lru-cache",
  "yaml",
  "zod",
];

/** `z.locales` holds zod's messages in some sixty languages, which every command would otherwise have to load. */
const englishOnly: Plugin = {
  name: "english-only",
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    })),
};

const COMMON: BuildOptions = {
  bundle: true,
  // Names are kept, so that a stack trace can still be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  plugins: [englishOnly, slowForms],
  platform: "node",
  target: "node20",
  external: Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name)),
  logLevel: "warning",
};

/** What `src/cli/launch.ts` chooses from. */
const PROGRAMS = { cli: "src/cli/main.ts", "sql-batch": "src/cli/sql-batch-main.ts" };

const outdir = process.argv[2] ?? "dist";
rmSync(outdir, { recursive: true, force: true });
await Promise.all([
  build({
    ...COMMON,
    entryPoints: {
      index: "src/index.ts",
      sql: "src/sql/index.ts",
      emit: "src/emit/index.ts",
      writer: "src/intake/events/writer-thread.ts",
      "look-up": "src/ledger/store/look-up-thread.ts",
      worker: "src/intake/logic/worker.ts",
      "python-worker": "src/sources/python/worker.ts",
      "server-worker": "src/server-worker.ts",
    },
    outdir,
    splitting: true,
    format: "esm",
    // Bundled CommonJS code requires Node's own modules.
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  }),
  build({
    ...COMMON,
    entryPoints: PROGRAMS,
    outdir,
    outExtension: { ".js": ".cjs" },
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "moduleUrl" },
  }),
  build({ entryPoints: ["src/cli/launch.ts"], outfile: join(outdir, "headwater.js"), format: "esm", bundle: true }),
]);
// esbuild escapes no regular expression. With one wide character, Node would hold the whole command as UTF-16.
const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
for (const command of Object.keys(PROGRAMS).map((name) => join(outdir, `${name}.cjs`)))
  writeFileSync(command, readFileSync(command, "utf8").replace(/[\u0080-\uffff]/g, escaped));
// The grammars' packages hold their sources and native builds too, which are ten times what is needed.
mkdirSync(join(outdir, "grammars"));
for (const [language, file] of Object.entries(GRAMMARS))
  copyFileSync(createRequire(import.meta.url).resolve(file), join(outdir, "grammars", `${language}.wasm`));
writeFileSync(join(outdir, "package.json"), '{ "type": "module" }\n');

compileAhead(outdir);

await buildPage(join(outdir, "page"));
await buildWeb(join(outdir, "web"));

const compiler = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin", "tsc");
execFileSync(process.execPath, [compiler, "-p", "tsconfig.types.json", "--outDir", join(outdir, "types")], {
  stdio: "inherit",
});
