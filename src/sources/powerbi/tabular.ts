import { z } from "zod";
import { maybeList, maybeText } from "../../source-kit/formats/loose.ts";

/** A `.bim` file gives a long text as a list of its lines. */
const lines = z.preprocess((value) => (Array.isArray(value) ? value.join("\n") : value), maybeText);
/** Only TMDL tells where a part stands. */
const named = { name: z.string(), description: lines, file: maybeText, line: z.number().optional() };
const calculated = z.object({ ...named, expression: lines });

const source = z.object({
  type: maybeText,
  expression: lines,
  query: lines,
  dataSource: maybeText,
  entityName: maybeText,
  schemaName: maybeText,
  expressionSource: maybeText,
});

const table = z.object({
  ...named,
  columns: maybeList(calculated.extend({ dataType: maybeText, sourceColumn: maybeText })),
  measures: maybeList(calculated),
  hierarchies: maybeList(
    z.object({ name: z.string(), levels: maybeList(z.object({ name: z.string(), column: maybeText })) }),
  ),
  partitions: maybeList(z.object({ ...named, name: maybeText, source })),
  refreshPolicy: z.object({ sourceExpression: lines }).nullish(),
  calculationGroup: z.object({ calculationItems: maybeList(calculated) }).nullish(),
});

const address = z.object({ server: maybeText, database: maybeText, path: maybeText, url: maybeText });

/** The fields in use of the tabular object model, as a `.bim` file spells them. */
export const modelShape = z.object({
  tables: maybeList(table),
  expressions: maybeList(calculated),
  functions: maybeList(calculated),
  dataSources: maybeList(
    z.object({
      name: z.string(),
      connectionString: maybeText,
      provider: maybeText,
      connectionDetails: z.object({ protocol: maybeText, address: address.nullish() }).nullish(),
    }),
  ),
  relationships: maybeList(
    z.object({
      fromTable: z.string(),
      fromColumn: z.string(),
      toTable: z.string(),
      toColumn: z.string(),
      isActive: maybeText,
    }),
  ),
});

export type Model = z.output<typeof modelShape>;
export type ModelTable = z.output<typeof table>;
export type PartitionSource = z.output<typeof source>;
