import { describe, expect, it } from "vitest";
import type { FileReader, Finding, ScanContext, SourceFile } from "../source.ts";
import { type Readings, remembering } from "./readings.ts";
import { surroundingsOf } from "./texts.ts";

type Texts = Readonly<Record<string, string>>;
type Say = (file: SourceFile, context: ScanContext) => Promise<string>;

function fileIn(texts: Texts, place: string): SourceFile {
  return {
    path: place,
    place,
    extension: "",
    async text() {
      if (texts[place]?.startsWith("error")) throw new Error(texts[place]);
      return texts[place] ?? "";
    },
    bytes: async () => Buffer.from(texts[place] ?? ""),
    beside: async (other) => (other in texts ? fileIn(texts, other) : undefined),
  };
}

/** Scans each version in turn with a reader of the file `job`. Gives what it said each time, and how often it ran. */
async function scans(say: Say, ...versions: Texts[]): Promise<{ said: string[]; runs: number }> {
  const result = { said: [] as string[], runs: 0 };
  const reader: FileReader = {
    recognises: () => true,
    async *read(files, context): AsyncIterable<Finding> {
      result.runs++;
      for (const file of files) yield { kind: "note", message: await say(file, context) };
    },
  };
  const readings: Readings = new Map();
  for (const [position, texts] of versions.entries()) {
    const files = Object.keys(texts).flatMap((place) => (place === "outside" ? [] : fileIn(texts, place)));
    const around = surroundingsOf(files, async () => [{ scope: texts.earlier ?? "", place: texts.unused ?? "" }]);
    const { signal } = new AbortController();
    const context = { root: "/", time: 0, directory: "/", signal, around, proposed: position === 0 };
    for await (const finding of remembering(reader, readings).read([fileIn(texts, "job")], context))
      if (finding.kind === "note") result.said.push(finding.message);
  }
  return result;
}

describe("a reader that remembers", () => {
  const outside = async (file: SourceFile): Promise<string> => (await (await file.beside("outside"))?.text()) ?? "none";

  const failure = (file: SourceFile): Promise<string> => file.text().catch(({ message }) => message);
  const scope: Say = async (_, { around }) => `${await around?.earlier((accounts) => accounts[0]?.scope)}`;
  const sought: Say = async (_, { around }) => {
    const texts = await around?.texts((name) => name.endsWith(".sql"));
    texts?.sought(["q.sql"]);
    return texts?.all.find(({ place }) => place === "q.sql")?.text ?? "none";
  };

  it.each<[string, Say, Texts, Texts]>([
    ["a file that it never opened", (file) => file.text(), { job: "a", other: "1" }, { job: "a", other: "2" }],
    ["a list of files that it never took", (file) => file.text(), { job: "a" }, { job: "a", more: "" }],
    ["the number of files", async (_, { around }) => `${around?.size}`, { job: "a" }, { job: "a", more: "" }],
    ["a file beside one that fails alike", failure, { job: "error", other: "1" }, { job: "error", other: "2" }],
    ["what it did not take of another reader", scope, { job: "", unused: "1" }, { job: "", unused: "2" }],
    ["a text that it did not seek", sought, { job: "", "r.sql": "1" }, { job: "", "r.sql": "2", "s.sql": "" }],
  ])("does not run again after a change of %s", async (_what, say, first, second) => {
    const { said, runs } = await scans(say, first, second);
    expect([said, runs]).toEqual([[expect.any(String), said[0]], 1]);
  });

  it.each<[string, Say, Texts, Texts, string[]]>([
    ["its own file", (file) => file.text(), { job: "a" }, { job: "b" }, ["a", "b"]],
    ["the bytes of its file", async (file) => String(await file.bytes()), { job: "a" }, { job: "b" }, ["a", "b"]],
    ["a file beside it", outside, { job: "", outside: "a" }, { job: "", outside: "b" }, ["a", "b"]],
    ["a file that it did not find", outside, { job: "" }, { job: "", outside: "b" }, ["none", "b"]],
    [
      "the scan's list of files",
      async (_, { around }) => `${around?.files.length}`,
      { job: "" },
      { job: "", more: "" },
      ["1", "2"],
    ],
    [
      "another file of the scan",
      async (_, { around }) => `${await around?.files[1]?.text()}`,
      { job: "", more: "a" },
      { job: "", more: "b" },
      ["a", "b"],
    ],
    ["what another reader said", scope, { job: "", earlier: "a" }, { job: "", earlier: "b" }, ["a", "b"]],
    ["a text that it sought", sought, { job: "", "q.sql": "a" }, { job: "", "q.sql": "b" }, ["a", "b"]],
    ["a text that it sought in vain", sought, { job: "" }, { job: "", "q.sql": "b" }, ["none", "b"]],
    ["the cause of a failure", failure, { job: "error 1" }, { job: "error 2" }, ["error 1", "error 2"]],
    ["a file that had failed", failure, { job: "error" }, { job: "b" }, ["error", "b"]],
    ["the side of a check", async (_, { proposed }) => `${proposed}`, { job: "" }, { job: "" }, ["true", "false"]],
  ])("sees a change of %s", async (_what, say, first, second, said) => {
    expect((await scans(say, first, second)).said).toEqual(said);
  });
});
