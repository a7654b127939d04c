import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { DIALECTS } from "../../model/dialects.ts";
import { sqlLineage } from "../index.ts";
import { tokenize } from "./tokens.ts";

const shortCuts = vi.hoisted(() => ({ on: true }));

vi.mock("./short-cuts.ts", async (original) => {
  const real = await original<Record<string, (cursor: unknown) => unknown>>();
  return Object.fromEntries(
    Object.entries(real).map(([name, take]) => [name, (cursor: unknown) => (shortCuts.on ? take(cursor) : undefined)]),
  );
});

const FOLDER = new URL("./", import.meta.url);
/** Whatever the grammar spells in capitals, so that a new keyword is tried too. */
const KEYWORDS = new Set(
  readdirSync(FOLDER).flatMap((file) => readFileSync(new URL(file, FOLDER), "utf8").match(/\b[A-Z]{2,}\b/g) ?? []),
);
const ODD_NAMES = [
  "{{ x }}",
  "$" + "{x}",
  "$x",
  "#x",
  "@x",
  "@x@",
  ":x",
  '"x"',
  "x-y",
  "x##y",
  "x.nextval",
  "x@y",
  "1",
  "'x'",
];
const PLACES = [
  "select §, t.§ + 1 as b, max(§) as c from t where § = 1 group by §, b",
  "select a from § x join s.§ on k = j",
  "select a from t § join u as § on k = j",
];

it("gives the same lineage without the short cuts, whichever word is a column, a table or an alias", () => {
  const texts = [...ODD_NAMES, ...KEYWORDS].flatMap((word) => PLACES.map((place) => place.replaceAll("§", word)));
  const odd = ODD_NAMES.length * PLACES.length;
  for (const [at, text] of texts.entries())
    for (const dialect of DIALECTS.filter((_, position) => at < odd || (at + position) % 6 === 0)) {
      const [short, long] = [true, false].map((on) => {
        shortCuts.on = on;
        const { flows, gaps } = sqlLineage(text, { dialect });
        return JSON.stringify([flows, gaps.map(({ code }) => code)]);
      });
      if (short !== long) expect(short, `${dialect}: ${text}`).toBe(long);
    }
});

it("gives the same tokens where a script's own delimiter turns the quick loop off", () => {
  const pieces = fc.constantFrom(..."ab1e_.,()'\\\"`=<>+*-/@$# \n\té", "\r\n", "''", "values", "x'");
  const property = fc.property(fc.array(pieces, { maxLength: 14 }), (parts) => {
    const [quick, careful] = [";", "§"].map(
      (delimiter) => tokenize(`delimiter ${delimiter}\n${parts.join("")}`, "mysql").tokens,
    );
    expect(quick).toEqual(careful);
  });
  fc.assert(property, { seed: 7, numRuns: 3000 });
});
