import { posix } from "node:path";
import { z } from "zod";
import { type Gap, gap } from "../../model/gaps.ts";
import { joinMentions, type Mentions, mentionsIn } from "../../model/mentions.ts";
import { label } from "../../source-kit/formats/loose.ts";
import type { Manifest } from "./manifest.ts";
import type { Member, Project } from "./project.ts";

// A manifest holds the template of a hook, and never its SQL. Most hooks grant, index or log, and read no table.

const MOVES_ROWS =
  /\b(?:insert|merge|copy|unload|update|delete\s+from|create\s+(?:\w+\s+){0,4}?(?:table|view))\b[\s\S]*?\b(?:from|using)\s+(?!\w+\s*\()[\w{"`[(@']/i;

const CREATES_ROUTINE = /\bcreate\s+(?:\w+\s+){0,4}?(?:function|procedure|macro)\b/i;

const SENDS = /\b(?:run_query|statement)\s*\(/;

/** Such a text may touch tables that it does not name. */
const LISTS_TABLES = /\{%-?\s*for\b[^%]*\b(?:graph|results|\w*(?:schemas|relations|tables))\b/;

const CODE = z.object({ raw_code: label, raw_sql: label, original_file_path: label });

/** Packages that only help, or log runs in tables of their own. */
const PASSED_OVER = /^(dbt_(utils|artifacts|project_evaluator)|elementary|re_data)$/;

/** SQL of a project that builds no node: `on-run-start` and `on-run-end`, an analysis, a user-defined function. */
export interface SideCode {
  readonly id: string;
  readonly text: string;
  readonly path?: string;
}

export function sideCodeIn({ nodes, functions }: Manifest): SideCode[] {
  return Object.entries({ ...nodes, ...functions }).flatMap(([id, node]) => {
    if (!/^(?:operation|analysis|function)\./.test(id)) return [];
    const { raw_code, raw_sql, original_file_path: path } = CODE.safeParse(node).data ?? {};
    return { id, text: raw_code ?? raw_sql ?? "", path };
  });
}

/** The texts with such SQL, of the template and the macros that it calls. With any, the template's arguments count too. */
function textsWith(sql: RegExp, template: string, { name, macrosFor }: Project): string[] {
  const macros = macrosFor(template).filter(({ owner }) => owner === name || !PASSED_OVER.test(owner));
  const found = [template, ...macros.map(({ text }) => text)].filter(
    (text) => sql.test(text) && !/^\s*revoke\b/i.test(text),
  );
  return found.length > 0 ? [template, ...found] : [];
}

function withNames(template: string): string {
  return template.replace(/\b(?:ref|source)\s*\([^)]*?(\w+)['"]\s*\)/g, (call, name: string) => `from ${name} ${call}`);
}

/** The lines of a hook are not those of the file that sets it. */
function mentionsOf(texts: readonly string[]): Mentions {
  return joinMentions(mentionsIn(withNames(texts.join("\n")).replace(/--.*/g, "").replaceAll("\n", " ")));
}

/** Such a hook is a gap where it names a table, and an edit to it is one in a check. */
function routineGaps(id: string, templates: readonly string[], file: string, project: Project): Gap[] {
  const texts = templates.flatMap((template) => textsWith(CREATES_ROUTINE, template, project));
  return texts.length > 0 ? [gap("dbt-routine", { id }, { file, mentions: mentionsOf(texts) })] : [];
}

function hooksOf({ config }: Member): string[] {
  return [...(config?.["pre-hook"] ?? []), ...(config?.["post-hook"] ?? [])].map(({ sql }) => sql);
}

export function hookGaps(member: Member, project: Project): Gap[] {
  const { id, asset, origin } = member;
  const [templates, file] = [hooksOf(member), origin?.file ?? project.file];
  const texts = templates.flatMap((template) => textsWith(MOVES_ROWS, template, project));
  return [
    ...(texts.length > 0 ? [gap("dbt-hook", { id }, { file, about: asset, mentions: mentionsOf(texts) })] : []),
    ...routineGaps(id, templates, file, project),
  ];
}

export function sideCodeGaps(project: Project): Gap[] {
  const { file } = project;
  return project.sideCode.flatMap(({ id, text, path = id }): Gap[] => {
    if (id.startsWith("operation.")) {
      const texts = textsWith(MOVES_ROWS, text, project);
      const place = texts.some((one) => LISTS_TABLES.test(one)) ? {} : { mentions: mentionsOf(texts) };
      const moving = texts.length > 0 ? [gap("dbt-operation", { id }, { file, ...place })] : [];
      return [...moving, ...routineGaps(id, [text], file, project)];
    }
    const named = withNames(text);
    if (!/\bfrom\b/i.test(named)) return [];
    // A manifest may lie anywhere, so only the project's own file shows where the code is.
    const isSource = posix.basename(file) === "dbt_project.yml" && path !== id;
    const mentions = joinMentions(mentionsIn(named));
    return [gap("dbt-side-code", { path }, { file: isSource ? posix.join(file, "..", path) : file, mentions })];
  });
}

/** The project's materializations that are in use, and its macros that send statements apart from any hook, as those for `run-operation` do. */
export function macroGaps(project: Project): Gap[] {
  const { file, members, sideCode, macros, macrosFor } = project;
  const operations = sideCode.flatMap(({ id, text }) => (id.startsWith("operation.") ? text : []));
  const hooked = new Set(
    [...new Set([...operations, ...members.flatMap(hooksOf)])].flatMap(macrosFor).map(({ name }) => name),
  );
  const used = new Set(members.map(({ config }) => config?.materialized));
  return Object.entries(macros).flatMap(([macro, text]): Gap[] => {
    const name = /^materialization_(\w+)_[a-z]+$/.exec(macro)?.[1];
    if (name) {
      const texts = used.has(name) ? [text, ...macrosFor(text).map((one) => one.text)] : [];
      return texts.length > 0 ? [gap("dbt-materialization", { name }, { file, mentions: mentionsOf(texts) })] : [];
    }
    if (hooked.has(macro) || !SENDS.test(text)) return [];
    const texts = [CREATES_ROUTINE, MOVES_ROWS].flatMap((sql) => textsWith(sql, text, project));
    return texts.length > 0 ? [gap("dbt-macro-runs", { name: macro }, { file, mentions: mentionsOf(texts) })] : [];
  });
}
