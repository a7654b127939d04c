import { z } from "zod";
import { count } from "../model/count.ts";

const n = z.number();
const list = z.array(z.unknown());

/** The sentence for an answer of this shape, if it has something to say. */
function about<T>(shape: z.ZodType<T>, word: (answer: T) => string | false): (answer: unknown) => string | false {
  return (answer) => {
    const parsed = shape.safeParse(answer);
    return parsed.success && word(parsed.data);
  };
}

const ofLineage = z.object({ omitted: z.object({ beyondDepth: n, filtered: n, rowEdges: n }) });

const OMISSIONS = [
  about(
    ofLineage,
    ({ omitted: { beyondDepth } }) => beyondDepth > 0 && `Left out: ${count(beyondDepth, "edge")} beyond this depth.`,
  ),
  about(
    ofLineage,
    ({ omitted: { filtered } }) => filtered > 0 && `Left out: ${count(filtered, "asset")} that the filter hides.`,
  ),
  about(
    ofLineage,
    ({ omitted: { rowEdges } }) =>
      rowEdges > 0 && `Left out: ${count(rowEdges, "join or filter column")}. Set rows for them.`,
  ),
  about(
    z.object({ causes: list, total: n }),
    ({ causes, total }) =>
      total > causes.length && `Left out: ${count(total - causes.length, "less likely cause")}. Raise limit.`,
  ),
  about(
    z.object({ examined: z.object({ assets: n, withRuns: n }) }),
    ({ examined }) => `Looked at ${count(examined.assets, "asset")}, ${examined.withRuns} of them with reported runs.`,
  ),
  about(z.object({ findings: list, counts: z.array(z.object({ count: n })) }), ({ findings, counts }) => {
    const more = counts.reduce((sum, one) => sum + one.count, 0) - findings.length;
    return more > 0 && `Left out: ${count(more, "finding")}. Raise limit.`;
  }),
  about(
    z.object({ tag: z.string(), starts: list }),
    ({ tag, starts }) => starts.length === 0 && `Nothing carries the tag "${tag}", so nothing was followed.`,
  ),
  about(z.object({ next: n }), ({ next }) => `Only the first ${next} can be paged: ask more narrowly.`),
];

/** What an answer leaves out that is no gap. Without these, "No gaps" would read as "that is all". */
export function omissionsOf(answer: unknown): string[] {
  return OMISSIONS.flatMap((omission) => omission(answer) || []);
}
