import { z } from "zod";
import { knownColumns } from "../../answers/columns.ts";
import { type FoundGap, gapsTouching } from "../../answers/gaps.ts";
import { readersOf } from "../../answers/streaming/contracts.ts";
import type { Asset } from "../../ledger/graph.ts";
import { EDGE_STATES } from "../../model/confidence.ts";
import { Failure, messageOf } from "../../model/failure.ts";
import { groupBy, sortedSet } from "../../model/grouping.ts";
import { describeColumnChange, schemaChanges } from "../../model/schema-change.ts";
import type { Outline, SchemaDocument } from "../../sources/schema-registry/document.ts";
import { formatNamed, formatOfText, refusals } from "../../sources/schema-registry/formats.ts";
import type { Lens } from "../lens.ts";
import { defineOperation } from "../operation.ts";
import { contractShape } from "../scan/stream-shapes.ts";
import { assetShape, columnShape, gapsShape, maybeText, targetShape, texts } from "../shapes.ts";
import { contractsOn, type HeldContract, predecessorOf } from "./compatibility.ts";
import { lookAtTopic, topicInput } from "./topic.ts";

const LONGEST_SCHEMA = 4 * 2 ** 20;

async function outlineOf(document: SchemaDocument): Promise<Outline> {
  return (await formatNamed(document.format)).outline(document);
}

function noSchema(about: Asset, message: string): FoundGap {
  return { kind: "no-schema", source: "headwater", about, message };
}

/** A reason or a change names fields, so it is told only to a caller who may see them all. */
function seesAllFields({ graph, sight }: Lens, asset: Asset): boolean {
  return sight.whole || graph.schemaOf(asset).columns.every(({ name }) => sight.sees(asset, name));
}

async function historyOf({ versions }: HeldContract): Promise<{ version?: number; id?: number; changes: string[] }[]> {
  const outlines = await Promise.all(versions.map((version) => outlineOf(version).catch(() => undefined)));
  return versions.map(({ version, id }, position) => {
    const [before, after] = [outlines[position - 1], outlines[position]];
    return {
      version,
      id,
      changes: before && after ? schemaChanges(before.columns, after.columns).map(describeColumnChange) : [],
    };
  });
}

export const schema = defineOperation({
  name: "schema",
  summary: "A topic's fields, with its subjects, their versions and their compatibility mode",
  example: "schema signups",
  role: "reader",
  positional: ["name"],
  input: topicInput,
  output: z.object({
    topic: targetShape,
    columns: z.array(columnShape),
    complete: z.boolean().describe("False when there may be more fields than are listed."),
    subjects: z.array(
      contractShape.extend({
        source: z.string(),
        versions: z.array(z.object({ version: z.number().optional(), id: z.number().optional(), changes: texts })),
      }),
    ),
    gaps: gapsShape,
  }),
  async run(asked, context) {
    const { lens, target } = await lookAtTopic(context, asked, ["upstream", "downstream"], 0);
    const [{ graph }, { asset }] = [lens, target];
    const contracts = contractsOn(graph, asset);
    const { complete } = graph.schemaOf(asset);
    const subjects = contracts.map(async (contract) => {
      const history = await historyOf(contract);
      return {
        ...contract,
        versions: seesAllFields(lens, asset) ? history : history.map((one) => ({ ...one, changes: [] })),
      };
    });
    const own =
      contracts.length > 0
        ? []
        : [
            noSchema(
              asset,
              "No registry or schema file speaks for it. Any fields shown are those that its readers and writers name.",
            ),
          ];
    const gaps = gapsTouching(graph, [asset], ["upstream"], own).filter(({ kind }) => kind !== "unknown-producer");
    return {
      topic: lens.target(target),
      columns: lens.columns(asset, knownColumns(graph, asset)),
      complete,
      subjects: await Promise.all(subjects),
      gaps: lens.gaps(gaps),
    };
  },
});

