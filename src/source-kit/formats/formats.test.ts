import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { zipOf } from "../../../test/support/tools.ts";
import { fileOfBytes, membersOf } from "../files/archive.ts";
import { readXml } from "./xml.ts";

const archive = (bytes) => fileOfBytes({ path: "a.zip", place: "/a.zip" }, bytes);

test("XML keeps its lines and loses its prefixes", () => {
  const root = readXml('<?xml version="1.0" encoding="utf-16"?>\n<a:b xmlns:a="x" a:c="1">\n<d>&lt;&#1;</d></a:b>');
  expect(root).toMatchObject({ name: "b", attributes: { c: "1" }, line: 2, children: [{ text: "< ", line: 3 }] });
});

test("an entity that a document defines is never expanded, and an error quotes no text", () => {
  const text = '<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]>\n<a password="hunter2">&e;</a>';
  expect(() => readXml(text)).toThrow(/^it is not valid XML on line 2 \([\w' ]+\)$/);
  expect(() => readXml(`${"<a>".repeat(2000)}${"</a>".repeat(2000)}`)).toThrow("nested more than");
});

test("members stay below their archive, and find each other", async () => {
  const [first, second] = await membersOf(archive(zipOf({ "../x.txt": "x", "y.txt": "y", "z.bin": "z" })), /txt$/);
  expect([first.place, second.place]).toEqual(["/a.zip/x.txt", "/a.zip/y.txt"]);
  expect(await (await first.beside("y.txt")).text()).toBe("y");
});

test("an archive that is too large or damaged is refused", async () => {
  const bytes = zipOf({ "x.txt": "x" });
  await expect(membersOf(archive(bytes.subarray(0, 30)), /./)).rejects.toThrow("damaged");
  const large = zipOf({ "x.txt": randomBytes(2 ** 19) });
  large.writeUInt32LE(2 ** 29 - 2 ** 24, large.lastIndexOf("PK\x01\x02") + 24);
  await expect(membersOf(archive(large), /./)).rejects.toThrow("unpacks to more than");
});
