import { z } from "zod";
import { anyList } from "../../source-kit/formats/loose.ts";

const properties = z
  .object({ instanceProperties: z.record(z.string(), z.object({ primitiveValue: z.unknown().optional() })).nullish() })
  .nullish()
  .transform((given): ReadonlyMap<string, string> => {
    const all = Object.entries(given?.instanceProperties ?? {});
    return new Map(
      all.flatMap(([key, { primitiveValue: value }]) => (typeof value === "string" ? [[key, value]] : [])),
    );
  });

const instance = {
  guid: z.string(),
  type: z.object({ typeDefName: z.string() }).transform(({ typeDefName }) => typeDefName),
  status: z.string().nullish(),
};

/** An entity, or the proxy by which a relationship names one. A proxy has only its qualified name. */
export const entityShape = z.object({
  ...instance,
  properties,
  uniqueProperties: properties,
  classifications: z.array(z.object({ name: z.string(), properties })).nullish(),
});

export const relationshipShape = z.object({ ...instance, entityOneProxy: entityShape, entityTwoProxy: entityShape });

const records = anyList.nullish();

/** An archive of types has no instances. */
export const archiveShape = z.object({
  archiveInstanceStore: z.object({ entities: records, relationships: records }).nullish(),
});

export type Entity = z.output<typeof entityShape>;
