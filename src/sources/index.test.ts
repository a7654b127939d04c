import { existsSync, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { SYSTEMS } from "./index.ts";

const folders = readdirSync(import.meta.dirname, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);

test("every folder is a listed system, and every system is listed once", () => {
  expect(SYSTEMS.map((system) => system.type).sort()).toEqual(folders.sort());
});

describe.each(SYSTEMS)("$type", (system) => {
  test("reads files or a server, and says what it is", () => {
    expect(system.files ?? system.server).toBeDefined();
    expect(system.summary).not.toBe("");
  });

  test("has tests and a page in the docs", () => {
    expect(readdirSync(`${import.meta.dirname}/${system.type}`).some((name) => name.endsWith(".test.ts"))).toBe(true);
    expect(existsSync(`${import.meta.dirname}/../../docs/sources/${system.type}.md`)).toBe(true);
  });

  test.each([
    ["notes.txt", "Select the rows from the list, then create table decorations (optional)."],
    ["manifest.json", '{"name": "app", "icons": []}'],
    ["run", "#!/bin/sh\npsql <<EOF\nselect a from b;\nEOF"],
    ["job", 'import os\nquery = """\nselect a from b\n"""'],
    ["event.json", '{"$schema": "x", "properties": {"eventTime": {}, "job": {}, "run": {}}}'],
    ["audit.json", '{"eventTime": "2026-01-01T00:00:00Z", "eventType": "AwsApiCall"}'],
  ])("does not take %s for its own", (name, head) => {
    const file = {
      path: name,
      place: `/${name}`,
      extension: name.split(".")[1] ?? "",
      text: async () => head,
      bytes: async () => Buffer.from(head),
      beside: async () => undefined,
    };
    expect(system.files?.recognises(file, head) ?? false).toBe(false);
  });
});
