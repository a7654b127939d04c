import { applications } from "./applications/index.ts";
import { connect } from "./connect/index.ts";
import { dbt } from "./dbt/index.ts";
import { type ScanOptions, scanTree } from "./files/scan.ts";
import type { FileTree } from "./files/tree.ts";
import { flink } from "./flink/index.ts";
import { kafka } from "./kafka/index.ts";
import { kafkaStreams } from "./kafka-streams/index.ts";
import { ksqldb } from "./ksqldb/index.ts";
import { lineageFile } from "./lineage-file/index.ts";
import { marquez } from "./marquez/index.ts";
import { openlineage } from "./openlineage/index.ts";
import { PLATFORMS } from "./platforms.ts";
import { schemaRegistry } from "./schema-registry/index.ts";
import type { Finding, ScanContext, System } from "./source.ts";
import { sql } from "./sql/index.ts";
import { TOOLS } from "./tools.ts";

export { folderTree } from "./files/folder.ts";
export { gitTree } from "./files/git.ts";
export type { FileTree, ScanOptions };

/** A file goes to the first system that recognises it, so the loosest test comes last. */
// biome-ignore format: one line a system
export const SYSTEMS: readonly System[] = [
  lineageFile,
  ...PLATFORMS,
  ...TOOLS,
  dbt,
  openlineage,
  marquez,
  connect,
  flink,
  ksqldb,
  kafkaStreams,
  kafka,
  applications,
  schemaRegistry,
  sql,
];

/** Reads every file of a tree that some system recognises. A file that cannot be read costs no other. */
export function scanFiles(tree: FileTree, context: ScanContext, options: ScanOptions = {}): AsyncIterable<Finding> {
  return scanTree(SYSTEMS, tree, context, options);
}
