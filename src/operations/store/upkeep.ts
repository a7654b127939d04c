import { randomBytes } from "node:crypto";
import { z } from "zod";
import { tryFind } from "../../answers/find.ts";
import { Failure } from "../../model/failure.ts";
import { literalPattern } from "../../model/java-regex.ts";
import { tailOf } from "../../model/sameness.ts";
import { DAY } from "../../model/time.ts";
import { logChange } from "../access/log.ts";
import type { Config } from "../config/config.ts";
import { duration } from "../config/values.ts";
import type { Context } from "../context.ts";
import { word } from "../inputs.ts";
import { defineOperation } from "../operation.ts";
import { texts } from "../shapes.ts";

const span = z.union([z.literal("forever").transform(() => Infinity), duration]);
export const retentionSchema = z
  .strictObject({ events: span.default(30 * DAY), runs: span.default(400 * DAY), history: span.default(Infinity) })
  .prefault({});

export function retentionOf({ document }: Config): z.infer<typeof retentionSchema> {
  return document.read(["retention"], retentionSchema);
}

export const prune = defineOperation({
  name: "store prune",
  summary: "Remove the events, runs and ended claims that are older than the retention. A server does this hourly",
  example: "store prune",
  role: "admin",
  unlimited: true,
  writes: true,
  input: z.object({}),
  output: z.object({
    events: z.number(),
    runs: z.number(),
    readings: z.number(),
    sightings: z.number(),
    claims: z.number(),
  }),
  async run(_asked, context) {
    const { pruneEvents, pruneHistory, pruneRuns } = await import("../../ledger/retention.ts");
    const { events, runs, history } = retentionOf(context.config);
    const before = (kept: number): number => Math.max(0, context.ledger.clock() - kept);
    return context.ledger.write(async (session) => {
      const counts = {
        events: await pruneEvents(session, before(events)),
        ...(await pruneRuns(session, before(runs))),
        claims: await pruneHistory(session, before(history)),
      };
      const done = Object.entries(counts).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
      if (done.length > 0) await logChange(session, context, "store prune", done.join(", "));
      return counts;
    });
  },
});

export const verify = defineOperation({
  name: "store verify",
  summary: "Check that the store is whole",
  example: "store verify",
  role: "admin",
  unlimited: true,
  input: z.object({}),
  output: z.object({ verdict: z.enum(["pass", "fail"]), problems: texts }),
  async run(_asked, { ledger }) {
    const problems = await ledger.read((await import("../../ledger/verify.ts")).verifyStore);
    return { verdict: problems.length === 0 ? ("pass" as const) : ("fail" as const), problems };
  },
});

/** Finds the last part of an asset's names wherever it stands, or only after its schema if other assets share it. */
async function patternOfName({ ledger }: Context, name: string): Promise<string> {
  const graph = await ledger.graph();
  const target = tryFind(graph, name);
  const whole = (text: string): string => `(?<![\\p{L}\\p{N}_])${literalPattern(text)}(?![\\p{L}\\p{N}_])`;
  if (!target || target.column) return whole(target?.column ?? name);
  const patterns = target.asset.names.map(({ identity }) => {
    const others = (graph.index.byLeaf.get(identity.leaf) ?? []).filter(
      (node) => !node.identity.job && !target.asset.names.includes(node),
    );
    const schema = others.length > 0 && tailOf(identity)?.split(".")[0];
    return (schema ? `(?<=${literalPattern(schema)}["\`\\]]?\\.["\`[]?)` : "") + whole(identity.leaf);
  });
  return patterns.join("|");
}

export const purge = defineOperation({
  name: "purge",
  summary: "Remove a value or a name from events, evidence and history, for good",
  example: 'purge --value "jane@example.com" --reason "erasure request 114"',
  role: "admin",
  unlimited: true,
  writes: true,
  input: z.object({
    value: word.min(4).optional().describe("Text to remove wherever it stands, in any case."),
    name: word
      .optional()
      .describe("An asset, a column or any other name to remove. An asset stays in its paths under a neutral name."),
    reason: word.describe("Why, for the audit log."),
  }),
  output: z.object({
    replacement: z.string(),
    rows: z.record(z.string(), z.number()).describe("Rows rewritten, by table."),
  }),
  async run({ value, name, reason }, context) {
    if ((value === undefined) === (name === undefined))
      throw new Failure("bad-input", "purge takes either --value or --name.");
    const { purge: rewrite } = await import("../../ledger/purge.ts");
    const pattern = new RegExp(
      name === undefined ? literalPattern(value ?? "") : await patternOfName(context, name),
      "giu",
    );
    const replacement = `purged_${randomBytes(4).toString("hex")}`;
    const replace = (text: string): string => text.replace(pattern, replacement);
    const rows = await context.ledger.write(async (session) => {
      const counts = await rewrite(session, replace);
      await logChange(
        session,
        context,
        "purge",
        `${name === undefined ? "a value" : "a name"}, now ${replacement}: ${replace(reason)}`,
      );
      return counts;
    });
    await context.ledger.store.scrub();
    return { replacement, rows };
  },
});
