import { z } from "zod";
import { gapsTouching } from "../../answers/gaps.ts";
import { lineage } from "../../answers/lineage.ts";
import { neighbourhood, type Way } from "../../answers/neighbourhood.ts";
import { historyOf, lastUpdate } from "../../answers/runs/history.ts";
import type { Asset, Graph } from "../../ledger/graph/graph.ts";
import { kindOf } from "../../model/columns.ts";
import { EDGE_STATES } from "../../model/confidence.ts";
import { addTo, distinctBy } from "../../model/grouping.ts";
import { RUN_STATES } from "../../model/readings.ts";
import { DAY, formatTime } from "../../model/time.ts";
import { BOTH_WAYS, find, lookAtAll } from "../context.ts";
import { filterInputs, filterOf, nameInput, timeInput, timeOf, viewInputs, word } from "../inputs.ts";
import { type Lens, maybeTime } from "../lens.ts";
import { defineOperation } from "../operation.ts";
import { assetShape, edgeShape, gapsShape, howShape, maybeText, targetShape, texts } from "../shapes.ts";

const [LOOK_BACK, RUNS_OF_EACH] = [90 * DAY, 10];

const hops = z.number().int().min(0).max(1000).default(2);
const ids = z.array(word).default([]);
const difference = z.enum(["added", "removed"]).optional().describe("Since the earlier time.");

const wayShape = edgeShape.extend({
  hidden: z.number().describe("Assets on the way that the filter passed over."),
  difference,
});

function shapeWay(
  lens: Lens,
  { near, far, direction, edges }: Way,
  earlier: Graph | undefined,
): z.infer<typeof wayShape>[] {
  const shapes = edges.map((edge) => lens.edge(edge));
  const weakest = shapes.reduce((a, b) => (b.confidence < a.confidence ? b : a));
  const state = EDGE_STATES[Math.max(...shapes.map((edge) => EDGE_STATES.indexOf(edge.state)))] ?? weakest.state;
  const then = earlier?.at ?? lens.graph.at;
  const was = edges.every(({ links }) => links.some(({ entry }) => entry.since <= then && then < entry.until));
  if (state === "ended" && !was) return [];
  const [from, to] = direction === "upstream" ? [far, near] : [near, far];
  return [
    {
      ...weakest,
      state,
      from: lens.id(from),
      to: lens.id(to),
      hidden: edges.length - 1,
      difference: state === "ended" ? "removed" : was ? undefined : "added",
    },
  ];
}

