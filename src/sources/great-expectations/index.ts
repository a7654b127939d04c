import { resultFiles } from "../../source-kit/quality/results.ts";
import type { SourceFile, System } from "../../source-kit/source.ts";
import { validationResults } from "./validations.ts";

/** A suite has expectations too, and no outcomes. */
function recognises({ extension }: SourceFile, head: string): boolean {
  if (extension !== "json") return false;
  if (/"expectation_config"\s*:|"evaluated_(?:expectations|validations)"\s*:/.test(head)) return true;
  return /"great_expectations_version"\s*:/.test(head) && /"active_batch_definition"\s*:/.test(head);
}

export const greatExpectations: System = {
  type: "great-expectations",
  summary: "Great Expectations' validation and checkpoint results",
  files: { recognises, read: resultFiles(validationResults) },
};
