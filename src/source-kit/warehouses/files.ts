import type { FileReader } from "../source.ts";
import { readExports } from "./exports.ts";
import { isExport } from "./headings.ts";
import type { Platform } from "./platform.ts";

/** How a platform's exports are told and read. A source of its type also takes those that do not show their system. */
export function exportsOf(platform: Platform): FileReader {
  return {
    recognises: (file, head) => isExport(file, head, platform),
    borrows: "query-log",
    read: (files, context) => readExports(files, context, platform),
  };
}
