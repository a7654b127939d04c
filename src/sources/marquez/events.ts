import { z } from "zod";
import { formatTime, parseDuration } from "../../model/time.ts";
import { anyList } from "../../source-kit/formats/loose.ts";
import { HttpClient } from "../../source-kit/servers/http.ts";
import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { Finding, ScanContext } from "../../source-kit/source.ts";

export const marquezOptions = httpOptions.extend({
  /** Only events of this last span. Without it, all. */
  since: z
    .string()
    .refine((span) => parseDuration(span) !== undefined, "expected a span such as 7d")
    .optional(),
  pageSize: z.number().int().min(1).max(10_000).default(200),
});

const pageShape = z.object({ events: anyList, totalCount: z.number().optional() });

/** Oldest first and up to the scan's start, so that events which arrive meanwhile do not move the pages. */
export async function* readEvents(
  options: z.output<typeof marquezOptions>,
  context: ScanContext,
): AsyncIterable<Finding> {
  const client = new HttpClient(options, context);
  const span = parseDuration(options.since ?? "");
  const window = {
    after: span === undefined ? undefined : formatTime(context.time - span),
    before: formatTime(context.time),
  };
  try {
    for (let offset = 0; ; ) {
      const query = { ...window, sortDirection: "asc", limit: options.pageSize, offset };
      const { events, totalCount = Infinity } = await client.json({ path: "api/v1/events/lineage", query }, pageShape);
      for (const body of events) yield { kind: "event", body, file: client.url, line: ++offset };
      if (events.length === 0 || offset >= totalCount) return;
    }
  } finally {
    await client.close();
  }
}
