import { z } from "zod";
import { LONGEST_NAME } from "../intake/events/translate/facts.ts";
import { ASSET_KINDS, CRITICALITIES } from "../model/assets.ts";
import { type AssetClaim, BASES, type EdgeClaim } from "../model/claims.ts";
import { DIALECTS } from "../model/dialects.ts";
import { Failure } from "../model/failure.ts";
import { GAP_KINDS } from "../model/gaps.ts";
import type { SqlLogic } from "../model/logic.ts";
import { MEASURES, RUN_STATES } from "../model/readings.ts";
import { REPORT_MODES } from "../model/reports.ts";
import { FOREVER } from "../model/time.ts";
import { columnShape, howShape, maybeText, texts } from "../shapes/shapes.ts";
import type { SurveyedModel } from "../templates/dbt/index.ts";
import type { ScanResult } from "./collect.ts";
import { contractShape, selectionShape, stepShape } from "./stream-shapes.ts";

/** A shape that lacks an optional field would drop it without a word. */
type Fields<Whole> = Record<keyof Whole, z.ZodType>;

const key = z
  .string()
  .max(4 * LONGEST_NAME)
  .regex(/^[^\0]*$/);
const time = z
  .number()
  .int()
  .min(0)
  .max(FOREVER - 2);
const [flag, number] = [z.boolean().optional(), z.number().optional()];
const name = z.object({ namespace: key, name: key, job: z.literal(true).optional(), environment: key.optional() });
const names = z.record(z.string(), name).optional();
const evidence = z.object({
  record: z.string(),
  file: maybeText,
  line: number,
  text: maybeText,
  textLine: number,
  url: maybeText,
  commit: maybeText,
});

const columnEdge = z.object({
  from: z.string(),
  to: z.string().nullable(),
  how: howShape,
  masking: flag,
  unconfirmed: flag,
  except: texts.optional(),
  expression: maybeText,
  line: number,
});

const schema = z.object({
  kind: z.literal("schema"),
  asset: name,
  columns: z.array(columnShape),
  partial: flag,
  distance: z.number().int().min(0).optional(),
  contracts: z.array(contractShape).optional(),
  definition: maybeText,
});

const claim = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("asset"),
    asset: name,
    assetKind: z.enum(ASSET_KINDS).optional(),
    temporary: flag,
    projectId: key.optional(),
    description: maybeText,
    owners: texts.optional(),
    tags: texts.optional(),
    criticality: z.enum(CRITICALITIES).optional(),
    grain: maybeText,
    keys: texts.optional(),
    freshness: number,
    runbook: maybeText,
    url: maybeText,
    checks: z.array(z.object({ name: z.string(), column: maybeText })).optional(),
    codeOwners: z.array(key).optional(),
    localNames: z.array(key).optional(),
    properties: z.record(z.string(), z.string()).optional(),
  } satisfies Fields<AssetClaim>),
  schema,
  z.object({
    kind: z.literal("edge"),
    from: name,
    to: name,
    via: name.optional(),
    basis: z.enum(BASES).exclude(["manual"]),
    doubt: maybeText,
    polled: flag,
    columns: z.array(columnEdge).optional(),
    named: texts.optional(),
    touches: texts.optional(),
    constants: texts.optional(),
    digest: maybeText,
    steps: maybeText,
    through: texts.optional(),
    evidence,
  } satisfies Fields<Omit<EdgeClaim, "passing">>),
  z.object({ kind: z.literal("same"), asset: name, as: name }),
  z.object({
    kind: z.literal("lifecycle"),
    asset: name,
    change: z.enum(["drop", "rename"]),
    previous: name.optional(),
  }),
]);

const dbtRelation = z.object({ database: maybeText, schema: maybeText, identifier: z.string(), text: z.string() });
const dbtModel = z.object({
  id: z.string(),
  name: z.string(),
  package: z.string(),
  root: z.string(),
  path: maybeText,
  target: z.record(z.string(), z.string()),
  vars: z.record(z.string(), z.unknown()),
  config: z.record(z.string(), z.unknown()),
  macros: z.record(z.string(), z.record(z.string(), z.string())),
  dispatch: z.record(z.string(), texts).optional(),
  self: dbtRelation,
  relations: z.record(z.string(), dbtRelation),
  snapshotColumns: texts.optional(),
  graph: z.array(z.looseObject({ unique_id: z.string(), resource_type: z.string() })).optional(),
  compiled: maybeText,
  doubt: maybeText,
  switches: texts.optional(),
  namesTables: z.literal(true).optional(),
} satisfies Fields<SurveyedModel>);

