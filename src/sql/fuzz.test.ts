import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { DIALECTS } from "../model/dialects.ts";
import { redactLiterals, sqlLineage } from "./index.ts";

const FOLDER = new URL("./cases/", import.meta.url);
const SCRIPTS = readdirSync(FOLDER)
  .flatMap((file) => readFileSync(new URL(file, FOLDER), "utf8").split(/^-- case: .*$/m))
  .map((text) => text.replace(/^--.*$/gm, "").match(/\w+|\n|\S/g) ?? []);
const PIECES = [...new Set(SCRIPTS.flat()), "$$", "/*", "{{", "{%", "\\", "\u00e9"];

const edits = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.array(fc.constantFrom(...PIECES), { maxLength: 2 })), {
  maxLength: 4,
});

it("answers any damaged script in any dialect, the same each time, and fails only by its own refusals", () => {
  const property = fc.property(
    fc.constantFrom(...SCRIPTS),
    edits,
    fc.constantFrom(...DIALECTS),
    (script, changes, dialect) => {
      const pieces = [...script];
      for (const [at, removed, added] of changes) pieces.splice(at % (pieces.length + 1), removed, ...added);
      const sql = pieces.join(" ");
      const lineage = sqlLineage(sql, { dialect });
      expect(sqlLineage(sql, { dialect })).toEqual(lineage);
      expect(
        lineage.gaps.filter(
          ({ kind, message }) => kind === "limit" || /Cannot read|is not (a function|iterable)/.test(message),
        ),
      ).toEqual([]);
      expect(redactLiterals(sql, dialect).split("\n").length).toBe(sql.split("\n").length);
    },
  );
  fc.assert(property, { seed: 4, numRuns: 2000 });
});
