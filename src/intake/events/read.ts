import { z } from "zod";
import { hashOf } from "../../ledger/hash.ts";
import type { LoggedEvent } from "../../ledger/queries/event-log.ts";
import { runId, type StoredReading } from "../../ledger/queries/runs.ts";
import type { AssetName } from "../../model/assets.ts";
import { Failure } from "../../model/failure.ts";
import type { RunReading } from "../../model/readings.ts";
import { DAY, parseInstant } from "../../model/time.ts";
import type { Hashed } from "../content.ts";
import { describeIssue, type Facets, READING_FACETS, RUN_FACETS, readFacets } from "./facets.ts";
import { facetProblem, facetsSchema, type Gist, hashGist, LONGEST_NAME } from "./gist.ts";
import { isNested, redactEvent } from "./redact.ts";
import { joinedJson, type Steady, steadyOf } from "./steady.ts";

/** The source that events come by. */
export interface EventSource {
  readonly source: string;
  readonly environment: string;
  readonly place: string;
  readonly dormantAfter?: number;
  /** Store the literals of SQL as they are. */
  readonly keepLiterals?: boolean;
}

/** What it takes to record an event. */
export interface ReadEvent {
  readonly logged: LoggedEvent;
  readonly origin: EventSource;
  readonly type: Gist["type"];
  readonly hashed: Hashed;
  /** What the logged body leaves out. */
  readonly template?: Hashed;
  readonly run?: Pick<RunReading, "job" | "id" | "error" | "parent">;
  readonly readings: readonly StoredReading[];
  /** The stored event that this one is a new reading of. */
  readonly rereads?: LoggedEvent;
}

export interface Event extends ReadEvent {
  readonly gist: Gist;
}

/** Clocks may disagree by this much. */
const CLOCK_TOLERANCE = DAY;

const ownSchema = z.object({
  eventTime: z.string(),
  run: z.object({ runId: z.string().min(1).max(LONGEST_NAME), facets: facetsSchema }).nullish(),
});

function readingsOf(
  { outputStatistics, dataQualityMetrics, dataQualityAssertions }: Facets<typeof READING_FACETS>,
  base: { asset: AssetName; time: number; environment: string },
  run: string | undefined,
): StoredReading[] {
  const rows = outputStatistics?.rowCount ?? dataQualityMetrics?.rowCount;
  const bytes = outputStatistics?.size ?? dataQualityMetrics?.bytes;
  const readings: StoredReading[] = [];
  if (rows != null && rows >= 0) readings.push({ kind: "measure", ...base, measure: "rows", value: rows, run });
  else if (bytes != null && bytes >= 0)
    readings.push({ kind: "measure", ...base, measure: "bytes", value: bytes, run });
  for (const { assertion, name, column, success } of dataQualityAssertions?.assertions ?? []) {
    readings.push({ kind: "check", ...base, name: name ?? assertion, column: column ?? undefined, passed: success });
  }
  return readings;
}

function jobName({ namespace, name }: AssetName): AssetName {
  return { namespace, name, job: true };
}

/** Checks an event, takes its secrets out, and picks out what it says. Throws a `Failure` that gives the cause. */
export function readEvent(body: unknown, origin: EventSource, received: number): Event {
  if (!isNested(body) || Array.isArray(body)) throw new Failure("bad-input", "it is not a JSON object");
  const { environment, keepLiterals = false } = origin;
  const own = redactEvent({ eventTime: body.eventTime, run: body.run }, keepLiterals);
  const { data, error } = ownSchema.safeParse(own);
  if (error) throw new Failure("bad-input", describeIssue(error));
  const time = parseInstant(data.eventTime);
  if (time === undefined)
    throw new Failure("bad-input", `eventTime: "${data.eventTime.slice(0, 50)}" is not an ISO 8601 time`);
  const { run } = data;
  const steady = steadyOf(body, origin);

  const { parent, errorMessage, extractionError } = readFacets(RUN_FACETS, run?.facets, () => {});
  const problems = (extractionError?.errors.slice(0, 5) ?? []).map(
    (one) => `The producer could not work out all lineage: ${one.errorMessage.slice(0, 300)}`,
  );
  const readings: StoredReading[] = [];
  /** Takes a dataset's readings, and gives the JSON of this run's facets of it. */
  const ownOf = ({ asset, measured }: NonNullable<Steady["dataset"]>, given: unknown): string => {
    const { inputFacets, outputFacets } = isNested(given) ? given : {};
    const facets = inputFacets || outputFacets ? redactEvent({ inputFacets, outputFacets }, keepLiterals) : undefined;
    if (asset && (isNested(facets) || measured)) {
      const all = Object.assign({}, measured, ...Object.values(facets ?? {}).filter(isNested));
      const read = readFacets(READING_FACETS, all, (facet, problem) =>
        problems.push(facetProblem(asset.name, facet, problem)),
      );
      for (const reading of readingsOf(read, { asset, time, environment }, run?.runId)) readings.push(reading);
    }
    return facets ? JSON.stringify(facets) : "{}";
  };
  if (steady.dataset) ownOf(steady.dataset, undefined);
  let ownJson = JSON.stringify(own);
  let json = joinedJson(ownJson, steady.text);
  for (const side of ["inputs", "outputs"] as const) {
    const [listed, given] = [steady[side], body[side]];
    if (!listed || !Array.isArray(given)) continue;
    const facets = listed.map((one, position) => ownOf(one, given[position]));
    json = joinedJson(
      json,
      `{"${side}":[${listed.map(({ text }, position) => joinedJson(text, facets[position] ?? "{}")).join()}]}`,
    );
    if (facets.some((text) => text !== "{}")) ownJson = joinedJson(ownJson, `{"${side}":[${facets.join()}]}`);
  }
  const { template } = steady;

  const early = time > received + CLOCK_TOLERANCE || undefined;
  const gist =
    early || problems.length > 0
      ? { ...steady.gist, problems: [...steady.gist.problems, ...problems], early }
      : steady.gist;
  const job = run && gist.job && jobName(gist.job);
  return {
    logged: {
      time,
      hash: hashOf(environment + json),
      received,
      origin: JSON.stringify(origin),
      run: job ? runId(environment, job, run.runId) : "",
      filed: "",
      body: template ? ownJson : json,
      template: template?.hash ?? "",
    },
    template,
    origin,
    gist,
    type: gist.type,
    hashed: gist === steady.gist ? steady.hashed : hashGist(gist),
    run: job
      ? {
          job,
          id: run.runId,
          error: errorMessage?.message.slice(0, 2000),
          parent: parent ? { job: jobName(parent.job), id: parent.run.runId } : undefined,
        }
      : undefined,
    readings,
  };
}
