// A migration tells the other files which views it defines or drops. A file that is no migration answers, where it
// defines one of them too.
import { hashOf } from "../../ledger/hash.ts";
import type { Outdating } from "../../model/definitions.ts";
import type { Definition, SqlGap, SqlLineage, TableName } from "../../sql/index.ts";
import { isLater, type Migration, migrationAt } from "./migration-order.ts";
import { digestOf, rivalGap } from "./rivals.ts";

export interface ViewVersion extends Outdating {
  /** It is dropped with the views that read it. */
  readonly cascades?: true;
  /** Of its edges and of its text, in a file that is no migration. */
  readonly digests?: readonly string[];
}

export interface ViewStanding {
  /** What the file tells the others. */
  readonly versions: { readonly table: TableName; readonly outdates: ViewVersion }[];
  /** Its views whose edges do not count. */
  readonly outdated: Set<TableName | undefined>;
  readonly gaps: SqlGap[];
}

interface Script {
  readonly file: string;
  readonly text: string;
  readonly lineage: SqlLineage;
  outdatingOf(table: TableName): readonly ViewVersion[];
}

function flowsInto({ lineage }: Script, table: TableName): SqlLineage["flows"] {
  return lineage.flows.filter(({ target, filled }) => target === table && !filled);
}

/** Two definitions agree if either does. A migration expands a star over the columns that the table had then. */
function digestsOf(script: Script, { table, start, end }: Definition): string[] {
  const query = /\bas\b.*/is.exec(script.text.slice(start, end))?.[0] ?? "";
  return [digestOf(flowsInto(script, table)), hashOf(query.toLowerCase().replace(/[\s"`[\]]+/g, ""))];
}

function isIfAbsent({ text }: Script, { start, end }: Definition): boolean {
  return /^[^(]{0,80}\bif\s+not\s+exists\b/i.test(text.slice(start, end));
}

/** Whether the first DROP from this line on says CASCADE. */
function cascadesAt(lines: readonly string[], line: number): boolean {
  return /\bcascade\b/i.test(/\bdrop\b[^;]*/i.exec(lines.slice(line - 1, line + 50).join("\n"))?.[0] ?? "");
}

function noteDrops(script: Script, migration: Migration, { versions, gaps }: ViewStanding): void {
  const { file, text, lineage } = script;
  const drops = lineage.changes.filter(({ kind }) => kind === "drop");
  const lines = drops.length > 0 ? text.split("\n") : [];
  for (const { table, line } of drops) {
    const cascades = lineage.dialect !== "oracle" && lineage.dialect !== "mysql" && cascadesAt(lines, line);
    versions.push({ table, outdates: { file, whole: true, ...(cascades && { cascades }) } });
    const others = script.outdatingOf(table);
    const rival = others.find(({ digests }) => digests);
    if (rival && !others.some((other) => other.whole && isLater(other.file, migration)))
      gaps.push({ ...rivalGap(table.parts, rival.file, true, line), target: table });
  }
}

function noteView(script: Script, migration: Migration, definition: Definition, standing: ViewStanding): void {
  const { table, line } = definition;
  const others = script.outdatingOf(table);
  const flows = flowsInto(script, table);
  const later = others.filter(({ file, whole }) => whole && isLater(file, migration));
  const known = (input: TableName): ViewVersion[] => [
    ...script.outdatingOf(input),
    ...standing.versions.flatMap((own) => (own.table === input ? own.outdates : [])),
  ];
  // It is this version that a CASCADE reaches, unless another came between.
  const cascade = flows
    .flatMap(({ inputs }) => inputs.flatMap(known))
    .filter(({ cascades, file }) => cascades && isLater(file, migration))
    .find((drop) => !later.some(({ file }) => isLater(drop.file, migrationAt(file))));
  if (cascade) standing.versions.push({ table, outdates: cascade });
  const isOver = cascade !== undefined || later.length > 0;
  const rivals = isOver ? [] : others.filter(({ digests }) => digests);
  const agrees = rivals.some(({ digests }) => digestsOf(script, definition).some((own) => digests?.includes(own)));
  if (isOver || agrees) standing.outdated.add(table);
  else if (rivals[0]) standing.gaps.push({ ...rivalGap(table.parts, rivals[0].file, false, line), target: table });
}

/** How a file's views stand, given what the other files say of them. */
export function viewStanding(script: Script): ViewStanding {
  const { file, lineage } = script;
  const migration = migrationAt(file);
  const standing: ViewStanding = { versions: [], outdated: new Set(), gaps: [] };
  for (const definition of lineage.definitions) {
    const { kind, table, altered } = definition;
    if (migration && !altered && !isIfAbsent(script, definition))
      standing.versions.push({ table, outdates: { file, whole: true } });
    if (kind !== "view") continue;
    if (migration) noteView(script, migration, definition, standing);
    else if (script.outdatingOf(table).some(({ whole }) => whole))
      standing.versions.push({ table, outdates: { file, digests: digestsOf(script, definition) } });
  }
  if (migration) noteDrops(script, migration, standing);
  return standing;
}
