import { isRecord } from "../../model/parsed.ts";
import { unreadable } from "../../source-kit/failure.ts";
import { parseYamlParts, type YamlPart } from "../../source-kit/formats/yaml.ts";
import type { Finding, Settings, SourceFile } from "../../source-kit/source.ts";
import { readScripts } from "../../source-kit/stream-sql/read.ts";
import { scriptsAmong } from "../../source-kit/stream-sql/recognise.ts";
import { type Script, scriptOf } from "../../source-kit/stream-sql/scripts.ts";
import { flinkSql } from "./tables.ts";

function isYaml({ extension }: SourceFile): boolean {
  return extension === "yaml" || extension === "yml";
}

/** A deployment or a config map that carries its SQL. */
export function holdsFlinkSql(file: SourceFile, head: string): boolean {
  return isYaml(file) && /\bcreate\s+(?:temporary\s+)?table\b/i.test(head) && /'connector'\s*=/.test(head);
}

function textsIn({ value, lineOf }: YamlPart): { text: string; line: number }[] {
  const visit = (item: unknown, path: (string | number)[]): { text: string; line: number }[] => {
    if (typeof item === "string") {
      const isSql = /(?:^|;)\s*(?:--.*\s*)*(?:create\s+(?:temporary\s+)?(?:table|view)|insert\s+into)\b/i.test(item);
      return isSql ? [{ text: item, line: lineOf(...path) }] : [];
    }
    const entries = Array.isArray(item) ? [...item.entries()] : isRecord(item) ? Object.entries(item) : [];
    return path.length > 50 ? [] : entries.flatMap(([key, inner]) => visit(inner, [...path, key]));
  };
  return visit(value, []);
}

async function scriptsInYaml(file: SourceFile): Promise<Script[]> {
  const whole = await file.text();
  const lines = whole.split("\n");
  return (await parseYamlParts(whole)).flatMap((part) => {
    const texts = textsIn(part).map(({ text, line }) => {
      // YAML folds a quoted text into one line, which would give every statement the same line, and let a comment swallow the rest.
      const rest = lines.slice(line - 1).join("\n");
      const raw = /"([^"\\]*)"/.exec(rest)?.[1];
      const same = raw?.replace(/\s+/g, "") === text.replace(/\s+/g, "");
      return { text: same && raw ? raw : text, line: /[|>][+-]?\s*$/.test(lines[line - 1] ?? "") ? line + 1 : line };
    });
    const [first] = texts;
    if (!first) return [];
    const joined = texts.reduce((all, { text, line }) => {
      const ended = all === "" || /;\s*$/.test(all) ? all : `${all.trimEnd()};`;
      return ended + "\n".repeat(Math.max(0, line - first.line - (ended.split("\n").length - 1))) + text;
    }, "");
    const name = isRecord(part.value) && isRecord(part.value.metadata) ? part.value.metadata.name : undefined;
    return scriptOf(file, joined, flinkSql, first.line, typeof name === "string" ? name : undefined);
  });
}

/** The scripts in YAML and SQL files. A file that cannot be read is added to `failures`. */
export async function flinkScriptsIn(files: readonly SourceFile[], failures: Finding[]): Promise<Script[]> {
  const [scripts, texts]: [Script[], Map<SourceFile, string>] = [[], new Map()];
  for (const file of files) {
    try {
      if (isYaml(file)) scripts.push(...(await scriptsInYaml(file)));
      else texts.set(file, await file.text());
    } catch (error) {
      failures.push(unreadable(file, error));
    }
  }
  const shown = scriptsAmong(texts, flinkSql, false);
  return [...scripts, ...(shown.length > 0 ? shown : scriptsAmong(texts, flinkSql, true))];
}

export async function* readFlinkFiles(files: readonly SourceFile[], settings: Settings): AsyncIterable<Finding> {
  const failures: Finding[] = [];
  const scripts = await flinkScriptsIn(files, failures);
  yield* failures;
  yield* readScripts(flinkSql, scripts, settings);
}
