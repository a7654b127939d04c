import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Real files from public projects. They lie beside the repository, never in it. */
export const CORPUS = fileURLToPath(new URL("../../../shared/corpus", import.meta.url));

/** Use as `describe.skipIf(!hasCorpus)`, so that the tests are reported as skipped. */
export const hasCorpus = existsSync(CORPUS);
