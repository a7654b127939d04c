import { z } from "zod";
import { withCommit } from "../../answers/changes.ts";
import { gapsTouching } from "../../answers/gaps/gaps.ts";
import { historyOf } from "../../answers/runs/history.ts";
import { CAUSE_KINDS, type Cause } from "../../answers/why/causes.ts";
import { feedersOf, why as whyOf } from "../../answers/why/why.ts";
import { STANDINGS } from "../../model/confidence.ts";
import { shownColumn } from "../../model/opaque.ts";
import { formatTime } from "../../model/time.ts";
import { nameInput, timeInput, viewInputs } from "../../shapes/inputs.ts";
import { lookAround, sinceOf } from "../../shapes/looking.ts";
import { contactOf, pathShape, shapePath } from "../../shapes/reached.ts";
import { assetShape, gapsShape, maybeText, targetShape, texts } from "../../shapes/shapes.ts";
import { defineQuestion } from "../operation.ts";

const causeShape = z.object({
  kind: z.enum(CAUSE_KINDS),
  name: z.string().describe("The name of the asset at which it happened."),
  asset: assetShape,
  column: maybeText,
  time: z.string(),
  summary: z.string(),
  score: z.number().describe("It orders the causes, and is no probability."),
  standing: z.enum(STANDINGS),
  evidence: z.object({
    source: maybeText,
    job: maybeText,
    run: maybeText,
    message: maybeText,
    file: maybeText,
    commit: maybeText,
    author: maybeText,
    diff: maybeText,
  }),
  owners: texts,
  contact: maybeText,
  runbook: maybeText,
  explains: texts.describe("The other findings that it accounts for."),
  explainedBy: maybeText.describe("The finding further upstream of which this is likely an effect."),
  path: pathShape,
});

export const why = defineQuestion({
  name: "why",
  summary: "The likely causes upstream of an asset that is wrong or late, the likeliest first",
  example: "why revenue_dashboard",
  role: "reader",
  positional: ["name"],
  input: z.object({
    name: nameInput,
    since: timeInput.describe("Only changes from this time on. Default: 14 days before the last run or change."),
    limit: z.number().int().min(1).max(1000).default(10).describe("At most this many causes."),
    ...viewInputs,
  }),
  output: z.object({
    start: targetShape,
    causes: z.array(causeShape),
    total: z.number(),
    examined: z
      .object({ assets: z.number(), withRuns: z.number() })
      .describe("Without runs, a failure cannot be seen."),
    gaps: gapsShape,
  }),
  async run(asked, asker) {
    const { config } = asker;
    const { lens, graph, target } = await lookAround(asker, asked);
    const feeders = feedersOf(graph, target);
    const history = await historyOf(lens.view, feeders);
    const { sqlDifference } = await import("../../sql/difference/difference.ts");
    const causes = whyOf(graph, {
      target,
      feeders,
      history,
      since: sinceOf(asker, asked),
      compare: sqlDifference,
      before: (time) => lens.view.at(time),
    });
    const titleOf = (cause: Cause): string => `${cause.asset.name}: ${cause.summary}`;
    const shape = async (cause: Cause): Promise<z.infer<typeof causeShape>> => {
      const { kind, asset, signal, change } = cause;
      const owners = [asset, signal?.job ?? asset].map((one) => lens.owners(one)).find((some) => some.length > 0) ?? [];
      const told = change && lens.change(await withCommit(lens.view, change));
      const way = cause.reach.get(target.asset);
      const evidence = {
        source: told?.source,
        job: signal?.job?.id,
        run: signal?.run,
        message: signal?.detail,
        file: change?.logic?.file,
        commit: told?.commit,
        author: told?.author,
        diff: told?.diff,
      };
      return {
        kind,
        name: asset.name,
        asset: lens.asset(asset),
        column: shownColumn(cause.column),
        time: formatTime(cause.time),
        summary: cause.summary,
        score: Number(cause.score.toFixed(3)),
        standing: way?.standing ?? "confirmed",
        evidence,
        owners,
        contact: contactOf(config, owners[0]),
        runbook: [asset, signal?.job ?? asset, target.asset].map((one) => lens.traits(one).runbook).find(Boolean),
        explains: cause.explains.slice(0, 10).map(titleOf),
        explainedBy: cause.explainedBy && titleOf(cause.explainedBy),
        path: shapePath(lens, way?.step),
      };
    };
    const data = feeders.filter(({ kind }) => kind !== "job");
    return {
      start: lens.target(target),
      causes: await Promise.all(causes.slice(0, asked.limit).map(shape)),
      total: causes.length,
      examined: { assets: data.length, withRuns: data.filter((asset) => history.runs(asset).length > 0).length },
      gaps: lens.gaps(gapsTouching(graph, feeders, ["upstream"])),
    };
  },
});
