import { z } from "zod";
import { REMARK_KINDS } from "../answers/check/sides.ts";
import { affectedShape, ownersShape } from "../shapes/reached.ts";
import { assetShape, gapsShape, maybeText } from "../shapes/shapes.ts";

export const LEVELS = ["fail", "warn", "pass"] as const;
export type Level = (typeof LEVELS)[number];

/** The keys of `check` in headwater.yaml, with what each gives by default. */
export const POLICY = {
  breaks: "fail",
  incompatible: "fail",
  deprecated: "fail",
  unread: "fail",
  unconfirmed: "warn",
  unknown: "warn",
  rows: "warn",
  values: "warn",
  orphanedTest: "warn",
  taggedData: "warn",
  noOwner: "warn",
  noLineage: "warn",
} as const satisfies Record<string, Level>;

export type Rule = keyof typeof POLICY;
export const RULES = Object.keys(POLICY).filter((key): key is Rule => key in POLICY);

export const findingShape = z.object({
  level: z.enum(LEVELS),
  rule: z.enum(RULES).optional().describe("The key of the policy that gave the level. None: it harms nothing."),
  kind: z.enum(REMARK_KINDS),
  name: z.string().describe("The asset's, or that of a file which could not be read."),
  asset: assetShape.optional(),
  column: maybeText,
  summary: z.string(),
  file: maybeText,
  line: z.number().optional(),
  diff: maybeText,
  accepted: z.object({ id: z.string(), by: z.string(), reason: z.string() }).optional(),
  affected: z.array(affectedShape),
});

export const checkShape = z.object({
  verdict: z.enum(LEVELS),
  compared: z.number().describe("The assets that were compared."),
  findings: z.array(findingShape).describe("The gravest first."),
  affected: z.array(affectedShape).describe("Each asset downstream once, by the worst that happens to it."),
  owners: ownersShape,
  gaps: gapsShape,
});

export type CheckFinding = z.infer<typeof findingShape>;
export type CheckResult = z.infer<typeof checkShape>;
