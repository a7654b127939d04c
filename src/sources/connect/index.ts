import { httpOptions } from "../../source-kit/servers/http-options.ts";
import type { Finding, Settings, SourceFile, System } from "../../source-kit/source.ts";
import { readApplicationFiles } from "../applications/read.ts";
import { scanWorkers } from "./api.ts";
import { isConnectorFile, readConnectorFiles } from "./files.ts";

function holdsStrimziConnector({ extension }: SourceFile, text: string): boolean {
  return /^ya?ml$/.test(extension) && /^kind:\s*["']?Kafka(?:Connector|MirrorMaker2)\b/m.test(text);
}

/** Strimzi's connectors often share a file with its topics and users. */
async function* read(files: readonly SourceFile[], settings: Settings): AsyncIterable<Finding> {
  for (const file of files) {
    const isStrimzi = holdsStrimziConnector(file, await file.text().catch(() => ""));
    yield* (isStrimzi ? readApplicationFiles : readConnectorFiles)([file], settings);
  }
}

export const connect: System = {
  type: "connect",
  summary: "Kafka Connect's connectors, from its REST API or from config files",
  files: { recognises: (file, head) => isConnectorFile(file, head) || holdsStrimziConnector(file, head), read },
  server: { options: httpOptions, scan: scanWorkers },
};
