import { execFileSync } from "node:child_process";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { zipOf } from "../../../test/support/tools.ts";
import { folderTree, gitTree, scanFiles } from "../../sources/index.ts";
import type { FileReader, System } from "../source.ts";
import { contextOf, folderWith, gather, type Scanned, scan } from "./fixtures/scan.ts";
import { scanTree } from "./scan.ts";

const QUERY = "select a from t";
const filesRead = ({ accounts }: Scanned): unknown[] =>
  accounts.flatMap(({ logic }) => logic?.[0]?.evidence.file ?? []);

test("tools' folders are skipped, and files of other kinds are counted", async () => {
  const scanned = await scan(
    folderWith({
      "A.SQL": QUERY,
      "node_modules/b.sql": QUERY,
      "env/pyvenv.cfg": "",
      "env/c.sql": QUERY,
      "d.md": "# D",
    }),
  );
  expect(filesRead(scanned)).toEqual(["A.SQL"]);
  expect(scanned.notes).toContain("Passed over 1 file of another kind (1 .md).");
});

test("links are read once, and one that leads nowhere is a gap", async () => {
  const folder = folderWith({ "sub/a.sql": QUERY });
  symlinkSync("..", `${folder}/sub/up`);
  symlinkSync("loop", `${folder}/loop`);
  symlinkSync(folderWith({ "b.sql": QUERY }), `${folder}/shared`);
  const scanned = await scan(folder);
  expect(filesRead(scanned)).toEqual(["shared/b.sql", "sub/a.sql"]);
  expect(scanned.gaps).toMatchObject([{ kind: "read", file: "loop" }]);
});

test("a binary or cut-off file fails alone", async () => {
  const folder = folderWith({ "a.sql": Buffer.alloc(9), "b.sql": QUERY, "c.json": '{"even' });
  const scanned = await scan(folder);
  expect(filesRead(scanned)).toEqual(["b.sql"]);
  expect(scanned.accounts.filter(({ mode }) => mode === "failed").map(({ scope }) => scope)).toEqual([
    `failed:${folder}/c.json`,
    `failed:${folder}/a.sql`,
  ]);
});

test("a named file of unknown kind fails, and a missing path is refused", async () => {
  const folder = folderWith({ "a.md": "# A" });
  expect((await scan(folder, "a.md")).accounts).toMatchObject([{ mode: "failed" }]);
  await expect(scan(folder, "gone")).rejects.toThrow(/gone: no such file or folder/);
});

test("globs choose files, and a bare name matches at any depth", async () => {
  const folder = folderWith({ "a/x.sql": QUERY, "a/old/y.sql": QUERY, "b/z.sql": QUERY });
  expect(filesRead(await scan(folder, ".", { include: ["a/**"], exclude: ["old"] }))).toEqual(["a/x.sql"]);
});

test("a reader that throws on one file still gives the others", async () => {
  const fragile: System = {
    type: "fragile",
    summary: "",
    files: {
      recognises: () => true,
      async *read(files) {
        for (const file of files) {
          if (file.path === "b") throw new Error("no");
          yield { kind: "account", scope: file.path, place: file.place };
        }
      },
    },
  };
  const folder = folderWith({ a: "", b: "", c: "" });
  const tree = await folderTree(folder, folder);
  const { accounts } = await gather(scanTree([fragile], tree, contextOf(tree), {}));
  expect(accounts.map(({ scope }) => scope)).toEqual(["a", `failed:${folder}/b`, "c"]);
});

test("readers go on while one has paused, and wait for it when they ask what it found", async () => {
  const folder = folderWith({ a: "a", b: "b", c: "c" });
  const reader = (name: string, read: FileReader["read"]) => ({
    type: name,
    files: { recognises: (_, head) => head === name, read },
  });
  const account = (scope: string) => ({ kind: "account", scope, place: folder });
  let resume = () => {};
  const systems = [
    reader("a", async function* () {
      const resumed = new Promise((resolve) => {
        resume = resolve;
      });
      yield { kind: "pause" };
      await resumed;
      yield account("slow");
    }),
    reader("b", async function* () {
      yield account("quick");
      setTimeout(resume, 10);
    }),
    reader("c", async function* (_, { around }) {
      yield account(`after ${await around.earlier((accounts) => accounts.map(({ scope }) => scope).join(" and "))}`);
    }),
  ];
  const tree = await folderTree(folder, folder);
  const { accounts } = await gather(scanTree(systems, tree, contextOf(tree), {}));
  expect(accounts.map(({ scope }) => scope)).toEqual(["quick", "after slow and quick", "slow"]);
});

test("a git ref reads as the folder did, even once the folder is gone", async () => {
  // git lists a.sql before a/e.sql, and a walk the other way round.
  const folder = folderWith({
    "sql/a.sql": QUERY,
    "sql/a/e.sql": QUERY,
    "sql/é b.sql": "select b from u",
    "sql/c.sql": "",
    "d.sql": QUERY,
  });
  const before = await scan(folder, "sql");
  for (const command of ["init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"]) {
    execFileSync("git", command.split(" "), { cwd: folder });
  }
  rmSync(`${folder}/sql`, { recursive: true });
  writeFileSync(`${folder}/d.sql`, "");
  const tree = await gitTree(`${folder}/sql`, "HEAD", folder);
  expect(await gather(scanFiles(tree, contextOf(tree)))).toEqual(before);
  await expect(gitTree(folder, "nowhere", folder)).rejects.toThrow(/"nowhere" is not a git ref/);
});

test("a file that a reader opens itself, or that only has a lineage comment, is not passed over", async () => {
  const { notes } = await scan(
    folderWith({
      "application.properties": "spring.kafka.template.default-topic=orders",
      CODEOWNERS: "* @shop",
      "Job.java": "// lineage: a -> b",
      "d.md": "# D",
    }),
  );
  expect(notes).toEqual(["Passed over 1 file of another kind (1 .md)."]);
});

test("a zip is told by its members, and a damaged one is a gap", async () => {
  const photos = zipOf({ "a.png": "a" });
  const { notes, gaps } = await scan(folderWith({ "photos.zip": photos, "cut.zip": photos.subarray(0, 30) }));
  expect(notes).toEqual(["Passed over 1 file of another kind (1 .zip)."]);
  expect(gaps).toMatchObject([{ file: "cut.zip", params: { cause: expect.stringContaining("damaged") } }]);
});

test("a zip that cannot be opened has failed, and is not passed over as another kind", async () => {
  const folder = folderWith({ "bundle.zip": zipOf({ "a.txt": "a" }) });
  const tree = await folderTree(folder, folder);
  const listing = await tree.list();
  rmSync(`${folder}/bundle.zip`);
  const { gaps } = await gather(scanFiles({ ...tree, list: async () => listing }, contextOf(tree)));
  expect(gaps).toMatchObject([{ file: "bundle.zip", params: { cause: "no such file or folder" } }]);
});
