import { z } from "zod";
import { changesOf, HISTORY_KINDS, withCommit } from "../../answers/changes.ts";
import { beforeHorizon } from "../../answers/gaps/derived.ts";
import { allGaps, gapsTouching } from "../../answers/gaps/gaps.ts";
import { assetsFrom } from "../../answers/walks/walk.ts";
import { word } from "../../config/values.ts";
import type { Asset } from "../../graph/assets.ts";
import { PRODUCTION } from "../../model/assets.ts";
import { overlaps } from "../../model/column-paths.ts";
import { byText } from "../../model/grouping.ts";
import { formatTime } from "../../model/time.ts";
import { nameInput, pageInputs, pageOf, pageOutputs, timeOf, viewInputs } from "../../shapes/inputs.ts";
import { lookAround, lookAtAll } from "../../shapes/looking.ts";
import { changeShape, gapsShape, targetShape } from "../../shapes/shapes.ts";
import { defineQuestion } from "../operation.ts";

export const changes = defineQuestion({
  name: "changes",
  summary: "The schemas, logic, edges and owners that changed, newest first",
  example: "changes daily_revenue --since 7d",
  role: "reader",
  positional: ["name"],
  input: z.object({
    name: nameInput.optional().describe("Only this asset and what feeds it. Without it, everything."),
    since: word.default("7d").describe("From this time on: an ISO time, a day or a span ago."),
    upstream: z.boolean().default(true).describe("With a name, also what feeds it. --no-upstream leaves that out."),
    kind: z.array(z.enum(HISTORY_KINDS)).optional().describe("Only changes of these kinds."),
    ...pageInputs,
    ...viewInputs,
  }),
  output: z.object({
    start: targetShape.optional(),
    since: z.string(),
    changes: z.array(changeShape),
    ...pageOutputs,
    gaps: gapsShape,
  }),
  async run(asked, asker) {
    const { name, kind, environment = PRODUCTION } = asked;
    const since = timeOf("since", asked.since, asker.now(), "start");
    const around = name === undefined ? undefined : await lookAround(asker, { ...asked, name });
    const lens = around?.lens ?? (await lookAtAll(asker, asked));
    const { graph } = lens;
    const target = around?.target;
    const isListed = (asset: Asset): boolean =>
      asset.environment === environment && !asset.temporary && !asset.excluded;
    const assets = target
      ? assetsFrom(graph, target.asset, "upstream").slice(0, asked.upstream ? undefined : 1)
      : graph.topology.everNamed(graph.surroundings.checkpoint).filter(isListed);
    const found = assets
      .filter((asset) => !asset.opaque)
      .flatMap((asset) => changesOf(graph, asset, since))
      .filter((one) => !kind?.length || kind.includes(one.kind))
      .filter((one) => one.asset.kind !== "job" || one.asset === target?.asset || one.kind !== "appeared")
      .filter(
        ({ asset, column }) =>
          !target?.column || asset !== target.asset || !column || overlaps(column.column, target.column),
      )
      .sort((a, b) => b.time - a.time || byText(a.asset.id, b.asset.id));
    const { items, total, next } = pageOf(found, asked);
    const pruned = beforeHorizon(graph, since);
    return {
      start: target && lens.target(target),
      since: formatTime(since),
      changes: await Promise.all(items.map(async (one) => lens.change(await withCommit(lens.view, one)))),
      total,
      next,
      gaps: lens.gaps([...(target ? gapsTouching(graph, assets, ["upstream"]) : allGaps(graph)), ...pruned]),
    };
  },
});
