import type { Context } from "../access/context.ts";
import { askerOf } from "../access/context.ts";
import { limitedChange } from "../access/view/limited.ts";
import { counterpart, declaredInputs } from "../answers/check/sides.ts";
import { tryFind } from "../answers/find.ts";
import { spellingOf } from "../graph/asset-names.ts";
import type { Asset, Graph } from "../graph/graph.ts";
import { type AssetName, PRODUCTION } from "../model/assets.ts";
import { sameColumn } from "../model/column-paths.ts";
import type { Column } from "../model/columns.ts";
import { type Dialect, dialectNamed, platformOfDialect } from "../model/dialects.ts";
import { Failure } from "../model/failure.ts";
import type { SqlLogic } from "../model/logic.ts";
import type { Account } from "../model/reports.ts";
import type { Lens } from "../shapes/lens.ts";
import { find, lookAtAll } from "../shapes/looking.ts";
import { sqlLineage } from "../sql/index.ts";
import { overlaid, paired, timeAfter } from "./overlay.ts";
import type { CheckResult } from "./result.ts";
import { verdictOn } from "./verdict.ts";

export interface ProposedChange {
  readonly name?: string;
  readonly sql?: string;
  readonly columns?: readonly string[];
  readonly dialect?: Dialect;
  readonly environment?: string;
}

const PROPOSAL = "proposal";

/** What the text leaves out stays as it is. */
function columnOf(text: string, known: readonly Column[]): Column {
  const [, quoted, plain = "", type, nulls] =
    /^(?:"([^"]+)"|([^\s:]+))[\s:]*(.*?)\s*(\bnot null|\bnull)?$/is.exec(text) ?? [];
  const name = quoted ?? plain;
  const before = known.find((one) => sameColumn(one.name, name));
  return { name, type: type || before?.type, nullable: nulls === undefined ? before?.nullable : nulls.length === 4 };
}

/** Ties each table that the text names to the asset that a user would mean by that name. */
function logicOf({ graph, view }: Lens, text: string, target: Asset | undefined, asked: ProposedChange): SqlLogic {
  const lineage = sqlLineage(text, { dialect: asked.dialect ?? (target && dialectNamed(target.system)) });
  if (lineage.error) throw new Failure("bad-input", `The SQL cannot be read: ${lineage.error}.`);
  const written = [
    ...lineage.flows.flatMap(({ target: one }) => one ?? []),
    ...[...lineage.definitions, ...lineage.changes].map(({ table }) => table),
  ];
  const inputs = new Set(target ? graph.edges(target, "upstream").map(({ from }) => from) : []);
  const tables: Record<string, AssetName> = {};
  const known: Asset[] = target ? [target] : [];
  for (const { parts } of [...written, ...lineage.flows.flatMap((flow) => flow.inputs)]) {
    const name = parts.join(".");
    const among = (test: (asset: Asset) => boolean): Asset | undefined => {
      const found = tryFind(graph, name, { environment: asked.environment, among: test });
      return found?.column === undefined ? found?.asset : undefined;
    };
    const asset = among((one) => one === target || inputs.has(one)) ?? among((one) => one.kind !== "job");
    // The text is resolved against the whole store, in which the name might find something hidden.
    if (!asset && !view.whole) tables[name.toLowerCase()] = { namespace: PROPOSAL, name };
    if (!asset) continue;
    tables[name.toLowerCase()] = spellingOf(asset);
    known.push(asset);
  }
  const dialect = asked.dialect ?? known.flatMap(({ system }) => dialectNamed(system) ?? [])[0] ?? lineage.dialect;
  return {
    kind: "sql",
    text,
    dialect,
    namespace: known[0]?.namespace ?? platformOfDialect(dialect),
    into: target && written.length === 0 ? spellingOf(target) : undefined,
    reader: { namespace: PROPOSAL, name: PROPOSAL, job: true },
    tables,
    basis: "declared",
    evidence: { record: "proposed SQL" },
  };
}

/** Takes out what the store says of the schema and inputs that the proposal states anew. */
function superseding(context: Context, graph: Graph, asset: Asset, inputs: boolean): Graph {
  const own = counterpart(graph, asset);
  const schemas =
    own?.names.flatMap(({ facts }) => facts).filter(({ claim }) => claim.kind === "schema" && !claim.partial) ?? [];
  const links = inputs ? declaredInputs(graph, own).filter(({ claim }) => claim.columns) : [];
  const stale = new Set(
    [...schemas, ...links].map(({ entry }) => entry).filter(({ part }) => part.source !== PROPOSAL),
  );
  const scopes = [...stale].map(
    ({ scope }) => [scope, graph.index.entriesOf(scope).filter((entry) => !stale.has(entry))] as const,
  );
  graph.index.replace(new Map(scopes));
  return context.ledger.rewind(graph, graph.at);
}

export async function judgeProposal(context: Context, asked: ProposedChange): Promise<CheckResult> {
  const { name, sql, columns } = asked;
  if ((sql === undefined) === (columns === undefined))
    throw new Failure("bad-input", "Give either --sql or --columns.");
  const asker = askerOf(context);
  const lens = await lookAtAll(asker);
  const target = name === undefined ? undefined : find(lens, name, asked);
  if (target?.column !== undefined || (columns && !target))
    throw new Failure("bad-input", "Name the asset that the proposal is for.");
  const asset = target?.asset;
  const logic = sql === undefined ? undefined : logicOf(lens, sql, asset, asked);
  const said: Pick<Account, "claims" | "logic"> =
    asset && columns
      ? {
          claims: [
            {
              kind: "schema",
              asset: spellingOf(asset),
              columns: columns.map((text) => columnOf(text, lens.graph.schemaOf(asset).columns)),
            },
          ],
        }
      : { logic: logic && [logic] };
  const environment = asset?.environment ?? asked.environment ?? PRODUCTION;
  const report = { ...said, source: PROPOSAL, scope: PROPOSAL, place: PROPOSAL, environment, time: 0 };
  const time = await timeAfter(context);
  const { graph, touched } = await overlaid(context, time, [{ ...report, time }], []);
  const head = asset && (columns || logic?.into) ? superseding(context, graph, asset, !columns) : graph;
  if (lens.view.whole) return verdictOn(context, paired({ base: lens.graph, head }, touched));
  const seen = limitedChange(context, context.caller, await context.ledger.graph(), head);
  return verdictOn(context, paired({ base: lens.graph, head: seen }, touched));
}
