import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { commandsUnder, exampleOf, references } from "../scripts/references.ts";
import { buildProgram } from "../src/cli/program.ts";
import { SYSTEMS } from "../src/sources/index.ts";
import { ROOT } from "./support/cli.ts";
import { PAGES } from "./support/pages.ts";

const read = (page) => readFileSync(join(ROOT, page), "utf8");

test("the references are those that `npm run references` writes", () => {
  const written = readdirSync(join(ROOT, "docs/reference")).map((name) => [name, read(`docs/reference/${name}`)]);
  expect(Object.fromEntries(written)).toEqual(references());
});

test("every command's help has an example of it", () => {
  const program = buildProgram();
  const listed = program.commands.filter((command) => command.name() !== "complete-words");
  for (const command of new Set([...listed, ...commandsUnder(program)]))
    expect(exampleOf(command)).toContain(` ${command.name()}`);
  expect(listed.filter((command) => !command.helpGroup()).map((command) => command.name())).toEqual([]);
});

test("the table of sources has every system", () => {
  const table = read("docs/sources/README.md");
  expect(SYSTEMS.map(({ type }) => type).filter((type) => !table.includes(`(${type}.md)`))).toEqual([]);
});

test("every link leads to a page, and to a heading on it", () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
