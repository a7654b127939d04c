import type { SourceFile, System } from "../../source-kit/source.ts";
import { readPlans } from "./files.ts";

function recognises({ extension }: SourceFile, head: string): boolean {
  return (
    /^(?:json|jsonl|ndjson|)$/.test(extension) &&
    /^\s*[[{]/.test(head) &&
    /"operations"\s*:\s*\{/.test(head) &&
    /"(?:outputSource|inputSources|childIds)"\s*:/.test(head)
  );
}

export const spline: System = {
  type: "spline",
  summary: "Spark's execution plans, as Spline's agent writes them",
  files: { recognises, read: readPlans },
};
