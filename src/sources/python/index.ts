import { onFirstUse } from "../../source-kit/first-use.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";

/** Databricks saves a notebook of any language with this first line. Those in SQL are read as SQL files are. */
function recognises({ extension }: SourceFile, head: string): boolean {
  if (extension === "sql") return head.startsWith("-- Databricks notebook source") && head.includes("-- MAGIC %py");
  return extension === "py" || extension === "ipynb" || head.startsWith("// Databricks notebook source");
}

export const python: System = {
  type: "python",
  summary: "Python, PySpark and notebooks, read without running them",
  files: { recognises, read: onFirstUse(async () => (await import("./files.ts")).readPythonFiles) },
};
