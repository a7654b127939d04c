import { z } from "zod";
import { pointerKeys } from "../../source-kit/formats/json.ts";
import { anyRecord, checked, label, maybeList, recordOf } from "../../source-kit/formats/loose.ts";

/** One part of what DataHub knows of an entity. */
export interface Aspect {
  readonly urn: string;
  readonly name: string;
  readonly value: unknown;
}

const snapshotShape = z.object({ urn: z.string(), aspects: z.array(anyRecord) });
const proposalShape = z.object({ entityUrn: z.string(), aspectName: label, changeType: label, aspect: anyRecord });
const patchShape = maybeList(z.object({ op: z.string(), path: z.string(), value: z.unknown().optional() }));
const LISTS = /^(?:upstreams|owners|tags|fineGrainedLineages|(?:in|out)putDatasets|\w+Edges)$/;

/** What a patch adds, in the form of the aspect itself. A column edge is all in its path. */
function addedBy(patch: unknown): unknown {
  const added: Record<string, unknown[]> = {};
  for (const { op, path, value } of checked(patchShape, Array.isArray(patch) ? patch : recordOf(patch).patch)) {
    const [list = "", ...keys] = pointerKeys(path);
    if (op !== "add" || !LISTS.test(list)) continue;
    const [transformOperation, downstream, , upstream] = keys;
    const inPath = list === "fineGrainedLineages" && upstream !== undefined;
    added[list] ??= [];
    added[list].push(
      ...[inPath ? { transformOperation, downstreams: [downstream], upstreams: [upstream] } : value].flat(),
    );
  }
  return added;
}

/** The aspects of a change event, a change proposal, or an entity as the API gives it. */
export function aspectsIn(record: unknown): Aspect[] {
  const { proposedSnapshot, urn, ...rest } = recordOf(record);
  if (proposedSnapshot) {
    const snapshot = checked(snapshotShape, Object.values(recordOf(proposedSnapshot))[0]);
    return snapshot.aspects.flatMap(Object.entries).map(([type, value]) => ({
      urn: snapshot.urn,
      name: type.replace(/^.*\.(ML|.)/, (_all: string, first: string) => first.toLowerCase()),
      value,
    }));
  }
  if (typeof urn === "string")
    return Object.entries(rest).map(([name, held]) => ({ urn, name, value: recordOf(held).value }));
  const { entityUrn, aspectName = "", changeType, aspect } = checked(proposalShape, record);
  if (changeType === "DELETE") return [];
  const value: unknown = typeof aspect.value === "string" ? JSON.parse(aspect.value) : (aspect.json ?? aspect);
  return [{ urn: entityUrn, name: aspectName, value: changeType === "PATCH" ? addedBy(value) : value }];
}
