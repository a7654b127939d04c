import { z } from "zod";
import type { Gap } from "../../model/gaps.ts";
import { label, maybeList } from "../../source-kit/formats/loose.ts";
import type { Manifest } from "./manifest.ts";
import type { Member, Project } from "./project.ts";

// A manifest holds the template of a hook, and never its SQL. Most hooks grant, index or log, and read no table.

const MOVES_ROWS = /\b(?:insert|merge|copy|unload|update|create)\b[\s\S]*?\b(?:from|using)\s+(?!\w+\s*\()[\w{"`[(@']/i;

const MACRO = z.object({ macro_sql: z.string(), depends_on: z.object({ macros: maybeList(z.string()) }).nullish() });
const OPERATION = z.object({ raw_code: label, raw_sql: label });

/** dbt's own macros and those that its adapters build on, and packages that only log runs in tables of their own. */
const PASSED_OVER = /^(dbt|dbt_(postgres|spark|fabric|utils|artifacts|project_evaluator)|elementary|re_data)$/;

/** Makes the test of whether a template moves rows, itself or through the macros that it calls. */
export function rowMoverTest({ macros, metadata }: Manifest): (template: string) => boolean {
  const packageOf = (id: string): string => id.split(".")[1] ?? "";
  const isFollowed = (name: string): boolean =>
    name === metadata.project_name || !(PASSED_OVER.test(name) || name === `dbt_${metadata.adapter_type}`);
  const packages = [...new Set(Object.keys(macros ?? {}).map(packageOf))];
  const moves = (text: string): boolean => MOVES_ROWS.test(text) && !/^\s*revoke\b/i.test(text);
  return (template) => {
    const reached = new Set(
      [...template.matchAll(/\b(?:(\w+)\.)?(\w+)\s*\(/g)].flatMap(([, given, name]) =>
        (given ? [given] : packages).map((one) => `macro.${one}.${name}`),
      ),
    );
    for (const id of reached) {
      const macro = isFollowed(packageOf(id)) ? MACRO.safeParse(macros?.[id]).data : undefined;
      if (macro && moves(macro.macro_sql)) return true;
      for (const called of macro?.depends_on?.macros ?? []) reached.add(called);
    }
    return moves(template);
  };
}

export function operationsIn({ nodes }: Manifest): Map<string, string> {
  const operations = Object.entries(nodes).filter(([id]) => id.startsWith("operation."));
  return new Map(
    operations.map(([id, node]) => {
      const { raw_code, raw_sql } = OPERATION.safeParse(node).data ?? {};
      return [id, raw_code ?? raw_sql ?? ""];
    }),
  );
}

export function hookGaps({ id, asset, config }: Member, { file, movesRows }: Project): Gap[] {
  const hooks = [...(config?.["pre-hook"] ?? []), ...(config?.["post-hook"] ?? [])];
  if (!hooks.some(({ sql }) => movesRows(sql))) return [];
  const message = `A hook of ${id} moves rows between tables, and is not followed.`;
  return [{ kind: "unsupported", message, file, about: asset }];
}

export function operationGaps({ operations, file, movesRows }: Project): Gap[] {
  return [...operations].flatMap(([id, template]): Gap[] =>
    movesRows(template)
      ? [{ kind: "unsupported", message: `${id} moves rows between tables, and is not followed.`, file }]
      : [],
  );
}
