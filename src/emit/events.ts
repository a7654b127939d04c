import { randomUUID } from "node:crypto";
import { messageOf } from "./message.ts";

/** A dataset, by OpenLineage's naming conventions. */
export interface Dataset {
  readonly namespace: string;
  readonly name: string;
}

export interface JobOptions {
  /** Who the job runs for, or who answers for it. */
  readonly user?: string;
  readonly description?: string;
}

export interface Read {
  readonly columns?: readonly string[];
}

export interface Transform {
  /** What the job does to the data, in words or code. */
  readonly logic?: string;
  /** With SQL, Headwater works the column lineage out itself. */
  readonly sql?: string;
  readonly dialect?: string;
}

export interface Written extends Read {
  readonly rows?: number;
  /** For each column that is written, the columns that it is made from. */
  readonly from?: Readonly<Record<string, readonly (readonly [dataset: Dataset, column: string])[]>>;
}

const SPEC = "https://openlineage.io/spec";
const PRODUCER = "urn:headwater:emit";

function facet(version: string, name: string, body: object): object {
  return { _producer: PRODUCER, _schemaURL: `${SPEC}/facets/${version}/${name}.json#/$defs/${name}`, ...body };
}

function schemaOf(columns: readonly string[] | undefined): object | undefined {
  return columns && facet("1-2-0", "SchemaDatasetFacet", { fields: columns.map((name) => ({ name })) });
}

/** One run of a job, which gathers what its events say. */
export class Run {
  readonly id: string = randomUUID();
  readonly #job: Dataset;
  readonly #options: JobOptions;
  readonly #inputs: [Dataset, Read][] = [];
  readonly #outputs: [Dataset, Written][] = [];
  readonly #steps: Transform[] = [];

  constructor(job: Dataset, options: JobOptions) {
    this.#job = job;
    this.#options = options;
  }

  extract(dataset: Dataset, read: Read = {}): void {
    this.#inputs.push([dataset, read]);
  }

  transform(step: Transform): void {
    this.#steps.push(step);
  }

  load(dataset: Dataset, written: Written = {}): void {
    this.#outputs.push([dataset, written]);
  }

  /** The OpenLineage event for the run as it stands. */
  event(eventType: "START" | "COMPLETE" | "FAIL" | "ABORT", error?: unknown): object {
    const { user, description } = this.#options;
    const sourceCode = this.#steps.flatMap(({ logic }) => logic ?? []).join("\n");
    const query = this.#steps.flatMap(({ sql }) => sql?.replace(/;\s*$/, "") ?? []).join("\n;\n");
    const message = messageOf(error);
    const inputFields = (sources: NonNullable<Written["from"]>[string]): object[] =>
      sources.map(([{ namespace, name }, field]) => ({ namespace, name, field }));
    return {
      eventType,
      eventTime: new Date().toISOString(),
      producer: PRODUCER,
      schemaURL: `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`,
      run: {
        runId: this.id,
        facets: {
          errorMessage:
            eventType === "FAIL"
              ? facet("1-0-1", "ErrorMessageRunFacet", { message, programmingLanguage: "JavaScript" })
              : undefined,
        },
      },
      job: {
        ...this.#job,
        facets: {
          ownership: user ? facet("1-0-1", "OwnershipJobFacet", { owners: [{ name: user }] }) : undefined,
          documentation: description ? facet("1-1-0", "DocumentationJobFacet", { description }) : undefined,
          sourceCode: sourceCode ? facet("1-0-1", "SourceCodeJobFacet", { language: "text", sourceCode }) : undefined,
          sql: query
            ? facet("1-1-0", "SQLJobFacet", { query, dialect: this.#steps.find(({ dialect }) => dialect)?.dialect })
            : undefined,
        },
      },
      inputs: this.#inputs.map(([{ namespace, name }, { columns }]) => ({
        namespace,
        name,
        facets: { schema: schemaOf(columns) },
      })),
      outputs: this.#outputs.map(([{ namespace, name }, { columns, rows, from }]) => {
        const fields = Object.fromEntries(
          Object.entries(from ?? {}).map(([column, sources]) => [column, { inputFields: inputFields(sources) }]),
        );
        return {
          namespace,
          name,
          facets: {
            schema: schemaOf(columns),
            columnLineage: from && facet("1-2-0", "ColumnLineageDatasetFacet", { fields }),
          },
          outputFacets: {
            outputStatistics:
              rows === undefined ? undefined : facet("1-0-2", "OutputStatisticsOutputDatasetFacet", { rowCount: rows }),
          },
        };
      }),
    };
  }
}
