import { expect, test } from "vitest";
import { decodeText } from "./decode.ts";

const TEXT = "select café, '€' \nfrom t\n";
const utf16 = (text: string): Buffer => Buffer.from(text, "utf16le");
const utf32 = (text: string): Buffer => Buffer.from(Uint32Array.from(text, (letter) => letter.charCodeAt(0)).buffer);

test.each([
  ["UTF-8 with a mark", Buffer.from(`\uFEFF${TEXT}`)],
  ["CRLF", Buffer.from(TEXT.replaceAll("\n", "\r\n"))],
  ["CR", Buffer.from(TEXT.replaceAll("\n", "\r"))],
  ["UTF-16LE", utf16(`\uFEFF${TEXT}`)],
  ["UTF-16BE", utf16(`\uFEFF${TEXT}`).swap16()],
  ["UTF-16LE without a mark", utf16(TEXT)],
  ["UTF-16BE without a mark", utf16(TEXT).swap16()],
  ["UTF-32LE", utf32(`\uFEFF${TEXT}`)],
  ["UTF-32BE without a mark", utf32(TEXT).swap32()],
  ["Windows-1252", Buffer.from(TEXT.replace("€", "\x80"), "latin1")],
])("%s reads the same as plain UTF-8", (_, bytes) => {
  expect(decodeText(bytes)).toBe(TEXT);
});

test("binary content has no text", () => {
  expect(decodeText(Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"))).toBeUndefined();
  expect(decodeText(Buffer.alloc(64))).toBeUndefined();
});
