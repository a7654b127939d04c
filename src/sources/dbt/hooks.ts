import { z } from "zod";
import type { Gap } from "../../model/gaps.ts";
import { label, maybeList } from "../../source-kit/formats/loose.ts";
import type { Manifest } from "./manifest.ts";
import type { Member, Project } from "./project.ts";

// A manifest holds the template of a hook, and never its SQL. Most hooks grant, index or log, and read no table.

const MOVES_ROWS = /\b(?:insert|merge|copy|unload|update|create)\b[\s\S]*?\b(?:from|using)\s+(?!\w+\s*\()[\w{"`[(@']/i;

const MACRO = z.object({ macro_sql: z.string(), depends_on: z.object({ macros: maybeList(z.string()) }).nullish() });
const OPERATION = z.object({ raw_code: label, raw_sql: label });

/** Makes the test of whether a template moves rows, itself or through the project's own macros. */
export function rowMoverTest({ macros, metadata }: Manifest): (template: string) => boolean {
  // Packages log and monitor in tables of their own.
  const own = `macro.${metadata.project_name}.`;
  const moves = (text: string): boolean => MOVES_ROWS.test(text) && !/^\s*revoke\b/i.test(text);
  return (template) => {
    const reached = new Set([...template.matchAll(/\b(\w+)\s*\(/g)].map(([, name]) => `${own}${name}`));
    for (const id of reached) {
      const macro = id.startsWith(own) ? MACRO.safeParse(macros?.[id]).data : undefined;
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