/** The proposed schema, with the references of the topic's current one that it still uses. */
async function proposalOf(text: string, contracts: readonly HeldContract[]): Promise<SchemaDocument & Outline> {
  const format = formatOfText(text);
  const current = contracts
    .flatMap(({ versions }) => versions.slice(-1))
    .filter((version) => version.format === format);
  const wanted = format !== "protobuf" || /(?:^|;)\s*import\s/m.test(text);
  const references = Object.fromEntries(
    wanted ? current.toReversed().flatMap((version) => Object.entries(version.references)) : [],
  );
  const document = { format, text, references };
  const outline = await outlineOf(document).catch((error: unknown) => {
    throw new Failure(
      "bad-input",
      `The schema cannot be read as ${format === "protobuf" ? "Protobuf" : "JSON"}: ${messageOf(error)}.`,
    );
  });
  if (outline.columns.length === 0)
    throw new Failure(
      "bad-input",
      "The schema has no fields. Give an Avro record, a Protobuf message or a JSON Schema object.",
    );
  if (outline.missing.length > 0) {
    throw new Failure(
      "bad-input",
      `The schema uses ${outline.missing.join(", ")}, which neither it nor the topic's current schema defines. Use "headwater check" on its folder.`,
    );
  }
  return { ...document, ...outline };
}

export const checkSchema = defineOperation({
  name: "check-schema",
  summary: "Whether a topic's compatibility mode allows a schema, and who reads the fields that it changes",
  example: "check-schema signups signup.avsc",
  role: "reader",
  internal: true,
  input: topicInput.extend({
    schema: z.string().max(LONGEST_SCHEMA).describe("The text of an Avro, Protobuf or JSON Schema."),
    key: z.boolean().default(false).describe("It is the schema of the topic's keys."),
  }),
  output: z.object({
    topic: targetShape,
    subject: maybeText,
    mode: maybeText,
    allowed: z.boolean().nullable().describe("Null where no registry gives the topic a mode."),
    reasons: texts,
    changes: texts,
    readers: z.array(
      assetShape.extend({
        via: maybeText,
        fields: texts.describe("The topic's changed fields that reach it."),
        columns: texts.describe("Where they land."),
        use: z
          .enum(["names", "copies", "unknown"])
          .describe("It asks for a field, takes whatever there is, or no source says."),
        state: z.enum(EDGE_STATES),
        owners: texts,
      }),
    ),
    gaps: gapsShape,
  }),
  async run(asked, context) {
    const { lens, target } = await lookAtTopic(context, asked, ["downstream"], Infinity);
    const [{ graph }, { asset }] = [lens, target];
    if (!seesAllFields(lens, asset)) throw new Failure("forbidden", `Some fields of ${asset.name} are restricted.`);
    const contracts = contractsOn(graph, asset);
    const proposed = await proposalOf(asked.schema, contracts);
    const subject = predecessorOf({ part: asked.key ? "key" : "value", record: proposed.record }, contracts);
    const current = subject?.versions.at(-1);
    const before = current
      ? (await outlineOf(current)).columns
      : asked.key
        ? []
        : knownColumns(graph, asset).map(({ name }) => ({ name }));
    const changes = schemaChanges(before, proposed.columns);
    const reasons = subject?.mode ? await refusals(subject.mode, subject.versions, proposed) : [];
    const felt = changes.flatMap(({ kind, column }) => (kind === "add" || kind === "required" ? [] : column));
    const reached = readersOf(graph, asset, sortedSet(felt));
    const readers = [...groupBy(reached, ({ place }) => place.asset)].flatMap(([reader, own]) => {
      const [first] = own;
      if (!first) return [];
      const { via, state } = lens.edge(first.edge);
      const use =
        (["names", "unknown"] as const).find((wanted) => own.some((one) => one.use === wanted)) ?? ("copies" as const);
      const columns = sortedSet(own.flatMap(({ place }) => lens.column(reader, place.column) ?? []));
      return {
        ...lens.asset(reader),
        via: via ?? undefined,
        fields: sortedSet(own.map(({ field }) => field)),
        columns,
        use,
        state,
        owners: lens.owners(reader),
      };
    });
    const own = subject?.mode
      ? []
      : [noSchema(asset, "No scanned registry has a subject for this schema, so no compatibility mode was checked.")];
    const gaps = gapsTouching(
      graph,
      [asset, ...reached.flatMap(({ place, edge }) => [place.asset, ...graph.jobsOf(edge)])],
      ["downstream"],
      own,
    );
    return {
      topic: lens.target(target),
      subject: subject?.subject,
      mode: subject?.mode,
      allowed: subject?.mode ? reasons.length === 0 : null,
      reasons,
      changes: changes.map(describeColumnChange),
      readers,
      gaps: lens.gaps(gaps),
    };
  },
});
