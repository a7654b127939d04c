import { posix } from "node:path";
import type { z } from "zod";
import { causeOf } from "../../source-kit/failure.ts";
import { firstKeys, parseJson } from "../../source-kit/formats/json.ts";
import type { SourceFile } from "../../source-kit/source.ts";

export type Loaded<Value> =
  | { readonly kind: "value"; readonly value: Value }
  | { readonly kind: "broken"; readonly cause: string; readonly line?: number };

/** A companion is an artifact that is read with the manifest beside it: a catalog or results. */
export function artifactKind(file: SourceFile, head: string): "manifest" | "companion" | undefined {
  const name = posix.basename(file.place).toLowerCase();
  // An error page or a merge conflict where a manifest was: other tools' manifests are at least JSON.
  if (!/^\s*\{/.test(head)) return name === "manifest.json" && !/^\s*[[/]/.test(head) ? "manifest" : undefined;
  if (!/dbt|"(?:model|source|seed|test)\./.test(head)) return undefined;
  const keys = firstKeys(head);
  const stated = /"dbt_schema_version"\s*:\s*"[^"]*?(manifest|catalog|run-results|sources)\\?\/v\d/.exec(head)?.[1];
  if (stated && keys.has("metadata")) return stated === "manifest" ? "manifest" : "companion";
  // Keys may have been sorted or reordered, which puts the metadata past the head.
  if (keys.has("child_map") || keys.has("parent_map")) return "manifest";
  if (keys.has("nodes") && /"resource_type"\s*:/.test(head) && /"(?:fqn|unique_id)"\s*:/.test(head)) return "manifest";
  return name === "manifest.json" && head.includes('"dbt_') ? "manifest" : undefined;
}

/** Finds `catalog.json` for `manifest.json`, and `prod_catalog.json` for `prod_manifest.json`. */
export async function companionOf(manifest: SourceFile, kind: string): Promise<SourceFile | undefined> {
  const name = posix.basename(manifest.place);
  const renamed = /manifest/i.test(name) ? [name.replace(/manifest/i, kind)] : [];
  for (const candidate of new Set([...renamed, `${kind}.json`, `${kind}.JSON`, `${kind}.json`.toUpperCase()])) {
    const found = await manifest.beside(candidate);
    if (found) return found;
  }
  return undefined;
}

export async function loadArtifact<Value>(file: SourceFile, shape: z.ZodType<Value>): Promise<Loaded<Value>> {
  try {
    const parsed = parseJson(await file.text());
    return parsed.kind === "broken" ? parsed : check(parsed.value, shape);
  } catch (error) {
    return { kind: "broken", cause: causeOf(error) };
  }
}

export function check<Value>(value: unknown, shape: z.ZodType<Value>): Loaded<Value> {
  const result = shape.safeParse(value);
  if (result.success) return { kind: "value", value: result.data };
  const [issue] = result.error.issues;
  const problem = issue?.message.replace(/^Invalid input: /, "");
  return { kind: "broken", cause: `${issue?.path.join(".") || "its content"} is not as dbt writes it (${problem})` };
}