export const drawing = defineOperation({
  name: "drawing",
  summary: "The graph around an asset as the web app draws it: hubs folded, and one column's path lit",
  example: "upstream orders",
  role: "reader",
  internal: true,
  input: z.object({
    name: nameInput,
    up: hops,
    down: hops,
    openUp: ids.describe("Ids of assets whose upstream neighbours are drawn too."),
    openDown: ids,
    pin: ids.describe("Ids of assets to take out of their folds."),
    indirect: z.boolean().default(false).describe("Also light the columns that decide rows or branches."),
    since: timeInput.describe("Mark what was added and removed since this time."),
    ...filterInputs,
    ...viewInputs,
  }),
  output: z.object({
    start: targetShape,
    nodes: z.array(
      assetShape.extend({
        owners: texts,
        tags: texts,
        columns: texts.describe("Those on the lit path. * stands for columns that are not known."),
        more: z.object({ upstream: z.number(), downstream: z.number() }),
        run: z.object({ state: z.enum(RUN_STATES), time: z.string() }).optional(),
        updated: maybeText,
        late: z.boolean(),
        difference,
      }),
    ),
    edges: z.array(wayShape),
    folds: z.array(
      z.object({
        id: z.string(),
        of: z.string(),
        direction: z.enum(["upstream", "downstream"]),
        label: z.string(),
        system: z.string(),
        members: z.array(assetShape.pick({ id: true, name: true })),
      }),
    ),
    columnEdges: z.array(
      z.object({
        from: z.string(),
        fromColumn: z.string(),
        to: z.string(),
        toColumn: z.string(),
        how: howShape.optional(),
        masking: z.boolean().optional(),
      }),
    ),
    gaps: gapsShape,
  }),
  async run(asked, context) {
    const { ledger } = context;
    const lens = await lookAtAll(context, asked);
    const { graph, sight } = lens;
    const target = await find(context, lens, asked.name, asked);
    const earlier =
      asked.since === undefined ? undefined : ledger.rewind(graph, timeOf("since", asked.since, ledger.clock(), "end"));
    const filter = filterOf(graph, asked);
    const keep = filter && ((asset: Asset): boolean => sight.sees(asset) && filter(asset));

    const paths = BOTH_WAYS.map((direction) => {
      const found =
        target.column === undefined
          ? undefined
          : lineage(graph, target, { direction, depth: Infinity, rows: asked.indirect, direct: !asked.indirect, keep });
      return {
        direction,
        links: found?.links ?? [],
        gaps: found?.gaps ?? [],
        assets: new Set(found?.nodes.map(({ asset }) => asset)),
      };
    });
    const among = (chosen: readonly string[], asset: Asset): boolean =>
      chosen.length > 0 && chosen.includes(lens.id(asset));
    const { assets, ways, folds } = neighbourhood(graph, target.asset, {
      depth: { upstream: asked.up, downstream: asked.down },
      isOpened: (asset, direction) => among(direction === "upstream" ? asked.openUp : asked.openDown, asset),
      isPinned: (asset) => among(asked.pin, asset),
      isLit: (asset, direction) => paths.some((path) => path.direction === direction && path.assets.has(asset)),
      labelOf: (asset) => (sight.sees(asset) ? `${asset.system} ${asset.kind}` : "restricted asset"),
      keep,
      endedSince: earlier?.at,
    });

    const lit = new Map<Asset, string[]>(target.column === undefined ? [] : [[target.asset, [target.column]]]);
    const litAs = ({ asset, column }: { asset: Asset; column?: string | null }): string => {
      const name = column === null ? "(its rows)" : (lens.column(asset, column) ?? "*");
      const known = lit.get(asset)?.find((one) => one.toLowerCase() === name.toLowerCase());
      if (known === undefined) addTo(lit, asset, name);
      return known ?? name;
    };
    const columnEdges = paths.flatMap(({ direction, links }) =>
      links.flatMap(({ near, far, moves }) => {
        const [from, to] = direction === "upstream" ? [far, near] : [near, far];
        if (!assets.has(from.asset) || !assets.has(to.asset)) return [];
        const column = moves.find((move) => !move.column || kindOf(move.column.how) === "indirect") ?? moves[0];
        return {
          from: lens.id(from.asset),
          fromColumn: litAs(from),
          to: lens.id(to.asset),
          toColumn: litAs(to),
          how: column?.column?.how,
          masking: moves.some((move) => move.column?.masking) || undefined,
        };
      }),
    );

    const seen = [...assets.keys()].filter((asset) => sight.sees(asset));
    const history = await historyOf(ledger, graph, seen, graph.time - LOOK_BACK, RUNS_OF_EACH);
    const nodes = [...assets].map(([asset, more]) => {
      const { owners = [], tags = [], freshness = Infinity } = lens.traits(asset);
      const [run, updated] = [history.runs(asset).at(-1), lastUpdate(history, asset)];
      const wasThere = earlier && asset.names.some((name) => earlier.topology.resolver.isPresent(name));
      const changed = !earlier || wasThere === asset.present ? undefined : asset.present ? "added" : "removed";
      const status = {
        run: run && { state: run.state, time: formatTime(run.time) },
        updated: maybeTime(updated),
        late: updated !== undefined && graph.time - updated > freshness,
      };
      return {
        ...lens.asset(asset),
        owners,
        tags,
        columns: lit.get(asset) ?? [],
        more,
        ...status,
        difference: changed,
      } as const;
    });
    const unknown = paths.flatMap(({ gaps }) => gaps.filter(({ kind }) => kind === "no-column-lineage"));
    return {
      start: lens.target(target),
      nodes,
      edges: distinctBy(
        ways.flatMap((way) => shapeWay(lens, way, earlier)),
        ({ from, to }) => `${from}\t${to}`,
      ),
      folds: folds.map(({ of, direction, label, members }) => ({
        id: `${direction} ${label} ${lens.id(of)}`,
        of: lens.id(of),
        direction,
        label,
        system: members[0] ? lens.asset(members[0]).system : "",
        members: members.map((member) => ({ id: lens.id(member), name: lens.name(member) })),
      })),
      columnEdges: distinctBy(columnEdges, (edge) => [edge.from, edge.fromColumn, edge.to, edge.toColumn].join("\t")),
      gaps: lens.gaps(gapsTouching(graph, assets.keys(), BOTH_WAYS, unknown)),
    };
  },
});
