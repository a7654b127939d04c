import type { System } from "../../source-kit/source.ts";
import { registryOptions, scanRegistry } from "./api.ts";
import { isSchemaFile, readSchemaFiles } from "./files.ts";

export const schemaRegistry: System = {
  type: "schema-registry",
  summary: "Avro, Protobuf and JSON Schema, from a schema registry or from files",
  files: { recognises: isSchemaFile, read: readSchemaFiles },
  server: { options: registryOptions, scan: scanRegistry },
};