const logic = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("sql"),
    text: z.string(),
    dialect: z.enum(DIALECTS),
    namespace: key,
    database: maybeText,
    schema: maybeText,
    into: name.optional(),
    via: name.optional(),
    reader: name.optional(),
    tables: names,
    ctes: names,
    lines: z.array(z.number()).optional(),
    codeOwners: z.array(key).optional(),
    dbt: dbtModel.optional(),
    includes: z.record(z.string(), z.string()).optional(),
    only: name.optional(),
    basis: z.enum(BASES).exclude(["manual"]),
    evidence,
  } satisfies Fields<SqlLogic>),
  z.object({
    kind: z.literal("stream-sql"),
    text: z.string(),
    dialect: z.enum(["flink", "ksql"]),
    tables: z.record(
      z.string(),
      z.object({
        assets: z.array(name),
        pattern: name.optional(),
        columns: texts.optional(),
        open: flag,
        computed: z.record(z.string(), texts).optional(),
        envelope: maybeText,
        doubt: maybeText,
      }),
    ),
    via: name,
    basis: z.enum(BASES).exclude(["manual"]),
    evidence,
  }),
  z.object({
    kind: z.literal("relay"),
    from: z.object({ namespace: key, names: z.array(key), selection: selectionShape.optional() }),
    steps: z.array(stepShape),
    to: z.union([key, name]),
    ends: z.array(key).optional(),
    via: name.optional(),
    reversed: flag,
    basis: z.enum(BASES).exclude(["manual"]),
    doubt: maybeText,
    evidence,
  }),
  z.object({ kind: z.literal("contract"), namespace: key, schema, evidence }),
]);

const reading = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("run"),
    job: name,
    id: key,
    state: z.enum(RUN_STATES),
    start: number,
    end: number,
    error: maybeText,
    parent: z.object({ job: name, id: key }).optional(),
    inputs: z.array(name).optional(),
    outputs: z.array(name).optional(),
  }),
  z.object({
    kind: z.literal("check"),
    asset: name,
    time: z.number(),
    name: z.string(),
    column: maybeText,
    passed: z.boolean(),
    message: maybeText,
  }),
  z.object({
    kind: z.literal("measure"),
    asset: name,
    time: z.number(),
    measure: z.enum(MEASURES),
    value: z.number(),
    of: maybeText,
    run: maybeText,
  }),
]);

const origin = { source: key, environment: key, place: key, dormantAfter: time.optional() };

/** What a scan sends to a server. It mirrors the model's types: a new kind of claim or logic is added here too. */
const scanResultShape: z.ZodType<ScanResult> = z.object({
  source: key,
  time,
  reports: z.array(
    z.object({
      ...origin,
      scope: z.string(),
      time,
      mode: z.enum(REPORT_MODES).optional(),
      lasting: flag,
      commit: z.object({ id: key, author: key.optional() }).optional(),
      claims: z.array(claim).optional(),
      logic: z.array(logic).optional(),
      gaps: z
        .array(
          z.object({
            kind: z.enum(GAP_KINDS),
            code: z.string(),
            params: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
            mentions: maybeText,
            anywhere: z.literal(true).optional(),
            file: maybeText,
            line: number,
            about: name.optional(),
          }),
        )
        .optional(),
      readings: z.array(reading).optional(),
    }),
  ),
  events: z.array(z.object({ body: z.unknown(), file: maybeText, line: number })),
  origin: z.object(origin),
  coverage: z.array(z.object({ environment: key, root: key, time, source: key.optional(), nowCalled: key.optional() })),
  notes: texts,
  completeUpTo: time.optional(),
  unread: texts.optional(),
  error: maybeText,
});

/** Checks the results that a request holds under `field`. */
export function parseScanResults(field: string, given: readonly unknown[]): ScanResult[] {
  const { data, error } = z.array(scanResultShape).safeParse(given);
  if (data) return data;
  const [issue] = error.issues;
  throw new Failure("bad-input", `${[field, ...(issue?.path ?? [])].join(".")}: ${issue?.message}`);
}
